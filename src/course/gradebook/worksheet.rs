//! What Moodle's grading worksheet says besides grades: teams, drafts, lateness and locks.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::layout::participant;
use crate::core::late::DAY_SECONDS;
use crate::course::download::{Download, Platform};
use crate::course::sheet::{SheetRow, Spreadsheet};
use crate::course::student::{Lateness, Student, StudentAttempt};
use crate::course::words::squeezed;

const NOT_SUBMITTED: [&str; 12] = [
    "draft",
    "reopened",
    "no submission",
    "entwurf",
    "brouillon",
    "borrador",
    "esborrany",
    "concept",
    "bozza",
    "rascunho",
    "utkast",
    "luonnos",
];
const NO: [&str; 13] = ["no", "nein", "non", "nee", "nej", "nei", "ei", "não", "nie", "ne", "нет", "hayır", "いいえ"];

static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9]{1,6}) (year|day|hour|min|sec)").expect("a valid pattern"));

/// The number in a team's folder is the group's, and may also be some participant's. Each member gets the work.
pub fn share_teams_work(sheet: &Spreadsheet, download: &mut Download) {
    if download.platform != Platform::Moodle {
        return;
    }
    let id = |row: &SheetRow| participant(&sheet.cell(row, 0)).map(String::from);
    let people: HashSet<String> = sheet.rows.iter().map(|row| squeezed(&sheet.cell(row, 1))).collect();
    let mut members: HashMap<String, Vec<&SheetRow>> = HashMap::new();
    // The heading is in the site's language, so the group's column is the one that holds the folders' names.
    let folders: HashSet<String> = download.students.iter().map(|student| squeezed(&student.name)).collect();
    let is_group = |name: &String| !name.is_empty() && folders.contains(name) && !people.contains(name);
    let groups_in = |column| sheet.rows.iter().map(move |row| (squeezed(&sheet.cell(row, column)), row));
    let headings = sheet.headings();
    let columns = (2..headings.len()).filter(|column| !squeezed(&headings[*column]).contains("fullname"));
    if let Some(column) = columns.max_by_key(|column| groups_in(*column).filter(|(name, _)| is_group(name)).count()) {
        let rows = groups_in(column).filter(|(name, row)| is_group(name) && id(row).is_some());
        rows.for_each(|(name, row)| members.entry(name).or_default().push(row));
    }
    let mut students = Vec::new();
    for student in std::mem::take(&mut download.students) {
        let Some(rows) = members.get(&squeezed(&student.name)) else {
            students.push(student);
            continue;
        };
        let member = |row: &&SheetRow| Student {
            id: id(row).unwrap_or_default(),
            name: sheet.cell(row, 1),
            team: Some(student.name.clone()),
            ..student.clone()
        };
        students.extend(rows.iter().map(member));
    }
    // A team that the worksheet does not know must not pass for the member who has its number.
    let taken =
        HashSet::<String>::from_iter(students.iter().filter(|one| one.team.is_some()).map(|one| one.id.clone()));
    for student in students.iter_mut().filter(|student| student.team.is_none() && taken.contains(&student.id)) {
        student.id = format!("{} {}", student.id, student.name);
    }
    download.students = students;
    download.sort();
}

/// The status describes the work that Moodle had when the worksheet was made.
pub fn read_status(status: &str, latest: &mut StudentAttempt) {
    if latest.lateness == Lateness::Undated {
        return;
    }
    let lower = status.to_lowercase();
    latest.draft = NOT_SUBMITTED.iter().any(|word| lower.starts_with(word)).then(|| status.to_owned());
    let remarks = || lower.split(" - ");
    latest.lateness = match remarks().find(|remark| remark.split_whitespace().any(|word| word == "late")) {
        Some(remark) => seconds(remark).map_or(Lateness::Marked, Lateness::Seconds),
        // In another language, a remark with a number and no clock time in it is about lateness.
        None if remarks().skip(1).any(|remark| is_amount(remark) && !remark.ends_with("early")) => Lateness::Marked,
        None => Lateness::Unmarked,
    };
}

fn is_amount(remark: &str) -> bool {
    remark.contains(|letter: char| letter.is_ascii_digit()) && !remark.contains(':')
}

/// Moodle shows two units and drops the rest, so "2 days" is anything up to 2 days and an hour.
fn seconds(remark: &str) -> Option<i64> {
    let amounts = AMOUNT.captures_iter(remark).map(|found| {
        let units = [("year", 365 * DAY_SECONDS), ("day", DAY_SECONDS), ("hour", 3600), ("min", 60)];
        let unit = units.iter().find(|(name, _)| *name == &found[2]).map_or(1, |(_, seconds)| *seconds);
        found[1].parse::<i64>().unwrap_or(0) * unit
    });
    amounts.reduce(|sum, amount| sum + amount).map(|sum| if sum >= DAY_SECONDS { sum + 1800 } else { sum })
}

/// Whether "Grade can be changed" says no.
pub fn is_locked(cell: &str) -> bool {
    NO.contains(&cell.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_gives_lateness_or_a_question() {
        for (remark, lateness) in [
            ("Submitted for grading - Graded", Lateness::Unmarked),
            ("Submitted for grading - Extension granted until: Friday, 13 December 2024, 1:00 PM", Lateness::Unmarked),
            ("Submitted for grading - 3 hours 2 mins late - Graded", Lateness::Seconds(10_920)),
            ("Submitted for grading - 1 day late", Lateness::Seconds(88_200)),
            ("Submitted late", Lateness::Marked),
            ("Zur Bewertung abgegeben - 2 Tage 3 Stunden zu spät", Lateness::Marked),
        ] {
            let mut attempt = StudentAttempt::default();
            read_status(remark, &mut attempt);
            assert_eq!((attempt.lateness, attempt.draft), (lateness, None), "{remark}");
        }
    }
}
