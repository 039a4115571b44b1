//! Gets racers to their squares by dice alone.
//!
//! Writing a position is quicker, but a program may hold more than the number: a track array that each move keeps up
//! to date would be left with a stale letter, and the program would be charged for it.

use std::collections::BTreeMap;

use super::odds::Path;

const LONGEST_WALK: usize = 120;

/// One racer's way: the dice that it has, and the squares that it may stand on.
pub struct Walker<'a> {
    pub paths: &'a [Path],
    pub finish: i64,
    pub from: i64,
    pub to: i64,
}

/// The fewest ticks after which both stand where they should.
pub fn together<'a>(walkers: [Walker<'a>; 2]) -> Option<Vec<[&'a Path; 2]>> {
    // For each tick, the squares that can be reached, each with a step that leads there.
    let mut reached: [Vec<BTreeMap<i64, &Path>>; 2] = [Vec::new(), Vec::new()];
    for _ in 0..LONGEST_WALK {
        for (walker, reached) in walkers.iter().zip(&mut reached) {
            let squares: Vec<i64> = reached.last().map_or(vec![walker.from], |last| last.keys().copied().collect());
            let steps =
                squares.iter().flat_map(|square| walker.paths.iter().map(move |path| (square + path.value, path)));
            let mut next: BTreeMap<i64, &Path> = BTreeMap::new();
            for (square, path) in steps.filter(|(square, _)| (1..walker.finish).contains(square)) {
                let calmest = next.entry(square).or_insert(path);
                *calmest = std::cmp::min_by_key(*calmest, path, |path| path.value.abs());
            }
            reached.push(next);
        }
        if let [Some(first), Some(second)] = [0, 1].map(|racer| way_back(&reached[racer], walkers[racer].to)) {
            return Some(first.into_iter().zip(second).rev().map(<[&Path; 2]>::from).collect());
        }
    }
    None
}

fn way_back<'a>(reached: &[BTreeMap<i64, &'a Path>], mut square: i64) -> Option<Vec<&'a Path>> {
    let step_back = |tick: &BTreeMap<i64, &'a Path>| tick.get(&square).copied().inspect(|path| square -= path.value);
    reached.iter().rev().map(step_back).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(steps: &[i64]) -> Vec<Path> {
        steps.iter().map(|&value| Path { value, ..Path::default() }).collect()
    }

    #[test]
    fn a_racer_that_cannot_stand_still_goes_round_until_the_other_is_there() {
        let (restless, quick) = (paths(&[3, -6]), paths(&[0, 9]));
        let walkers =
            [(&restless, 69, 69), (&quick, 1, 10)].map(|(paths, from, to)| Walker { paths, finish: 70, from, to });
        let steps: Vec<[i64; 2]> = together(walkers).unwrap().iter().map(|tick| tick.map(|path| path.value)).collect();
        assert_eq!(steps, [[-6, 9], [3, 0], [3, 0]]);
    }

    #[test]
    fn there_is_no_way_back_without_a_slip() {
        let forward = paths(&[0, 1]);
        assert!(together([5, 6].map(|to| Walker { paths: &forward, finish: 70, from: 6, to })).is_none());
    }
}
