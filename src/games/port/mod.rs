//! The race itself: the port, Java's generator and the exact odds.

mod java_random;
pub mod odds;
mod race;
pub mod table;

/// What the library offers to other programs.
pub mod api {
    pub use super::java_random::JavaRandom;
    pub use super::race::TortoiseAndHare;
}
