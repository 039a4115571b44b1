//! Grades a whole class, from an LMS download to a gradebook upload.
//!
//! `grades = f(attempts, decisions, settings)`. The modules stand in that order, and each uses only those above it.

// What all of them use.
mod words;

mod names;

pub mod dates;

mod sheet;

mod folder;

mod settings;

// The attempts.
mod files;

mod student;

mod download;

// The decisions.
mod ledger;

// The class, and the function from all three to its grades.
mod grade;

mod gradebook;

mod copies;

mod class;

mod grading;

// How a row of a file or a form becomes a decision.
mod deciding;

// What is written, and the commands that write it.
mod results;

mod checker;

mod intake;

mod released;

mod run;

mod server;

pub mod package;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use self::intake::Additions;
pub use self::results::Summary;
pub use self::run::{RunOptions, StoredClass, grade, regrade};
pub use self::server::Server;
pub use self::settings::{CountedAttempt, Settings};
