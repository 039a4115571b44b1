//! Leaves a die open until a fact depends on it, so that four cards dealt at once are listed one by one.
//!
//! That a die makes no difference is a guess, so only a game, which is too large to list in full anyway, does this.

use std::rc::Rc;

use super::experiments::{Ask, FactLab};
use super::reading::FactReading;
use crate::engine::dice::tree::Branch;
use crate::engine::dice::{FaceGroup, Stream};
use crate::engine::runner::{Result, RunPlan};

/// Dice that can fall in no more ways than this are simply listed.
const FEW_WAYS: u64 = 300;
/// A die of more faces than this is scaled, and is taken to fall in so many ways.
const SCALED_DIE: (u64, u64) = (1024, 10);
const MOST_OPEN: usize = 60;
const JOINT_TRIES: usize = 24;
/// Where an open die is tried, as shares of its faces. The very ends are avoided, since a double is never exactly 0.
const ENDS: [f64; 2] = [0.001, 0.999];
const BETWEEN: [f64; 2] = [0.27, 0.73];

/// The first dice of a run, in the order in which they are rolled. Those that are `None` are to be listed.
pub struct DiceLayout(Vec<Option<Rc<FaceGroup>>>);

impl DiceLayout {
    /// No die is left open.
    pub fn plain(start: &Branch) -> Self {
        DiceLayout(start.dice.iter().map(|die| (!die.is_open).then(|| die.clone())).collect())
    }

    /// Leaves open the dice that one run suggests make no difference to the fact. `None` if there are none, or no need.
    pub fn deferring(lab: &mut FactLab, ask: Ask, start: &Branch) -> Result<Option<Self>> {
        let run = lab.read(RunPlan::taped(ask.trial, &start.faces(), 0))?;
        let Some(seen) =
            run.facts.get(ask.index).filter(|_| lab.lexicon.spec.is_a_game() && !lab.lexicon.spec.any_order)
        else {
            return Ok(None);
        };
        if start.has_open_dice() && settled_facts(lab, ask.trial, start)? > ask.index {
            return Ok(Some(DiceLayout(start.dice.iter().cloned().map(Some).collect())));
        }
        let new = run.transcript.dice.get(start.dice.len()..seen.dice).unwrap_or_default();
        let ways = |faces: u64| if faces > SCALED_DIE.0 { SCALED_DIE.1 } else { faces };
        let are_few = new.iter().map(|(die, _)| ways(die.faces)).fold(1, u64::saturating_mul) <= FEW_WAYS;
        let mut dice = start.dice.clone();
        dice.extend(new.iter().map(|(die, _)| Rc::new(FaceGroup::open(die.faces))));
        if are_few && !start.has_open_dice() || dice.iter().filter(|die| die.is_open).count() > MOST_OPEN {
            return Ok(None);
        }
        let faces = Vec::from_iter(start.faces().into_iter().chain(new.iter().map(|(_, face)| *face)));
        let mut layout = Vec::from_iter(dice.iter().cloned().map(Some));
        // Dice are tried together, and halved where they matter, since a whole stack of cards may be open.
        let mut groups = vec![Vec::from_iter((0..dice.len()).filter(|at| dice[*at].is_open))];
        while let Some(group) = groups.pop() {
            let mut matters = false;
            for share in ENDS.into_iter().chain(BETWEEN) {
                let mut other = faces.clone();
                group.iter().for_each(|at| other[*at] = dice[*at].face_at(share));
                matters = matters || alike(&run, &*lab.read(RunPlan::taped(ask.trial, &other, 0))?) <= ask.index;
            }
            match group[..] {
                [only] if matters => layout[only] = None,
                [_, _, ..] if matters => groups.extend(group.chunks(group.len().div_ceil(2)).map(Vec::from)),
                _ => {}
            }
        }
        // Dice may matter only together, as two that make a 7 do.
        let mut random = Stream::new(ask.index as u64);
        for _ in 0..if layout[start.dice.len()..].iter().any(Option::is_some) { JOINT_TRIES } else { 0 } {
            let mut any = |(die, face): (&Option<Rc<FaceGroup>>, &u64)| {
                die.as_ref().filter(|die| die.is_open).map_or(*face, |die| die.any_face(&mut random))
            };
            let other = Vec::from_iter(layout.iter().zip(&faces).map(&mut any));
            if alike(&run, &*lab.read(RunPlan::taped(ask.trial, &other, 0))?) <= ask.index {
                return Ok(None);
            }
        }
        // Later dice need not be the same ones on every branch.
        layout.truncate(layout.iter().rposition(Option::is_some).map_or(0, |last| last + 1).max(start.dice.len()));
        Ok(layout.iter().flatten().any(|die| die.is_open).then_some(DiceLayout(layout)))
    }

    /// The faces to play for these listed ones, and the place of the next die that is to be listed among them, if any.
    pub fn faces(&self, listed: &[u64], tape: u64) -> (Vec<u64>, Option<usize>) {
        let unlisted = self.0.iter().enumerate().filter(|(_, die)| die.is_none()).nth(listed.len());
        let (mut listed, mut random) = (listed.iter().copied(), Stream::new(!tape));
        let mut face = |die: &Option<Rc<FaceGroup>>| match die {
            Some(die) => die.stand_in,
            None => listed.next().unwrap_or_else(|| random.face()),
        };
        let mut faces = Vec::from_iter(self.0.iter().map(&mut face));
        faces.extend(listed);
        (faces, unlisted.map(|(at, _)| at))
    }

    pub fn with(&self, listed: Branch) -> Branch {
        let mut own = listed.dice.into_iter();
        let mut dice = Vec::from_iter(self.0.iter().map_while(|die| die.clone().or_else(|| own.next())));
        dice.extend(own);
        Branch { dice, chance: listed.chance }
    }
}

/// How many facts these dice settle, whatever the open ones among them show.
pub fn settled_facts(lab: &mut FactLab, trial: usize, branch: &Branch) -> Result<usize> {
    let run = lab.read(RunPlan::taped(trial, &branch.faces(), 0))?;
    let mut settled = run.settled_by(branch.dice.len());
    for share in ENDS.into_iter().filter(|_| branch.has_open_dice()) {
        let faces =
            Vec::from_iter(branch.dice.iter().map(|die| if die.is_open { die.face_at(share) } else { die.stand_in }));
        settled = settled.min(alike(&run, &*lab.read(RunPlan::taped(trial, &faces, 0))?));
    }
    Ok(settled)
}

/// How many facts two runs begin with in common, each after as many dice.
fn alike(one: &FactReading, other: &FactReading) -> usize {
    one.facts
        .iter()
        .zip(&other.facts)
        .take_while(|(one, other)| one.said == other.said && one.dice == other.dice)
        .count()
}

/// Gives the dice that are still open, and then further ones, these faces. `None` leaves one open.
pub fn go_on(dice: &mut Vec<Option<u64>>, faces: impl IntoIterator<Item = Option<u64>>) {
    let mut faces = faces.into_iter();
    dice.iter_mut().filter(|die| die.is_none()).for_each(|die| *die = faces.next().flatten());
    dice.extend(faces);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_fills_the_open_dice_before_it_rolls_new_ones() {
        let mut dice = vec![Some(1), None, None];
        go_on(&mut dice, [Some(2), None, Some(4)]);
        assert_eq!(dice, [Some(1), Some(2), None, Some(4)]);
        go_on(&mut dice, [Some(3)]);
        assert_eq!(dice, [1, 2, 3, 4].map(Some));
    }
}
