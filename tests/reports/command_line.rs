use std::fs;
use std::process::Command;

use predicates::str::contains;

use crate::common::{findings, in_package, racecheck, tortoise_hare};
use crate::{REFERENCE, following, save_faulty, stdout};

fn race() -> String {
    stdout(tortoise_hare().args(["--seed", "42"]).assert().success())
}

#[test]
fn the_exit_code_follows_min_score() {
    let folder = tempfile::tempdir().unwrap();
    let path = save_faulty(folder.path());
    let check = |minimum| racecheck().arg("check").arg(&path).args(["--min-score", minimum]).assert();
    check("93").code(0).stderr("");
    check("93.5").code(1).stderr("");
    check("101").code(1).stderr(contains("out of reach"));
}

#[test]
fn a_minimum_that_only_undecided_points_reach_is_exit_code_4() {
    let check = |minimum: &str| {
        let arguments = ["check", "--transcript", "-", "--format", "json", "--min-score", minimum];
        racecheck().args(arguments).write_stdin(race()).assert()
    };
    let report = following("report", &stdout(check("max").code(4).stderr("")));
    assert!(report["undecided"].as_u64() > Some(0) && report["max"].as_u64() < Some(100), "{report}");
    check(&report["score"].to_string()).code(0);
}

#[test]
fn an_item_that_a_person_grades_does_not_fail_the_check() {
    let folder = tempfile::tempdir().unwrap();
    let spec = folder.path().join("essay.toml");
    let essay = "extends = 'csc221'\ntotal = 110\n[items.essay]\ntitle = 'Essay'\npoints = 10\nmanual = true\n";
    fs::write(&spec, essay).unwrap();
    let done =
        racecheck().arg("check").arg(in_package(REFERENCE)).args(["--format", "json", "--spec"]).arg(spec).assert();
    assert_eq!(following("report", &stdout(done.code(0)))["undecided"], 10);
}

#[test]
#[cfg(unix)]
fn verbose_explains_on_standard_error_and_a_file_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    save_faulty(folder.path());
    fs::write(folder.path().join("a\u{1b}[2J\n::error::b ##[error]c.txt"), "Notes").unwrap();
    let [quiet, before, after] = [&["check"][..], &["-v", "check"], &["check", "--verbose"]]
        .map(|words| racecheck().args(words).arg(folder.path()).assert().code(1).get_output().clone());
    assert!(quiet.stderr.is_empty());
    for verbose in [before, after] {
        assert_eq!(verbose.stdout, quiet.stdout);
        let log = String::from_utf8(verbose.stderr).unwrap();
        for part in ["using JDK", "the program is TortoiseAndHare.java", r"::error::b ##\[error]c.txt"] {
            assert!(log.contains(part), "{part} is not in\n{log}");
        }
        assert!(log.lines().all(|line| line.starts_with("DEBUG ")) && !log.contains('\u{1b}'), "{log}");
    }
}

#[test]
fn a_transcript_may_be_saved_by_powershell_and_findings_name_its_lines() {
    let folder = tempfile::tempdir().unwrap();
    let text = race().replace("BANG", "Bang");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let reports = [text.into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()].map(|bytes| {
        let path = folder.path().join("out.txt");
        fs::write(&path, bytes).unwrap();
        stdout(racecheck().args(["check", "--format", "json", "--transcript"]).arg(path).assert().code(1))
    });
    assert_eq!(reports[0], reports[1]);
    let report = following("report", &reports[0]);
    assert!(findings(&report).iter().any(|finding| finding["file"] == "out.txt" && finding["line"] == 2), "{report}");
}

#[test]
fn a_command_keeps_its_own_flags() {
    let arguments = ["check", "--budget", "1", "--format", "json", "--", env!("CARGO_BIN_EXE_tortoise-hare")];
    let done = racecheck().args(arguments).args(["--max-iterations", "200"]).output().unwrap();
    let report = following("report", &String::from_utf8(done.stdout).unwrap());
    assert!(report["score"].as_u64() > Some(0));
    // Whether one second gives enough races to decide the odds depends on the machine.
    assert_eq!(done.status.code(), Some(if report["undecided"] == 0 { 0 } else { 4 }), "{report}");
}

