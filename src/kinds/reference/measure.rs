//! Turns a solution into a machine, by listing the dice of each step and finding the steps that are the same.
//!
//! Two places are one state if the same further dice give the same facts from both. Long walks through the finished
//! machine test that, and one that goes astray supplies the dice that tell the two apart.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::deferral::{go_on, settled_facts};
use super::experiments::{Ask, FactLab, future};
use super::guide::Guide;
use super::machine::{Edge, Machine, Said};
use crate::core::Limits;
use crate::engine::dice::Stream;
use crate::engine::dice::tree::{Branch, Care};
use crate::engine::probe::{Fault, Halt};
use crate::engine::runner::{Finish, RunPlan};

const RUNS_FOR_A_STEP: usize = 20_000;
/// A step of more runs than this is not listed face by face again.
const LARGE_STEP: usize = 300;
const TAPES: u64 = 5;
const TELLING_FACTS: usize = 6;
/// Streaks of the lowest face, the next, and the highest of any die of up to 16 faces or of a double.
const STREAKS: [u64; 3] = [0, 1, 720_720 * 12_400_000_000 - 1];
const REFINEMENTS: usize = 6;
const DEEPEST_DIVE: usize = 300;
const WALKS: u64 = 200;
const LONGEST_WALK: usize = 110;

/// Why a solution cannot be measured.
pub enum Flaw {
    Halted(Halt),
    Fails(Box<Fault>),
    /// After so many dice.
    Endless(usize),
    TooSlow,
    Uncontrolled,
    TooManyDice,
    Unsettled,
}

impl From<Halt> for Flaw {
    fn from(halt: Halt) -> Self {
        Flaw::Halted(halt)
    }
}

impl Flaw {
    /// To follow "the solution".
    pub fn describe(&self, limits: &Limits) -> String {
        match self {
            Flaw::Halted(Halt::Ended(ending)) => format!("was stopped: {ending}"),
            Flaw::Halted(_) => "does too much work, or cannot be run under control".to_owned(),
            Flaw::Fails(fault) => {
                let place = fault.place.as_ref().map(|place| format!(", at {} line {}", place.file, place.line));
                format!("{}{}", fault.describe(limits), place.unwrap_or_default())
            }
            Flaw::Endless(dice) => format!("is still rolling after {dice} dice"),
            Flaw::TooSlow => "takes too long to be run often enough; use a smaller trial".to_owned(),
            Flaw::Uncontrolled => "cannot be controlled: the same dice give different facts, so it takes its luck \
                from somewhere else, such as the clock"
                .to_owned(),
            Flaw::TooManyDice => {
                "rolls too many dice for one fact for all their faces to be listed; use a smaller trial".to_owned()
            }
            Flaw::Unsettled => "cannot be measured exactly: its random numbers are not simply scaled or compared \
                with fixed limits"
                .to_owned(),
        }
    }
}

type Result<T> = std::result::Result<T, Flaw>;

/// A place where the solution is about to roll.
#[derive(Clone)]
struct RollPoint {
    branch: Branch,
    facts: usize,
}

impl RollPoint {
    /// With `then` for its open dice and those that follow. The tape decides any that are still open.
    fn plan(&self, trial: usize, then: &[Option<u64>], tape: u64) -> RunPlan {
        let mut dice = Vec::from_iter(self.branch.dice.iter().map(|die| (!die.is_open).then_some(die.stand_in)));
        go_on(&mut dice, then.iter().copied());
        let mut random = Stream::new(!tape);
        let open = |at: usize| self.branch.dice.get(at).filter(|_| tape == 0).map(|die| die.stand_in);
        let faces = dice.iter().enumerate().map(|(at, face)| face.or(open(at)).unwrap_or_else(|| random.face()));
        RunPlan::taped(trial, &Vec::from_iter(faces), tape)
    }
}

struct Step {
    /// Of the dice that were open before it, and then of its own. Those that it leaves open are `None`.
    faces: Vec<Option<u64>>,
    edge: Edge,
    after: RollPoint,
}

/// A place's future on one tape, how many of its dice are open, and the latest of each number that it has worked out.
type Likeness = (u64, usize, Vec<Said>);

