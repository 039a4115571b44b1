//! What a piece of work costs, and what several rounds of it say.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Outcome, memory};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the processes that ended meanwhile. The machine's load changes it far less than it changes the time.
    pub cpu_seconds: Option<f64>,
    pub peak_mb: Option<f64>,
}

pub fn of<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<(Cost, T)> {
    let (cpu_before, start) = (childrens_cpu_seconds(), Instant::now());
    let result = work()?;
    let seconds = start.elapsed().as_secs_f64();
    let cpu_seconds = childrens_cpu_seconds().zip(cpu_before).map(|(after, before)| after - before);
    Ok((Cost { seconds, cpu_seconds, peak_mb: None }, result))
}

/// Also gives what the command printed. Memory is measured if `sampling` says how often.
pub fn of_command(command: &mut Command, sampling: Option<Duration>) -> Outcome<(Cost, Vec<u8>)> {
    let (cost, (done, peak_mb)) = of(|| {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        Ok(match sampling {
            Some(interval) => memory::peak_while(child.id(), interval, || child.wait_with_output()),
            None => (child.wait_with_output(), None),
        })
    })?;
    let done = done?;
    if !done.status.success() {
        let said = [done.stdout, done.stderr].concat();
        return Err(format!("{command:?} failed ({}): {}", done.status, String::from_utf8_lossy(&said)).into());
    }
    Ok((Cost { peak_mb, ..cost }, done.stdout))
}

#[cfg(unix)]
fn childrens_cpu_seconds() -> Option<f64> {
    // SAFETY: the structure holds only numbers, and the call only fills it in.
    let (status, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    (status == 0).then(|| seconds(usage.ru_utime) + seconds(usage.ru_stime))
}

#[cfg(not(unix))]
fn childrens_cpu_seconds() -> Option<f64> {
    None
}

/// One side's cost and the baseline's, for the same work at about the same time.
#[derive(Clone, Copy)]
pub struct Round {
    pub side: Cost,
    pub baseline: Cost,
}

impl Round {
    /// The sides take turns at going first, so that neither always meets the machine as the other left it.
    pub fn take(
        number: usize,
        side: impl FnOnce() -> Outcome<Cost>,
        baseline: impl FnOnce() -> Outcome<Cost>,
    ) -> Outcome<Round> {
        // Fields are evaluated in the order in which they are written.
        Ok(match number % 2 {
            0 => Round { baseline: baseline()?, side: side()? },
            _ => Round { side: side()?, baseline: baseline()? },
        })
    }
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

impl Spread {
    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Spread> {
        let mut sorted = Vec::from_iter(values);
        sorted.sort_by(f64::total_cmp);
        let (&least, &most, count) = (sorted.first()?, sorted.last()?, sorted.len());
        Some(Spread { median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]), least, most })
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Spread { median, least, most } = self;
        f.pad(&if least == most { format!("{median:.2}") } else { format!("{median:.2} ({least:.2} to {most:.2})") })
    }
}
