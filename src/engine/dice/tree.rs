//! Lists the ways in which the dice can fall until a program has answered some question, each with its chance.

use std::collections::HashMap;
use std::rc::Rc;

use super::Stream;
use super::groups::{FaceGroup, Sorter};
use crate::engine::verdict::{Sighted, Witness};

/// Less likely branches are left out. Each is tried in turn, so that a tree too large to finish is cut evenly.
const FLOORS: [f64; 4] = [1e-4, 1e-7, 1e-10, 1e-13];
/// A tree that lacks less than this chance is whole.
const NEGLIGIBLE: f64 = 1e-9;
/// The most dice on one branch, which keeps the search off the end of the stack.
const DEEPEST: usize = 400;
/// How many tapes must go on alike before a die is taken to have been thrown away and rolled again.
const REDRAW_TAPES: u64 = 24;
const QUICK_REDRAW_TAPES: u64 = 4;
/// One spot check in so many picks its leaf evenly, so that rare leaves get their turn too.
const EVEN_PICKS: usize = 8;

/// A kind of die, and the call that rolls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Die {
    pub faces: u64,
    pub site: usize,
}

/// What a run shows of the dice that it was given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Glance {
    /// The next die, unless the question is answered without it.
    pub next: Option<Die>,
    /// Equal for runs that go on alike.
    pub future: u64,
}

/// A program with a question put to it.
pub trait Subject {
    type Error;
    /// Whether it collects what it is asked and plays it later, all at once. The tree is then grown again.
    const IS_BATCHED: bool = false;
    /// Runs it with these faces and then those of a numbered tape, which is the same whatever comes before it.
    /// `None` if that run has to wait for its batch.
    fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Option<Glance>, Self::Error>;
    /// Whether it may be run no more for this tree.
    fn is_spent(&self) -> bool;
    /// Whether some run is waiting for its batch.
    fn is_waiting(&self) -> bool {
        false
    }
}

/// How hard two faces are tried before they are taken to be alike. It is a guess in any case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Care {
    Quick,
    /// As quick for large dice, but no two faces of a small one are taken to be alike.
    Brisk,
    Thorough,
    /// As thorough, and looks for narrower bands in a large die: for a subject whose runs cost little.
    Fine,
    /// No two faces of a small die are taken to be alike.
    FaceByFace,
}

/// Some dice. Each may show any face of its group, to the same effect.
#[derive(Debug, Clone)]
pub struct Branch {
    pub dice: Vec<Rc<FaceGroup>>,
    pub chance: f64,
}

#[derive(Debug, Default)]
pub struct Tree {
    pub leaves: Vec<Branch>,
    /// The chance of all that is not among the leaves.
    pub unexplored: f64,
    /// Absent until it has been grown.
    witness: Option<Witness>,
}

/// Remembers how the dice of one program were sorted.
#[derive(Default)]
pub struct Explorer {
    sorter: Sorter,
}

impl Branch {
    pub const ROOT: Branch = Branch { dice: Vec::new(), chance: 1.0 };

    pub fn faces(&self) -> Vec<u64> {
        self.dice.iter().map(|group| group.stand_in).collect()
    }

    pub fn has_open_dice(&self) -> bool {
        self.dice.iter().any(|group| group.is_open)
    }

    /// Whether any of its dice stands for several faces.
    pub fn is_guessed(&self) -> bool {
        self.dice.iter().any(|group| group.size > 1)
    }
}

impl Explorer {
    /// The chances are shares of that of `start`.
    pub fn grow<S: Subject>(&mut self, subject: &mut S, start: &Branch, care: Care) -> Result<Tree, S::Error> {
        let mut best = Tree { unexplored: start.chance, ..Tree::default() };
        for floor in FLOORS {
            let mut growth =
                Growth { subject, sorter: &mut self.sorter, care, floor, dice: start.dice.clone(), above: Vec::new() };
            let mut tree = growth.below(1.0)?.tree;
            let is_done = tree.unexplored < NEGLIGIBLE || subject.is_spent() || subject.is_waiting();
            tree.scale(start.chance);
            if tree.unexplored <= best.unexplored {
                best = tree;
            }
            if is_done {
                break;
            }
        }
        Ok(Tree { witness: Some(Witness::new(Sighted::Tree { leaves: best.leaves.len() })), ..best })
    }
}

