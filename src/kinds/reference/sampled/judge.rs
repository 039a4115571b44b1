//! Finds the column that is each fact, and charges the plainest difference from the solution.

use super::columns::{SampleColumn, SampleSheet};
use super::features::{Difference, Feature, TrialSeries, deviation, mean, tests};
use super::series::{Series, ValueKind, shortened};
use super::telling::SeriesName;
use crate::core::Value;
use crate::core::prose::{capitalised, quoted};
use crate::core::report::WordsInQuestion;
use crate::engine::runner::{Player, Result, Transcript};
use crate::engine::statistics::least_distance;
use crate::engine::verdict::{Claim, Scorecard, Witness};
use crate::engine::words::NOTHING;
use crate::kinds::reference::rules::{FACT_MISSING, FACT_ODDS, FACT_WORDING, FACT_WRONG, OF_A_FACT, RULES};
use crate::kinds::reference::spec::Reference;

/// For all the tests of one grading.
const FALSE_ALARMS: f64 = 5e-5;
/// A column whose mean is within this share of the solution's is taken for the fact, though nothing else says so.
const NEAR: f64 = 0.25;
const MOST_QUESTIONS: usize = 8;
/// A pair of values is coded as the first times this, and the second.
const PAIR: f64 = 4096.0;

/// Makes one value of a value of each of two facts.
type Join = fn(f64, f64) -> f64;

pub struct SampleJudge<'s, 'p, 'a> {
    pub spec: &'s Reference,
    pub sheet: &'s SampleSheet<'s>,
    pub player: &'p mut Player<'a>,
}

/// A fault, with what shows it.
pub struct Shown<'s> {
    pub fact: usize,
    pub subject: SeriesName<'s>,
    pub difference: Difference,
    pub column: SampleColumn,
    /// For each run, what the difference is of.
    pub series: Vec<Series>,
}

impl<'s> SampleJudge<'s, '_, '_> {
    pub fn judge(&mut self, card: &mut Scorecard) -> Result<()> {
        let facts = 0..self.spec.facts.len();
        let columns = Vec::from_iter(facts.clone().map(|fact| self.sheet.columns(fact)));
        let mut fitting: Vec<Option<(&SampleColumn, Witness)>> = Vec::new();
        for fact in facts.clone() {
            let mut free = Vec::from_iter(
                columns[fact].iter().filter(|own| fitting.iter().flatten().all(|(taken, _)| !own.overlaps(taken))),
            );
            free.sort_by_key(|column| !self.sheet.cued(column).contains(&fact));
            fitting.push(free.into_iter().find_map(|column| {
                let last = self.compare(fact, &column.series()).collect::<std::result::Result<Vec<_>, _>>().ok()?.pop();
                Some((column, last?))
            }));
        }
        let mut taken = Vec::from_iter(fitting.iter().flatten().map(|(column, _)| *column));
        let mut faults = self.of_pairs(&fitting);
        for fact in facts.clone().filter(|fact| fitting[*fact].is_none()) {
            let free =
                Vec::from_iter(columns[fact].iter().filter(|own| taken.iter().all(|taken| !own.overlaps(taken))));
            if let Some(column) = self.meant(fact, &free, !faults.is_empty(), card)? {
                taken.push(column);
                faults.extend(self.shown(fact, column));
            }
        }
        // One slip in a simulation shifts all its figures. A lost fraction is a slip of its own.
        faults.sort_by_key(|shown| std::cmp::Reverse(shown.difference.plainness()));
        let is_apart = |shown: &Shown| shown.difference.feature == Feature::Whole;
        let first = faults.iter().position(|shown| !is_apart(shown));
        for (_, shown) in faults.iter().enumerate().filter(|(index, shown)| is_apart(shown) || Some(*index) == first) {
            self.charge(shown, card)?;
        }
        for (fact, fit) in fitting.iter_mut().enumerate().filter(|_| faults.is_empty()) {
            if let Some((column, _)) = fit
                && self.charge_a_shift(fact, column, card)?
            {
                *fit = None;
                break;
            }
        }
        for (fact, fit) in facts.zip(&fitting) {
            let (item, rules) = (&self.spec.facts[fact].item, [OF_A_FACT, &[&FACT_WORDING]].concat());
            match fit {
                Some((_, witness)) => card.holds_in(item, &rules, self.player.qualify(Ok(*witness))),
                None => card.hidden_in(item, RULES, &rules),
            }
        }
        if card.all_hold(RULES) {
            card.note(self.extent());
        }
        Ok(())
    }

