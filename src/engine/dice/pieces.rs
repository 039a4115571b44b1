//! Sorts the faces of a die into those that lead to the same thing, without trying billions of them.

use std::collections::{BTreeMap, BTreeSet};

/// Dice up to this size are tried face by face.
const SMALL_DIE: u64 = 1024;
/// Dice up to this size are split at the exact face.
const EXACT_DIE: u64 = 1 << 32;
/// A die that still shows new borders after this many faces has no pattern.
const MOST_TRIED: usize = 20_000;
/// In a larger die, the few faces that are left over from a remainder change no chance that matters.
const COARSE_DIE: u64 = 1 << 28;
/// With so many different bands on the grid, it pays to guess that they are all equally wide.
const MANY_BANDS: usize = 13;
const WINDOWS: [u64; 2] = [24, 256];

/// The faces `from..to`. Each behaves like one of `like`, which repeats from `from` on.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub from: u64,
    pub to: u64,
    pub like: Vec<u64>,
}

impl Piece {
    /// Each stand-in, with the number of faces that it stands for.
    pub fn counts(&self) -> impl Iterator<Item = (u64, u64)> {
        let (size, period) = (self.to - self.from, self.like.len() as u64);
        (0..).zip(&self.like).map(move |(index, &face)| (face, size / period + u64::from(index < size % period)))
    }

    pub fn stand_in(&self, face: u64) -> Option<u64> {
        (self.from..self.to).contains(&face).then(|| self.like[((face - self.from) % self.like.len() as u64) as usize])
    }
}

/// Tells faces apart by what follows them, or says `None` while that is not known yet.
pub type Signature<'a> = &'a mut dyn FnMut(u64) -> Option<u64>;

pub struct PieceSearch {
    /// How many faces of a large die are tried at first. A narrower piece between two like ones can be missed.
    pub grid: u64,
    /// How exactly the border between two pieces is found, as a share of a die too large to be exact.
    pub precision: f64,
}

impl PieceSearch {
    /// `None` while a signature is missing; it asks for all that it can foresee needing. No pieces if there is no pattern.
    pub fn pieces(&self, faces: u64, signature: Signature) -> Option<Vec<Piece>> {
        if faces <= SMALL_DIE {
            return Some(vec![Piece { from: 0, to: faces, like: (0..faces).collect() }]);
        }
        let resolution = if faces <= EXACT_DIE { 1 } else { scaled(faces, self.precision).max(2) };
        // The faces of a float or a double are too fine for a remainder to be taken of them, or for 0.0 to matter.
        let is_real = faces == 1 << 53 || faces == 1 << 24;
        let margin = if is_real { resolution.div_ceil(2) } else { resolution / 2 };
        let inner = (0..self.grid).map(|index| scaled(faces, (index as f64 + 0.437) / self.grid as f64));
        let grid: Vec<u64> = [margin].into_iter().chain(inner).chain([faces - 1 - margin]).collect();
        let sixths = (1..=if is_real { 0 } else { 6 }).map(|sixth| scaled(faces, f64::from(sixth) * 0.1371));
        let (neighbours, seen) =
            (all(sixths.flat_map(|face| [face, face + 1]), signature), all(grid.iter().copied(), signature));
        let (restless, seen) = (neighbours?.chunks(2).filter(|pair| pair[0] != pair[1]).count(), seen?);
        let scattered = seen.chunk_by(PartialEq::eq).count() > 2 * BTreeSet::from_iter(&seen).len();
        if !is_real && (restless > 0 || scattered) {
            // One or two neighbours may just stand on borders.
            let pieces = periods(faces, signature)?;
            if pieces.iter().any(|piece| piece.like.len() > 1) || restless > 2 && faces > MOST_TRIED as u64 {
                return Some(pieces);
            }
        }
        let mut known: BTreeMap<u64, u64> = grid.into_iter().zip(seen).collect();
        if BTreeSet::from_iter(known.values()).len() >= MANY_BANDS {
            let sides = even_borders(faces, resolution, &known, signature)?;
            known.extend(sides.iter().copied().zip(all(sides.iter().copied(), signature)?));
        }
        ranges(faces, resolution, known, signature)
    }
}

