//! The order in which faults are best fixed.

use super::report::Finding;

/// Earlier ones come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Compiling,
    /// The program does not start, or does not come to its end.
    Stops,
    /// Other parts depend on this one, and cannot be seen to work until it does.
    Hides,
    Behaviour,
    Wording,
    Form,
    Comments,
}

/// Any rule may find a crash or a hang, so its words are what tells.
const SIGNS_OF_STOPPING: [&str; 6] = ["crash", "Exception", "hangs", "without end", "never ends", "System.exit"];
const STARTS_OF_FORM: [&str; 8] =
    ["constant-", "while-", "do-while", "for-", "switch-", "package-", "member-", "limit-constant"];

impl Finding {
    pub fn urgency(&self) -> Urgency {
        let unquoted: String = self.message.split('"').step_by(2).collect();
        match self.rule.as_str() {
            "does-not-compile" => Urgency::Compiling,
            "javadoc-missing" | "step-comments-missing" => Urgency::Comments,
            "main-missing" | "main-not-static" | "no-instance" | "race-missing" => Urgency::Stops,
            "race-breaks" | "drawing-crash" | "program-fails" => Urgency::Stops,
            _ if SIGNS_OF_STOPPING.iter().any(|sign| unquoted.contains(sign)) => Urgency::Stops,
            "not-simulated" | "not-random" | "method-missing" | "move-broken" | "drawing-broken" => Urgency::Hides,
            "random-broken" | "random-range" | "random-uneven" | "racer-not-moved" => Urgency::Hides,
            "races-on" | "ends-early" | "start-square" | "finish-square" | "wrong-length" => Urgency::Hides,
            "line-missing" | "wrong-time" | "frame-missing" => Urgency::Wording,
            rule if rule.contains("wording") => Urgency::Wording,
            rule if rule.ends_with("-name") || rule.contains("constructor") => Urgency::Form,
            rule if STARTS_OF_FORM.iter().any(|start| rule.starts_with(start)) => Urgency::Form,
            _ => Urgency::Behaviour,
        }
    }
}
