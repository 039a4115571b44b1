//! What an instructor does without a checker: `javac` and then `java`, once for each student.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::Outcome;
use crate::class::Submission;
use crate::cost::{self, Cost};

/// For all of them, `jobs` at a time.
pub fn cost(submissions: &[Submission], jobs: usize) -> Outcome<Cost> {
    let classes = tempfile::tempdir()?;
    let waiting = Mutex::new(submissions.iter());
    let next = || waiting.lock().expect("no worker panics").next();
    let work = || std::iter::from_fn(next).try_for_each(|one| compile_and_run(one, &classes.path().join(&one.student)));
    let all_work = || {
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    };
    Ok(cost::of(all_work)?.0)
}

fn compile_and_run(submission: &Submission, classes: &Path) -> Outcome<()> {
    let compiled = Command::new(tool("javac")).arg("-d").arg(classes).arg(&submission.file).output()?;
    if !compiled.status.success() {
        return Err(format!("javac failed: {}", String::from_utf8_lossy(&compiled.stderr)).into());
    }
    let mut java = Command::new(tool("java"));
    java.arg("-cp").arg(classes).arg(&submission.main_class).stdin(Stdio::null());
    if let Some(assignment) = submission.assignment {
        // With Enter held down after it.
        let typed = classes.join("typed.txt");
        std::fs::write(&typed, assignment.typed.to_owned() + &"\n".repeat(300))?;
        java.args(assignment.arguments).stdin(std::fs::File::open(typed)?);
    }
    let ran = java.stdout(Stdio::null()).output()?;
    if submission.is_correct && !ran.status.success() {
        return Err(format!("java failed: {}", String::from_utf8_lossy(&ran.stderr)).into());
    }
    Ok(())
}

fn tool(name: &str) -> PathBuf {
    jdk_tools().unwrap_or_default().join(name)
}

/// The folder that comes before `PATH`, as it does for racecheck.
pub fn jdk_tools() -> Option<PathBuf> {
    std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin")).filter(|bin| bin.is_dir())
}
