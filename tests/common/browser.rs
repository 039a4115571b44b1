//! Headless Chromium, driven over its DevTools pipe. Set CHROMIUM if it is not on PATH.
#![allow(dead_code, reason = "each test binary compiles this file, and uses only a part of it")]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// What the browser has told us since the page was opened.
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // Chromium wants its pipes as descriptors 3 and 4, and cannot use its own sandbox as root.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .arg(chromium())
            .args(FLAGS)
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let messages = listen(process.stdout.take().unwrap());
        let mut browser = Self { process, messages, session: None, calls: 0, events: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1280);
        browser
    }

    /// Opens a file and waits until it has loaded.
    pub fn open(&mut self, path: &Path) {
        let escape = |&byte: &u8| if byte == b'/' { "/".to_owned() } else { format!("%{byte:02X}") };
        let url: String = path.canonicalize().unwrap().as_os_str().as_bytes().iter().map(escape).collect();
        self.events.clear();
        self.call("Page.navigate", json!({"url": format!("file://{url}")}));
        while self.events("Page.loadEventFired").next().is_none() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    pub fn eval(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {}", answer["exceptionDetails"]);
        answer["result"]["value"].take()
    }

    /// The text of each element that matches a CSS selector.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let found =
            self.eval(&format!("[...document.querySelectorAll({})].map(e => e.textContent.trim())", json!(selector)));
        serde_json::from_value(found).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        self.eval(&format!("document.querySelector({}).click()", json!(selector)));
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn scrolls_sideways(&mut self) -> bool {
        self.eval("document.documentElement.scrollWidth > document.documentElement.clientWidth") == true
    }

    /// Script errors, refusals by the page's security policy, dialogs, and requests for anything but the page.
    pub fn problems(&mut self) -> Vec<String> {
        self.eval("0");
        let fetched = self.events("Network.requestWillBeSent").filter(|request| {
            let url = request["request"]["url"].as_str().unwrap();
            !(url.starts_with("data:") || (url.starts_with("file:") && request["type"] == "Document"))
        });
        let complaints = ["Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"];
        complaints.iter().flat_map(|method| self.events(method)).chain(fetched).map(Value::to_string).collect()
    }

    /// Any method of the DevTools protocol.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut message = self.try_call(method, parameters);
        assert!(message["error"].is_null(), "{method}: {}", message["error"]);
        message["result"].take()
    }

    /// The whole answer, which has a `result` or an `error`.
    pub fn try_call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters).expect("Chromium has ended");
        loop {
            let message = self.receive();
            if message["id"] == self.calls {
                return message;
            }
            self.events.push(message);
        }
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes())
    }

    fn receive(&self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("Chromium did not answer")
    }

    fn events<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Value> {
        self.events.iter().filter(move |event| event["method"] == method).map(|event| &event["params"])
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        if self.send("Browser.close", json!({})).is_err() || std::thread::panicking() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

fn listen(pipe: ChildStdout) -> Receiver<Value> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut messages = BufReader::new(pipe).split(0).map_while(Result::ok);
        messages.try_for_each(|message| sender.send(serde_json::from_slice(&message).unwrap_or_default()))
    });
    receiver
}

fn chromium() -> PathBuf {
    let on_path = |name| {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    std::env::var_os("CHROMIUM")
        .map(PathBuf::from)
        .or_else(|| ["chromium", "google-chrome", "chromium-browser"].into_iter().find_map(on_path))
        .expect("these tests need Chromium: put it on PATH, or set CHROMIUM to its path")
}
