//! Recognises who is said to have won a race of two.
//!
//! The patterns see one sentence as [`spaced`](super::spaced) words. `R0` and `R1` stand for the racers' names, and
//! `WINS0`, `WINS1` and `TIE` for an assignment's own messages.

use super::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// By racer index.
    Winner(usize),
    Tie,
}

pattern!(WINNER = " WINS([01]) "
    "| R([01]) (?:(?:has|have|is|was|the|our|your|a|just|finally|again|actually|easily|barely|declared|race) )*"
    "(?:wins?|won|winner|victory|victorious|champion|triumphs|prevails|(?:beats?|defeats|defeated)(?: the)?(?: R[01])?) "
    "| (?:winner|champion|victory|win|won)(?: (?:of|the|this|race|is|was|goes|to|for|by|time|default))* R([01]) ");
pattern!(TIE = " (?:TIE|tie|(?:a|in|is|result) draw|dead heat|stalemate|both (?:[a-z]+ )?(?:win|won)) |^ draw $");
pattern!(NOT_A_RESULT = "^[0-9]+ (?:$|R[01] |ties? |times |races |games |of |out )|^(?:breaker|break) ");
pattern!(LOSER = " R([01]) (?:has |is the )?(?:loses|lost|loser) (?:$|the race |to |again )");
pattern!(FINISHER = " R([01]) (?:has |is )?(?:finishe[sd]|(?:c[ao]mes? |g[eo]ts? |made it )?(?:first|home|to the (?:end|finish))"
    "|(?:crosse[sd]|reache[sd]) the (?:finish|end|line))"
    "| congrat[a-z]* (?:to )?(?:the )?R([01]) ");
pattern!(LEVEL = " (?:tied|drew|drawn|no winners?|(?:nobody|no one|neither(?: [a-z]+)?) (?:wins|won)) ");

/// The results that a sentence announces. The caller passes over one that is hedged or asks a question.
pub fn stated_verdicts(sentence: &str) -> Vec<Verdict> {
    let (mut verdicts, mut from) = (Vec::new(), 0);
    while let Some(found) = WINNER.captures_at(sentence, from) {
        let whole = found.get_match();
        let both = ["R0 and", "R1 and"].iter().any(|other| sentence[..whole.start()].ends_with(other));
        if !NOT_A_RESULT.is_match(&sentence[whole.end()..]) {
            verdicts.push(if both { Verdict::Tie } else { Verdict::Winner(racer(&found)) });
        }
        from = whole.end() - 1;
    }
    if let Some(found) = TIE.find(sentence) {
        let denied = [" no", " not", " not a"].iter().any(|word| sentence[..found.start()].ends_with(word));
        verdicts.extend((!denied && !NOT_A_RESULT.is_match(&sentence[found.end()..])).then_some(Verdict::Tie));
    }
    verdicts
}

/// What a sentence such as "They are tied" means, if the race stops there and nothing plainer is said.
pub fn implied_verdict(sentence: &str) -> Option<Verdict> {
    (LOSER.captures(sentence).map(|found| Verdict::Winner(1 - racer(&found))))
        .or_else(|| LEVEL.is_match(sentence).then_some(Verdict::Tie))
        .or_else(|| FINISHER.captures(sentence).map(|found| Verdict::Winner(racer(&found))))
}

fn racer(found: &regex::Captures) -> usize {
    usize::from(found.iter().skip(1).flatten().any(|index| index.as_str() == "1"))
}
