//! Takes a program's games through the checks, causes first.

use std::rc::Rc;

use super::PRESSES;
use super::effects::WrongRound;
use super::game::BoardGame;
use super::model::{RoundModel, RuleReading, fair_die};
use super::rolls::DieVerdict;
use super::rules::{BOARD_DRAWING, BOARD_FINISH, BOARD_LAYOUT, BOARD_ROLL, BOARD_WINNER, RULES, SQUARE_EFFECT};
use super::spec::Board;
use super::steering::BoardLab;
use super::trail::{Departure, FollowedGame, follow, vanishes};
use crate::core::Place;
use crate::engine::runner::{EXCERPT_LINES, Result, RunPlan, Transcript};
use crate::engine::verdict::{Claim, Scorecard};
use crate::engine::words::Meanings;
use crate::kinds::whole_run;

const LONGEST_EXCERPT: usize = 50;
const CLOSE_FINISHES: usize = 2;
/// More games are played, up to so many, until both racers have such a chance to come home in one round.
const MOST_GAMES: usize = 400;
const LIKELY_ENOUGH: f64 = 0.02;

pub struct BoardGrader<'t, 'a, 's> {
    pub spec: &'t Board,
    pub means: &'t Meanings,
    pub tolerance: f64,
    pub lab: BoardLab<'t, 'a>,
    pub card: &'t mut Scorecard<'s>,
}

