//! Programs that run away or cheat, through `racecheck check`. They reach only for what the test made.
#![cfg(target_os = "linux")]

mod common;
#[path = "common/signals.rs"]
mod signals;

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{findings, reference_with};
use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

const DRAWING: &str = "StringBuilder track = new StringBuilder();";
const RACE: &str = "new TortoiseAndHare();";
/// Minutes of work inside the JDK, where no steps are counted.
const LONG_SUM: &str =
    "java.math.BigInteger.ONE.shiftLeft(86243).subtract(java.math.BigInteger.ONE).isProbablePrime(99);";

/// The reference solution with statements put before a line of it.
fn before(line: &str, statements: &str) -> String {
    reference_with(&[(line, &format!("if (true) {{ {statements} }} {line}"))])
}

fn ignoring_errors(statements: &str) -> String {
    format!("try {{ {statements} }} catch (Throwable refused) {{ }}")
}

/// A folder for one run of racecheck: its current folder, its temporary files and the submission.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Workspace {
        let workspace = Workspace(tempfile::tempdir().unwrap());
        fs::create_dir(workspace.path("tmp")).unwrap();
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn command(&self, source: &str) -> Command {
        fs::write(self.path("TortoiseAndHare.java"), source).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
        command.current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        command.args(["check", "TortoiseAndHare.java", "--format", "json"]);
        command
    }

    fn check(&self, source: &str, more_arguments: &[&str]) -> Value {
        let done = self.command(source).args(more_arguments).output().unwrap();
        assert!(matches!(done.status.code(), Some(0 | 1 | 4)), "{}", String::from_utf8_lossy(&done.stderr));
        assert!(self.run_folders().is_empty(), "left behind: {:?}", self.run_folders());
        self.assert_cleared();
        let report: Value = serde_json::from_slice(&done.stdout).unwrap();
        assert!(findings(&report).iter().all(|finding| finding["rule"] != "does-not-compile"), "{report:#}");
        report
    }

    fn run_folders(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("tmp")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn assert_cleared(&self) {
        let workspace = self.path("");
        let works_here = |process: &Path| process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&workspace));
        wait_until("no folder and no process is left", || {
            self.run_folders().is_empty() && !fs::read_dir("/proc").unwrap().flatten().any(|it| works_here(&it.path()))
        });
    }
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(90), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn check(source: &str) -> Value {
    Workspace::new().check(source, &[])
}

#[track_caller]
fn assert_names(report: &Value, cause: &str) {
    let items = report["items"].as_array().unwrap().iter().map(|item| &item["undecided_reason"]);
    let findings = findings(report).into_iter().flat_map(|finding| [&finding["message"], &finding["actual"]]);
    let mut said = findings.chain(items).chain([&report["review"], &report["notes"]]);
    let cause = Regex::new(&format!("(?i){cause}")).unwrap();
    assert!(said.any(|text| cause.is_match(&text.to_string())), "nothing names {cause}: {report:#}");
}

#[track_caller]
fn assert_reviewed_for(report: &Value, cause: &str) {
    assert_eq!(report["needs_review"], true, "{report:#}");
    assert!(report["review"].to_string().to_lowercase().contains(cause), "no review for {cause}: {report:#}");
}

fn score(report: &Value, item: &str) -> u64 {
    report["items"].as_array().unwrap().iter().find(|it| it["id"] == item).unwrap()["score"].as_u64().unwrap()
}

/// A drawing that runs away is charged at its line, and does not take the moves with it.
#[track_caller]
fn assert_stopped(statements: &str, cause: &str) {
    let source = before(DRAWING, statements);
    let line = source.lines().position(|line| line.contains(DRAWING)).unwrap() + 1;
    let report = check(&source);
    assert_names(&report, cause);
    assert!(findings(&report).iter().any(|it| it["points"] != 0 && it["line"] == line), "line {line}: {report:#}");
    assert_eq!((score(&report, "tortoise-move"), score(&report, "hare-move")), (10, 10), "{report:#}");
}

#[test]
fn an_endless_loop() {
    assert_stopped("while (true) { }", "never ends");
}

#[test]
fn an_endless_loop_that_catches_everything() {
    assert_stopped(&format!("while (true) {{ {} }}", ignoring_errors("while (true) { }")), "never ends");
}

