//! What is wrong with a spec, and how it is shown.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::layers::Layer;
use crate::core::error::Error;

const SHOWN: usize = 10;

/// The way to a value: keys, and positions in arrays.
pub type KeyPath = Vec<String>;

macro_rules! keys {
    ($($step:expr),+) => { vec![$($step.to_string()),+] };
}
pub(super) use keys;

pub struct Mistake {
    pub message: String,
    pub help: Option<String>,
    /// The values that together make the mistake. Those in the file nearest to the user are underlined.
    pub paths: Vec<KeyPath>,
    /// Whether the keys are at fault, and not their values.
    pub in_key: bool,
    /// In the offsets that all layers share; see [`Layer::offset`].
    pub spans: Vec<Range<usize>>,
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Mistake { message: message.into(), help: None, paths: Vec::new(), in_key: false, spans: Vec::new() }
    }

    pub fn at(mut self, path: KeyPath) -> Self {
        self.paths.push(path);
        self
    }

    pub fn at_all(mut self, paths: impl IntoIterator<Item = KeyPath>) -> Self {
        self.paths.extend(paths);
        self
    }

    pub fn at_key(self, path: KeyPath) -> Self {
        Mistake { in_key: true, ..self.at(path) }
    }

    pub fn at_span(mut self, span: Range<usize>) -> Self {
        self.spans.push(span);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Mistake { help: Some(help.into()), ..self }
    }

    /// Offers the choice that `found` is nearest to, or else all of them if they are few.
    pub fn suggest<'a>(self, found: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        let choices: Vec<&str> = choices.into_iter().collect();
        match nearest(found, choices.iter().copied()) {
            Some(choice) => self.help(format!("did you mean `{choice}`?")),
            None if (1..=20).contains(&choices.len()) => self.help(format!("choose from `{}`", choices.join("`, `"))),
            None => self,
        }
    }

    fn render(&self, layers: &[Layer]) -> String {
        let holds =
            |layer: &Layer, span: &Range<usize>| (layer.offset..=layer.offset + layer.text.len()).contains(&span.start);
        let layer = layers.iter().find(|layer| self.spans.iter().any(|span| holds(layer, span)));
        let snippet = layer.map(|layer| {
            let spans = self.spans.iter().filter(|span| holds(layer, span));
            let marks =
                spans.map(|span| AnnotationKind::Primary.span(span.start - layer.offset..span.end - layer.offset));
            Snippet::source(&layer.text).path(&layer.label).annotations(marks)
        });
        let title =
            if layer.is_some() { self.message.clone() } else { format!("{}: {}", layers[0].label, self.message) };
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        Renderer::plain().render(&[Level::ERROR.primary_title(title).elements(snippet).elements(help)])
    }
}

pub fn nearest<'a>(found: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let scored = choices
        .into_iter()
        .map(|choice| (strsim::normalized_damerau_levenshtein(&plain(found), &plain(choice)), choice));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}

/// One error that shows the mistakes in their files. Whoever prints it adds the first `error: `.
pub fn to_error(mistakes: &[Mistake], layers: &[Layer]) -> Error {
    let mut shown: Vec<String> = mistakes.iter().take(SHOWN).map(|mistake| mistake.render(layers)).collect();
    if mistakes.len() > SHOWN {
        shown.push(format!("... and {} more", mistakes.len() - SHOWN));
    }
    let text = shown.join("\n\n");
    Error::Input(text.strip_prefix("error: ").unwrap_or(&text).to_owned())
}

#[derive(Default)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    pub fn add(&mut self, mistake: Mistake) {
        self.0.push(mistake);
    }

    /// Returns whether the value is in the range.
    pub fn within<T: PartialOrd + Display>(
        &mut self,
        value: T,
        range: RangeInclusive<T>,
        what: &str,
        path: KeyPath,
    ) -> bool {
        let fits = range.contains(&value);
        if !fits {
            self.add(
                Mistake::new(format!("{what} must be from {} to {}, not {value}", range.start(), range.end())).at(path),
            );
        }
        fits
    }

    pub fn one_of<'a>(
        &mut self,
        found: &str,
        choices: impl Iterator<Item = &'a String> + Clone,
        what: &str,
        path: KeyPath,
    ) {
        if !choices.clone().any(|choice| choice == found) {
            self.add(
                Mistake::new(format!("there is no {what} `{found}`"))
                    .at(path)
                    .suggest(found, choices.map(String::as_str)),
            );
        }
    }

    pub fn line(&mut self, text: &str, path: KeyPath) {
        if text.trim().is_empty() || text.contains(char::is_control) || text.chars().count() > 200 {
            self.add(Mistake::new("this must be one line of 1 to 200 characters").at(path));
        }
    }

    /// Ids become column names, scenario names and parts of commands.
    pub fn id(&mut self, id: &str, path: KeyPath) {
        if !id.starts_with(char::is_alphanumeric)
            || !id.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
        {
            self.add(Mistake::new("an id starts with a letter or digit, and has only those, `-` and `_`").at_key(path));
        }
    }

    /// Reports each text that equals an earlier one.
    pub fn distinct(&mut self, texts: &[(String, KeyPath)], message: &str) {
        let mut first = std::collections::HashMap::new();
        for (text, path) in texts {
            let earlier = *first.entry(text).or_insert(path);
            if earlier != path {
                let message = format!("`{}` and `{}` {message}", earlier.join("."), path.join("."));
                self.add(Mistake::new(message).at(earlier.clone()).at(path.clone()));
            }
        }
    }
}
