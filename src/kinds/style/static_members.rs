//! The constants, `main`, and how the members are declared.

use super::{Members, signature};
use crate::core::Class;
use crate::core::Place;
use crate::core::Urgency;
use crate::core::Value;
use crate::core::prose::listed;
use crate::engine::source::{Facts, VariableFacts, best_name};
use crate::engine::verdict::{Claim, Rule};

pub static CONSTANT_MISSING: Rule = Rule {
    id: "constant-missing",
    urgency: Urgency::Form,
    about: "Nothing has the name `class.track_constant`, or a near spelling of it.",
    hint: "Give the track's length this name, once, at the top of the class, and use the name wherever you need the number.",
};

pub static CONSTANT_NAME: Rule = Rule {
    id: "constant-name",
    urgency: Urgency::Form,
    about: "The track's constant is misspelt. It is graded in full all the same.",
    hint: "Spell the name exactly as the assignment does, capitals and underscores included.",
};

pub static CONSTANT_NOT_STATIC: Rule = Rule {
    id: "constant-not-static",
    urgency: Urgency::Form,
    about: "The track's constant is an instance field or a local variable. One that is not `final` either is charged once.",
    hint: "A constant belongs to the class as a whole and never changes. Which two modifiers say so?",
};

pub static CONSTANT_NOT_FINAL: Rule = Rule {
    id: "constant-not-final",
    urgency: Urgency::Form,
    about: "The track's constant is `static` but not `final`.",
    hint: "Which modifier makes the compiler refuse any later change to a variable?",
};

pub static CONSTANT_VALUE: Rule = Rule {
    id: "constant-value",
    urgency: Urgency::Form,
    about: "The track's constant is not `race.squares`. Simple expressions, static blocks and assignments are followed; \
            a value that only a run could tell is not charged.",
    hint: "This constant is the number of squares on the track.",
};

pub static MAIN_MISSING: Rule = Rule {
    id: "main-missing",
    urgency: Urgency::Stops,
    about: "No class has a `main` method.",
    hint: "Java starts a program at the method named main, in small letters.",
};

pub static MAIN_NOT_STATIC: Rule = Rule {
    id: "main-not-static",
    urgency: Urgency::Stops,
    about: "`main` is an instance method, even on a JDK that can start one.",
    hint: "main runs before any object exists, so it must belong to the class itself.",
};

pub static LIMIT_CONSTANT: Rule = Rule {
    id: "limit-constant",
    urgency: Urgency::Form,
    about: "`class.limit_constant` is absent, spelt otherwise, or not `static final`.",
    hint: "A named constant shows what a number means and keeps it in one place.",
};

pub static MEMBER_SIGNATURE: Rule = Rule {
    id: "member-signature",
    urgency: Urgency::Form,
    about: "Constants or required methods that are not `private`, required methods that are `static` or have other \
            types, or a `main` or constructor that is not `public`. All are one finding.",
    hint: "Compare each declaration with the assignment's list of members.",
};

pub fn charges(facts: &Facts, squares: i64, class: &Class, members: &Members) -> Vec<Claim> {
    let required: Vec<&String> = class.track_constant.iter().chain(&class.limit_constant).collect();
    let find = |wanted: &String| {
        let name = best_name(wanted, facts.variables().map(|(_, variable)| variable.name.as_str()), &required)?;
        facts.variables().map(|(_, variable)| variable).find(|variable| variable.name == name)
    };
    let mut charges = Vec::new();
    if let Some(wanted) = &class.track_constant {
        match find(wanted) {
            Some(found) => charges.extend(track_constant(facts, squares, wanted, found)),
            None => charges.push(no_constant(facts, squares, wanted)),
        }
    }
    match members.main {
        None => charges.push(MAIN_MISSING.claim(facts.witness(), "There is no main method.").at(class_place(facts))),
        Some(main) if !main.modifiers.is_static => {
            charges.push(MAIN_NOT_STATIC.claim(facts.witness(), "main is not static.").at(main.place.clone()))
        }
        Some(_) => {}
    }
    charges.extend(class.limit_constant.as_ref().and_then(|wanted| limit_constant(facts, wanted, find(wanted))));
    let constants: Vec<&VariableFacts> = required.iter().copied().filter_map(find).collect();
    charges.extend(signatures(facts, members, &constants));
    charges
}

fn class_place(facts: &Facts) -> Option<Place> {
    facts.race_class().map(|class| class.place.clone())
}