    pub fn due(&self, fact: usize) -> Vec<Vec<Series>> {
        let runs = |trial| self.spec.measured(trial).into_iter().flat_map(|measured| &measured.runs);
        self.spec.trials.iter().map(|trial| runs(trial).map(|run| run.0[fact].clone()).collect()).collect()
    }

    fn beside(&self, due: Vec<Vec<Series>>, own: &[Series]) -> Vec<TrialSeries> {
        let of = |trial: usize| own.iter().zip(self.sheet.runs).filter(move |(_, run)| run.plan.trial == trial);
        due.into_iter()
            .enumerate()
            .map(|(trial, due)| TrialSeries { due, own: of(trial).map(|(own, _)| own.clone()).collect() })
            .collect()
    }

    /// For each fact, and each pair of them.
    pub fn rate(&self) -> f64 {
        FALSE_ALARMS / self.spec.facts.len().pow(2) as f64
    }

    fn compare(
        &self,
        fact: usize,
        own: &[Series],
    ) -> impl Iterator<Item = std::result::Result<Witness, Difference>> + use<> {
        let mut trials = self.beside(self.due(fact), own);
        // A program may sort a list that the solution leaves as it fell.
        if own.iter().all(|series| series.is_sorted()) {
            trials.iter_mut().flat_map(|both| &mut both.due).for_each(|series| series.sort_by(f64::total_cmp));
        }
        tests(
            trials,
            self.spec.facts[fact].value_kind(),
            !self.player.runner.program.divides_whole_numbers,
            self.rate(),
        )
    }

