//! Where the race is run from.

use super::Rule;

pub static RULES: &[&Rule] = &[&RACE_OUTSIDE_CONSTRUCTOR, &NO_INSTANCE, &BANNER_OUTSIDE_CONSTRUCTOR];

pub static RACE_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "race-outside-constructor",
    about: "The race loop is not run by the no-argument constructor or its helpers, or it sits in the drawing \
        method.",
    hint: "Creating the object should be all that it takes to run the race.",
};

pub static NO_INSTANCE: Rule = Rule {
    id: "no-instance",
    about: "`main` does not create the object, so running the program starts no race.",
    hint: "A constructor runs only when an object is created.",
};

pub static BANNER_OUTSIDE_CONSTRUCTOR: Rule = Rule {
    id: "banner-outside-constructor",
    about: "The banner is not printed by the no-argument constructor or its helpers.",
    hint: "The constructor has three duties: the banner, the race and the result.",
};
