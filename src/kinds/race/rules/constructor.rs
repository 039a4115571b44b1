//! Where the race is run from.

use super::java::Java;
use super::{Rule, Scorecard, output};
use crate::core::Urgency;
use crate::engine::probe::PointId;
use crate::engine::verdict::Claim;
use crate::kinds::race::reading::Line;

pub static RULES: &[&Rule] = &[&RACE_OUTSIDE_CONSTRUCTOR, &NO_INSTANCE, &BANNER_OUTSIDE_CONSTRUCTOR];

pub static RACE_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "race-outside-constructor",
    urgency: Urgency::Form,
    about: "The race loop is not run by the no-argument constructor or its helpers, or it sits in the drawing \
        method.",
    hint: "Creating the object should be all that it takes to run the race.",
};

pub static NO_INSTANCE: Rule = Rule {
    id: "no-instance",
    urgency: Urgency::Stops,
    about: "`main` does not create the object, so running the program starts no race.",
    hint: "A constructor runs only when an object is created.",
};

pub static BANNER_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "banner-outside-constructor",
    urgency: Urgency::Form,
    about: "The banner is not printed by the no-argument constructor or its helpers.",
    hint: "The constructor has three duties: the banner, the race and the result.",
};

pub fn judge(java: &Java, card: &mut Scorecard) {
    let study = java.study;
    card.extend(fault(java));
    if study.race_loop.is_some() || study.sample.lines.iter().any(Line::is_track) {
        card.holds(RULES, study.ordinary.run.grounds());
    }
    // Without a constructor there is no place for the race to be, and the source's rule has said so.
    if java.facts.race_class().is_none_or(|class| class.no_argument_constructor().is_none()) {
        card.holds(RULES, java.facts.witness());
    }
}

fn fault(java: &Java) -> Option<Claim> {
    let (study, program) = (java.study, java.program);
    let class = java.facts.race_class().filter(|class| class.no_argument_constructor().is_some())?;
    let constructors =
        || program.methods.iter().filter(|method| method.class == program.race_class && method.is_constructor());
    let constructor = constructors().find(|method| method.takes_nothing())?.point;
    if let (Some(_), Some(&outermost)) = (study.race_loop, study.drivers.first()) {
        let outside = |message: String| Some(java.claim(&RACE_OUTSIDE_CONSTRUCTOR, message).at(java.loop_place()));
        if let Some(drawing) = study.roles.draw.filter(|method| study.drivers.contains(method)) {
            return outside(format!(
                "The race loop is inside {}, whose job is to draw the track once",
                java.name(drawing)
            ));
        }
        // A thread that the constructor starts is one of its helpers.
        if !study.drivers.contains(&constructor) && !study.on_a_thread {
            let driver = java.name(outermost).replace("<init>", "another constructor");
            return outside(format!("The race is run by {driver}, not by the constructor {}()", class.name));
        }
    }
    let (main, ordinary) = (study.main?, &study.ordinary);
    if constructors().all(|method| ordinary.run.visits[method.point] == 0) {
        let exit = java.exit_place(&ordinary.run);
        let (message, place) = match &ordinary.failure {
            // If no other way of starting it works either, the failure is the race's.
            Some(_) if study.race_loop.is_none() || ordinary.run.faults().any(|fault| fault.is_a_gap()) => return None,
            Some(failure) => {
                (format!("main {} before it creates a {}", failure.what, class.name), failure.place.clone())
            }
            None if !ordinary.run.finished() => return None,
            None if exit.is_some() => (format!("main calls System.exit before it creates a {}", class.name), exit),
            None => (format!("main never creates a {}", class.name), None),
        };
        let claim = java.seen_in_ordinary_run(&NO_INSTANCE, message + ", so running the program starts no race");
        return Some(claim.at(java.method_place(main)).at(place));
    }
    let lines = ordinary.before_the_race();
    let is_its_own =
        |line: &&Line| program.methods_on(ordinary.run.printed_by(line.offset)).any(|on| on == constructor);
    let own: Vec<Line> = lines.iter().filter(is_its_own).cloned().collect();
    // What main adds to the constructor's banner is an extra line, however like the banner it sounds.
    let faults = |lines: &[Line]| output::banner(java.spec, &study.grounds, lines).len();
    if output::banner_line(java.spec, &own).is_some() && faults(&own) <= faults(lines) {
        return None;
    }
    let banner = &lines[output::banner_line(java.spec, lines)?];
    let stack = ordinary.run.printed_by(banner.offset);
    let printers: Vec<PointId> = program.methods_on(stack).collect();
    // A program that collects its output prints the banner from wherever it flushes.
    let at_once = ordinary.run.ticks.first().is_none_or(|tick| banner.offset < tick.offset);
    let claim = java.claim(&BANNER_OUTSIDE_CONSTRUCTOR, "The banner is printed by main, not by the constructor");
    (at_once && printers.first() == Some(&main) && !printers.contains(&constructor))
        .then(|| claim.at(program.place_of(stack)))
}
