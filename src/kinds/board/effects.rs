//! Steers the racers onto each kind of special square, and onto their combinations, and judges what happens.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::BoardGrader;
use super::game::{BoardFrame, BoardGame};
use super::model::{RacerState, RoundModel, RoundPath};
use super::steering::ListedRound;
use super::trail::{Departure, FollowedGame};
use crate::engine::runner::Result;

const RUNS: usize = 330;
/// How many unexplained rounds of random games are listed too, to find their cause.
const STRAYS: usize = 4;

/// A racer, the kinds of square that it meets in turn, and whether it ends at home or on the start.
type SquaresMet = (usize, Vec<usize>, bool);

/// A round that went wrong for one racer.
pub struct WrongRound {
    pub racer: usize,
    /// The run to replay, and the frame that the round leads to.
    pub game: Rc<BoardGame>,
    pub frame: usize,
    pub from: usize,
    /// The special squares that may be to blame, each with its place. The first is named.
    pub suspects: Vec<(usize, usize)>,
    pub kind: WrongRoundKind,
}

pub enum WrongRoundKind {
    /// It should have ended on one of these squares, having landed on the first suspect.
    Lands(Vec<usize>),
    /// The same, with nothing known of where it landed.
    Ends(Vec<usize>),
    Odds {
        square: usize,
        expected: f64,
        measured: f64,
    },
    Rests,
    DoesNotRest,
}

#[derive(Default)]
pub struct SteeredRounds {
    pub slips: Vec<WrongRound>,
    pub rounds: usize,
    /// Each racer with the kinds of square that it met in those rounds.
    pub met: HashSet<(usize, usize)>,
    pub games: Vec<Rc<BoardGame>>,
}

impl BoardGrader<'_, '_, '_> {
    /// `is_exact` tells the racers whose odds may be judged.
    pub fn steer(
        &mut self,
        followed: &[(Rc<BoardGame>, FollowedGame)],
        models: &[RoundModel; 2],
        is_exact: [bool; 2],
    ) -> Result<SteeredRounds> {
        let mut places: Vec<(usize, usize, BTreeSet<SquaresMet>)> = Vec::new();
        let mut strays = Vec::new();
        for (index, (game, trail)) in followed.iter().enumerate() {
            for (states, frame) in trail.states.iter().zip(1..game.frames.len()) {
                let paths = |racer: usize| {
                    let paths = settled(&states[racer]).map(|state| models[racer].round(&game.board, state));
                    paths.into_iter().flatten().filter_map(move |path| course(racer, &path, game.board.len()))
                };
                places.push((index, frame, paths(0).chain(paths(1)).collect()));
            }
            strays.extend(trail.strays.iter().find_map(|stray| match *stray {
                Departure::Move { frame, .. } => Some((frame, index)),
                _ => None,
            }));
        }
        strays.sort_unstable();
        let mut strays = strays.into_iter().take(STRAYS);
        let (mut steered, mut done) = (SteeredRounds::default(), HashSet::new());
        let until = self.lab.player.spent() + RUNS;
        while self.lab.player.spent() < until {
            // Single squares count most, and early rounds are the cheapest to get back to.
            let worth = |(_, frame, courses): &(usize, usize, BTreeSet<SquaresMet>)| {
                let new = courses.iter().filter(|course| !done.contains(*course));
                new.map(|(_, met, _)| 100_000 / met.len().pow(3)).sum::<usize>() / (20 + frame)
            };
            let best = places.iter().max_by_key(|place| worth(place)).filter(|place| worth(place) > 0);
            let Some((frame, index)) = strays.next().or(best.map(|(index, frame, _)| (*frame, *index))) else { break };
            let own = places.iter().find(|place| (place.0, place.1) == (index, frame));
            done.extend(own.into_iter().flat_map(|place| place.2.iter().cloned()));
            let (game, trail) = &followed[index];
            let Some(round) = self.lab.round(game, frame)? else { continue };
            steered.rounds += 1;
            steered.games.extend(round.leaves.iter().map(|(_, game)| game.clone()));
            for racer in 0..2 {
                let Some(state) = settled(&trail.states[frame - 1][racer]) else { continue };
                let paths = models[racer].round(&game.board, state);
                steered.met.extend(paths.iter().flat_map(|path| &path.met).map(|(special, _)| (racer, *special)));
                let rival = trail.states[frame - 1][1 - racer].iter();
                let rival = rival.flat_map(|state| models[1 - racer].round(&game.board, *state));
                let rival = rival.map(|path| path.to.square).collect();
                let Some(slip) = compare(&round, game, racer, state, &paths, &rival, self.tolerance) else { continue };
                let is_new = !steered.slips.iter().any(|old| old.suspect() == slip.suspect());
                let holds = match slip.kind {
                    WrongRoundKind::Odds { expected, measured, .. } => {
                        is_exact[racer] && is_new && self.lab.confirms(&round, expected - measured)?
                    }
                    _ => is_exact[racer],
                };
                steered.slips.extend(holds.then_some(slip));
            }
        }
        Ok(steered)
    }

    /// Whether each racer was seen on each kind of square: in a steered round, or in a round of a random game that
    /// could have gone no other way.
    pub fn has_met_all(
        &self,
        followed: &[(Rc<BoardGame>, FollowedGame)],
        models: &[RoundModel; 2],
        steered: &HashSet<(usize, usize)>,
    ) -> bool {
        let meets = |racer: usize, special: usize| {
            let mut rounds =
                followed.iter().flat_map(|(game, trail)| trail.states.windows(2).map(move |pair| (game, pair)));
            rounds.any(|(game, pair)| {
                let running = pair[0][racer].iter().filter(|state| state.square < game.board.len());
                let paths = running.flat_map(|state| models[racer].round(&game.board, *state));
                let mut taken = paths.filter(|path| pair[1][racer].contains(&path.to)).peekable();
                taken.peek().is_some() && taken.all(|path| path.met.iter().any(|(own, _)| *own == special))
            })
        };
        let mut all = (0..2).flat_map(|racer| (0..self.spec.specials.len()).map(move |special| (racer, special)));
        all.all(|(racer, special)| steered.contains(&(racer, special)) || meets(racer, special))
    }
}

