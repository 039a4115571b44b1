//! Finding a JDK, `racecheck doctor`, and the same verdicts on every JDK.
//!
//! `RACECHECK_TEST_JDKS` lists more JDK homes to test, separated as in `PATH`.
#![cfg(target_os = "linux")]

mod common;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use assert_cmd::Command;
use common::{in_package, racecheck, reference_with};
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

const REFERENCE: &str = "fixtures/reference/TortoiseAndHare.java";

/// The version and home that `doctor` names.
fn chosen(racecheck: &mut Command) -> (u32, PathBuf) {
    let said = String::from_utf8(racecheck.arg("doctor").assert().success().get_output().stdout.clone()).unwrap();
    let (version, home) = said.lines().next().unwrap().strip_prefix("JDK").unwrap().split_once(" in ").unwrap();
    (version.trim().parse().unwrap(), home.into())
}

fn jdks() -> Vec<(u32, PathBuf)> {
    let mut jdks = vec![chosen(&mut racecheck())];
    for home in env::var_os("RACECHECK_TEST_JDKS").iter().flat_map(env::split_paths) {
        let jdk = chosen(racecheck().env("JAVA_HOME", &home));
        assert!(jdk.1.starts_with(home.canonicalize().unwrap()), "{} is no JDK", home.display());
        jdks.push(jdk);
    }
    jdks
}

/// An account on a machine that has no Java but what a test puts there.
struct Account(TempDir);

impl Account {
    fn new() -> Account {
        Account(tempdir().unwrap())
    }

    fn racecheck(&self) -> Command {
        let mut command = racecheck();
        command.env_clear().env("HOME", self.0.path()).env("RACECHECK_JDK_FOLDERS", "");
        command.env("RACECHECK_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    /// Looks like a Java, and cannot run.
    fn imitate(&self, folder: &str, version: &str, tools: &[&str]) -> PathBuf {
        let home = self.0.path().join(folder);
        fs::create_dir_all(home.join("bin")).unwrap();
        fs::write(home.join("release"), format!("JAVA_VERSION=\"{version}\"\n")).unwrap();
        tools.iter().for_each(|tool| fs::write(home.join("bin").join(tool), "").unwrap());
        home
    }
}

#[test]
fn no_jdk_a_jre_or_an_old_jdk_is_exit_3_with_advice() {
    let account = Account::new();
    for (home, cause) in [
        (PathBuf::new(), "no JDK of version 11 or later"),
        (account.0.path().join("gone"), "gone holds no Java"),
        (account.imitate("jre", "21.0.1", &["java"]), "jre is a Java runtime (JRE) alone"),
        (account.imitate("old", "1.8.0_392", &["java", "javac"]), "old is Java 8, which is too old"),
    ] {
        let advice = || contains(cause).and(contains("Install one"));
        account.racecheck().env("JAVA_HOME", &home).arg("doctor").assert().code(3).stderr(advice());
        let mut check = account.racecheck();
        check.env("JAVA_HOME", &home).arg("check").arg(in_package(REFERENCE));
        check.assert().code(3).stdout("").stderr(advice());
    }
}

#[test]
fn a_broken_jdk_is_exit_3_and_never_a_grade() {
    let account = Account::new();
    let home = account.imitate("broken", "21.0.1", &["java", "javac"]);
    let mut check = account.racecheck();
    check.env("JAVA_HOME", home).arg("check").arg(in_package(REFERENCE));
    check.assert().code(3).stdout("").stderr(contains("broken/bin/java"));
}

#[test]
fn java_home_comes_first_however_it_is_typed_and_then_path() {
    let (real, account) = (chosen(&mut racecheck()), Account::new());
    let newer = account.imitate(".jdks/newer", "99", &["java", "javac"]);
    let home = real.1.display();
    for typed in [format!("{home}/"), format!("\"{home}\" "), format!("{home}/bin")] {
        assert_eq!(chosen(account.racecheck().env("JAVA_HOME", typed).env("PATH", newer.join("bin"))), real);
    }
    let old = account.imitate("old", "1.8.0", &["java", "javac"]);
    let mut doctor = account.racecheck();
    doctor.env("JAVA_HOME", old).env("PATH", real.1.join("bin")).arg("doctor");
    doctor.assert().success().stdout(contains(home.to_string()).and(contains("old is Java 8")));
}

#[test]
fn a_jdk_inside_an_ide_is_found() {
    let real = chosen(&mut racecheck());
    for place in [
        ".jdks/temurin-21.0.4",
        ".p2/pool/plugins/org.eclipse.justj.openjdk.hotspot.jre.full.linux.x86_64_21.0.4/jre",
        ".vscode/extensions/redhat.java-1.38.0-linux-x64/jre/21.0.5-linux-x86_64",
    ] {
        let account = Account::new();
        account.imitate(".jdks/runtime", "99", &["java"]);
        let link = account.0.path().join(place);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(&real.1, link).unwrap();
        assert_eq!(chosen(&mut account.racecheck()), real, "{place}");
    }
}

#[test]
fn doctor_says_which_layers_confine_a_program() {
    let doctor = |level| racecheck().env("RACECHECK_CONFINEMENT", level).arg("doctor").assert();
    doctor("landlock-1").success().stdout(contains("Landlock (ABI 1)"));
    doctor("seccomp").success().stdout(contains("no Landlock").and(contains("RACECHECK_CONFINEMENT=seccomp")));
    doctor("none").success().stdout(contains("adds no confinement").and(contains("to grade a class")));
    doctor("full").code(2).stderr(contains("none, seccomp or landlock-N"));
}

#[test]
fn the_cache_survives_a_shared_first_use_and_damage_and_drops_old_entries() {
    let folder = tempdir().unwrap();
    let cache = folder.path().join("Zoë's cache");
    let [stale, foreign] = ["compiler-jdk11-0", "thesis"].map(|name| {
        fs::create_dir_all(cache.join(name)).unwrap();
        let seal = fs::File::create(cache.join(name).join("seal")).unwrap();
        seal.set_modified(SystemTime::now() - Duration::from_secs(90 * 24 * 60 * 60)).unwrap();
        cache.join(name)
    });
    let doctor =
        || drop(racecheck().env("RACECHECK_CACHE", &cache).env("LC_ALL", "C").arg("doctor").assert().success());
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(doctor))));
    assert!(!stale.exists() && foreign.exists());

    let entry = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()).find(|it| *it != foreign).unwrap();
    assert!(entry.join("classes.jsa").is_file());
    fs::write(entry.join("helper.jar"), "cut short").unwrap();
    doctor();
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let mut doctor = racecheck();
    doctor.env("RACECHECK_CACHE", in_package("Cargo.toml/cache")).arg("doctor");
    doctor.assert().success().stdout(contains("cannot be written").and(contains("compiled")));
}

