//! The faults that a comparison with a solution can find.

use crate::core::Rule;
use crate::core::Urgency;

pub static RULES: &[&Rule] = &[
    &FACT_WRONG,
    &FACT_ODDS,
    &FACT_MISSING,
    &FACT_EXTRA,
    &FACT_WORDING,
    &WRONG_LENGTH,
    &PROGRAM_FAILS,
    &NOT_RANDOM,
    &SAME_SEED,
];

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
    hint: "Count how many of the random values lead to each result. Rounding favours the middle values, and a \
        number drawn anew for each test has other odds than one number tested several times.",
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
    hint: "Two branches run where only one should. Look for a missing `else` or `break`.",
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

pub static PROGRAM_FAILS: Rule = Rule {
    id: "program-fails",
    urgency: Urgency::Stops,
    about: "The program crashes, hangs or has no `main`. It also loses the items of facts that it never gets to.",
    hint: "Replay the run, and look at the values that reach this line.",
};

pub static NOT_RANDOM: Rule = Rule {
    id: "not-random",
    urgency: Urgency::Hides,
    about: "Every run prints the same. A program that draws no random number at all loses every item that needs a run.",
    hint: "The result must depend on a random number. A cast binds tightly: `(int) Math.random() * 6` is always 0.",
};

pub static SAME_SEED: Rule = Rule {
    id: "same-seed",
    urgency: Urgency::Behaviour,
    about: "A generator has a constant seed, or several are seeded from the same millisecond. Seeding once from the \
        clock is free.",
    hint: "The same seed always gives the same numbers. One generator without a seed is all that you need.",
};