/// The faces on both sides of each border, if all bands are as wide as the first.
fn even_borders(faces: u64, resolution: u64, known: &BTreeMap<u64, u64>, signature: Signature) -> Option<Vec<u64>> {
    let in_the_first = known.values().take_while(|own| Some(*own) == known.values().next()).count();
    let start = known.iter().take(in_the_first + 1).map(|(face, own)| (*face, *own)).collect();
    let first = ranges(faces, resolution, start, signature)?.first().map_or(faces, |piece| piece.to);
    let bands = Some((faces as f64 / first as f64).round() as u64).filter(|bands| *bands <= SMALL_DIE).unwrap_or(0);
    Some((1..bands).flat_map(|band| sides(scaled(faces, band as f64 / bands as f64), resolution)).collect())
}

fn sides(border: u64, resolution: u64) -> [u64; 2] {
    [border.saturating_sub(resolution.div_ceil(2)), border + resolution / 2]
}

/// For a number that is scaled or compared with thresholds.
fn ranges(faces: u64, resolution: u64, mut known: BTreeMap<u64, u64>, signature: Signature) -> Option<Vec<Piece>> {
    while known.len() <= MOST_TRIED {
        let borders: Vec<(u64, u64)> = (known.iter().zip(known.iter().skip(1)))
            .filter(|(left, right)| left.1 != right.1)
            .map(|(left, right)| (*left.0, *right.0))
            .collect();
        let wide = borders.iter().filter(|(left, right)| right - left > resolution);
        let guesses: Vec<u64> = wide.flat_map(|&(left, right)| guesses(faces, left, right, resolution)).collect();
        if guesses.is_empty() {
            let cuts: Vec<u64> = borders.iter().map(|(left, right)| left + (right - left).div_ceil(2)).collect();
            let ranges = [&0].into_iter().chain(&cuts).zip(cuts.iter().chain([&faces]));
            let piece = |(&from, &to): (&u64, &u64)| {
                let tried: Vec<u64> = known.range(from..to).map(|(face, _)| *face).collect();
                Piece { from, to, like: vec![tried[tried.len() / 2]] }
            };
            return Some(ranges.map(piece).collect());
        }
        known.extend(guesses.iter().copied().zip(all(guesses.iter().copied(), signature)?));
    }
    Some(Vec::new())
}

/// For a remainder. The halves are taken apart, since the lower one holds the negative numbers.
fn periods(faces: u64, signature: Signature) -> Option<Vec<Piece>> {
    let half = |from: u64, to: u64, signature: Signature| {
        let start = from + (to - from) / 3;
        for window in WINDOWS {
            let seen = all(start..start + window, signature)?;
            let repeats = |period: &u64| seen.iter().zip(&seen[*period as usize..]).all(|(a, b)| a == b);
            // A short window of like faces may be one row of a remainder by 100.
            let shortest = if window == WINDOWS[0] { 2 } else { 1 };
            if let Some(period) = (1..=window / 2).find(repeats).filter(|&period| period >= shortest) {
                let like = (0..period).map(|index| start + (index + period - (start - from) % period) % period);
                let piece = Piece { from, to, like: like.collect() };
                return if faces > COARSE_DIE { Some(vec![piece]) } else { trimmed(&piece, signature) };
            }
        }
        Some(Vec::new())
    };
    let halves = [half(0, faces / 2, signature), half(faces / 2, faces, signature)];
    let halves: Vec<Vec<Piece>> = halves.into_iter().collect::<Option<_>>()?;
    Some(if halves.iter().any(Vec::is_empty) { Vec::new() } else { halves.concat() })
}

/// Splits off the ends that break the pattern, as the faces do that are redrawn to make a remainder fair.
fn trimmed(whole: &Piece, signature: Signature) -> Option<Vec<Piece>> {
    let mut unlike = |face: u64| {
        let (own, due) = (signature(face)?, signature(whole.stand_in(face)?)?);
        Some(if own == due { 0 } else { own | 1 << 63 })
    };
    let tried = [whole.from, whole.like[0], whole.to - 1];
    let known = tried.into_iter().zip(all(tried.into_iter(), &mut unlike)?).collect();
    let parts = ranges(whole.to, 1, known, &mut unlike)?;
    let within = |part: Piece| {
        let (from, mut like) = (part.from.max(whole.from), whole.like.clone());
        like.rotate_left(((from - whole.from) % whole.like.len() as u64) as usize);
        Some(Piece { from, to: part.to, like: if unlike(part.like[0])? == 0 { like } else { part.like } })
    };
    parts.into_iter().map(within).collect()
}

