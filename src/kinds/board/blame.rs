//! Charges each kind of special square once, for the simplest round in which it went wrong.

use std::collections::HashSet;
use std::rc::Rc;

use super::BoardGrader;
use super::effects::{WrongRound, WrongRoundKind};
use super::game::BoardGame;
use super::model::RacerState;
use super::rules::{BOARD_ROLL, SQUARE_EFFECT};
use super::trail::{Departure, FollowedGame};
use crate::core::prose::{listed, percents};
use crate::core::{Place, Value};
use crate::engine::contrast::Contrast;
use crate::engine::probe::Passage;
use crate::engine::runner::Result;
use crate::engine::verdict::Rule;

const TRACED_GAMES: usize = 12;

impl BoardGrader<'_, '_, '_> {
    /// A round that a square already charged may explain is an echo. So is any odd step of a racer with a wrong die.
    pub fn blame(
        &mut self,
        mut slips: Vec<WrongRound>,
        followed: &[(Rc<BoardGame>, FollowedGame)],
        has_wrong_die: [bool; 2],
    ) -> Result<()> {
        let rank = |slip: &WrongRound| match slip.kind {
            WrongRoundKind::Lands(_) | WrongRoundKind::Rests | WrongRoundKind::DoesNotRest => 0,
            WrongRoundKind::Odds { .. } => 1,
            WrongRoundKind::Ends(_) => 2,
        };
        slips.sort_by_key(|slip| (slip.suspects.is_empty(), slip.suspects.len(), rank(slip), slip.frame));
        let mut charged = HashSet::new();
        for simplest in &slips {
            let alike = slips.iter().filter(|slip| slip.suspect() == simplest.suspect());
            let slip = alike.min_by_key(|slip| rank(slip)).unwrap_or(simplest);
            let line = slip.game.frames.get(slip.frame).map_or(slip.game.length, |frame| frame.lines[1]);
            let message = self.tell(slip);
            let charge = |rule: &'static Rule| rule.claim(slip.game.transcript.grounds.clone(), &message);
            match slip.suspect() {
                None if has_wrong_die[slip.racer] || !charged.is_empty() => {}
                None => return self.file(charge(&BOARD_ROLL), "wrong-step", &slip.game, line),
                Some(_) if simplest.suspects.iter().any(|(special, _)| charged.contains(special)) => {}
                Some(special) => {
                    charged.insert(special);
                    let id = self.spec.specials.get_index(special).map_or("", |(id, _)| id);
                    let claim = charge(&SQUARE_EFFECT).hint(self.rule_of(slip.racer, special));
                    // The line that tells of the square is most likely next to the one that acts on it.
                    let round = slip.game.frames[slip.frame - 1].lines[1] + 1..line;
                    let tells = round.rev().find(|&at| slip.game.transcript.lines[at].text.to_lowercase().contains(id));
                    let near = tells.and_then(|at| self.printer(&slip.game, at));
                    let mut claim = claim.at(self.never_right(slip, followed)?).near(near);
                    let shown = slip.game.frames.get(slip.frame).and_then(|frame| frame.shown[slip.racer]);
                    if let (WrongRoundKind::Lands(squares), Some(shown)) = (&slip.kind, shown)
                        && let [square] = squares[..]
                    {
                        claim = claim.compare(Value::Number(square as i64), Value::Number(shown as i64));
                    }
                    self.file(claim, &format!("{}-on-{id}", self.racer_id(slip.racer)), &slip.game, line)?;
                }
            }
        }
        Ok(())
    }

    /// The code that the wrong round passes, and no round that is known to be right.
    fn never_right(&mut self, slip: &WrongRound, followed: &[(Rc<BoardGame>, FollowedGame)]) -> Result<Option<Place>> {
        let mut contrast = Contrast::new(self.lab.player.runner.program);
        let mut before = |game: &BoardGame, frames: [usize; 2]| -> Result<Vec<Passage>> {
            let end =
                |frame: usize| game.frames.get(frame).map_or(usize::MAX, |own| game.transcript.lines[own.lines[1]].end);
            let mut passages = self.lab.player.trace(&game.transcript.plan)?.map(|run| run.trace).unwrap_or_default();
            passages.retain(|passage| (end(frames[0])..end(frames[1])).contains(&passage.offset));
            Ok(passages)
        };
        for (game, trail) in followed.iter().take(TRACED_GAMES).filter(|(_, trail)| !trail.states.is_empty()) {
            // A wrong move may pass for another roll, so a game counts only until the racer stands near such a square.
            let is_near = |states: &[Vec<RacerState>; 2]| {
                let reach = self.spec.racers[slip.racer].top_speed;
                let mut ahead =
                    states[slip.racer].iter().flat_map(|state| game.board.iter().skip(state.square).take(reach + 1));
                ahead.any(|special| *special == slip.suspect())
            };
            let first_stray = trail.strays.iter().find_map(|stray| match stray {
                Departure::Move { frame, .. } => Some(*frame),
                _ => None,
            });
            let rounds = trail.states.len().min(first_stray.unwrap_or(usize::MAX)).min(game.frames.len()) - 1;
            let passages = before(game, [0, rounds])?;
            let end = |frame: usize| game.transcript.lines[game.frames[frame].lines[1]].end;
            for round in (0..rounds).filter(|&round| !is_near(&trail.states[round])) {
                let [from, to] =
                    [round, round + 1].map(|frame| passages.partition_point(|own| own.offset < end(frame)));
                contrast.add_sound(&passages[from..to]);
            }
        }
        let faulty = before(&slip.game, [slip.frame - 1, slip.frame])?;
        Ok(contrast.never_right(&faulty).map(|branch| contrast.effect_of(branch, &faulty)))
    }

    fn tell(&self, slip: &WrongRound) -> String {
        let (name, from, round) = (&self.spec.racers[slip.racer].name, slip.from, slip.frame);
        let place = |square: usize| if square == self.spec.squares { "home".to_owned() } else { square.to_string() };
        let places = |squares: &[usize]| listed(&Vec::from_iter(squares.iter().map(|&square| place(square))), "or");
        let met =
            slip.suspects.iter().map(|&(special, at)| format!("the {} on {at}", self.spec.specials[special].name));
        let met: Vec<String> = met.collect();
        let frame = slip.game.frames.get(slip.frame);
        let yours = match frame.map(|frame| (frame.shown[slip.racer], frame.shown[1 - slip.racer])) {
            Some((Some(square), _)) => format!("yours is at {square}"),
            _ => "yours is not to be seen there".to_owned(),
        };
        let near = if met.is_empty() { "no special square".to_owned() } else { listed(&met, "and") };
        match &slip.kind {
            WrongRoundKind::Lands(squares) => format!(
                "In round {round} the {name} lands on {}, and should end at {}; {yours}",
                met.join(" and then "),
                places(squares)
            ),
            WrongRoundKind::Ends(squares) => format!(
                "In round {round} the {name} starts at {from}, with {near} in reach, and should end at {}; {yours}",
                places(squares)
            ),
            WrongRoundKind::Odds { square, expected, measured } => {
                let [expected, actual] = percents(*expected, *measured);
                let square = place(*square);
                format!(
                    "From {from}, by way of {near}, the {name} ends at {square} in {actual} of rounds; expected {expected}"
                )
            }
            WrongRoundKind::Rests => {
                format!("In round {round} the {name} should move on from {near}; yours stays there")
            }
            WrongRoundKind::DoesNotRest => format!("In round {round} the {name} should still rest at {near}; {yours}"),
        }
    }

    fn rule_of(&self, racer: usize, special: usize) -> String {
        let (name, square) = (&self.spec.racers[racer].name, &self.spec.specials[special]);
        let Some(reaction) = self.spec.reaction(racer, special) else {
            return format!("A {} does nothing to the {name}.", square.name);
        };
        let then = match reaction {
            super::spec::Reaction::Rest { .. } => "The round of landing may count as the first.",
            _ if reaction.chains() => "The square that it ends on takes effect too.",
            _ => "The square that it ends on takes no effect.",
        };
        format!("On a {}, the {name} {}. {then}", square.name, reaction.describe(square))
    }
}
