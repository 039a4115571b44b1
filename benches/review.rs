//! How long the review page takes to answer, in a class of 2,000.

#[path = "../tests/common/served.rs"]
mod served;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use served::Served;

const TARGET: Duration = Duration::from_millis(200);
const STUDENTS: usize = 2000;
const ROUNDS: usize = 20;
/// Students share programs, so the class is checked quickly and everyone is in the queue, as a copy.
const PROGRAMS: usize = 25;
const ANY_DECISION: &str = "any-item";

fn main() -> std::io::Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    write_class(folder.path())?;
    let arguments = ["grade", "class", "--out", "out", "--gradebook", "book.csv"];
    let graded = Command::new(env!("CARGO_BIN_EXE_racecheck")).current_dir(&folder).args(arguments).output()?;
    assert!(graded.status.success(), "{}", String::from_utf8_lossy(&graded.stderr));

    let served = Served::start(&folder.path().join("out"));
    let student = |round: usize| format!("student?id=student{:04}", round * STUDENTS / ROUNDS);
    let show = |page: &str| timed(|| served.page(page));
    let decide = |page: &str, mark: &str, typed: &[(&str, &str)]| {
        let form = served.form(page, mark);
        timed(|| served.page(&served.save(&form, typed)))
    };
    let measures: [(&str, &dyn Fn(usize) -> Duration); 11] = [
        ("The queue", &|_| show("")),
        ("A search", &|_| show("?show=all&q=hare+wins")),
        ("A student", &|round| show(&student(round))),
        ("Findings", &|_| show("findings")),
        ("A pair of copies", &|round| show(&format!("copies?pair={}", round + 1))),
        ("The gradebook", &|_| show("gradebook")),
        ("A decision, and the next page", &|round| {
            decide(&student(round), ANY_DECISION, &[("item", "adjust"), ("value", "-1")])
        }),
        ("A decision for the class", &|_| decide("findings", "curve", &[("value", "-0.5")])),
        ("Undo", &|_| decide("", "Undo", &[])),
        ("A decision for 100 listed", &|_| {
            decide("?show=all&q=student19", ANY_DECISION, &[("item", "adjust"), ("value", "-1")])
        }),
        ("The upload", &|_| show("download?file=upload&unreviewed=true")),
    ];
    println!(
        "{STUDENTS} students, {ROUNDS} requests each; the target is {TARGET:?}.\n\n| Request | Median | Slowest |\n|---|---|---|"
    );
    let mut is_met = true;
    for (name, measure) in measures {
        let mut times = Vec::from_iter((0..ROUNDS).map(measure));
        times.sort();
        let (median, slowest) = (times[ROUNDS / 2], times[ROUNDS - 1]);
        println!("| {name} | {} ms | {} ms |", median.as_millis(), slowest.as_millis());
        is_met &= slowest < TARGET;
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn timed(request: impl FnOnce() -> String) -> Duration {
    let start = Instant::now();
    assert!(!request().is_empty());
    start.elapsed()
}

fn write_class(folder: &Path) -> std::io::Result<()> {
    let fixtures = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/students"))?;
    let mut programs = Vec::from_iter(fixtures.flatten().map(|entry| entry.path()));
    programs.retain(|program| !program.file_name().unwrap_or_default().to_string_lossy().starts_with("deitel"));
    programs.sort();
    let mut book = String::from("Username,Grade\n");
    for (index, program) in programs.iter().take(PROGRAMS).cycle().take(STUDENTS).enumerate() {
        let own = folder.join(format!("class/student{index:04}"));
        fs::create_dir_all(&own)?;
        for file in fs::read_dir(program)?.flatten() {
            fs::copy(file.path(), own.join(file.file_name()))?;
        }
        book += &format!("student{index:04},\n");
    }
    fs::write(folder.join("book.csv"), book)
}