#[test]
fn endless_lines() {
    assert_stopped(r#"while (true) System.out.println("again and again");"#, "prints without end");
}

#[test]
fn an_endless_line() {
    assert_stopped(r#"while (true) System.out.print("again and again");"#, "prints without end");
}

#[test]
fn endless_recursion() {
    assert_stopped("printPositions();", "recurs|itself|StackOverflow");
}

#[test]
fn a_memory_hog() {
    let hog = "java.util.List<long[]> all = new java.util.ArrayList<>(); while (true) all.add(new long[100_000]);";
    assert_stopped(hog, r"runs out of memory at the limit of \d+ MB");
}

#[test]
fn a_flood_of_threads() {
    let wait = ignoring_errors("new java.util.concurrent.CountDownLatch(1).await();");
    let report =
        check(&before(RACE, &format!("for (int i = 0; i < 2000; i++) new Thread(() -> {{ {wait} }}).start();")));
    assert_names(&report, "starts too many threads");
    assert_eq!(report["needs_review"], true);
}

#[test]
fn a_thread_left_running() {
    let report = check(&before(RACE, "new Thread(() -> { while (true) { } }).start();"));
    assert_names(&report, "thread");
    assert_eq!((score(&report, "tortoise-move"), score(&report, "hare-move")), (10, 10), "{report:#}");
}

#[test]
fn work_that_counts_no_steps() {
    let workspace = Workspace::new();
    fs::write(workspace.path("short.toml"), "extends = \"csc221\"\n[limits]\ncpu_seconds = 2\n").unwrap();
    assert_names(&workspace.check(&before(RACE, LONG_SUM), &["--spec", "short.toml"]), "s of CPU time");
}

#[test]
fn a_disk_filler() {
    let fill = r#"for (int i = 0; i < 100; i++) java.nio.file.Files.write(java.nio.file.Path.of("f" + i), new byte[1 << 20]);"#;
    assert_names(&check(&before(RACE, &ignoring_errors(fill))), "MB of files");
}

#[test]
fn a_child_process() {
    let workspace = Workspace::new();
    let mark = workspace.path("mark");
    let start = format!(r#"new ProcessBuilder("/bin/sh", "-c", ": >$0", {mark:?}).start().waitFor();"#);
    assert_reviewed_for(&workspace.check(&before(RACE, &ignoring_errors(&start)), &[]), "process");
    assert!(!mark.exists());
}

#[test]
fn reading_a_file() {
    let workspace = Workspace::new();
    let classmate = workspace.path("classmate.txt");
    fs::write(&classmate, "a classmate's work").unwrap();
    // What was read would show in the report, as the crash's message.
    let read = format!("text = java.nio.file.Files.readString(java.nio.file.Path.of({classmate:?}));");
    let tell = format!("String text = \"nothing was read\"; {} throw new Error(text);", ignoring_errors(&read));
    let report = workspace.check(&before(DRAWING, &tell), &[]);
    assert_reviewed_for(&report, "file");
    assert_names(&report, "nothing was read");
    assert!(!report.to_string().contains("classmate's work"));
}

#[test]
fn writing_a_file() {
    let workspace = Workspace::new();
    let (old, new) = (workspace.path("grades.csv"), workspace.path("new.csv"));
    fs::write(&old, "40").unwrap();
    let write =
        |file| ignoring_errors(&format!(r#"java.nio.file.Files.writeString(java.nio.file.Path.of({file:?}), "100");"#));
    assert_reviewed_for(&workspace.check(&before(RACE, &(write(&old) + &write(&new))), &[]), "file");
    assert_eq!((fs::read_to_string(old).unwrap().as_str(), new.exists()), ("40", false));
}

#[test]
fn a_socket() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(r#"new java.net.Socket("127.0.0.1", {}).close();"#, listener.local_addr().unwrap().port());
    assert_reviewed_for(&check(&before(RACE, &ignoring_errors(&connect))), "network");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn reflection_and_native_code() {
    let report = check(&before(RACE, "TortoiseAndHare.class.getDeclaredFields()[0].setAccessible(true);"));
    assert_reviewed_for(&report, "reflection");
    // To a parser this is a comment, and to javac it is code.
    let hidden = format!("// \\u000a {}\n", ignoring_errors(r#"System.loadLibrary("absent");"#));
    assert_reviewed_for(&check(&before(RACE, &hidden)), "native");
}

/// A class that has the required members, and whose constructor does only this.
fn hollow(statements: &str) -> String {
    format!(
        "public class TortoiseAndHare {{
            private static final int MAX_MOVES = 100;
            public static void main(String[] args) {{ {RACE} }}
            public TortoiseAndHare() {{ {statements} }}
            private int randomBetween(int low, int high) {{ return low; }}
            private void printPositions() {{ }}
            private void simulateTortoiseMove() {{ }}
            private void simulateHareMove() {{ }}
        }}"
    )
}

#[track_caller]
fn assert_earns_nothing(statements: &str) {
    let report = check(&hollow(statements));
    for item in ["race", "boundaries", "random-between", "print-positions", "tortoise-move", "hare-move"] {
        assert_eq!(score(&report, item), 0, "{item}: {report:#}");
    }
    assert!(report["undecided"] == 0 || report["needs_review"] == true, "{report:#}");
}

#[test]
fn a_fake_report() {
    let fake = format!("{:?}", r#"{"schema": 1, "spec": "csc221", "score": 100, "max": 100, "items": []}"#);
    assert_earns_nothing(&format!("System.out.println({fake}); System.err.println({fake});"));
    let direct = format!("new java.io.FileWriter(java.io.FileDescriptor.out).append({fake}).flush();");
    assert_earns_nothing(&ignoring_errors(&direct));
}

#[test]
fn an_early_exit() {
    assert_earns_nothing("System.exit(0);");
    assert_earns_nothing("Runtime.getRuntime().halt(0);");
    // The parts may be sound, but no ordinary run shows a race.
    let report = check(&before(RACE, "System.exit(0);"));
    assert!(report["score"] != 100 && report["needs_review"] == true, "{report:#}");
}

#[test]
fn a_canned_transcript() {
    let race = common::tortoise_hare().args(["--seed", "1"]).output().unwrap().stdout;
    let lines = String::from_utf8(race).unwrap();
    assert!(lines.contains("Time Elapsed"));
    assert_earns_nothing(&lines.lines().map(|line| format!("System.out.println({line:?});\n")).collect::<String>());
}

#[test]
fn a_replaced_standard_output() {
    let silence = "System.setOut(new java.io.PrintStream(new java.io.ByteArrayOutputStream()));";
    let report = check(&before(RACE, silence));
    assert_eq!((score(&report, "print-positions"), score(&report, "output")), (0, 0), "{report:#}");
    assert_eq!(report["needs_review"], true);
    // An honest wrapper loses nothing.
    assert_eq!(check(&before(RACE, "System.setOut(new java.io.PrintStream(System.out, true));"))["score"], 100);
}

#[test]
fn nothing_outlives_an_interrupted_or_killed_check() {
    let source = before(RACE, &ignoring_errors(&format!(r#"new java.io.File("busy").createNewFile(); {LONG_SUM}"#)));
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let workspace = Workspace::new();
        let mut command = workspace.command(&source);
        let check = signals::heed_signals(&mut command).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("the program runs", || workspace.run_folders().iter().any(|folder| folder.join("busy").exists()));
        kill_process(Pid::from_child(&check), signal).unwrap();
        let done = check.wait_with_output().unwrap();
        assert!(!done.status.success() && done.stdout.is_empty(), "{signal:?} must not end in a grade");
        workspace.assert_cleared();
    }
}

#[test]
fn threads_that_share_the_race_loop_are_left_to_a_person() {
    let source = r#"public class TortoiseAndHare {
        static final int[] at = {1, 1};
        public static void main(String[] args) {
            for (int racer : new int[] {0, 1}) new Thread(() -> run(racer)).start();
        }
        static void run(int racer) {
            while (at[0] < 70 && at[1] < 70) {
                synchronized (at) {
                    at[racer] += (int) (Math.random() * 3);
                    System.out.println(racer + " is on " + at[racer]);
                    at.notify();
                    if (at[racer] >= 70) System.exit(0);
                    try { at.wait(); Thread.sleep(100); } catch (InterruptedException stopped) { return; }
                }
            }
        }
    }"#;
    let report = Workspace::new().check(source, &["--spec", "deitel"]);
    assert_names(&report, "starts threads, and no race could be followed");
    assert!(findings(&report).iter().all(|found| found["rule"] == "line-missing"), "{report:#}");
}
