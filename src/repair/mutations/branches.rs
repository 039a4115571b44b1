//! Changes of what runs when: tests, cases and loops.

use super::{LIKELY, Mutator, UNLIKELY, USUAL};
use crate::repair::ast::AstNode;
use crate::repair::meaning::ConstantTest;
use crate::repair::revision::Patch;

impl<'a> Mutator<'a, '_> {
    pub(super) fn change_branches(&mut self, node: AstNode<'a>) {
        let earlier_test = node.previous().map(AstNode::chain_end).filter(|last| last.is("if_statement"));
        if node.is("if_statement")
            && node.role().is_empty()
            && earlier_test.is_some_and(|last| !last.get("consequence").is_some_and(AstNode::leaves))
        {
            self.offer(
                node,
                USUAL,
                Patch::new("Join the test to the one before it with else.", [node.prefix("else ")]),
            );
        }
        if let Some(word) = node.pieces().next().filter(|_| node.is("while_statement") && !node.draws()) {
            self.offer(node, UNLIKELY, Patch::new("Test once, with if in place of while.", [word.replace("if")]));
        }
        self.terms(node);
        self.case(node);
        self.unlimited(node);
    }

    /// Takes a comparison with a constant out of a condition, or adds one for a number that led to the fault.
    fn terms(&mut self, node: AstNode<'a>) {
        let Some(test) = ConstantTest::read(node) else { return };
        if let Some(chain) = node.parent().filter(|chain| matches!(chain.word("operator"), "||" | "&&"))
            && let Some(rest) = chain.children().find(|other| *other != node)
        {
            self.replace(chain, USUAL, rest.text());
        }
        let (connective, other_connective) = match test.operator {
            "==" => ("||", "&&"),
            "!=" => ("&&", "||"),
            _ => return,
        };
        // The new term goes after the last of its kind.
        if node.role() != "left" && node.parent().is_some_and(|parent| parent.word("operator") != other_connective) {
            for value in self.last_given().filter(|value| *value != test.value) {
                let term = format!("{} {} {value}", test.subject.text(), test.operator);
                self.replace(node, USUAL, &format!("{} {connective} {term}", node.text()));
            }
        }
    }

    /// Gives a case of a switch a number that led to the fault and has no case.
    fn case(&mut self, label: AstNode<'a>) {
        let Some(own) = label.children().last().filter(|_| label.is("switch_label")) else { return };
        let (Some(value), Some(case)) = (own.number(), label.parent()) else { return };
        if case.children().all(|child| child.is("switch_label")) {
            return;
        }
        let labels = || case.parent().into_iter().flat_map(|body| body.all("switch_label"));
        let has_case = |number: &i64| labels().flat_map(AstNode::children).any(|other| other.number() == Some(*number));
        for wanted in self.last_given().filter(|number| !has_case(number)) {
            let edit = if case.is("switch_rule") || own.previous().is_some() {
                own.suffix(format!(", {wanted}"))
            } else {
                label.suffix(format!(": case {wanted}"))
            };
            self.offer(label, USUAL, Patch::new(format!("Treat {wanted} like {value} in the switch."), [edit]));
        }
    }

    /// The number that came just before the fault, and so is the likeliest to be handled wrongly.
    fn last_given(&self) -> impl Iterator<Item = i64> + use<> {
        self.fault.finding.values.given.last().copied().into_iter()
    }

    /// Frees a `for` loop from its count, if it is left as soon as there is a result.
    fn unlimited(&mut self, node: AstNode<'a>) {
        let leaves =
            |inner: AstNode| inner.is("return_statement") || inner.is("break_statement") && inner.guard().is_some();
        let Some(body) = node.get("body").filter(|body| node.is("for_statement") && body.draws()) else { return };
        if body.downwards().any(leaves) {
            // Without a `break`, Java would refuse what follows as unreachable.
            let dead = node.following().filter(|_| body.all("break_statement").next().is_none()).map(AstNode::remove);
            let header = node.splice(node.range().start..body.range().start, "while (true) ");
            let words = "Repeat until there is a result, however long that takes.";
            self.offer(node, LIKELY, Patch::new(words, dead.chain([header])));
        }
    }
}
