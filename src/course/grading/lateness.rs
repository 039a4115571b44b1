//! How many days late an attempt is.

use jiff::civil::DateTime;
use jiff::{SignedDuration, ToSpan};

use super::policy::Policy;
use crate::core::late;
use crate::course::dates;
use crate::course::download::Platform;
use crate::course::grade::Grade;
use crate::course::ledger::{DecisionSubject, DecisionValue};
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
            let number = |subject| self.decision(&subject).map(|decision| decision.number);
            let is_overtaken = number(DecisionSubject::Extension) > number(DecisionSubject::DaysLate);
            if *days > 0 && is_overtaken && self.points(&DecisionSubject::Total).is_none() {
                grade.ask(
                    DecisionSubject::DaysLate,
                    format!(
                        "You counted {} late before the extension, which takes none of them off.",
                        count(*days as usize, "day")
                    ),
                );
            }
            return Some(*days);
        }
        if let Some(status) = &attempt.other_status {
            self.ask_days(
                grade,
                format!("This worksheet says \"{status}\", unlike the one that came with the work, which is used."),
            );
        }
        self.ask_after_earlier_count(grade);
        let (set, extension) = (self.class.settings.due, self.value(&DecisionSubject::Extension));
        let extended = |due: Option<DateTime>| match extension {
            // An extension never brings a deadline forward.
            Some(DecisionValue::Date(date)) => due.max(Some(*date)),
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
            let late = days(submitted, due);
            lines.extend(
                extension
                    .filter(|_| Some(due) != set)
                    .map(|_| format!("You had an extension until {}.", dates::show(due))),
            );
            self.check_extension(grade, late);
            if let Some(begun) = attempt.begun.filter(|begun| days(*begun, due) < late) {
                let [begun, ended] = [begun, submitted].map(dates::show);
                self.ask_days(
                    grade,
                    format!("Its first files came at {begun}, and the last at {ended}, which is what counts."),
                );
            }
            return Some(late);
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
        self.ask_days(grade, format!("{why} Nothing is taken off."));
    }

    /// A date that extends nothing is likely mistyped.
    fn check_extension(&self, grade: &mut Grade, days_late: u32) {
        let Some(extension) = self.decision(&DecisionSubject::Extension) else { return };
        let DecisionValue::Date(date) = extension.value else { return };
        let what = format!("{} for {}", extension.cited(&self.class.scheme), grade.id);
        let why = match self.class.settings.due {
            Some(due) if date < due => {
                format!("{what} is before the deadline, {}, so it has no effect.", dates::show(due))
            }
            None if days_late > 0 => format!("{what} makes them late, although the class has no --due."),
            _ => return,
        };
        grade.warnings.push(why.clone());
        let is_seen = self.accepted_at(grade.attempt) > Some(extension.number);
        if days_late > 0 && !is_seen && self.value(&DecisionSubject::DaysLate).is_none() {
            grade.ask(DecisionSubject::Extension, why);
        }
    }

    /// Days that a person counted for an earlier attempt say nothing of this one, but show that its own may be wrong.
    fn ask_after_earlier_count(&self, grade: &mut Grade) {
        let is_earlier = |index| (0..grade.attempt.unwrap_or(0)).contains(&index);
        let counted = self
            .lapsed
            .iter()
            .filter(|old| old.subject == DecisionSubject::DaysLate && old.value != DecisionValue::Unset);
        let mut counted = counted.filter(|old| {
            old.grounds.attempt.as_ref().and_then(|stamp| self.student.attempt_named(stamp)).is_none_or(is_earlier)
        });
        if let Some(old) = counted.next_back() {
            self.ask_days(
                grade,
                format!("{} was about earlier work, so it does not apply.", old.cited(&self.class.scheme)),
            );
        }
    }

    fn ask_days(&self, grade: &mut Grade, why: String) {
        if self.value(&DecisionSubject::DaysLate).is_none() && self.points(&DecisionSubject::Total).is_none() {
            grade.may_be_late = true;
            grade.ask(DecisionSubject::DaysLate, why);
        }
    }

    /// Whether anything but a person's word says that the attempt is, or may be, late.
    pub fn may_be_late(&self, attempt: usize) -> bool {
        self.undecided().grade_of(Some(attempt)).may_be_late
    }
}
