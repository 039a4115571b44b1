//! Turns the differences from the solution into claims, one for each cause.

use std::collections::HashSet;

use super::blame;
use super::experiments::FactLab;
use super::guide::Guide;
use super::interpret::Interpretation;
use super::machine::Said;
use super::mismatch::{Mismatch, MismatchKind};
use super::odds::Gap;
use super::rules::{FACT_MISSING, FACT_ODDS, FACT_WORDING, OF_A_FACT, RULES, WRONG_LENGTH};
use super::spec::Reference;
use super::wording::Wording;
use crate::core::prose::quoted;
use crate::core::{Place, Value};
use crate::engine::runner::{Result, Transcript};
use crate::engine::verdict::Scorecard;

/// A missing first fact is shown by the first lines of a run, up to this one.
const OPENING_LINES: usize = 2;

pub struct Claims<'c, 'l, 'a, 's> {
    spec: &'c Reference,
    repeats: &'c HashSet<String>,
    guide: &'c Guide<'c>,
    lab: &'c mut FactLab<'l, 'a>,
    card: &'c mut Scorecard<'s>,
    /// The lines that have been blamed. One line may spoil several facts, and is charged once.
    causes: Vec<Place>,
}

impl<'c, 'l, 'a, 's> Claims<'c, 'l, 'a, 's> {
    pub fn new(
        spec: &'c Reference,
        repeats: &'c HashSet<String>,
        guide: &'c Guide<'c>,
        lab: &'c mut FactLab<'l, 'a>,
        card: &'c mut Scorecard<'s>,
    ) -> Self {
        Claims { spec, repeats, guide, lab, card, causes: Vec::new() }
    }

    fn is_blamed_already(&mut self, place: Option<&Place>) -> bool {
        let is_known = place.is_some_and(|place| self.causes.contains(place));
        self.causes.extend(place.cloned());
        is_known
    }

    /// Holds each fact that is marked `exact` to its words. Elsewhere a slip of the keyboard is only noted.
    pub fn wording(&mut self, found: &Interpretation) {
        let mut noted = HashSet::new();
        for reading in &found.all_readings {
            let misspelt =
                reading.facts.iter().filter(|seen| seen.source.as_ref().is_some_and(|own| own.offer.is_misspelt));
            for seen in misspelt.filter(|seen| !self.spec.facts[seen.said.fact()].exact) {
                let (line, phrases) = (&reading.transcript.lines[seen.line], &self.spec.facts[seen.said.fact()].says);
                if noted.insert(seen.said.clone()) {
                    let phrase = phrases[seen.said.value()].first().map_or("", String::as_str);
                    self.card.note(format!(
                        "The line {} was read as {}. Check its spelling.",
                        quoted(&line.text),
                        quoted(phrase)
                    ));
                }
            }
        }
        let lexicon = &self.lab.lexicon;
        let facts = self.spec.facts.iter().enumerate();
        for (index, (id, fact)) in facts.filter(|(_, (id, fact))| fact.exact && !lexicon.set_aside.contains(*id)) {
            let is_worded = |line| lexicon.parse(line).exact.iter().any(|(fact, _)| *fact == index);
            let runs = || found.readings.iter().map(|reading| &reading.transcript);
            let mut read = found.all_readings.iter().flat_map(|reading| {
                let own = reading.facts.iter().filter(|seen| seen.said.fact() == id);
                own.map(|seen| &reading.transcript.lines[seen.line])
            });
            let line = read.find(|line| !is_worded(line));
            let is_broken = match &found.doubt {
                Some(doubt) => {
                    doubt.fact.as_ref().is_none_or(|fact| fact == id)
                        && !runs().flat_map(|run| &run.lines).any(is_worded)
                }
                None => line.is_some(),
            };
            let Some(run) = runs().next().filter(|_| is_broken) else { continue };
            let phrases = fact.says.values().filter_map(|phrases| phrases.first());
            let wanted = fact.lines.iter().chain(phrases.filter(|_| fact.lines.is_empty())).cloned().collect();
            let printed = line.map_or(Value::described("no such line"), |line| Value::line(line.text.trim()));
            let message = format!("The {} is not worded as the assignment asks", self.spec.name_of(id));
            let claim = FACT_WORDING.claim(self.lab.player.qualify(run.grounds.clone()), message).paid_by(&fact.item);
            let place = line.and_then(|line| self.lab.player.place(line.site));
            self.card.file(claim.compare(Value::Lines(wanted), printed).at(place));
        }
    }

