//! Takes one program from its first runs to the charges against it.

use std::collections::HashSet;
use std::rc::Rc;

use super::compare::REPEATS;
use super::guide::Guide;
use super::inquiry::{self, Inquirer, Inquiry};
use super::lab::Lab;
use super::machine::{Machine, Said};
use super::mismatch::{Kind, Mismatch};
use super::odds::{self, Gap};
use super::reading::{Lexicon, Reader, Reading};
use super::rules::{FACT_EXTRA, FACT_MISSING, FACT_ODDS, FACT_WORDING, FACT_WRONG, WRONG_LENGTH};
use super::spec::{Reference, Trial};
use super::study::Study;
use super::table::{Ending, Play, Result, Table};
use super::wording::Wording;
use crate::core::{Charge, Guess, Limits, Witness};
use crate::engine::probe::{Probe, Program};

/// How often Enter is pressed for a program that waits for it.
const PRESSES: usize = 400;

/// Grades the Java programs of one assignment.
pub struct Examiner<'a> {
    spec: &'a Reference,
    limits: &'a Limits,
    tolerance: f64,
    machines: Vec<&'a Machine>,
    /// The facts that one run may print more than once.
    repeats: HashSet<String>,
}

impl<'a> Examiner<'a> {
    /// Every trial must have been measured, as it is in a spec that has loaded.
    pub fn new(spec: &'a Reference, limits: &'a Limits, tolerance: f64) -> Self {
        let machine = |trial| &spec.measured(trial).expect("loading a spec checks its trials").states;
        let machines: Vec<&Machine> = spec.trials.iter().map(machine).collect();
        let repeats = spec.facts.keys().filter(|fact| machines.iter().any(|machine| machine.repeats(fact))).cloned();
        Examiner { spec, limits, tolerance, repeats: repeats.collect(), machines }
    }

    pub fn study(&self, program: &Program, probe: Probe) -> Result<Study> {
        let Some(table) = Table::new(program, probe, self.spec.trials.clone(), self.limits) else {
            return Ok(Study::without_main());
        };
        let (mut lab, guide) = (Lab::new(table, Lexicon::new(self.spec)), Guide::new(self.machines.clone()));
        let plays = inquiry::samples(&mut lab)?;
        let waits = plays.iter().any(|play| play.ending == Ending::AwaitsInput);
        let study = self.examine(&mut lab, &guide, plays)?;
        if !waits || study.doubts.is_empty() {
            return Ok(study);
        }
        // Pressing Enter is our own idea, so it may clear the program but not charge it.
        let pressing = |trial: &Trial| Trial {
            typed: [trial.typed.clone(), vec![String::new(); PRESSES]].concat(),
            ..trial.clone()
        };
        lab.table.retype(self.spec.trials.iter().map(pressing).collect());
        let plays = inquiry::samples(&mut lab)?;
        let mut pressed = self.examine(&mut lab, &guide, plays)?;
        pressed
            .notes
            .push("The program waits for input that the assignment does not give it, so Enter was pressed.".into());
        Ok(if pressed.is_clean() { pressed } else { study })
    }

    fn examine(&self, lab: &mut Lab, guide: &Guide, plays: Vec<Rc<Play>>) -> Result<Study> {
        let mut study = Study::default();
        let ordinary =
            plays.iter().find(|play| play.throw.trial + 1 == self.spec.trials.len()).unwrap_or(&plays[0]).clone();
        study.keep(&mut lab.table, "ordinary", &ordinary.throw)?;
        study.check_seeds(&lab.table, &plays);
        if self.never_varies(guide, &plays) {
            study.never_varies(&mut lab.table, &ordinary)?;
            return Ok(study);
        }
        let mut inquiry = Inquirer { lab, guide, tolerance: self.tolerance, plays: plays.clone() }.inquire()?;
        if let Some(opening) = guide.opening().filter(|opening| inquiry.never_opens(opening)) {
            // With that fault set aside, all that follows can still be judged.
            let rest = Inquirer { lab, guide: &guide.past_opening(), tolerance: self.tolerance, plays }.inquire()?;
            if rest.doubt.is_none() && rest.facts_read.contains(opening.fact()) {
                self.charge_opening(&mut study, lab, &ordinary, &opening)?;
                inquiry = rest;
            } else {
                lab.read_with(inquiry.reader.clone().unwrap_or(Reader::Exact));
            }
        }
        let played = inquiry.readings.iter().map(|reading| &reading.play).chain(&inquiry.comparison.failures);
        let failure = study.check_failures(&mut lab.table, played, self.limits)?;
        let unworded = self.check_wording(&mut study, lab, &inquiry);
        if let Some(doubt) = &inquiry.doubt {
            study.doubts.push((None, doubt.clone()));
            return Ok(study);
        }
        let mut charged = HashSet::new();
        for mismatch in &inquiry.mismatches {
            let kind = mismatch.kind(&self.repeats);
            let is_of_length = matches!(kind, Kind::GoesOn(_) | Kind::StopsEarly(_));
            if charged.insert(if is_of_length { String::new() } else { kind.fact().to_owned() }) {
                self.charge_mismatch(&mut study, lab, mismatch, &kind, &inquiry)?;
            }
        }
        let tested = inquiry.test.iter().flat_map(|test| &test.gap);
        let gaps: Vec<&Gap> = inquiry.comparison.gaps.values().chain(tested).collect();
        for gap in gaps.iter().filter(|gap| !charged.contains(gap.fact())) {
            self.charge_gap(&mut study, lab, gap)?;
        }
        charged.extend(gaps.iter().map(|gap| gap.fact().to_owned()));
        let sound = inquiry.comparison.first_odds.iter().filter(|(fact, _)| !charged.contains(*fact));
        study.charts.extend(sound.filter_map(|(_, odds)| Wording(self.spec).chart(odds)));
        self.account_for_unseen(&mut study, &inquiry, failure, &charged.union(&unworded).collect());
        if study.is_clean() && inquiry.readings.iter().all(|reading| reading.play.dice.is_empty()) {
            // Its odds would be those of the checker's own clock.
            let reason = "The program draws no random number. It takes its luck from elsewhere, such as the clock.";
            study.doubts.push((None, Guess::new(reason)));
        }
        if study.is_clean() {
            study.notes.push(self.extent(&inquiry));
        }
        Ok(study)
    }

