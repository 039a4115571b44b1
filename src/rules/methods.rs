//! The methods that the assignment requires.

use super::Rule;

pub static RULES: &[&Rule] = &[&METHOD_MISSING, &METHOD_NAME];

pub static METHOD_MISSING: Rule = Rule {
    id: "method-missing",
    about: "A required method is absent, and no other method does its job alone.",
    hint: "Give this job a method of its own, with the name that the assignment asks for.",
};

pub static METHOD_NAME: Rule = Rule {
    id: "method-name",
    about: "A required method is misspelt or has another name. It is still graded in full.",
    hint: "Names must match the assignment letter for letter.",
};
