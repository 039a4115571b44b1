//! Finds what varies in a solution's output, and makes facts of it.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::lines::{self, LineKind, text_of};
use super::names::{self, NamedFact, ValueInLine};
use super::sequences;
use super::statements::{statements, subject};
use crate::core::SourceFile;
use crate::engine::runner::{Player, PrintedLine, Transcript};
use crate::engine::words::PHRASES;
use crate::kinds::reference::reading::tokens::tokens;
use crate::kinds::reference::spec::Fact;

const MOST_FACTS: usize = 20;
const MOST_UNCOVERED: usize = 5;

#[derive(Default)]
pub struct Found {
    pub facts: IndexMap<String, Fact>,
    /// Whether any of them comes more than once in a run.
    pub repeats: bool,
    /// Lines that vary and that no fact covers.
    pub uncovered: Vec<String>,
}

/// The solution's runs, and its code.
pub struct SolutionRuns<'a> {
    pub transcripts: &'a [Rc<Transcript>],
    pub player: &'a Player<'a>,
    pub sources: &'a [SourceFile],
    /// All that a driver prints of the class's results is a fact, even what never varies.
    pub driver: Option<&'a SourceFile>,
}

impl SolutionRuns<'_> {
    /// Statements cannot be `sampled`, and lists and strings can only be.
    pub fn facts(&self, sampled: bool) -> Found {
        let (mut named, sites) = if sampled { sequences::find(self) } else { Default::default() };
        let (kinds, mut found) = (lines::kinds(self.transcripts, |line| !sites.contains(&line.site)), Found::default());
        let slots = Vec::from_iter((0..kinds.len()).map(|kind| self.fact_slots(&kinds, kind)));
        let varying = (0..kinds.len()).filter(|kind| !slots[*kind].is_empty() || self.comes_and_goes(&kinds[*kind]));
        for group in alternatives(&kinds, &slots, varying.collect()) {
            let before = named.len();
            let members = Vec::from_iter(group.iter().map(|kind| (&kinds[*kind], &slots[*kind][..])));
            match members[..] {
                [(kind, own)] if !sampled || kind.runs().len() == self.transcripts.len() => {
                    let values = self.values(kind, own, !sampled);
                    found.repeats |= values.iter().any(|own| own.fact.lines.len() > 1);
                    named.extend(values);
                }
                [_] => {}
                _ => named.extend(
                    self.of_alternatives(&members).into_iter().filter(|own| !sampled || own.fact.says.is_empty()),
                ),
            }
            if named.len() == before || named.len() > MOST_FACTS {
                found.uncovered.extend(members.iter().map(|(kind, _)| lines::tidied(&kind.example.text)));
                named.truncate(before);
            }
            found.repeats |= named.len() > before && members.iter().any(|(kind, _)| kind.repeats());
        }
        found.uncovered.truncate(MOST_UNCOVERED);
        Found { facts: names::by_id(&named), ..found }
    }

    fn fact_slots(&self, kinds: &[LineKind], index: usize) -> Vec<usize> {
        let kind = &kinds[index];
        let is_input = |slot: usize| {
            kind.lines.iter().all(|line| {
                let trial = self.player.trial(line.trial);
                trial
                    .arguments
                    .iter()
                    .chain(&trial.typed)
                    .flat_map(|given| tokens(given))
                    .any(|given| text_of(&given) == line.values[slot])
            })
        };
        let is_told_before = |slot: usize, other: &LineKind| {
            let told: HashMap<usize, _> = other.lines.iter().map(|line| (line.run, line)).collect();
            let is_at = |own: usize| {
                kind.lines.iter().all(|line| {
                    told.get(&line.run)
                        .is_some_and(|first| first.index < line.index && first.values[own] == line.values[slot])
                })
            };
            !other.repeats() && other.slots().into_iter().any(is_at)
        };
        let is_a_fact = |&slot: &usize| match self.driver {
            Some(driver) => {
                let (token, at) = &kind.tokens[slot];
                let is_computed = kind
                    .example
                    .pieces
                    .iter()
                    .rfind(|piece| piece.start <= at.start)
                    .is_some_and(|piece| piece.number().is_some());
                let counts = kind.repeats()
                    && (0..2)
                        .any(|first| kind.counted().all(|(nth, line)| line.values[slot] == (nth + first).to_string()));
                let is_a_truth = ["true", "false"].contains(&text_of(token));
                !counts
                    && (is_computed
                        || is_a_truth
                        || kind.values(slot).len() > 1
                        || !driver.text.contains(&kind.example.text[at.clone()]))
            }
            None => {
                (kind.varies(slot, |line| line.trial) || kind.varies(slot, |_| 0) && !is_input(slot))
                    && !kinds.iter().any(|other| is_told_before(slot, other))
            }
        };
        (0..kind.tokens.len()).filter(is_a_fact).collect()
    }

    /// Whether the dice decide how often it comes or, in runs of one length, where; or the input whether it does.
    fn comes_and_goes(&self, kind: &LineKind) -> bool {
        let mut places = vec![Vec::new(); self.transcripts.len()];
        kind.lines.iter().for_each(|line| places[line.run].push(line.index));
        let mut by_trial = HashMap::<usize, Vec<(usize, &Vec<usize>)>>::new();
        for (run, own) in self.transcripts.iter().zip(&places) {
            by_trial.entry(run.plan.trial).or_default().push((run.lines.len(), own));
        }
        let varies = |runs: &Vec<(usize, &Vec<usize>)>| {
            let (length, first) = runs[0];
            let has_one_length = runs.iter().all(|(own, _)| *own == length);
            runs.iter().any(|(_, own)| own.is_empty() || own.len() != first.len() || has_one_length && *own != first)
        };
        !kind.is_a_prompt() && by_trial.values().any(varies)
    }

    /// The variables that the statement which printed this byte of a line prints.
    pub fn variables(&self, line: &PrintedLine, at: usize) -> Vec<Option<String>> {
        let statement = self.player.place(line.site_at(at)).and_then(|place| {
            let text = &self.sources.iter().find(|file| file.name == place.file)?.text;
            Some(Vec::from_iter(text.lines().skip((place.line as usize).saturating_sub(1)).take(5)).join("\n"))
        });
        statement.map_or(Vec::new(), |statement| names::variables(&statement))
    }

    fn named(&self, kind: &LineKind, slot: usize, fact: Fact) -> NamedFact {
        let (slots, text) = (kind.slots(), &kind.example.text);
        let start = slots.iter().rfind(|own| **own < slot).map_or(0, |own| kind.tokens[*own].1.end);
        let end = slots.iter().find(|own| **own > slot).map_or(text.len(), |own| kind.tokens[*own].1.start);
        let (at, variables) = (&kind.tokens[slot].1, self.variables(&kind.example, kind.tokens[slot].1.start));
        let variable = slots.iter().zip(&variables).find(|(own, _)| **own == slot && slots.len() == variables.len());
        let variable = variable.and_then(|(_, name)| name.clone());
        let maker =
            variable.as_ref().and_then(|name| self.sources.iter().find_map(|file| names::maker(&file.text, name)));
        let noun = maker.as_deref().unwrap_or(if fact.words.is_empty() { "number" } else { "word" });
        ValueInLine { before: &text[start..at.start], after: &text[at.end..end], variable, noun }.name(fact)
    }

    /// With `joins`, values that are drawn alike are one fact, since three reels in a line may be three lines of another program.
    fn values(&self, kind: &LineKind, slots: &[usize], joins: bool) -> Vec<NamedFact> {
        let fact = |own: &[usize]| {
            let mut values = Vec::from_iter(kind.values(own[0]).into_iter().filter(|_| !kind.is_numeric(own[0])));
            if values.iter().any(|value| ["true", "false"].contains(value)) {
                values.extend(["true", "false"]);
            }
            values.sort_by_key(|value| (value.parse::<u32>().unwrap_or(u32::MAX), *value));
            let words = values.iter().map(|value| ((*value).to_owned(), spellings(value, &values))).collect();
            self.named(kind, own[0], Fact { lines: vec![kind.pattern(own, 0)], words, ..Fact::default() })
        };
        let groups = slots.chunk_by(|before, slot| before + 1 == *slot && kind.continues(*slot));
        let mut facts = Vec::from_iter(groups.map(|own| (own, fact(own))));
        facts.dedup_by(|(slots, later), (first_slots, first)| {
            let is_alike = joins && later.name == first.name && slots.len() + first_slots.len() == 2;
            let is_alike = is_alike && kind.are_alike([slots[0], first_slots[0]]);
            is_alike.then(|| first.fact.lines.append(&mut later.fact.lines)).is_some()
        });
        facts.into_iter().map(|(_, fact)| fact).collect()
    }

    /// Lines that each give one number are one fact. Otherwise it also matters which line it is.
    fn of_alternatives(&self, group: &[(&LineKind, &[usize])]) -> Vec<NamedFact> {
        let one_number = |(kind, own): &(&LineKind, &[usize])| match (&kind.slots()[..], own) {
            (_, [slot]) => kind.is_numeric(*slot).then_some(*slot),
            ([slot], []) => kind.tokens[*slot].0.number().filter(|_| kind.values(*slot).len() == 1).map(|_| *slot),
            _ => None,
        };
        let is_stated =
            group.iter().all(|(_, own)| own.is_empty()) && group.iter().any(|(kind, _)| kind.slots().len() != 1);
        let numbered = Vec::from_iter(
            group.iter().filter(|_| !is_stated).filter_map(|member| Some((member.0, one_number(member)?))),
        );
        let values: IndexSet<&str> = numbered.iter().flat_map(|(kind, slot)| kind.values(*slot)).collect();
        let mut facts = Vec::new();
        if numbered.len() < group.len() || values.len() < 2 {
            let noun = if group.iter().any(|(kind, _)| kind.repeats()) { "reply" } else { "result" };
            let kinds = Vec::from_iter(group.iter().map(|(kind, _)| *kind));
            let name = subject(&kinds).unwrap_or(noun).to_owned();
            facts.push(NamedFact { name, words: Vec::new(), fact: statements(&kinds) });
        }
        if values.len() > 1 {
            let lines = numbered.iter().map(|(kind, slot)| kind.pattern(&[*slot], 0)).collect();
            facts.push(self.named(numbered[0].0, numbered[0].1, Fact { lines, ..Fact::default() }));
        }
        facts
    }
}

