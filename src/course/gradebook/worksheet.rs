//! What Moodle's grading worksheet says besides grades: teams, drafts, lateness and locks.

use std::collections::{BTreeMap, HashMap, HashSet};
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
    let is_folder = |student: &&Student| student.team.is_none() && !student.attempts.is_empty();
    let folders = Vec::from_iter(download.students.iter().filter(is_folder));
    let Some(column) = group_column(sheet, download) else { return };
    let id = |row: &SheetRow| participant(&sheet.cell(row, 0)).map(String::from);
    let (mut groups, mut people) = (BTreeMap::<String, Vec<&SheetRow>>::new(), HashMap::new());
    for (id, row) in sheet.rows.iter().filter_map(|row| Some((id(row)?, row))) {
        groups.entry(sheet.cell(row, column)).or_default().push(row);
        people.insert(id, row);
    }
    groups.remove("");
    // Two groups whose names make the same folder's name cannot be told apart, unless it is the very name of one.
    let members = |folder: &Student| {
        let mut alike = groups.iter().filter(|(name, _)| as_folder(name) == as_folder(&folder.name));
        let only = alike.next().filter(|_| alike.next().is_none()).map(|(_, rows)| rows);
        let shares_its_name = folders.iter().any(|other| other.id != folder.id && other.name == folder.name);
        groups.get(&folder.name).filter(|_| !shares_its_name).or(only)
    };
    let is_own = |folder: &Student| {
        people.get(&folder.id).is_some_and(|row| as_folder(&sheet.cell(row, 1)) == as_folder(&folder.name))
    };
    // A team may be named after a member, and even have their number.
    let is_teamwork = folders.iter().any(|folder| !is_own(folder) && members(folder).is_some());
    let member = |folder: &Student, row: &SheetRow| Student {
        id: id(row).unwrap_or_default(),
        name: sheet.cell(row, 1),
        team: Some(sheet.cell(row, column)),
        ..folder.clone()
    };
    let mut students = Vec::new();
    for student in &download.students {
        let is_copy_for = |row: &&&SheetRow| {
            as_folder(&student.name) == as_folder(&format!("{}-{}", sheet.cell(row, column), sheet.cell(row, 1)))
        };
        let team_rows = if is_teamwork && is_folder(&student) { members(student) } else { None };
        match (people.get(&student.id).filter(is_copy_for), team_rows) {
            (Some(row), _) => students.push(member(student, row)),
            (_, Some(rows)) => {
                students.extend(rows.iter().map(|row| member(student, row)));
            }
            _ => {
                let (mut student, group) =
                    (student.clone(), people.get(&student.id).map(|row| sheet.cell(row, column)));
                if let Some((team, group)) =
                    student.team.as_ref().zip(group).filter(|(team, group)| as_folder(team) != as_folder(group))
                {
                    let why = format!("It is the work of {team}, but the worksheet has them in \"{group}\".");
                    if let Some(last) = student.attempts.last_mut().filter(|last| !last.doubts.contains(&why)) {
                        last.doubts.push(why);
                    }
                }
                students.push(student);
            }
        }
    }
    // A team that the worksheet does not know must not pass for the member who has its number.
    let taken =
        HashSet::<String>::from_iter(students.iter().filter(|one| one.team.is_some()).map(|one| one.id.clone()));
    students.retain(|student| !student.attempts.is_empty() || !taken.contains(&student.id));
    for student in students.iter_mut().filter(|student| student.team.is_none() && taken.contains(&student.id)) {
        student.id = format!("{} {}", student.id, student.name);
    }
    download.students = students;
    download.sort();
}

/// The heading is in the site's language, so the groups' column is the one that most folders are named after.
fn group_column(sheet: &Spreadsheet, download: &Download) -> Option<usize> {
    if download.platform != Platform::Moodle {
        return None;
    }
    let folders = HashSet::<String>::from_iter(
        download
            .students
            .iter()
            .flat_map(|student| student.team.iter().chain([&student.name]))
            .map(|name| as_folder(name)),
    );
    let named = |column: &usize| {
        let cells = || sheet.rows.iter().map(|row| (sheet.cell(row, *column), sheet.cell(row, 1)));
        let names_a_folder = |(group, person): &(String, String)| {
            !group.is_empty()
                && [group, &format!("{group}-{person}")].iter().any(|name| folders.contains(&as_folder(name)))
        };
        cells().filter(names_a_folder).count()
    };
    let headings = sheet.headings();
    let columns = (2..headings.len()).filter(|column| !squeezed(&headings[*column]).contains("fullname"));
    columns.max_by_key(named).filter(|column| named(column) > 0)
}

/// Without what Moodle leaves out of a folder's name, or turns into a space.
fn as_folder(name: &str) -> String {
    let kept = name.replace(|letter| "&<>\"`|':\\/".contains(letter), "").replace('_', " ");
    Vec::from_iter(kept.split_whitespace()).join(" ")
}

/// The status describes the work that Moodle had when the worksheet was made.
pub fn read_status(status: &str, latest: &mut StudentAttempt) {
    if latest.lateness == Lateness::Undated {
        return;
    }
    let lower = status.to_lowercase();
    latest.draft = NOT_SUBMITTED.iter().any(|word| lower.starts_with(word)).then(|| status.to_owned());
    let remarks = || lower.split(" - ");
    let lateness = match remarks().find(|remark| remark.split_whitespace().any(|word| word == "late")) {
        Some(remark) => seconds(remark).map_or(Lateness::Marked, Lateness::Seconds),
        // In another language, a remark with a number and no clock time in it is about lateness.
        None if remarks().skip(1).any(|remark| is_amount(remark) && !remark.ends_with("early")) => Lateness::Marked,
        None => Lateness::Unmarked,
    };
    latest.other_status = (latest.has_status && lateness != latest.lateness).then(|| status.to_owned());
    if !std::mem::replace(&mut latest.has_status, true) {
        latest.lateness = lateness;
    }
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
