//! What docs/instructors.md says that a student's cell is, given all that has happened.

use crate::course::CountedAttempt;

/// Times are hours after the first deadline, and a time names its attempt.
pub type Hour = i64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HandedIn {
    Right,
    Faulty,
    Pdf,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Said {
    Total(f64),
    RawScore(f64),
    Adjust(f64),
    Extension(i64),
    DaysLate(i64),
    Attempt(Hour),
    Waive,
    Excuse,
    Reviewed,
    /// Replace this grade of somebody else's.
    Replace(f64),
    Withdraw(usize),
}

#[derive(Debug, Clone)]
pub struct ModelRuling {
    pub id: usize,
    /// `None` for the class.
    pub student: Option<usize>,
    pub said: Said,
    pub is_live: bool,
    seen: Seen,
    /// The attempts that it was made or confirmed for.
    about: Vec<Option<Hour>>,
}

/// What the instructor had before them.
#[derive(Debug, Clone, Copy, Default)]
struct Seen {
    attempt: Option<Hour>,
    earned: f64,
    after_lateness: f64,
    max: f64,
}

#[derive(Debug, Default)]
pub struct Model {
    pub attempts: Vec<Vec<(Hour, HandedIn)>>,
    pub rulings: Vec<ModelRuling>,
    pub due: Hour,
    pub counted: CountedAttempt,
    pub max: f64,
    /// What the faulty program loses.
    pub price: f64,
}

impl Model {
    pub fn rule(&mut self, student: Option<usize>, said: Said) -> usize {
        let seen = student.map_or(Seen { max: self.max, ..Seen::default() }, |student| self.seen(student));
        self.rulings.push(ModelRuling {
            id: self.rulings.len(),
            student,
            said,
            is_live: true,
            seen,
            about: vec![seen.attempt],
        });
        self.rulings.len() - 1
    }

    pub fn in_force(&self, student: Option<usize>) -> Vec<ModelRuling> {
        let mut all: Vec<ModelRuling> = Vec::new();
        for new in self.rulings.iter().filter(|ruling| ruling.is_live && ruling.student == student) {
            all.retain(|old| match (old.said, new.said) {
                (_, Said::Withdraw(id)) => old.id != id,
                (Said::Adjust(_), _) => true,
                (Said::DaysLate(_), Said::DaysLate(_)) | (Said::Reviewed, Said::Reviewed) => {
                    old.seen.attempt != new.seen.attempt
                }
                (old, new) => std::mem::discriminant(&old) != std::mem::discriminant(&new),
            });
            for old in all.iter_mut().filter(|_| new.said == Said::Reviewed) {
                let was_for_absence = is_score(old.said) && old.seen.attempt.is_none() && new.seen.attempt.is_some();
                if !was_for_absence && !matches!(old.said, Said::DaysLate(_) | Said::Reviewed) {
                    old.seen = new.seen;
                    old.about.push(new.seen.attempt);
                }
            }
            all.extend((!matches!(new.said, Said::Withdraw(_))).then(|| new.clone()));
        }
        all
    }

    /// Without the scores that were given for handing in nothing, once there is work.
    fn applying(&self, student: usize) -> Vec<ModelRuling> {
        let mut own = self.in_force(Some(student));
        if !self.attempts[student].is_empty() {
            own.retain(|ruling| !is_score(ruling.said) || ruling.seen.attempt.is_some());
            own.extend(self.in_force(None));
        }
        own
    }

    pub fn counting(&self, student: usize) -> Option<Hour> {
        let (all, times) = (self.applying(student), self.attempts[student].iter().map(|(time, _)| *time));
        let alone = |time: &Hour| {
            let own = all.iter().filter(|ruling| !is_score(ruling.said) || ruling.about.contains(&Some(*time)));
            let own = Vec::from_iter(own.cloned());
            let has_no_total = |ruling: &&ModelRuling| !matches!(ruling.said, Said::Total(_) | Said::Adjust(_));
            // Of two with one score, the better work counts.
            let plain = Vec::from_iter(own.iter().filter(has_no_total).cloned());
            (self.mark(student, Some(*time), &own).0, self.mark(student, Some(*time), &plain).0.unwrap_or(0.0))
        };
        let chosen =
            all.iter().find_map(|ruling| if let Said::Attempt(time) = ruling.said { Some(time) } else { None });
        chosen.or(match self.counted {
            CountedAttempt::Latest => times.max(),
            CountedAttempt::First => times.min(),
            CountedAttempt::Best => times.max_by(|a, b| alone(a).partial_cmp(&alone(b)).unwrap()),
        })
    }

    /// The score, and what the work comes to before a person's score.
    fn mark(&self, student: usize, attempt: Option<Hour>, rulings: &[ModelRuling]) -> (Option<f64>, Seen) {
        let (mut total, mut raw, mut adjustment, mut due, mut days, mut price) =
            (None, None, 0.0, self.due, None, self.price);
        for ruling in rulings {
            match ruling.said {
                Said::Total(points) => total = Some(points),
                Said::RawScore(points) => raw = Some(points),
                Said::Adjust(points) => adjustment += points,
                Said::Extension(more) => due += 24 * more,
                Said::DaysLate(late) if ruling.seen.attempt == attempt => days = Some(late),
                Said::Waive => price = 0.0,
                _ => {}
            }
        }
        let earned =
            self.attempts[student].iter().find(|(time, _)| Some(*time) == attempt).and_then(|(_, work)| match work {
                HandedIn::Right => Some(self.max),
                HandedIn::Faulty => Some(self.max - price),
                HandedIn::Pdf => None,
            });
        let days = attempt.map_or(0, |time| days.unwrap_or((time - due + 23).max(0) / 24));
        let late = |points: f64| points * (1.0 - 0.2 * days as f64).max(0.0);
        let score =
            total.or(raw.or(earned).map(late)).map(|score| ((score + adjustment).max(0.0) * 100.0).round() / 100.0);
        let earned = earned.unwrap_or(self.max);
        (score, Seen { attempt, earned, after_lateness: late(raw.unwrap_or(earned)), max: self.max })
    }

    fn seen(&self, student: usize) -> Seen {
        self.mark(student, self.counting(student), &self.applying(student)).1
    }

    /// Out of 100. `None` if there is nothing to upload.
    pub fn cell(&self, student: usize) -> Option<f64> {
        let all = self.applying(student);
        let score = self.mark(student, self.counting(student), &all).0;
        score.filter(|_| all.iter().all(|ruling| ruling.said != Said::Excuse)).map(|score| score * 100.0 / self.max)
    }

    /// Whether a decision's grounds have changed, so that no cell can be known to be right.
    pub fn is_in_doubt(&self, student: usize) -> bool {
        let now = self.seen(student);
        self.applying(student).iter().filter(|ruling| ruling.student.is_some()).any(
            |ModelRuling { said, seen, about, .. }| {
                let moves =
                    |set: f64, by: f64| now.attempt.is_some() && ((set + by).clamp(0.0, now.max) - set).abs() > 0.01;
                match *said {
                    Said::Total(_) | Said::RawScore(_) | Said::Adjust(_) if !about.contains(&now.attempt) => true,
                    Said::Total(set) | Said::RawScore(set) | Said::Adjust(set) if seen.max != now.max => set != 0.0,
                    Said::Total(set) => moves(set, now.after_lateness - seen.after_lateness),
                    Said::RawScore(set) => moves(set, now.earned - seen.earned),
                    _ => false,
                }
            },
        )
    }

    pub fn may_replace(&self, student: usize, grade: f64) -> bool {
        self.in_force(Some(student)).iter().any(|ruling| ruling.said == Said::Replace(grade))
    }
}

fn is_score(said: Said) -> bool {
    matches!(said, Said::Total(_) | Said::RawScore(_))
}
