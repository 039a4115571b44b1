//! Decides which rules were seen to hold: the program must have come into a fact's situations, and been right there.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::guide::Guide;
use super::interpret::Interpretation;
use super::machine::Said;
use super::reading::Lexicon;
use super::rules::{FACT_ODDS, FACT_WORDING, OF_A_FACT, RULES, WRONG_LENGTH};
use super::spec::Fact;
use super::unread;
use crate::core::prose::{listed, quoted};
use crate::engine::verdict::{Claim, Grounds, Rule, Scorecard};
use crate::kinds::whole_run::PROGRAM_FAILS;

/// So many random runs of the solution show each situation that is not rare.
const SOLUTION_RUNS: u64 = 200;
/// A fact that is right with so many values is not right by accident.
const TELLING_VALUES: usize = 3;
/// How many of a statement's phrases a student is offered.
const OFFERED_PHRASES: usize = 3;

/// A fact in its place in a game, such as a win after several rolls.
#[derive(PartialEq, Eq, Hash)]
struct Situation<'a> {
    before: Option<&'a str>,
    /// Whether that one had come more than once in a row.
    after_several: bool,
    /// For a statement, since each is another branch of the code.
    statement: Option<&'a str>,
}

/// Where one fact has come, and with how many values.
#[derive(Default)]
struct Appearances<'a> {
    situations: HashSet<Situation<'a>>,
    values: BTreeSet<Said>,
}

/// By fact, the calls that print it, and whether each was ever seen to do so rightly.
type Calls<'a> = HashMap<&'a str, HashMap<usize, bool>>;

pub struct Coverage<'a> {
    lexicon: &'a Lexicon<'a>,
    found: &'a Interpretation,
    repeats: &'a HashSet<String>,
    program: HashMap<&'a str, Appearances<'a>>,
    calls: Calls<'a>,
    /// Empty if the program has no fault, which could keep a situation out of its reach.
    solution: HashMap<&'a str, Appearances<'a>>,
    /// The facts that the solution leaves to chance.
    random: HashSet<&'a str>,
    /// By fact, a line that was taken for a statement only because it goes with the dice.
    unknown_words: HashMap<&'a str, (&'a Said, &'a str)>,
    /// Whether some run came to where its loop should stop.
    came_to_a_stop: bool,
}

impl<'a> Coverage<'a> {
    pub fn of(
        lexicon: &'a Lexicon<'a>,
        guide: &Guide,
        found: &'a Interpretation,
        repeats: &'a HashSet<String>,
        is_sound: bool,
    ) -> Self {
        let (program, calls, solution, random, unknown_words) = Default::default();
        let mut coverage = Coverage {
            lexicon,
            found,
            repeats,
            program,
            calls,
            solution,
            random,
            unknown_words,
            came_to_a_stop: false,
        };
        for reading in &found.all_readings {
            let (right, node) = guide.follow(reading.transcript.plan.trial, reading.said());
            record(lexicon, &mut coverage.program, reading.said().take(right));
            // A walk that is one step short is a right walk of another trial, and shows its later facts all the same.
            let is_of = |trial: usize| guide.follow(trial, reading.said()).0 == reading.facts.len();
            let is_of_another =
                node.is_some() && right < reading.facts.len() && (0..lexicon.spec.trials.len()).any(is_of);
            if is_of_another {
                record(lexicon, &mut coverage.program, reading.said());
            }
            let stops = |node| guide.choices(node).iter().all(|choice| !repeats.contains(choice.said.fact()));
            coverage.came_to_a_stop |= reading.said().take(right).any(Said::is_end) || node.is_some_and(stops);
            for (index, seen) in reading.facts.iter().enumerate().filter(|(_, seen)| seen.source.is_some()) {
                let (calls, site) = (coverage.calls.entry(seen.said.fact()), reading.transcript.lines[seen.line].site);
                *calls.or_default().entry(site).or_default() |= index < right || is_of_another;
            }
            for seen in reading.facts.iter().take(right) {
                if seen.source.as_ref().is_some_and(|source| source.offer.is_taken_on_trust()) {
                    let line = &*reading.transcript.lines[seen.line].text;
                    coverage.unknown_words.entry(seen.said.fact()).or_insert((&seen.said, line));
                }
            }
        }
        for seed in (0..SOLUTION_RUNS).filter(|_| !is_sound) {
            let run = guide.random_run(seed as usize % lexicon.spec.trials.len(), seed, |choice| choice.chance);
            let by_chance = run.iter().filter(|choice| !choice.is_certain());
            let ids = by_chance.filter_map(|choice| lexicon.spec.facts.get_key_value(choice.said.fact()));
            coverage.random.extend(ids.map(|(id, _)| id.as_str()));
            record(lexicon, &mut coverage.solution, run.iter().map(|choice| &choice.said));
        }
        coverage
    }

