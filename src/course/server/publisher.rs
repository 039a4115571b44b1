//! Brings the folder's reports and tables up to date after decisions, so that no request waits for that.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::{ServerState, locked};
use crate::core::error::Result;
use crate::course::class::ClassRecord;
use crate::course::output::{Ledger, ResultsFolder};
use crate::course::policy::Policy;
use crate::course::publish;
use crate::course::review::{EVERYONE, Overrides, Review};
use crate::engine::sandbox::Unfinished;

/// The wait after a failed write, such as while a spreadsheet or a regrade holds a file.
const RETRY: Duration = Duration::from_secs(2);

/// What the students' reports were last written from.
type Published = (Arc<ClassRecord>, Overrides);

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

fn publish(state: &ServerState, published: &mut Option<Published>, warn: fn(&str)) -> Result<()> {
    // Everything is read under the folder's lock, so that nothing older is written over a regrade.
    let output = ResultsFolder::open(&state.out)?;
    let class = state.view()?.class.clone();
    let review = Review::open(&state.out, &class)?;
    let grades = class.grades(&review.overrides);
    let last = published.take().filter(|(last, _)| Arc::ptr_eq(last, &class));
    let is_current = |id: &str| last.as_ref().is_some_and(|(_, last)| last.of(id) == review.overrides.of(id));
    let tell = |warnings: Vec<String>| {
        let is_new = |warning: &String| locked(&state.notices).warnings.insert(warning.clone());
        warnings.into_iter().filter(is_new).for_each(|warning| warn(&warning));
    };
    for (student, grade) in class.students().iter().zip(&grades) {
        if !is_current(EVERYONE) || !is_current(&student.id) {
            tell(publish::student(&class, student, &Policy::new(&class, student, &review.overrides), grade, &output)?);
        }
    }
    tell(publish::tables(&class, &review, &grades, &output, Ledger::open(&output)?)?.about_files);
    *published = Some((class, review.overrides));
    Ok(())
}
