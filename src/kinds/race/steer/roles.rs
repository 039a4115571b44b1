//! Which method does which of the assignment's jobs.

use crate::engine::probe::{Method, PointId, Program, SiteId};
use crate::engine::source::best_name;
use crate::kinds::race::spec::RaceSpec;

#[derive(Debug, Clone, Default)]
pub struct Roles {
    pub random: Option<PointId>,
    pub draw: Option<PointId>,
    pub moves: [Option<PointId>; 2],
}

impl Roles {
    /// The required methods, as far as their names give them away.
    pub fn by_name(spec: &RaceSpec, program: &Program) -> Roles {
        let Some(class) = &spec.class else { return Roles::default() };
        let required: Vec<&String> = class.methods.keys().collect();
        let named = || program.methods.iter().filter(|method| method.is_named());
        let doing = |job: &str, usual: &str| {
            let (wanted, _) = class.methods.iter().find(|(_, method)| method.does == job)?;
            let name = best_name(wanted, named().map(|method| method.name.as_str()), &required)?;
            let rank =
                |method: &&Method| (!method.called, method.descriptor != usual, method.class != program.race_class);
            named().filter(|method| method.name == name).min_by_key(rank).map(|method| method.point)
        };
        Roles {
            random: doing("random", "(II)I"),
            draw: doing("draw", "()V"),
            moves: [0, 1].map(|racer| doing(spec.racer_id(racer), "()V")),
        }
    }

    /// The method for a `does` of the spec.
    pub fn doing(&self, spec: &RaceSpec, job: &str) -> Option<PointId> {
        match job {
            "random" => self.random,
            "draw" => self.draw,
            racer => self.moves[spec.racers.get_index_of(racer)?],
        }
    }
}

/// The outermost method that is `eligible` and on nine in ten of `stacks`.
pub fn common_method(program: &Program, stacks: &[&[SiteId]], eligible: impl Fn(&Method) -> bool) -> Option<PointId> {
    let share =
        |method: PointId| stacks.iter().filter(|stack| program.methods_on(stack).any(|on| on == method)).count();
    let mut methods = stacks.iter().take(8).flat_map(|stack| program.methods_on(stack));
    methods.find(|&point| {
        let method = program.method(point);
        method.is_named() && eligible(method) && share(point) * 10 >= stacks.len() * 9
    })
}
