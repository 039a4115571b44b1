//! What a finding is about, as data.

use super::Place;
use super::prose::{on_square, percents, ranges};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    pub expected: Option<Value>,
    pub found: Option<Value>,
    /// The whole numbers that led up to the fault: what the program was given, and the facts that it had printed.
    pub given: Vec<i64>,
    /// The head of the loop in which the program was seen to play its ticks.
    pub race_loop: Option<Place>,
    /// Where the fault showed, or was decided. Unlike the finding's line, it need not be wrong itself.
    pub near: Option<Place>,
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

impl Value {
    /// In words. Chances get enough digits to be told from `other`.
    pub fn beside(&self, other: &Value) -> String {
        match (self, other) {
            (Value::Number(number), _) => number.to_string(),
            (Value::Square(square), _) => on_square(*square).trim_start_matches("on ").to_owned(),
            (Value::Numbers(numbers), _) => ranges(numbers),
            (Value::Chance(own), Value::Chance(other)) => percents(*own, *other)[0].clone(),
            (Value::Chance(own), _) => percents(*own, 0.0)[0].clone(),
            (Value::Lines(lines), _) => lines.join("\n"),
            (Value::Name(text) | Value::Described(text), _) => text.clone(),
        }
    }

    pub fn line(text: impl Into<String>) -> Value {
        Value::Lines(vec![text.into()])
    }

    pub fn name(text: impl Into<String>) -> Value {
        Value::Name(text.into())
    }

    pub fn described(text: impl Into<String>) -> Value {
        Value::Described(text.into())
    }
}
