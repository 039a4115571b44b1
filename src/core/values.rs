//! What a finding is about, as data.

use super::Place;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    pub expected: Option<Value>,
    pub found: Option<Value>,
    /// The whole numbers that led up to the fault: what the program was given, and the facts that it had printed.
    pub given: Vec<i64>,
    /// The head of the loop in which the program was seen to play its ticks.
    pub race_loop: Option<Place>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A count, a constant or the value of a fact.
    Number(i64),
    /// A square of the track, counted from 1.
    Square(i64),
    /// Whole numbers in ascending order, any of which would do or all of which came.
    Numbers(Vec<i64>),
    /// From 0 to 1.
    Chance(f64),
    /// Of a class, a method or a constant.
    Name(String),
    /// Lines of output, letter for letter. `N` stands for a time that is not known.
    Lines(Vec<String>),
    /// Anything else, in words that only a person reads.
    Described(String),
}
