//! Whether the program can be run at all.

use super::Rule;

pub static RULES: &[&Rule] = &[&DOES_NOT_COMPILE, &NOT_SIMULATED];

pub static DOES_NOT_COMPILE: Rule = Rule {
    id: "does-not-compile",
    about: "The compiler rejects the program. It keeps the items that can be read from source, loses the rest \
        and is marked for review.",
    hint: "Fix the first error and compile again: later errors often follow from it.",
};

pub static NOT_SIMULATED: Rule = Rule {
    id: "not-simulated",
    about: "The program prints the same race without drawing any random number. It loses the items that need a \
        race.",
    hint: "The moves must come from random numbers drawn while the program runs.",
};
