//! Writes the open questions as rows of a review file.

use super::tables;
use crate::core::error::Result;
use crate::core::prose::listed;
use crate::course::folder::WrittenFiles;
use crate::course::grade::{Grade, words_in_question};
use crate::course::ledger::{COLUMNS, DecisionSubject, EVERYONE, MEANS, ReviewFiles, TABLE_FORMAT};
use crate::course::settings::Scheme;
use crate::course::words::{count, points};

/// Leaves out those that an edited file holds already. Returns the name of the newest review file.
pub fn write(files: &ReviewFiles, grades: &[&Grade], written: &mut WrittenFiles, scheme: &Scheme) -> Result<String> {
    files.edited.iter().for_each(|name| written.keep(name));
    let mut rows = Vec::new();
    let format = TABLE_FORMAT.to_string();
    for (question, students) in words_in_question(grades.iter().copied()) {
        if !files.asks(EVERYONE, &DecisionSubject::Means(question.words.clone()), "", "") {
            let (whose, answers) = (count(students, "student"), listed(&question.answers, "or"));
            let why = format!("{} It is asked about {whose}. Write {answers}.", question.text());
            rows.push([EVERYONE, &question.words, MEANS, "", "", &why, "", &format].map(str::to_owned));
        }
    }
    for grade in grades {
        for (subject, reasons) in grade.own_concerns() {
            let stamp = grade.stamp_for(subject);
            if files.asks(&grade.id, subject, &stamp, &reasons.join(" ")) {
                continue;
            }
            let why = [reasons.join(" "), advice(subject, grade, scheme)].join(" ");
            let item = subject.name(scheme);
            rows.push([&*grade.id, &grade.name, &item, "", "", &why, &stamp, &format].map(str::to_owned));
        }
    }
    let is_read = |name: &String| files.edited.iter().any(|read| read.split('.').next() == name.split('.').next());
    for name in (1..).map(ReviewFiles::name).filter(|name| !is_read(name)) {
        if written.is_edited(&name) {
            written.warnings.push(format!("{name} was edited during this run; run the command again to apply it."));
        } else if !rows.is_empty() || name == ReviewFiles::name(1) {
            return written.write(&name, &tables::csv(COLUMNS, &rows)).map(|()| name);
        } else {
            break;
        }
    }
    Ok(files.edited.last().cloned().unwrap_or_else(|| ReviewFiles::name(1)))
}

/// What to write under `value`.
pub fn advice(subject: &DecisionSubject, grade: &Grade, scheme: &Scheme) -> String {
    let max = scheme.max();
    let keep = grade.score.map_or("Write".into(), |score| format!("Write ok to keep {}, or", points(score)));
    match (subject, grade.days_late) {
        (DecisionSubject::Total, _) => format!("{keep} a score out of {max}."),
        (DecisionSubject::RawScore, Some(days @ 1..)) => {
            format!("{keep} the points earned out of {max}; {} late is then taken off.", count(days as usize, "day"))
        }
        (DecisionSubject::RawScore, _) => {
            format!("{keep} the points earned out of {max}, before any late penalty.")
        }
        (DecisionSubject::Item(index), _) => {
            format!("Write the item's score out of {}.", scheme.items[*index].points)
        }
        (DecisionSubject::DaysLate, _) => "Write the number of days.".into(),
        (DecisionSubject::Extension, _) => "Write the new deadline, or a number of days.".into(),
        (DecisionSubject::Attempt, _) => "Write the number of the attempt that counts.".into(),
        (DecisionSubject::Adjust, _) => "Write the points to add, such as +3 or -2.".into(),
        (DecisionSubject::Row, _) if grade.rows.is_empty() => "Write the id of their row.".into(),
        (DecisionSubject::Row, _) => "Write ok if that is right, or the ids of the rows that take this grade.".into(),
        (DecisionSubject::Replace, _) => "Write yes to replace it, or no to keep it.".into(),
        _ => "Write ok to confirm it.".into(),
    }
}
