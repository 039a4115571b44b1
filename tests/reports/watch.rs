//! `check --watch`

#[path = "../common/signals.rs"]
mod signals;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::reference_with;

/// Ends the watch if the test fails.
struct Watch(Child);

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn each_save_is_checked_and_ctrl_c_leaves_nothing_behind() {
    let [folder, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let path = folder.path().join("TortoiseAndHare.java");
    fs::write(&path, reference_with(&[("Hare wins. Yuch!", "Hare wins!")])).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
    command.arg("check").arg(&path).arg("--watch").env("TMPDIR", scratch.path()).stdout(Stdio::piped());
    signals::heed_signals(&mut command);
    let mut watch = Watch(command.spawn().unwrap());
    let (sender, lines) = channel();
    let output = BufReader::new(watch.0.stdout.take().unwrap());
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next_report = || {
        let lines = std::iter::repeat_with(|| lines.recv_timeout(Duration::from_secs(180)).unwrap());
        lines.take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>().join("\n")
    };
    assert!(next_report().contains("Score: 99 / 100"));

    // As many editors save: a new file takes the old one's place.
    let draft = folder.path().join(".TortoiseAndHare.java.tmp");
    fs::write(&draft, reference_with(&[("BANG !!!!!", "Bang")])).unwrap();
    fs::rename(&draft, &path).unwrap();
    let report = next_report();
    let has = |label: &str, words: &str| report.lines().any(|line| line.contains(label) && line.contains(words));
    assert!(has("Fixed:", "Hare wins!") && has("New:", "Bang"), "{report}");

    fs::write(&path, reference_with(&[])).unwrap();
    let report = next_report();
    assert!(report.contains("Score: 100 / 100 (it was 99)") && !report.contains("New:"), "{report}");

    kill_process(Pid::from_child(&watch.0), Signal::INT).unwrap();
    assert_eq!(watch.0.wait().unwrap().code(), Some(130));
    assert_eq!([&folder, &scratch].map(|place| fs::read_dir(place.path()).unwrap().count()), [1, 0]);
}
