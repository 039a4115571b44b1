//! Gives each student their row of the gradebook, or says why it is in doubt.

use std::collections::HashMap;

use super::book::Gradebook;
use super::{layout, worksheet};
use crate::core::error::{Error, Result};
use crate::course::download::{Download, Platform};
use crate::course::names;
use crate::course::sheet::SheetRow;
use crate::course::student::{Enrolment, Student, Students};
use crate::course::words::{loose_id, some_of, squeezed};

const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];
/// What stands in the place of an id in a row that sums up the others.
const FOOTERS: [&str; 8] = ["", "total", "totals", "sum", "average", "mean", "median", "pointspossible"];
/// Beyond this many pairs of a name and a free row, no likely row is suggested.
const MOST_COMPARISONS: usize = 20_000;

impl Gradebook {
    /// Also adds the gradebook's other students to the download's, and the names that the download lacks.
    pub fn enrol(&mut self, download: &mut Download) -> Result<()> {
        let (present, earlier): (Vec<_>, Vec<_>) =
            std::mem::take(&mut download.students).into_iter().partition(|student| !student.attempts.is_empty());
        download.students = present;
        download.students.iter_mut().for_each(|student| student.enrolment = Enrolment::default());
        self.key = self.key_column(download);
        let mut free = self.match_ids(download);
        if [Platform::Brightspace, Platform::Repositories, Platform::Plain].contains(&download.platform) {
            self.match_names(&mut download.students, &mut free);
        }
        if download
            .students
            .iter()
            .all(|student| student.enrolment.rows.is_empty() && student.enrolment.doubt.is_none())
        {
            return Err(self.lists_nobody(download));
        }
        let platform = download.platform;
        download.students.iter_mut().for_each(|student| self.read_row(student, platform));
        self.add_absent(download, free);

        let known = Students::new(&download.students);
        let dropped = Vec::from_iter(earlier.into_iter().filter(|student| known.find(&student.id).is_none()));
        download
            .students
            .extend(dropped.into_iter().map(|student| Student { enrolment: Enrolment::default(), ..student }));
        download.sort();
        Ok(())
    }

    fn id(&self, row: &SheetRow, column: usize) -> String {
        let cell = self.sheet.cell(row, column);
        match self.layout.platform {
            Platform::Moodle if self.layout.key == Some(column) => layout::participant(&cell).unwrap_or(&cell).into(),
            Platform::Brightspace => cell.trim_start_matches('#').to_owned(),
            _ => cell,
        }
    }

    fn name(&self, row: usize) -> String {
        let parts = self.layout.names.iter().map(|column| self.sheet.cell(&self.sheet.rows[row], *column));
        Vec::from_iter(parts).join(" ").trim().to_owned()
    }

    /// The platform's own id column or, for a download from elsewhere, the column that names most of its students.
    fn key_column(&self, download: &Download) -> usize {
        let (sheet, layout) = (&self.sheet, &self.layout);
        let students = Students::new(&download.students);
        let matches = |column| sheet.rows.iter().filter(|row| students.find(&self.id(row, column)).is_some()).count();
        let shares_ids = layout.platform == download.platform && layout.platform != Platform::Brightspace;
        let columns = layout.key.filter(|_| shares_ids).map_or(0..sheet.headings().len(), |key| key..key + 1);
        let columns = columns.filter(|column| *column != layout.grade && !layout.grade_columns.contains(column));
        let headings = sheet.headings();
        let rank = |at: &usize| (matches(*at), layout.key == Some(*at), layout::names_an_id(&headings[*at]));
        columns.rev().max_by_key(rank).unwrap_or(0)
    }

    /// Returns the rows of people that are left over.
    fn match_ids(&mut self, download: &mut Download) -> Vec<usize> {
        let (students, heading) = (Students::new(&download.students), &self.sheet.headings()[self.key]);
        let (mut matched, mut free, mut respelt) = (Vec::new(), Vec::new(), Vec::new());
        for (index, row) in self.sheet.rows.iter().enumerate() {
            let written = self.id(row, self.key);
            match students.position(&written) {
                _ if written.is_empty() || written == *heading => {}
                Some(student) => {
                    let id = &students.all[student].id;
                    if id.starts_with('0') && written.len() < id.len() {
                        respelt.push(format!("{written} for {id}"));
                    }
                    matched.push((student, index));
                }
                None if FOOTERS.contains(&squeezed(&written).as_str()) => {}
                None => free.push(index),
            }
        }
        matched.into_iter().for_each(|(student, row)| download.students[student].enrolment.rows.push(row));
        if !respelt.is_empty() {
            let ids = some_of(respelt, 5);
            self.warnings
                .push(format!("The gradebook has lost leading zeros ({ids}), so the LMS may refuse those rows."));
        }
        free
    }

