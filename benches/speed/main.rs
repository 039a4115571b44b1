//! The speed benchmark: `racecheck` beside `javac` and `java`, in one run and at the same parallelism.

mod baseline;
mod class;
mod memory;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::Value;

use class::Submission;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Times racecheck against compiling and running each submission once.
#[derive(Parser)]
struct Options {
    /// Students in the class
    #[arg(long, value_name = "N", default_value = "200")]
    class: NonZeroUsize,
    /// Students in the large class; 0 leaves it out
    #[arg(long, value_name = "N", default_value_t = 2000)]
    large: usize,
    /// Submissions to check one by one
    #[arg(long, value_name = "N", default_value = "10")]
    singles: NonZeroUsize,
    /// Submissions at a time, for both sides [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The checker to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_racecheck"))]
    racecheck: PathBuf,
    /// Grade classes even where they cannot be confined
    #[arg(long)]
    unconfined: bool,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Cost {
    seconds: f64,
    peak_mb: Option<f64>,
}

struct Bench {
    options: Options,
    jobs: usize,
    folder: tempfile::TempDir,
    graded: usize,
    misgraded: usize,
    missed_a_target: bool,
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
    let folder = tempfile::tempdir()?;
    let mut bench = Bench { options, jobs, folder, graded: 0, misgraded: 0, missed_a_target: false };
    println!("{:<42} {:>8} {:>8}", format!("{jobs} jobs"), "measured", "at most");
    bench.singles()?;
    bench.classes()?;
    // A checker could be quick by giving up, so its times count only if it graded.
    let (misgraded, of) = (bench.misgraded as f64, format!("of {} reports", bench.graded));
    bench.row("Undecided, or on the wrong side of 100", Some(misgraded), 0.0, &of);
    Ok(!bench.missed_a_target)
}

impl Bench {
    fn singles(&mut self) -> Outcome<()> {
        let count = self.options.singles.get();
        let submissions = class::write(&self.folder.path().join("singles"), 2 * count + 1)?;
        let (first_use, rest) = submissions.split_at(1);
        let (timed, weighed) = rest.split_at(count);
        baseline::seconds(first_use, 1)?;
        self.check(&first_use[0], None)?;

        // The sides take turns, so that a change in the machine's load falls on both.
        let (mut ours, mut theirs) = (0.0, 0.0);
        for submission in timed {
            theirs += baseline::seconds(std::slice::from_ref(submission), 1)? / count as f64;
            ours += self.check(submission, None)?.seconds / count as f64;
        }
        let detail = format!("{ours:.2} s against {theirs:.2} s, mean of {count}; aim for 0.7");
        self.row("One submission, time / baseline", Some(ours / theirs), 1.0, &detail);

        // Sampling this often takes time of its own, so it has its own runs.
        let mut peak: Option<f64> = None;
        for submission in weighed {
            let cost = self.check(submission, Some(Duration::from_millis(5)))?;
            peak = peak.into_iter().chain(cost.peak_mb).reduce(f64::max);
        }
        self.row("One submission, all processes, MB", peak, 400.0, &format!("highest of {count}"));
        Ok(())
    }

    fn classes(&mut self) -> Outcome<()> {
        let (size, large_size) = (self.options.class.get(), self.options.large);
        let folder = self.folder.path().join("class");
        let submissions = class::write(&folder, size)?;
        let theirs = baseline::seconds(&submissions, self.jobs)?;
        let ours = self.grade(&folder, &submissions)?;
        let detail = format!("{:.1} s against {theirs:.1} s; aim for 0.25", ours.seconds);
        self.row(&format!("Class of {size}, time / baseline"), Some(ours.seconds / theirs), 0.5, &detail);

        let again = self.grade(&folder, &submissions)?;
        let detail = format!("{:.4} of the baseline", again.seconds / theirs);
        self.row(&format!("Regrading {size} unchanged, seconds"), Some(again.seconds), 2.0, &detail);

        if large_size > 0 {
            let folder = self.folder.path().join("large");
            let large = self.grade(&folder, &class::write(&folder, large_size)?)?;
            let (ratio, most) = (large.seconds / ours.seconds, 1.1 * large_size as f64 / size as f64);
            let detail = format!("{:.1} s", large.seconds);
            self.row(&format!("Class of {large_size}, time / class of {size}"), Some(ratio), most, &detail);
            let peaks = large.peak_mb.zip(ours.peak_mb);
            let detail = peaks.map(|(large, small)| format!("{large:.0} MB against {small:.0} MB")).unwrap_or_default();
            let ratio = peaks.map(|(large, small)| large / small);
            self.row(&format!("Class of {large_size}, memory / class of {size}"), ratio, 1.5, &detail);
        }
        Ok(())
    }

    fn check(&mut self, submission: &Submission, sampling: Option<Duration>) -> Outcome<Cost> {
        let mut command = Command::new(&self.options.racecheck);
        command.arg("check").arg(&submission.file).args(["--format", "json", "--min-score", "0"]);
        let (cost, report) = run(&mut command, sampling)?;
        self.count(submission, &report)?;
        Ok(cost)
    }

    fn grade(&mut self, folder: &Path, submissions: &[Submission]) -> Outcome<Cost> {
        let out = folder.with_extension("results");
        let mut command = Command::new(&self.options.racecheck);
        command.arg("grade").arg(folder).arg("--out").arg(&out).args(["--jobs", &self.jobs.to_string()]);
        command.args(self.options.unconfined.then_some("--unconfined"));
        let (cost, _) = run(&mut command, Some(Duration::from_millis(100)))?;
        for submission in submissions {
            let path = out.join("students").join(&submission.student).join("report.json");
            self.count(submission, &std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?)?;
        }
        Ok(cost)
    }

    fn count(&mut self, submission: &Submission, report: &[u8]) -> Outcome<()> {
        let report: Value = serde_json::from_slice(report)?;
        let has_full_marks = report["score"] == report["max"];
        self.graded += 1;
        self.misgraded += usize::from(report["undecided"] != 0 || has_full_marks != submission.is_correct);
        Ok(())
    }

    fn row(&mut self, work: &str, measured: Option<f64>, most: f64, detail: &str) {
        let Some(measured) = measured else {
            return println!("{work:<42} not measured: this system has no /proc");
        };
        self.missed_a_target |= measured > most;
        let result = if measured > most { "MISSED" } else { "met" };
        println!("{work:<42} {measured:>8.2} {most:>8.2}  {result:<6}  {detail}");
    }
}

/// What the command cost, and what it printed.
fn run(command: &mut Command, sampling: Option<Duration>) -> Outcome<(Cost, Vec<u8>)> {
    let start = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let id = child.id();
    let wait = || (child.wait_with_output(), start.elapsed().as_secs_f64());
    let ((done, seconds), peak_mb) = match sampling {
        Some(interval) => memory::peak_while(id, interval, wait),
        None => (wait(), None),
    };
    let done = done?;
    if !done.status.success() {
        return Err(format!("{command:?} failed ({}): {}", done.status, String::from_utf8_lossy(&done.stderr)).into());
    }
    Ok((Cost { seconds, peak_mb }, done.stdout))
}
