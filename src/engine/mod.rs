//! Reads, compiles and runs a program with its dice under control. It knows no assignment and judges nothing.

pub mod clock;
pub mod dice;
pub mod java;
pub mod probe;
pub mod sandbox;
pub mod source;
pub mod submission;
