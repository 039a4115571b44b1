//! What a waiting program asks, and what to type.

use crate::engine::words::words;
use crate::kinds::race::reading::asks_to_play_again;

pub const ENTER: &str = "";

pub struct Prompt {
    pub text: String,
    /// Whether, after a result, it offers another race or a way out.
    pub offers_replay: bool,
    /// What to try, likeliest first.
    answers: [&'static str; 3],
}

impl Prompt {
    /// The prompt that `output` ends with, if its last words may be one.
    pub fn ending(output: &str) -> Option<Self> {
        let line = output.trim_end().rsplit(['\n', '\r']).next()?.trim();
        let words = words(line);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.text.as_str()));
        let offers_replay = asks_to_play_again(output);
        let open_line = !output.ends_with(['\n', '\r']) && line.ends_with([':', '>']) && !words.is_empty();
        let answers = if has(&["y", "yes"]) && has(&["n", "no"]) && !has(&["1"]) {
            ["y", "yes", "1"]
        } else if has(&["press", "hit", "ready"]) && !has(&["1"]) {
            [ENTER, "y", "1"]
        } else if has(&["enter", "choose", "choice", "select"]) || line.contains('?') || open_line || offers_replay {
            ["1", "y", ENTER]
        } else {
            return None;
        };
        let offers_replay = offers_replay || answers[0] != ENTER && (open_line || line.contains('?'));
        Some(Self { text: line.to_owned(), offers_replay, answers })
    }

    /// What to type once `tried` answers have been read to no effect.
    pub fn answer(&self, tried: usize) -> &'static str {
        self.answers[tried % self.answers.len()]
    }
}
