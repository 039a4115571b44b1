//! Rules for the wording of the output.

use super::Rule;
use crate::core::Urgency;
use crate::core::Value;
use crate::engine::verdict::Claim;
use crate::engine::verdict::Grounds;
use crate::engine::words::{letters, plain_apostrophes, resembles, unsigned};
use crate::kinds::race::reading::{Line, RaceReader, Verdict};
use crate::kinds::race::spec::RaceSpec;

pub const RULES: &[&Rule] = &[&WORDING, &LINE_MISSING, &WRONG_TIME, &FRAME_MISSING, &FRAME_HEADER, &FRAME_RULER];

pub static WORDING: Rule = Rule {
    id: "wording",
    urgency: Urgency::Wording,
    about: "The shared mark, or a line of the banner, a result, the timeout or the time, differs in its words, case or punctuation. \
            Any apostrophe, spacing, line breaks and extra lines are free, as is `=`, `:` or nothing in the time line.",
    hint: "Compare your text with the assignment's, character by character: capitals and punctuation count.",
};

pub static LINE_MISSING: Rule = Rule {
    id: "line-missing",
    urgency: Urgency::Wording,
    about: "A line of the banner, or the time line, is never printed. A banner that is wholly absent is charged once. \
            A missing result belongs to the rules of the race.",
    hint: "Hold your output next to the assignment's sample, and find the line that yours lacks.",
};

pub static WRONG_TIME: Rule = Rule {
    id: "wrong-time",
    urgency: Urgency::Wording,
    about: "The time that is printed is not the number of ticks in which the racers moved.",
    hint: "Check what your counter starts at, and that it goes up exactly once each time both racers move.",
};

pub static FRAME_MISSING: Rule = Rule {
    id: "frame-missing",
    urgency: Urgency::Wording,
    about: "The start (where the assignment asks for it) or a tick is not drawn. The final position may be left out.",
    hint: "Check when the track is drawn: it should show the start, and then every tick.",
};

pub static FRAME_HEADER: Rule = Rule {
    id: "frame-header",
    urgency: Urgency::Behaviour,
    about: "The numbered line above each frame is missing or has other words.",
    hint: "The assignment's sample numbers each frame on a line above the track.",
};

pub static FRAME_RULER: Rule = Rule {
    id: "frame-ruler",
    urgency: Urgency::Behaviour,
    about: "The line below each frame is missing, or has another character or length.",
    hint: "The assignment's sample has a line as long as the track below each frame.",
};

/// One of the things that a program says when the race is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Verdict(Verdict),
    Timeout,
    Elapsed,
}

impl Message {
    /// The expected text, with `N` for the time; empty if the assignment has no such message.
    pub fn text(self, spec: &RaceSpec) -> String {
        self.template(spec).replace("{ticks}", "N")
    }

    fn template(self, spec: &RaceSpec) -> &str {
        match self {
            Message::Verdict(Verdict::Winner(racer)) => &spec.racer(racer).wins,
            Message::Verdict(Verdict::Tie) => &spec.output.tie,
            Message::Timeout => spec.output.timeout.as_deref().unwrap_or_default(),
            Message::Elapsed => spec.output.elapsed.as_deref().unwrap_or_default(),
        }
    }
}

/// One claim for each wrong or missing line of the banner, with the index of the line at fault.
pub fn banner(spec: &RaceSpec, grounds: &Grounds, before_first_move: &[Line]) -> Vec<(Claim, Option<usize>)> {
    let (lines, banner) = (before_first_move, &spec.output.banner);
    let (said, lacking): (Vec<&String>, Vec<&String>) = banner.iter().partition(|text| says(spec, text, lines, None));
    if said.is_empty() && !banner.is_empty() && banner_line(spec, lines).is_none() {
        let claim =
            LINE_MISSING.claim(grounds.clone(), format!("The banner is never printed; it begins \"{}\"", banner[0]));
        return vec![(
            claim.compare(Value::Lines(banner.clone()), Value::described("nothing like it before the race")),
            None,
        )];
    }
    let fault = |expected: &String| {
        let alike = |at: &usize| !lines[*at].is_track() && resembles(&lines[*at].text, expected);
        let likeness = |at: &usize| strsim::jaro(&letters(&lines[*at].text), &letters(expected));
        match (0..lines.len()).filter(alike).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(at) => (misworded(grounds, expected, expected, lines[at].words()), Some(at)),
            None => {
                let claim = LINE_MISSING.claim(grounds.clone(), format!("The banner lacks the line \"{expected}\""));
                (claim.compare(Value::line(expected), Value::described("no such line before the race")), None)
            }
        }
    };
    lacking.into_iter().map(fault).collect()
}

