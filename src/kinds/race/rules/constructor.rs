//! Where the race is run from.

use super::{Case, Charge, Rule, output};
use crate::engine::probe::PointId;

pub static RULES: &[&Rule] = &[&RACE_OUTSIDE_CONSTRUCTOR, &NO_INSTANCE, &BANNER_OUTSIDE_CONSTRUCTOR];

pub static RACE_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "race-outside-constructor",
    about: "The race loop is not run by the no-argument constructor or its helpers, or it sits in the drawing \
        method.",
    hint: "Creating the object should be all that it takes to run the race.",
};

pub static NO_INSTANCE: Rule = Rule {
    id: "no-instance",
    about: "`main` does not create the object, so running the program starts no race.",
    hint: "A constructor runs only when an object is created.",
};

pub static BANNER_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "banner-outside-constructor",
    about: "The banner is not printed by the no-argument constructor or its helpers.",
    hint: "The constructor has three duties: the banner, the race and the result.",
};

pub fn judge(case: &Case) -> Option<Charge> {
    let (study, program) = (case.study, case.program);
    let class = case.facts.race_class().filter(|class| class.no_argument_constructor().is_some())?;
    let constructors =
        || program.methods.iter().filter(|method| method.class == program.race_class && method.is_constructor());
    let constructor = constructors().find(|method| method.takes_nothing())?.point;
    let name = |point: PointId| &program.method(point).name;

    if let (Some(_), Some(&outermost)) = (study.race_loop, study.drivers.first()) {
        // A thread that the constructor starts is one of its helpers.
        let in_a_thread =
            name(outermost) == "run" && !program.method(outermost).called || program.method(outermost).synthetic;
        let place = case.loop_place();
        if let Some(drawing) = study.roles.draw.filter(|method| study.drivers.contains(method)) {
            let message = format!("The race loop is inside {}, whose job is to draw the track once", name(drawing));
            return Some(RACE_OUTSIDE_CONSTRUCTOR.charge(crate::core::Witness::PROVEN, message).at(place));
        } else if !study.drivers.contains(&constructor) && !in_a_thread {
            let message = format!("The race is run by {}, not by the constructor {}()", name(outermost), class.name);
            return Some(
                RACE_OUTSIDE_CONSTRUCTOR
                    .charge(crate::core::Witness::PROVEN, message.replace("<init>", "another constructor"))
                    .at(place),
            );
        }
    }
    let (main, ordinary) = (study.main?, &study.ordinary);
    if ordinary.run.fatal().is_none() && constructors().all(|method| ordinary.run.visits[method.point] == 0) {
        let message = format!("main never creates a {}, so running the program starts no race", class.name);
        return Some(NO_INSTANCE.charge(crate::core::Witness::PROVEN, message).at(case.method_place(main)));
    }
    let banner = &ordinary.lines[output::banner_line(case.spec, ordinary.before_the_race())?];
    let stack = ordinary.run.printed_by(banner.offset);
    let printers: Vec<PointId> = program.methods_on(stack).collect();
    // A program that collects its output prints the banner from wherever it flushes.
    let at_once = ordinary.run.ticks.first().is_none_or(|tick| banner.offset < tick.offset);
    (at_once && printers.first() == Some(&main) && !printers.contains(&constructor)).then(|| {
        BANNER_OUTSIDE_CONSTRUCTOR
            .charge(crate::core::Witness::PROVEN, "The banner is printed by main, not by the constructor")
            .at(program.place_of(stack))
    })
}
