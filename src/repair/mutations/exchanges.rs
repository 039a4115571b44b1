//! Changes for two things that were put in each other's place.

use indexmap::IndexSet;

use super::{Mutator, UNLIKELY, USUAL};
use crate::repair::ast::AstNode;
use crate::repair::edit::one_line;
use crate::repair::revision::Patch;

/// A text is exchanged only with the next few, since the texts of one choice stand together.
const NEAREST_TEXTS: usize = 3;

impl<'a> Mutator<'a, '_> {
    pub(super) fn exchange(&mut self, node: AstNode<'a>) {
        self.texts(node);
        self.variables(node);
    }

    /// Exchanges the texts of two branches.
    fn texts(&mut self, node: AstNode<'a>) {
        let is_arm = |outer: AstNode| matches!(outer.role(), "consequence" | "alternative") || outer.is("switch_block");
        let is_chosen = |text: &AstNode| text.is("string_literal") && text.upwards().any(is_arm);
        let Some(routine) = node.routine().filter(|_| is_chosen(&node)) else { return };
        let later =
            routine.downwards().filter(is_chosen).filter(|text| node.precedes(*text) && text.text() != node.text());
        for other in later.take(NEAREST_TEXTS) {
            let words = format!("Exchange {} and {}.", one_line(node.text()), one_line(other.text()));
            self.offer(
                node,
                UNLIKELY,
                Patch::indivisible(words, [node.replace(other.text()), other.replace(node.text())]),
            );
        }
    }

    /// Exchanges two variables throughout a test, a chain of tests or a list of arguments.
    fn variables(&mut self, node: AstNode<'a>) {
        let parts = match node.kind() {
            "if_statement" if node.role() != "alternative" && node.get("alternative").is_some() => {
                std::iter::successors(Some(node), |link| link.get("alternative"))
                    .filter_map(AstNode::condition)
                    .collect()
            }
            "argument_list" => vec![node],
            _ if node.role() == "condition" && !node.parent().is_some_and(AstNode::is_loop) => vec![node],
            _ => return,
        };
        let is_read = |name: &AstNode| name.role() != "name" && name.declaration().is_some() && name.number().is_none();
        let mentions: Vec<AstNode> =
            parts.into_iter().flat_map(|part| part.all("identifier")).filter(is_read).collect();
        let names: IndexSet<&str> = mentions.iter().map(|name| name.text()).collect();
        let [one, other] = names.into_iter().collect::<Vec<_>>()[..] else { return };
        let edits = mentions.iter().map(|name| name.replace(if name.text() == one { other } else { one }));
        self.offer(node, USUAL, Patch::indivisible(format!("Exchange {one} and {other}."), edits));
    }
}
