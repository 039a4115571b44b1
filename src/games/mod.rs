//! The races that we ship.

pub mod ludo;
pub mod port;
