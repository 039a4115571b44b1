//! Seeded choices. Each is a hash of its own name, so most of them, and most stored labels, outlast a change of others.

use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Seed(String);

impl Seed {
    pub fn new(number: u64) -> Self {
        Self(number.to_string())
    }

    /// A seed of its own for one part of the work.
    pub fn part(&self, name: impl std::fmt::Display) -> Self {
        Self(format!("{} {name}", self.0))
    }

    fn number(&self) -> u64 {
        Sha256::digest(&self.0)[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    pub fn pick<'a, T>(&self, choices: &'a [T]) -> &'a T {
        &choices[(self.number() % choices.len() as u64) as usize]
    }

    /// Up to `count` of the things, in a random order.
    pub fn draw<T>(&self, mut things: Vec<T>, count: usize, name: impl Fn(&T) -> String) -> Vec<T> {
        things.sort_by_cached_key(|thing| self.part(name(thing)).number());
        things.truncate(count);
        things
    }
}
