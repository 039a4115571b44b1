//! A running child, and the thread that holds it to its budget.

use std::io::{self, Read};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::cleanup::{self, TempFolder};
use super::platform::{self, ProcessGroup};
use super::watch::{Budget, Meter};
use super::{Cause, Ending, Limit};

const TICK: Duration = Duration::from_millis(50);
const STDERR_TAIL_BYTES: usize = 4096;

/// Dropping it kills the whole process group and removes the run's folder.
pub struct Child {
    /// `Some` if piped, as in [`std::process::Child`].
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    shared: Arc<ChildState>,
    stderr: Option<Tail>,
    ending: Option<Ending>,
}

struct ChildState {
    run: Mutex<RunningProcess>,
    ended: Condvar,
}

struct RunningProcess {
    group: ProcessGroup,
    meter: Meter,
    folder: Option<TempFolder>,
    cause: Option<Cause>,
}

impl Child {
    pub(super) fn spawn(mut command: Command, budget: Budget, folder: Option<TempFolder>) -> io::Result<Child> {
        let (sender, receiver) = mpsc::channel();
        // Linux kills the child when the thread that started it ends, so its watcher starts it.
        thread::Builder::new().name("watcher".into()).spawn(move || {
            let started = cleanup::spawn(&mut command, &budget).and_then(|mut group| {
                let leader = &mut group.leader;
                let (stdin, stdout, stderr) = (leader.stdin.take(), leader.stdout.take(), leader.stderr.take());
                let run = RunningProcess { group, meter: Meter::new(budget), folder, cause: None };
                let shared = Arc::new(ChildState { run: Mutex::new(run), ended: Condvar::new() });
                let mut child = Child { stdin, stdout, shared, stderr: None, ending: None };
                child.stderr = stderr.map(Tail::follow).transpose()?;
                Ok(child)
            });
            // It holds the child's ends of the caller's pipes or terminal.
            drop(command);
            let shared = started.as_ref().ok().map(|child| Arc::clone(&child.shared));
            let _ = sender.send(started);
            if let Some(shared) = shared {
                shared.watch();
            }
        })?;
        receiver.recv().map_err(io::Error::other)?
    }

    /// Call with `true` before each request: a child that then sleeps for good ends with [`Limit::Blocked`].
    /// After `false` it may idle for ever. Until the first call, only the wall time bounds its sleep.
    pub fn expecting_reply(&self, expecting: bool) {
        self.shared.lock().meter.expect_reply(expecting);
    }

    /// Counts CPU and wall time afresh from now, for a child that was started as renewable.
    pub fn renew_budget(&self) {
        let mut run = self.shared.lock();
        let usage = run.usage();
        run.meter.renew(&usage);
    }

    /// Closes its input and waits for its end, which the limits bound.
    pub fn finish(&mut self) -> Ending {
        self.stdin = None;
        self.shared.lock().meter.stop_idling();
        let mut pause = Duration::from_micros(200);
        loop {
            if let Some(ending) = self.try_finish() {
                return ending;
            }
            thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(5));
        }
    }

    /// How it ended, if it has.
    pub fn try_finish(&mut self) -> Option<Ending> {
        if self.ending.is_none() {
            let mut run = self.shared.lock();
            if run.cause.is_none() && run.group.leader_has_exited() {
                run.end(None);
            }
            let cause = run.cause?;
            drop(run);
            self.ending = Some(Ending { cause, stderr: self.stderr.take().map(Tail::text).unwrap_or_default() });
        }
        self.ending.clone()
    }

    /// Kills it and all that it started.
    pub fn kill(&mut self) {
        self.shared.lock().end(None);
        self.shared.ended.notify_all();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

impl ChildState {
    fn lock(&self) -> MutexGuard<'_, RunningProcess> {
        self.run.lock().expect("no thread panics while it holds a run")
    }

    fn watch(&self) {
        let mut run = self.lock();
        loop {
            let since = Instant::now();
            (run, _) = self.ended.wait_timeout_while(run, TICK, |run| run.cause.is_none()).expect("see `lock`");
            if run.cause.is_some() {
                return;
            }
            // A longer gap is a suspended laptop or Ctrl-Z, and not the child's doing.
            run.inspect(since.elapsed().min(2 * TICK));
        }
    }
}

impl RunningProcess {
    fn usage(&self) -> super::watch::Usage {
        self.group.usage(self.meter.budget.alone)
    }

    fn inspect(&mut self, elapsed: Duration) {
        if self.group.leader_has_exited() {
            return self.end(None);
        }
        if let Some(limit) = self.meter.record(&self.usage(), elapsed).or_else(|| self.disk_limit()) {
            self.end(Some(limit));
        }
    }

    fn disk_limit(&self) -> Option<Limit> {
        self.folder.as_ref()?.holds_at_least(self.meter.budget.file_bytes).then_some(Limit::FileSize)
    }

    fn end(&mut self, limit: Option<Limit>) {
        if self.cause.is_some() {
            return;
        }
        platform::kill_group(self.group.leader.id());
        // Before reaping, after which the number may become another process's.
        cleanup::forget_group(self.group.leader.id());
        let cause = self.group.leader.wait().map_or(Cause::Exited(-1), platform::cause);
        self.cause = Some(limit.or_else(|| self.disk_limit()).map_or(cause, Cause::Limit));
        self.folder = None;
    }
}

/// Drains standard error, so that the child never waits on it, and keeps the end.
struct Tail {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Tail {
    fn follow(mut stderr: ChildStderr) -> io::Result<Tail> {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&bytes);
        let reader = thread::Builder::new().name("stderr".into()).spawn(move || {
            let mut chunk = [0; 8192];
            while let (Ok(count @ 1..), Ok(mut kept)) = (stderr.read(&mut chunk), kept.lock()) {
                kept.extend_from_slice(&chunk[..count]);
                let excess = kept.len().saturating_sub(STDERR_TAIL_BYTES);
                kept.drain(..excess);
            }
        })?;
        Ok(Tail { bytes, reader })
    }

    fn text(self) -> String {
        // Not a join: a process that left the group could hold the pipe open.
        let deadline = Instant::now() + Duration::from_secs(2);
        while !self.reader.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(200));
        }
        self.bytes.lock().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
    }
}