impl WrongRound {
    pub fn suspect(&self) -> Option<usize> {
        self.suspects.first().map(|(special, _)| *special)
    }

    pub fn is_of_odds(&self) -> bool {
        matches!(self.kind, WrongRoundKind::Odds { .. })
    }

    /// From a random game alone.
    pub fn of_stray(game: &Rc<BoardGame>, trail: &FollowedGame, model: &RoundModel, frame: usize) -> WrongRound {
        let (racer, states) = (model.racer, &trail.states[frame - 1][model.racer]);
        let (from, running) = (states[0].square, states.iter().filter(|state| state.square < game.board.len()));
        let paths: Vec<RoundPath> = running.flat_map(|state| model.round(&game.board, *state)).collect();
        let underfoot = game.board.get(from).copied().flatten().map(|special| vec![(special, from)]);
        let (suspects, kind) = match underfoot {
            Some(underfoot) if states.iter().all(|state| state.rests > 0) => (underfoot, WrongRoundKind::DoesNotRest),
            Some(underfoot) if game.frames[frame].shown[racer] == Some(from) => (underfoot, WrongRoundKind::Rests),
            _ => {
                let squares: BTreeSet<usize> = paths.iter().map(|path| path.to.square).collect();
                (met_on(paths.iter()), WrongRoundKind::Ends(squares.into_iter().collect()))
            }
        };
        WrongRound { racer, game: game.clone(), frame, from, suspects, kind }
    }
}

fn settled(states: &[RacerState]) -> Option<RacerState> {
    if let [only] = states { Some(*only).filter(|state| state.rests == 0) } else { None }
}

