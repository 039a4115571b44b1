//! Reads, compiles and runs a program with its dice under control, and keeps the score. It knows no assignment.

pub mod clock;
pub mod contrast;
pub mod dice;
pub mod java;
pub mod probe;
pub mod runner;
pub mod sandbox;
pub mod source;
pub mod statistics;
pub mod submission;
pub mod verdict;
pub mod words;
