//! Changes of numbers, operators and dice.

use super::{LIKELY, Mutator, UNLIKELY, USUAL};
use crate::repair::ast::AstNode;
use crate::repair::revision::Patch;

/// A chance is written with no more decimal places than this has zeros.
const FINEST_CHANCE: f64 = 1e6;
/// For a number on the wrong line, changed by as much as the result is off.
const MAKES_UP_THE_DIFFERENCE: f64 = 2.0;

impl<'a> Mutator<'a, '_> {
    pub(super) fn change_numbers(&mut self, node: AstNode<'a>) {
        self.literal(node);
        self.operator(node);
        self.die(node);
        if node.role() == "index" && node.number().is_none() {
            [1, -1].into_iter().for_each(|by| self.replace(node, USUAL, &node.plus(by)));
        }
        if let Some(value) =
            node.get("value").filter(|_| node.word("type") == "int" && node.is("cast_expression") && !node.draws())
        {
            let space = if node.text().contains(") ") { "" } else { " " };
            self.replace(value, LIKELY, &format!("{space}Math.round({})", value.bare().text()));
        }
    }

    fn literal(&mut self, node: AstNode<'a>) {
        if let (true, Ok(chance)) = (node.is("decimal_floating_point_literal"), node.text().parse::<f64>()) {
            // A border between two chances is off by as much as the odds that it moves from one outcome to another.
            let steps = self.fault.odds.iter().flat_map(|odds| &odds.steps);
            let moved: f64 = steps.map(|step| (step.measured - step.expected).max(0.0)).sum();
            for by in [moved, -moved].into_iter().filter(|by| *by != 0.0) {
                self.replace(node, LIKELY, &format!("{:?}", ((chance + by) * FINEST_CHANCE).round() / FINEST_CHANCE));
            }
        } else if let Some(value) = node.number().filter(|_| node.is("decimal_integer_literal")) {
            self.replace(node, USUAL, &value.saturating_add(1).to_string());
            // One less than the 1 of `-1` is written 0, and not `-0`.
            let signed = node.parent().filter(|sign| value == 1 && sign.is("unary_expression")).unwrap_or(node);
            self.replace(signed, if value == 0 { UNLIKELY } else { USUAL }, &(value - 1).to_string());
            if let Some((expected, _)) = self.fault.numbers().filter(|(_, found)| *found == value) {
                self.replace(node, LIKELY, &expected.to_string());
            } else if let Some((expected, found)) = self.fault.numbers()
                && self.fault.finding.line == Some(node.place().line)
            {
                let shortfall = expected.saturating_sub(found);
                for mended in [value.saturating_add(shortfall), value.saturating_sub(shortfall)]
                    .into_iter()
                    .filter(|own| *own >= 0)
                {
                    self.replace(node, MAKES_UP_THE_DIFFERENCE, &mended.to_string());
                }
            }
        }
    }

    fn operator(&mut self, node: AstNode<'a>) {
        let operator = node.pieces().find(|piece| piece.role() == "operator" || matches!(piece.kind(), "++" | "--"));
        let Some(operator) = operator else { return };
        let others: &[(f64, &str)] = match operator.text() {
            "-" | "!" if node.is("unary_expression") => &[(USUAL, "")],
            // A random fraction is as good as never equal to its bound.
            _ if node.children().any(|side| side.is("decimal_floating_point_literal")) => &[],
            "<" => &[(LIKELY, "<="), (UNLIKELY, ">")],
            ">" => &[(LIKELY, ">="), (UNLIKELY, "<")],
            "<=" => &[(LIKELY, "<")],
            ">=" => &[(LIKELY, ">")],
            _ if node.downwards().any(AstNode::is_text) || keeps_a_limit(node) => &[],
            "+=" => &[(LIKELY, "-=")],
            "-=" => &[(LIKELY, "+=")],
            "++" => &[(USUAL, "--")],
            "--" => &[(USUAL, "++")],
            _ => &[],
        };
        others.iter().for_each(|(weight, other)| self.replace(operator, *weight, other));
    }

    /// Changes the number of a die's faces and the value of its first, or uses a roll again in place of a new one.
    fn die(&mut self, node: AstNode<'a>) {
        let is_roll = node.is_draw() && node.word("name") == "nextInt" || node.is("cast_expression") && node.draws();
        if is_roll {
            let sum = node.parent().filter(|parent| matches!(parent.word("operator"), "+" | "-")).unwrap_or(node);
            self.offer(node, LIKELY, Patch::new("Make the random numbers start one higher.", [sum.shift(1)]));
            self.offer(node, LIKELY, Patch::new("Make the random numbers start one lower.", [sum.shift(-1)]));
            if let Some(faces) = node.all("decimal_integer_literal").next() {
                let edits = [faces.shift(-1), sum.suffix(" + 1")];
                self.offer(node, USUAL, Patch::indivisible("Leave out the lowest random number.", edits));
            }
        }
        if let ([low, high], Some(list)) = (&node.arguments()[..], node.get("arguments"))
            && (node.is_draw() || node.callee().is_some_and(AstNode::is_random_helper))
        {
            [1, -1]
                .into_iter()
                .for_each(|by| self.replace(list, USUAL, &format!("({}, {})", low.plus(by), high.plus(by))));
        }
        let is_same_roll = |kept: &AstNode| kept.precedes(node) && kept.word("value") == node.text();
        let mut kept = node.routine().into_iter().flat_map(|routine| routine.all("variable_declarator"));
        if node.is("method_invocation")
            && node.role() != "value"
            && let Some(kept) = kept.find(is_same_roll).filter(|_| node.draws())
        {
            self.replace(node, LIKELY, kept.word("name"));
        }
    }
}

/// Whether this counts towards a limit. Counting the other way would lift the limit or make a loop endless.
fn keeps_a_limit(change: AstNode) -> bool {
    let Some(counter) = change.target().filter(|target| target.is_counter()) else { return false };
    let mut tests = change.code.nodes().filter(|test| test.is_comparison());
    let is_tested = tests.any(|test| test.children().any(|side| side.bare().key() == counter.key()));
    is_tested && !runs_away(change)
}

/// Whether this is the update of a `for` loop, and leads away from the loop's end.
pub fn runs_away(update: AstNode) -> bool {
    let test = update.parent().and_then(AstNode::condition).filter(|_| update.role() == "update");
    match (test.and_then(AstNode::sides), update.target(), update.increment()) {
        (Some((left, operator, _)), Some(counter), Some(step)) if left.key() == counter.key() => {
            operator.starts_with(if step > 0 { '>' } else { '<' })
        }
        _ => false,
    }
}
