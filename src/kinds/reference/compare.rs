//! Leads a program through the solution's states by its own dice, and compares the chances of each next fact.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::deferral::settled_facts;
use super::experiments::{Ask, FactLab, Spread};
use super::guide::{Choice, Guide, Node};
use super::machine::{Machine, Said};
use super::mismatch::Mismatch;
use super::odds::{self, Gap, Proof};
use super::reading::FactReading;
use super::tours::Tours;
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
    /// The work that had been done, and the runs that had been read, before it began.
    start: [usize; 2],
    tolerance: f64,
    /// Set once the program has shown that its facts do not settle what it does next.
    is_subtle: bool,
    repeated: HashSet<Node>,
    tours: Tours,
    checked: HashSet<*const FactReading>,
    found: Comparison,
}

pub fn compare(lab: &mut FactLab, guide: &Guide, tolerance: f64) -> Result<Comparison> {
    let spec = lab.lexicon.spec;
    let (repeated, tours, checked, found) = Default::default();
    let start = [lab.player.spent(), lab.runs_read()];
    let mut walk = GuidedWalk { lab, start, guide, tolerance, is_subtle: false, repeated, tours, checked, found };
    for trial in 0..spec.trials.len() {
        let share = spec.runs.saturating_sub(walk.spent()) / (spec.trials.len() - trial);
        walk.trial(trial, share.max(spec.runs / spec.trials.len()))?;
    }
    Ok(walk.found)
}

impl GuidedWalk<'_, '_, '_> {
    /// Runs that an earlier reading has made count too, or each new reading would go twice as far.
    fn spent(&self) -> usize {
        (self.lab.player.spent() - self.start[0]).max(self.lab.runs_read() - self.start[1])
    }

    fn trial(&mut self, trial: usize, runs: usize) -> Result<()> {
        let (until, mut random) = (self.spent() + runs, Stream::new(1));
        let start = Visit {
            node: self.guide.start(trial),
            branches: vec![Branch::ROOT],
            history: Vec::new(),
            passed: Vec::new(),
        };
        let (mut waiting, mut again) = (VecDeque::from([start]), VecDeque::new());
        let mut visits: HashMap<Node, usize> = HashMap::new();
        // The random runs have tried all of a game that was measured in full, so no trial of it overdraws its share.
        let spec = self.lab.lexicon.spec;
        let is_a_whole_game = spec.is_a_game() && spec.machines().all(Machine::is_whole);
        let (mut compared, mut dearest) = (0, 0);
        // These are followed however short the budget is.
        let tours = self.tours.of(spec, self.guide, trial);
        let is_toured = |history: &[Said]| history.is_empty() || tours.iter().any(|tour| tour.starts_with(history));
        while let Some((mut visit, is_again)) =
            waiting.pop_front().map(|visit| (visit, false)).or_else(|| again.pop_front().map(|visit| (visit, true)))
        {
            let ask = Ask { trial, index: visit.history.len() };
            let choices = self.guide.choices(visit.node);
            // A large first step must not leave the rest of a game unseen.
            let more = if trial == 0 && compared < FEWEST_COMPARED { runs } else { 0 };
            let is_late = self.spent() + dearest >= until + more && !is_toured(&visit.history);
            let has_open_dice = visit.branches.iter().any(Branch::has_open_dice);
            if is_late && has_open_dice || !self.is_settled(ask, &visit)? {
                if !self.is_subtle && visit.branches.len() > 1 {
                    visit.branches =
                        vec![visit.branches.swap_remove(random.below(visit.branches.len() as u64) as usize)];
                    self.found.is_partial = true;
                }
                self.repeat_a_loop(trial, &visit)?;
                let count = visits.entry(visit.node).or_default();
                *count += usize::from(!is_again);
                if is_late || (*count > 1 && !is_again && !is_toured(&visit.history)) {
                    self.found.is_partial = true;
                    again.extend((!is_late && *count <= VISITS).then_some(visit));
                    continue;
                }
                compared += usize::from(!is_again);
            }
            let before = self.spent();
            let Some(mut spread) = self.step(ask, &visit, &choices)? else {
                self.found.unlisted.push(trial);
                break;
            };
            if is_a_whole_game {
                dearest = dearest.max(self.spent() - before);
            }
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
        tracing::debug!("compared {compared} states of trial {trial}, after {} runs", self.lab.player.spent());
        self.found.states += compared;
        Ok(())
    }

    /// Whether the next fact takes no more dice.
    fn is_settled(&mut self, ask: Ask, visit: &Visit) -> Result<bool> {
        for branch in &visit.branches {
            if settled_facts(self.lab, ask.trial, branch)? <= ask.index {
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
        let own = Mismatch::find(self.guide, self.lab.read(RunPlan::taped(ask.trial, &visit.branches[0].faces(), 0))?);
        if let Some(lesson) = own.filter(|own| own.at == ask.index && self.lab.is_a_lesson(own)) {
            // Listing the dice up to a fact that is not read yet would list those of all the rest.
            self.found.mismatches.push(lesson);
            return Ok(Some(Spread::default()));
        }
        let care = if self.is_subtle { Care::Thorough } else { Care::Quick };
        let runs = RUNS_FOR_A_STEP.max(self.lab.lexicon.spec.runs);
        let mut spread = self.lab.spread(ask, &visit.branches, care, runs)?;
        let gap = Gap::new(ask.trial, &visit.history, choices, &spread);
        // A quick sorting may have lumped faces together, and to prove a gap means listing the whole history again.
        if care == Care::Quick
            && ask.index > 0
            && gap.width() > self.tolerance
            && !self.found.gaps.contains_key(gap.fact())
        {
            spread = self.lab.spread(ask, &visit.branches, Care::Thorough, runs)?;
        }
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
