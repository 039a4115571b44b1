//! Brings the folder's reports and tables up to date after decisions, so that no request waits for that.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::state::{ServerState, locked};
use crate::core::error::Result;
use crate::course::folder::{ResultsFolder, WrittenFiles};
use crate::course::grading::GradedClass;
use crate::course::results::publish;
use crate::course::run;
use crate::engine::sandbox::Unfinished;

/// The wait after a failed write, such as while a spreadsheet or a regrade holds a file.
const RETRY: Duration = Duration::from_secs(2);

/// Rewrites the files after each change. It first rewrites them all, because the last server may have been killed
/// between saving a decision and writing its reports.
pub fn keep_up(state: &ServerState, changes: &Receiver<Unfinished>, warn: fn(&str)) {
    let mut published = None;
    let mut unfinished = vec![Unfinished::begin()];
    loop {
        unfinished.extend(changes.try_iter());
        let outcome = publish(state, &mut published, warn);
        let trouble =
            outcome.err().map(|error| format!("Your decisions are saved, but the folder's files are behind: {error}"));
        if std::mem::replace(&mut locked(&state.notices).trouble, trouble.clone()) != trouble {
            trouble.iter().for_each(|trouble| warn(trouble));
        }
        unfinished.clear();
        if trouble.is_some() {
            std::thread::sleep(RETRY);
            unfinished.push(Unfinished::begin());
        } else if let Ok(change) = changes.recv() {
            unfinished.push(change);
        } else {
            return;
        }
    }
}

/// `published` is what the students' reports were last written from.
pub fn publish(state: &ServerState, published: &mut Option<Arc<GradedClass>>, warn: fn(&str)) -> Result<()> {
    // Everything is read under the folder's lock, so that nothing older is written over a regrade.
    let output = ResultsFolder::open(&state.out)?;
    let before = state.view()?;
    if before.behind() > 0 {
        run::follow_answers(&output, &before.ledger)?;
    }
    let (view, mut written) = (state.view()?, WrittenFiles::open(&output)?);
    let last = published.take().filter(|last| Arc::ptr_eq(&last.class, &view.class));
    let is_current = |student: usize| {
        let (then, now) = (last.as_ref().map(|last| last.policy(student)), view.policy(student));
        then.is_some_and(|then| {
            (then.decisions, then.of_the_class, &then.student.lender)
                == (now.decisions, now.of_the_class, &now.student.lender)
        })
    };
    let tell = |warnings: Vec<String>| {
        let is_new = |warning: &String| locked(&state.notices).warnings.insert(warning.clone());
        warnings.into_iter().filter(is_new).for_each(|warning| warn(&warning));
    };
    publish::folders(&view, &mut written)?;
    for student in (0..view.grades.len()).filter(|student| !is_current(*student)) {
        tell(publish::student(&view, student, &output)?);
    }
    tell(publish::tables(&view, &view.files, &output, written)?.about_files);
    *published = Some(view.graded.clone());
    Ok(())
}