    pub fn subject(&self, fact: usize) -> SeriesName<'s> {
        let (id, own) = self.spec.facts.get_index(fact).expect("it is the index of a fact");
        let is_a_list = self.due(fact).iter().flatten().any(|series| series.len() > 1);
        SeriesName {
            name: self.spec.name_of(id),
            kind: own.value_kind(),
            is_a_list,
            show: Box::new(|value| own.show(value)),
        }
    }

    fn shown(&self, fact: usize, column: &SampleColumn) -> Option<Shown<'s>> {
        let series = column.series();
        let difference = plainest(self.compare(fact, &series))?;
        Some(Shown { fact, subject: self.subject(fact), difference, column: column.clone(), series })
    }

    /// The column that a fact must be, though it does not fit. Without one, the fact gets its verdict here, unless
    /// that is only in doubt and it `follows_a_fault`.
    fn meant<'c>(
        &mut self,
        fact: usize,
        free: &[&'c SampleColumn],
        follows_a_fault: bool,
        card: &mut Scorecard,
    ) -> Result<Option<&'c SampleColumn>> {
        let (own, name) = (&self.spec.facts[fact], self.subject(fact).name);
        let summary = |all: &[Series]| {
            [Vec::from_iter(all.iter().map(|series| series.len() as f64)), all.concat()].map(|values| mean(&values))
        };
        let due = summary(&self.due(fact).concat());
        let distance = |column: &SampleColumn| {
            let found = summary(&column.series());
            (0..2)
                .map(|part| (found[part] - due[part]).abs() / found[part].abs().max(due[part].abs()).max(1e-9))
                .sum::<f64>()
        };
        let is_cued = |column: &SampleColumn| self.sheet.cued(column).contains(&fact);
        let likely = free.iter().copied().filter(|column| column.varies || is_cued(column) && distance(column) > 0.0);
        let has_other_length = |column: &SampleColumn| (summary(&column.series())[0] - due[0]).abs() > NEAR * due[0];
        let rank = |column: &&SampleColumn| {
            (
                has_other_length(column),
                distance(column) > NEAR && !is_cued(column),
                !column.varies,
                (distance(column) * 1e6) as u64,
            )
        };
        let unknown = self.sheet.unknown_words();
        let Some(best) =
            likely.clone().min_by_key(rank).filter(|_| unknown.is_empty() || own.value_kind() != ValueKind::Words)
        else {
            if unknown.is_empty() && self.sheet.runs.iter().all(|run| run.is_over()) {
                let (run, message) = (
                    &self.sheet.runs[0],
                    format!("The {name} is not printed, or never changes: nothing else in the output varies"),
                );
                let claim = FACT_MISSING.claim(run.grounds.clone(), message);
                card.forfeit_item(
                    &own.item,
                    self.player.show(claim, &format!("no-{}", own.item), run, run.lines.len())?,
                );
                return Ok(None);
            }
            card.unknown_in(&own.item, &format!("The {name} could not be read from the output."));
            let answers = Vec::from_iter(own.words.keys().cloned().chain([NOTHING.to_owned()]));
            for (words, line) in unknown.iter().take(MOST_QUESTIONS).filter(|_| !own.words.is_empty()) {
                let (words, line) = ((*words).to_owned(), line.trim().to_owned());
                card.ask(WordsInQuestion { words, line, answers: answers.clone(), item: own.item.clone() });
            }
            return Ok(None);
        };
        // Every single number of the output has been tried, and none is right. A list may be laid out in an unknown way.
        let is_shown_wrong = !self.subject(fact).is_a_list && unknown.is_empty() && !follows_a_fault;
        // A run that lacks the number may say it in words, as "no duplicates" does.
        let may_be_spelt = !unknown.is_empty() && best.runs.iter().any(Vec::is_empty);
        let is_the_one = is_shown_wrong
            || is_cued(best)
            || distance(best) <= NEAR
            || likely.filter(|other| other.varies).all(|other| other.overlaps(best));
        if is_the_one && !may_be_spelt {
            return Ok(Some(best));
        } else if follows_a_fault {
            return Ok(None);
        }
        let mut lines =
            best.runs.iter().zip(self.sheet.runs).filter_map(|(cells, run)| Some(&run.lines[cells.first()?.line]));
        let line = lines.next().map(|line| quoted(&line.text)).unwrap_or_default();
        card.unknown_in(&own.item, &format!("It is not clear whether the line {line} gives the {name}."));
        Ok(None)
    }

    /// Facts that are each right may be wrong together: under each other's labels, or no longer tied as in the solution.
    fn of_pairs(&self, fitting: &[Option<(&SampleColumn, Witness)>]) -> Vec<Shown<'s>> {
        let found = Vec::from_iter(fitting.iter().enumerate().filter_map(|(fact, fit)| Some((fact, fit.as_ref()?.0))));
        let pairs =
            found.iter().enumerate().flat_map(|(at, second)| found[..at].iter().map(move |first| (*first, *second)));
        let fault = |((one, first), (other, second)): ((usize, &SampleColumn), (usize, &SampleColumn))| {
            let is_swapped = self.sheet.cued(first) == [other] && self.sheet.cued(second) == [one];
            is_swapped
                .then(|| self.shown(one, second))
                .flatten()
                .or_else(|| self.together([one, other], [first, second]))
        };
        pairs.filter_map(fault).collect()
    }

    fn together(&self, facts: [usize; 2], columns: [&SampleColumn; 2]) -> Option<Shown<'s>> {
        let ([one, other], [due, own]) = (
            facts.map(|fact| self.subject(fact)),
            [facts.map(|fact| self.due(fact)), columns.map(|column| vec![column.series()])],
        );
        let zipped = |[first, second]: &[Vec<Vec<Series>>; 2], join: &dyn Fn(f64, f64) -> f64| {
            let series = |(a, b): (&Series, &Series)| Series::from_iter(a.iter().zip(b).map(|(a, b)| join(*a, *b)));
            Vec::from_iter(
                first.iter().zip(second).map(|(first, second)| Vec::from_iter(first.iter().zip(second).map(series))),
            )
        };
        let names = format!("{} and the {}", one.name, other.name);
        let candidates: Vec<(SeriesName, Join)> = match [one.kind, other.kind] {
            [ValueKind::Words, ValueKind::Words] => {
                let is_a_list = one.is_a_list;
                let show = Box::new(move |pair: f64| {
                    format!("{} with {}", (one.show)((pair / PAIR).floor()), (other.show)(pair % PAIR))
                });
                vec![(
                    SeriesName { name: format!("pair of the {names}"), kind: ValueKind::Words, is_a_list, show },
                    |a, b| a * PAIR + b,
                )]
            }
            [ValueKind::Numbers, ValueKind::Numbers] if !one.is_a_list && !other.is_a_list => {
                let named = |what: &str| SeriesName {
                    name: format!("{what} of the {names}"),
                    kind: ValueKind::Numbers,
                    is_a_list: false,
                    show: Box::new(|value| shortened(value, 6)),
                };
                vec![(named("sum"), |a, b| a + b), (named("difference"), |a, b| a - b)]
            }
            _ => Vec::new(),
        };
        candidates.into_iter().find_map(|(subject, join)| {
            let series = zipped(&own, &join).remove(0);
            let trials = self.beside(zipped(&due, &join), &series);
            // Rounded numbers add up to nearly anything within their last digits.
            let is_exact = |fact: usize| self.due(fact).iter().flatten().flatten().all(|value| value.fract() == 0.0);
            let difference = plainest(tests(trials, subject.kind, true, self.rate() / 2.0))
                .filter(|_| facts.into_iter().all(is_exact))?;
            Some(Shown { fact: facts[1], subject, difference, column: columns[1].clone(), series })
        })
    }

    pub fn charge(
        &mut self,
        Shown { fact, subject, difference, column, series }: &Shown,
        card: &mut Scorecard,
    ) -> Result<()> {
        let [complaint, expected, found] = subject.tell(difference);
        let with = Some(self.spec.trials[difference.trial].describe()).filter(|with| !with.is_empty());
        let message = capitalised(&(with.map_or(String::new(), |with| format!("with {with}, ")) + &complaint));
        let rule = if difference.plainness().0 { &FACT_WRONG } else { &FACT_ODDS };
        let mut claim: Claim = rule.claim(difference.witness, message).paid_by(&self.spec.facts[*fact].item);
        claim = claim.compare(Value::Described(expected), Value::Described(found)).hint(hint(difference));
        if let Some(chart) = subject.chart(difference) {
            claim = claim.racer(&chart.racer);
            card.odds(chart);
        }
        let usual = mean(&difference.samples[0]);
        let oddness = |index: &usize| {
            difference.feature.of(&series[*index]).map_or(0, |value| ((value - usual).abs() * 1e3) as u64)
        };
        let of_the_trial = (0..series.len()).filter(|index| self.sheet.runs[*index].plan.trial == difference.trial);
        let index = of_the_trial.rev().max_by_key(oddness).unwrap_or_default();
        let (run, last): (&Transcript, _) = (&self.sheet.runs[index], column.runs[index].last());
        claim = claim.near(last.and_then(|cell| self.player.place(run.lines[cell.line].site_at(cell.at))));
        let scenario = format!("wrong-{}", self.spec.facts.get_index(*fact).map_or("", |(id, _)| id));
        card.file(self.player.show(claim, &scenario, run, last.map_or(run.lines.len(), |cell| cell.line))?);
        Ok(())
    }

    /// What size of error would have shown.
    fn extent(&self) -> String {
        let trial = self.spec.trials.len() - 1;
        let runs = self.sheet.runs.iter().filter(|run| run.plan.trial == trial).count();
        let distance = least_distance(runs, self.rate() / 100.0);
        let of_a_number = |fact: usize| {
            let values = Vec::from_iter(self.due(fact)[trial].iter().filter_map(|series| series.first().copied()));
            let (shift, name) = (shortened(distance * deviation(&values), 2), self.subject(fact).name);
            (self.spec.facts[fact].value_kind() == ValueKind::Numbers && shift != "0")
                .then(|| format!("an error of about {shift} in the {name}"))
        };
        let of_a_chance = || format!("an even chance that is off by about {:.0} in 100", distance * 50.0);
        let error = (0..self.spec.facts.len()).find_map(of_a_number).unwrap_or_else(of_a_chance);
        format!(
            "The program was compared with the solution on {} random runs. That would show {error}.",
            self.sheet.runs.len()
        )
    }
}

fn plainest(tests: impl Iterator<Item = std::result::Result<Witness, Difference>>) -> Option<Difference> {
    tests.filter_map(std::result::Result::err).min_by_key(|difference| std::cmp::Reverse(difference.plainness()))
}

fn hint(difference: &Difference) -> &'static str {
    match difference.feature {
        Feature::Whole => "An int divided by an int drops the fraction. Make one of them a double before you divide.",
        Feature::Distinct if difference.plainness().0 => {
            "Something comes twice that should come once. Check that what is drawn cannot be drawn again."
        }
        _ if difference.plainness().0 => "Check where each count starts, and how often your loops go round.",
        _ => "Check the lowest and the highest value that each random number can have, and what is counted for each.",
    }
}
