//! Grades any program that rolls dice, by comparing the odds of the facts that it prints with a solution's.

mod account;
mod blame;
mod claims;
mod compare;
mod coverage;
mod draft;
mod experiments;
mod grader;
mod guide;
mod interpret;
mod machine;
mod measure;
mod mismatch;
mod odds;
mod reading;
mod rules;
mod solution;
mod spec;
mod unread;
mod wording;

pub use draft::draft;
pub use grader::ReferenceGrader;
pub use rules::RULES;
pub use solution::measured;
pub use spec::{Fact, MEASURED_VERSION, Reference};
