//! Works out the odds of a piece of code without running it, so that thousands of edits can be tried for the price
//! of one grading. The model only proposes: it is used if it gives the odds that were measured, and a regrade decides.

mod machine;
mod slice;
mod values;

use std::collections::{BTreeMap, HashSet};

use super::code::{Code, Node};
use super::edit::{Draft, Edit, Patch};
use super::mutations::{self, Clues};
use crate::core::SourceFile;
use crate::core::report::RacerOdds;
use machine::{Machine, OUTCOME, RETURNED, UNKNOWN_START};

/// The most programs that one search models, and the most steps that it may take over them all.
const MOST_TRIALS: usize = 4000;
const MOST_STEPS: usize = 40_000_000;
const MOST_EDITS: usize = 8;
/// How many part-way programs are kept after each edit.
const BEAM: usize = 3;
const SOLUTIONS: usize = 3;
const EXACT: f64 = 1e-6;
/// Limits that show a random helper's usual faults.
const LIMITS: [(i64, i64); 4] = [(1, 3), (0, 9), (4, 9), (0, 1)];

type Odds = BTreeMap<i64, f64>;

/// Code that decides some odds.
#[derive(Clone)]
pub struct Model {
    /// The program with all that does not matter blanked out, and so with every offset unchanged.
    files: Vec<SourceFile>,
    /// The file and offset of the block that is run.
    block: (usize, usize),
    goal: Goal,
}

#[derive(Clone)]
enum Goal {
    /// The odds of `variable - offset`, with or without a correct random helper in place.
    Table { variable: String, offset: i64, ideal_helper: bool, expected: Odds },
    /// The same chances as these, whichever values of `variable` have them.
    Shape { variable: String, expected: Odds },
    /// Every number between the two parameters, equally often.
    Between { high_first: bool },
}

impl Model {
    /// The smallest block that gives the measured odds. Of blocks alike, the one nearest to `near`.
    pub fn of_odds(code: &Code, odds: &RacerOdds, near: Option<Node>) -> Option<Model> {
        let column = |chance: fn(&crate::core::report::StepOdds) -> f64| -> Odds {
            odds.steps.iter().map(|step| (step.step, chance(step))).collect()
        };
        let (measured, expected) = (column(|step| step.measured), column(|step| step.expected));
        let noise = odds.samples.map_or(1e-4, |samples| 2.0 * (measured.len() as f64 / samples.max(1) as f64).sqrt());
        let is_body = |block: &Node| block.is_block() && block.role() == "body";
        let mut blocks: Vec<Node> = code.nodes().filter(is_body).filter(|block| block.draws()).collect();
        blocks.sort_by_key(|block| (near.is_none_or(|near| !near.holds(*block)), block.range().len()));
        let mut steps = MOST_STEPS / 10;
        let is_named = odds.steps.iter().any(|step| step.label.is_some());
        let mut nearly = None;
        let helpers = [false].into_iter().chain(code.random_helper().filter(|_| !is_named).map(|_| true));
        for (ideal_helper, block) in helpers.flat_map(|ideal| blocks.iter().map(move |block| (ideal, *block))) {
            for subject in slice::subjects(block) {
                let (files, at) = (slice::cut(block, &subject), (block.file(), block.range().start));
                let Some(cut) = Code::parse(files.clone()) else { continue };
                let Some(run) = block_at(&cut, at).and_then(|at| Machine::explore(at, &[], ideal_helper, &mut steps))
                else {
                    continue;
                };
                let readings = run.iter().filter(|(variable, _)| slice::overlap(variable, &subject));
                for ((variable, values), offset) in readings.flat_map(|found| [(found, UNKNOWN_START), (found, 0)]) {
                    let model = || {
                        let (variable, expected) = (variable.clone(), expected.clone());
                        Model {
                            files: files.clone(),
                            block: at,
                            goal: Goal::Table { variable, offset, ideal_helper, expected },
                        }
                    };
                    let apart = distance(values, offset, &measured);
                    if apart < noise {
                        return Some(model());
                    }
                    // A move that sets the position has a step that depends on the square where it was measured.
                    if apart < 0.9 && !is_named && distance(&by_rank(values), 0, &by_rank(&measured)) < noise {
                        nearly.get_or_insert_with(model);
                    }
                }
            }
        }
        // Outcomes that have names are not the program's own numbers.
        let (measured, expected) = (by_rank(&measured), by_rank(&expected));
        let mut steps = MOST_STEPS / 10;
        for block in blocks.into_iter().filter(|_| is_named && distance(&measured, 0, &expected) > noise) {
            let cuts = slice::subjects(block).into_iter().map(|subject| (slice::cut(block, &subject), subject));
            for (files, variable) in [(code.files.clone(), OUTCOME.to_owned())].into_iter().chain(cuts) {
                let goal = |expected: &Odds| Goal::Shape { variable: variable.clone(), expected: expected.clone() };
                let model = Model { files, block: (block.file(), block.range().start), goal: goal(&measured) };
                if model.misfit(&mut steps).is_some_and(|misfit| misfit < noise) {
                    return Some(Model { goal: goal(&expected), ..model });
                }
            }
        }
        nearly
    }

    pub fn of_helper(helper: Node) -> Option<Model> {
        let calls = helper.code.all("method_invocation").filter(|call| call.callee() == Some(helper));
        let order = |call: Node| Some((call.arguments()[0].number()? - call.arguments()[1].number()?).signum());
        let goal = Goal::Between { high_first: calls.filter_map(order).sum::<i64>() > 0 };
        let body = helper.get("body")?;
        Some(Model { files: slice::cut(body, RETURNED), block: (body.file(), body.range().start), goal })
    }

