//! The English that every kind of assignment reads its results by.

mod lists;
mod meanings;
mod split;
mod winners;

pub use lists::{
    PHRASES, has_the_stem_of, is_hedged, is_negated, likely_outcome, owner_after, plain_outcome, plain_tense,
    stated_outcome,
};
pub use meanings::{Meanings, NOTHING, gist, sentences};
pub use split::{Word, letters, plain_apostrophes, resembles, spelling, unsigned, words};
pub use winners::{Verdict, implied_verdict, stated_verdicts};

/// Words as the patterns see them: in lower case, with a space on both sides of each.
pub fn spaced<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    words.into_iter().fold(String::from(" "), |text, word| text + word + " ")
}

/// Declares the regular expression over [`spaced`] words that has this name in phrases.toml.
macro_rules! pattern {
    ($name:ident) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::engine::words::PHRASES.pattern(stringify!($name)));
    };
}
pub(crate) use pattern;
