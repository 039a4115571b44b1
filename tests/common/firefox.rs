//! Headless Firefox, driven over its Marionette port. Set FIREFOX if it is not on PATH.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

/// Any free port, and no name is looked up, so that it reaches nothing but the page.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    process: Child,
    stream: BufReader<TcpStream>,
    _profile: tempfile::TempDir,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let spawn = |name| {
            let mut command = Command::new(name);
            command.args(["--headless", "--no-remote", "--marionette", "--profile"]).arg(profile.path());
            command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
        };
        let mut names = std::env::var("FIREFOX").into_iter().chain(["firefox-esr".into(), "firefox".into()]);
        let process =
            names.find_map(spawn).expect("this test needs Firefox: put it on PATH, or set FIREFOX to its path");
        let connect = |_| {
            std::thread::sleep(Duration::from_millis(100));
            let port: u16 =
                std::fs::read_to_string(profile.path().join("MarionetteActivePort")).ok()?.trim().parse().ok()?;
            TcpStream::connect(("127.0.0.1", port)).ok()
        };
        let stream = (0..1200).find_map(connect).expect("Firefox did not start");
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let mut firefox = Firefox { process, stream: BufReader::new(stream), _profile: profile };
        firefox.receive();
        firefox.call("WebDriver:NewSession", json!({})).unwrap();
        firefox.call("WebDriver:SetWindowRect", json!({"width": 1280, "height": 900})).unwrap();
        firefox
    }

    /// Any command of the protocol.
    pub fn call(&mut self, command: &str, parameters: Value) -> Result<Value, Value> {
        let request = json!([0, 1, command, parameters]).to_string();
        self.stream.get_mut().write_all(format!("{}:{request}", request.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        if answer[2].is_null() { Ok(answer[3]["value"].take()) } else { Err(answer[2].take()) }
    }

    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.stream.read_until(b':', &mut length).unwrap();
        let mut message = vec![0; String::from_utf8_lossy(&length).trim_end_matches(':').parse().unwrap()];
        self.stream.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