/// The first line of the banner: in its own letters if any is, or else recognisably.
pub fn banner_line(spec: &RaceSpec, lines: &[Line]) -> Option<usize> {
    let first = |is_like: fn(&str, &str) -> bool| {
        lines.iter().position(|line| line.is_prose() && spec.output.banner.iter().any(|text| is_like(&line.text, text)))
    };
    first(|printed, text| letters(printed).starts_with(&letters(text)))
        .or_else(|| first(|printed, text| letters(printed).contains(&letters(text))))
        .or_else(|| first(resembles))
}

/// Whether `message`, which was recognised in `lines[line]`, has the spec's own words.
pub fn is_exact(spec: &RaceSpec, message: Message, lines: &[Line], line: usize) -> bool {
    let ending = spec.output.tie_may_end_with.as_deref().filter(|_| message == Message::Verdict(Verdict::Tie));
    [""].into_iter()
        .chain(ending)
        .any(|ending| says(spec, &[message.template(spec), ending].concat(), lines, Some(line)))
}

pub fn wording(spec: &RaceSpec, grounds: &Grounds, message: Message, printed: &Line) -> Claim {
    let (template, time) = (message.template(spec), printed.elapsed.map_or("N".into(), |time| time.to_string()));
    misworded(grounds, template, &template.replace("{ticks}", &time), printed.words())
}

/// Notes on the lines above and below the frames of one race.
pub fn frame_notes(spec: &RaceSpec, grounds: &Grounds, lines: &[Line]) -> Vec<Claim> {
    let mut notes = Vec::new();
    if let Some(template) = &spec.output.header {
        let expected = template.replace("{ticks}", "N");
        let headers = || lines.iter().filter(|line| line.header.is_some()).take(8);
        if !headers().any(|line| squeeze(&line.text, true) == squeeze(&template.replace("{ticks}", "0"), true)) {
            notes.push(match headers().next().map(Line::words) {
                Some(text) => FRAME_HEADER
                    .claim(grounds.clone(), format!("The frames are headed \"{text}\"; expected \"{expected}\""))
                    .compare(Value::line(expected), Value::line(text)),
                None => {
                    FRAME_HEADER.claim(grounds.clone(), format!("The frames have no \"{expected}\" line above them"))
                }
            });
        }
    }
    if let Some(dash) = spec.output.ruler {
        let expected = format!("a line of {} \"{dash}\"", spec.race.squares);
        let rulers = || lines.iter().filter(|line| line.ruler).map(|line| line.text.trim());
        if !rulers().any(|text| text.chars().filter(|&c| c == dash).count() as i64 == spec.race.squares) {
            let actual = rulers()
                .next_back()
                .map(|text| format!("a line of {} \"{}\"", text.chars().count(), text.chars().nth(1).unwrap_or(dash)));
            notes.push(match actual {
                Some(actual) => FRAME_RULER
                    .claim(grounds.clone(), format!("Below each frame is {actual}; expected {expected}"))
                    .compare(Value::Described(expected), Value::Described(actual)),
                None => FRAME_RULER.claim(grounds.clone(), format!("The frames do not have {expected} below them")),
            });
        }
    }
    notes
}