    /// A name settles a row only if nobody else in the download or the gradebook has it.
    fn match_names(&self, students: &mut [Student], free: &mut Vec<usize>) {
        let (mut rows, mut holders): (HashMap<_, Vec<_>>, HashMap<_, usize>) = Default::default();
        free.iter().for_each(|row| rows.entry(names::key(&self.name(*row))).or_default().push(*row));
        let mut unmatched = Vec::from_iter(students.iter_mut().filter(|student| student.enrolment.rows.is_empty()));
        unmatched.iter().for_each(|student| *holders.entry(names::key(&student.name)).or_default() += 1);
        unmatched.retain_mut(|student| {
            let key = names::key(&student.name);
            let Some(&[row]) = rows.get(&key).map(Vec::as_slice).filter(|_| !key.is_empty() && holders[&key] == 1)
            else {
                return true;
            };
            student.enrolment.rows.push(row);
            student.add_alias(&self.id(&self.sheet.rows[row], self.key));
            free.retain(|other| *other != row);
            false
        });
        let looks_further = unmatched.len() * free.len() <= MOST_COMPARISONS;
        for student in unmatched {
            let alike = |row: &usize| looks_further && names::agree(&student.name, &self.name(*row));
            let same = rows.get(&names::key(&student.name)).filter(|_| !names::key(&student.name).is_empty());
            let likely = same.cloned().unwrap_or_else(|| free.iter().copied().filter(alike).collect());
            let label = |row: &usize| format!("{} ({})", self.name(*row), self.id(&self.sheet.rows[*row], self.key));
            student.enrolment.doubt = (!likely.is_empty()).then(|| {
                format!("The name alone does not tell which row is theirs: {}.", some_of(likely.iter().map(label), 5))
            });
        }
    }

    fn read_row(&self, student: &mut Student, platform: Platform) {
        let Some(&index) = student.enrolment.rows.first() else { return };
        let (row, name) = (&self.sheet.rows[index], self.name(index));
        student.enrolment.excused = student.enrolment.rows.iter().any(|row| self.excuses(*row));
        // Moodle hides a name behind the word in its ids.
        let is_hidden = self.sheet.cell(row, self.key).starts_with(&student.name);
        let is_official = ![Platform::Plain, Platform::Repositories].contains(&platform);
        let has_name = student.has_name() && loose_id(&student.name) != loose_id(&student.id) && !is_hidden;
        if has_name && is_official && !name.is_empty() && !names::agree(&student.name, &name) {
            // Canvas files a group's work under a member's id and the group's name, without its spaces.
            if platform == Platform::Canvas {
                student.team = Some(student.name.clone());
            }
            if platform != Platform::Canvas || !names_a_group(&student.name) {
                let (id, own) = (&student.id, &student.name);
                let group = if platform == Platform::Canvas { " It may be the name of their group." } else { "" };
                student.enrolment.doubt =
                    Some(format!("The download calls {id} \"{own}\", but the gradebook \"{name}\".{group}"));
                return;
            }
        }
        if !name.is_empty() && (platform == Platform::Canvas || !student.has_name()) {
            student.name = name;
        }
        if let Some((column, latest)) = self.layout.status.zip(student.attempts.last_mut()) {
            worksheet::read_status(&self.sheet.cell(row, column), latest);
        }
    }

    pub(super) fn excuses(&self, row: usize) -> bool {
        let says_so = |column| EXCUSED.contains(&squeezed(&self.sheet.cell(&self.sheet.rows[row], column)).as_str());
        says_so(self.layout.grade) || self.layout.symbol.is_some_and(says_so)
    }

    fn add_absent(&self, download: &mut Download, free: Vec<usize>) {
        let teams = download.students.iter().filter(|_| download.platform == Platform::Canvas);
        let teams =
            Vec::from_iter(teams.filter_map(|student| Some(format!("{} ({})", student.team.as_ref()?, student.id))));
        let hint = (!teams.is_empty()).then(|| {
            format!("They may belong to a group, whose work Canvas files under one member: {}.", some_of(&teams, 5))
        });
        let mut absent: HashMap<String, Student> = HashMap::new();
        for row in free {
            let id = self.id(&self.sheet.rows[row], self.key);
            let student =
                absent.entry(id.clone()).or_insert(Student { id, name: self.name(row), ..Student::default() });
            student.enrolment.rows.push(row);
            student.enrolment.excused |= self.excuses(row);
            student.enrolment.hint.clone_from(&hint);
        }
        download.students.extend(absent.into_values());
    }

    fn lists_nobody(&self, download: &Download) -> Error {
        let (name, ids) = (&self.sheet.name, some_of(download.students.iter().map(|student| &student.id), 3));
        Error::Input(if download.anonymous {
            format!(
                "the download was made under anonymous grading, so its ids ({ids}) are not those of {name}; \
                 download it again once names are shown, or leave out --gradebook"
            )
        } else {
            format!("{name} lists none of the students in the download ({ids}); is it another class's?")
        })
    }
}

/// Canvas runs a person's name together as letters alone.
fn names_a_group(name: &str) -> bool {
    const WORDS: [&str; 8] = ["team", "group", "grp", "pair", "equip", "groep", "grup", "squad"];
    let name = deunicode::deunicode(name).to_lowercase();
    name.contains(|letter: char| !letter.is_alphabetic()) || WORDS.iter().any(|word| name.contains(word))
}
