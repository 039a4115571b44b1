//! Edits for things that were put in each other's place, and for formulas that were copied wrongly.

use indexmap::IndexSet;

use super::Edits;
use crate::repair::code::Node;
use crate::repair::edit::{Patch, one_line};

const MOST_RIVALS: usize = 6;

impl Edits<'_, '_> {
    /// Gives a branch the text of another.
    pub(super) fn texts(&mut self) {
        let node = self.node;
        let is_chosen = |text: &Node| {
            let is_arm =
                |outer: Node| matches!(outer.role(), "consequence" | "alternative") || outer.is("switch_block");
            text.is("string_literal") && text.upwards().any(is_arm) && text.text().len() > 3
        };
        let Some(routine) = node.routine().filter(|_| is_chosen(&node)) else { return };
        let mut rivals: Vec<Node> =
            routine.downwards().filter(is_chosen).filter(|text| text.text() != node.text()).collect();
        rivals.sort_by_key(|rival| rival.line().abs_diff(node.line()));
        for rival in rivals.into_iter().take(MOST_RIVALS) {
            let words = format!("Exchange {} and {}.", one_line(node.text()), one_line(rival.text()));
            self.offer(0.6, Patch::new(words, [node.replace(rival.text()), rival.replace(node.text())]));
            self.change(0.55, node, rival.text());
        }
    }

    /// Exchanges two variables throughout a test, a choice or a list of arguments.
    pub(super) fn sides(&mut self) {
        let node = self.node;
        let parts = match node.kind() {
            "if_statement" if node.role() != "alternative" && node.get("alternative").is_some() => {
                std::iter::successors(Some(node), |link| link.get("alternative")).filter_map(Node::condition).collect()
            }
            _ if node.role() == "condition" || node.is("argument_list") => vec![node],
            _ => return,
        };
        let is_read = |name: &Node| name.role() != "name" && name.declaration().is_some() && name.number().is_none();
        let mentions: Vec<Node> = parts.into_iter().flat_map(|part| part.all("identifier")).filter(is_read).collect();
        let names: IndexSet<&str> = mentions.iter().map(|name| name.text()).collect();
        let [one, other] = names.into_iter().collect::<Vec<_>>()[..] else { return };
        let edits = mentions.iter().map(|name| name.replace(if name.text() == one { other } else { one }));
        self.offer(0.9, Patch::new(format!("Exchange {one} and {other}."), edits));
    }

    pub(super) fn formula(&mut self) {
        let node = self.node;
        if let ("Math", "sqrt" | "abs", [inside]) = (node.word("object"), node.word("name"), &node.arguments()[..]) {
            let in_sum =
                node.parent().is_some_and(|outer| outer.is("binary_expression") || outer.is("cast_expression"));
            let is_compound = inside.is("binary_expression");
            self.change(
                1.0,
                node,
                if in_sum && is_compound { format!("({})", inside.text()) } else { inside.text().into() },
            );
        }
        let Some((left, operator, right)) = node.sides().filter(|_| node.is("binary_expression")) else { return };
        let squared = |side: Node| {
            let base = side.arguments().first().filter(|_| side.word("name") == "abs").copied().unwrap_or(side);
            let base =
                base.sides().filter(|(_, by, two)| *by == "*" && two.text() == "2").map_or(base, |(base, ..)| base);
            base.variable().filter(|_| base.quoted().is_none()).map(|_| format!("{0} * {0}", base.text()))
        };
        let is_text = node
            .upwards()
            .take_while(|outer| outer.is("binary_expression"))
            .flat_map(Node::downwards)
            .any(Node::is_text);
        match (operator, squared(left), squared(right)) {
            _ if is_text => {}
            ("+", Some(left), Some(right)) => self.change(0.7, node, format!("{left} + {right}")),
            ("*", ..) if !node.draws() => self.change(0.3, node.get("operator").unwrap_or(node), "+"),
            _ => {}
        }
    }
}
