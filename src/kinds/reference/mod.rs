//! Grades any program by comparing the odds of the facts that it prints with a solution's.

mod account;
mod answers;
mod blame;
mod claims;
mod compare;
mod coverage;
mod deferral;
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
mod sampled;
mod second_look;
mod solution;
mod spec;
mod tours;
mod trust;
mod unread;
mod wording;

pub use answers::parse_answers;
pub use draft::{Draft, DraftOptions, draft};
pub use grader::ReferenceGrader;
pub use rules::RULES;
pub use solution::add_measurements;
pub use spec::{Fact, LETTERS, LIST, MEASURED_VERSION, MOST_TRIALS, Reference};