fn no_constant(facts: &Facts, squares: i64, wanted: &str) -> Claim {
    let stand_in = facts
        .variables()
        .map(|(_, variable)| variable)
        .find(|variable| variable.modifiers.is_final && facts.constant_value(&variable.name) == Some(squares));
    let message = format!("There is no constant {wanted}.");
    match stand_in {
        Some(VariableFacts { name, place, .. }) => CONSTANT_MISSING
            .claim(facts.witness(), format!("{message} {name} is {squares}, but the assignment fixes the name."))
            .at(place.clone()),
        None => CONSTANT_MISSING.claim(facts.witness(), message).at(class_place(facts)),
    }
}

fn track_constant(facts: &Facts, squares: i64, wanted: &str, found: &VariableFacts) -> Vec<Claim> {
    let name = &found.name;
    let mut charges = Vec::new();
    if name != wanted {
        charges.push(
            CONSTANT_NAME
                .claim(facts.witness(), format!("The constant is named {name}, not {wanted}."))
                .compare(Value::name(wanted), Value::name(name)),
        );
    }
    charges.extend(match (found.modifiers.is_static, found.modifiers.is_final) {
        _ if found.local => Some(
            CONSTANT_NOT_STATIC
                .claim(facts.witness(), format!("{name} is a local variable, not a static member of the class.")),
        ),
        (false, false) => Some(
            CONSTANT_NOT_STATIC
                .claim(facts.witness(), format!("{name} is an ordinary field: it is neither static nor final.")),
        ),
        (false, true) => Some(CONSTANT_NOT_STATIC.claim(facts.witness(), format!("{name} is not static."))),
        (true, false) => Some(CONSTANT_NOT_FINAL.claim(facts.witness(), format!("{name} is not final."))),
        (true, true) => None,
    });
    if let Some(value) = facts.constant_value(name).filter(|value| *value != squares) {
        let charge =
            CONSTANT_VALUE.claim(facts.witness(), format!("{name} is {value}, but the track has {squares} squares."));
        charges.push(charge.compare(Value::Number(squares), Value::Number(value)));
    }
    charges.into_iter().map(|charge| charge.at(found.place.clone())).collect()
}

fn limit_constant(facts: &Facts, wanted: &str, found: Option<&VariableFacts>) -> Option<Claim> {
    let message = match found {
        None => format!("There is no constant {wanted} for the time limit."),
        Some(found) if found.name != wanted => format!("The assignment spells {} as {wanted}.", found.name),
        Some(found) if !(found.modifiers.is_static && found.modifiers.is_final) => {
            format!("{wanted} is not static and final.")
        }
        Some(_) => return None,
    };
    Some(LIMIT_CONSTANT.claim(facts.witness(), message).at(found.map(|found| found.place.clone())))
}

fn signatures(facts: &Facts, members: &Members, constants: &[&VariableFacts]) -> Option<Claim> {
    let mut departures: Vec<(&str, &str, &Place)> = Vec::new();
    let exposed = constants.iter().filter(|constant| !constant.local && !constant.modifiers.is_private);
    departures.extend(exposed.map(|constant| ("not private", constant.name.as_str(), &constant.place)));
    for (method, found) in &members.methods {
        let (returns, parameters) = signature(method);
        let ways = [
            ("not private", !found.modifiers.is_private),
            ("static", found.modifiers.is_static),
            ("declared with other types", found.returns != returns || found.parameters != parameters),
        ];
        departures.extend(
            ways.into_iter().filter(|(_, applies)| *applies).map(|(way, _)| (way, found.name.as_str(), &found.place)),
        );
    }
    let constructor = facts.race_class().and_then(|class| class.no_argument_constructor());
    for (name, found) in [("main", members.main), ("the constructor", constructor)] {
        departures
            .extend(found.filter(|found| !found.modifiers.is_public).map(|found| ("not public", name, &found.place)));
    }
    let odd_main = members.main.filter(|main| main.returns != "void" || main.parameters != ["String[]"]);
    departures.extend(odd_main.map(|main| ("declared with other types", "main", &main.place)));

    let place = departures.first()?.2.clone();
    let mut names_by_way: indexmap::IndexMap<&str, Vec<&str>> = indexmap::IndexMap::new();
    for (way, name, _) in departures {
        names_by_way.entry(way).or_default().push(name);
    }
    let clauses = names_by_way
        .iter()
        .map(|(way, names)| format!("{} {} {way}", listed(names, "and"), if names.len() == 1 { "is" } else { "are" }));
    Some(
        MEMBER_SIGNATURE
            .claim(facts.witness(), format!("Unlike in the assignment, {}.", clauses.collect::<Vec<_>>().join("; ")))
            .at(place),
    )
}
