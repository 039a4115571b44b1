//! Runs a compiled program with its dice under control.
