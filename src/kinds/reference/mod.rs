//! Grades any program that rolls dice, by comparing the odds of the facts that it prints with a solution's.

mod account;
pub mod board;
mod compare;
mod draft;
mod examiner;
mod guide;
mod inquiry;
mod lab;
mod machine;
mod measure;
mod mismatch;
mod odds;
mod reading;
mod rules;
mod solution;
mod spec;
mod study;
mod table;
mod wording;

pub use draft::draft;
pub use examiner::Examiner;
pub use rules::RULES;
pub use solution::measured;
pub use spec::{Fact, MEASURED_VERSION, Reference, Trial};
pub use study::Study;
