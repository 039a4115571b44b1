//! Reads a program's output as banner, frames and verdicts.