    pub fn no_opening(&mut self, run: &Transcript, opening: &Said) -> Result<()> {
        let (fact, value) = (opening.fact(), Wording(self.spec).value(opening));
        let message = format!("The first {} should be {value}; yours leaves it out", self.spec.name_of(fact));
        let place = run.lines.first().and_then(|line| self.lab.player.place(line.site));
        let claim = FACT_MISSING.claim(run.grounds.clone(), message).paid_by(&self.spec.facts[fact].item).near(place);
        self.card.file(self.lab.player.show(claim, "no-start", run, OPENING_LINES)?);
        Ok(())
    }

    /// Files the simplest difference and returns its fact, if that is one whose fault `hides_nothing` once it is set aside.
    pub fn apart(&mut self, found: &Interpretation, hides_nothing: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let own = found.mismatches.iter().map(|mismatch| (mismatch, mismatch.kind(self.repeats)));
        let Some((mismatch, kind)) = own.take(1).find(|(_, kind)| hides_nothing(kind.fact())) else { return Ok(None) };
        self.mismatch(found, mismatch, &kind, false)?;
        self.card.hidden_in(&self.spec.facts[kind.fact()].item, RULES, &[OF_A_FACT, &[&FACT_WORDING]].concat());
        Ok(Some(kind.fact().to_owned()))
    }

    /// Files the simplest difference in each fact, and charts the odds. Returns whether the program goes on where it
    /// should end.
    pub fn differences(&mut self, found: &Interpretation, is_endless: bool) -> Result<bool> {
        let (mut charged, mut goes_on) = (HashSet::<String>::new(), false);
        for mismatch in &found.mismatches {
            let kind = mismatch.kind(self.repeats);
            // A game's replies are all that is known of its secret, so nothing fits after a wrong one.
            let misleads = |said: &Said| {
                charged.contains(said.fact())
                    && self.repeats.contains(said.fact())
                    && !self.spec.facts[said.fact()].says.is_empty()
            };
            if !mismatch.history().iter().any(misleads) && charged.insert(kind.cause().to_owned()) {
                goes_on |= matches!(kind, MismatchKind::GoesOn(_) | MismatchKind::Extra(_));
                self.mismatch(found, mismatch, &kind, is_endless)?;
            }
        }
        let sources =
            found.all_readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        let guessed = HashSet::<&str>::from_iter(
            sources.filter(|own| own.offer.is_taken_on_trust()).map(|own| own.offer.said.fact()),
        );
        let mut gaps =
            Vec::from_iter(found.gaps().filter(|gap| !charged.contains(gap.fact()) && !guessed.contains(gap.fact())));
        gaps.sort_by_key(|gap| gap.history.len());
        gaps.into_iter().try_for_each(|gap| self.gap(gap))?;
        charged.extend(found.gaps().map(|gap| gap.fact().to_owned()));
        let sound = found.comparison.first_odds.iter().filter(|(fact, _)| !charged.contains(*fact));
        sound.filter_map(|(_, odds)| Wording(self.spec).chart(odds)).for_each(|chart| self.card.odds(chart));
        Ok(goes_on)
    }

    fn mismatch(
        &mut self,
        found: &Interpretation,
        mismatch: &Mismatch,
        kind: &MismatchKind,
        is_endless: bool,
    ) -> Result<()> {
        let scenario = match kind {
            MismatchKind::Wrong(fact) => format!("wrong-{fact}"),
            MismatchKind::Missing(fact) => format!("no-{fact}"),
            MismatchKind::Extra(fact) => format!("extra-{fact}"),
            MismatchKind::GoesOn(_) => "goes-on".to_owned(),
            MismatchKind::StopsEarly(_) => "stops-early".to_owned(),
        };
        let (message, expected, actual) = Wording(self.spec).mismatch(mismatch, kind);
        let (run, line) = (&mismatch.reading.transcript, mismatch.got().line);
        let at = mismatch.got().source.as_ref().map_or(usize::MAX, |source| source.offer.at);
        let printed = run.lines.get(line).or(run.lines.last()).and_then(|line| self.lab.player.place(line.site_at(at)));
        let place = blame::of_mismatch(self.lab, self.guide, found, mismatch, kind)?;
        if self.is_blamed_already(place.as_ref()) {
            return Ok(());
        }
        let never_ends = is_endless && matches!(kind, MismatchKind::GoesOn(_));
        let message = if never_ends { message + ", and the program never ends" } else { message };
        let claim = kind.rule().claim(run.grounds.clone(), message).compare(expected, actual);
        let claim = claim.after(self.numbers_before(run.plan.trial, &mismatch.history()));
        let claim = if never_ends { claim.fails_at(place) } else { claim.at(place) }.near(printed);
        let claim =
            self.lab.player.show(claim, &scenario, run, if self.spec.any_order { run.lines.len() } else { line })?;
        let item = self.spec.facts.get(kind.fact()).map_or("", |fact| &fact.item);
        match kind {
            _ if claim.is(&WRONG_LENGTH) => self.card.file(claim),
            MismatchKind::Missing(fact) if !found.facts_read.contains(fact) => self.card.forfeit_item(item, claim),
            _ => self.card.file(claim.paid_by(item)),
        }
        Ok(())
    }

