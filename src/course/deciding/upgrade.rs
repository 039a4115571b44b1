//! Opens the ledger, and builds one for a results folder in format 1.
//!
//! The versions that wrote it read the review files afresh on every run, and kept only the page's decisions in `decisions.json`.
//! The entries are put in the order that gives what they gave.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Deserialize;

use super::recorder::Recorder;
use super::rows::{Occasion, summary, turn};
use crate::core::Points;
use crate::core::error::{Error, Result};
use crate::course::class::ClassRecord;
use crate::course::folder::RECORD_FILE;
use crate::course::ledger::{
    Decision, DecisionRow, DecisionSubject, DecisionText, EntryAction, FILE, Ledger, RecordedDecision, ReviewFiles,
    RowOrigin,
};
use crate::course::words::digest;

#[derive(Default, Deserialize)]
struct FormerJournal {
    entries: Vec<FormerEntry>,
}

#[derive(Deserialize)]
struct FormerEntry {
    number: usize,
    #[serde(default)]
    undone: bool,
    summary: String,
    #[serde(flatten)]
    written: DecisionText,
    students: Vec<FormerMention>,
}

#[derive(Deserialize)]
struct FormerMention {
    id: String,
    submission: Option<String>,
    basis: Option<Points>,
    /// The numbers of entries, and the keys of rows.
    #[serde(default)]
    replaces: Vec<String>,
}

/// What each row was first applied to, by digests of the row.
#[derive(Default, Deserialize)]
#[serde(default)]
struct FormerRecord {
    format: u32,
    stamps: BTreeMap<String, String>,
    bases: BTreeMap<String, Points>,
}

/// Also tells how many entries the file holds in the present format, if that is what it is in or there is none.
pub fn open(
    out: &Path,
    class: &ClassRecord,
    files: &ReviewFiles,
    occasion: &Occasion,
) -> Result<(Ledger, Option<usize>)> {
    let damaged =
        |error| Error::Input(format!("{} is damaged ({error}); mend it, or move it away", out.join(FILE).display()));
    let record = || serde_json::from_slice::<FormerRecord>(&std::fs::read(out.join(RECORD_FILE)).ok()?).ok();
    let journal = match Ledger::read_json(out)? {
        Some(json) if json["format"] == 1 => serde_json::from_value(json).map_err(damaged)?,
        Some(json) => {
            let ledger: Ledger = serde_json::from_value(json).map_err(damaged)?;
            let saved = ledger.entries().len();
            return Ok((ledger, Some(saved)));
        }
        None if record().is_some_and(|record| record.format == 1) => FormerJournal::default(),
        None => return Ok((Ledger::default(), Some(0))),
    };
    let record = record().unwrap_or_default();
    let (ledger, numbers) = (Ledger::default(), HashMap::new());
    let upgrade = Upgrade { recorder: Recorder::new(class, &ledger), class, record, occasion, ledger, numbers };
    Ok((upgrade.run(&journal, &files.rows), None))
}

struct Upgrade<'a> {
    class: &'a ClassRecord,
    record: FormerRecord,
    occasion: &'a Occasion,
    recorder: Recorder<'a>,
    ledger: Ledger,
    /// By student and former key, the new entries.
    numbers: HashMap<(String, String), Vec<usize>>,
}

