//! The accuracy benchmark: how often `racecheck` is right on faulty and on harmless variants of correct programs.

mod checker;
mod combined;
mod figures;
mod fixes;
mod harmless;
mod mutate;
mod one_edit;
mod oracle;
mod seams;
mod seed;
mod styles;
mod syntax;
mod trial;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use checker::Verdict;
use figures::Figures;
use seed::Seed;
use styles::{CLASS, Style};
use trial::{Expected, Family, Trial};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Grades variants of correct solutions, and compares the verdicts with labels that owe nothing to the checker.
///
/// Exits with 1 if a family misses a target, and with 2 if the benchmark itself fails.
#[derive(Parser)]
struct Options {
    /// Grade at most this many programs in all, shared 4:3:2:1 among the families
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Take only these families [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    family: Vec<Family>,
    /// Chooses the programs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// One-edit mutants to draw from each style
    #[arg(long, value_name = "N", default_value_t = 80)]
    per_style: usize,
    /// Take only programs whose title holds this, such as `locals` or `locals:21:`
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Save the source of each miss in this folder; with --labels, of every program
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// The checker to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_racecheck"))]
    racecheck: PathBuf,
    /// Programs to grade at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// List the labels and grade nothing
    #[arg(long)]
    labels: bool,
    /// Measure fixes and not verdicts: those of one-edit mutants, which the oracle then judges
    #[arg(long)]
    fixes: bool,
    /// Measure the fixes of the programs in this folder's folders
    #[arg(long, value_name = "DIR")]
    fixes_of: Option<PathBuf>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    match measure(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Tells whether every target was met.
fn measure(options: &Options) -> Outcome<bool> {
    let styles = styles::load()?;
    if let Some(parent) = &options.fixes_of {
        return fixes::of_folders(&options.racecheck, parent).map(|()| true);
    } else if options.fixes {
        let is_wanted = |title: &str| options.only.as_ref().is_none_or(|text| title.contains(text));
        let (count, seed) = (options.sample.unwrap_or(usize::MAX), Seed::new(options.seed));
        let programs = one_edit::choose(&styles, options.per_style, count, &seed, is_wanted);
        return fixes::of_mutants(&options.racecheck, &programs);
    }
    let mut families = Family::value_variants().to_vec();
    families.retain(|family| options.family.is_empty() || options.family.contains(family));
    let mut results = Vec::new();
    for &family in &families {
        let trials = choose(family, &families, &styles, options)?;
        if trials.is_empty() {
            continue;
        }
        let figures = if options.labels { list(&trials, options)? } else { compare(&trials, options)? };
        results.push((family, census(&trials), figures));
    }
    if results.is_empty() {
        return Err("no program is left by --sample and --only".into());
    }

    let mut all_met = true;
    for (family, census, figures) in results {
        println!("{}: {census}", family.heading());
        all_met &= figures.print(options.sample.is_some() || options.only.is_some());
    }
    Ok(all_met)
}

/// With no sample, all the one-edit mutants are taken, and the other families have their shares of as many again.
fn choose(family: Family, families: &[Family], styles: &[Style], options: &Options) -> Outcome<Vec<Trial>> {
    let seed = Seed::new(options.seed);
    let is_wanted = |title: &str| options.only.as_ref().is_none_or(|text| title.contains(text));
    let count = match options.sample {
        Some(sample) => family.share(sample, families),
        None if family == Family::OneEdit => usize::MAX,
        None => family.share(options.per_style * styles.len(), Family::value_variants()),
    };
    let mut trials = match family {
        Family::OneEdit => {
            let programs = one_edit::choose(styles, options.per_style, count, &seed, is_wanted);
            one_edit::labelled(&programs)?.into_iter().flatten().collect()
        }
        Family::Harmless => harmless::trials(styles, count, &seed)?,
        Family::TwoFaults => combined::trials(styles, 2, count, &seed)?,
        Family::ThreeFaults => combined::trials(styles, 3, count, &seed)?,
    };
    trials.retain(|trial| is_wanted(&trial.title));
    Ok(trials)
}

/// Prints each label. Nothing is graded, so the figures are empty.
fn list(trials: &[Trial], options: &Options) -> Outcome<Figures> {
    for trial in trials {
        println!("{}\t{}", trial.title, trial.expected.describe());
        keep(trial, options.keep.as_deref())?;
    }
    Ok(Figures::default())
}

/// Grades the programs, and prints each miss.
fn compare(trials: &[Trial], options: &Options) -> Outcome<Figures> {
    let mut figures = Figures::default();
    for (trial, verdict) in trials.iter().zip(grade(trials, options)?) {
        let remarks = figures.count(&trial.expected, &verdict);
        if !remarks.is_empty() {
            println!("{}  {}", remarks.join(", "), trial.title);
            trial.expected.faults().iter().for_each(|fault| println!("    line     {}", fault.line));
            println!("    label    {}", trial.expected.describe());
            verdict.findings.iter().for_each(|finding| println!("    checker  {finding}"));
            keep(trial, options.keep.as_deref())?;
            println!();
        }
    }
    Ok(figures)
}

fn grade(programs: &[Trial], options: &Options) -> Outcome<Vec<Verdict>> {
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let progress = ProgressBar::new(programs.len() as u64);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build()?;
    let verdicts = programs.par_iter().with_max_len(1).map(|trial| checker::verdict(&options.racecheck, &trial.source));
    let verdicts = pool.install(|| verdicts.inspect(|_| progress.inc(1)).collect());
    progress.finish_and_clear();
    verdicts
}

fn keep(trial: &Trial, folder: Option<&Path>) -> Outcome<()> {
    let Some(folder) = folder else { return Ok(()) };
    let style = trial.title.split([':', ' ']).next().unwrap_or_default();
    let digest: String = Sha256::digest(&trial.source)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = folder.join(format!("{style}-{digest}"));
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join(format!("{CLASS}.java")), &trial.source)?;
    println!("    kept in  {}", folder.display());
    Ok(())
}

fn census(trials: &[Trial]) -> String {
    let faulty = trials.iter().filter(|trial| !trial.expected.faults().is_empty()).count();
    let unclassified = trials.iter().filter(|trial| matches!(trial.expected, Expected::Unclassified(_))).count();
    let correct = trials.len() - faulty - unclassified;
    format!("{} programs, of which {faulty} faulty, {correct} correct and {unclassified} unclassified", trials.len())
}