    fn gap(&mut self, gap: &Gap) -> Result<()> {
        let (Some(fact), Some(witness)) = (self.spec.facts.get(gap.fact()), gap.witness) else { return Ok(()) };
        let example = gap.example.clone().map(|plan| self.lab.read(plan)).transpose()?;
        let typed =
            example.as_ref().and_then(|run| Some(run.transcript.typed_before(run.facts.get(gap.history.len())?.line)));
        let (message, expected, actual) = Wording(self.spec).gap(gap, typed.unwrap_or(usize::MAX));
        let die = example.as_ref().and_then(|reading| {
            let [before, own] = [gap.history.len().wrapping_sub(1), gap.history.len()].map(|at| reading.facts.get(at));
            let last_die = own.map_or(0, |seen| seen.dice).saturating_sub(1);
            let (die, _) = reading.transcript.dice.get(before.map_or(0, |seen| seen.dice).min(last_die))?;
            self.lab.player.place(die.site)
        });
        // A fact that rolls no die of its own has its odds from one that came before.
        if self.is_blamed_already(die.as_ref()) || die.is_none() && self.card.has_charged(&[&FACT_ODDS]) {
            return Ok(());
        }
        let mut claim = FACT_ODDS.claim(self.lab.player.qualify(Ok(witness)), message).compare(expected, actual);
        claim = claim.paid_by(&fact.item).after(self.numbers_before(gap.trial, &gap.history));
        if let Some(chart) = Wording(self.spec).chart(gap) {
            claim = claim.racer(&chart.racer);
            self.card.odds(chart);
        }
        if let Some(reading) = example {
            let (place, hint) = blame::of_gap(self.lab, gap, &reading)?;
            claim = claim.near(die).at(place).hint(hint.unwrap_or_default());
            let line = reading.facts.get(gap.history.len()).map_or(0, |seen| seen.line);
            claim = self.lab.player.show(claim, &format!("odds-of-{}", gap.fact()), &reading.transcript, line)?;
        }
        self.card.file(claim);

        Ok(())
    }

    fn numbers_before(&self, trial: usize, history: &[Said]) -> Vec<i64> {
        let trial = &self.spec.trials[trial];
        let given = trial.arguments.iter().chain(&trial.typed).map(String::as_str);
        given
            .chain(history.iter().flat_map(|said| said.value().split(',')))
            .filter_map(|text| text.parse().ok())
            .collect()
    }
}

/// For a fact that no line tells. The run is shown as far as its first `lines`.
pub fn never_shown(
    lab: &mut FactLab,
    id: &str,
    run: &Transcript,
    lines: usize,
    message: &str,
    card: &mut Scorecard,
) -> Result<()> {
    let spec = lab.lexicon.spec;
    let item = &spec.facts[id].item;
    let place = run.lines.iter().take(lines).next_back().and_then(|line| lab.player.place(line.site));
    let hint = format!("Check that you print the {} itself, and that each of its values can come.", spec.name_of(id));
    let claim = FACT_MISSING.claim(run.grounds.clone(), message).paid_by(item).near(place).hint(hint);
    card.file(lab.player.show(claim, &format!("no-{id}"), run, lines)?);
    card.hidden_in(item, RULES, &[OF_A_FACT, &[&FACT_WORDING]].concat());
    Ok(())
}

/// Says that a fact is told in no words at all.
pub fn has_no_word(name: &str) -> String {
    format!("The {name} is not printed: no word of the output goes with it")
}