/// Asks for every face, also after one is missing.
fn all(faces: impl Iterator<Item = u64>, signature: Signature) -> Option<Vec<u64>> {
    faces.map(signature).collect::<Vec<_>>().into_iter().collect()
}

fn scaled(faces: u64, share: f64) -> u64 {
    (faces as f64 * share) as u64
}

/// Both sides of the simplest fraction between two faces, where a border most likely is, and their middle.
fn guesses(faces: u64, left: u64, right: u64, resolution: u64) -> Vec<u64> {
    let (low, high) = (left as f64 / faces as f64, right as f64 / faces as f64);
    let above = |parts: u32| ((low * f64::from(parts)).floor() + 1.0) / f64::from(parts);
    let simplest = (1..=1000).map(above).find(|&fraction| fraction < high).map(|fraction| scaled(faces, fraction));
    let sides = simplest.into_iter().flat_map(|face| sides(face, resolution));
    sides.chain([left + (right - left) / 2]).filter(|face| (left + 1..right).contains(face)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(faces: u64, outcome: impl Fn(u64) -> u64) -> Vec<f64> {
        let pieces = PieceSearch { grid: 23, precision: 1e-7 }.pieces(faces, &mut |face| Some(outcome(face))).unwrap();
        let mut shares: BTreeMap<u64, f64> = BTreeMap::new();
        for (face, count) in pieces.iter().flat_map(Piece::counts) {
            *shares.entry(outcome(face)).or_default() += count as f64 / faces as f64;
        }
        shares.into_values().map(|share| (share * 1e6).round() / 1e6).collect()
    }

    #[test]
    fn thresholds_on_a_double_are_found() {
        let row = |face| [0.1, 0.71, 0.7123456].iter().filter(|&&at| face as f64 / 2f64.powi(53) >= at).count() as u64;
        assert_eq!(shares(1 << 53, row), [0.1, 0.61, 0.002346, 0.287654]);
    }

    fn counts(faces: u64, outcome: impl Fn(u64) -> u64) -> Vec<u64> {
        let pieces = PieceSearch { grid: 23, precision: 1e-7 }.pieces(faces, &mut |face| Some(outcome(face))).unwrap();
        let mut counts: BTreeMap<u64, u64> = BTreeMap::new();
        for (face, count) in pieces.iter().flat_map(Piece::counts) {
            *counts.entry(outcome(face)).or_default() += count;
        }
        counts.into_values().collect()
    }

    #[test]
    fn a_die_of_whole_numbers_is_split_at_the_exact_face() {
        for border in 1..2000 {
            assert_eq!(counts(2000, |face| (face >= border).into()), [border, 2000 - border]);
        }
        for border in [1, 1_234_567_891, 1 << 31, (1 << 32) - 1] {
            assert_eq!(counts(1 << 32, |face| (face >= border).into()), [border, (1 << 32) - border]);
        }
        assert_eq!(counts(10_000, |face| face / 1000), [1000; 10]);
        assert_eq!(counts(10_000, |face| face / 1000 % 2), [5000; 2]);
        assert_eq!(counts(10_000, |face| (face % 100 >= 41).into()), [4100, 5900]);
    }

    #[test]
    fn faces_left_over_from_a_remainder_are_set_apart() {
        assert_eq!(counts(65_536, |face| if face < 65_535 { face % 3 } else { 3 }), [21_845, 21_845, 21_845, 1]);
        assert_eq!(counts(65_536, |face| if face < 64_000 { face % 2 } else { 2 }), [32_000, 32_000, 1536]);
        assert_eq!(counts(2048, |face| if face < 2 { 3 } else { face % 3 }), [682, 682, 682, 2]);
    }

    #[test]
    fn a_real_number_is_never_exactly_zero() {
        for faces in [1 << 24, 1 << 53] {
            assert_eq!(shares(faces, |face| (face as f64 / faces as f64 * 2.0).ceil() as u64), [0.5, 0.5]);
        }
    }

    #[test]
    fn a_remainder_of_a_signed_int_has_negative_values() {
        let remainder = |face: u64| ((face as i64 + i64::from(i32::MIN)) % 3 + 2) as u64;
        assert_eq!(shares(1 << 32, remainder), [0.166667, 0.166667, 0.333333, 0.166667, 0.166667]);
    }

    #[test]
    fn faces_without_a_pattern_give_no_pieces() {
        assert!(shares(1 << 32, |face| face.wrapping_mul(face).count_ones().into()).is_empty());
    }
}
