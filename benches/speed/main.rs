//! The speed benchmark: `racecheck` beside `javac` and `java`, in one run and at the same parallelism.

mod assignments;
mod baseline;
mod checker;
mod class;
mod commands;
mod cost;
mod memory;
mod peer;
mod table;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use assignments::Assignment;
use checker::Checker;
use class::Submission;
use cost::{Cost, Round, Spread};
use table::Table;
use watch::Watch;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Times racecheck against compiling and running each submission once.
#[derive(Parser)]
struct Options {
    /// Students in the class
    #[arg(long, value_name = "N", default_value = "200")]
    class: NonZeroUsize,
    /// Classes of that size to grade
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// Students in the large class; 0 leaves it out
    #[arg(long, value_name = "N", default_value_t = 2000)]
    large: usize,
    /// Submissions to check one by one
    #[arg(long, value_name = "N", default_value = "20")]
    singles: NonZeroUsize,
    /// Students in the class of each other assignment; 0 leaves them out
    #[arg(long, value_name = "N", default_value_t = 40)]
    others: usize,
    /// Leave out the race
    #[arg(long)]
    no_race: bool,
    /// Leave out the fixes, the slowest check and the drafts
    #[arg(long)]
    no_commands: bool,
    /// Submissions at a time, for both sides [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The checker to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_racecheck"))]
    racecheck: PathBuf,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Bench {
    options: Options,
    checker: Checker,
    table: Table,
    folder: tempfile::TempDir,
}

fn main() -> ExitCode {
    match measure(Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Tells whether every target was met.
fn measure(options: Options) -> Outcome<bool> {
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?.get();
    let program = options.racecheck.clone();
    let checker = Checker { program, jobs, graded: 0, misgraded: 0 };
    let mut bench = Bench { options, checker, table: Table::start(jobs), folder: tempfile::tempdir()? };
    if !bench.options.no_race {
        bench.singles()?;
        bench.rechecks()?;
        bench.peer()?;
        bench.classes()?;
    }
    if bench.options.others > 0 {
        assignments::ALL.iter().try_for_each(|assignment| bench.other(assignment))?;
    }
    if !bench.options.no_commands {
        commands::measure(&bench.checker.program, bench.folder.path(), &mut bench.table)?;
    }
    let (misgraded, of) = (bench.checker.misgraded as f64, format!("of {} reports", bench.checker.graded));
    bench.table.row("Undecided, or on the wrong side of 100", [misgraded], Some(0.0), &of);
    Ok(!bench.table.missed_a_target)
}

/// A round for each submission, after one for the first that is not counted: it fills the caches of both sides.
fn one_by_one(submissions: &[Submission], mut side: impl FnMut(&Submission) -> Outcome<Cost>) -> Outcome<Vec<Round>> {
    // Correct and faulty submissions alternate, so the order changes after each pair.
    let round = |(index, one)| Round::take(index / 2, || side(one), || baseline::cost(std::slice::from_ref(one), 1));
    Ok(submissions.iter().enumerate().map(round).collect::<Outcome<Vec<_>>>()?.split_off(1))
}

impl Bench {
    fn write(&self, name: &str, size: usize) -> Outcome<(PathBuf, Vec<Submission>)> {
        let folder = self.folder.path().join(name);
        let submissions = class::write(&folder, size)?;
        Ok((folder, submissions))
    }

    fn singles(&mut self) -> Outcome<()> {
        let count = self.options.singles.get();
        let (_, submissions) = self.write("singles", count + 1)?;
        let rounds = one_by_one(&submissions, |one| self.checker.check(one, None))?;
        self.table.ratio("One submission", &rounds, Some(if baseline::jdk_version()? >= 25 { 0.45 } else { 0.55 }));

        // Sampling this often takes time of its own, so it has its own runs.
        let mut peak: Option<f64> = None;
        for submission in self.write("weighed", count)?.1 {
            let cost = self.checker.check(&submission, Some(Duration::from_millis(5)))?;
            peak = peak.into_iter().chain(cost.peak_mb).reduce(f64::max);
        }
        self.table.row("One submission, all processes, MB", peak, Some(400.0), &format!("highest of {count}"));
        Ok(())
    }

    fn other(&mut self, assignment: &'static Assignment) -> Outcome<()> {
        let (name, size, jobs) = (assignment.spec, self.options.others, self.checker.jobs);
        let singles = assignment.write(&self.folder.path().join(name).join("singles"), size.div_ceil(4) + 1)?;
        let rounds = one_by_one(&singles, |one| self.checker.check(one, None))?;
        self.table.ratio(&format!("{name}, one submission"), &rounds, Some(assignment.most[0]));
        let peak = self.checker.check(&singles[1], Some(Duration::from_millis(5)))?.peak_mb;
        self.table.row(&format!("{name}, all processes, MB"), peak, Some(400.0), "");

        let folder = self.folder.path().join(name).join("class");
        let class = assignment.write(&folder, size)?;
        let round = Round::take(0, || self.checker.grade(&folder, &class), || baseline::cost(&class, jobs))?;
        self.table.ratio(&format!("{name}, class of {size}"), &[round], Some(assignment.most[1]));
        Ok(())
    }

    fn rechecks(&mut self) -> Outcome<()> {
        let (_, submissions) = self.write("saves", self.options.singles.get() + 1)?;
        let mut watch = Watch::start(&self.checker.program, &self.write("watched", 1)?.1[0])?;
        let rounds = one_by_one(&submissions, |one| self.checker.recheck(&mut watch, one))?;
        self.table.ratio("A recheck under --watch", &rounds, Some(0.2));
        Ok(())
    }

    fn peer(&mut self) -> Outcome<()> {
        let Some(name) = peer::version() else {
            self.table.not_measured("check50", "it is not on PATH");
            return Ok(());
        };
        let (_, mut submissions) = self.write("peer", self.options.singles.get() + 2)?;
        submissions.retain(|submission| submission.is_correct);
        self.table.ratio(&name, &one_by_one(&submissions, peer::check)?, None);
        Ok(())
    }

    fn classes(&mut self) -> Outcome<()> {
        let (size, jobs) = (self.options.class.get(), self.checker.jobs);
        let (mut rounds, mut regrades) = (Vec::new(), Vec::new());
        for number in 0..self.options.rounds.get() {
            let (folder, class) = self.write(&format!("class-{number}"), size)?;
            rounds.push(Round::take(number, || self.checker.grade(&folder, &class), || baseline::cost(&class, jobs))?);
            regrades.push(self.checker.grade(&folder, &class)?.seconds);
        }
        self.table.ratio(&format!("Class of {size}"), &rounds, Some(0.15));
        self.table.row(&format!("Regrading {size} unchanged, seconds"), regrades, Some(2.0), "");
        if self.options.large > 0 { self.large_class(&rounds) } else { Ok(()) }
    }

    fn large_class(&mut self, usual: &[Round]) -> Outcome<()> {
        let (size, large_size) = (self.options.class.get(), self.options.large);
        let (folder, class) = self.write("large", large_size)?;
        let large = self.checker.grade(&folder, &class)?;

        let ratios = usual.iter().map(|round| large.seconds / round.side.seconds);
        let (most, detail) = (1.1 * large_size as f64 / size as f64, format!("{:.1} s", large.seconds));
        self.table.row(&format!("Class of {large_size}, time / class of {size}"), ratios, Some(most), &detail);

        let peaks = large.peak_mb.zip(Spread::of(usual.iter().filter_map(|round| round.side.peak_mb)));
        let detail = peaks.map(|(large, usual)| format!("{large:.0} MB against {:.0} MB", usual.median));
        let (work, ratio) = (
            format!("Class of {large_size}, memory / class of {size}"),
            peaks.map(|(large, usual)| large / usual.median),
        );
        self.table.row(&work, ratio, Some(1.5), &detail.unwrap_or_default());
        Ok(())
    }
}