fn report(home: &Path, source: &str) -> Value {
    let folder = tempdir().unwrap();
    let file = folder.path().join("TortoiseAndHare.java");
    fs::write(&file, source).unwrap();
    let done = racecheck().env("JAVA_HOME", home).arg("check").arg(file).args(["--format", "json"]).output().unwrap();
    serde_json::from_slice(&done.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&done.stderr)))
}

/// The totals, and each finding's rule, price and line. The JDKs word their exceptions differently.
fn verdicts(report: &Value) -> String {
    let findings =
        common::findings(report).into_iter().map(|it| format!("; {} {} {}", it["rule"], it["points"], it["line"]));
    format!("{} {} {}{}", report["score"], report["undecided"], report["needs_review"], findings.collect::<String>())
}

#[test]
fn every_jdk_gives_the_same_verdicts() {
    let draw = "random.nextInt(high - low + 1)";
    let programs = [
        (true, reference_with(&[])),
        (true, reference_with(&[("new Random()", "new java.security.SecureRandom()")])),
        (true, reference_with(&[(draw, "(int) (Math.random() * (high - low + 1))")])),
        (true, reference_with(&[(draw, "random.ints(0, high - low + 1).findFirst().getAsInt()")])),
        (
            true,
            reference_with(&[(draw, "java.util.concurrent.ThreadLocalRandom.current().nextInt(0, high - low + 1)")]),
        ),
        (false, reference_with(&[(draw, "random.nextInt(high - low)")])),
        (false, reference_with(&[("tortoisePosition > harePosition", "tortoisePosition >= harePosition")])),
        (false, reference_with(&[("new StringBuilder();", "null;")])),
    ];
    let jdks = jdks();
    for (number, (correct, source)) in programs.iter().enumerate() {
        let first = report(&jdks[0].1, source);
        assert_eq!((first["score"] == 100, &first["undecided"]), (*correct, &0.into()), "{number}: {first:#}");
        for (version, home) in &jdks[1..] {
            assert_eq!(verdicts(&report(home, source)), verdicts(&first), "program {number} on JDK {version}");
        }
    }
}

#[test]
fn newer_java_earns_full_marks_where_it_compiles_and_a_review_elsewhere() {
    let draw = "low + random.nextInt(high - low + 1)";
    let programs = [
        (17, reference_with(&[(draw, "java.util.random.RandomGenerator.getDefault().nextInt(low, high + 1)")])),
        (17, reference_with(&[(draw, "random.nextInt(low, high + 1)")])),
        (25, reference_with(&[("System.out.println", "IO.println")])),
    ];
    for (version, home) in jdks() {
        for (since, source) in &programs {
            let report = report(&home, source);
            let compiles = version >= *since;
            let seen = (report["score"] == 100, report["needs_review"] == false);
            assert_eq!(seen, (compiles, compiles), "JDK {version}: {report:#}");
        }
        if version >= 25 {
            // The launcher itself calls the constructor, so only the demand for a static main is unmet.
            let edits = [("public static void main(String[] args)", "void main()"), ("new TortoiseAndHare();", "")];
            let report = report(&home, &reference_with(&edits));
            let charged = common::findings(&report).into_iter().filter(|finding| finding["points"] != 0);
            let rules: Vec<_> = charged.map(|finding| &finding["rule"]).collect();
            assert!(rules == ["main-not-static"] && report["undecided"] == 0, "{report:#}");
        }
    }
}
