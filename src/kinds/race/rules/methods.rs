//! The methods that the assignment requires.

use crate::core::Urgency;
use crate::core::Value;
use std::collections::BTreeMap;

use super::java::Java;
use super::{Rule, Scorecard};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::steer::{Study, Testability};

pub static RULES: &[&Rule] = &[&METHOD_MISSING, &METHOD_NAME];

pub static METHOD_MISSING: Rule = Rule {
    id: "method-missing",
    urgency: Urgency::Hides,
    about: "A required method is absent, and no other method does its job alone.",
    hint: "Give this job a method of its own, with the name that the assignment asks for.",
};

pub static METHOD_NAME: Rule = Rule {
    id: "method-name",
    urgency: Urgency::Form,
    about: "A required method is misspelt or has another name. It is still graded in full.",
    hint: "Names must match the assignment letter for letter.",
};

/// The student's name for each required method that was found.
pub fn names(spec: &RaceSpec, study: &Study) -> BTreeMap<String, String> {
    let required = spec.class.iter().flat_map(|class| &class.methods);
    let found = required.filter_map(|(wanted, method)| Some((wanted, study.roles.doing(spec, &method.does)?)));
    found.map(|(wanted, point)| (wanted.clone(), study.program.method(point).name.clone())).collect()
}

pub fn judge(java: &Java, card: &mut Scorecard) {
    let names = names(java.spec, java.study);
    card.holds(RULES, java.facts.witness());
    // Methods are found by what they do only in a race that can be steered.
    let searched = matches!(java.study.shape, Testability::Racing(Some(_), _) | Testability::Fixed);
    for (wanted, method) in java.spec.class.iter().flat_map(|class| &class.methods) {
        let charge = match names.get(wanted) {
            Some(name) if name == wanted => continue,
            Some(name) => METHOD_NAME
                .claim(java.facts.witness(), format!("The method is named {name}, not {wanted}"))
                .compare(Value::name(wanted), Value::name(name))
                .at(java.facts.method_place(name)),
            None if searched => METHOD_MISSING
                .claim(java.facts.witness(), format!("There is no method {wanted}"))
                .at(java.facts.race_class().map(|class| class.place.clone())),
            None => {
                card.unknown_in(&method.item, &format!("No method is named {wanted}; another may do its job."));
                continue;
            }
        };
        card.file(charge.paid_by(&method.item));
    }
}
