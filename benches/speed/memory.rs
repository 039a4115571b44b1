//! The peak memory of a process and all of its descendants, sampled from /proc.

use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Samples the tree under `root` while `wait` runs. The peak is in MB, and absent where there is no /proc.
pub fn peak_while<T>(root: u32, interval: Duration, wait: impl FnOnce() -> T) -> (T, Option<f64>) {
    let (running, ended) = mpsc::channel::<()>();
    let sampler = std::thread::spawn(move || {
        let mut peak = resident_kb(root);
        while ended.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(resident_kb(root));
        }
        peak
    });
    let result = wait();
    drop(running);
    let peak = sampler.join().expect("the sampler does not panic");
    (result, (peak > 0).then(|| peak as f64 * 1024.0 / 1e6))
}

struct Process {
    id: u64,
    parent: u64,
    resident_kb: u64,
}

/// Pages that processes share count once for each, so this errs on the high side.
fn resident_kb(root: u32) -> u64 {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all: Vec<Process> = entries.filter_map(|entry| process(entry.file_name().to_str()?.parse().ok()?)).collect();
    let mut waiting: Vec<&Process> = all.iter().filter(|process| process.id == u64::from(root)).collect();
    let mut total = 0;
    while let Some(process) = waiting.pop() {
        total += process.resident_kb;
        waiting.extend(all.iter().filter(|child| child.parent == process.id));
    }
    total
}

fn process(id: u64) -> Option<Process> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok();
    Some(Process { id, parent: field("PPid:")?, resident_kb: field("VmRSS:").unwrap_or(0) })
}