    /// Whether each trial always printed the same, which the solution would hardly ever do.
    fn never_varies(&self, guide: &Guide, plays: &[Rc<Play>]) -> bool {
        let mut chance = 1.0;
        for trial in 0..self.spec.trials.len() {
            let own: Vec<&Rc<Play>> = plays.iter().filter(|play| play.throw.trial == trial).collect();
            if !own.iter().all(|play| play.ending == Ending::Finished && play.prints_as(own[0])) {
                return false;
            }
            let mut choices = guide.choices(guide.start(trial));
            for _ in 0..REPEATS {
                let [only] = &choices[..] else { break };
                choices = only.next.map_or(choices.clone(), |next| guide.choices(next));
            }
            chance *= choices.iter().map(|choice| choice.chance.powi(own.len() as i32)).sum::<f64>();
        }
        chance < 1e-7
    }

    /// Returns the facts that were charged.
    fn check_wording(&self, study: &mut Study, lab: &Lab, inquiry: &Inquiry) -> HashSet<String> {
        let mut charged = HashSet::new();
        for (index, (id, fact)) in self.spec.facts.iter().enumerate().filter(|(_, (_, fact))| fact.exact) {
            let is_worded = |line| lab.lexicon.parse(line).exact.iter().any(|(fact, _)| *fact == index);
            let plays = || inquiry.readings.iter().map(|reading| &reading.play);
            let mut read = inquiry.readings.iter().flat_map(|reading| {
                reading.facts.iter().filter(|seen| seen.said.fact() == id).map(|seen| &reading.play.lines[seen.line])
            });
            let line = read.find(|line| !is_worded(line));
            let is_absent = inquiry.doubt.is_some() && !plays().flat_map(|play| &play.lines).any(is_worded);
            if is_absent || (line.is_some() && inquiry.doubt.is_none()) {
                let phrases = fact.says.values().filter_map(|phrases| phrases.first());
                let wanted: Vec<&str> =
                    fact.lines.iter().chain(phrases.filter(|_| fact.lines.is_empty())).map(String::as_str).collect();
                let message = format!("The {} is not worded as the assignment asks", self.spec.name_of(id));
                let charge = FACT_WORDING.charge(Witness::PROVEN, message).paid_by(&fact.item);
                let charge = charge.compare(wanted.join(" or "), line.map_or("no such line", |line| line.text.trim()));
                study.charges.push(charge.at(line.and_then(|line| lab.table.place(line.site))));
                charged.insert(id.clone());
            }
        }
        charged
    }

    fn charge_opening(&self, study: &mut Study, lab: &mut Lab, play: &Play, opening: &Said) -> Result<()> {
        let (fact, value) = (opening.fact(), Wording(self.spec).value(opening));
        let message = format!("The first {} should be {value}; yours leaves it out", self.spec.name_of(fact));
        let place = play.lines.first().and_then(|line| lab.table.place(line.site));
        let charge = FACT_MISSING.charge(Witness::PROVEN, message).paid_by(&self.spec.facts[fact].item).at(place);
        let charge = study.shown(&mut lab.table, charge, "no-start", play, 2)?;
        study.charges.push(charge);
        Ok(())
    }

