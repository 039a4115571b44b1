//! The tortoise and hare race, and the grader behind the `racecheck` program.

// For the two binaries only; not a stable interface.
#[doc(hidden)]
pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzz;

mod core;
mod course;
mod engine;
mod games;
mod kinds;
mod render;
mod repair;

pub use games::port::api::*;