pub fn misworded(grounds: &Grounds, template: &str, expected: &str, printed: &str) -> Claim {
    let timed = template.contains("{ticks}");
    let (wanted, got) = (squeeze(expected, timed), squeeze(printed, timed));
    let bare = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let marks = |text: &str| text.matches('!').count();
    let difference = if wanted.to_lowercase() == got.to_lowercase() {
        " (only the capitals differ)".to_owned()
    } else if wanted.replace('!', "") == got.replace('!', "") && marks(&wanted) != marks(&got) {
        format!(" (the number of \"!\" is {}, not {})", marks(&got), marks(&wanted))
    } else if bare(&wanted) == bare(&got) {
        " (only the punctuation differs)".to_owned()
    } else if bare(&wanted).to_lowercase() == bare(&got).to_lowercase() {
        " (the capitals and the punctuation differ)".to_owned()
    } else {
        String::new()
    };
    WORDING
        .claim(grounds.clone(), format!("You print \"{printed}\"; expected \"{expected}\"{difference}"))
        .compare(Value::line(expected), Value::line(printed))
}

/// `text` without what is free: spacing, the kind of apostrophe and, if `timed`, the number and the sign before it.
fn squeeze(text: &str, timed: bool) -> String {
    let mut squeezed = String::new();
    let text = if timed { &unsigned(text) } else { text };
    let mut chars = plain_apostrophes(text).into_iter().filter(|c| !c.is_whitespace()).peekable();
    while let Some(c) = chars.next() {
        let in_number = squeezed.ends_with('0')
            && (c.is_ascii_digit() || matches!(c, ',' | '.') && chars.peek().is_some_and(char::is_ascii_digit));
        if !timed || !(in_number || matches!(c, '=' | ':')) {
            squeezed.push(if timed && c.is_ascii_digit() { '0' } else { c });
        }
    }
    squeezed
}

/// Whether `lines` hold `template` exactly, as a whole, and touching the line `through` if one is given.
fn says(spec: &RaceSpec, template: &str, lines: &[Line], through: Option<usize>) -> bool {
    let timed = template.contains("{ticks}");
    let wanted = squeeze(&template.replace("{ticks}", "0"), timed);
    let near = through.map_or(0..lines.len(), |line| line.saturating_sub(8)..lines.len().min(line + 9));
    let (mut text, mut spans) = (String::new(), Vec::new());
    for at in near {
        let start = text.len();
        text += &squeeze(&lines[at].text, timed);
        spans.push((at, start..text.len()));
    }
    let stands_apart = |start: usize| {
        let end = start + wanted.len();
        let (first, first_span) = spans.iter().find(|(_, span)| span.contains(&start))?;
        let (last, last_span) = spans.iter().find(|(_, span)| span.contains(&(end - 1)))?;
        let (before, after) = (&text[first_span.start..start], &text[end..last_span.end]);
        // Letters that run into the result hide that its line is a track.
        let follows_a_track = lines[*first].is_track()
            || before.len() as i64 * 2 > spec.race.squares && letters(before).len() <= spec.racers.len();
        // In saved output, a prompt shares its line with what follows the answer.
        let opens = before.ends_with(['.', '!', '?', ':', '>', ']', ')']) || follows_a_track || is_apart(spec, before);
        let closes = !after.starts_with(['.', '!', '?', ',', ';', ':'])
            && (wanted.ends_with(['.', '!', '?']) || is_apart(spec, after));
        Some(opens && closes && through.is_none_or(|line| (*first..=*last).contains(&line)))
    };
    wanted.is_empty() || text.match_indices(&wanted).any(|(start, _)| stands_apart(start) == Some(true))
}

/// Whether `squeezed`, which shares a line with a message, is decoration or another message rather than added words.
fn is_apart(spec: &RaceSpec, squeezed: &str) -> bool {
    let text = letters(squeezed);
    let output = &spec.output;
    let results = spec.racers.values().map(|racer| &racer.wins).chain([&output.tie]);
    let mut others = results.chain(&output.banner).chain(&output.timeout).chain(&output.elapsed).chain(&output.header);
    text.is_empty()
        || others.any(|other| {
            let other = letters(other.split("{ticks}").next().unwrap_or_default());
            !other.is_empty() && (text.contains(&other) || other.starts_with(&text) || other.ends_with(&text))
        })
        || RaceReader::new(spec).lines(squeezed).iter().any(Line::announces)
}
