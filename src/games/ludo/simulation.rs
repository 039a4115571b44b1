//! Many games, counted.

use super::game::{EventKind, LudoGame, SquareEffect};
use super::rules::LudoRules;
use crate::core::error::Result;
use crate::games::port::api::JavaRandom;

#[derive(Debug)]
pub struct Simulation {
    pub games: u64,
    /// By animal.
    pub wins: Vec<u64>,
    /// How many games took each number of rounds.
    pub lengths: Vec<u64>,
    /// Calls of `nextInt`, for tracks and rolls.
    pub draws: u64,
}

impl Simulation {
    /// The games share one generator, since Java's gives related first draws for neighbouring seeds.
    pub fn run(rules: &LudoRules, seed: i64, games: u64) -> Result<Simulation> {
        let draws_per_track = (rules.length / rules.block) as u64 * rules.specials_per_block() as u64;
        let mut tally = Simulation { games, wins: vec![0; rules.animals.len()], lengths: Vec::new(), draws: 0 };
        let mut game = LudoGame::new(rules, JavaRandom::new(seed));
        for _ in 0..games {
            let mut rolls = 0;
            let winner = game.play_out(|event| {
                rolls += u64::from(matches!(
                    event.what,
                    EventKind::Rolled { .. } | EventKind::Met { effect: SquareEffect::Rolled { .. }, .. }
                ));
            })?;
            let rounds = game.rounds() as usize;
            if tally.lengths.len() <= rounds {
                tally.lengths.resize(rounds + 1, 0);
            }
            tally.lengths[rounds] += 1;
            tally.wins[winner] += 1;
            tally.draws += draws_per_track + rolls;
            game.restart();
        }
        Ok(tally)
    }

    pub fn mean_rounds(&self) -> f64 {
        self.lengths.iter().enumerate().map(|(rounds, &games)| rounds as f64 * games as f64).sum::<f64>()
            / self.games as f64
    }

    /// The fewest rounds within which this share of the games, and at least one, was over.
    pub fn percentile(&self, percent: u64) -> usize {
        let wanted = (self.games * percent).div_ceil(100).max(1);
        let mut over = 0;
        let too_few = |&&games: &&u64| {
            over += games;
            over < wanted
        };
        self.lengths.iter().take_while(too_few).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_summarised_by_nearest_rank() {
        let tally = Simulation { games: 10, wins: vec![10], lengths: vec![0, 0, 1, 4, 0, 4, 0, 1], draws: 0 };
        assert_eq!([0, 50, 51, 90, 100].map(|percent| tally.percentile(percent)), [2, 3, 5, 5, 7]);
        assert_eq!(tally.mean_rounds(), 4.1);
    }
}
