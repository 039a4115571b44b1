//! Java's arithmetic, on numbers and on random fractions that are split only where the code tells them apart.

use crate::repair::code::Node;
use crate::repair::meaning::mirrored;

const MOST_FACES: i64 = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// An object, or anything else that is not modelled.
    Opaque,
    Whole(i64),
    Real(f64),
    Truth(bool),
    /// A string, a character or a constant of an enum.
    Word(&'a str),
    /// An array, by its initialiser.
    List(Node<'a>),
    /// `offset + scale * u`, where `u` is one of [`Dice::fractions`].
    Drawn {
        fraction: usize,
        scale: f64,
        offset: f64,
    },
}

/// Leads a run along each path of choices in turn.
#[derive(Default)]
pub struct Dice {
    /// The choice made at each fork, and how many there are.
    path: Vec<(usize, usize)>,
    depth: usize,
    /// What is known of each random fraction: the range in which it lies.
    fractions: Vec<(f64, f64)>,
    pub chance: f64,
}

impl Dice {
    pub fn restart(&mut self) {
        (self.depth, self.chance) = (0, 1.0);
        self.fractions.clear();
    }

    /// Moves on to the next path, if there is one.
    pub fn advance(&mut self) -> bool {
        while let Some((choice, count)) = self.path.pop() {
            if choice + 1 < count {
                self.path.push((choice + 1, count));
                return true;
            }
        }
        false
    }

    fn choose(&mut self, count: usize) -> usize {
        if self.depth == self.path.len() {
            self.path.push((0, count));
        }
        self.depth += 1;
        self.path[self.depth - 1].0
    }

    /// A number from `low` up to, but without, `high`.
    pub fn roll<'a>(&mut self, low: i64, high: i64) -> Option<Value<'a>> {
        let faces = high.checked_sub(low).filter(|faces| (1..=MOST_FACES).contains(faces))?;
        self.chance /= faces as f64;
        Some(Value::Whole(low + self.choose(faces as usize) as i64))
    }

    pub fn fraction<'a>(&mut self) -> Value<'a> {
        self.fractions.push((0.0, 1.0));
        Value::Drawn { fraction: self.fractions.len() - 1, scale: 1.0, offset: 0.0 }
    }

    /// A value that stands for all those on the same side of each cut, which lie at `first`, `first + 1` and so on.
    fn settle(&mut self, value: Value, first: f64, cuts: i64) -> Option<f64> {
        let Value::Drawn { fraction, scale, offset } = value else { return value.real() };
        let (low, high) = self.fractions[fraction];
        let edges = (0..cuts).map(|index| (first + index as f64 - offset) / scale);
        let mut edges: Vec<f64> = edges.filter(|edge| *edge > low + 1e-12 && *edge < high - 1e-12).collect();
        edges.extend([low, high]);
        edges.sort_by(f64::total_cmp);
        let piece = self.choose(edges.len() - 1);
        self.fractions[fraction] = (edges[piece], edges[piece + 1]);
        self.chance *= (edges[piece + 1] - edges[piece]) / (high - low);
        Some(offset + scale * (edges[piece] + edges[piece + 1]) / 2.0)
    }

    /// Rounds by `how`, whose result changes only at whole numbers plus `edge`.
    pub fn rounded(&mut self, value: Value, edge: f64, how: fn(f64) -> f64) -> Option<f64> {
        let Value::Drawn { scale, offset, .. } = value else { return value.real().map(how) };
        let cuts = Some(scale.abs() as i64).filter(|cuts| *cuts < MOST_FACES)? + 4;
        self.settle(value, offset.min(offset + scale).floor() - 1.0 + edge, cuts).map(how)
    }

    /// `None` where Java would throw, or the model cannot follow.
    pub fn apply<'a>(&mut self, left: Value<'a>, operator: &str, right: Value<'a>) -> Option<Value<'a>> {
        use Value::{Drawn, Opaque, Real, Truth, Whole, Word};
        if matches!(operator, "<" | "<=" | ">" | ">=" | "==" | "!=") {
            let order = match (left, right) {
                (Drawn { .. }, _) => self.settle(left, right.real()?, 1)?.partial_cmp(&right.real()?)?,
                (_, Drawn { .. }) => return self.apply(right, mirrored(operator), left),
                (Truth(left), Truth(right)) => left.cmp(&right),
                (Word(left), Word(right)) => left.cmp(right),
                _ => left.real()?.partial_cmp(&right.real()?)?,
            };
            let sign = if order.is_lt() { '<' } else { '>' };
            let unequal = operator == "!=";
            return Some(Truth(if order.is_eq() {
                operator.ends_with('=') && !unequal
            } else {
                unequal || operator.contains(sign)
            }));
        }
        Some(match (left, operator, right) {
            (Opaque | Word(_), "+", _) | (_, "+", Opaque | Word(_)) => Opaque,
            (Truth(left), "&", Truth(right)) => Truth(left && right),
            (Truth(left), "|", Truth(right)) => Truth(left || right),
            (Whole(left), _, Whole(right)) => Whole(match operator {
                "+" => left.checked_add(right)?,
                "-" => left.checked_sub(right)?,
                "*" => left.checked_mul(right)?,
                "/" => left.checked_div(right)?,
                "%" => left.checked_rem(right)?,
                _ => return None,
            }),
            (Drawn { fraction, scale, offset }, ..) => {
                let by = right.real()?;
                let (scale, offset) = match operator {
                    "+" => (scale, offset + by),
                    "-" => (scale, offset - by),
                    "*" => (scale * by, offset * by),
                    "/" if by != 0.0 => (scale / by, offset / by),
                    _ => return None,
                };
                Drawn { fraction, scale, offset }
            }
            (_, "+" | "*", Drawn { .. }) => return self.apply(right, operator, left),
            (_, "-", Drawn { .. }) => {
                let negated = self.apply(right, "*", Whole(-1))?;
                return self.apply(negated, "+", left);
            }
            (_, "+", _) => Real(left.real()? + right.real()?),
            (_, "-", _) => Real(left.real()? - right.real()?),
            (_, "*", _) => Real(left.real()? * right.real()?),
            (_, "/", _) => Real(left.real()? / right.real()?),
            _ => return None,
        })
    }

    /// A method of `Math`, or of a generator.
    pub fn call<'a>(&mut self, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        use Value::{Opaque, Real, Truth, Whole};
        Some(match (name, arguments) {
            ("random" | "nextDouble" | "nextFloat", []) => self.fraction(),
            ("nextBoolean", []) => Truth(self.roll(0, 2)? == Whole(1)),
            ("nextInt" | "nextLong", [Whole(high)]) => self.roll(0, *high)?,
            ("nextInt" | "nextLong", [Whole(low), Whole(high)]) => self.roll(*low, *high)?,
            ("floor", [value]) => Real(self.rounded(*value, 0.0, f64::floor)?),
            ("ceil", [value]) => Real(self.rounded(*value, 0.0, f64::ceil)?),
            ("round", [value]) => Whole(self.rounded(*value, 0.5, |value| (value + 0.5).floor())? as i64),
            ("abs", [Whole(value)]) => Whole(value.checked_abs()?),
            ("min", [Whole(one), Whole(other)]) => Whole(*one.min(other)),
            ("max", [Whole(one), Whole(other)]) => Whole(*one.max(other)),
            ("clamp", [Whole(value), Whole(low), Whole(high)]) => Whole(*value.max(low).min(high)),
            _ => Opaque,
        })
    }
}

impl Value<'_> {
    pub fn real(self) -> Option<f64> {
        match self {
            Value::Whole(value) => Some(value as f64),
            Value::Real(value) => Some(value),
            _ => None,
        }
    }
}
