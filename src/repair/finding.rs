//! A finding together with the code that it is about.

use super::ast::{Ast, AstNode};
use super::race_code::RaceCode;
use super::slips::{self, ClassicSlip, Topic};
use crate::core::report::{Finding, RacerOdds, Report};
use crate::core::{Urgency, Value};
use crate::kinds::Spec;

pub struct FindingInCode<'a> {
    pub code: &'a Ast,
    pub spec: &'a Spec,
    pub finding: &'a Finding,
    /// The nodes that start on the finding's line.
    pub here: Vec<AstNode<'a>>,
    /// `None` in other assignments than the race.
    pub race: Option<RaceCode<'a>>,
    /// The chart that shows the fault, if it is one of odds.
    pub odds: Option<&'a RacerOdds>,
}

impl<'a> FindingInCode<'a> {
    pub fn new(code: &'a Ast, spec: &'a Spec, report: &'a Report, finding: &'a Finding) -> Self {
        let odds = report.odds.iter().find(|odds| Some(&odds.racer) == finding.racer.as_ref());
        let race = spec.race_spec().ok().map(|race| RaceCode::read(code, race, finding.values.race_loop.as_ref()));
        FindingInCode { code, spec, finding, here: code.at(finding), race, odds }
    }

    /// `None` for a fault that no slip or small change of a statement can be behind.
    pub fn topic(&self) -> Option<Topic> {
        let rule = self.finding.rule.as_str();
        let starts = |starts: &[&str]| starts.iter().any(|start| rule.starts_with(start));
        match rule {
            _ if matches!(self.finding.urgency, Urgency::Compiling | Urgency::Form | Urgency::Comments) => None,
            "main-missing" | "main-not-static" | "no-instance" | "method-missing" | "not-simulated" => None,
            "random-unused" | "random-seed" | "same-seed" | "shared-draw" => None,
            "wording" | "fact-wording" | "line-missing" => None,
            _ if self.race.is_none() => Some(Topic::Any),
            _ if starts(&["move-", "random-"]) => Some(Topic::Dice),
            _ if starts(&["drawing-", "letter", "shared-square"]) => Some(Topic::Drawing),
            _ => Some(Topic::Flow),
        }
    }

    /// The code in which the cause may lie, with the fields that it uses.
    pub fn scope(&self) -> Vec<AstNode<'a>> {
        let own = self.code.routine_at(self.finding);
        let mut scope = match (self.topic(), &self.race, own) {
            (None, ..) => Vec::new(),
            (Some(Topic::Drawing), Some(race), _) if !race.drawing().is_empty() => race.drawing(),
            (Some(Topic::Flow), Some(race), _) => race.flow(own),
            (_, Some(_), Some(own)) => own.reach(),
            _ => self.code.routines().collect(),
        };
        // The moves are measured with a sound random helper, so their faults do not lie in it.
        scope.retain(|part| !part.is_random_helper() || !self.finding.rule.starts_with("move-"));
        let names: Vec<AstNode> = scope.iter().flat_map(|part| part.all("identifier")).collect();
        for field in names.into_iter().filter_map(AstNode::declaration).filter(|declared| declared.is_field()) {
            if !scope.contains(&field) {
                scope.push(field);
            }
        }
        scope
    }

    /// The slips that may be behind the finding, the nearest to its line first.
    pub fn slips(&self) -> Vec<ClassicSlip<'a>> {
        let mut found = self.topic().map(|topic| slips::find(&self.scope(), topic)).unwrap_or_default();
        found.sort_by_key(|slip| self.finding.values.near.as_ref().map(|near| slip.node.line().abs_diff(near.line)));
        found
    }

    /// What was expected and what was found, if each is one number or one square.
    pub fn numbers(&self) -> Option<(i64, i64)> {
        match (self.finding.values.expected.as_ref()?, self.finding.values.found.as_ref()?) {
            (Value::Number(expected), Value::Number(found)) | (Value::Square(expected), Value::Square(found)) => {
                Some((*expected, *found))
            }
            _ => None,
        }
    }
}
