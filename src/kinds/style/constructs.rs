//! The loops and the switch that the program must use.

use crate::core::Urgency;
use crate::engine::source::{Construct, Facts};
use crate::engine::verdict::{Claim, Rule};

pub static WHILE_MISSING: Rule = Rule {
    id: "while-missing",
    urgency: Urgency::Form,
    about: "The code has no `while` or `do`-`while` loop. Comments and strings do not count.",
    hint: "A while loop suits something that repeats until a condition changes. What in the race does?",
};

pub static DO_WHILE_ONLY: Rule = Rule {
    id: "do-while-only",
    urgency: Urgency::Form,
    about: "The code has a `do`-`while` loop but no plain `while`. Free unless a spec lists it.",
    hint: "This assignment asks for a loop that tests its condition before the first round.",
};

pub static FOR_MISSING: Rule = Rule {
    id: "for-missing",
    urgency: Urgency::Form,
    about: "The code has no `for` or for-each loop. Comments and strings do not count.",
    hint: "A for loop suits something that repeats a known number of times. What in the drawing does?",
};

pub static FOR_EACH_ONLY: Rule = Rule {
    id: "for-each-only",
    urgency: Urgency::Form,
    about: "The code has a for-each loop but no counting `for`. Free unless a spec lists it.",
    hint: "This assignment asks for a for loop with a start, a condition and a step.",
};

pub static SWITCH_MISSING: Rule = Rule {
    id: "switch-missing",
    urgency: Urgency::Form,
    about: "The code has no `switch` statement or expression. Comments and strings do not count.",
    hint: "A switch picks one of several cases by a value. Where does one number decide what happens next?",
};

pub static SWITCH_EXPRESSION_ONLY: Rule = Rule {
    id: "switch-expression-only",
    urgency: Urgency::Form,
    about: "Every `switch` in the code is an expression whose value is used. Free unless a spec lists it.",
    hint: "This assignment asks for a switch that stands as a statement of its own.",
};

/// A construct in its plain form or its variant, with the rule that charges for lacking it or for having only it.
type Form = (Construct, &'static str, &'static Rule);

static REQUIRED: [(Form, Form); 3] = [
    ((Construct::While, "while loop", &WHILE_MISSING), (Construct::DoWhile, "do-while loop", &DO_WHILE_ONLY)),
    ((Construct::For, "for loop", &FOR_MISSING), (Construct::ForEach, "for-each loop", &FOR_EACH_ONLY)),
    (
        (Construct::Switch, "switch statement", &SWITCH_MISSING),
        (Construct::SwitchExpression, "switch expression", &SWITCH_EXPRESSION_ONLY),
    ),
];

pub fn has_rule(id: &str) -> bool {
    REQUIRED.iter().any(|((.., missing), (.., variant_only))| missing.id == id || variant_only.id == id)
}

pub fn charges(facts: &Facts) -> Vec<Claim> {
    let absent = REQUIRED.iter().filter(|((plain, ..), _)| facts.first_use(*plain).is_none());
    let charges =
        absent.map(|((_, name, missing), (variant, variant_name, variant_only))| match facts.first_use(*variant) {
            Some(place) => variant_only
                .claim(facts.witness(), format!("The code has a {variant_name}, but no plain {name}."))
                .at(place.clone()),
            None => missing.claim(facts.witness(), format!("The code has no {name}.")),
        });
    charges.collect()
}
