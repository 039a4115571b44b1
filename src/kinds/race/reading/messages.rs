//! Recognises results, timeouts and times in any wording.

use regex::Regex;

use crate::engine::runner::output::without_escapes;
use crate::engine::words::{
    Verdict, Word, implied_verdict, is_hedged, letters, pattern, spaced, spelling, stated_verdicts, unsigned, words,
};
use crate::kinds::race::spec::RaceSpec;

/// What a line says when it is read alone.
#[derive(Debug, Clone, Default)]
pub(super) struct LineMeaning {
    pub verdicts: Vec<Verdict>,
    /// A result only if the race stops here and nothing plainer is said: "They are tied".
    pub implied: Option<Verdict>,
    pub timeout: bool,
    pub elapsed: Option<i64>,
    /// The number in a line such as "Time: 12".
    pub counter: Option<i64>,
    /// The line ends with "the winner is".
    pub winner_follows: bool,
}

pub(super) struct Messages {
    /// The letters of each name and message of the spec, longest first, with the token that stands for it.
    phrases: Vec<(String, &'static str)>,
    /// The letters before and after the number.
    elapsed: Option<(String, String)>,
    header: Option<(String, String)>,
}

pattern!(TIMEOUT);
pattern!(LIMIT_STATED);
pattern!(LIMIT_MET);
pattern!(ELAPSED);
pattern!(TIMED);
pattern!(COUNTER);

impl Messages {
    pub fn new(spec: &RaceSpec) -> Self {
        let mut phrases = vec![(letters(&spec.output.tie), "TIE")];
        phrases.extend(spec.output.timeout.iter().map(|text| (letters(text), "TIMEOUT")));
        // The banner announces nothing, whatever words it has.
        phrases.extend(spec.output.banner.iter().map(|text| (letters(text), "BANNER")));
        for (racer, (name, wins)) in spec.racers.values().zip([("R0", "WINS0"), ("R1", "WINS1")]) {
            phrases.push((letters(&racer.wins), wins));
            phrases.extend(racer.aliases.iter().chain([&racer.name]).map(|text| (letters(text), name)));
        }
        // A message may be broken after its first sentence.
        for (index, (racer, wins)) in spec.racers.values().zip(["WINS0", "WINS1"]).enumerate() {
            let opening = letters(racer.wins.split(['.', '!', '?']).next().unwrap_or_default());
            let ambiguous = letters(&spec.racer(1 - index).wins).contains(&opening)
                || phrases.iter().any(|(text, _)| text.ends_with(&opening))
                || opening.ends_with("wins");
            if !ambiguous && opening.len() > 8 {
                phrases.push((opening, wins));
            }
        }
        phrases.retain(|(text, _)| !text.is_empty());
        phrases.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        let around_ticks = |template: &Option<String>| {
            let (before, after) = template.as_ref()?.split_once("{ticks}")?;
            Some((letters(before), letters(after)))
        };
        Self { phrases, elapsed: around_ticks(&spec.output.elapsed), header: around_ticks(&spec.output.header) }
    }

    pub fn read(&self, text: &str) -> LineMeaning {
        let mut said = LineMeaning::default();
        let words = words(text);
        if let Some((number, true)) = number_between(&words, self.header.as_ref()) {
            said.counter = Some(number);
            return said;
        }
        for sentence in self.tokens(&words).split_inclusive(|word| word.stop.is_some()) {
            let text = spaced(sentence.iter().map(|word| word.text.as_str()));
            if sentence.last().is_some_and(|word| word.stop != Some('?')) && !is_hedged(&text) {
                said.hear(&text);
            }
        }
        said.elapsed = number_between(&words, self.elapsed.as_ref()).map(|(number, _)| number).or(said.elapsed);
        said.elapsed = said.elapsed.map(|time| if unsigned(text) == text { time } else { -time });
        said
    }

    fn tokens(&self, mut words: &[Word]) -> Vec<Word> {
        let mut tokens = Vec::new();
        while let Some(first) = words.first() {
            let known = self.phrases.iter().find_map(|(text, token)| Some((spelling(words, text)?, *token)));
            let (count, text) = known.unwrap_or((1, &first.text));
            tokens.push(Word { text: text.to_owned(), stop: words[count - 1].stop });
            words = &words[count..];
        }
        tokens
    }
}

impl LineMeaning {
    fn hear(&mut self, sentence: &str) {
        stated_verdicts(sentence).into_iter().for_each(|verdict| self.announce(verdict));
        self.implied = self.implied.or_else(|| implied_verdict(sentence));
        let stated = LIMIT_STATED.is_match(sentence) && !LIMIT_MET.is_match(sentence);
        self.timeout |= TIMEOUT.is_match(sentence) && !stated;
        // "The hare naps for 2 seconds" gives no time of the race.
        let remark =
            sentence.contains(" R") && self.verdicts.is_empty() && self.implied.is_none() && !TIMED.is_match(sentence);
        self.elapsed = self.elapsed.or_else(|| first_number(&ELAPSED, sentence).filter(|_| !remark));
        self.counter = self.counter.or_else(|| first_number(&COUNTER, sentence));
        self.winner_follows = sentence.ends_with(" winner is ") || sentence == " winner ";
    }

    fn announce(&mut self, verdict: Verdict) {
        if !self.verdicts.contains(&verdict) {
            self.verdicts.push(verdict);
        }
    }
}

fn first_number(pattern: &Regex, sentence: &str) -> Option<i64> {
    pattern.captures(sentence)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

/// The number that stands between a template's words, and whether there is nothing else.
fn number_between(words: &[Word], template: Option<&(String, String)>) -> Option<(i64, bool)> {
    let (before, after) = template?;
    let spelt = |words: &[Word], text: &str| if text.is_empty() { Some(0) } else { spelling(words, text) };
    (0..words.len()).find_map(|start| {
        let at = start + spelt(&words[start..], before)?;
        let number = words.get(at)?.text.parse().ok()?;
        let end = at + 1 + spelt(&words[at + 1..], after)?;
        Some((number, start == 0 && end == words.len()))
    })
}

/// Whether the last line of `output` offers another race, so that it should be answered "no" rather than Enter.
pub fn asks_to_play_again(output: &str) -> bool {
    pattern!(AGAIN);
    pattern!(ASKS);
    let last = output.lines().rev().map(without_escapes).filter(|line| !line.trim().is_empty()).take(2);
    let mut last: Vec<_> = last.collect();
    // The choices may stand on a line of their own, below the question.
    if last.first().is_some_and(|line| words(line).len() > 8 || line.contains('?')) {
        last.truncate(1);
    }
    last.reverse();
    let text = last.join(" ");
    let sentence = spaced(words(&text).iter().map(|word| word.text.as_str()));
    let offers = AGAIN.is_match(&sentence) && !sentence.contains(" to start ") && !sentence.contains(" to begin ");
    offers && (text.contains('?') || ASKS.is_match(&sentence))
}
