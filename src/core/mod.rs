//! The small types that every other layer shares.

mod certainty;
pub mod error;
pub mod late;
mod limits;
mod members;
mod place;
mod points;
pub mod report;
mod rubric;
mod rule;
mod scorecard;
mod urgency;
mod values;

pub use certainty::{Certainty, Grounds, Guess, Witness};
pub use late::{Late, LateBase};
pub use limits::{Limits, Tolerances};
pub use members::{Class, Method};
pub use place::{Place, SourceFile};
pub use points::Points;
pub use rubric::{Item, Price, Rubric};
pub use rule::{Charge, Rule};
pub use scorecard::Scorecard;
pub use urgency::Urgency;
pub use values::{Value, Values};

/// The spec that applies when none is named.
pub const DEFAULT_SPEC: &str = "csc221";