/// The singular or the plural, or a number's word, unless that is another value.
fn spellings(value: &str, all: &[&str]) -> Vec<String> {
    let others = match (value.parse::<usize>(), value.strip_suffix("ies"), value.strip_suffix('s')) {
        (Ok(number), ..) => PHRASES.numbers.get(number).cloned(),
        (_, Some(stem), _) => Some(format!("{stem}y")),
        (.., Some(stem)) => Some(stem.to_owned()),
        _ => None,
    };
    // Words among numbers, as the picture cards are, also go by their initials.
    let initial = String::from_iter(value.chars().take(1).filter(|letter| letter.is_alphabetic()));
    let has_its_own = all.iter().any(|own| own.parse::<u32>().is_ok())
        && all.iter().filter(|own| own.starts_with(&initial)).count() == 1;
    let others = others.into_iter().filter(|other| other.len() > 2).chain(has_its_own.then_some(initial));
    others.filter(|other| !all.contains(&other.as_str())).collect()
}

/// Lines of which a run has one at most stand together, and so do wordy lines of which a turn has one at most. Lines without
/// values are paired with each other first.
fn alternatives(kinds: &[LineKind], slots: &[Vec<usize>], varying: Vec<usize>) -> Vec<Vec<usize>> {
    let runs = Vec::from_iter(kinds.iter().map(LineKind::runs));
    let turns = Vec::from_iter(kinds.iter().map(LineKind::turns));
    let fits = |one: usize, other: usize| match (kinds[one].repeats(), kinds[other].repeats()) {
        (false, false) => runs[one].is_disjoint(&runs[other]),
        (true, true) => slots[one].is_empty() && slots[other].is_empty() && turns[one].is_disjoint(&turns[other]),
        _ => false,
    };
    let grouped = |members: Vec<usize>| {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for kind in members.into_iter().rev() {
            match groups.iter_mut().find(|group| group.iter().all(|other| fits(kind, *other))) {
                Some(group) => group.push(kind),
                None => groups.push(vec![kind]),
            }
        }
        groups
    };
    let mut groups = grouped(varying.iter().copied().filter(|kind| slots[*kind].is_empty()).collect());
    groups.retain(|group| group.len() > 1);
    groups.extend(grouped(varying.into_iter().filter(|kind| !groups.concat().contains(kind)).collect()));
    groups.sort_by_key(|group| group[group.len() - 1]);
    groups
}
