//! The probe's Java half.

use crate::engine::java::JavaHelper;

macro_rules! java_sources {
    ($($name:literal),*) => {
        &[$((concat!($name, ".java"), include_str!(concat!("java/", $name, ".java")))),*]
    };
}

pub const HELPER: JavaHelper = JavaHelper {
    name: "probe",
    main_class: "racecheck.Probe",
    sources: java_sources![
        "Calls",
        "Capture",
        "Console",
        "DelayTrial",
        "Dialogs",
        "Dice",
        "Fault",
        "Frames",
        "Hooks",
        "Keyboard",
        "LocalDice",
        "Log",
        "Member",
        "ModernDice",
        "Probe",
        "Program",
        "RandomGenerator",
        "Rehearsal",
        "Rolls",
        "Run",
        "Scheduler",
        "Script",
        "SecureDice",
        "Stop",
        "Supervisor",
        "Threads",
        "Time",
        "Timer",
        "Variable",
        "Variables",
        "Wire"
    ],
    training_argument: Some("rehearse"),
};
