//! The values of literals and of simple constant expressions.

use std::cell::Cell;

use tree_sitter::Node;

use super::tree::{parts, text_of};
use super::{ClassFacts, Facts};

/// Deeper expressions have no known value, which also bounds the recursion.
const MAX_DEPTH: usize = 16;
/// Ends the search through constants that are defined by each other.
const MAX_LOOKUPS: usize = 32;

#[derive(Debug)]
pub enum Expression {
    Whole(i64),
    Name { class: Option<String>, name: String },
    Binary(Box<Expression>, String, Box<Expression>),
    Unknown,
}

impl Expression {
    pub fn read(node: Node, text: &str) -> Expression {
        Self::read_within(node, text, MAX_DEPTH).unwrap_or(Expression::Unknown)
    }

    fn read_within(node: Node, text: &str, depth: usize) -> Option<Expression> {
        let field = |name: &str| node.child_by_field_name(name);
        let word = |node: Node| text_of(node, text).to_owned();
        let inner = |node: Node| Self::read_within(node, text, depth.checked_sub(1)?);
        let binary = |left, right| Some(Expression::Binary(Box::new(left), word(field("operator")?), Box::new(right)));
        match node.kind() {
            "identifier" => Some(Expression::Name { class: None, name: word(node) }),
            "field_access" => {
                let object = field("object")?;
                let class =
                    (object.kind() != "this").then(|| word(object.child_by_field_name("field").unwrap_or(object)));
                Some(Expression::Name { class, name: word(field("field")?) })
            }
            "parenthesized_expression" => inner(*parts(node).first()?),
            "cast_expression" => inner(field("value")?),
            "unary_expression" => binary(Expression::Whole(0), inner(field("operand")?)?),
            "binary_expression" => binary(inner(field("left")?)?, inner(field("right")?)?),
            kind if kind.ends_with("_literal") => {
                whole_number(kind, &word(node).replace('_', "")).map(Expression::Whole)
            }
            _ => None,
        }
    }
}

fn whole_number(kind: &str, literal: &str) -> Option<i64> {
    let digits = literal.trim_end_matches(['l', 'L']);
    match kind {
        "decimal_integer_literal" => digits.parse().ok(),
        "hex_integer_literal" => i64::from_str_radix(digits.get(2..)?, 16).ok(),
        "binary_integer_literal" => i64::from_str_radix(digits.get(2..)?, 2).ok(),
        "octal_integer_literal" => i64::from_str_radix(digits, 8).ok(),
        "decimal_floating_point_literal" => {
            let number: f64 = literal.trim_end_matches(['d', 'D', 'f', 'F']).parse().ok()?;
            (number.fract() == 0.0).then_some(number as i64)
        }
        _ => None,
    }
}

pub fn value(facts: &Facts, name: &str) -> Option<i64> {
    ConstantEvaluator { facts, lookups: Cell::new(MAX_LOOKUPS) }
        .variable(facts.variables().find(|(_, variable)| variable.name == name)?.0, name)
}

struct ConstantEvaluator<'a> {
    facts: &'a Facts,
    lookups: Cell<usize>,
}

impl ConstantEvaluator<'_> {
    /// A variable that is assigned different values has no known one.
    fn variable(&self, class: &ClassFacts, name: &str) -> Option<i64> {
        self.lookups.set(self.lookups.get().checked_sub(1)?);
        let variable =
            class.variables.iter().filter(|variable| variable.name == name).min_by_key(|variable| variable.local)?;
        let assigned = class.assignments.iter().filter(|(target, _)| target == name).map(|(_, value)| value);
        let mut values: Vec<Option<i64>> = assigned.map(|value| self.fold(class, value)).collect();
        if values.is_empty() || (variable.modifiers.is_final && variable.value.is_some()) {
            return self.fold(class, variable.value.as_ref()?);
        }
        values.dedup();
        if let [only] = values[..] { only } else { None }
    }

    fn fold(&self, class: &ClassFacts, expression: &Expression) -> Option<i64> {
        match expression {
            Expression::Whole(number) => Some(*number),
            Expression::Name { class: owner, name } => {
                let declares = |class: &&ClassFacts| {
                    owner.as_ref().is_none_or(|owner| *owner == class.name)
                        && class.variables.iter().any(|variable| variable.name == *name)
                };
                self.variable(std::iter::once(class).chain(self.facts.classes()).find(declares)?, name)
            }
            Expression::Binary(left, operator, right) => {
                let (left, right) = (self.fold(class, left)?, self.fold(class, right)?);
                match operator.as_str() {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    "*" => left.checked_mul(right),
                    // With a remainder, the result depends on types, which are not tracked.
                    "/" if left.checked_rem(right)? == 0 => left.checked_div(right),
                    "%" => left.checked_rem(right),
                    "<<" => left.checked_shl(right.try_into().ok()?),
                    ">>" => left.checked_shr(right.try_into().ok()?),
                    _ => None,
                }
            }
            Expression::Unknown => None,
        }
    }
}

