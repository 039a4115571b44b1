//! Reads what a process group uses from /proc.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::engine::sandbox::watch::Usage;

pub fn usage(leader: u32, leader_only: bool) -> Usage {
    // SAFETY: sysconf only reads a setting.
    let [ticks_a_second, page_bytes] =
        [libc::_SC_CLK_TCK, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) }.max(1) as u64);
    let candidates = if leader_only { vec![format!("/proc/{leader}").into()] } else { numbered(Path::new("/proc")) };
    let mut usage = Usage::default();
    for process in candidates {
        let Some(stat) = Stat::read(&process).filter(|stat| stat.group == u64::from(leader)) else { continue };
        usage.cpu += Duration::from_millis(stat.cpu_ticks * 1000 / ticks_a_second);
        usage.memory_bytes += stat.resident_pages * page_bytes;
        usage.threads += stat.threads;
        if usage.awake != Some(true) {
            let threads = numbered(&process.join("task"));
            usage.awake = Some(threads.iter().filter_map(|thread| Stat::read(thread)).any(|stat| stat.awake));
        }
    }
    usage
}

fn numbered(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit()).map(|entry| entry.path()).collect()
}

struct Stat {
    awake: bool,
    group: u64,
    /// Its own, and those of the children that it has reaped.
    cpu_ticks: u64,
    threads: u64,
    resident_pages: u64,
}

impl Stat {
    fn read(process: &Path) -> Option<Stat> {
        let bytes = fs::read(process.join("stat")).ok()?;
        // The second field is a name in brackets, which may hold anything.
        let text = String::from_utf8_lossy(&bytes);
        let fields: Vec<&str> = text.rsplit_once(')')?.1.split_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Stat {
            awake: matches!(*fields.first()?, "R" | "D"),
            group: field(5)?,
            cpu_ticks: (14..=17).map(field).sum::<Option<u64>>()?,
            threads: field(20)?,
            resident_pages: field(24)?,
        })
    }
}
