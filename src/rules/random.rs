//! The helper that draws a number between two limits, and the seeding of the generator.

use super::Rule;

pub static RULES: &[&Rule] = &[&RANDOM_BROKEN, &RANDOM_UNUSED, &RANDOM_RANGE, &RANDOM_UNEVEN, &RANDOM_SEED];

pub static RANDOM_BROKEN: Rule = Rule {
    id: "random-broken",
    about: "The helper ignores its arguments, is not random, crashes or hangs.",
    hint: "The result must be random, and must depend on both limits.",
};

pub static RANDOM_UNUSED: Rule = Rule {
    id: "random-unused",
    about: "The helper is never called.",
    hint: "Use the helper wherever a move needs a random number.",
};

pub static RANDOM_RANGE: Rule = Rule {
    id: "random-range",
    about: "The helper leaves out a value between its limits, or returns one outside them.",
    hint: "Count how many values lie between the limits, both included, and compare that with how many your \
        formula can give.",
};

pub static RANDOM_UNEVEN: Rule = Rule {
    id: "random-uneven",
    about: "The helper returns the right values with unequal chances.",
    hint: "Rounding and remainders favour some values. Each value needs an equal share of the random range.",
};

pub static RANDOM_SEED: Rule = Rule {
    id: "random-seed",
    about: "The generator has a constant seed, or is seeded from the clock for each draw. Seeding once from the \
        clock is free.",
    hint: "The same seed always gives the same numbers. One generator without a seed is all that a race needs.",
};
