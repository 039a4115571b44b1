//! Works out exact chances from the faces of dice.

pub mod pieces;
