//! Finds the line where a fault was decided, by setting the code that a faulty run passes against that of sound ones.

use std::collections::HashSet;

use super::probe::{Passage, Program, SpotKind};
use crate::core::Place;

const LINES_TO_AN_EFFECT: u32 = 2;

/// A test, and the branch that it led to.
pub type Turn = [usize; 2];

pub struct Contrast<'p> {
    program: &'p Program,
    sound_turns: HashSet<Turn>,
}

pub fn turns(program: &Program, passages: &[Passage]) -> Vec<Turn> {
    let is_a_test = |spot: usize| matches!(program.spots[spot].kind, SpotKind::Test | SpotKind::Switch);
    let pairs = passages.windows(2).map(|pair| [pair[0].spot, pair[1].spot]);
    pairs.filter(|&[test, branch]| is_a_test(test) && program.spots[branch].kind == SpotKind::Branch).collect()
}

impl<'p> Contrast<'p> {
    pub fn new(program: &'p Program) -> Self {
        Contrast { program, sound_turns: HashSet::new() }
    }

    /// For a stretch of a run in which all was right.
    pub fn add_sound(&mut self, passages: &[Passage]) {
        self.sound_turns.extend(turns(self.program, passages));
    }

    /// Where the faulty run takes a turn that no sound one does, at a test that those pass too. That is the branch if
    /// they never come to it, and otherwise the test.
    pub fn never_right(&self, faulty: &[Passage]) -> Option<Place> {
        let is_sound = |side: usize, spot: usize| self.sound_turns.iter().any(|turn| turn[side] == spot);
        let all = turns(self.program, faulty);
        let first = all.iter().position(|turn| !self.sound_turns.contains(turn) && is_sound(0, turn[0]))?;
        // A branch that is only the next test of a chain does nothing wrong itself.
        let leads_on = |pair: &&[Turn]| self.place(pair[0][1]) == self.place(pair[1][0]);
        let [test, branch] = all[first + all[first..].windows(2).take_while(leads_on).count()];
        Some(self.place(if is_sound(1, branch) { test } else { branch }))
    }

    /// For a branch that begins by printing, the assignment that follows.
    pub fn effect_of(&self, branch: Place, faulty: &[Passage]) -> Place {
        let mut spots = faulty.iter().map(|passage| &self.program.spots[passage.spot]);
        let is_entered = spots.any(|spot| spot.kind == SpotKind::Branch && spot.place == branch);
        let lines = branch.line..=branch.line + LINES_TO_AN_EFFECT;
        let next = spots.find(|spot| spot.place.file == branch.file && lines.contains(&spot.place.line));
        next.filter(|spot| is_entered && spot.kind == SpotKind::Store).map_or(branch, |spot| spot.place.clone())
    }

    /// The test at which the faulty run leaves the one among `right` that it follows longest.
    pub fn parting<'r>(&self, faulty: &[Passage], right: impl Iterator<Item = &'r [Passage]>) -> Option<Place> {
        let own = turns(self.program, faulty);
        let parts_at = |other: &[Passage]| {
            let other = turns(self.program, other);
            let at = own.iter().zip(&other).position(|(own, other)| own != other)?;
            (own[at][0] == other[at][0]).then_some(at)
        };
        right.filter_map(parts_at).max().map(|at| self.place(own[at][0]))
    }

    pub fn last_test(&self, faulty: &[Passage]) -> Option<Place> {
        turns(self.program, faulty).last().map(|[test, _]| self.place(*test))
    }

    /// The first assignment that held the wrong number in each of these runs.
    pub fn origin(&self, faulty: &[(&[Passage], f64)]) -> Option<Place> {
        let holds = |passage: &Passage, number: f64| passage.value.is_some_and(|value| (value - number).abs() < 1e-6);
        let always_held = |spot: &usize| {
            faulty.iter().all(|(passages, number)| passages.iter().any(|own| own.spot == *spot && holds(own, *number)))
        };
        faulty.first()?.0.iter().map(|passage| passage.spot).find(always_held).map(|spot| self.place(spot))
    }

    fn place(&self, spot: usize) -> Place {
        self.program.spots[spot].place.clone()
    }
}
