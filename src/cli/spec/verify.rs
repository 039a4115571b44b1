//! `racecheck spec verify`

use std::path::Path;

use super::summary;
use crate::cli::waiting;
use crate::cli::{ExitReason, print};
use crate::core::error::Result;
use crate::engine::submission::Submission;
use crate::kinds::reference::Reference;
use crate::kinds::{Grader, Mutant, grade_mutants};
use crate::render::{Feedback, log_line, printable};

pub fn run(name_or_path: &str, path: Option<&Path>) -> Result<ExitReason> {
    let spec = crate::cli::load_spec(name_or_path)?;
    let racers = spec.race_spec().map(|race| format!("{} against {}, ", race.racers[0].name, race.racers[1].name));
    say(&format!("{name_or_path} is a valid spec: {}{}.", racers.unwrap_or_default(), summary(&spec)))?;
    spec.reference.iter().try_for_each(|reference| say(&reading(reference)))?;
    let given = path.map(|path| Submission::open(path, &spec.sought())).transpose()?;
    let Some(solution) = given.as_ref().or(spec.solution.as_ref()) else { return Ok(ExitReason::Success) };

    let grader = Grader::new(&spec)?;
    let report = waiting::during("Grading the solution", || grader.grade(solution))?;
    let path = path.map_or(solution.files[0].saved_as.as_str().into(), Path::to_string_lossy);
    let feedback = Feedback { path: &path, spec: name_or_path, ..Feedback::new(&report, &solution.files) };
    print(&format!("\n{}", feedback.styled_text()))?;
    if !report.is_faultless() {
        say("\nThe solution does not get full marks, so it or the spec needs a change.")?;
        return Ok(ExitReason::FellShort);
    }
    if spec.race.is_none() {
        let mutants = waiting::during("Grading small slips", || grade_mutants(&grader, solution))?;
        let count = mutants.charged + mutants.undecided.len() + mutants.unpunished.len();
        say(&format!("\nOf {count} small changes to the solution, {} would lose points.", mutants.charged))?;
        list("These would be left undecided:", &mutants.undecided)?;
        list(
            "These would go unpunished. If one is a fault, add a fact or a trial that shows it:",
            &mutants.unpunished,
        )?;
    }
    Ok(ExitReason::Success)
}

/// For text that a solution printed or holds.
pub fn say(text: &str) -> Result<()> {
    print(&printable(text).split('\n').map(|line| log_line(line) + "\n").collect::<String>())
}

pub fn reading(reference: &Reference) -> String {
    let (with, lines) = (reference.sample().0, reference.sample_as_read());
    let mut text =
        format!("\nA run of the solution{}{with}, and the facts in it:\n", if with.is_empty() { "" } else { " with " });
    let width = lines.iter().map(|(line, _)| line.chars().count()).max().unwrap_or_default().min(70);
    for (line, facts) in lines {
        text += format!("  {line:width$}  {}{facts}", if facts.is_empty() { "" } else { "<- " }).trim_end();
        text += "\n";
    }
    text.push('\n');
    text.extend(reference.facts.keys().map(|id| format!("{id}: {}\n", reference.odds_of(id))));
    text + &reference.coverage()
}

fn list(heading: &str, mutants: &[Mutant]) -> Result<()> {
    let shown = |Mutant { place, lines: [old, new], .. }: &Mutant| {
        format!("\n  {}:{}\n    - {old}\n    + {new}", place.file, place.line)
    };
    if mutants.is_empty() {
        Ok(())
    } else {
        say(&(heading.to_owned() + &mutants.iter().map(shown).collect::<String>()))
    }
}
