//! Keeps probes between programs, since a JVM spends most of its first program warming up.

use std::sync::{Mutex, MutexGuard};

use super::{Probe, Program};
use crate::core::Limits;
use crate::core::error::Result;
use crate::engine::java::Jdk;

pub struct ProbePool {
    jdk: Jdk,
    limits: Limits,
    idle: Mutex<Vec<Probe>>,
}

impl ProbePool {
    pub fn new(jdk: &Jdk, limits: &Limits) -> ProbePool {
        ProbePool { jdk: jdk.clone(), limits: limits.clone(), idle: Mutex::default() }
    }

    /// Starts a JVM for the next program, unless one is waiting.
    pub fn warm_up(&self) -> Result<()> {
        if self.idle().is_empty() {
            let probe = self.start()?.idling();
            self.idle().extend(probe);
        }
        Ok(())
    }

    /// `work` is done again in a fresh JVM if an earlier program may have had a part in its result.
    pub fn lend<T>(&self, program: &Program, mut work: impl FnMut(&mut Probe) -> T) -> Result<T> {
        let mut idle = self.idle();
        let fit = idle.iter().rposition(|probe| program.leaves_no_trace || probe.is_fresh());
        let waiting = fit.map(|at| idle.remove(at));
        drop(idle);
        let mut probe = waiting.and_then(Probe::idling).map_or_else(|| self.start(), Ok)?;
        let mut result = work(&mut probe);
        if probe.is_suspect() {
            tracing::debug!("running the program again in a JVM of its own");
            probe = self.start()?;
            result = work(&mut probe);
        }
        let kept = probe.after(program);
        self.idle().extend(kept);
        Ok(result)
    }

    fn start(&self) -> Result<Probe> {
        Probe::start(&self.jdk, &self.limits)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Probe>> {
        self.idle.lock().expect("no thread panics while it holds the pool")
    }
}
