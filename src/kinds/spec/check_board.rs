//! Checks that a board can be read from its picture, and that a round on it comes to an end.

use super::mistake::{Mistake, Mistakes, keys};
use crate::kinds::board::{Board, Reaction, is_filler};

pub fn check(board: &Board, mistakes: &mut Mistakes) {
    mistakes.within(board.squares, 20..=400, "the number of squares", keys!["board", "squares"]);
    mistakes.within(board.specials.len(), 1..=10, "the number of special squares", keys!["board", "specials"]);
    mistakes.within(board.racers.len(), 2..=2, "the number of racers", keys!["board", "racers"]);
    let sizes = 3 * board.specials.len().max(1)..=board.squares;
    if mistakes.within(board.block, sizes, "the length of a block", keys!["board", "block"])
        && !board.squares.is_multiple_of(board.block)
    {
        mistakes.add(Mistake::new("the board must be a whole number of blocks").at(keys!["board", "block"]));
    }
    let mut texts = vec![(board.plain.clone(), keys!["board", "plain"])];
    for (id, special) in &board.specials {
        mistakes.id(id, keys!["board", "specials", id]);
        mistakes.line(&special.name, keys!["board", "specials", id, "name"]);
        texts.push((special.symbol.clone(), keys!["board", "specials", id, "symbol"]));
    }
    let is_a_symbol = |text: &str| text.len() == 2 && text.chars().all(|letter| letter.is_ascii_punctuation());
    for (_, path) in texts.iter().filter(|(text, _)| !is_a_symbol(text)) {
        mistakes.add(Mistake::new("a symbol is two punctuation marks, such as `**`").at(path.clone()));
    }
    for (id, racer) in &board.racers {
        let key = |key: &str| keys!["board", "racers", id, key];
        mistakes.id(id, keys!["board", "racers", id]);
        mistakes.line(&racer.name, key("name"));
        racer.aliases.iter().for_each(|alias| mistakes.line(alias, key("aliases")));
        mistakes.within(racer.top_speed, 2..=8, "the top speed", key("top_speed"));
        if racer.marks.is_empty() || racer.marks.iter().any(|mark| mark.is_empty() || mark.contains(is_filler)) {
            mistakes.add(Mistake::new("a racer needs marks, made of letters or pictures").at(key("marks")));
        }
        texts.extend(racer.marks.iter().map(|mark| (mark.clone(), key("marks"))));
        for (special, reaction) in &racer.reactions {
            let path = keys!["board", "racers", id, "reactions", special];
            mistakes.one_of(special, board.specials.keys(), "special square", path.clone());
            match *reaction {
                Reaction::Move { by: 0, .. } | Reaction::Jump { by: 0, .. } => {
                    mistakes.add(Mistake::new("`by` must not be 0").at(path));
                }
                Reaction::Rest { rounds } => _ = mistakes.within(rounds, 2..=9, "the number of rounds", path),
                _ if reaction.chains() && reaction.goes_back() => {
                    mistakes.add(Mistake::new("a step back cannot have `again`: the chain might never end").at(path));
                }
                _ => {}
            }
        }
    }
    mistakes.distinct(&texts, "look the same on the board");
}
