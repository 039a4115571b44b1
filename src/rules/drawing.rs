//! How the track is drawn.

use super::Rule;

pub static RULES: &[&Rule] =
    &[&DRAWING_BROKEN, &LETTER_MISPLACED, &LETTER_MISSING, &LETTER_REPEATED, &LETTERS_SWAPPED, &SHARED_SQUARE];

pub static DRAWING_BROKEN: Rule = Rule {
    id: "drawing-broken",
    about: "Drawing crashes, hangs or never shows the racers.",
    hint: "Check that the drawing loop visits each square once and then stops.",
};

pub static LETTER_MISPLACED: Rule = Rule {
    id: "letter-misplaced",
    about: "A letter is drawn on the wrong square. Borders, margins and wide cells are free.",
    hint: "Check that the drawing counts squares from the same number as the positions do, and prints one \
        character for each.",
};

pub static LETTER_MISSING: Rule = Rule {
    id: "letter-missing",
    about: "A racer on the track is not drawn.",
    hint: "Check that the drawing covers every square from the first to the last, and tests for each racer.",
};

pub static LETTER_REPEATED: Rule = Rule {
    id: "letter-repeated",
    about: "A racer is drawn more than once in a frame.",
    hint: "Each frame needs a clean track, with a racer's letter only where the square equals its position.",
};

pub static LETTERS_SWAPPED: Rule = Rule {
    id: "letters-swapped",
    about: "Each racer is drawn with the other's letter.",
    hint: "Check which position variable goes with which letter.",
};

pub static SHARED_SQUARE: Rule = Rule {
    id: "shared-square",
    about: "A square that both racers share is not drawn with the assignment's mark, or the mark appears \
        elsewhere.",
    hint: "A shared square also passes the test for each single racer, so the order of the tests matters.",
};
