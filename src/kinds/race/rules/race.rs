//! The rules of the race loop and its endings. `looping` and `verdicts` apply them.

use super::Rule;
use crate::core::Urgency;

pub static RULES: &[&Rule] = &[
    &RACE_MISSING,
    &RACE_BREAKS,
    &RACE_REPEATS,
    &RACER_NOT_MOVED,
    &SHARED_DRAW,
    &ENDS_EARLY,
    &RACES_ON,
    &TICK_LIMIT,
    &WRONG_WINNER,
    &TIE_NOT_ANNOUNCED,
    &TIMEOUT_VERDICT,
    &TIMEOUT_NOT_ANNOUNCED,
    &TIMEOUT_AFTER_FINISH,
];

pub static RACE_MISSING: Rule = Rule {
    id: "race-missing",
    urgency: Urgency::Stops,
    about: "No race is run: there is no loop that moves the racers, or it never starts. Members that exist are \
        still tested on their own.",
    hint: "Check that a loop moves both racers, and that its condition is true when the race begins.",
};

pub static RACE_BREAKS: Rule = Rule {
    id: "race-breaks",
    urgency: Urgency::Stops,
    about: "The race itself crashes or hangs, also after its result, and no move, drawing or end of the track is to \
            blame.",
    hint: "Go to the marked line and work out the values that its variables hold when it is reached.",
};

pub static RACE_REPEATS: Rule = Rule {
    id: "race-repeats",
    urgency: Urgency::Behaviour,
    about: "The program runs the race again without being asked. A replay prompt is free.",
    hint: "Count the places that start a race. Creating an object runs its constructor.",
};

pub static RACER_NOT_MOVED: Rule = Rule {
    id: "racer-not-moved",
    urgency: Urgency::Hides,
    about: "A racer is left out of a tick, or moved more than once in it.",
    hint: "Every round of the race loop needs one move of each racer.",
};

pub static SHARED_DRAW: Rule = Rule {
    id: "shared-draw",
    urgency: Urgency::Behaviour,
    about: "One random number decides both racers' moves, so they are not independent.",
    hint: "Each racer needs a random number of its own in every tick.",
};

pub static ENDS_EARLY: Rule = Rule {
    id: "ends-early",
    urgency: Urgency::Hides,
    about: "The race stops before anyone has finished and before any tick limit.",
    hint: "Check every way out of the race loop: its condition, and each break or return.",
};

pub static RACES_ON: Rule = Rule {
    id: "races-on",
    urgency: Urgency::Hides,
    about: "The race goes on after a racer has reached the finish.",
    hint: "The loop must stop as soon as either racer is home. Try its condition by hand with one racer home \
        and the other not.",
};

pub static TICK_LIMIT: Rule = Rule {
    id: "tick-limit",
    urgency: Urgency::Behaviour,
    about: "The tick limit is missing, or is none of those that the assignment allows.",
    hint: "Count the ticks, one for each round of the race loop, and stop the loop when the count reaches the \
        limit.",
};

pub static WRONG_WINNER: Rule = Rule {
    id: "wrong-winner",
    urgency: Urgency::Behaviour,
    about: "A racer finishes alone and is not announced as the one winner.",
    hint: "Follow your result code by hand with the final squares shown here. Exactly one result must be \
        printed.",
};

pub static TIE_NOT_ANNOUNCED: Rule = Rule {
    id: "tie-not-announced",
    urgency: Urgency::Behaviour,
    about: "Both racers finish in one tick and the one result is not a tie. If they pass the line by different \
        amounts, the further may win.",
    hint: "Both racers move before anyone is judged. Think about which case your result code has to test first.",
};

pub static TIMEOUT_VERDICT: Rule = Rule {
    id: "timeout-verdict",
    urgency: Urgency::Behaviour,
    about: "After a timeout the leader is not announced as the one winner. When they are level, any one result \
        will do.",
    hint: "Nobody is at the finish after a timeout, so the result has to compare the racers with each other.",
};

pub static TIMEOUT_NOT_ANNOUNCED: Rule = Rule {
    id: "timeout-not-announced",
    urgency: Urgency::Behaviour,
    about: "The race stops at the tick limit without saying so.",
    hint: "Work out the exact value of your counter when the loop stops, and compare it with the test that \
        guards the message.",
};

pub static TIMEOUT_AFTER_FINISH: Rule = Rule {
    id: "timeout-after-finish",
    urgency: Urgency::Behaviour,
    about: "A timeout is announced although a racer finished in time.",
    hint: "Print the timeout message only when the loop stopped with nobody home.",
};
