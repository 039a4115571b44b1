//! The mutation benchmark: how often `racecheck` agrees with an independent oracle on one-edit mutants.

mod checker;
mod figures;
mod mutate;
mod oracle;
mod seams;
mod styles;
mod syntax;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use indicatif::ProgressBar;
use sha2::{Digest, Sha256};

use checker::Verdict;
use figures::Figures;
use mutate::Program;
use oracle::Label;
use styles::{CLASS, Style};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Grades mutants of correct solutions, and compares the verdicts with an independent oracle's.
#[derive(Parser)]
struct Options {
    /// Take only this many of the mutants
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Chooses the mutants
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Mutants to draw from each style
    #[arg(long, value_name = "N", default_value_t = 80)]
    per_style: usize,
    /// Take only programs whose title holds this, such as `locals` or `locals:21:`
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Save the source of each miss in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// The checker to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_racecheck"))]
    racecheck: PathBuf,
    /// Programs to grade at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// List the oracle's labels and grade nothing
    #[arg(long)]
    labels: bool,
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
    let programs = choose(&styles, options);
    if programs.is_empty() {
        return Err("no program's title holds the text of --only".into());
    }
    let labels = oracle::label(&programs)?;
    let census = census(&programs, &labels);
    let labelled = programs.iter().zip(&labels).filter(|(_, label)| !matches!(label, Label::DoesNotCompile));
    let labelled: Vec<(&Program, &Label)> = labelled.collect();
    if options.labels {
        labelled.iter().for_each(|(program, label)| println!("{}\t{}", program.title(), describe(label)));
        println!("{census}");
        return Ok(true);
    }

    let mut figures = Figures::default();
    for ((program, label), verdict) in labelled.iter().zip(grade(&labelled, options)?) {
        let mut remarks = figures.count(label, &verdict);
        if matches!(label, Label::Unclassified { .. }) {
            remarks.push("UNCLASSIFIED");
        }
        if !remarks.is_empty() {
            println!("{}  {}", remarks.join(", "), program.title());
            show(program, label, &verdict, options.keep.as_deref())?;
        }
    }
    println!("{census}");
    Ok(figures.print(options.sample.is_some() || options.only.is_some()))
}

/// The unchanged styles and a seeded choice of their mutants, in source order.
fn choose<'a>(styles: &'a [Style], options: &Options) -> Vec<Program<'a>> {
    // Ordering by a hash keeps most of the choice, and so most stored labels, when one style changes.
    let draw = |programs: &mut Vec<Program>, count: usize| {
        programs.sort_by_cached_key(|program| Sha256::digest(format!("{} {}", options.seed, program.title())).to_vec());
        programs.truncate(count);
    };
    let is_wanted = |program: &Program| options.only.as_ref().is_none_or(|text| program.title().contains(text));
    let mut programs = Vec::new();
    for style in styles {
        let mut mutants = mutate::mutants(style);
        draw(&mut mutants, options.per_style);
        programs.extend(mutants.into_iter().filter(is_wanted));
    }
    draw(&mut programs, options.sample.unwrap_or(usize::MAX));
    let unchanged = styles.iter().map(|style| Program { style, source: style.source.clone(), edit: None });
    programs.extend(unchanged.filter(is_wanted));
    programs.sort_by_key(|program| (&program.style.name, program.edit.as_ref().map(|edit| (edit.line, edit.column))));
    programs
}

fn grade(programs: &[(&Program, &Label)], options: &Options) -> Outcome<Vec<Verdict>> {
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let progress = ProgressBar::new(programs.len() as u64);
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let graded = indices.map_while(|index| Some((index, programs.get(index)?.0)));
        let graded = graded.map(|(index, program)| (index, checker::verdict(&options.racecheck, &program.source)));
        graded.inspect(|_| progress.inc(1)).collect::<Vec<_>>()
    };
    let mut verdicts: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    progress.finish_and_clear();
    verdicts.sort_by_key(|(index, _)| *index);
    verdicts.into_iter().map(|(_, verdict)| verdict).collect()
}

fn show(program: &Program, label: &Label, verdict: &Verdict, keep: Option<&Path>) -> Outcome<()> {
    if let Some(line) = program.edit.as_ref().and_then(|edit| program.source.lines().nth(edit.line - 1)) {
        println!("    line     {}", line.trim());
    }
    println!("    oracle   {}", describe(label));
    verdict.findings.iter().for_each(|finding| println!("    checker  {finding}"));
    if let Some(keep) = keep {
        let line = program.edit.as_ref().map_or(0, |edit| edit.line);
        let digest = Sha256::digest(&program.source);
        let folder = keep.join(format!("{}-{line}-{:02x}{:02x}", program.style.name, digest[0], digest[1]));
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join(format!("{CLASS}.java")), &program.source)?;
        println!("    kept in  {}", folder.display());
    }
    println!();
    Ok(())
}

fn describe(label: &Label) -> String {
    match label {
        Label::DoesNotCompile => "does not compile".to_owned(),
        Label::Harmless => "harmless".to_owned(),
        Label::Unclassified { reason } => format!("unclassified: {reason}"),
        Label::Faulty { causes, reason } => format!("{}: {reason}", Vec::from_iter(causes.clone()).join(" or ")),
    }
}

fn census(programs: &[Program], labels: &[Label]) -> String {
    let count = |is_kind: fn(&Label) -> bool| labels.iter().filter(|label| is_kind(label)).count();
    let correct = programs.iter().filter(|program| program.edit.is_none()).count();
    let harmless = count(|label| matches!(label, Label::Harmless)) - correct;
    let faulty = count(|label| matches!(label, Label::Faulty { .. }));
    let unclassified = count(|label| matches!(label, Label::Unclassified { .. }));
    let dropped = count(|label| matches!(label, Label::DoesNotCompile));
    format!(
        "{correct} correct programs and {} mutants: {faulty} faulty, {harmless} harmless, {unclassified} unclassified \
         ({dropped} more did not compile)",
        faulty + harmless + unclassified
    )
}
