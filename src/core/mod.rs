//! The small types that every other layer shares.

mod certainty;
pub mod error;
pub mod late;
mod limits;
mod members;
mod place;
mod points;
pub mod prose;
pub mod report;
mod rubric;

mod urgency;
mod values;

pub use certainty::Certainty;
pub use late::{Late, LateBase};
pub use limits::{Limits, Tolerances};
pub use members::{Class, RequiredMethod};
pub use place::{Place, SourceFile};
pub use points::Points;
pub use rubric::{Item, Price, Rubric};

pub use urgency::Urgency;
pub use values::{Value, Values};

/// The spec that applies when none is named.
pub const DEFAULT_SPEC: &str = "csc221";
