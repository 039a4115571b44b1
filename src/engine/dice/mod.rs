//! Works out exact chances from the faces of dice.

mod classes;
pub mod pieces;
mod stream;
pub mod tally;
pub mod tree;

pub use stream::Stream;
