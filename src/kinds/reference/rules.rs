//! The faults that a comparison with a solution can find.

use crate::core::Urgency;
use crate::engine::verdict::Rule;

pub static RULES: &[&Rule] = &[&FACT_WRONG, &FACT_ODDS, &FACT_MISSING, &FACT_EXTRA, &FACT_WORDING, &WRONG_LENGTH];
/// Those that each fact is held to, and that its own item pays for.
pub static OF_A_FACT: &[&Rule] = &[&FACT_WRONG, &FACT_ODDS, &FACT_MISSING, &FACT_EXTRA];

pub static FACT_WRONG: Rule = Rule {
    id: "fact-wrong",
    urgency: Urgency::Behaviour,
    about: "A fact has a value that the solution never gives after the same facts.",
    hint: "Work this case through your code by hand, and see where it parts from the assignment.",
};

pub static FACT_ODDS: Rule = Rule {
    id: "fact-odds",
    urgency: Urgency::Behaviour,
    about: "The values of a fact are all possible, but their chances are not the solution's.",
    hint: "Count how many of the random values lead to each result.",
};

pub static FACT_MISSING: Rule = Rule {
    id: "fact-missing",
    urgency: Urgency::Behaviour,
    about: "A fact is not printed, and no line that could be it is. One that is never printed loses its whole item.",
    hint: "Follow this case through your code, and see why it reaches no line that prints this.",
};

pub static FACT_EXTRA: Rule = Rule {
    id: "fact-extra",
    urgency: Urgency::Behaviour,
    about: "A fact is printed where none belongs. Saying the same thing again in other words is free.",
    hint: "Two branches run where only one should. Follow this case through your code, and see where it should leave off.",
};

pub static FACT_WORDING: Rule = Rule {
    id: "fact-wording",
    urgency: Urgency::Wording,
    about: "A fact marked `exact` is not worded as its `lines` say. Case, spacing and punctuation are free.",
    hint: "Copy the words from the assignment.",
};

pub static WRONG_LENGTH: Rule = Rule {
    id: "wrong-length",
    urgency: Urgency::Hides,
    about: "The program goes on where it should stop, or stops where it should go on.",
    hint: "Check the conditions that start and end your loop, for this very case.",
};