/// The text that a string literal or a text block stands for.
pub fn unescape(literal: &str) -> String {
    let inside = match literal.strip_prefix("\"\"\"") {
        Some(block) => strip_indent(block.strip_suffix("\"\"\"").unwrap_or(block)),
        None => literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default().to_owned(),
    };
    let mut units: Vec<u16> = Vec::new();
    let mut rest = inside.as_str();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = escaped_unit(escape);
        units.extend(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// What follows a backslash means, and how many bytes it takes.
fn escaped_unit(escape: &str) -> (Option<u16>, usize) {
    let number =
        |from: usize, to: usize, radix| Some((Some(u16::from_str_radix(escape.get(from..to)?, radix).ok()?), to));
    let found = match escape.bytes().next() {
        Some(b'u') => {
            let digits = escape.len() - escape.trim_start_matches('u').len();
            number(digits, digits + 4, 16)
        }
        Some(first @ b'0'..=b'7') => {
            (1..=if first < b'4' { 3 } else { 2 }).rev().find_map(|length| number(0, length, 8))
        }
        Some(b'\n') => Some((None, 1)),
        Some(letter) => {
            let index = b"ntrbfs\"'\\".iter().position(|known| *known == letter);
            index.map(|index| (Some(u16::from(b"\n\t\r\x08\x0c \"'\\"[index])), 1))
        }
        None => None,
    };
    found.unwrap_or((None, 0))
}

fn strip_indent(block: &str) -> String {
    let lines: Vec<&str> = block.split('\n').skip(1).collect();
    let counted = lines.iter().filter(|line| !line.trim().is_empty()).chain(lines.last());
    let indent = counted.map(|line| line.len() - line.trim_ascii_start().len()).min().unwrap_or(0);
    lines.iter().map(|line| line.get(indent..).unwrap_or_default().trim_end()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::SourceFile;
    use crate::engine::submission::Submission;
    use crate::kinds::Spec;

    fn value_in(members: &str) -> Option<i64> {
        let text = format!("class Race {{ {members} }} interface Rules {{ int N = 7; }}");
        let files = vec![SourceFile { name: "Race.java".into(), saved_as: String::new(), text }];
        Facts::read(&Submission { files, ..Submission::default() }, &Spec::load("csc221").unwrap().sought())
            .constant_value("N")
    }

    #[test]
    fn folds_what_can_be_known() {
        for (members, value) in [
            ("static final int N = 2_000;", Some(2000)),
            ("static final long N = 0x64L;", Some(100)),
            ("static final int N = 0100;", Some(64)),
            ("static final int A = 10, N = (A * A) - -1;", Some(101)),
            ("static final int N = (int) 1e2;", Some(100)),
            ("static final int N = Rules.N + 1;", Some(8)),
            ("static final int N; static { N = 100; }", Some(100)),
            ("int N = 0; Race() { this.N = 100; }", Some(100)),
            ("int N; Race() { N = 1; N = 2; }", None),
            ("static final int N = Integer.parseInt(\"100\");", None),
            ("static final int N = M + M, M = N + N;", None),
            ("static final int N = 1 / 0;", None),
        ] {
            assert_eq!(value_in(members), value, "{members}");
        }
    }

    #[test]
    fn unescapes_strings_and_text_blocks() {
        assert_eq!(unescape(r#""It\'s\t\"a\"\\n\u2019\101\uD83D\uDC22""#), "It's\t\"a\"\\n’A🐢");
        assert_eq!(unescape("\"\"\"\n    ON YOUR \\\n    MARK\n      BANG\n    \"\"\""), "ON YOUR MARK\n  BANG\n");
    }
}
