//! Sees that no child and no folder outlives us, however we end.
//!
//! A signal that can be caught is handled here. For the others, a janitor process is told of each child and folder,
//! and clears what is left when its input closes.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::platform::{self, ProcessGroup};
use super::watch::Budget;

const JANITOR_ARGUMENT: &str = "--internal-janitor";
const INTERRUPTED: i32 = 130;
/// What even an empty file is taken to cost.
const BLOCK_BYTES: u64 = 4096;

static LEDGER: Mutex<LeftoverList> = Mutex::new(LeftoverList { open: Vec::new(), wants_janitor: false, janitor: None });
static UNFINISHED: Mutex<usize> = Mutex::new(0);
static ONE_FINISHED: Condvar = Condvar::new();

#[derive(PartialEq, Serialize, Deserialize)]
enum Leftover {
    Group(u32),
    Folder(PathBuf),
}

struct LeftoverList {
    open: Vec<Leftover>,
    wants_janitor: bool,
    janitor: Option<process::Child>,
}

/// Called first thing in `racecheck`, before its arguments are parsed.
pub fn init() {
    if env::args_os().nth(1).is_some_and(|argument| argument == JANITOR_ARGUMENT) {
        for line in io::stdin().lock().lines().map_while(Result::ok) {
            if let Ok((leftover, open)) = serde_json::from_str(&line) {
                ledger().set(leftover, open);
            }
        }
        ledger().clear();
        process::exit(0);
    }
    ledger().wants_janitor = true;
    // This declines if a signal is ignored, as under nohup. The janitor is then enough.
    let _ = ctrlc::try_set_handler(|| {
        let _finished = ONE_FINISHED.wait_while(unfinished(), |count| *count > 0);
        // Held to the end, so that no thread starts a child, or takes a killed one for a student's fault.
        let mut ledger = ledger();
        ledger.clear();
        process::exit(INTERRUPTED);
    });
}

/// Work that Ctrl-C waits for, until this is dropped.
pub struct Unfinished(());

impl Unfinished {
    pub fn begin() -> Unfinished {
        *unfinished() += 1;
        Unfinished(())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        *unfinished() -= 1;
        ONE_FINISHED.notify_all();
    }
}

fn unfinished() -> MutexGuard<'static, usize> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a command that leads a process group.
pub fn spawn(command: &mut Command, budget: &Budget) -> io::Result<ProcessGroup> {
    let mut ledger = ledger();
    let group = ProcessGroup::new(command.spawn()?, budget)?;
    ledger.set(Leftover::Group(group.leader.id()), true);
    Ok(group)
}

pub fn forget_group(id: u32) {
    ledger().set(Leftover::Group(id), false);
}

fn ledger() -> MutexGuard<'static, LeftoverList> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LeftoverList {
    fn set(&mut self, leftover: Leftover, open: bool) {
        if std::mem::take(&mut self.wants_janitor) {
            self.janitor = start_janitor().ok();
        }
        if let Some(input) = self.janitor.as_mut().and_then(|janitor| janitor.stdin.as_mut())
            && let Ok(line) = serde_json::to_string(&(&leftover, open))
        {
            let _ = input.write_all((line + "\n").as_bytes());
        }
        self.open.retain(|other| *other != leftover);
        self.open.extend(open.then_some(leftover));
    }

    fn clear(&mut self) {
        // Last first: a child before its folder.
        while let Some(leftover) = self.open.pop() {
            match &leftover {
                Leftover::Group(id) => platform::kill_group(*id),
                Leftover::Folder(path) => remove(path),
            }
            self.set(leftover, false);
        }
    }
}

fn start_janitor() -> io::Result<process::Child> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(JANITOR_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    platform::detach(&mut command);
    command.spawn()
}

fn remove(folder: &Path) {
    // A child that was just killed may still be writing, or on Windows holding its files.
    for _ in 0..200 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// A private temporary folder, removed when dropped or when we end.
pub struct TempFolder(PathBuf);

impl TempFolder {
    pub fn new() -> io::Result<TempFolder> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut ledger = ledger();
        let path = builder.prefix("racecheck-").tempdir()?.keep();
        ledger.set(Leftover::Folder(path.clone()), true);
        Ok(TempFolder(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn holds_at_least(&self, bytes: u64) -> bool {
        let mut total = 0_u64;
        let mut folders = vec![self.0.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let Ok(metadata) = entry.metadata() else { continue };
                total = total.saturating_add(metadata.len().max(BLOCK_BYTES));
                if total >= bytes {
                    return true;
                }
                folders.extend(metadata.is_dir().then(|| entry.path()));
            }
        }
        false
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.0);
        ledger().set(Leftover::Folder(self.0.clone()), false);
    }
}
