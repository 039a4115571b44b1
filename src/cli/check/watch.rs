//! `racecheck check --watch`

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::CheckArguments;
use crate::cli::{ExitReason, complain, print};
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::source::FileFacts;
use crate::engine::submission::Submission;
use crate::kinds::{Grader, Spec};
use crate::render::{Feedback, Save, cited};
use crate::repair::Change;

/// An editor saves in several steps. The files are read once they have been quiet for this long, or for at most
/// `MOST_EVENTS` events, so that another program's endless writing in the folder cannot hold up a check.
const QUIET: Duration = Duration::from_millis(15);
const MOST_EVENTS: usize = 200;

/// Ends only with an error, or by a signal.
pub fn run(arguments: &CheckArguments, path: &Path, spec: &Spec) -> Result<ExitReason> {
    let cannot_watch = |error: notify::Error| Error::Machine(format!("cannot watch {}: {error}", path.display()));
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Reading the files is an event too.
        if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
            let _ = sender.send(());
        }
    })
    .map_err(cannot_watch)?;
    Submission::open(path, &spec.sought())
        .map(drop)
        .or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
    let real = path.canonicalize()?;

    let grader = Grader::new(spec)?;
    let (mut seen, mut last, mut watched) = (None, None, Vec::<PathBuf>::new());
    loop {
        // A folder that was replaced is a new one to the system, so the watches are set anew before each reading.
        for folder in watched.drain(..) {
            let _ = watcher.unwatch(&folder);
        }
        for (nth, (folder, mode)) in folders(&real)?.into_iter().enumerate() {
            match watcher.watch(&folder, mode) {
                Ok(()) => watched.push(folder),
                Err(error) if nth == 0 && seen.is_none() => return Err(cannot_watch(error)),
                Err(_) => {}
            }
        }
        let opened = Submission::open(path, &spec.sought()).map_err(|error| error.to_string());
        if seen.as_ref() != Some(&opened) {
            match &opened {
                Ok(submission) => last = Some(check(arguments, &grader, submission, last.as_ref())?),
                Err(why) => complain("warning", why),
            }
            print("\nWatching for the next save. Ctrl-C stops.\n")?;
            grader.warm_up()?;
            seen = Some(opened);
        }
        events.recv().map_err(|_| Error::Machine("the watch of the files ended".into()))?;
        std::iter::from_fn(|| events.recv_timeout(QUIET).ok()).take(MOST_EVENTS).for_each(drop);
    }
}

/// Those that hold the program, and those above them, where a new one may come. A file is watched through its folder,
/// since many editors save by putting a new file in its place.
fn folders(path: &Path) -> Result<Vec<(PathBuf, RecursiveMode)>> {
    let root = if path.is_dir() { path.to_owned() } else { Submission::source_root(path)? };
    // A file without imports of its own packages may lie in a home folder, which is too large to watch whole.
    let has_packages = path.is_dir() || path.parent() != Some(&root) || imports_from(path, &root);
    let mode = if has_packages { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
    let above = root.ancestors().skip(1).filter(|folder| folder.is_dir()).take(1);
    let above = Vec::from_iter(above.map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive)));
    Ok([(root, mode)].into_iter().chain(above).collect())
}

fn imports_from(path: &Path, root: &Path) -> bool {
    let facts = FileFacts::read("", &String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()));
    facts.imports.iter().filter_map(|import| import.split('.').next()).any(|package| root.join(package).is_dir())
}

fn check(
    arguments: &CheckArguments,
    grader: &Grader,
    submission: &Submission,
    last: Option<&Report>,
) -> Result<Report> {
    let report = cited(&arguments.graded(grader, submission)?, &submission.files);
    let feedback = arguments.feedback(Feedback::new(&report, &submission.files));
    let Some(before) = last else { return print(&feedback.styled_text()).map(|()| report.clone()) };

    let (fixed, broken) = Change::for_student(before, &report);
    let save = Save { before, fixed, broken, after: feedback };
    print(&format!("\n{}\n{}{}", "=".repeat(80), feedback.styled_text(), save.styled_text()))?;
    Ok(report.clone())
}