impl Upgrade<'_> {
    fn run(mut self, journal: &FormerJournal, rows: &[DecisionRow]) -> Ledger {
        // A row that a decision of the page contradicted without naming it was written after that decision.
        let is_later = |row: &DecisionRow| {
            let mentions = journal.entries.iter().flat_map(|entry| entry.students.iter().map(move |one| (entry, one)));
            let mut own = mentions.filter(|(_, one)| self.id_of(one) == row.student);
            let rivals = |(entry, one): (&FormerEntry, &FormerMention)| {
                self.read(entry, one).is_some_and(|new| new.rivals(&row.decision))
            };
            let is_overruled = rows
                .iter()
                .skip_while(|other| other.place != row.place)
                .skip(1)
                .any(|other| other.student == row.student && other.decision.rivals(&row.decision));
            !is_overruled && !own.clone().any(|(_, one)| one.replaces.contains(&row.key)) && own.any(rivals)
        };
        let (mut later, mut earlier): (Vec<_>, Vec<_>) = rows.iter().partition(|row| is_later(row));
        [&mut earlier, &mut later].into_iter().for_each(|rows| rows.sort_by_key(|row| turn(row)));
        earlier.into_iter().for_each(|row| self.add_row(row));
        journal.entries.iter().for_each(|entry| self.add_entry(entry));
        later.into_iter().for_each(|row| self.add_row(row));
        self.with_present_bases()
    }

    fn id_of(&self, mention: &FormerMention) -> String {
        self.recorder.students.find(&mention.id).map_or(&mention.id, |student| &student.id).clone()
    }

    fn read(&self, entry: &FormerEntry, mention: &FormerMention) -> Option<Decision> {
        let read = entry.written.decision(&mention.id, &self.recorder.students, &self.class.scheme);
        read.ok().map(|(_, decision)| decision).filter(|_| !entry.written.item.is_empty())
    }

    /// Then `ok` kept nothing, and only an item's score had a basis.
    fn record(&self, id: &str, decision: &Decision, stamp: &str, basis: Option<Points>) -> RecordedDecision {
        let mut recorded = RecordedDecision { keeps: None, ..self.recorder.record(id, decision, stamp) };
        if let Some((basis, now)) = basis.zip(recorded.about.bases.values_mut().next()) {
            now.points = basis;
        }
        recorded
    }

    fn add_row(&mut self, row: &DecisionRow) {
        let identity = |id: &String| digest([id, &format!("{:?} {:?}", row.decision.subject, row.decision.value)]);
        let aliases = self.recorder.students.find(&row.student).map_or(&[][..], |student| &student.aliases);
        let known = [&row.student].into_iter().chain(aliases).find_map(|id| self.record.stamps.get(&identity(id)));
        let stamp = known
            .filter(|_| row.submission.is_empty())
            .cloned()
            .unwrap_or_else(|| self.occasion.stamp_for(row, &self.recorder));
        let file = row.file.trim_start_matches("--overrides ");
        let basis = self.record.bases.get(&digest([&identity(&row.student), file, &stamp])).copied();
        let mut recorded = self.record(&row.student, &row.decision, &stamp, basis);
        // An equal adjustment or comment in a later file took the place of the earlier.
        let is_repeated = |old: &&Decision| {
            let is_alike = old.subject == DecisionSubject::Adjust || old.comment == row.decision.comment;
            (&old.subject, &old.value) == (&row.decision.subject, &row.decision.value)
                && is_alike
                && old.file.as_ref().is_some_and(|file| *file != row.file)
        };
        let mut repeats = None;
        if let Some(old) = self.recorder.decisions.of(&row.student).iter().find(is_repeated) {
            match old.grounds.submission == recorded.about.submission {
                true => repeats = Some(old.number),
                false => recorded.replaces.push(old.number),
            }
        }
        let origin = RowOrigin { file: row.file.clone(), submission: row.submission.clone(), repeats };
        let summary = summary(row, self.class, &self.recorder.students);
        let number = self.recorder.enter(&mut self.ledger, summary, vec![recorded], Some(origin));
        self.numbers
            .entry((row.student.clone(), row.key.clone()))
            .or_default()
            .extend(repeats.into_iter().chain([number]));
    }

    fn add_entry(&mut self, entry: &FormerEntry) {
        let record = |mention: &FormerMention| {
            let (id, stamp) = (self.id_of(mention), mention.submission.as_deref().unwrap_or_default());
            let recorded = match self.read(entry, mention) {
                Some(decision) => self.record(&id, &decision, stamp, mention.basis),
                None => RecordedDecision { student: id.clone(), written: entry.written.clone(), ..Default::default() },
            };
            let named = mention.replaces.iter().filter_map(|key| self.numbers.get(&(id.clone(), key.clone())));
            RecordedDecision { replaces: named.flatten().copied().collect(), ..recorded }
        };
        let decisions = Vec::from_iter(entry.students.iter().map(record));
        let ids = Vec::from_iter(decisions.iter().map(|recorded| recorded.student.clone()));
        let number = self.ledger.next_number();
        if entry.undone {
            self.ledger.add(entry.summary.clone(), EntryAction::Decide { decisions, row: None });
            self.ledger.add(entry.summary.clone(), EntryAction::Undo(number));
        } else {
            self.recorder.enter(&mut self.ledger, entry.summary.clone(), decisions, None);
        }
        self.numbers.extend(ids.into_iter().map(|id| ((id, entry.number.to_string()), vec![number])));
    }

    /// Nothing says what a total was set against, so it is taken to have been set with every other decision in view.
    fn with_present_bases(self) -> Ledger {
        let (scheme, mut ledger) = (&self.class.scheme, Ledger::default());
        for entry in self.ledger.entries() {
            let mut action = entry.action.clone();
            let decisions =
                if let EntryAction::Decide { decisions, .. } = &mut action { &mut decisions[..] } else { &mut [] };
            for RecordedDecision { student, about, .. } in decisions {
                for subject in [DecisionSubject::Total, DecisionSubject::RawScore] {
                    if let Some(basis) = about.bases.get_mut(&subject.name(scheme)) {
                        *basis = self.recorder.basis(student, about.attempt.as_deref(), &subject).unwrap_or(*basis);
                    }
                }
            }
            ledger.add(entry.summary.clone(), action);
        }
        ledger
    }
}
