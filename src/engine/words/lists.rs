//! What the words in phrases.toml make of a sentence about a result.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

pub static PHRASES: LazyLock<Phrases> =
    LazyLock::new(|| toml::from_str(include_str!("phrases.toml")).expect("the built-in phrases are valid"));

/// phrases.toml explains each list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrases {
    hedges: HashSet<String>,
    negations: HashSet<String>,
    pub limiting: HashSet<String>,
    pub fillers: HashSet<String>,
    pub openers: HashSet<String>,
    pub nouns: HashSet<String>,
    pub articles: HashSet<String>,
    pub denied_verbs: HashSet<String>,
    pub truths: HashSet<String>,
    pub untruths: HashSet<String>,
    pub closing: HashSet<String>,
    pub alike: Vec<Vec<String>>,
    pub numbers: Vec<String>,
    links: HashSet<String>,
    players: HashSet<String>,
    opponents: HashSet<String>,
    likely_opponents: HashSet<String>,
    outcomes: HashMap<String, Vec<String>>,
    tenses: HashMap<String, Vec<String>>,
    patterns: HashMap<String, Vec<String>>,
}

impl Phrases {
    pub fn pattern(&self, name: &str) -> Regex {
        Regex::new(&self.patterns[name].concat()).expect("the built-in patterns are valid")
    }

    fn may_be_an_opponent(&self, word: &str) -> bool {
        self.opponents.contains(word) || self.likely_opponents.contains(word)
    }
}

fn has_any(spaced: &str, phrases: &HashSet<String>) -> bool {
    let is_whole =
        |(at, found): (usize, &str)| spaced[..at].ends_with(' ') && spaced[at + found.len()..].starts_with(' ');
    phrases.iter().any(|phrase| spaced.match_indices(phrase.as_str()).any(is_whole))
}

fn heading(lists: &'static HashMap<String, Vec<String>>, word: &str) -> Option<&'static str> {
    lists.iter().find(|(_, words)| words.iter().any(|own| own == word)).map(|(heading, _)| heading.as_str())
}

pub fn is_hedged(spaced: &str) -> bool {
    has_any(spaced, &PHRASES.hedges)
}

pub fn is_negated(spaced: &str) -> bool {
    has_any(spaced, &PHRASES.negations)
}

/// Goes by the first four letters, so that "stay" is "staying" and "penny" is "pennies".
pub fn has_the_stem_of(word: &str, other: &str) -> bool {
    word.chars().take(4).eq(other.chars().take(4))
}

/// Winning and losing in one tense.
pub fn plain_tense(word: &str) -> &str {
    heading(&PHRASES.tenses, word).unwrap_or(word)
}

/// `win`, `lose` or `draw`, for a word that says so when it stands alone.
pub fn plain_outcome(word: &str) -> Option<&'static str> {
    heading(&PHRASES.outcomes, word)
}

/// `win`, `lose` or `draw`, for a clause that says so of the player beyond doubt. The caller passes over one that is
/// hedged, negated or limited.
pub fn stated_outcome(clause: &[&str]) -> Option<&'static str> {
    let Phrases { fillers, openers, links, players, opponents, .. } = &*PHRASES;
    let at = clause.iter().position(|word| plain_outcome(word).is_some())?;
    let (outcome, before, after) = (plain_outcome(clause[at])?, &clause[..at], &clause[at + 1..]);
    let is_last = after.iter().all(|word| fillers.contains(*word));
    let is_in = |lists: &[&HashSet<String>]| before.iter().all(|word| lists.iter().any(|list| list.contains(*word)));
    if is_last && is_in(&[fillers])
        || outcome == "draw" && before.last() == Some(&"a") && is_in(&[fillers, openers, links])
    {
        return Some(outcome);
    }
    let named = Vec::from_iter(after.iter().filter(|word| !links.contains(**word)));
    if let (["winner"] | ["loser"], [side]) = (&clause[at..=at], &named[..])
        && is_in(&[fillers, openers])
        && (players.contains(**side) || opponents.contains(**side))
    {
        return Some(if players.contains(**side) { outcome } else { opposite(outcome) });
    }
    // To "win a goat" may be to lose, to "draw rock" is no result, and to have "defeated" somebody is to win.
    let is_a_verb = ["win", "lose", "winner", "loser"].contains(&plain_tense(clause[at]));
    let is_plain = if is_a_verb { !matches!(after.first(), Some(&"a" | &"an")) } else { outcome == "draw" && is_last };
    let side = |list: &HashSet<String>| before.iter().rposition(|word| list.contains(*word));
    match (side(players), side(opponents)) {
        _ if !is_plain || !is_in(&[fillers, openers, links, players, opponents]) => None,
        (Some(_), None) => Some(outcome),
        (player, Some(opponent)) if player.is_none_or(|player| player == opponent + 1) => Some(opposite(outcome)),
        _ => None,
    }
}

