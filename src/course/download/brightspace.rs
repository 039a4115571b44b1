//! Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or as the start of a file's name.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use super::roster::{Roster, may_be_program};
use crate::course::files::{AttemptFiles, Files, ListedFile};
use crate::course::student::StudentAttempt;
use crate::course::{dates, names};

/// Files sent within so many minutes of one another are one piece of work.
const ONE_SITTING: i64 = 5;

/// A name may hold ` - `, so the time is found by its shape: in any language, a date with a year and then a clock.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[^/\s-][^/\s]*";
    let date = format!(r"(?:(?:{word}\s){{1,5}}20\d\d|\d{{4}}[-._]\d\d?[-._]\d\d?|\d\d?[-._]\d\d?[-._]20\d\d)");
    let time = r"(?<hour>\d{1,2})\s?[:_hu.]?\s?(?<minute>\d\d)(?:\s?(?i:(?<half>[ap])\.?\s?m\.?|h|uur|uhr))?";
    let owner = r"(?<id>\d+)-(?<assignment>\d+) - (?<name>[^/]+?) ?- ";
    let when = format!(r"(?<when>(?<date>{date}),?\s(?:[^/\d\s-]+\s){{0,2}}{time})");
    Regex::new(&format!(r"(?:^|/){owner}{when}(?:/| - )(?<file>.*)$")).unwrap()
});

/// One student's files, by their time and the words that give it.
type FilesByTime = BTreeMap<(Option<DateTime>, String), Vec<ListedFile>>;

pub fn read(listed: &[ListedFile], files: &Files) -> Option<Roster> {
    let mut roster = Roster::default();
    let mut sent: BTreeMap<String, FilesByTime> = BTreeMap::new();
    for file in listed {
        let Some(path) = PATH.captures(&file.path) else { continue };
        let half = path.name("half").map_or(String::new(), |half| format!("{}m", half.as_str()));
        let time = dates::deadline(&format!("{} {}:{}:00 {half}", &path["date"], &path["hour"], &path["minute"]));
        let student = roster.student(&path["id"], &path["name"]);
        // Some sites put the student's number beside the name.
        let numbers = path["name"].split([' ', ',', '(', ')']).filter(|word| word.contains(char::is_numeric));
        numbers.for_each(|number| student.add_alias(number));
        roster.assignments.insert(path["assignment"].to_owned());
        roster.claimed.insert(file.index);
        let own = sent.entry(path["id"].to_owned()).or_default().entry((time.ok(), path["when"].to_owned()));
        own.or_default().extend((!file.is_folder()).then(|| file.renamed(&path["file"])));
    }
    for (id, sent) in sent {
        roster.student(&id, "").attempts = attempts(sent);
    }
    for index in listed.iter().filter(|file| file.file_name() == "index.html") {
        if !roster.students.is_empty() && roster.claimed.insert(index.index) {
            add_comments(&mut roster, &files.words_of_page(index.index));
        }
    }
    roster.if_most_of(listed)
}

fn attempts(sent: FilesByTime) -> Vec<StudentAttempt> {
    let mut attempts: Vec<StudentAttempt> = Vec::new();
    for ((mut submitted, when), mut files) in sent {
        let mut begun = None;
        let is_just_before = |earlier: &mut StudentAttempt| {
            earlier.submitted.zip(submitted).is_some_and(|(from, to)| from.duration_until(to).as_mins() <= ONE_SITTING)
        };
        let is_new =
            |earlier: &StudentAttempt, file: &ListedFile| earlier.handed.files.iter().all(|old| old.path != file.path);
        if let Some(earlier) = attempts.last_mut().and_then(|earlier| is_just_before(earlier).then_some(earlier)) {
            let carried = earlier.handed.files.iter().filter(|old| files.iter().all(|file| file.path != old.path));
            let (carried, adds_only) =
                (Vec::from_iter(carried.cloned()), files.iter().all(|file| is_new(earlier, file)));
            let [had_program, adds_program] =
                [&carried, &files].map(|files| files.iter().any(|file| may_be_program(&file.path)));
            files.extend(carried);
            // A screenshot that follows the program does not make it late.
            match (had_program, adds_program) {
                (true, false) => (submitted, begun) = (earlier.submitted, earlier.begun),
                (true, true) if adds_only => begun = earlier.begun.or(earlier.submitted),
                _ => {}
            }
            // What came first stays an attempt only if something of it was replaced.
            if adds_only {
                attempts.pop();
            }
        }
        let unread = format!("Its time, \"{when}\", could not be read, so neither lateness nor its order is known.");
        let doubts = Vec::from_iter(submitted.is_none().then_some(unread));
        attempts.push(StudentAttempt {
            submitted,
            begun,
            doubts,
            handed: AttemptFiles::of(files),
            ..StudentAttempt::default()
        });
    }
    attempts
}

/// The page names each student, then their files, with what they wrote after `Comments:`.
fn add_comments(roster: &mut Roster, page: &str) {
    let mut ids: HashMap<String, Vec<String>> = HashMap::new();
    for student in roster.students.values() {
        ids.entry(names::key(&student.name)).or_default().push(student.id.clone());
    }
    let (mut owner, mut in_comment) = (None, false);
    for line in page.lines() {
        if let Some(named) = ids.get(&names::key(line)) {
            (owner, in_comment) = (named.first().filter(|_| named.len() == 1), false);
            continue;
        }
        let after_label = line.strip_prefix("Comments:");
        in_comment = after_label.is_some() || (in_comment && !line.starts_with("Submitted:"));
        let latest = owner.and_then(|id| roster.students.get_mut(id)?.attempts.last_mut());
        if let Some(attempt) = latest.filter(|_| in_comment) {
            attempt.comment = format!("{}\n{}", attempt.comment, after_label.unwrap_or(line)).trim().to_owned();
        }
    }
}
