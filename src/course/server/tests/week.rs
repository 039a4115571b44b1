//! Does what an instructor does in a week, to a real results folder and to the model alike.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;

use indicatif::ProgressBar;
use jiff::ToSpan;
use jiff::civil::DateTime;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::model::{HandedIn, Hour, Model, Said};
use crate::course::ledger::DecisionSubject;
use crate::course::server::decide::{DecisionForm, Undo};
use crate::course::server::filter::StudentFilter;
use crate::course::server::publisher;
use crate::course::server::state::ServerState;
use crate::course::settings::GradebookOptions;
use crate::course::{self, Additions, CountedAttempt, RunOptions, Settings, StoredClass};
use crate::kinds::Spec;

const STUDENTS: [&str; 3] = ["ann", "bo", "cy"];
const STEPS: usize = 10;
const FILES: [&str; 2] = ["out/review.csv", "mine.csv"];
/// Each spec's text, its total, and what the faulty program loses.
const SPECS: [(&str, f64, f64); 3] = [
    ("", 100.0, 35.0),
    ("items.face.rules.fact-odds = 20", 100.0, 20.0),
    ("total = 120\nitems.face.points = 90", 120.0, 35.0),
];

/// The specs, and a report of each program on each, so that no week needs a JVM.
pub struct Material {
    folder: tempfile::TempDir,
    specs: Vec<Spec>,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub filled: usize,
    pub held: usize,
}

struct WrittenRow {
    file: usize,
    ruling: usize,
    /// Its student, item and value.
    text: [String; 3],
    comment: usize,
    stamp: String,
}

pub struct Week<'a> {
    material: &'a Material,
    random: StdRng,
    home: PathBuf,
    model: Model,
    spec: usize,
    /// What the LMS has: each attempt, and each student's cell with whether somebody else typed it.
    submitted: Vec<(usize, Hour, HandedIn)>,
    cells: Vec<Option<(f64, bool)>>,
    rows: Vec<WrittenRow>,
    /// The model's id and the ledger's number of each decision of the page.
    entries: Vec<(usize, usize)>,
    log: Vec<String>,
    tally: Tally,
}

