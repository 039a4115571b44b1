//! The pure function from attempts, decisions and settings to grades. It does no I/O.
//!
//! For one attempt: waivers, then items' scores, the late penalty, and adjustments last.

mod attempts;
mod doubts;
mod graded_class;
mod lateness;
mod policy;
mod roll;
mod rulings;
mod scoring;

pub use self::graded_class::GradedClass;
pub use self::policy::{GradedAttempt, Policy};
pub use self::roll::Roll;
