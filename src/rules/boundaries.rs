//! The two ends of the track.

use super::Rule;

pub static RULES: &[&Rule] = &[&START_SQUARE, &START_WALL, &FINISH_SQUARE, &OVERSHOOT];

pub static START_SQUARE: Rule = Rule {
    id: "start-square",
    about: "A racer does not start on the first square. Counting from 0 or from 1 is free.",
    hint: "Decide whether your first square is 0 or 1, and use that everywhere.",
};

pub static START_WALL: Rule = Rule {
    id: "start-wall",
    about: "A slip behind the start does not end on the first square.",
    hint: "After each slip, check whether the racer has left the track, and compare that check with the square \
        where it starts.",
};

pub static FINISH_SQUARE: Rule = Rule {
    id: "finish-square",
    about: "The race is won on another square than the last. Endings are then judged against the program's own \
        finish.",
    hint: "Count the squares from your start to your finish, both included, and check > against >=.",
};

pub static OVERSHOOT: Rule = Rule {
    id: "overshoot",
    about: "A jump past the finish crashes the program, hides the racer's letter or draws it past the last \
        square.",
    hint: "A racer near the end can jump beyond the last square. Decide where it should stand before the track \
        is drawn.",
};