    /// How far the odds are from the goal, or `None` if they cannot be worked out.
    fn misfit(&self, steps: &mut usize) -> Option<f64> {
        let code = Code::parse(self.files.clone())?;
        let block = block_at(&code, self.block)?;
        match &self.goal {
            Goal::Table { variable, offset, ideal_helper, expected } => {
                Some(distance(Machine::explore(block, &[], *ideal_helper, steps)?.get(variable)?, *offset, expected))
            }
            Goal::Shape { variable, expected } => {
                Some(distance(&by_rank(Machine::explore(block, &[], false, steps)?.get(variable)?), 0, expected))
            }
            Goal::Between { high_first } => LIMITS.iter().try_fold(0.0, |sum, &(low, high)| {
                let run = Machine::explore(block, &if *high_first { [high, low] } else { [low, high] }, false, steps)?;
                let even = (low..=high).map(|value| (value, 1.0 / (high - low + 1) as f64)).collect();
                Some(sum + distance(run.get(RETURNED)?, 0, &even))
            }),
        }
    }

    fn patched(&self, patch: &Patch) -> Model {
        let (file, offset) = self.block;
        Model { files: patch.apply(&self.files), block: (file, patch.moved(file, offset)), goal: self.goal.clone() }
    }

    /// Whether an edit of the whole program brings the odds nearer to the goal.
    pub fn is_helped_by(&self, patch: &Patch) -> bool {
        let mut steps = MOST_STEPS / 10;
        let before = self.misfit(&mut steps).unwrap_or(f64::MAX);
        self.patched(patch).misfit(&mut steps).is_some_and(|after| after < before - EXACT)
    }

    fn patches(&self, clues: &Clues) -> Vec<Patch> {
        let Some(code) = Code::parse(self.files.clone()) else { return Vec::new() };
        let mut scope = block_at(&code, self.block).map(Node::reach).unwrap_or_default();
        // The helper answers for itself.
        scope.retain(|part| clues.is_unfamiliar || !part.is_random_helper());
        let constants: Vec<Node> =
            scope.iter().flat_map(|part| part.all("identifier")).filter_map(Node::definition).collect();
        for constant in constants {
            if !scope.iter().any(|part| part.holds(constant)) && !constant.is("object_creation_expression") {
                scope.push(constant);
            }
        }
        mutations::of_odds(&scope, clues)
    }

    /// The first of a few edits to reach the goal. It is quick enough for every check.
    pub fn likeliest_edit(&self, clues: &Clues) -> Option<Edit> {
        let mut steps = MOST_STEPS / 40;
        let mut patches = self.patches(clues).into_iter().take(MOST_TRIALS / 40);
        patches.find(|patch| self.patched(patch).misfit(&mut steps).is_some_and(|misfit| misfit < EXACT))?.edits.pop()
    }

    /// The shortest ways to the goal that a search of bounded work finds. `files` is the whole program.
    pub fn solve(&self, files: &[SourceFile], clues: &Clues) -> Vec<Draft> {
        let (mut steps, mut seen) = (MOST_STEPS, HashSet::new());
        let mut beam = vec![(self.misfit(&mut steps).unwrap_or(f64::MAX), self.clone(), Draft::of(files))];
        for _ in 0..MOST_EDITS {
            let (mut nearer, mut solutions) = (Vec::new(), Vec::new());
            for (before, model, draft) in &beam {
                for patch in model.patches(clues) {
                    let next = model.patched(&patch);
                    let texts: Vec<String> = next.files.iter().map(|file| file.text.clone()).collect();
                    if seen.len() >= MOST_TRIALS || solutions.len() >= SOLUTIONS {
                        return solutions;
                    } else if !seen.insert(texts) {
                        continue;
                    }
                    match next.misfit(&mut steps) {
                        Some(misfit) if misfit < EXACT => solutions.push(draft.patched(&patch)),
                        Some(misfit) if misfit < before + EXACT => nearer.push((misfit, next, draft.patched(&patch))),
                        _ => {}
                    }
                }
                if !solutions.is_empty() {
                    return solutions;
                }
            }
            // Edits that fit equally well are mostly the same edit in other words.
            nearer.sort_by_key(|(misfit, ..)| (misfit / EXACT).round() as u64);
            nearer.dedup_by(|(later, ..), (kept, ..)| (*later - *kept).abs() < EXACT);
            nearer.truncate(BEAM);
            beam = nearer;
        }
        Vec::new()
    }
}

fn block_at(code: &Code, (file, offset): (usize, usize)) -> Option<Node<'_>> {
    code.nodes().find(|node| node.file() == file && node.range().start == offset && node.is_block())
}

/// The chances alone, the greatest first.
fn by_rank(odds: &Odds) -> Odds {
    let mut chances: Vec<f64> = odds.values().copied().collect();
    chances.sort_by(|one, other| other.total_cmp(one));
    (0..).zip(chances).collect()
}

/// The sum of the differences between the odds of `values - offset` and `other`.
fn distance(values: &Odds, offset: i64, other: &Odds) -> f64 {
    let mut differences = other.clone();
    values.iter().for_each(|(value, chance)| *differences.entry(value.saturating_sub(offset)).or_default() -= chance);
    differences.values().map(|difference| difference.abs()).sum()
}
