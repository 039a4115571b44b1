//! Where the special squares lie.

use super::rules::LudoRules;
use crate::games::port::api::JavaRandom;

#[derive(Debug, Clone)]
pub struct LudoTrack {
    /// The kind of each square; `None` is an ordinary one.
    kinds: Vec<Option<u8>>,
    /// The places within a block, as last shuffled. Kept only to spare each new track an allocation.
    places: Vec<usize>,
}

impl LudoTrack {
    /// A track of ordinary squares.
    pub fn blank(rules: &LudoRules) -> Self {
        Self { kinds: vec![None; rules.length as usize], places: Vec::new() }
    }

    /// Lays the special squares out anew, with the draws of the original program.
    pub fn shuffle(&mut self, rules: &LudoRules, random: &mut JavaRandom) {
        let specials = rules.specials_per_block();
        self.kinds.fill(None);
        self.places.clear();
        self.places.extend(0..rules.block as usize);
        for block in self.kinds.chunks_mut(rules.block as usize) {
            for index in 0..specials {
                self.places.swap(index, random.next_int(rules.block) as usize);
            }
            let mut places = self.places.iter();
            for (kind, square) in rules.squares.iter().enumerate() {
                for &place in places.by_ref().take(square.per_block) {
                    block[place] = Some(kind as u8);
                }
            }
        }
    }

    /// The kind of special square at a position. Home is never special.
    pub fn kind_at(&self, position: i32) -> Option<usize> {
        self.kinds.get(position as usize).copied().flatten().map(usize::from)
    }

    /// The square of the same kind that is `count` on from this one, or back if negative.
    /// Where they run out it is home, or the start.
    pub fn jump(&self, from: i32, count: i16) -> i32 {
        let from = from as usize;
        let alike = |&position: &usize| self.kinds[position] == self.kinds[from];
        let skipped = count.unsigned_abs().into();
        let to = if count < 0 {
            (0..=from).rev().filter(alike).nth(skipped).unwrap_or(0)
        } else {
            (from..self.kinds.len()).filter(alike).nth(skipped).unwrap_or(self.kinds.len())
        };
        to as i32
    }

    #[cfg(test)]
    pub fn place(&mut self, position: i32, kind: usize) {
        self.kinds[position as usize] = Some(kind as u8);
    }
}
