//! Each limit ends the child that passes it, is named, and leaves nothing behind.

use std::io::Read;
use std::path::PathBuf;
use std::process::Stdio;

use super::Jvm;
use crate::core::Limits;
use crate::engine::sandbox::{Cause, Ending, Job, Limit};

fn cause_after(action: &str, limits: &Limits) -> Cause {
    let mut jvm = Jvm::start("", limits);
    let folder = PathBuf::from(&jvm.answer("resolve", "")["done ".len()..]);
    assert!(folder.is_dir());
    jvm.answer(action, "");
    let cause = jvm.0.finish().cause;
    assert!(!folder.exists());
    cause
}

#[test]
fn an_endless_loop_meets_the_cpu_limit() {
    assert_eq!(cause_after("spin", &Limits { cpu_seconds: 1, ..Limits::default() }), Cause::Limit(Limit::Cpu));
}

#[test]
fn a_jvm_that_sleeps_on_a_request_is_blocked() {
    assert_eq!(cause_after("sleep", &Limits::default()), Cause::Limit(Limit::Blocked));
}

#[test]
fn one_big_file_or_many_empty_ones_meet_the_file_limit() {
    for action in ["big-file", "many-files"] {
        assert_eq!(cause_after(action, &Limits::default()), Cause::Limit(Limit::FileSize), "{action}");
    }
}

#[test]
fn a_flood_of_threads_meets_the_thread_limit() {
    assert_eq!(cause_after("threads", &Limits::default()), Cause::Limit(Limit::Threads));
}

#[test]
fn memory_is_limited_on_the_heap_and_off_it() {
    let limits = Limits { heap_mb: 16, ..Limits::default() };
    assert_eq!(Jvm::start("", &limits).answer("heap", ""), "refused java.lang.OutOfMemoryError: Java heap space");
    assert_eq!(cause_after("stack", &limits), Cause::Limit(Limit::Memory));
}

/// Reads the script's output to its end, which comes only when all that it started is gone.
fn shell(script: &str, limits: &Limits) -> (String, Ending) {
    let folder = tempfile::tempdir().unwrap();
    let (program, args) = ("sh".into(), vec!["-c".into(), script.into()]);
    let (stdin, stdout, stderr) = (Stdio::null(), Stdio::piped(), Stdio::piped());
    let mut child = Job { program, args, folder: folder.path().into(), environment: Vec::new(), stdin, stdout, stderr }
        .start(limits)
        .unwrap();
    let mut output = String::new();
    child.stdout.as_mut().unwrap().read_to_string(&mut output).unwrap();
    (output, child.finish())
}

#[test]
fn a_command_takes_its_children_with_it() {
    let script = "setsid sh -c 'echo left; : >ready; sleep 20; echo survived' &
        until [ -e ready ]; do sleep 0.01; done; echo why >&2; exit 7";
    let ending = Ending { cause: Cause::Exited(7), stderr: "why\n".into() };
    assert_eq!(shell(script, &Limits::default()), ("left\n".into(), ending));
}

#[test]
fn a_command_and_its_children_share_the_limits() {
    let limits = Limits { cpu_seconds: 1, wall_seconds: 2, ..Limits::default() };
    for (script, limit) in [
        ("sleep 20", Limit::Wall),
        ("yes >/dev/null & wait", Limit::Cpu),
        ("exec head -c 16000000 /dev/zero >big", Limit::FileSize),
    ] {
        assert_eq!(shell(script, &limits).1.cause, Cause::Limit(limit), "{script}");
    }
}