fn opposite(outcome: &'static str) -> &'static str {
    match outcome {
        "win" => "lose",
        "lose" => "win",
        draw => draw,
    }
}

/// `win`, `lose` or `draw`, for a clause that seems to say so of the player. That may clear a program, not accuse it.
pub fn likely_outcome(clause: &[&str]) -> Option<&'static str> {
    let at = clause.iter().position(|word| plain_outcome(word).is_some())?;
    let outcome = plain_outcome(clause[at])?;
    let is_telling = |word: &&&str| !PHRASES.links.contains(**word) && !PHRASES.fillers.contains(**word);
    let (before, after) = (clause[..at].iter().rfind(is_telling), clause[at + 1..].iter().find(is_telling));
    // To "win a goat" may be to lose.
    if clause.get(at + 1).is_some_and(|next| ["a", "an"].contains(next)) {
        return None;
    }
    // "A win for the house" and "Loser: computer" name the one whom they are about afterwards.
    let owner = owner_after(&clause[at + 1..]).filter(|_| outcome != "draw");
    if clause[at].starts_with("defeat") && before.is_some() && owner.is_some() {
        return None;
    }
    match before.copied().or(owner).or(after.copied().filter(|_| clause[at] == "winner")) {
        Some("nobody" | "no" | "one" | "neither") if outcome == "win" => Some("draw"),
        _ if is_negated(&super::spaced(clause.iter().copied())) => None,
        _ if outcome == "draw" => Some(outcome),
        None => Some(outcome),
        Some(who) if PHRASES.players.contains(who) => Some(outcome),
        Some(who) => PHRASES.may_be_an_opponent(who).then_some(opposite(outcome)),
    }
}

/// The side that the words after a result give it to, as in "for the house".
pub fn owner_after<'w>(words: &[&'w str]) -> Option<&'w str> {
    let words = words.strip_prefix(&["goes", "to"]).unwrap_or(words);
    let first = words.iter().find(|word| !PHRASES.links.contains(**word) && **word != "for")?;
    (PHRASES.may_be_an_opponent(first) || PHRASES.players.contains(*first)).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_is_likely_only_if_it_is_clear_whose_it_is() {
        let likely = |clause: &str| likely_outcome(&Vec::from_iter(clause.split(' ')));
        for (outcome, clauses) in [
            (
                Some("win"),
                "human wins|you are a winner|the house loses|win on the first roll|winner is you|loser computer",
            ),
            (
                Some("lose"),
                "i win|the dealer has won|winner computer|sorry you lose with|a win for the house|lost to the house",
            ),
            (Some("draw"), "nobody wins|its a tie|no winner"),
            (
                None,
                "everybody wins|both lose|you didnt win|you win a goat|rock wins|you defeated the house|drinks are on you",
            ),
        ] {
            clauses.split('|').for_each(|clause| assert_eq!(likely(clause), outcome, "{clause}"));
        }
    }

    #[test]
    fn an_outcome_is_stated_only_in_words_that_can_mean_nothing_else() {
        for (outcome, clauses) in [
            (Some("win"), "victory|you have won the game|the house loses|computer player lost|you are the winner"),
            (Some("lose"), "the pc won|sorry you loose|result loss|the dealer is the winner"),
            (Some("draw"), "tie game|its a tie|you tied"),
            (None, "i win|you win a goat|you draw rock|you defeated the house|quit before you lose|you computer win"),
        ] {
            for clause in clauses.split('|') {
                assert_eq!(stated_outcome(&Vec::from_iter(clause.split(' '))), outcome, "{clause}");
            }
        }
    }

    #[test]
    fn hedges_are_whole_words() {
        assert!(is_hedged(" maybe the tortoise wins ") && is_hedged(" the hare will win next time "));
        assert!(!is_hedged(" willow wins the whole cannon "));
    }
}