    fn charge_mismatch(
        &self,
        study: &mut Study,
        lab: &mut Lab,
        mismatch: &Mismatch,
        kind: &Kind,
        inquiry: &Inquiry,
    ) -> Result<()> {
        let (rule, scene) = match kind {
            Kind::Wrong(fact) => (&FACT_WRONG, format!("wrong-{fact}")),
            Kind::Missing(fact) => (&FACT_MISSING, format!("no-{fact}")),
            Kind::Extra(fact) => (&FACT_EXTRA, format!("extra-{fact}")),
            Kind::GoesOn(_) => (&WRONG_LENGTH, "goes-on".to_owned()),
            Kind::StopsEarly(_) => (&WRONG_LENGTH, "stops-early".to_owned()),
        };
        let [message, expected, actual] = Wording(self.spec).mismatch(mismatch, kind);
        let (play, line) = (&mismatch.reading.play, mismatch.got().line);
        let place = play.lines.get(line).or(play.lines.last()).and_then(|line| lab.table.place(line.site));
        let charge = rule.charge(Witness::PROVEN, message).compare(expected, actual).at(place);
        let last_line = if self.spec.any_order { play.lines.len() } else { line };
        let charge = study.shown(&mut lab.table, charge, &scene, play, last_line)?;
        let item = self.spec.facts.get(kind.fact()).map(|fact| fact.item.clone()).unwrap_or_default();
        match kind {
            Kind::GoesOn(_) | Kind::StopsEarly(_) => study.charges.push(charge),
            Kind::Missing(fact) if !inquiry.facts_read.contains(fact) => study.forfeits.push((Some(item), charge)),
            _ => study.charges.push(charge.paid_by(&item)),
        }
        Ok(())
    }

    fn charge_gap(&self, study: &mut Study, lab: &mut Lab, gap: &Gap) -> Result<()> {
        let Some(fact) = self.spec.facts.get(gap.fact()) else { return Ok(()) };
        let [message, expected, actual] = Wording(self.spec).gap(gap);
        let witness = if gap.samples.is_some() { Witness::tested(odds::FALSE_ALARMS) } else { Witness::PROVEN };
        let mut charge = FACT_ODDS.charge(witness, message).compare(expected, actual).paid_by(&fact.item);
        if let Some(chart) = Wording(self.spec).chart(gap) {
            charge = charge.racer(&chart.racer);
            study.charts.push(chart);
        }
        if let Some(throw) = &gap.example {
            let reading = lab.read(throw.clone())?;
            let [before, own] = [gap.history.len().wrapping_sub(1), gap.history.len()].map(|at| reading.facts.get(at));
            let last_die = own.map_or(0, |seen| seen.dice).saturating_sub(1);
            let die = reading.play.dice.get(before.map_or(0, |seen| seen.dice).min(last_die));
            charge = charge.at(die.and_then(|(die, _)| lab.table.place(die.site)));
            let line = own.map_or(0, |seen| seen.line);
            charge = study.shown(&mut lab.table, charge, &format!("odds-of-{}", gap.fact()), &reading.play, line)?;
        }
        study.charges.push(charge);
        Ok(())
    }

    /// A fact that no run got as far as has earned nothing yet.
    fn account_for_unseen(
        &self,
        study: &mut Study,
        inquiry: &Inquiry,
        failure: Option<Charge>,
        charged: &HashSet<&String>,
    ) {
        let ends = |reading: &Rc<Reading>| reading.play.came_to_an_end();
        if inquiry.mismatches.is_empty() && failure.is_none() && inquiry.readings.iter().any(ends) {
            return;
        }
        let unseen =
            self.spec.facts.iter().filter(|(id, _)| !inquiry.facts_read.contains(*id) && !charged.contains(id));
        let mut items = HashSet::new();
        for (id, fact) in unseen.filter(|(_, fact)| items.insert(&fact.item)) {
            match &failure {
                Some(charge) if inquiry.mismatches.is_empty() => {
                    study.forfeits.push((Some(fact.item.clone()), charge.clone()))
                }
                _ => {
                    let reason = format!("No run gets as far as the {} without a fault.", self.spec.name_of(id));
                    study.doubts.push((Some(fact.item.clone()), Guess::new(reason)));
                }
            }
        }
        if inquiry.mismatches.is_empty() && failure.is_none() {
            study.doubts.push((None, Guess::new("No run of the program came to an end.")));
        }
    }

    /// What was proven, and what was only compared so far or tested.
    fn extent(&self, inquiry: &Inquiry) -> String {
        let (states, depth) = (inquiry.comparison.states, inquiry.comparison.depth);
        match &inquiry.test {
            Some(test) => {
                let shift = test
                    .least_shift
                    .map(|shift| format!(" That would show a chance that is off by about {shift} in 100."));
                format!(
                    "The program has too many dice between two facts to list them all, so its odds were tested on {} random runs.{}",
                    test.runs,
                    shift.unwrap_or_default()
                )
            }
            None if inquiry.comparison.is_partial => format!(
                "The exact odds of what comes next equal the solution's in the {states} situations that were compared, up to \
                 {depth} facts into a run. Other situations were only sampled."
            ),
            None => "Every outcome was listed, and its exact odds equal the solution's.".to_owned(),
        }
    }
}
