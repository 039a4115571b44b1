//! Makes small slips in a solution, to see which of them a spec would let pass.

use rayon::prelude::*;

use super::Grader;
use crate::core::error::Result;
use crate::core::{Place, Points};
use crate::engine::source::tokens::{JavaToken, TokenKind, tokens};
use crate::engine::submission::Submission;

/// Each mutant takes a whole grading, so a solution that has more than this is sampled evenly.
const MOST_GRADED: usize = 60;
/// An operator or keyword, and what replaces it. The first match is taken, so `<=` stands before `<`.
const SLIPS: [(&str, &str); 17] = [
    ("<=", "<"),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("&&", "||"),
    ("||", "&&"),
    ("++", "--"),
    ("--", "++"),
    ("+=", "-="),
    ("-=", "+="),
    ("<", "<="),
    (">", ">="),
    ("-", "+"),
    ("*", "+"),
    ("true", "false"),
    ("false", "true"),
    ("break", ""),
];

pub struct Mutant {
    pub place: Place,
    /// Its line, before and after.
    pub lines: [String; 2],
    submission: Submission,
}

#[derive(Default)]
pub struct Mutants {
    pub charged: usize,
    pub undecided: Vec<Mutant>,
    pub unpunished: Vec<Mutant>,
}

/// Mutants that do not compile are not counted.
pub fn grade_mutants(grader: &Grader, solution: &Submission) -> Result<Mutants> {
    let all = mutants(solution);
    let count = all.len();
    let is_sampled = |index: usize| count <= MOST_GRADED || index * MOST_GRADED % count < MOST_GRADED;
    let sample: Vec<Mutant> =
        all.into_iter().enumerate().filter_map(|(index, mutant)| is_sampled(index).then_some(mutant)).collect();
    // Mutants are handed out one at a time, so that an endless one holds up no others.
    let reports = sample.par_iter().with_max_len(1).map(|mutant| grader.grade(&mutant.submission));
    let reports = reports.collect::<Result<Vec<_>>>()?;
    let mut found = Mutants::default();
    for (mutant, report) in sample.into_iter().zip(reports) {
        let findings = || report.items.iter().flat_map(|item| &item.findings);
        if findings().any(|finding| finding.rule == super::running::DOES_NOT_COMPILE.id) {
            continue;
        } else if report.score + report.undecided < report.max {
            found.charged += 1;
        } else if report.undecided > Points::default() {
            found.undecided.push(mutant);
        } else {
            found.unpunished.push(mutant);
        }
    }
    Ok(found)
}

fn mutants(solution: &Submission) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for (index, file) in solution.files.iter().enumerate() {
        let mut done = 0;
        for token in tokens(&file.text) {
            let Some((length, new)) = slip(&token, &file.text[token.start..]).filter(|_| token.start >= done) else {
                continue;
            };
            done = token.start + length;
            let mut submission = solution.clone();
            submission.files[index].text.replace_range(token.start..done, &new);
            let line = file.text[..token.start].matches('\n').count();
            let lines = [&file.text, &submission.files[index].text]
                .map(|text| text.lines().nth(line).unwrap_or_default().trim().to_owned());
            mutants.push(Mutant { place: Place { file: file.name.clone(), line: line as u32 + 1 }, lines, submission });
        }
    }
    mutants
}

/// How much to replace of the text that starts with the token, and with what.
fn slip(token: &JavaToken, rest: &str) -> Option<(usize, String)> {
    match token.kind {
        TokenKind::Number => {
            let whole = token.text.parse::<u32>().ok().map(|number| (u64::from(number) + 1).to_string());
            let fraction = || token.text.parse::<f64>().ok().map(|number| format!("{:.4}", number + 0.01));
            Some((token.text.len(), whole.or_else(fraction)?))
        }
        TokenKind::Symbol | TokenKind::Keyword if token.text != "->" => {
            SLIPS.iter().find(|(old, _)| rest.starts_with(old)).map(|(old, new)| (old.len(), (*new).to_owned()))
        }
        _ => None,
    }
}
