//! The words that change what a sentence about a result means.

use super::pattern;

// A sentence with one of these tells what may happen, or how things stand so far. It announces no result.
pattern!(HEDGE = " (?:if|when|whether|unless|until|otherwise|else|in case|will|would|could|might|may|maybe|perhaps|can"
    "|should|must|next time|who|whoever|guess|bet|predict|hope|lets|almost|nearly|currently|yet|still|so far|for now"
    "|right now|at the moment|usually|always|first to|first one|to win|means) ");
pattern!(NEGATION = " (?:not|never|no|nothing|nobody|neither|false|didnt|dont|doesnt|cant|cannot|wont|isnt|hasnt) ");

const WINS: [&str; 7] = ["win", "wins", "won", "winner", "victory", "victorious", "champion"];
const LOSSES: [&str; 7] = ["lose", "loses", "lost", "loser", "loss", "defeat", "defeated"];
const DRAWS: [&str; 5] = ["draw", "drawn", "tie", "tied", "stalemate"];

/// Beside a phrase, these make it a part of a rule or of a count: "to win", "you win or lose", "you won two times".
pub const LIMITING: [&str; 6] = ["or", "to", "next", "did", "had", "times"];
/// These may stand beside a result of one word.
pub const FILLERS: [&str; 6] = ["result", "outcome", "verdict", "status", "game", "round"];

/// Only these may stand before a phrase that is to be held against a program. "Quit before you lose" is no result.
pub const OPENERS: [&str; 12] =
    ["the", "it", "its", "is", "was", "this", "that", "oh", "sorry", "yay", "congratulations", "congrats"];
/// Who a result may be about, in a game of one player.
const PLAYERS: [&str; 8] = ["you", "youve", "youre", "player", "user", "human", "shooter", "u"];
const OPPONENTS: [&str; 9] = ["i", "computer", "cpu", "house", "dealer", "casino", "bank", "opponent", "machine"];
/// These may stand between who it is about and the result.
const LINKS: [&str; 9] = ["a", "the", "is", "are", "has", "have", "just", "big", "sorry"];

pub fn is_hedged(spaced: &str) -> bool {
    HEDGE.is_match(spaced)
}

pub fn is_negated(spaced: &str) -> bool {
    NEGATION.is_match(spaced)
}

/// Winning and losing in one tense.
pub fn plain_tense(word: &str) -> &str {
    match word {
        "wins" | "won" => "win",
        "loses" | "lost" => "lose",
        other => other,
    }
}

/// `win`, `lose` or `draw`, for a word that says so when it stands alone.
pub fn plain_outcome(word: &str) -> Option<&'static str> {
    [&WINS[..], &LOSSES, &DRAWS].into_iter().find(|words| words.contains(&word)).map(|words| words[0])
}

/// `win`, `lose` or `draw`, for a clause that seems to say so of the player. That may clear a program, not accuse it.
pub fn likely_outcome(clause: &[&str]) -> Option<&'static str> {
    let at = clause.iter().position(|word| plain_outcome(word).is_some())?;
    let outcome = plain_outcome(clause[at])?;
    let is_telling = |word: &&&str| !LINKS.contains(word) && !FILLERS.contains(word);
    let (before, after) = (clause[..at].iter().rfind(is_telling), clause[at + 1..].iter().find(is_telling));
    // To "win a goat" may be to lose.
    if clause.get(at + 1).is_some_and(|next| ["a", "an"].contains(next)) {
        return None;
    }
    let opposite = if outcome == "win" { "lose" } else { "win" };
    match before.or(after.filter(|_| clause[at] == "winner")).copied() {
        Some("nobody" | "no" | "one" | "neither") if outcome == "win" => Some("draw"),
        _ if is_negated(&super::spaced(clause.iter().copied())) => None,
        _ if outcome == "draw" => Some(outcome),
        None => Some(outcome),
        Some(who) if PLAYERS.contains(&who) => Some(outcome),
        Some(who) => OPPONENTS.contains(&who).then_some(opposite),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_is_likely_only_if_it_is_clear_whose_it_is() {
        let likely = |clause: &str| likely_outcome(&Vec::from_iter(clause.split(' ')));
        for (outcome, clauses) in [
            (Some("win"), "human wins|you are a winner|the house loses|win on the first roll|winner is you"),
            (Some("lose"), "i win|the dealer has won|winner computer|sorry you lose with"),
            (Some("draw"), "nobody wins|its a tie|no winner"),
            (None, "everybody wins|both lose|you didnt win|you win a goat|rock wins|drinks are on you"),
        ] {
            clauses.split('|').for_each(|clause| assert_eq!(likely(clause), outcome, "{clause}"));
        }
    }

    #[test]
    fn hedges_are_whole_words() {
        assert!(is_hedged(" maybe the tortoise wins ") && is_hedged(" the hare will win next time "));
        assert!(!is_hedged(" willow wins the whole cannon "));
    }
}
