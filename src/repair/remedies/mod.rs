//! Proposes edits for one finding: first those that its evidence calls for, and then any small edit nearby.

mod dice;
mod drawing;
mod endings;
mod members;
mod race;
mod ticks;
mod track;
mod words;

use super::code::{Code, Node};
use super::edit::{Draft, Patch};
use super::model::Model;
use super::mutations::Clues;
use super::ranking;
use super::slips::{self, Concern, Slip};
use crate::core::Place;
use crate::core::report::{Finding, RacerOdds, Report};
use crate::kinds::{Spec, style};
use race::Race;

/// More than a search has regrades for.
const MOST_MUTATIONS: usize = 48;

const NEAR_LINES: u32 = 8;

pub struct Proposal {
    pub draft: Draft,
    /// The evidence calls for this edit, so it may be part of a fix even if it does not help by itself.
    pub aimed: bool,
}

/// A finding, and the code that it is about.
pub struct Case<'a> {
    pub code: &'a Code,
    pub finding: &'a Finding,
    /// The nodes that start on the finding's line.
    pub here: Vec<Node<'a>>,
    pub race: Option<Race<'a>>,
    spec: &'a Spec,
    odds: Option<&'a RacerOdds>,
}

impl<'a> Case<'a> {
    pub fn new(code: &'a Code, spec: &'a Spec, report: &'a Report, finding: &'a Finding) -> Self {
        let odds = report.odds.iter().find(|odds| Some(&odds.racer) == finding.racer.as_ref());
        let race = spec.race_spec().ok().map(|terms| Race::read(code, terms));
        Case { code, finding, here: code.at(finding), race, spec, odds }
    }

    /// `None` for a fault that no slip or small edit of a statement is behind.
    fn concern(&self) -> Option<Concern> {
        let rule = self.finding.rule.as_str();
        let starts = |starts: &[&str]| starts.iter().any(|start| rule.starts_with(start));
        Some(match rule {
            _ if style::RULES.iter().any(|read| read.id == rule) || rule.ends_with("outside-constructor") => {
                return None;
            }
            "does-not-compile" | "method-name" | "method-missing" | "random-unused" | "random-seed" | "no-instance" => {
                return None;
            }
            "shared-draw" | "same-seed" => return None,
            "fact-wording" => Concern::Wording,
            _ if self.race.is_none() => Concern::Any,
            "wording" | "line-missing" => Concern::Wording,
            _ if starts(&["move-", "random-", "not-simulated"]) => Concern::Dice,
            _ if starts(&["drawing-", "letter", "shared-square"]) => Concern::Drawing,
            _ => Concern::Flow,
        })
    }

