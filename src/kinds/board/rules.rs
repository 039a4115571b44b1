//! The faults of a race over a board. Crashes and seeds have the rules of any other assignment.

use crate::core::Urgency;
use crate::engine::verdict::Rule;

pub static RULES: &[&Rule] =
    &[&BOARD_LAYOUT, &BOARD_DRAWING, &BOARD_ROLL, &SQUARE_EFFECT, &BOARD_FINISH, &BOARD_WINNER];

pub static BOARD_LAYOUT: Rule = Rule {
    id: "board-layout",
    urgency: Urgency::Behaviour,
    about: "A block does not hold one of each special square, or one of them never falls on some place in a block. \
        Uneven chances are free.",
    hint: "Each special square may fall on any place in its block, but not on one that is taken.",
};

pub static BOARD_DRAWING: Rule = Rule {
    id: "board-drawing",
    urgency: Urgency::Behaviour,
    about: "The board is not drawn at the start or after a round, it changes, or a racer is missing or drawn twice. \
        One racer may hide the other, and the last board may be left out.",
    hint: "Draw the racers over the board without writing them into it, before the race and after each round.",
};

pub static BOARD_ROLL: Rule = Rule {
    id: "board-roll",
    urgency: Urgency::Behaviour,
    about: "Away from special squares, a racer's steps are not those of its die, each as likely as the others.",
    hint: "Count the values that your roll can give, and how many of the random values lead to each.",
};

pub static SQUARE_EFFECT: Rule = Rule {
    id: "square-effect",
    urgency: Urgency::Behaviour,
    about: "A special square does the wrong thing to a racer, or chains where it should not, or does not where it \
        should. Each kind of square is charged once. The round of landing may count as a rest or not.",
    hint: "Follow this round through your code, from the square that the racer lands on.",
};

pub static BOARD_FINISH: Rule = Rule {
    id: "board-finish",
    urgency: Urgency::Behaviour,
    about: "The race ends with nobody home, or goes on with somebody home. Home is the last square, or past it.",
    hint: "Check the condition that ends your loop, for each racer.",
};

pub static BOARD_WINNER: Rule = Rule {
    id: "board-winner",
    urgency: Urgency::Behaviour,
    about: "No winner is announced, or two are, or one who is not home. Either may win a double finish.",
    hint: "Decide the winner once, after the race, from where both racers stand.",
};
