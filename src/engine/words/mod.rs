//! The English that every kind of assignment reads its results by.

mod lists;
mod split;
mod winners;

pub use lists::{FILLERS, LIMITING, OPENERS, is_hedged, is_negated, likely_outcome, plain_outcome, plain_tense};
pub use split::{Word, letters, plain_apostrophes, resembles, spelling, unsigned, words};
pub use winners::{Verdict, implied_verdict, stated_verdicts};

/// Words as the patterns see them: in lower case, with a space on both sides of each.
pub fn spaced<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    words.into_iter().fold(String::from(" "), |text, word| text + word + " ")
}

/// Declares a regular expression over [`spaced`] words.
macro_rules! pattern {
    ($name:ident = $($part:literal)+) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(concat!($($part),+)).expect("a valid pattern"));
    };
}
pub(crate) use pattern;
