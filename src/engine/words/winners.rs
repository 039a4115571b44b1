//! Recognises who is said to have won a race of two.

use super::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// By racer index.
    Winner(usize),
    Tie,
}

pattern!(WINNER);
pattern!(DENIAL);
pattern!(PASSIVE);
pattern!(TIE);
pattern!(NOT_A_RESULT);
pattern!(LOSER);
pattern!(FINISHER);
pattern!(LEVEL);

/// The results that a sentence announces. The caller passes over one that is hedged or asks a question.
pub fn stated_verdicts(sentence: &str) -> Vec<Verdict> {
    let (mut verdicts, mut from) = (Vec::new(), 0);
    while let Some(found) = WINNER.captures_at(sentence, from) {
        let whole = found.get_match();
        let (before, named) = (&sentence[..whole.start()], racer(&found));
        if DENIAL.is_match(before) {
            from = whole.start() + 1;
            continue;
        }
        let both = ["R0 and", "R1 and"].iter().any(|other| before.ends_with(other));
        let winner = if PASSIVE.is_match(whole.as_str()) { 1 - named } else { named };
        if !NOT_A_RESULT.is_match(&sentence[whole.end()..]) {
            verdicts.push(if both { Verdict::Tie } else { Verdict::Winner(winner) });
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
