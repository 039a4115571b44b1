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
        "Guards",
        "Hooks",
        "Keyboard",
        "LocalDice",
        "Log",
        "Member",
        "ModernDice",
        "Pieces",
        "Probe",
        "Program",
        "RandomGenerator",
        "Rehearsal",
        "Rolls",
        "Run",
        "Scheduler",
        "Script",
        "SecureDice",
        "Settings",
        "Stop",
        "Supervisor",
        "Threads",
        "Time",
        "Timer",
        "Trace",
        "Variable",
        "Variables",
        "Wire"
    ],
    training_argument: Some("rehearse"),
};
