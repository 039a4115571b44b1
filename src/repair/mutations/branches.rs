//! Edits of what runs when: tests, cases and statements.

use std::collections::BTreeSet;

use super::Edits;
use crate::repair::code::Node;
use crate::repair::edit::Patch;
use crate::repair::meaning::Test;

impl Edits<'_, '_> {
    pub(super) fn branch(&mut self) {
        let node = self.node;
        if node.is("if_statement") {
            let last = node
                .previous()
                .and_then(|before| std::iter::successors(Some(before), |link| link.get("alternative")).last());
            if last.is_some_and(|last| last.is("if_statement") && !last.get("consequence").is_some_and(Node::leaves))
                && node.role().is_empty()
            {
                self.offer(0.9, Patch::new("Join the test to the one before it with else.", [node.prefix("else ")]));
            }
            if let Some(word) = node.pieces().find(|piece| piece.is("else")) {
                self.offer(0.2, Patch::new("Remove an else.", [word.remove()]));
            }
        }
        if let Some(word) = node.pieces().next().filter(|_| node.is("while_statement") && !node.draws()) {
            self.offer(0.3, Patch::new("Test once, with if in place of while.", [word.replace("if")]));
        } else if let Some(word) = node.pieces().next().filter(|_| node.is("if_statement") && node.draws()) {
            self.offer(0.15, Patch::new("Repeat, with while in place of if.", [word.replace("while")]));
        }
        let Some(test) = Test::read(node) else { return };
        if let Some(chain) = node.parent().filter(|chain| matches!(chain.word("operator"), "||" | "&&"))
            && let Some(rest) = chain.children().find(|other| *other != node)
        {
            self.change(if test.operator == "==" { 0.45 } else { 0.15 }, chain, rest.text());
        }
        let is_last_term = node.parent().is_some_and(|parent| parent.word("operator") != "&&" && node.role() != "left");
        if test.operator == "==" && is_last_term {
            let wanted: BTreeSet<i64> = [test.value.saturating_add(1), test.value.saturating_sub(1)]
                .into_iter()
                .chain(self.clues.numbers.iter().copied())
                .collect();
            for value in wanted.into_iter().filter(|value| *value != test.value) {
                let weight = if self.clues.numbers.contains(&value) { 0.5 } else { 0.3 };
                self.change(weight, node, format!("{} || {} == {value}", node.text(), test.subject.text()));
            }
        }
        // Where one range ends, the next begins.
        let alike = |other: &Test| node.precedes(other.node) && other.subject.key() == test.subject.key();
        let mut later = node.routine().into_iter().flat_map(Node::downwards).filter_map(Test::read).filter(alike);
        if let Some(next) =
            later.next().filter(|next| next.threshold() == test.threshold() && test.operator.starts_with('<'))
        {
            for by in [1, -1, 10, -10].into_iter().filter(|by| i64::abs(*by) == 1 || test.value >= 10) {
                let words = format!(
                    "Move the border between two ranges from {} to {}.",
                    test.value,
                    test.value.saturating_add(by)
                );
                self.offer(0.95, Patch::new(words, [test.bound.shift(by), next.bound.shift(by)]));
            }
        }
    }

