//! The race itself: the port, Java's generator and the exact odds.

/// What the library offers to other programs.
pub mod api {}
