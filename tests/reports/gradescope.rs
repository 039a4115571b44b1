//! Runs the package's scripts in an imitation of Gradescope's folders. Only apt-get is a stand-in.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::common::racecheck;
use crate::{following, save_faulty};

const DUE: &str = "2024-12-12T23:59:00.000000-05:00";
const ON_TIME: &str = "2024-12-12T20:58:32.365935-08:00";

struct Autograder(tempfile::TempDir);

impl Autograder {
    /// Packs and unpacks, in a folder where `fall.toml` extends another file.
    fn unpacked(more_arguments: &[&str]) -> Self {
        let (root, instructor) = (Self(tempfile::tempdir().unwrap()), tempfile::tempdir().unwrap());
        fs::write(instructor.path().join("course.toml"), "extends = 'csc221'\n[late]\npercent_per_day = 10\n").unwrap();
        fs::write(instructor.path().join("fall.toml"), "extends = 'course.toml'\n").unwrap();
        let mut pack = racecheck();
        pack.current_dir(&instructor)
            .args(["package", "gradescope", "--out", "a.zip"])
            .args(more_arguments)
            .assert()
            .success();
        let zip = fs::File::open(instructor.path().join("a.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(root.path("source")).unwrap();
        root
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn script(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        let search = format!("{}:{}", self.path("tools").display(), std::env::var("PATH").unwrap());
        command.current_dir(&self.0).env("AUTOGRADER_ROOT", self.0.path()).env("PATH", search);
        command
    }

    fn set_up(&self) {
        fs::create_dir(self.path("tools")).unwrap();
        fs::write(self.path("tools/apt-get"), "#!/bin/sh\necho \"apt-get $*\"\ncase $* in *-25-*) exit 100; esac\n")
            .unwrap();
        fs::set_permissions(self.path("tools/apt-get"), fs::Permissions::from_mode(0o755)).unwrap();
        // A binary that brings its own glibc would need patchelf; this machine has the glibc that it wants.
        let _ = fs::remove_dir_all(self.path("source/lib"));
        self.script(&self.path("source/setup.sh")).assert().success().stdout(contains("openjdk-21-jdk-headless"));
        fs::copy(self.path("source/run_autograder"), self.path("run_autograder")).unwrap();
    }

    /// The results, or `None` if the autograder failed.
    fn run(&self, submitted: &str) -> Option<Value> {
        let metadata = json!({"created_at": submitted, "assignment": {"due_date": DUE}});
        fs::write(self.path("submission_metadata.json"), metadata.to_string()).unwrap();
        let done = self.script(&self.path("run_autograder")).output().unwrap();
        let results = fs::read_to_string(self.path("results/results.json")).ok();
        assert_eq!(done.status.success(), results.is_some(), "{done:?}");
        results.map(|results| following("gradescope", &results))
    }
}

#[test]
fn the_package_grades_lateness_wrong_files_and_its_own_failure() {
    let autograder = Autograder::unpacked(&["--spec", "fall.toml"]);
    autograder.set_up();
    let program = save_faulty(&autograder.path("submission"));

    let results = autograder.run(ON_TIME).unwrap();
    let tests = results["tests"].as_array().unwrap();
    assert_eq!((&results["score"], tests.len()), (&json!(93.0), 13));
    assert_eq!(tests.iter().map(|test| test["score"].as_u64().unwrap()).sum::<u64>(), 93);
    assert_eq!(tests.iter().filter(|test| test["status"] == "failed").count(), 3);
    assert!(!results.to_string().contains(autograder.0.path().to_str().unwrap()), "a student has no such folder");

    let late = autograder.run("2024-12-14T00:00:00.000000-05:00").unwrap();
    assert_eq!(late["score"], 74.4);
    assert!(late["output"].as_str().unwrap().contains("2 days late"));

    fs::write(program, "%PDF-1.4").unwrap();
    let refusal = autograder.run(ON_TIME).unwrap();
    assert_eq!(refusal["score"], 0.0);
    assert!(refusal["output"].as_str().unwrap().contains("PDF"));

    assert_eq!(autograder.run("no time"), None, "our failure must not be a student's score");
}

#[test]
fn undecided_points_are_results_and_no_failure_of_the_autograder() {
    let autograder = Autograder::unpacked(&[]);
    let fake = autograder.path("source/racecheck");
    for (code, has_results) in [(4, true), (3, false), (101, false)] {
        fs::write(&fake, format!("#!/bin/sh\necho '{{}}'\nexit {code}\n")).unwrap();
        fs::set_permissions(&fake, fs::Permissions::from_mode(0o755)).unwrap();
        let done = autograder.script(&autograder.path("source/run_autograder")).output().unwrap();
        let outcome = (done.status.success(), autograder.path("results/results.json").exists());
        assert_eq!(outcome, (has_results, has_results), "exit code {code}: {done:?}");
    }
}

#[test]
fn hidden_results_tell_no_score_but_a_wrong_file_is_told_at_once() {
    let autograder = Autograder::unpacked(&["--visibility", "after_published"]);
    fs::copy(autograder.path("source/run_autograder"), autograder.path("run_autograder")).unwrap();
    // The tests' own cache, which spares building the helpers again.
    let script = fs::read_to_string(autograder.path("run_autograder")).unwrap();
    fs::write(autograder.path("run_autograder"), script.replace("export RACECHECK_CACHE", "UNUSED")).unwrap();
    let program = save_faulty(&autograder.path("submission"));

    let results = autograder.run(ON_TIME).unwrap();
    let tests = results["tests"].as_array().unwrap();
    assert!(tests.iter().chain([&results]).all(|part| part["visibility"] == "after_published"));
    assert_eq!(results["score"], 93.0);
    assert!(!results["output"].as_str().unwrap().contains(char::is_numeric), "{}", results["output"]);
    assert!(tests[0]["output"].as_str().unwrap().contains("93 / 100"));

    fs::write(program, "%PDF-1.4").unwrap();
    assert_eq!(autograder.run(ON_TIME).unwrap()["visibility"], "visible");
}

#[test]
fn a_binary_that_needs_a_newer_glibc_takes_it_along() {
    // A small program that passes for a racecheck built on a newer system.
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("racecheck");
    fs::write(&binary, [fs::read("/bin/sh").unwrap(), b"racecheck\0GLIBC_2.39\0".to_vec()].concat()).unwrap();
    fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();

    let autograder = Autograder::unpacked(&["--binary", binary.to_str().unwrap()]);
    assert!(autograder.path("source/lib/libc.so.6").is_file());
    let mut start = Command::new(autograder.path("source/lib/loader"));
    start.current_dir(autograder.path("source")).args(["--library-path", "lib", "./racecheck", "-c", "echo started"]);
    start.assert().success().stdout("started\n");
}