    /// Gives a number to a case, and takes it from any other.
    pub(super) fn cases(&mut self) {
        let node = self.node;
        let Some(own) = node.children().last().filter(|_| node.is("switch_label")) else { return };
        let (Some(value), Some(case), Some(body)) = (own.number(), node.parent(), node.parent().and_then(Node::parent))
        else {
            return;
        };
        let labels = || body.children().flat_map(Node::children).filter(|label| label.is("switch_label"));
        let constants = || labels().flat_map(Node::children);
        let has_body = case.children().any(|child| !child.is("switch_label"));
        let without =
            |constant: Node| match (constant.previous(), constant.following().next(), constant.parent()?.parent()?) {
                (Some(before), ..) => Some(constant.splice(before.range().end..constant.range().end, "")),
                (_, Some(after), _) => Some(constant.splice(constant.range().start..after.range().start, "")),
                (.., holder) if holder.is("switch_rule") => None,
                (.., holder) if holder.statements().is_empty() => Some(holder.remove()),
                (.., holder) => holder.previous().filter(|before| before.statements().is_empty()).map(|before| {
                    constant.splice(before.range().end..holder.pieces().nth(1).unwrap_or(holder).range().end, "")
                }),
            };
        if let Some(edit) = without(own) {
            self.offer(0.5, Patch::new(format!("Remove case {value}."), [edit]));
        }
        let (least, most) = (
            constants().filter_map(Node::number).min().unwrap_or(0),
            constants().filter_map(Node::number).max().unwrap_or(0),
        );
        let range = (least.saturating_sub(1).max(0)..=most.saturating_add(2)).take(16);
        let range: BTreeSet<i64> = range.chain(self.clues.numbers.iter().copied()).collect();
        for wanted in range.into_iter().filter(|wanted| has_body && *wanted != value) {
            let taken = constants().find(|constant| constant.number() == Some(wanted));
            let Some(removal) = taken.map_or(Some(None), |constant| without(constant).map(Some)) else { continue };
            let between = if node.text().len() + 1 < case.text().lines().next().map_or(0, |line| line.trim_end().len())
            {
                " "
            } else {
                "\n"
            };
            let addition = match case.is("switch_rule") || own.previous().is_some() {
                true => own.suffix(format!(", {wanted}")),
                false => node.suffix(node.laid_out(&format!(":{between}case {wanted}"))),
            };
            let is_likely =
                (wanted - value).abs() == 1 || (self.clues.is_unfamiliar && self.clues.numbers.contains(&wanted));
            let weight = if is_likely { 0.9 } else { 0.3 } * if taken.is_some() { 0.5 } else { 1.0 };
            let words = format!("Treat {wanted} like {value} in the switch.");
            self.offer(weight, Patch::new(words, removal.into_iter().chain([addition])));
        }
    }

    pub(super) fn statement(&mut self) {
        let node = self.node;
        if matches!(node.role(), "index")
            || node.parent().and_then(Node::parent).is_some_and(|call| call.word("name") == "repeat")
                && node.parent().is_some_and(|list| list.is("argument_list"))
        {
            [1, -1]
                .into_iter()
                .filter(|_| !node.is("decimal_integer_literal"))
                .for_each(|by| self.change(0.8, node, node.plus(by)));
        }
        let ends_loop = |other: &Node| other.is("break_statement") && other.parent().and_then(Node::guard).is_some();
        if node.is("block")
            && node.role() == "consequence"
            && !node.leaves()
            && let Some(repeat) = node.upwards().find(|outer| outer.is_loop())
            && repeat.downwards().any(|other| ends_loop(&other))
        {
            self.offer(0.8, Patch::new("Leave the loop here too.", [node.append("break;")]));
        }
        if let Some(body) = node.get("body").filter(|_| node.is("for_statement") && node.condition().is_some())
            && body
                .downwards()
                .any(|inner| inner.is("return_statement") || inner.is("break_statement") && inner.guard().is_some())
        {
            // Without a `break`, Java would refuse what follows as unreachable.
            let dead = node.following().filter(|_| body.all("break_statement").next().is_none()).map(Node::remove);
            let header = node.splice(node.range().start..body.range().start, "while (true) ");
            self.offer(
                1.3,
                Patch::new("Repeat until there is a result, however long that takes.", dead.chain([header])),
            );
        }
        if node.text().starts_with("System.exit") && node.is_statement() {
            self.offer(0.6, Patch::new("Do not end the program here.", [node.remove()]));
        }
        if node.is("cast_expression")
            && node.word("type") == "int"
            && !node.draws()
            && let Some(value) = node.get("value")
        {
            self.change(
                1.2,
                value,
                format!("{}Math.round({})", if node.text().contains(") ") { "" } else { " " }, value.bare().text()),
            );
        }
        // A number that is drawn once, above the loop that uses it.
        let Some(roll) = node
            .get("value")
            .filter(|value| node.is("variable_declarator") && value.draws() && node.writes().is_empty())
        else {
            return;
        };
        let name = node.word("name");
        let uses = |repeat: &Node| {
            repeat.is_loop() && !repeat.holds(node) && repeat.all("identifier").any(|used| used.text() == name)
        };
        let scope = node.routine().or(node.class());
        let first = scope.and_then(|scope| scope.downwards().find(uses)?.get("body")?.statements().first().copied());
        if let Some(first) = first {
            let edit = first.insert_before(&format!("{name} = {};", roll.text()));
            self.offer(0.8, Patch::new("Draw a new random number in each round.", [edit]));
        }
    }
}
