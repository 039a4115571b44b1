//! Assignments other than the race: the built-in ones, and writing a new one.

mod authoring;
#[path = "../common/mod.rs"]
mod common;
mod drafted;
mod labelled;
mod material;
mod no_game;
mod provided;
mod shapes;
mod starting;
mod term;
mod values;
