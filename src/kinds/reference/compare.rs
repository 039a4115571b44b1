//! Leads a program through the solution's states by its own dice, and compares the chances of each next fact.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::experiments::{Ask, FactLab, Spread};
use super::guide::{Choice, Guide, Node};
use super::machine::Said;
use super::mismatch::Mismatch;
use super::odds::{self, Gap, Proof};
use super::reading::FactReading;
use crate::engine::dice::Stream;
use crate::engine::dice::tree::{Branch, Care};
use crate::engine::runner::{Result, RunPlan};
use crate::engine::verdict::Witness;

/// How often a step that leads back to its own state is repeated, to find a hidden limit.
pub const REPEATS: usize = 90;
/// How many different histories may lead to one state.
const VISITS: usize = 3;
const FEWEST_COMPARED: usize = 60;
const RUNS_FOR_A_STEP: usize = 600;
/// A step with more than this unexplored is too large to compare.
const FINISHED: f64 = 1e-5;

#[derive(Default)]
pub struct Comparison {
    /// Runs that the solution cannot make.
    pub mismatches: Vec<Mismatch>,
    /// Of the chances that were listed, if any were.
    pub witness: Option<Witness>,
    /// By fact, the first place where its chances are proven wrong.
    pub gaps: BTreeMap<String, Gap>,
    /// By fact, its chances where it first has a choice.
    pub first_odds: BTreeMap<String, Gap>,
    /// The trials that can only be tested.
    pub unlisted: Vec<usize>,
    pub states: usize,
    /// The most facts that came before one that was compared.
    pub depth: usize,
    /// Whether some history was taken to go on like another, or was not followed at all.
    pub is_partial: bool,
}

/// The dice that give some history of facts.
struct Visit {
    node: Node,
    branches: Vec<Branch>,
    history: Vec<Said>,
    /// The states on the way, each with the number of dice before it.
    passed: Vec<(Node, usize)>,
}

struct GuidedWalk<'l, 'p, 'a> {
    lab: &'l mut FactLab<'p, 'a>,
    guide: &'l Guide<'l>,
    tolerance: f64,
    /// Set once the program has shown that its facts do not settle what it does next.
    is_subtle: bool,
    repeated: HashSet<Node>,
    checked: HashSet<*const FactReading>,
    found: Comparison,
}

pub fn compare(lab: &mut FactLab, guide: &Guide, tolerance: f64) -> Result<Comparison> {
    let spec = lab.lexicon.spec;
    let (repeated, checked, found) = Default::default();
    let until = lab.player.spent() + spec.runs;
    let mut walk = GuidedWalk { lab, guide, tolerance, is_subtle: false, repeated, checked, found };
    for trial in 0..spec.trials.len() {
        let share = until.saturating_sub(walk.lab.player.spent()) / (spec.trials.len() - trial);
        walk.trial(trial, share)?;
    }
    Ok(walk.found)
}

