//! What is known of a Java program besides its races: its source and its members.

use super::showing::excerpt;
use crate::core::Place;
use crate::engine::probe::{PointId, Program, Run};
use crate::engine::source::Facts;
use crate::engine::verdict::Claim;
use crate::engine::verdict::Rule;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::steer::{ORDINARY, Study};

#[derive(Clone, Copy)]
pub struct Java<'a> {
    pub spec: &'a RaceSpec,
    pub facts: &'a Facts,
    pub program: &'a Program,
    pub study: &'a Study<'a>,
}

impl Java<'_> {
    pub fn claim(&self, rule: &'static Rule, message: impl Into<String>) -> Claim {
        rule.claim(self.study.grounds.clone(), message)
    }

    pub fn seen_in_ordinary_run(&self, rule: &'static Rule, message: impl Into<String>) -> Claim {
        let ordinary = &self.study.ordinary;
        let claim = self.claim(rule, message).scenario(ORDINARY).excerpt(excerpt(&ordinary.lines));
        let fails_on_an_answer =
            ordinary.failure.is_some() && !ordinary.run.prompts.is_empty() && ordinary.run.ticks.is_empty();
        if fails_on_an_answer {
            claim.doubted("The program fails after an answer that the checker had to make up.")
        } else {
            claim
        }
    }

    pub fn name(&self, method: PointId) -> &str {
        &self.program.method(method).name
    }

    pub fn track_constant(&self) -> Option<i64> {
        self.facts.constant_value(self.spec.class.as_ref()?.track_constant.as_ref()?)
    }

    /// The method that draws the track, unless it also runs the race.
    pub fn drawing(&self) -> Option<PointId> {
        self.study.roles.draw.filter(|method| !self.study.drivers.contains(method))
    }

    /// Whether nothing but its counter ends the race loop.
    pub fn loop_only_counts(&self) -> bool {
        self.study.race_loop.is_some_and(|point| self.program.points[point].counted)
    }

    /// Where a run called `System.exit`, if it did.
    pub fn exit_place(&self, run: &Run) -> Option<Place> {
        self.program.place_of(run.all_ticks().find_map(|tick| tick.exit.as_ref())?)
    }

    pub fn method_place(&self, method: PointId) -> Place {
        let body = &self.program.points[method].place;
        let declared = self.facts.classes().flat_map(|class| class.methods.iter().chain(&class.constructors));
        let above =
            declared.map(|method| &method.place).filter(|place| place.file == body.file && place.line <= body.line);
        above.max_by_key(|place| place.line).unwrap_or(body).clone()
    }

    pub fn loop_place(&self) -> Option<Place> {
        let constructor = || Some(self.facts.race_class()?.no_argument_constructor()?.place.clone());
        self.study
            .race_loop
            .map(|point| self.program.points[point].place.clone())
            .or_else(constructor)
            .or_else(|| Some(self.method_place(self.study.main?)))
    }

    /// The method that has a job, or else the race loop.
    pub fn place_of(&self, role: Option<PointId>) -> Option<Place> {
        role.map(|method| self.method_place(method)).or_else(|| self.loop_place())
    }

    pub fn variable_place(&self, path: &str) -> Option<Place> {
        let name = path.split('[').next()?;
        let declared = self.facts.variables().find(|(_, variable)| variable.name == name);
        declared.map(|(_, variable)| variable.place.clone()).or_else(|| self.loop_place())
    }
}
