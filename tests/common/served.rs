//! A running `racecheck review`, and as much of HTTP as it takes to use it.
#![allow(dead_code, reason = "each test binary compiles this file, and uses only a part of it")]

#[path = "signals.rs"]
mod signals;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use regex::Regex;

pub struct Served {
    pub process: Child,
    pub address: String,
    pub host: String,
    pub key: String,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

/// A form's address, and its hidden fields as a browser would send them.
#[derive(Clone)]
pub struct Form {
    action: String,
    fields: Vec<(String, String)>,
}

impl Served {
    pub fn start(out: &Path) -> Served {
        Self::start_with(out, |command| command.arg("--no-open"))
    }

    pub fn start_with(out: &Path, more: impl FnOnce(&mut Command) -> &mut Command) -> Served {
        let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
        #[cfg(unix)]
        signals::heed_signals(&mut command);
        let mut process = more(command.arg("review").arg(out)).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("an address").unwrap();
        let [_, _, host, key, ""] = Vec::from_iter(address.split('/'))[..] else { panic!("{address}") };
        Served { process, host: host.to_owned(), key: key.to_owned(), address }
    }

    /// `start` is the request's method and path.
    pub fn request(&self, start: &str, headers: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let own = format!("Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}", body.len());
        stream
            .write_all(format!("{start} HTTP/1.1\r\n{headers}\r\n{own}\r\nConnection: close\r\n\r\n{body}").as_bytes())
            .unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&bytes[..end]).to_lowercase();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }

    pub fn get(&self, page: &str) -> Reply {
        self.request(&format!("GET /{}/{page}", self.key), &format!("Host: {}", self.host), "")
    }

    pub fn page(&self, page: &str) -> String {
        let reply = self.get(page);
        assert_eq!(reply.status, 200, "{page}: {}", reply.text());
        reply.text()
    }

    /// The first form on a page whose markup holds `mark`.
    pub fn form(&self, page: &str, mark: &str) -> Form {
        let html = self.page(page);
        Self::form_in(&html, mark)
    }

    fn form_in(html: &str, mark: &str) -> Form {
        let mut forms = html.split("<form").skip(1).filter_map(|rest| rest.split("</form>").next());
        let form = forms.find(|form| form.contains(mark)).unwrap_or_else(|| panic!("no form with {mark} in {html}"));
        let plain = |text: &str| text.replace("&#38;", "&").replace("&amp;", "&");
        let hidden = Regex::new(r#"type="hidden" name="(\w+)" value="([^"]*)""#).unwrap();
        Form {
            action: plain(form.split("action=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap()),
            fields: hidden.captures_iter(form).map(|found| (found[1].to_owned(), plain(&found[2]))).collect(),
        }
    }

    pub fn submit(&self, form: &Form, typed: &[(&str, &str)]) -> Reply {
        let encoded = |text: &str| String::from_iter(text.bytes().map(|byte| format!("%{byte:02X}")));
        let fields =
            form.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(typed.iter().copied());
        let body = Vec::from_iter(fields.map(|(name, value)| format!("{name}={}", encoded(value)))).join("&");
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.request(&format!("POST /{}/{}", self.key, form.action), &headers, &body)
    }

    /// Sends a form that must be taken, agrees to any proposal, and returns the page that it leads to.
    pub fn save(&self, form: &Form, typed: &[(&str, &str)]) -> String {
        let mut reply = self.submit(form, typed);
        if reply.status == 200 {
            reply = self.submit(&Self::form_in(&reply.text(), "id=\"preview\""), &[]);
        }
        assert_eq!(reply.status, 303, "{}", reply.text());
        let location = reply.head.lines().find_map(|line| line.strip_prefix("location: ")).unwrap();
        location.strip_prefix(&format!("/{}/", self.key)).unwrap().to_owned()
    }

    /// Uses the form on a student's page that takes any decision.
    pub fn decide(&self, student: &str, item: &str, value: &str) -> Reply {
        self.submit(&self.form(&format!("student?id={student}"), "any-item"), &[("item", item), ("value", value)])
    }
}

impl Form {
    /// As a button with its own action sends it.
    pub fn sent_to(&self, action: &str) -> Form {
        Form { action: action.to_owned(), ..self.clone() }
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

/// Kills it, with no chance to finish.
impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
