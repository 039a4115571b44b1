//! What an instructor does without a checker: `javac` and then `java`, once for each student.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::Outcome;
use crate::class::Submission;
use crate::cost::{self, Cost};

/// For all of them, `jobs` at a time.
pub fn cost(submissions: &[Submission], jobs: usize) -> Outcome<Cost> {
    let classes = tempfile::tempdir()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    let work = |one: &Submission| compile_and_run(one, &classes.path().join(&one.student));
    let all_work = || pool.install(|| submissions.par_iter().with_max_len(1).try_for_each(work));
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

pub fn jdk_version() -> Outcome<u32> {
    let said = String::from_utf8(Command::new(tool("javac")).arg("-version").output()?.stdout)?;
    Ok(said.split(|letter: char| !letter.is_ascii_digit()).find(|part| !part.is_empty()).unwrap_or_default().parse()?)
}

/// For any sources. The program gets its input from `typed`, and may fail when that runs out.
pub fn cost_of_files(files: &[PathBuf], arguments: &[&str], typed: &str) -> Outcome<Cost> {
    let classes = tempfile::tempdir()?;
    let input = classes.path().join("typed.txt");
    std::fs::write(&input, typed)?;
    let (mut javac, mut java) = (Command::new(tool("javac")), Command::new(tool("java")));
    javac.arg("-d").arg(classes.path()).args(files);
    java.arg("-cp").arg(classes.path()).arg(files[0].file_stem().unwrap_or_default()).args(arguments);
    java.stdin(std::fs::File::open(input)?);
    Ok(cost::of(|| Ok((cost::of_command(&mut javac, None)?, java.output()?)))?.0)
}

fn tool(name: &str) -> PathBuf {
    jdk_tools().unwrap_or_default().join(name)
}

/// The folder that comes before `PATH`, as it does for racecheck.
pub fn jdk_tools() -> Option<PathBuf> {
    std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin")).filter(|bin| bin.is_dir())
}
