//! The tortoise and hare race, and the grader behind the `racecheck` program.

// For the two binaries only; not a stable interface.
#[doc(hidden)]
pub mod cli;

mod class;
mod error;
mod grader;
mod java;
mod ludo;
mod observed;
mod package;
mod probe;
mod race;
mod report;
mod rules;
mod sandbox;
mod source;
mod spec;
mod study;
mod submission;
mod transcript;

pub use race::api::*;
