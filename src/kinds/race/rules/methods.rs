//! The methods that the assignment requires.

use crate::core::Urgency;
use std::collections::BTreeMap;

use super::java::Java;
use super::{Rule, Scorecard};
use crate::core::Witness;
use crate::kinds::race::steer::Shape;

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
pub fn names(java: &Java) -> BTreeMap<String, String> {
    let required = java.spec.class.iter().flat_map(|class| &class.methods);
    let found =
        required.filter_map(|(wanted, method)| Some((wanted, java.study.roles.doing(java.spec, &method.does)?)));
    found.map(|(wanted, point)| (wanted.clone(), java.program.method(point).name.clone())).collect()
}

pub fn judge(java: &Java, card: &mut Scorecard) {
    let names = names(java);
    // Methods are found by what they do only in a race that can be steered.
    let searched = matches!(java.study.shape, Shape::Racing(Some(_), _) | Shape::Fixed);
    for (wanted, method) in java.spec.class.iter().flat_map(|class| &class.methods) {
        let charge = match names.get(wanted) {
            Some(name) if name == wanted => continue,
            Some(name) => METHOD_NAME
                .charge(Witness::PROVEN, format!("The method is named {name}, not {wanted}"))
                .compare(wanted, name)
                .at(java.facts.method_place(name)),
            None if searched => METHOD_MISSING
                .charge(Witness::PROVEN, format!("There is no method {wanted}"))
                .at(java.facts.race_class().map(|class| class.place.clone())),
            None => {
                card.undecided(&method.item, &format!("No method is named {wanted}; another may do its job."));
                continue;
            }
        };
        card.add(charge.paid_by(&method.item));
    }
}
