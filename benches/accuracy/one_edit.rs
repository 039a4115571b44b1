//! The correct programs and their one-edit mutants, as the oracle labels them.

use crate::Outcome;
use crate::mutate::{self, Program};
use crate::oracle::{self, Label};
use crate::seed::Seed;
use crate::styles::Style;
use crate::trial::{Expected, Fault, Trial};

pub fn mutants<'a>(style: &'a Style, count: usize, seed: &Seed) -> Vec<Program<'a>> {
    seed.draw(mutate::mutants(style), count, Program::title)
}

/// Up to `count` programs in source order, of which at most a quarter are the unchanged styles.
pub fn choose<'a>(
    styles: &'a [Style],
    per_style: usize,
    count: usize,
    seed: &Seed,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Program<'a>> {
    let draw = |mut programs: Vec<Program<'a>>, count| {
        programs.retain(|program| is_wanted(&program.title()));
        seed.draw(programs, count, Program::title)
    };
    let unchanged = styles.iter().map(|style| Program { style, source: style.source.clone(), edit: None });
    let mut programs = draw(unchanged.collect(), count / 4);
    let mutants = styles.iter().flat_map(|style| mutants(style, per_style, seed));
    programs.extend(draw(mutants.collect(), count - programs.len()));
    programs.sort_by_key(|program| (&program.style.name, program.edit.as_ref().map(|edit| (edit.line, edit.column))));
    programs
}

/// A trial for each program, or `None` if it does not compile.
pub fn labelled(programs: &[Program]) -> Outcome<Vec<Option<Trial>>> {
    let trial = |(program, label): (&Program, Label)| {
        let expected = match label {
            Label::DoesNotCompile => return None,
            Label::Harmless => Expected::Faults(Vec::new()),
            Label::Unclassified { reason } => Expected::Unclassified(reason),
            Label::Faulty { causes, reason } => {
                let line = program.edit.as_ref().and_then(|edit| program.source.lines().nth(edit.line - 1));
                Expected::Faults(vec![Fault {
                    causes,
                    reason,
                    place: program.edit.as_ref().map(|edit| edit.place.clone()),
                    line: line.unwrap_or_default().trim().to_owned(),
                }])
            }
        };
        Some(Trial { title: program.title(), source: program.source.clone(), expected })
    };
    Ok(programs.iter().zip(oracle::label(programs)?).map(trial).collect())
}