fn course(racer: usize, path: &RoundPath, home: usize) -> Option<SquaresMet> {
    let met: Vec<usize> = path.met.iter().map(|(special, _)| *special).collect();
    let is_a_jump = matches!(met[..], [first, second] if first == second);
    let met = if is_a_jump { met[..1].to_vec() } else { met };
    (!met.is_empty()).then_some((racer, met, path.to.square == 0 || path.to.square == home))
}

/// Each kind once, those that are landed on first before those that follow from them.
fn met_on<'p>(paths: impl Iterator<Item = &'p RoundPath>) -> Vec<(usize, usize)> {
    let mut met: Vec<(usize, &(usize, usize))> = paths.flat_map(|path| path.met.iter().enumerate()).collect();
    met.sort_by_key(|(nth, _)| *nth);
    let mut kinds = HashSet::new();
    met.into_iter().map(|(_, met)| *met).filter(|(special, _)| kinds.insert(*special)).collect()
}

/// A square that the racer reaches too seldom, even if it is credited with every picture that leaves it open.
/// `rival` holds the squares that the other racer should end on.
fn compare(
    round: &ListedRound,
    game: &BoardGame,
    racer: usize,
    from: RacerState,
    paths: &[RoundPath],
    rival: &BTreeSet<usize>,
    tolerance: f64,
) -> Option<WrongRound> {
    let home = game.board.len();
    let mut expected: BTreeMap<usize, f64> = BTreeMap::new();
    paths.iter().for_each(|path| *expected.entry(path.to.square).or_default() += path.chance);
    let allows = |leaf: &BoardGame, square: usize| {
        let frame = leaf.frames.get(round.frame);
        // Once the other is home, this one's turn may be left out or left unfinished.
        let is_over = |frame: &BoardFrame| {
            let is_beneath = frame.shown[racer].iter().chain(&frame.others).any(|at| rival.contains(at));
            frame.allows(1 - racer, home, home) && (rival.contains(&home) || !is_beneath)
        };
        frame.is_none_or(|frame| frame.allows(racer, square, home) || is_over(frame))
    };
    let measured = |square: usize| {
        let leaves = round.leaves.iter().filter(|(_, leaf)| allows(leaf, square));
        round.unexplored + leaves.map(|(branch, _)| branch.chance).sum::<f64>()
    };
    let short: Vec<usize> = expected.keys().copied().filter(|&at| measured(at) < expected[&at] - tolerance).collect();
    let suspects_of = |square: usize| met_on(paths.iter().filter(|path| path.to.square == square));
    let square = short.iter().copied().min_by_key(|&square| suspects_of(square).len())?;
    let suspects = suspects_of(square);
    let is_stray = |leaf: &BoardGame| !expected.keys().any(|&square| allows(leaf, square));
    let strays: Vec<&Rc<BoardGame>> = round.leaves.iter().map(|(_, leaf)| leaf).filter(|leaf| is_stray(leaf)).collect();
    let stray_at = |at: usize| strays.iter().find(|leaf| leaf.frames[round.frame].shown[racer] == Some(at));
    let is_one_cause = short.iter().all(|&other| suspects_of(other).first() == suspects.first());
    let stray = suspects.iter().rev().find_map(|(_, at)| stray_at(*at)).or(strays.first().filter(|_| is_one_cause));
    let (game, kind) = match stray {
        Some(stray) if !suspects.is_empty() => {
            let by_it = paths.iter().filter(|path| path.met.starts_with(&suspects) || path.to.square == square);
            let squares: BTreeSet<usize> = by_it.map(|path| path.to.square).collect();
            (*stray, WrongRoundKind::Lands(squares.into_iter().collect()))
        }
        _ => {
            let kind = WrongRoundKind::Odds { square, expected: expected[&square], measured: measured(square) };
            (strays.first().copied().or(round.leaves.first().map(|(_, leaf)| leaf))?, kind)
        }
    };
    // One that stays where it is has been held up by the square that it stands on, as its own game will show.
    let stays = round.leaves.iter().all(|(_, leaf)| allows(leaf, from.square));
    (!stays).then_some(WrongRound { racer, game: game.clone(), frame: round.frame, from: from.square, suspects, kind })
}