struct Measurement<'l, 'p, 'a> {
    lab: &'l mut FactLab<'p, 'a>,
    trial: usize,
    until: usize,
    care: Care,
    /// What a game hides may matter at any later time, so a history is of use only with all that can follow it.
    is_a_game: bool,
    /// The numeric facts that take no die of their own. A player's total may matter only at a rare tie, which few tests
    /// would meet, so the places of a game are kept apart by these.
    worked_out: HashSet<String>,
    /// Dice that may tell two places apart, besides the tapes.
    tellers: Vec<Vec<Option<u64>>>,
    states: Vec<(RollPoint, Vec<Step>)>,
}

/// As much of the solution's behaviour as about `runs` runs can show.
pub fn measure(lab: &mut FactLab, trial: usize, runs: usize, is_a_game: bool) -> Result<Machine> {
    let first = lab.read(RunPlan::seeded(trial, 0))?;
    if first.transcript.dice.is_empty() && first.transcript.came_to_an_end() && lab.is_controlled(trial)? {
        return Ok(Machine(vec![vec![Edge { chance: 1.0, says: first.said().cloned().collect(), to: None }]]));
    }
    let samples = (0..WALKS).map(|seed| RunPlan::seeded(trial, seed));
    for plan in samples.clone() {
        match &lab.read(plan)?.transcript.finish {
            Finish::Failed(fault) => return Err(Flaw::Fails(fault.clone())),
            Finish::Stopped => return Err(Flaw::TooManyDice),
            _ => {}
        }
    }
    if !lab.is_controlled(trial)? {
        return Err(Flaw::Uncontrolled);
    }
    let tellers = STREAKS.iter().map(|&face| vec![Some(face); 24]).collect();
    let mut survey = Measurement {
        until: 0,
        lab,
        trial,
        care: Care::FaceByFace,
        is_a_game,
        worked_out: HashSet::new(),
        tellers,
        states: Vec::new(),
    };
    for refinement in 0..=REFINEMENTS {
        survey.until = survey.lab.player.spent() + runs / (1 + refinement);
        survey.explore(refinement < REFINEMENTS)?;
        tracing::debug!("trial {trial} has {} states after {} runs", survey.states.len(), survey.lab.player.spent());
        if !survey.refine()? {
            break;
        }
    }
    let machine = survey.machine();
    let guide = Guide::new(vec![&machine]);
    for plan in samples {
        if guide.follow(0, lab.read(plan)?.said()).1.is_some() {
            return Err(Flaw::Unsettled);
        }
    }
    Ok(machine)
}