impl BoardGrader<'_, '_, '_> {
    /// Returns the runs that were steered.
    pub fn judge(&mut self, transcripts: &[Rc<Transcript>]) -> Result<Vec<Rc<Transcript>>> {
        let games =
            transcripts.iter().map(|transcript| self.lab.game(transcript.plan.clone())).collect::<Result<Vec<_>>>()?;
        if let Some(reason) = self.illegibility(&games) {
            self.card.unknown(RULES, &reason);
            return Ok(Vec::new());
        }
        let games: Vec<Rc<BoardGame>> = games.into_iter().filter(|game| !game.frames.is_empty()).collect();
        let moves = [&BOARD_ROLL, &SQUARE_EFFECT, &BOARD_FINISH, &BOARD_WINNER];
        if !self.check_pictures(&games)? {
            self.card.unknown(&moves, "The race cannot be followed until its boards are drawn rightly.");
            self.card.hidden_by(&[&BOARD_DRAWING], &[&BOARD_LAYOUT]);
            return Ok(Vec::new());
        }
        self.check_layout(&games)?;
        let mut dice = [0, 1].map(|racer| fair_die(self.spec.racers[racer].top_speed));
        let (models, followed) = self.best_fit(&games, &dice);
        self.check_omissions(&followed)?;
        let rounds: usize = followed.iter().map(|(_, trail)| trail.states.len().saturating_sub(1)).sum();
        let strays = |racer: usize| {
            let all = followed.iter().flat_map(|(_, trail)| &trail.strays);
            all.filter(|stray| matches!(stray, Departure::Move { racer: own, .. } if *own == racer)).count()
        };
        // Without Enter to mark the rounds, a board may stand for a single move.
        let most_strays = if games[0].waits() { rounds * 2 / 5 } else { rounds / 5 };
        if rounds < games.len() || strays(0).min(strays(1)) > most_strays {
            self.card.unknown(&moves, "The racers cannot be followed from one board to the next.");
            return Ok(Vec::new());
        }
        let found = [self.check_die(&followed, &models[0])?, self.check_die(&followed, &models[1])?];
        if let [Some(first), Some(second)] = found.each_ref().map(DieVerdict::witness) {
            self.card.holds(&[&BOARD_ROLL], first.and(second));
        }
        // All else is judged by the steps that a racer should take together with those that it does.
        for (die, found) in dice.iter_mut().zip(&found) {
            let DieVerdict::Wrong(steps) = found else { continue };
            let new: Vec<_> = steps.iter().filter(|step| die.iter().all(|(own, _)| own != *step)).collect();
            die.extend(new.into_iter().take(8).map(|&step| (step, 0.0)));
        }
        let (models, mut followed) = self.best_fit(&games, &dice);
        let is_exact = found.each_ref().map(|die| matches!(die, DieVerdict::Fair(_)));
        let mut steered = self.steer(&followed, &models, is_exact)?;
        self.replay_close_finishes(&mut followed, &models)?;
        // A racer that is not drawn would seem to have gone astray.
        let is_hidden = [0, 1].map(|racer| vanishes(&followed, racer));
        for (game, trail) in &followed {
            if let Some(&Departure::Move { racer, frame }) =
                trail.strays.iter().find(|stray| **stray != Departure::Undrawn { frame: 0 })
            {
                steered.slips.push(WrongRound::of_stray(game, trail, &models[racer], frame));
            }
        }
        // A racer that vanishes may have been anywhere while it was not drawn.
        let is_drawn = |slip: &WrongRound| {
            let frames = slip.game.frames.get(slip.frame - 1..=slip.frame);
            frames.is_some_and(|frames| frames.iter().all(|frame| frame.shown[slip.racer].is_some()))
        };
        steered.slips.retain(|slip| !is_hidden[slip.racer] || (is_drawn(slip) && !slip.is_of_odds()));
        let has_slips = !steered.slips.is_empty();
        if !has_slips && self.has_met_all(&followed, &models, &steered.met) {
            self.card.holds(&[&SQUARE_EFFECT], games[0].transcript.grounds.clone());
        }
        self.blame(steered.slips, &followed, found.each_ref().map(|die| matches!(die, DieVerdict::Wrong(_))))?;
        // With no last board, a wrong move cannot be told from a wrong ending.
        followed.retain(|(game, _)| {
            !has_slips || game.frames.last().is_some_and(|last| last.dice == game.transcript.dice.len())
        });
        self.check_finish(&followed)?;
        self.check_winner(&followed)?;
        if !transcripts.iter().any(|transcript| transcript.came_to_an_end()) {
            self.card.unknown(&[&BOARD_WINNER], "No race came to an end.");
        }
        self.card.hidden_by(&[&BOARD_DRAWING, &BOARD_LAYOUT, &BOARD_ROLL, &SQUARE_EFFECT, &BOARD_FINISH], &moves);
        if self.card.all_hold(&[whole_run::RULES, RULES].concat()) {
            self.card.note(extent(games.len(), steered.rounds, is_exact));
        }
        let finishes = followed.iter().map(|(game, _)| game);
        Ok(steered.games.iter().chain(finishes).map(|game| game.transcript.clone()).collect())
    }

    fn illegibility(&self, games: &[Rc<BoardGame>]) -> Option<String> {
        let Board { squares, plain, .. } = self.spec;
        let unread: Vec<_> = games.iter().filter_map(|game| Some(&game.transcript.lines[game.unread?].text)).collect();
        let frames = || games.iter().flat_map(|game| &game.frames);
        let unseen = (0..2).find(|&racer| frames().all(|frame| frame.shown[racer].is_none()));
        if frames().next().is_none() {
            Some(format!("No board of {squares} squares, with {plain} for a plain one, could be read."))
        } else if unread.len() > games.len() * 3 / 4 {
            let start: String = unread[0].trim().chars().take(60).collect();
            Some(format!("The line that begins \"{start}\" could not be read as a part of the board."))
        } else {
            let racer = &self.spec.racers[unseen?];
            let marks = racer.marks.iter().take(4).cloned().collect::<Vec<_>>().join(", ");
            Some(format!("No board has a mark for the {}, such as {marks}.", racer.name))
        }
    }

    /// Under the readings of the rules that leave the least unexplained.
    fn best_fit<'m>(
        &self,
        games: &[Rc<BoardGame>],
        dice: &'m [Vec<(i64, f64)>; 2],
    ) -> ([RoundModel<'m>; 2], Vec<(Rc<BoardGame>, FollowedGame)>)
    where
        Self: 'm,
    {
        let fit = |reading| {
            let models = [0, 1].map(|racer| RoundModel { spec: self.spec, reading, racer, die: &dice[racer] });
            (models, Vec::from_iter(games.iter().map(|game| (game.clone(), follow(game, &models)))))
        };
        let strays = |followed: &[(Rc<BoardGame>, FollowedGame)]| {
            followed.iter().map(|(_, trail)| trail.strays.len()).sum::<usize>()
        };
        RuleReading::all().map(fit).min_by_key(|(_, followed)| strays(followed)).expect("there are readings")
    }

    /// Few random games have both racers come home at once, so the rounds where that is likeliest are listed.
    fn replay_close_finishes(
        &mut self,
        followed: &mut Vec<(Rc<BoardGame>, FollowedGame)>,
        models: &[RoundModel; 2],
    ) -> Result<()> {
        let mut close = Vec::from_iter(followed.iter().flat_map(|(game, trail)| close_rounds(game, trail, models)));
        for seed in followed.len()..MOST_GAMES {
            if close.iter().any(|(both, ..)| *both >= LIKELY_ENOUGH) {
                break;
            }
            let game = self.lab.game(RunPlan::seeded(PRESSES, seed as u64))?;
            if !game.frames.is_empty() && game.picture_fault.is_none() {
                close.extend(close_rounds(&game, &follow(&game, models), models));
            }
        }
        close.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, game, frame) in close.iter().take(CLOSE_FINISHES) {
            for (_, leaf) in self.lab.round_with(PRESSES, game, *frame)?.into_iter().flat_map(|round| round.leaves) {
                followed.push((leaf.clone(), follow(&leaf, models)));
            }
        }
        Ok(())
    }

    /// Rests the claim on a game, with that game's lines up to `line`, and its last two boards whole.
    pub fn file(&mut self, claim: Claim, scenario: &str, game: &BoardGame, line: usize) -> Result<()> {
        let end = game.transcript.lines.len().min(line + 1);
        let boards = game.frames.iter().rev().filter(|frame| frame.lines[0] < end).take(2);
        let first = boards.map(|frame| frame.lines[0]).filter(|first| end - first <= LONGEST_EXCERPT).min();
        let start = end.saturating_sub(EXCERPT_LINES).min(first.unwrap_or(end));
        self.card.file(self.lab.player.show_lines(claim, scenario, &game.transcript, start..end)?);
        Ok(())
    }

    pub fn printer(&self, game: &BoardGame, line: usize) -> Option<Place> {
        self.lab.player.place(game.transcript.lines.get(line)?.site)
    }

    pub fn first_die(&self, game: &BoardGame) -> Option<Place> {
        self.lab.player.place(game.transcript.dice.first()?.0.site)
    }

    pub fn racer_id(&self, racer: usize) -> &str {
        self.spec.racers.get_index(racer).map_or("", |(id, _)| id)
    }
}

/// The rounds in which both racers may come home: the chance of that, and the frame that the round leads to.
fn close_rounds(
    game: &Rc<BoardGame>,
    trail: &FollowedGame,
    models: &[RoundModel; 2],
) -> Vec<(f64, Rc<BoardGame>, usize)> {
    let mut close = Vec::new();
    for (states, frame) in trail.states.iter().zip(1..) {
        let home = |racer: usize| {
            let running = states[racer].iter().take(1).filter(|state| state.square < game.board.len());
            let paths = running.flat_map(|state| models[racer].round(&game.board, *state));
            paths.filter(|path| path.to.square == game.board.len()).map(|path| path.chance).sum::<f64>()
        };
        let both = home(0) * home(1);
        close.extend((both > 0.0).then(|| (both, game.clone(), frame)));
    }
    close
}

fn extent(games: usize, rounds: usize, is_exact: [bool; 2]) -> String {
    let followed = format!("Every round of {games} random games follows the rules");
    match is_exact {
        [true, true] => format!(
            "{followed}. In {rounds} rounds, chosen for their special squares, every fall of the dice was listed and \
             has the right odds."
        ),
        _ => format!("{followed}. The dice of a round could not be listed, so the rolls were only counted."),
    }
}