    /// `failure` is the claim that the program crashes or hangs, if it does.
    pub fn judge(&self, failure: Option<&Claim>, card: &mut Scorecard) {
        let Some(grounds) = self.found.grounds() else { return };
        let spec = self.lexicon.spec;
        let differences: HashSet<(String, &str)> = (self.found.mismatches.iter())
            .map(|mismatch| mismatch.kind(self.repeats))
            .map(|kind| (kind.cause().to_owned(), kind.rule().id))
            .chain(self.found.gaps().map(|gap| (gap.fact().to_owned(), FACT_ODDS.id)))
            .collect();
        let mut forfeited = HashSet::new();
        for (id, fact) in spec.facts.iter().filter(|(id, _)| !self.lexicon.set_aside.contains(*id)) {
            let differs = differences.iter().any(|(cause, _)| cause == id);
            if let Some((said, line)) = self.unknown_words.get(id.as_str()) {
                card.unknown_in(&fact.item, &unknown_words(&spec.name_of(id), fact, said, line));
                unread::ask_about_statement(self.lexicon, self.found, id, None, card);
            } else if self.is_reached(id) {
                let is_right = |rule: &&Rule| !differences.contains(&(id.clone(), rule.id));
                let is_compared = |rule: &&Rule| rule.id != FACT_ODDS.id || !differs && self.are_odds_known(id);
                let held: Vec<&Rule> = OF_A_FACT.iter().copied().filter(is_right).filter(is_compared).collect();
                card.holds_in(&fact.item, &[&held[..], &[&FACT_WORDING]].concat(), grounds.clone());
            } else if let Some(claim) =
                failure.filter(|_| !self.program.contains_key(id.as_str()) && differences.is_empty())
            {
                forfeited.insert(&fact.item).then(|| card.forfeit_item(&fact.item, claim.clone()));
            } else if !differs && !card.is_charged(&fact.item) {
                let every = if self.program.contains_key(id.as_str()) { "every case of " } else { "" };
                card.unknown_in(
                    &fact.item,
                    &format!("No run gets as far as {every}the {} without a fault.", spec.name_of(id)),
                );
            }
            if differs || card.is_charged(&fact.item) {
                card.hidden_in(&fact.item, RULES, &[OF_A_FACT, &[&FACT_WORDING]].concat());
            }
        }
        self.judge_length(&differences, grounds, card);
    }

    fn judge_length(&self, differences: &HashSet<(String, &str)>, grounds: Grounds, card: &mut Scorecard) {
        if self.came_to_a_stop && differences.iter().all(|(_, rule)| *rule != WRONG_LENGTH.id) {
            card.holds(&[&WRONG_LENGTH], grounds);
        }
        card.hidden_by(&[RULES, &[&PROGRAM_FAILS]].concat(), &[&WRONG_LENGTH]);
    }

    fn is_reached(&self, fact: &str) -> bool {
        let Some(own) = self.program.get(fact) else { return false };
        // A number is made alike wherever it comes, so a game that is cut short still shows all the code for it.
        let is_all_seen = own.values.len() == TELLING_VALUES
            && self.lexicon.spec.facts[fact].says.is_empty()
            && self.calls.get(fact).is_some_and(|calls| calls.values().all(|is_right| *is_right));
        // One value that is right may be right by accident.
        self.solution.get(fact).is_none_or(|due| {
            (is_all_seen || due.situations.is_subset(&own.situations)) && own.values.len() >= due.values.len().min(2)
        })
    }

    fn are_odds_known(&self, fact: &str) -> bool {
        let comparison = &self.found.comparison;
        let is_certain = !self.solution.is_empty() && !self.random.contains(fact);
        is_certain || self.found.test.is_some() || comparison.witness.is_some() && comparison.unlisted.is_empty()
    }
}

fn record<'a, 's>(
    lexicon: &Lexicon<'a>,
    all: &mut HashMap<&'a str, Appearances<'a>>,
    run: impl Iterator<Item = &'s Said>,
) {
    let (mut before, mut after_several) = (None, false);
    for said in run {
        let Some((id, fact)) = lexicon.spec.facts.get_key_value(said.fact()) else { continue };
        let statement = fact.says.get_key_value(said.value()).map(|(value, _)| value.as_str());
        let own = all.entry(id).or_default();
        own.situations.insert(Situation { before, after_several, statement });
        own.values.extend((own.values.len() < TELLING_VALUES).then(|| said.clone()));
        (before, after_several) = (Some(id.as_str()), before == Some(id.as_str()));
    }
}

fn unknown_words(name: &str, fact: &Fact, said: &Said, line: &str) -> String {
    let phrases = fact.says.get(said.value()).into_iter().flatten().take(OFFERED_PHRASES);
    let phrases: Vec<String> = phrases.map(|phrase| quoted(&phrase.replace("{*}", "..."))).collect();
    format!(
        "It is not clear what the line {} says the {name} is. Where it is printed, words such as {} would do.",
        quoted(line),
        listed(&phrases, "or")
    )
}
