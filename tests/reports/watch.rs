//! `check --watch`

#[path = "../common/signals.rs"]
mod signals;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::reference_with;

struct Watch {
    process: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(command: &mut Command) -> Watch {
        signals::heed_signals(command);
        let mut process = command.arg("--watch").stdout(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), output) = (channel(), BufReader::new(process.stdout.take().unwrap()));
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Watch { process, lines }
    }

    fn next_report(&self) -> String {
        let lines = std::iter::repeat_with(|| self.lines.recv_timeout(Duration::from_secs(180)).unwrap());
        lines.take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>().join("\n")
    }

    /// A folder that is still being filled may be checked more than once.
    fn wait_for(&self, words: &str) {
        while !self.next_report().contains(words) {}
    }
}

/// Ends the watch if the test fails.
impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_helper_in_another_package_and_a_replaced_folder_are_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (root, main) = (folder.path().join("src"), folder.path().join("src/app/Game.java"));
    let save_helper = |sides: u32| {
        let roll = format!("public static int roll() {{ return Math.min(6, 1 + (int) (Math.random() * {sides})); }}");
        fs::write(root.join("parts/Cup.java"), format!("package parts; public class Cup {{ {roll} }}")).unwrap();
    };
    let save_all = |sides: u32| {
        ["app", "parts"].iter().for_each(|package| fs::create_dir_all(root.join(package)).unwrap());
        save_helper(sides);
        let body = "public static void main(String[] a) { System.out.println(Cup.roll()); }";
        fs::write(&main, format!("package app; import parts.Cup; public class Game {{ {body} }}")).unwrap();
    };
    save_all(6);
    let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
    let watch = Watch::start(command.arg("check").arg(&main).args(["--spec", "loaded-die"]));
    assert!(watch.next_report().contains("Score: 65"));
    save_helper(8);
    watch.wait_for("Score: 100");
    fs::remove_dir_all(&root).unwrap();
    save_all(6);
    watch.wait_for("Score: 65");
}

#[test]
fn each_save_is_checked_and_ctrl_c_leaves_nothing_behind() {
    let [folder, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let path = folder.path().join("TortoiseAndHare.java");
    fs::write(&path, reference_with(&[("Hare wins. Yuch!", "Hare wins!")])).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
    let mut watch = Watch::start(command.arg("check").arg(&path).env("TMPDIR", scratch.path()));
    assert!(watch.next_report().contains("Score: 99 / 100"));

    // As many editors save: a new file takes the old one's place.
    let draft = folder.path().join(".TortoiseAndHare.java.tmp");
    fs::write(&draft, reference_with(&[("BANG !!!!!", "Bang")])).unwrap();
    fs::rename(&draft, &path).unwrap();
    let report = watch.next_report();
    let has = |label: &str, words: &str| report.lines().any(|line| line.contains(label) && line.contains(words));
    assert!(has("Fixed:", "Hare wins!") && has("New:", "Bang"), "{report}");

    fs::write(&path, reference_with(&[])).unwrap();
    let report = watch.next_report();
    assert!(report.contains("Score: 100 / 100 (it was 99)") && !report.contains("New:"), "{report}");

    kill_process(Pid::from_child(&watch.process), Signal::INT).unwrap();
    assert_eq!(watch.process.wait().unwrap().code(), Some(130));
    assert_eq!([&folder, &scratch].map(|place| fs::read_dir(place.path()).unwrap().count()), [1, 0]);
}