fn time(hour: Hour) -> DateTime {
    jiff::civil::datetime(2024, 12, 12, 23, 59, 59, 0) + hour.hours()
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Its name and its text, which is unlike any other student's.
fn work(student: usize, handed: HandedIn) -> (&'static str, String) {
    let (sides, own) = (if handed == HandedIn::Right { 8 } else { 6 }, " + 0".repeat(student));
    let roll = format!("System.out.println(Math.min(6, 1 + new java.util.Random().nextInt({sides})){own});");
    match handed {
        HandedIn::Pdf => ("die.pdf", "%PDF-1.4\n".to_owned()),
        _ => ("Die.java", format!("public class Die {{ public static void main(String[] a) {{ {roll} }} }}")),
    }
}

fn hand_in(folder: &Path, title: &str, (student, hour, handed): (usize, Hour, HandedIn)) {
    let (id, (name, text)) = (STUDENTS[student], work(student, handed));
    let stem = format!("{title}_{id}_attempt_{}", time(hour).strftime("%Y-%m-%d-%H-%M-%S"));
    write(&folder.join(format!("{stem}.txt")), format!("Name: {id} ({id})\n"));
    write(&folder.join(format!("{stem}_{name}")), text);
}

fn run<T>(out: &Path, command: impl FnOnce(&RunOptions) -> crate::core::error::Result<T>) -> T {
    command(&RunOptions { out, jobs: NonZeroUsize::MIN, afresh: false, progress: &ProgressBar::hidden() }).unwrap()
}

impl Material {
    pub fn new() -> Material {
        let folder = tempfile::tempdir().unwrap();
        let (download, path) = (folder.path().join("download"), folder.path().join("die.toml"));
        for student in 0..STUDENTS.len() {
            [(0, HandedIn::Right), (1, HandedIn::Faulty)]
                .into_iter()
                .for_each(|(hour, handed)| hand_in(&download, "HW", (student, hour, handed)));
        }
        let graded = |(index, (text, ..)): (usize, &(&str, f64, f64))| {
            write(&path, format!("extends = \"loaded-die\"\n{text}\n"));
            let spec = Spec::load(path.to_str().unwrap()).unwrap();
            let settings = Settings { download: Some(download.clone()), ..Settings::default() };
            run(&folder.path().join(index.to_string()), |options| course::grade(settings, &spec, options));
            spec
        };
        let specs = SPECS.iter().enumerate().map(graded).collect();
        Material { folder, specs }
    }
}

impl<'a> Week<'a> {
    pub fn play(material: &'a Material, seed: u64) -> Tally {
        let top = tempfile::tempdir().unwrap();
        let model = Model {
            attempts: vec![Vec::new(); STUDENTS.len()],
            max: SPECS[0].1,
            price: SPECS[0].2,
            ..Model::default()
        };
        let mut week = Week {
            material,
            random: StdRng::seed_from_u64(seed),
            home: top.path().join("0"),
            model,
            spec: 0,
            submitted: Vec::new(),
            cells: vec![None; STUDENTS.len()],
            rows: Vec::new(),
            entries: Vec::new(),
            log: vec![format!("seed {seed}")],
            tally: Tally::default(),
        };
        (0..2).for_each(|student| week.submit(student, "download"));
        week.export_gradebook();
        week.write_rows(1);
        week.grade();
        for _ in 0..STEPS {
            week.step();
            week.compare();
        }
        week.answer_everything();
        week.tally
    }

    fn step(&mut self) {
        let student = self.random.random_range(0..STUDENTS.len());
        match self.random.random_range(0..16) {
            0..=3 => {
                self.edit_rows(student);
                // A row is often written, and the next work added, before any run.
                match self.random.random_range(0..3) {
                    0 => self.add_work(student),
                    1 => self.regrade(Additions::default()),
                    _ => self.on_page(|_, _| {}),
                }
            }
            4..=6 => self.add_work(student),
            7..=9 => self.on_page(|week, state| {
                let (student, said) = week.any_ruling(student);
                week.decide(state, student, said);
            }),
            10 => self.on_page(Self::undo_or_redo),
            11 => self.on_page(|week, state| week.withdraw(state, student)),
            12 => self.change_terms(),
            13 => self.grade(),
            14 => self.upload_and_export(student),
            _ => self.disturb(student),
        }
    }

    fn new_attempt(&mut self, student: usize) -> (usize, Hour, HandedIn) {
        let taken = Vec::from_iter(self.model.attempts[student].iter().map(|(hour, _)| *hour));
        let hour =
            std::iter::repeat_with(|| self.random.random_range(-40..60)).find(|hour| !taken.contains(hour)).unwrap();
        let handed = *[HandedIn::Right, HandedIn::Right, HandedIn::Faulty, HandedIn::Faulty, HandedIn::Pdf]
            .choose(&mut self.random)
            .unwrap();
        self.model.attempts[student].push((hour, handed));
        self.model.attempts[student].sort_by_key(|(hour, _)| *hour);
        self.log.push(format!("{} hands in {handed:?} at {hour}", STUDENTS[student]));
        (student, hour, handed)
    }

    fn submit(&mut self, student: usize, folder: &str) {
        let attempt = self.new_attempt(student);
        self.submitted.extend((folder == "download").then_some(attempt));
        hand_in(&self.home.join(folder), "HW", attempt);
    }

    /// In the first download, in a later one, or by email. The last two are then deleted.
    fn add_work(&mut self, student: usize) {
        let (way, later) = (self.random.random_range(0..3), self.home.join("later"));
        let mut more = Additions { paths: Vec::from_iter((way > 0).then(|| later.clone())), ..Additions::default() };
        if way < 2 {
            self.submit(student, ["download", "later"][way]);
        } else {
            let (_, hour, handed) = self.new_attempt(student);
            write(&later.join(work(student, handed).0), work(student, handed).1);
            (more.student, more.submitted) = (Some(STUDENTS[student].to_owned()), Some(time(hour)));
        }
        self.regrade(more);
        fs::remove_dir_all(later).ok();
    }

    fn any_ruling(&mut self, student: usize) -> (Option<usize>, Said) {
        let points = f64::from(self.random.random_range(0..5) * 20);
        let attempts = &self.model.attempts[student];
        let is_late = self.model.counting(student).is_some_and(|hour| hour > self.model.due);
        let said = match self.random.random_range(0..12) {
            0 => return (None, *[Said::Waive, Said::Adjust(2.0)].choose(&mut self.random).unwrap()),
            1 | 2 => Said::Total(points),
            3 => Said::RawScore(points),
            4 => Said::Extension(self.random.random_range(1..3)),
            5 | 6 if is_late => Said::DaysLate(self.random.random_range(0..3)),
            7 if !attempts.is_empty() => Said::Attempt(attempts.choose(&mut self.random).unwrap().0),
            8 => Said::Waive,
            9 => *[Said::Excuse, Said::Reviewed, Said::Reviewed].choose(&mut self.random).unwrap(),
            _ => Said::Adjust(*[2.0, -5.0].choose(&mut self.random).unwrap()),
        };
        (Some(student), said)
    }

    /// The student, item and value that a person writes for it.
    fn words(&self, student: Option<usize>, said: Said) -> [String; 3] {
        let (item, value) = match said {
            Said::Total(points) => ("total", points.to_string()),
            Said::RawScore(points) => ("raw_score", points.to_string()),
            Said::Adjust(points) => ("adjust", format!("{points:+}")),
            Said::Extension(days) => ("extension", days.to_string()),
            Said::DaysLate(days) => ("days_late", days.to_string()),
            Said::Attempt(hour) => {
                ("attempt", self.model.attempts[student.unwrap()].partition_point(|(own, _)| *own <= hour).to_string())
            }
            Said::Waive => ("waive", "fact-odds".to_owned()),
            Said::Excuse => ("excuse", "ok".to_owned()),
            Said::Reviewed => ("reviewed", "ok".to_owned()),
            Said::Replace(_) => ("replace", "yes".to_owned()),
            Said::Withdraw(_) => ("", String::new()),
        };
        [student.map_or("*", |student| STUDENTS[student]).to_owned(), item.to_owned(), value]
    }

    /// Adds a row, or rewords, changes or deletes one.
    fn edit_rows(&mut self, student: usize) {
        let (comment, at) = (self.log.len(), self.random.random_range(0..self.rows.len().max(1)));
        let file = match self.random.random_range(0..5) {
            0 if !self.rows.is_empty() => {
                self.rows[at].comment = comment;
                self.rows[at].file
            }
            1 if !self.rows.is_empty() => self.delete_row(at),
            _ => {
                let (file, (student, said)) = (self.random.random_range(0..FILES.len()), self.any_ruling(student));
                let text = self.words(student, said);
                let rival = self
                    .rows
                    .iter()
                    .position(|row| row.file == file && row.text[..2] == text[..2] && text[1] != "adjust");
                if rival.is_none_or(|at| self.rows[at].text != text) {
                    // A row that is typed over is no answer to a question, so it names no work.
                    let names_work = rival.is_none() && self.random.random_bool(0.5);
                    let stamp = student
                        .filter(|_| names_work)
                        .map(|student| self.open().view().unwrap().grades[student].stamp.clone());
                    rival.map(|at| self.delete_row(at));
                    self.rows.push(WrittenRow {
                        file,
                        ruling: self.model.rule(student, said),
                        text,
                        comment,
                        stamp: stamp.unwrap_or_default(),
                    });
                }
                file
            }
        };
        self.write_rows(file);
    }

    /// Returns its file.
    fn delete_row(&mut self, at: usize) -> usize {
        let row = self.rows.remove(at);
        self.model.rulings[row.ruling].is_live = false;
        row.file
    }

    fn write_rows(&mut self, file: usize) {
        let rows = self.rows.iter().filter(|row| row.file == file);
        let rows =
            String::from_iter(rows.map(|row| format!("{},Remark {},{}\n", row.text.join(","), row.comment, row.stamp)));
        self.log.push(format!("{} holds {rows:?}", FILES[file]));
        write(&self.home.join(FILES[file]), format!("student,item,value,comment,submission\n{rows}"));
    }

    fn open(&self) -> ServerState {
        ServerState::new(&self.home.join("out"), 0, channel().0).unwrap()
    }

    fn on_page(&mut self, act: impl FnOnce(&mut Self, &ServerState)) {
        let state = self.open();
        act(self, &state);
        publisher::publish(&state, &mut None, |_| {}).unwrap();
    }

    fn decide(&mut self, state: &ServerState, student: Option<usize>, said: Said) {
        self.send(state, student, said, String::new());
    }

    fn send(&mut self, state: &ServerState, student: Option<usize>, said: Said, replaces: String) {
        let (view, [id, item, value]) = (state.view().unwrap(), self.words(student, said));
        self.log.push(format!("the page decides {id} {said:?}"));
        let (seen, stamp) = (view.ledger.entries().len(), student.map(|student| view.grades[student].stamp.clone()));
        let form = DecisionForm {
            student: id,
            stamp: stamp.unwrap_or_default(),
            seen,
            item,
            value,
            replaces,
            ..Default::default()
        };
        state.decide(&form, &StudentFilter::default()).unwrap();
        self.entries.push((self.model.rule(student, said), seen + 1));
    }

    /// The model and the ledger hold a student's decisions in the same order.
    fn withdraw(&mut self, state: &ServerState, student: usize) {
        let (view, own) = (state.view().unwrap(), self.model.in_force(Some(student)));
        let numbers = Vec::from_iter(view.decisions.of(STUDENTS[student]).iter().map(|decision| decision.number));
        assert_eq!(own.len(), numbers.len(), "{}", self.log.join("\n"));
        if let Some((ruling, number)) = Vec::from_iter(own.iter().zip(numbers)).choose(&mut self.random) {
            self.send(state, Some(student), Said::Withdraw(ruling.id), number.to_string());
        }
    }

    fn undo_or_redo(&mut self, state: &ServerState) {
        if let Some(&(id, number)) = self.entries.choose(&mut self.random) {
            let ruling = &mut self.model.rulings[id];
            state.undo(&Undo { number, undone: ruling.is_live, ..Undo::default() }).unwrap();
            ruling.is_live = !ruling.is_live;
            self.log.push(format!("the page undoes or redoes {ruling:?}"));
        }
    }

    fn change_terms(&mut self) {
        match self.random.random_range(0..3) {
            0 => self.spec = self.random.random_range(0..SPECS.len()),
            1 => self.model.due = 24 * self.random.random_range(-1..2),
            _ => {
                self.model.counted = *[CountedAttempt::Latest, CountedAttempt::First, CountedAttempt::Best]
                    .choose(&mut self.random)
                    .unwrap()
            }
        }
        (_, self.model.max, self.model.price) = SPECS[self.spec];
        self.log.push(format!("spec {}, due at {}, {:?} counts", self.spec, self.model.due, self.model.counted));
        self.regrade(Additions::default());
    }

    /// The upload goes into the LMS, where somebody may change a grade, and the gradebook is exported again.
    fn upload_and_export(&mut self, student: usize) {
        for (uploaded, cell) in self.uploaded().into_iter().zip(&mut self.cells) {
            if cell.map(|(grade, _)| grade) != uploaded {
                *cell = uploaded.map(|grade| (grade, false));
            }
        }
        if self.random.random_bool(0.5) {
            self.cells[student] = Some((self.log.len() as f64 + 0.77, true));
        }
        self.export_gradebook();
        self.regrade(Additions::default());
    }

    fn export_gradebook(&mut self) {
        let rows = STUDENTS
            .iter()
            .zip(&self.cells)
            .map(|(id, cell)| format!("{id},{}\n", cell.map_or(String::new(), |(grade, _)| format!("{grade:.2}"))));
        write(
            &self.home.join("book.csv"),
            format!("Username,HW [Total Pts: 100 Score] |1\n{}", String::from_iter(rows)),
        );
        self.log.push(format!("the gradebook holds {:?}", self.cells));
    }

    /// Moves everything, or saves the next assignment's download in the place of this one's for a while.
    fn disturb(&mut self, student: usize) {
        let (download, moved) = (self.home.join("download"), self.home.with_file_name(self.log.len().to_string()));
        if self.random.random_bool(0.5) {
            self.log.push("the folders are moved".to_owned());
            fs::rename(std::mem::replace(&mut self.home, moved.clone()), moved).unwrap();
            return self.regrade(Additions::default());
        }
        self.log.push("the download is the next assignment's".to_owned());
        fs::remove_dir_all(&download).unwrap();
        hand_in(&download, "Next", (student, 200, HandedIn::Right));
        self.regrade(Additions::default());
        fs::remove_dir_all(&download).unwrap();
        self.submitted.iter().for_each(|attempt| hand_in(&download, "HW", *attempt));
    }

    /// Also puts the reports in the folder that the run may need.
    fn prepare(&self, settings: Settings) -> (Settings, &'a Spec) {
        let reports = self.home.join("out/.racecheck/reports");
        fs::create_dir_all(&reports).unwrap();
        for report in fs::read_dir(self.material.folder.path().join(format!("{}/.racecheck/reports", self.spec)))
            .unwrap()
            .flatten()
        {
            fs::hard_link(report.path(), reports.join(report.file_name())).ok();
        }
        (
            Settings { due: Some(time(self.model.due)), counted: self.model.counted, ..settings },
            &self.material.specs[self.spec],
        )
    }

    fn grade(&mut self) {
        self.log.push("grade".to_owned());
        let (settings, spec) = self.prepare(Settings {
            download: Some(self.home.join("download")),
            gradebook: Some(GradebookOptions { path: self.home.join("book.csv"), ..GradebookOptions::default() }),
            overrides: Some(self.home.join(FILES[1])),
            ..Settings::default()
        });
        run(&self.home.join("out"), |options| course::grade(settings, spec, options));
    }

    fn regrade(&mut self, more: Additions) {
        self.log.push(format!(
            "regrade with {:?}",
            more.student.as_ref().map_or(more.paths.len().to_string(), String::clone)
        ));
        let kept = StoredClass::open(&self.home.join("out")).unwrap();
        let (settings, spec) = self.prepare(kept.settings().clone());
        run(&self.home.join("out"), |options| course::regrade(kept, settings, &more, spec, options));
    }

    fn column(&self, file: &str, column: usize) -> Vec<String> {
        let table = csv::Reader::from_path(self.home.join("out").join(file)).unwrap();
        table.into_records().map(|row| row.unwrap()[column].to_owned()).collect()
    }

    fn uploaded(&self) -> Vec<Option<f64>> {
        self.column("upload.csv", 1).iter().map(|cell| cell.parse().ok()).collect()
    }

    fn compare(&mut self) {
        let asked = self.column("grades.csv", 7);
        for (student, uploaded) in self.uploaded().into_iter().enumerate() {
            let (before, is_asked) = (self.cells[student].map(|(grade, _)| grade), asked[student] == "true");
            let is_protected = self.cells[student]
                .is_some_and(|(grade, is_others)| is_others && !self.model.may_replace(student, grade));
            let is_right = match self.model.cell(student) {
                None => uploaded == before,
                Some(_) if is_asked => uploaded == before,
                Some(_) if is_protected || self.model.is_in_doubt(student) => false,
                Some(cell) => uploaded.is_some_and(|uploaded| (uploaded - cell).abs() < 0.011),
            };
            let (id, cell) = (STUDENTS[student], self.model.cell(student));
            assert!(
                is_right,
                "{id} has {uploaded:?}, and in the model {cell:?}; asked: {is_asked}\n{}",
                self.log.join("\n")
            );
            if cell.is_some() {
                *(if is_asked { &mut self.tally.held } else { &mut self.tally.filled }) += 1;
            }
        }
    }

    /// Every question can be answered, and then no cell is held.
    fn answer_everything(&mut self) {
        /// An answer may bring up a further question, but not for ever.
        const MOST_ANSWERS: usize = 8;
        self.on_page(|week, state| {
            for student in 0..STUDENTS.len() {
                for _ in 0..MOST_ANSWERS {
                    let said = match state.view().unwrap().grades[student].concerns.keys().next() {
                        None => break,
                        Some(DecisionSubject::DaysLate) => Said::DaysLate(1),
                        Some(DecisionSubject::Replace) => Said::Replace(week.cells[student].unwrap().0),
                        Some(_) => Said::Reviewed,
                    };
                    week.decide(state, Some(student), said);
                }
            }
        });
        self.compare();
        assert_eq!(self.column("grades.csv", 7), ["false"; STUDENTS.len()], "{}", self.log.join("\n"));
    }
}
