//! `racecheck check --watch`

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::CheckArguments;
use crate::cli::{ExitReason, complain, print};
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::submission::Submission;
use crate::kinds::{Grader, Spec};
use crate::render::{Feedback, Save, cited};
use crate::repair::Change;

/// An editor saves in several steps. The files are read once they have been quiet for this long, or for at most
/// `MOST_EVENTS` events, so that another program's endless writing in the folder cannot hold up a check.
const QUIET: Duration = Duration::from_millis(50);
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
    // A file is watched through its folder, since many editors save by putting a new file in its place.
    Submission::open(path, &spec.sought())
        .map(drop)
        .or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
    let real = path.canonicalize()?;
    match real.parent().filter(|_| !real.is_dir()) {
        Some(folder) => watcher.watch(folder, RecursiveMode::NonRecursive),
        None => watcher.watch(&real, RecursiveMode::Recursive),
    }
    .map_err(cannot_watch)?;

    let grader = Grader::new(spec)?;
    let (mut seen, mut last) = (None, None);
    loop {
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