    /// The code in which the cause may lie.
    fn scope(&self, concern: Concern) -> Vec<Node<'a>> {
        let own = self.code.routine_at(self.finding);
        let mut scope = match (&self.race, own) {
            (Some(race), _) if concern == Concern::Drawing && !race.drawing().is_empty() => race.drawing(),
            (Some(race), _) if concern == Concern::Flow => race.flow(own),
            (Some(_), Some(own)) => own.reach(),
            _ => self.code.routines().collect(),
        };
        let names: Vec<Node> = scope.iter().flat_map(|part| part.all("identifier")).collect();
        for field in names.into_iter().filter_map(Node::declaration).filter(|declared| declared.is_field()) {
            if !scope.contains(&field) {
                scope.push(field);
            }
        }
        scope
    }

    /// The last whole numbers in what was expected and in what was found.
    pub fn numbers(&self) -> Option<(i64, i64)> {
        let last = |text: &Option<String>| numbers_in(text.as_ref()?).last().copied();
        last(&self.finding.expected).zip(last(&self.finding.actual))
    }

    /// The values that led to the fault, in another kind of assignment than the race.
    pub fn told_numbers(&self) -> Vec<i64> {
        let is_about_a_case = self.race.is_none() && self.odds.is_none() && self.numbers().is_none();
        numbers_in(&self.finding.message).into_iter().filter(|_| is_about_a_case).take(8).collect()
    }

    pub fn model(&self) -> Option<Model> {
        match self.odds {
            Some(odds) => Model::of_odds(self.code, odds, self.code.routine_at(self.finding)),
            None if self.finding.rule.starts_with("random-") => Model::of_helper(self.code.random_helper()?),
            None => None,
        }
    }

    pub fn clues(&self) -> Clues {
        let mut clues = Clues::default();
        clues.numbers.extend(self.numbers().map(|(expected, _)| expected));
        let steps =
            self.odds.iter().flat_map(|odds| &odds.steps).filter(|step| step.expected > 0.0 && step.label.is_none());
        clues.numbers.extend(steps.take(16).map(|step| step.step.saturating_abs()));
        if let Some(race) = &self.race {
            let named = race.terms.racers.values().filter(|racer| Some(&racer.name) == self.finding.racer.as_ref());
            clues.ranges = named.flat_map(|racer| &racer.moves).map(|row| row.steps().into_inner()).collect();
            clues.twins = race.twins();
        } else {
            clues.is_unfamiliar = true;
            clues.numbers.extend(self.told_numbers());
            clues.twins = neighbours(self.code);
        }
        for routine in self.code.routines() {
            if let [one, other] = routine.parameters()[..] {
                let pair = [one, other].map(|parameter| parameter.word("name").to_owned());
                let is_known = clues.twins.iter().flatten().any(|twin| pair.contains(twin));
                clues.twins.extend((one.word("type") == other.word("type") && !is_known).then_some(pair));
            }
        }
        clues
    }

    /// The slips that may be behind the finding. Where the odds can be worked out, only those that make them worse.
    pub fn slips(&self, model: Option<&Model>) -> Vec<Slip<'a>> {
        let Some(concern) = self.concern() else { return Vec::new() };
        let scope = if model.is_some() { self.code.routines().collect() } else { self.scope(concern) };
        let mut found = slips::find(&scope, concern);
        found.retain(|slip| model.is_none_or(|model| model.is_helped_by(&slip.patch)));
        let output: Vec<&str> = self.finding.excerpt.iter().chain(&self.finding.actual).map(String::as_str).collect();
        found.extend(
            slips::run_on_print(&scope, &output).filter(|_| matches!(concern, Concern::Wording | Concern::Any)),
        );
        found.sort_by_key(|slip| self.finding.line.map(|line| slip.node.line().abs_diff(line)));
        found
    }

    /// Whether a slip shows in the way of this finding. One that does not is still worth a regrade, but no blame.
    fn fits(&self, slip: &Slip) -> bool {
        let rule = self.finding.rule.as_str();
        let is_about_rounds = rule.starts_with("race") || matches!(rule, "ends-early" | "tick-limit" | "wrong-length");
        let is_header = slip.node.statement().is_some_and(Node::is_loop);
        let is_near = slip.node.routine() == self.code.routine_at(self.finding)
            && self.finding.line.is_some_and(|line| slip.node.line().abs_diff(line) <= NEAR_LINES);
        match self.concern() {
            Some(Concern::Any) if slip.concerns == [Concern::Drawing] => rule == "fact-missing",
            Some(Concern::Any) if matches!(rule, "not-random" | "fact-odds") => slip.concerns.contains(&Concern::Dice),
            Some(Concern::Flow | Concern::Any) if is_header => is_about_rounds || rule == "program-fails",
            Some(Concern::Flow | Concern::Any) => is_near,
            _ => true,
        }
    }

    /// The line that is at fault, if the code shows it better than the finding does, and the slip that it holds.
    pub fn cause(&self) -> Option<(Place, Option<String>)> {
        self.concern()?;
        let model = self.model();
        if let Some(slip) = self.slips(model.as_ref()).into_iter().find(|slip| model.is_some() || self.fits(slip)) {
            return Some((slip.node.place(), Some(slip.words)));
        }
        let is_header = self.here.iter().any(|node| node.is_routine() || node.is_loop());
        let Some(edit) = model.filter(|_| is_header)?.likeliest_edit(&self.clues()) else {
            let helper = self.code.routine_at(self.finding).filter(|routine| routine.is_random_helper())?;
            return Some((helper.downwards().find(|node| node.is_draw())?.place(), None));
        };
        let file = &self.code.files[edit.file];
        let line = file.text[..edit.range.start].matches('\n').count() as u32 + 1;
        Some((Place { file: file.name.clone(), line }, None))
    }

    pub fn proposals(&self) -> Vec<Proposal> {
        let start = Draft::of(&self.code.files);
        let (model, clues) = (self.model(), self.clues());
        let solved = model.as_ref().map(|model| model.solve(&self.code.files, &clues)).unwrap_or_default();
        let solutions = solved.len();
        let slips = self.slips(model.as_ref()).into_iter().map(|slip| slip.patch);
        let patches = slips.chain(self.remedies()).filter(|patch| !patch.edits.is_empty());
        let drafts = members::renamed(self).into_iter().chain(solved).chain(patches.map(|patch| start.patched(&patch)));
        let mut proposals: Vec<Proposal> = drafts.map(|draft| Proposal { draft, aimed: true }).collect();
        if clues.is_unfamiliar {
            // There the model knows only the shape of the odds, so an edit that fails is a wrong one.
            proposals.iter_mut().take(solutions).for_each(|proposal| proposal.aimed = false);
        }
        // The model of a racer's move has already tried every small edit.
        let is_open = |concern: &Concern| *concern == Concern::Any || (*concern != Concern::Wording && model.is_none());
        if let Some(concern) = self.concern().filter(is_open) {
            let ranked = ranking::ranked(self, &self.scope(concern), &clues).into_iter().take(MOST_MUTATIONS);
            proposals.extend(ranked.map(|patch| Proposal { draft: start.patched(&patch), aimed: false }));
        }
        proposals
    }

    fn remedies(&self) -> Vec<Patch> {
        let mut patches = members::declarations(self);
        patches.extend(dice::remedies(self));
        patches.extend(words::reworded(self));
        if let Some(race) = &self.race {
            for remedies in [words::added_lines, endings::remedies, ticks::remedies, track::remedies, drawing::remedies]
            {
                patches.extend(remedies(self, race));
            }
        }
        patches
    }
}

/// Variables of one type that are declared close together.
fn neighbours(code: &Code) -> Vec<[String; 2]> {
    let declared: Vec<Node> = code.all("variable_declarator").collect();
    let kind = |declarator: &Node<'_>| declarator.parent().map(|line| line.word("type").to_owned());
    let pairs = declared
        .iter()
        .enumerate()
        .flat_map(|(at, one)| declared[at + 1..].iter().take(2).map(move |other| [one, other]));
    let alike = pairs.filter(|[one, other]| kind(one) == kind(other) && one.routine() == other.routine());
    alike.map(|pair| pair.map(|declarator| declarator.word("name").to_owned())).collect()
}

pub fn numbers_in(text: &str) -> Vec<i64> {
    let words = text.split(|letter: char| !letter.is_ascii_digit() && letter != '-');
    words.filter_map(|word| word.parse().ok()).filter(|number: &i64| number.unsigned_abs() < 1 << 31).collect()
}
