//! The CSV files of the results.

use crate::course::class::ClassRecord;
use crate::course::dates;
use crate::course::folder::students::source_names;
use crate::course::grade::Grade;
use crate::course::grading::GradedClass;
use crate::course::settings::Scheme;
use crate::course::words::points;
use crate::render::printable;

pub fn grades(grades: &[Grade], scheme: &Scheme) -> Vec<u8> {
    let own = ["student", "name", "submitted", "days_late", "raw_score", "score", "status", "needs_review"];
    let shown = |score: &Option<f64>| score.map(points).unwrap_or_default();
    let rows = grades.iter().map(|grade| {
        let own = [
            grade.id.clone(),
            grade.name.clone(),
            grade.submitted.map(dates::show).unwrap_or_default(),
            grade.days_late.map(|days| days.to_string()).unwrap_or_default(),
            shown(&grade.raw_score),
            shown(&grade.score),
            grade.status.name().to_owned(),
            grade.needs_review().to_string(),
        ];
        own.into_iter().chain(grade.items.iter().map(shown))
    });
    csv(own.into_iter().chain(scheme.items.keys().map(String::as_str)), rows)
}

/// For Dolos, which wants an offset. Downloads give none, so the LMS's wall clock is written as if it were UTC.
pub fn source_info(graded: &GradedClass) -> Vec<u8> {
    let rows = graded.students().filter(|(student, _)| student.lender.is_none()).flat_map(|(student, grade)| {
        let created = grade.submitted.map(|time| format!("{} +0000", dates::show(time))).unwrap_or_default();
        let files = grade.attempt.into_iter().flat_map(|index| source_names(student.attempts[index].work.files.iter()));
        files.map(move |file| [format!("{}/{file}", grade.folder), grade.label.clone(), created.clone()])
    });
    csv(["filename", "full_name", "created_at"], rows)
}

pub fn copies(class: &ClassRecord) -> Vec<u8> {
    let rows = class.copies.pairs.iter().zip(1..).map(|(pair, rank): (_, usize)| {
        let [one, other] = pair.ids(class.students()).map(String::from);
        [rank.to_string(), one, other, pair.percent.to_string()]
    });
    csv(["rank", "student", "other", "percent"], rows)
}

pub fn csv<'a>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header).expect("writing to memory");
    for row in rows {
        table.write_record(row.into_iter().map(|cell| inert(cell.as_ref()))).expect("rows as wide as their header");
    }
    table.into_inner().expect("writing to memory")
}

/// Text that no spreadsheet takes for a formula, even one that splits the line at semicolons or tabs.
fn inert(text: &str) -> String {
    let mut cell = String::new();
    let mut at_start = true;
    for character in printable(text).replace(['\n', '\t'], " ").chars() {
        if at_start && "=+-@".contains(character) {
            cell.push('\'');
        }
        at_start = character == ';' || (at_start && (character == '"' || character.is_whitespace()));
        cell.push(character);
    }
    cell
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_is_a_formula() {
        let table = super::csv(["a"], [["=1+1"], ["\t@x"], ["a;-2"], ["a-b\u{1b}"]]);
        assert_eq!(String::from_utf8(table).unwrap(), "a\n'=1+1\n '@x\na;'-2\na-b\\u{1b}\n");
    }
}
