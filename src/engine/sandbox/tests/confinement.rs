//! Every attempt is also made unconfined, where it must succeed: so a refusal is the sandbox's doing.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Jvm;
use crate::core::Limits;
use crate::engine::java::cache_folder;

/// This kernel's best, Ubuntu 24.04's, Ubuntu 22.04's, one without Landlock, and nothing.
const LEVELS: [&str; 5] = ["", "landlock-4", "landlock-1", "seccomp", "none"];

fn at_each_level(test: impl Fn(&mut Jvm, &str)) {
    let offered = crate::engine::sandbox::Protection::in_force().unwrap();
    assert!(offered.landlock > 0 && offered.seccomp, "these tests need Landlock and seccomp");
    for level in LEVELS {
        test(&mut Jvm::start(level, &Limits::default()), level);
    }
}

fn confines_files(level: &str) -> bool {
    !matches!(level, "seccomp" | "none")
}

#[test]
fn files_outside_the_folder_are_out_of_reach() {
    at_each_level(|jvm, level| {
        for action in ["read", "write", "delete", "move", "link", "chmod", "touch"] {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("Classmate.java");
            fs::write(&file, "class Classmate {}").unwrap();
            let state = || fs::metadata(&file).ok().map(|it| (it.len(), it.permissions(), it.modified().unwrap()));
            let before = state();
            let done = jvm.can(action, file.display());
            if confines_files(level) {
                assert!(!done && state() == before, "{action} at {level:?}");
            }
            assert!(done || level != "none", "{action} fails even unconfined");
        }
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(jvm.can("list", folder.path().display()), !confines_files(level), "{level:?}");
        assert_eq!(jvm.can("write", folder.path().join("new").display()), !confines_files(level), "{level:?}");
    });
}

#[test]
fn another_run_and_the_cache_are_out_of_reach() {
    let mut other = Jvm::start("", &Limits::default());
    assert!(other.can("write", "notes") && other.can("read", "notes"));
    let notes = PathBuf::from(&other.answer("resolve", "notes")["done ".len()..]);
    let cached = tempfile::NamedTempFile::new_in(cache_folder().unwrap()).unwrap();
    at_each_level(|jvm, level| {
        for (action, file) in ["read", "write"].into_iter().flat_map(|it| [(it, &*notes), (it, cached.path())]) {
            assert_eq!(jvm.can(action, file.display()), !confines_files(level), "{action} {file:?} at {level:?}");
        }
    });
    drop(other);
    assert!(!notes.parent().is_some_and(Path::exists));
}

#[test]
fn the_network_is_out_of_reach() {
    at_each_level(|jvm, level| {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let open = level == "none";
        assert_eq!(jvm.can("connect", tcp.local_addr().unwrap().port()), open, "{level:?}");
        assert_eq!(jvm.can("send", udp.local_addr().unwrap().port()), open, "{level:?}");
        assert_eq!(jvm.can("listen", 0), open, "{level:?}");
        tcp.set_nonblocking(!open).unwrap();
        udp.set_nonblocking(!open).unwrap();
        assert_eq!((tcp.accept().is_ok(), udp.recv(&mut [0]).is_ok()), (open, open), "{level:?}");
    });
}

#[test]
fn no_process_is_started_or_signalled() {
    at_each_level(|jvm, level| {
        assert_eq!(jvm.can("start", "java"), level == "none", "{level:?}");
        let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        assert_eq!(jvm.can("kill", bystander.id()), level == "none", "{level:?}");
        assert_eq!(bystander.wait().unwrap().success(), level != "none", "{level:?}");
    });
}

#[test]
fn the_environment_is_ours_alone() {
    let answer = Jvm::start("", &Limits::default()).answer("environment", "");
    assert_eq!(answer, "done [LC_ALL, MALLOC_ARENA_MAX, TZ]");
}
