//! Works out exact chances from the faces of dice.

mod groups;
pub mod pieces;
mod stream;

pub mod tree;

pub use groups::FaceGroup;
pub use stream::Stream;