#[test]
fn a_wrong_call_is_exit_2_and_names_its_cause() {
    for (arguments, cause) in [
        ("check", "Usage:"),
        ("check missing.java", "no file or folder missing.java"),
        ("check missing --format gradescope", "no file or folder missing"),
        ("check --transcript missing.txt", "cannot read missing.txt"),
        ("check --transcript /dev/zero", "larger than 64 MB"),
        ("check A.java --transcript out.txt", "cannot be used with"),
        ("check A.java -- ./race", "cannot be used with"),
        ("check A.java --budget 5s", "cannot be used with"),
        ("check --budget soon -- ./race", "such as 20s"),
        ("check A.java --min-score -1", "such as 90"),
        ("check A.java --format pdf", "junit"),
        ("check A.java --spec csc999", "csc221"),
        ("check A.java --visibility after_published", "goes with --format gradescope"),
        ("check A.java --metadata dates.json", "goes with --format gradescope"),
        ("check A.java --metadata dates.json --format gradescope", "cannot read the dates in dates.json"),
        ("package gradescope --out A.java", "must end in .zip"),
        ("package gradescope --out a.zip --binary Cargo.toml", "not a program for Linux"),
    ] {
        racecheck().args(arguments.split(' ')).assert().code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn a_file_name_in_an_error_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("##[error]\n::error::\x1b[2J.pdf"), "%PDF-1.4").unwrap();
    let done = racecheck().arg("check").arg(folder.path()).assert().code(2);
    let error = String::from_utf8_lossy(&done.get_output().stderr);
    assert!(error.contains("PDF") && !["##[", "\n::", "\x1b"].iter().any(|live| error.contains(live)), "{error}");
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_full_disk_does_not() {
    let reference = in_package(REFERENCE);
    for arguments in [&["check", reference.to_str().unwrap()][..], &["completions", "bash"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = Command::new(env!("CARGO_BIN_EXE_racecheck")).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((done.status.code(), &*String::from_utf8_lossy(&done.stderr)), (Some(0), ""), "{arguments:?}");
    }
    if cfg!(target_os = "linux") {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let done = Command::new(env!("CARGO_BIN_EXE_racecheck")).args(["completions", "bash"]).stdout(full).output();
        assert_eq!(done.unwrap().status.code(), Some(3));
    }
}

#[test]
fn every_example_in_the_help_is_a_right_call() {
    let example = regex::Regex::new(r"(?m)^  (?:\S+ \| )?racecheck (.+?)(?:  | [>|]|$)").unwrap();
    let nowhere = tempfile::tempdir().unwrap();
    for command in ["--help", "check --help", "package --help", "completions --help"] {
        let help = stdout(racecheck().args(command.split(' ')).assert().success());
        let examples: Vec<_> = example.captures_iter(&help).map(|found| found[1].to_owned()).collect();
        assert!(examples.len() > 2, "{help}");
        for arguments in examples {
            // With --help last, only the words before it are checked, and nothing is run.
            let words = arguments.split(' ').take_while(|word| *word != "--");
            racecheck().current_dir(&nowhere).args(words).arg("--help").assert().success();
        }
    }
}

#[test]
fn bash_completes_both_programs() {
    for (mut program, name, words, expected) in [
        (racecheck(), "racecheck", "check --format j", "json junit"),
        (racecheck(), "racecheck", "package g", "gradescope"),
        (tortoise_hare(), "tortoise-hare", "--se", "--seed"),
    ] {
        let script = stdout(program.args(["completions", "bash"]).assert().success());
        let tab = format!(
            r#"{script}
            COMP_WORDS=({name} {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            function=$(complete -p {name} | sed 's/.*-F \([^ ]*\).*/\1/')
            "$function" {name} "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        assert_cmd::Command::new("bash").write_stdin(tab).assert().stdout(format!("{expected}\n"));
    }
}
