//! Decides from samples of a child's use whether it has passed a limit.

use std::time::Duration;

use super::Limit;
use crate::core::Limits;

pub const MEGABYTE: u64 = 1 << 20;
pub const BLOCKED_AFTER: Duration = Duration::from_secs(3);
/// More CPU time than an idle JVM's housekeeping takes in `BLOCKED_AFTER`.
const PROGRESS: Duration = Duration::from_millis(30);
/// What a JVM or an interpreter needs besides the program's own heap and threads.
const RUNTIME_MB: u64 = 256;
const RUNTIME_THREADS: u64 = 32;
/// Time spent working or queueing for a processor counts this many times less towards the wall limit.
const AWAKE_DISCOUNT: u32 = 20;

#[derive(Clone, Copy)]
pub struct Budget {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    pub file_bytes: u64,
    pub threads: u64,
    #[cfg_attr(windows, expect(dead_code, reason = "only the kernel limits of Unix cannot be renewed"))]
    pub renewable: bool,
    /// It is a JVM that is to start no other process.
    pub alone: bool,
}

impl Budget {
    pub fn new(limits: &Limits) -> Budget {
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        Budget {
            cpu: Duration::from_secs(limits.cpu_seconds),
            wall: Duration::from_secs(limits.wall_seconds),
            memory_bytes: limits.heap_mb.saturating_add(RUNTIME_MB).saturating_mul(MEGABYTE),
            file_bytes: limits.file_mb.saturating_mul(MEGABYTE),
            threads: limits.threads.saturating_add(RUNTIME_THREADS + cores),
            renewable: false,
            alone: false,
        }
    }
}

/// What a process group uses, as far as the platform tells.
#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    pub memory_bytes: u64,
    pub threads: u64,
    /// Whether a thread is running or queueing for a processor or the disk.
    pub awake: Option<bool>,
}

pub struct Meter {
    pub budget: Budget,
    expecting_reply: Option<bool>,
    cpu_at_renewal: Duration,
    cpu_at_progress: Duration,
    cpu_at_last_sample: Duration,
    wall: Duration,
    asleep_since_progress: Duration,
}

impl Meter {
    pub fn new(budget: Budget) -> Meter {
        Meter {
            budget,
            expecting_reply: None,
            cpu_at_renewal: Duration::ZERO,
            cpu_at_progress: Duration::ZERO,
            cpu_at_last_sample: Duration::ZERO,
            wall: Duration::ZERO,
            asleep_since_progress: Duration::ZERO,
        }
    }

    pub fn expect_reply(&mut self, expecting: bool) {
        self.expecting_reply = Some(expecting);
        self.asleep_since_progress = Duration::ZERO;
    }

    pub fn stop_idling(&mut self) {
        if self.expecting_reply == Some(false) {
            self.expect_reply(true);
        }
    }

    pub fn renew(&mut self, usage: &Usage) {
        self.cpu_at_renewal = usage.cpu;
        self.wall = Duration::ZERO;
    }

    /// Takes in a sample that stands for the last `elapsed`.
    pub fn record(&mut self, usage: &Usage, elapsed: Duration) -> Option<Limit> {
        let asleep = usage.cpu <= self.cpu_at_last_sample && usage.awake != Some(true);
        self.cpu_at_last_sample = usage.cpu;
        if self.expecting_reply != Some(false) {
            self.wall += if asleep { elapsed } else { elapsed / AWAKE_DISCOUNT };
        }
        if usage.cpu >= self.cpu_at_progress + PROGRESS {
            self.cpu_at_progress = usage.cpu;
            self.asleep_since_progress = Duration::ZERO;
        } else if usage.awake == Some(false) && self.expecting_reply == Some(true) {
            self.asleep_since_progress += elapsed;
        }
        [
            (usage.threads > self.budget.threads, Limit::Threads),
            (usage.memory_bytes > self.budget.memory_bytes, Limit::Memory),
            (usage.cpu.saturating_sub(self.cpu_at_renewal) >= self.budget.cpu, Limit::Cpu),
            (self.wall >= self.budget.wall, Limit::Wall),
            (self.asleep_since_progress >= BLOCKED_AFTER, Limit::Blocked),
        ]
        .into_iter()
        .find_map(|(passed, limit)| passed.then_some(limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first limit passed in 100 samples a second apart, and when.
    fn first_limit(expecting: Option<bool>, awake: Option<bool>, cpu_ms_a_second: u64) -> Option<(u64, Limit)> {
        let mut meter = Meter::new(Budget::new(&Limits { cpu_seconds: 8, wall_seconds: 10, ..Limits::default() }));
        if let Some(expecting) = expecting {
            meter.expect_reply(expecting);
        }
        (1..=100).find_map(|second| {
            let usage = Usage { cpu: Duration::from_millis(second * cpu_ms_a_second), awake, ..Usage::default() };
            Some((second, meter.record(&usage, Duration::from_secs(1))?))
        })
    }

    #[test]
    fn a_child_that_queues_for_a_processor_is_not_timed_out() {
        assert_eq!(first_limit(Some(true), Some(true), 0), None);
        assert_eq!(first_limit(Some(true), None, 20), None);
        assert_eq!(first_limit(Some(true), Some(true), 100), Some((80, Limit::Cpu)));
    }

    #[test]
    fn sleep_is_bounded_by_what_is_expected_of_the_child() {
        assert_eq!(first_limit(Some(true), Some(false), 2), Some((3, Limit::Blocked)));
        assert_eq!(first_limit(Some(true), None, 0), Some((10, Limit::Wall)));
        assert_eq!(first_limit(None, Some(false), 0), Some((10, Limit::Wall)));
        assert_eq!(first_limit(Some(false), Some(false), 0), None);
    }
}
