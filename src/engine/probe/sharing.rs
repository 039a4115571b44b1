//! Which programs may follow one another in a JVM, with the same results as in one of their own.

use super::code::Callee;
use super::{End, FaultKind, Run};

/// By how a member's name begins; the first that fits counts. `false` is for what can outlive a program, and for what
/// depends on the programs before it, as the order of a hash table may.
const LEAVES_NO_TRACE: [(&str, bool); 24] = [
    ("java.lang.Thread.currentThread", true),
    ("java.lang.Thread.interrupt", true),
    ("java.lang.Thread.sleep", true),
    ("java.lang.Thread", false),
    ("java.lang.InheritableThreadLocal", false),
    ("java.lang.ref.", false),
    ("java.lang.System.set", false),
    ("java.util.Locale.setDefault", false),
    ("java.util.TimeZone.setDefault", false),
    ("java.io.File", false),
    ("java.util.concurrent.ThreadLocalRandom", true),
    ("java.util.concurrent.TimeUnit", true),
    ("java.util.concurrent.", false),
    ("java.util.logging.", false),
    ("java.util.stream.Collectors.joining", true),
    ("java.util.stream.Collectors.toList", true),
    ("java.util.stream.Collectors", false),
    ("java.util.ResourceBundle", false),
    ("java.util.Timer", false),
    ("java.util.Map.of", false),
    ("java.util.Set.of", false),
    ("java.awt.Point", true),
    ("java.awt.", false),
    ("javax.", false),
];

pub fn leaves_no_trace(callee: &Callee) -> bool {
    let title = callee.title();
    let listed = LEAVES_NO_TRACE.iter().find(|(start, _)| title.starts_with(start));
    listed.is_none_or(|(_, leaves_none)| *leaves_none) && !(title.starts_with("java.") && title.contains("Hash"))
}

/// Whether the run can have had nothing to do with the state of the JVM, as its cause or its effect.
pub fn is_spotless(run: &Run) -> bool {
    let is_own = |fault: &super::Fault| matches!(fault.kind, FaultKind::Crash | FaultKind::Hang | FaultKind::Flood);
    // An object without `toString` prints as `Die@1b6d3586`.
    let is_an_address = |text: &str| text.bytes().take_while(u8::is_ascii_hexdigit).count() >= 4;
    !run.started_threads
        && run.end != End::WaitsForATimer
        && run.faults().all(|fault| is_own(fault) && !fault.is_a_gap())
        && !run.output.split('@').skip(1).any(is_an_address)
}