impl GuidedWalk<'_, '_, '_> {
    fn trial(&mut self, trial: usize, runs: usize) -> Result<()> {
        let (until, mut random) = (self.lab.player.spent() + runs, Stream::new(1));
        let start = Visit {
            node: self.guide.start(trial),
            branches: vec![Branch::ROOT],
            history: Vec::new(),
            passed: Vec::new(),
        };
        let (mut waiting, mut again) = (VecDeque::from([start]), VecDeque::new());
        let mut visits: HashMap<Node, usize> = HashMap::new();
        let mut compared = 0;
        while let Some((mut visit, is_again)) =
            waiting.pop_front().map(|visit| (visit, false)).or_else(|| again.pop_front().map(|visit| (visit, true)))
        {
            let ask = Ask { trial, index: visit.history.len() };
            let choices = self.guide.choices(visit.node);
            if !self.is_settled(ask, &visit)? {
                if !self.is_subtle && visit.branches.len() > 1 {
                    visit.branches =
                        vec![visit.branches.swap_remove(random.below(visit.branches.len() as u64) as usize)];
                    self.found.is_partial = true;
                }
                self.repeat_a_loop(trial, &visit)?;
                let count = visits.entry(visit.node).or_default();
                *count += usize::from(!is_again);
                // A large first step must not leave the rest of a game unseen.
                let until =
                    until + if trial == 0 && compared < FEWEST_COMPARED { self.lab.lexicon.spec.runs } else { 0 };
                let is_late = self.lab.player.spent() >= until && compared > 0;
                if is_late || (*count > 1 && !is_again) {
                    self.found.is_partial = true;
                    again.extend((!is_late && *count <= VISITS).then_some(visit));
                    continue;
                }
                compared += usize::from(!is_again);
            }
            let Some(mut spread) = self.step(ask, &visit, &choices)? else {
                self.found.unlisted.push(trial);
                break;
            };
            self.found.depth = self.found.depth.max(ask.index);
            visit.passed.push((visit.node, visit.branches[0].dice.len()));
            let mut onward = Vec::new();
            for choice in choices.iter() {
                let Some(branches) = spread.groups.remove(&Some(choice.said.clone())) else { continue };
                self.found.is_partial |= choice.next.is_none() && !choice.said.is_end();
                let history = [&visit.history, std::slice::from_ref(&choice.said)].concat();
                onward.extend(choice.next.map(|node| Visit { node, branches, history, passed: visit.passed.clone() }));
            }
            // One way on is followed at once, so that whole runs are compared even if the budget is short.
            if !onward.is_empty() {
                waiting.push_front(onward.remove(random.below(onward.len() as u64) as usize));
            }
            waiting.extend(onward);
        }
        self.found.states += compared;
        Ok(())
    }

    /// Whether the next fact takes no more dice.
    fn is_settled(&mut self, ask: Ask, visit: &Visit) -> Result<bool> {
        for branch in &visit.branches {
            let reading = self.lab.read(RunPlan::taped(ask.trial, &branch.faces(), 0))?;
            if reading.settled_by(branch.dice.len()) <= ask.index {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn repeat_a_loop(&mut self, trial: usize, visit: &Visit) -> Result<()> {
        let faces = visit.branches[0].faces();
        let before = visit.passed.iter().rfind(|(node, dice)| *node == visit.node && *dice < faces.len());
        if let Some((_, dice)) = before.filter(|_| self.repeated.insert(visit.node)) {
            self.check(RunPlan::taped(trial, &[faces.clone(), faces[*dice..].repeat(REPEATS)].concat(), 0))?;
        }
        Ok(())
    }

    /// `None` if the chances cannot be worked out.
    fn step(&mut self, ask: Ask, visit: &Visit, choices: &Rc<[Choice]>) -> Result<Option<Spread>> {
        let care = if self.is_subtle { Care::Thorough } else { Care::Quick };
        let runs = RUNS_FOR_A_STEP.max(self.lab.lexicon.spec.runs);
        let spread = self.lab.spread(ask, &visit.branches, care, runs)?;
        let (total, mut is_possible) = (spread.found() + spread.unexplored, true);
        let negligible = total * self.tolerance;
        for (said, leaves) in &spread.groups {
            for leaf in leaves.iter().filter(|leaf| leaf.chance > negligible) {
                self.check(RunPlan::taped(ask.trial, &leaf.faces(), 0))?;
                is_possible &= choices.iter().any(|choice| Some(&choice.said) == said.as_ref());
            }
        }
        if spread.unexplored > total * FINISHED {
            return Ok(None);
        }
        // What cannot happen at all is the fault here, and the other chances only echo it.
        if !is_possible {
            return Ok(Some(spread));
        }
        self.found.witness = spread.witness;
        let mut gap = Gap::new(ask.trial, &visit.history, choices, &spread);
        let mut spread = spread;
        if gap.width() > self.tolerance && !self.found.gaps.contains_key(gap.fact()) {
            match odds::prove(self.lab, &gap, self.tolerance, runs)? {
                Proof::Wrong(proven) => {
                    gap = proven.clone();
                    self.found.gaps.insert(proven.fact().to_owned(), proven);
                }
                Proof::Right(whole) => {
                    self.is_subtle = true;
                    (gap, spread) = (Gap::new(ask.trial, &visit.history, choices, &whole), whole);
                }
                Proof::OutOfReach => return Ok(None),
            }
        }
        if choices.len() > 1 {
            self.found.first_odds.entry(gap.fact().to_owned()).or_insert(gap);
        }
        Ok(Some(spread))
    }

    fn check(&mut self, plan: RunPlan) -> Result<()> {
        let reading = self.lab.read(plan)?;
        if self.checked.insert(Rc::as_ptr(&reading)) {
            self.found.mismatches.extend(Mismatch::find(self.guide, reading));
        }
        Ok(())
    }
}