/// Spot checks of the guess that the faces of a group are alike: a leaf, and other faces that should do as its own do.
pub fn spot_checks(leaves: &[&Branch], count: usize, seed: u64) -> Vec<(usize, Vec<u64>)> {
    let mut random = Stream::new(seed);
    let check = |nth: usize| {
        let index =
            random.pick(leaves.iter().map(|leaf| if nth.is_multiple_of(EVEN_PICKS) { 1.0 } else { leaf.chance }));
        (index, leaves[index].dice.iter().map(|group| group.any_face(&mut random)).collect())
    };
    (0..if leaves.is_empty() { 0 } else { count }).map(check).collect()
}

/// After so many spot checks, faces that were wrongly taken to be alike cannot explain a gap of this width.
pub fn checks_to_confirm(width: f64, false_alarms: f64) -> usize {
    (-false_alarms.ln() / width).ceil() as usize
}

impl Tree {
    /// For the chances of its leaves, each of which may be short by `unexplored`.
    pub fn witness(&self) -> Option<Witness> {
        self.witness
    }

    fn scale(&mut self, factor: f64) {
        self.leaves.iter_mut().for_each(|leaf| leaf.chance *= factor);
        self.unexplored *= factor;
    }
}

struct Growth<'a, S> {
    subject: &'a mut S,
    sorter: &'a mut Sorter,
    care: Care,
    floor: f64,
    dice: Vec<Rc<FaceGroup>>,
    /// For each die on the way here: how many came before it, and the run from there.
    above: Vec<(usize, Glance)>,
}

#[derive(Default)]
struct Subtree {
    tree: Tree,
    /// The chance of starting over from a die further up, by the number of dice before that one.
    redraws: HashMap<usize, f64>,
}

impl<S: Subject> Growth<'_, S> {
    fn below(&mut self, chance: f64) -> Result<Subtree, S::Error> {
        let unexplored = || Subtree { tree: Tree { unexplored: 1.0, ..Tree::default() }, ..Subtree::default() };
        if self.subject.is_spent() {
            return Ok(unexplored());
        }
        let faces: Vec<u64> = self.dice.iter().map(|group| group.stand_in).collect();
        let Some(glance) = self.subject.glance(&faces, 0)? else { return Ok(unexplored()) };
        let mut whole = Subtree::default();
        let Some(die) = glance.next else {
            whole.tree.leaves.push(Branch { dice: self.dice.clone(), chance: 1.0 });
            return Ok(whole);
        };
        match self.redrawn(&faces, glance)? {
            Redraw::From(depth) => {
                whole.redraws.insert(depth, 1.0);
                return Ok(whole);
            }
            Redraw::Waiting => return Ok(unexplored()),
            Redraw::None => {}
        }
        if chance < self.floor || self.above.len() >= DEEPEST {
            return Ok(unexplored());
        }
        let Some(groups) = self.sorter.sort(self.subject, &faces, die, self.care)? else { return Ok(unexplored()) };
        self.above.push((faces.len(), glance));
        for group in groups.iter() {
            let share = group.size as f64 / die.faces as f64;
            self.dice.push(group.clone());
            let mut part = self.below(chance * share)?;
            self.dice.pop();
            part.tree.scale(share);
            whole.tree.leaves.append(&mut part.tree.leaves);
            whole.tree.unexplored += part.tree.unexplored;
            part.redraws.iter().for_each(|(depth, again)| *whole.redraws.entry(*depth).or_default() += again * share);
        }
        self.above.pop();
        let kept = 1.0 - whole.redraws.remove(&faces.len()).unwrap_or(0.0);
        if kept < NEGLIGIBLE {
            return Ok(unexplored());
        }
        whole.tree.scale(1.0 / kept);
        whole.redraws.values_mut().for_each(|again| *again /= kept);
        Ok(whole)
    }

    fn redrawn(&mut self, faces: &[u64], glance: Glance) -> Result<Redraw, S::Error> {
        let tapes = if self.care == Care::Quick { QUICK_REDRAW_TAPES } else { REDRAW_TAPES };
        for &(depth, _) in self.above.iter().filter(|(_, earlier)| *earlier == glance) {
            match go_on_alike(self.subject, [faces, &faces[..depth]], 1..tapes)? {
                Some(true) => return Ok(Redraw::From(depth)),
                Some(false) => {}
                None => return Ok(Redraw::Waiting),
            }
        }
        Ok(Redraw::None)
    }
}

