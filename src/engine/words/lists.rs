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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hedges_are_whole_words() {
        assert!(is_hedged(" maybe the tortoise wins ") && is_hedged(" the hare will win next time "));
        assert!(!is_hedged(" willow wins the whole cannon "));
    }
}
