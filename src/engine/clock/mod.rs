//! Gives each run of a command a clock of its own, on which sleeps are free. shim/ is its half in the command.

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests;

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

/// Empty where it cannot be preloaded.
const SHIM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clock.so"));
/// When set, commands run on the machine's clock.
const REAL_TIME_VARIABLE: &str = "RACECHECK_REAL_TIME";
/// Longer than a race, so that two runs that seed in every tick share no seed.
const HOUR_NANOS: u64 = 3_600_000_000_000;
/// Keeps the dates after 2001, by which the shim tells a date from an uptime.
const MOST_RUNS: u64 = 50_000;

/// It must outlive its run.
pub struct RunClock(Option<(&'static MemoryFile, MemoryFile)>);

impl RunClock {
    /// The clocks of different runs are hours apart. They lag, since tools delete files that seem old.
    pub fn for_run(number: u64) -> RunClock {
        static LIBRARY: LazyLock<Option<MemoryFile>> = LazyLock::new(|| {
            let wanted = !SHIM.is_empty() && env::var_os(REAL_TIME_VARIABLE).is_none_or(|value| value.is_empty());
            wanted.then(|| MemoryFile::holding(SHIM).ok())?
        });
        // Evenly spaced seeds give related first numbers in C's generators.
        let mut scatter = DefaultHasher::new();
        number.hash(&mut scatter);
        let lag = number % MOST_RUNS * 2 * HOUR_NANOS + scatter.finish() % HOUR_NANOS;
        let offset_and_skipped = [-(lag as i64), 0].map(i64::to_ne_bytes).concat();
        RunClock(LIBRARY.as_ref().and_then(|library| Some((library, MemoryFile::holding(&offset_and_skipped).ok()?))))
    }

    /// What to add to the command's environment: nothing, if it has to run on the machine's clock.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let Some((library, state)) = &self.0 else { return Vec::new() };
        let before_the_users = |name, ours: OsString| {
            let theirs = env::var_os(name).into_iter().flat_map(|theirs| [":".into(), theirs]);
            (name, [ours].into_iter().chain(theirs).collect())
        };
        vec![
            before_the_users("LD_PRELOAD", library.path.clone().into()),
            // AddressSanitizer refuses to start after another library.
            before_the_users("ASAN_OPTIONS", "verify_asan_link_order=0".into()),
            // NumPy would start threads, and sleeps among threads are real.
            ("OPENBLAS_NUM_THREADS", "1".into()),
            ("RACECHECK_CLOCK_FILE", state.path.clone().into()),
        ]
    }
}

/// Unlike a temporary file, it is on no disk that forbids code, and its path has no space to split `LD_PRELOAD`.
struct MemoryFile {
    _file: File,
    path: PathBuf,
}

impl MemoryFile {
    fn holding(bytes: &[u8]) -> io::Result<MemoryFile> {
        let (mut file, number) = anonymous_file()?;
        file.write_all(bytes)?;
        Ok(MemoryFile { _file: file, path: fs::canonicalize("/proc/self")?.join(format!("fd/{number}")) })
    }
}

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<(File, i32)> {
    let file = rustix::fs::memfd_create("racecheck-clock", rustix::fs::MemfdFlags::CLOEXEC)?;
    let number = std::os::fd::AsRawFd::as_raw_fd(&file);
    Ok((file.into(), number))
}

#[cfg(not(target_os = "linux"))]
fn anonymous_file() -> io::Result<(File, i32)> {
    Err(io::ErrorKind::Unsupported.into())
}