/// Whether the last dice were thrown away, so that the program stands where it stood before.
enum Redraw {
    None,
    /// With the number of dice that it has kept.
    From(usize),
    Waiting,
}

/// Whether two runs of dice have the same future on each of these tapes. `None` while that has to wait for a batch.
pub(super) fn go_on_alike<S: Subject>(
    subject: &mut S,
    [one, other]: [&[u64]; 2],
    tapes: std::ops::Range<u64>,
) -> Result<Option<bool>, S::Error> {
    let mut are_alike = Some(true);
    for tape in tapes {
        match (subject.glance(one, tape)?, subject.glance(other, tape)?) {
            (Some(one), Some(other)) if one != other => return Ok(Some(false)),
            (Some(_), Some(_)) => {}
            _ => are_alike = None,
        }
    }
    Ok(are_alike)
}
#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::super::Stream;
    use super::*;

    const DOUBLE: u64 = 1 << 53;
    type Roll<'a> = &'a mut dyn FnMut(u64) -> u64;

    struct Model(fn(Roll) -> u64);

    impl Model {
        /// The answer, and the size of each die that it took.
        fn play(&self, faces: &[u64], tape: u64) -> (u64, Vec<u64>) {
            let (mut sizes, mut rest) = (Vec::new(), Stream::new(tape));
            let answer = self.0(&mut |size| {
                sizes.push(size);
                faces.get(sizes.len() - 1).copied().unwrap_or_else(|| rest.below(size))
            });
            (answer, sizes)
        }
    }

    impl Subject for Model {
        type Error = ();

        fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Option<Glance>, ()> {
            let (answer, sizes) = self.play(faces, tape);
            let next = sizes.get(faces.len()).map(|&faces| Die { faces, site: 0 });
            Ok(Some(Glance { next, future: answer * 1000 + (sizes.len() - faces.len()) as u64 }))
        }

        fn is_spent(&self) -> bool {
            false
        }
    }

    fn assert_odds(program: fn(Roll) -> u64, expected: &[f64]) {
        let mut model = Model(program);
        let tree = Explorer::default().grow(&mut model, &Branch::ROOT, Care::Thorough).unwrap();
        let mut odds: BTreeMap<u64, f64> = BTreeMap::new();
        tree.leaves.iter().for_each(|leaf| *odds.entry(model.play(&leaf.faces(), 0).0).or_default() += leaf.chance);
        let is_near = odds.values().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-7);
        assert!(is_near && odds.len() >= expected.len() && tree.unexplored < 1e-8, "{odds:?} {}", tree.unexplored);
    }

    #[test]
    fn redraws_add_up_to_the_exact_chance() {
        fn third(roll: Roll) -> u64 {
            std::iter::repeat_with(|| 2 * roll(2) + roll(2)).find(|&code| code < 3).unwrap()
        }
        assert_odds(|roll| third(roll) + third(roll), &[1.0, 2.0, 3.0, 2.0, 1.0].map(|ways| ways / 9.0));
    }

    #[test]
    fn one_call_may_cut_its_double_differently_each_time() {
        let program = |roll: Roll| (0..3).find(|left| roll(DOUBLE) < DOUBLE / (4 - left)).unwrap_or(3);
        assert_odds(program, &[0.25; 4]);
    }

    #[test]
    fn a_count_of_tries_is_followed_until_it_is_negligible() {
        assert_odds(|roll| (0..).find(|_| roll(6) == 5).unwrap(), &[1.0 / 6.0, 5.0 / 36.0, 25.0 / 216.0]);
    }
}