impl Measurement<'_, '_, '_> {
    /// Dives to the end of a run again and again, so that even a part of a large machine has whole runs in it.
    fn explore(&mut self, may_merge: bool) -> Result<()> {
        self.states.clear();
        let mut by_future: HashMap<Likeness, Vec<usize>> = HashMap::new();
        let mut waiting = VecDeque::new();
        let mut random = Stream::new(1);
        let mut fresh = Some(RollPoint { branch: Branch::ROOT, facts: 0 });
        let mut depth = 0;
        loop {
            if let Some(spot) = fresh.take() {
                let (state, steps) = (self.states.len(), self.steps(&spot)?);
                // The start may have facts to tell before its first die, which no other state has.
                if state > 0 {
                    by_future.entry(self.likeness(&spot)?).or_default().push(state);
                }
                let mut open: Vec<usize> = (0..steps.len()).filter(|&index| !steps[index].edge.ends()).collect();
                let hides_dice = HashSet::<_>::from_iter(steps.iter().map(|step| &step.edge.says)).len() < steps.len();
                if self.is_a_game && hides_dice {
                    for index in self.longest_first(&steps, std::mem::take(&mut open))? {
                        waiting.push_front((state, index, 0));
                    }
                } else if !open.is_empty() && depth < DEEPEST_DIVE {
                    // A game's first dive has the lowest dice throughout, for chance seldom lets fixed answers win twice.
                    let is_first = self.is_a_game && depth == state;
                    let chances = open.iter().map(|&index| steps[index].edge.chance);
                    let next = if is_first { 0 } else { random.pick(chances) };
                    waiting.push_front((state, open.remove(next), depth + 1));
                }
                waiting.extend(open.into_iter().map(|index| (state, index, 0)));
                self.states.push((spot, steps));
            }
            let Some((state, index, dived)) = waiting.pop_front() else { return Ok(()) };
            if self.lab.player.spent() >= self.until && dived == 0 {
                return Ok(());
            }
            let spot = self.states[state].1[index].after.clone();
            let likely = by_future.get(&self.likeness(&spot)?).filter(|_| may_merge).cloned();
            let same = self.same_state(&spot, &likely.unwrap_or_default())?;
            self.states[state].1[index].edge.to = Some(same.unwrap_or(self.states.len()));
            (fresh, depth) = (same.is_none().then_some(spot), dived);
        }
    }

    /// Steps that begin with the same fact stay together.
    fn longest_first(&mut self, steps: &[Step], mut open: Vec<usize>) -> Result<Vec<usize>> {
        let mut lengths = HashMap::<&Said, usize>::new();
        for Step { edge, after, .. } in open.iter().map(|index| &steps[*index]) {
            let length = self.lab.read(RunPlan::taped(self.trial, &after.branch.faces(), 0))?.facts.len();
            lengths.entry(&edge.says[0]).and_modify(|most| *most = length.max(*most)).or_insert(length);
        }
        open.sort_by_key(|index| {
            std::cmp::Reverse((lengths[&steps[*index].edge.says[0]], &steps[*index].edge.says[0]))
        });
        Ok(open)
    }

    fn steps(&mut self, spot: &RollPoint) -> Result<Vec<Step>> {
        let ask = Ask { trial: self.trial, index: spot.facts };
        let start = [Branch { chance: 1.0, ..spot.branch.clone() }];
        // All trials of a game begin with the same dice.
        let is_new = self.states.len() < 3 && (self.trial == 0 || !self.is_a_game);
        let (before, tries) = (self.lab.player.spent(), if is_new { 400 } else { 4 });
        // A program must be led through each step of a game, and so list it too.
        let most_runs = if self.is_a_game { self.lab.lexicon.spec.runs } else { RUNS_FOR_A_STEP };
        let mut complaint = Flaw::TooManyDice;
        let cares = match self.care {
            Care::FaceByFace => [Care::FaceByFace, Care::Thorough],
            _ => [Care::Thorough, Care::FaceByFace],
        };
        for care in cares {
            let spread = self.lab.spread(ask, &start, care, most_runs)?;
            if self.lab.player.spent() - before > LARGE_STEP {
                self.care = Care::Thorough;
            }
            if spread.unexplored > 1e-8 {
                continue;
            } else if !self.lab.confirms(ask, &spread, tries)? {
                complaint = Flaw::Unsettled;
                continue;
            }
            return spread.leaves().map(|leaf| self.step(spot, leaf)).collect();
        }
        Err(complaint)
    }

    fn step(&mut self, from: &RollPoint, leaf: &Branch) -> Result<Step> {
        let reading = self.lab.read(RunPlan::taped(self.trial, &leaf.faces(), 0))?;
        if let Finish::Failed(fault) = &reading.transcript.finish {
            return Err(Flaw::Fails(fault.clone()));
        }
        let facts = settled_facts(self.lab, self.trial, leaf)?;
        let says: Vec<Said> = reading.said().take(facts).skip(from.facts).cloned().collect();
        if says.is_empty() {
            return Err(Flaw::TooManyDice);
        }
        let numbers = says[1..].iter().filter(|said| !said.numbers().is_empty());
        self.worked_out.extend(numbers.map(|said| said.fact().to_owned()));
        let edge = Edge { chance: leaf.chance, says, to: None };
        let own =
            leaf.dice.iter().enumerate().filter(|(at, _)| from.branch.dice.get(*at).is_none_or(|die| die.is_open));
        Ok(Step {
            faces: own.map(|(_, die)| (!die.is_open).then_some(die.stand_in)).collect(),
            edge,
            after: RollPoint { branch: leaf.clone(), facts },
        })
    }

    fn future(&mut self, spot: &RollPoint, then: &[Option<u64>], tape: u64) -> Result<u64> {
        Ok(future(&*self.lab.read(spot.plan(self.trial, then, tape))?, spot.facts, spot.branch.dice.len()))
    }

    /// Equal for places that may be one state.
    fn likeness(&mut self, spot: &RollPoint) -> Result<Likeness> {
        let (run, mut shown) = (self.lab.read(spot.plan(self.trial, &[], 0))?, BTreeMap::new());
        let worked_out =
            run.said().take(spot.facts).filter(|said| self.is_a_game && self.worked_out.contains(said.fact()));
        shown.extend(worked_out.map(|said| (said.fact(), said.clone())));
        let open = spot.branch.dice.iter().filter(|die| die.is_open).count();
        Ok((self.future(spot, &[], 0)?, open, shown.into_values().collect()))
    }

    fn same_state(&mut self, spot: &RollPoint, among: &[usize]) -> Result<Option<usize>> {
        let tellers = self.tellers.iter().rev().map(|teller| (teller.clone(), 0));
        let mut tests: Vec<(Vec<Option<u64>>, u64)> =
            tellers.chain((1..TAPES).map(|tape| (Vec::new(), tape))).collect();
        // Two places that go on alike for so long are hardly ever different, and a walk would show it if they were.
        let onward = self.lab.read(RunPlan::taped(self.trial, &spot.branch.faces(), 0))?.facts.len() - spot.facts;
        if onward >= TELLING_FACTS && self.tellers.len() == STREAKS.len() {
            tests.drain(..tests.len() - 1);
        }
        'states: for &state in among {
            let other = self.states[state].0.clone();
            for (then, tape) in &tests {
                if self.future(spot, then, *tape)? != self.future(&other, then, *tape)? {
                    continue 'states;
                }
            }
            return Ok(Some(state));
        }
        Ok(None)
    }

    /// Whether a walk went astray, and so gave new dice to tell places apart.
    fn refine(&mut self) -> Result<bool> {
        for seed in 0..WALKS {
            let walk = self.walk(seed);
            if self.holds(&walk)? {
                continue;
            }
            // From its last wrong start on, the walk's dice tell that place from the one that it was taken for.
            let mut wrong = 0;
            for from in 1..walk.len() {
                wrong = if self.holds(&walk[from..])? { wrong } else { from };
            }
            let tellers = [self.faces(&walk[wrong + 1..]), self.faces(&walk[1..])];
            self.tellers.extend(tellers);
            return Ok(true);
        }
        Ok(false)
    }

    /// States and their steps. Rare steps are as likely as any; some walks repeat themselves, and some put off the end.
    fn walk(&self, seed: u64) -> Vec<(usize, usize)> {
        let mut random = Stream::new(seed);
        let (mut walk, mut state) = (Vec::<(usize, usize)>::new(), Some(0));
        while let Some(at) = state.filter(|_| walk.len() < LONGEST_WALK) {
            let steps = &self.states[at].1;
            let weight = |step: &Step| if step.edge.to.is_some() || seed.is_multiple_of(2) { 1.0 } else { 1e-9 };
            let again = walk.last().map(|&(_, index)| index).filter(|&index| index < steps.len());
            let index =
                again.filter(|_| random.below(10) < seed % 11).unwrap_or_else(|| random.pick(steps.iter().map(weight)));
            walk.push((at, index));
            state = steps[index].edge.to;
        }
        walk
    }

    fn faces(&self, walk: &[(usize, usize)]) -> Vec<Option<u64>> {
        let mut faces = Vec::new();
        walk.iter().for_each(|&(state, index)| go_on(&mut faces, self.states[state].1[index].faces.iter().copied()));
        faces
    }

    fn holds(&mut self, walk: &[(usize, usize)]) -> Result<bool> {
        let (start, faces) = (&self.states[walk[0].0].0, self.faces(walk));
        let reading = self.lab.read(start.plan(self.trial, &faces, 0))?;
        if let Finish::Failed(fault) = &reading.transcript.finish {
            return Err(Flaw::Fails(fault.clone()));
        }
        let expected = walk.iter().flat_map(|&(state, index)| &self.states[state].1[index].edge.says);
        let settled = match faces.contains(&None) {
            true => start.facts + expected.clone().count(),
            false => reading.settled_by(reading.transcript.plan.faces.len()),
        };
        Ok(expected.eq(reading.said().take(settled).skip(start.facts)))
    }

    /// Steps that differ only in their dice become one edge.
    fn machine(&self) -> Machine {
        let edges = |(_, steps): &(RollPoint, Vec<Step>)| {
            let mut merged: BTreeMap<(&[Said], Option<usize>), f64> = BTreeMap::new();
            steps
                .iter()
                .for_each(|step| *merged.entry((&step.edge.says, step.edge.to)).or_default() += step.edge.chance);
            let edge = |((says, to), chance): ((&[Said], _), f64)| Edge {
                chance: format!("{chance:.9e}").parse().unwrap_or(chance),
                says: says.to_vec(),
                to,
            };
            merged.into_iter().map(edge).collect()
        };
        Machine(self.states.iter().map(edges).collect())
    }
}
