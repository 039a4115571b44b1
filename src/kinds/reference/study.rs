//! What a comparison came to, ready for the scorecard, and the checks that need no fact to be read.

use std::rc::Rc;

use super::rules::{NOT_RANDOM, PROGRAM_FAILS, SAME_SEED};
use super::table::{Ending, Play, Result, Table, Throw};
use crate::core::report::RacerOdds;
use crate::core::{Charge, Guess, Limits, Rule, Scorecard, Witness};
use crate::engine::probe::{FaultKind, Run};

const EXCERPT: usize = 6;

#[derive(Default)]
pub struct Study {
    pub(super) charges: Vec<Charge>,
    /// Items that the charge takes whole; with no item named, all that need a run.
    pub(super) forfeits: Vec<(Option<String>, Charge)>,
    /// The same for points that stay undecided.
    pub(super) doubts: Vec<(Option<String>, Guess)>,
    /// Rules that could not be applied.
    pub(super) suspicions: Vec<(&'static Rule, Guess)>,
    pub(super) notes: Vec<String>,
    pub(super) charts: Vec<RacerOdds>,
    scenes: Vec<(String, Run)>,
}

impl Study {
    /// `all` are the items that need a run.
    pub fn judge(&self, all: &[String], card: &mut Scorecard) {
        let items = |item: &Option<String>| item.clone().map_or(all.to_vec(), |item| vec![item]);
        card.extend(self.charges.iter().cloned());
        for (item, charge) in &self.forfeits {
            items(item).iter().for_each(|item| card.forfeit(item, charge.clone()));
        }
        for (item, guess) in &self.doubts {
            items(item).iter().for_each(|item| card.undecided(item, guess.reason()));
        }
        self.suspicions.iter().for_each(|(rule, guess)| card.suspect(rule, guess));
        self.notes.iter().for_each(|note| card.note(note));
        self.charts.iter().for_each(|chart| card.odds(chart.clone()));
    }

    /// The runs that can be replayed, by name.
    pub fn runs(&self) -> Vec<(&str, &Run)> {
        self.scenes.iter().map(|(name, run)| (name.as_str(), run)).collect()
    }

    pub(super) fn without_main() -> Study {
        let charge = PROGRAM_FAILS.charge(Witness::PROVEN, "The program has no main method, so it cannot be run");
        let charge = charge.hint("A program starts in `public static void main(String[] args)`.");
        Study { forfeits: vec![(None, charge)], ..Study::default() }
    }

    pub(super) fn is_clean(&self) -> bool {
        self.charges.is_empty() && self.forfeits.is_empty() && self.doubts.is_empty() && self.suspicions.is_empty()
    }

    pub(super) fn keep(&mut self, table: &mut Table, name: &str, throw: &Throw) -> Result<()> {
        self.scenes.push((name.to_owned(), table.run(throw, throw.clock())?));
        Ok(())
    }

    /// Gives the charge a run to replay, and the lines of it that end with `line`.
    pub(super) fn shown(
        &mut self,
        table: &mut Table,
        charge: Charge,
        name: &str,
        play: &Play,
        line: usize,
    ) -> Result<Charge> {
        self.keep(table, name, &play.throw)?;
        let end = play.lines.len().min(line + 1);
        let lines = play.lines[end.saturating_sub(EXCERPT)..end].iter().map(|line| line.text.trim_end().to_owned());
        Ok(charge.scenario(name).excerpt(lines.collect()))
    }

    /// The simplest crash or hang among the runs. Returns its charge, if it is the program's own fault.
    pub(super) fn check_failures<'p>(
        &mut self,
        table: &mut Table,
        plays: impl Iterator<Item = &'p Rc<Play>>,
        limits: &Limits,
    ) -> Result<Option<Charge>> {
        let failed =
            plays.filter_map(|play| if let Ending::Failed(fault) = &play.ending { Some((play, fault)) } else { None });
        let Some((play, fault)) = failed.min_by_key(|(play, _)| play.dice.len()) else { return Ok(None) };
        let with = Some(table.trial(play.throw.trial).describe()).filter(|with| !with.is_empty());
        let opening = with.map_or("The".to_owned(), |with| format!("With {with}, the"));
        let message = format!("{opening} program {}", fault.describe(limits));
        let may_be_ours = matches!(fault.kind, FaultKind::Threads | FaultKind::Blocked)
            || fault.is_a_gap()
            || !table.program.powers.is_empty();
        if may_be_ours {
            self.doubts.push((None, Guess::new(format!("{message}, which may be the checker's doing."))));
            return Ok(None);
        }
        let charge = PROGRAM_FAILS.charge(Witness::PROVEN, message).at(fault.place.clone());
        let charge = self.shown(table, charge, "fails", play, play.lines.len())?;
        self.charges.push(charge.clone());
        Ok(Some(charge))
    }

    /// For a program whose random runs all print the same.
    pub(super) fn never_varies(&mut self, table: &mut Table, play: &Play) -> Result<()> {
        let first_die = play.dice.first().map(|(die, _)| die.site);
        let message = match first_die {
            Some(_) => "The program prints the same whatever its random numbers are",
            None if play.lines.is_empty() => "The program prints nothing",
            None => "The program draws no random number, so every run is the same",
        };
        let charge = NOT_RANDOM.charge(Witness::PROVEN, message).at(first_die.and_then(|site| table.place(site)));
        let charge = self.shown(table, charge, "never-varies", play, play.lines.len())?;
        if first_die.is_some() {
            self.charges.push(charge);
            self.doubts.push((None, Guess::new("The rest cannot be checked while every run is the same.")));
        } else {
            self.forfeits.push((None, charge));
        }
        Ok(())
    }

    /// Controlled dice ignore their seeds, so the seeds are judged by what they depend on. `plays` are random runs.
    pub(super) fn check_seeds(&mut self, table: &Table, plays: &[Rc<Play>]) {
        let seeded: Vec<&Rc<Play>> = plays.iter().filter(|play| !play.seeds.is_empty()).collect();
        let Some(&(seed, site)) = seeded.first().and_then(|play| play.seeds.first()) else { return };
        let is_constant = seeded.len() >= 8 && seeded.iter().all(|play| play.seeds[0].0 == seed);
        let in_one_instant = |play: &&Rc<Play>| {
            let is_time = |seed: i64| seed.abs_diff(play.throw.clock()) < 1_000_000_000;
            play.seeds
                .windows(2)
                .find(|pair| is_time(pair[0].0) && pair[0].0.abs_diff(pair[1].0) <= 2)
                .map(|pair| pair[1].1)
        };
        let (message, site) = if table.program.reads_real_clock {
            return;
        } else if is_constant {
            (format!("The generator always gets the seed {seed}, so every run is the same"), site)
        } else if let Some(site) = seeded.iter().find_map(in_one_instant) {
            (
                "Generators are seeded from the clock within one millisecond, so their numbers come out alike"
                    .to_owned(),
                site,
            )
        } else {
            return;
        };
        self.charges.push(SAME_SEED.charge(Witness::PROVEN, message).at(table.place(site)));
    }
}
