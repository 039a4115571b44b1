//! How many days late an attempt is.

use jiff::civil::DateTime;
use jiff::{SignedDuration, ToSpan};

use super::Policy;
use crate::core::late;
use crate::course::dates;
use crate::course::download::Platform;
use crate::course::grade::Grade;
use crate::course::review::{DecisionSubject, DecisionValue};
use crate::course::student::{Lateness, StudentAttempt};
use crate::course::words::count;

/// Stands for the deadline where only the time since it is known.
const SOME_DEADLINE: DateTime = jiff::civil::datetime(2000, 1, 1, 23, 59, 59, 0);
/// A platform counts from the start of the due minute, which is on time to its end.
const REST_OF_MINUTE: i64 = 59;

impl Policy<'_> {
    pub(super) fn days_late(
        &self,
        grade: &mut Grade,
        attempt: &StudentAttempt,
        lines: &mut Vec<String>,
    ) -> Option<u32> {
        if let Some(DecisionValue::Count(days)) = self.value(&DecisionSubject::DaysLate) {
            lines.push(format!("Your instructor counted {} late.", count(*days as usize, "day")));
            return Some(*days);
        }
        let (set, extension) = (self.class.settings.due, self.value(&DecisionSubject::Extension));
        let extended = |due: Option<DateTime>| match extension {
            Some(DecisionValue::Date(date)) => Some(*date),
            Some(DecisionValue::Count(days)) => due.map(|due| due.saturating_add(i64::from(*days).days())),
            _ => due,
        };
        let days =
            |submitted, due| late::days_late(dates::instant(submitted), dates::instant(due), &self.class.scheme.late);
        let after = |due: DateTime, seconds| due.saturating_add(SignedDuration::from_secs(seconds - REST_OF_MINUTE));
        let submitted = match attempt.lateness {
            Lateness::Seconds(seconds) => attempt.submitted.or(set.map(|due| after(due, seconds))),
            _ => attempt.submitted,
        };
        if let Some((submitted, due)) = submitted.zip(extended(set)) {
            lines.extend(extension.map(|_| format!("You had an extension until {}.", dates::show(due))));
            return Some(days(submitted, due));
        }
        match (attempt.lateness, extension) {
            (Lateness::Days(days), _) => {
                if days > 0 && extension.is_some() {
                    let id = &grade.id;
                    grade.warnings.push(format!(
                        "The days late of {id} stand as first counted. If their extension is new, give --due."
                    ));
                }
                return Some(days);
            }
            (Lateness::Seconds(seconds), None | Some(DecisionValue::Count(_))) => {
                lines.extend(extension.map(|_| "You had an extension.".to_owned()));
                return extended(Some(SOME_DEADLINE)).map(|due| days(after(SOME_DEADLINE, seconds), due));
            }
            _ => {}
        }
        if extension.is_some() {
            let has_no_due = set.is_none() && (attempt.submitted.is_some() || attempt.lateness != Lateness::Marked);
            let lacking = if has_no_due { "there is no --due to go by" } else { "the download has no time" };
            grade.warnings.push(format!("The extension of {} has no effect: {lacking}.", grade.id));
        }
        self.ask_how_late(grade, attempt);
        None
    }

    fn ask_how_late(&self, grade: &mut Grade, attempt: &StudentAttempt) {
        let marks_lateness = [Platform::Canvas, Platform::Moodle].contains(&self.class.download.platform);
        let why = match attempt.lateness {
            Lateness::Marked | Lateness::Seconds(_) => "Marked late, but the download does not say by how much.",
            Lateness::Undated if marks_lateness && attempt.submitted.is_some() => {
                "It was added later, and there is no --due to compare its time with."
            }
            Lateness::Undated if marks_lateness || self.class.settings.due.is_some() => {
                "It was added later, and nothing says when it was handed in."
            }
            _ => return,
        };
        if self.value(&DecisionSubject::DaysLate).is_none() && self.points(&DecisionSubject::Total).is_none() {
            grade.may_be_late = true;
            grade.ask(DecisionSubject::DaysLate, format!("{why} Nothing is taken off."));
        }
    }
}
