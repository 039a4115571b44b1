//! The small edits that can be made anywhere, each with a guess at how often it is the one that is needed.

mod branches;
mod mix_ups;

use std::collections::BTreeSet;

use super::code::Node;
use super::edit::{Patch, one_line};
use super::slips::{self, Concern};

/// What the evidence suggests should stand in the code.
#[derive(Default, Clone)]
pub struct Clues {
    pub numbers: BTreeSet<i64>,
    /// The shortest and the longest step of each move.
    pub ranges: Vec<(i64, i64)>,
    /// Pairs of variables that are easily mixed up.
    pub twins: Vec<[String; 2]>,
    /// No remedy knows this kind of assignment, so its texts and formulas are tried too.
    pub is_unfamiliar: bool,
}

pub struct Mutation<'a> {
    pub node: Node<'a>,
    pub weight: f64,
    pub patch: Patch,
}

/// Every edit that may set odds right, the likeliest first.
pub fn of_odds(scope: &[Node], clues: &Clues) -> Vec<Patch> {
    let mut mutations = within(scope, clues);
    mutations.retain(|mutation| clues.is_unfamiliar || !mutation.node.upwards().any(Node::is_print));
    mutations.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    let slips = slips::find(scope, Concern::Dice).into_iter().map(|slip| slip.patch);
    slips.chain(mutations.into_iter().map(|mutation| mutation.patch)).collect()
}

pub fn within<'a>(scope: &[Node<'a>], clues: &Clues) -> Vec<Mutation<'a>> {
    let mut all = Vec::new();
    for node in scope.iter().flat_map(|part| part.downwards()) {
        let mut edits = Edits { node, clues, found: &mut all };
        edits.number();
        edits.operator();
        edits.name();
        edits.die();
        edits.distance();
        edits.branch();
        edits.cases();
        edits.statement();
        if clues.is_unfamiliar {
            edits.texts();
            edits.sides();
            edits.formula();
        }
    }
    let alike: Vec<Mutation> = all.iter().filter_map(|mutation| in_each_copy(mutation, scope)).collect();
    all.extend(alike);
    all
}

/// The same edit in every copy of a roll or a test, since a slip is often pasted.
fn in_each_copy<'a>(mutation: &Mutation<'a>, scope: &[Node<'a>]) -> Option<Mutation<'a>> {
    let edits = &mutation.patch.edits;
    let holds_edits = |outer: &Node| {
        edits.iter().all(|edit| outer.range().start <= edit.range.start && edit.range.end <= outer.range().end)
    };
    let around = mutation.node.upwards().take_while(|outer| !outer.is_statement()).filter(holds_edits);
    let own = around.into_iter().find(|outer| outer.is_comparison() || outer.downwards().any(Node::is_draw))?;
    let is_copy = |other: &Node| other.kind() == own.kind() && other.text() == own.text();
    let copies: Vec<Node> = scope.iter().flat_map(|part| part.downwards()).filter(is_copy).collect();
    let moved = |copy: &Node<'a>| {
        let (copy, from) = (*copy, own.range().start);
        let at = move |offset: usize| offset - from + copy.range().start;
        edits.iter().map(move |edit| copy.splice(at(edit.range.start)..at(edit.range.end), &edit.text))
    };
    let words = format!("{} Do so in all {} places.", mutation.patch.words, copies.len());
    let patch = Patch::new(words, copies.iter().flat_map(moved));
    let weight = mutation.weight * if own.is_comparison() { 0.9 } else { 2.5 };
    (copies.len() > 1).then_some(Mutation { node: mutation.node, weight, patch })
}

struct Edits<'a, 'b> {
    node: Node<'a>,
    clues: &'b Clues,
    found: &'b mut Vec<Mutation<'a>>,
}

impl Edits<'_, '_> {
    fn offer(&mut self, weight: f64, patch: Patch) {
        self.found.push(Mutation { node: self.node, weight, patch });
    }

    /// Replaces a part of the node, and names the change by the smallest expression that makes sense of it.
    fn change(&mut self, weight: f64, part: Node, text: impl Into<String>) {
        let text = text.into();
        let is_bare =
            |node: &Node| node.children().nth(1).is_none() && !node.is("update_expression") || node.is("argument_list");
        let around = part
            .upwards()
            .take(4)
            .find(|outer| !is_bare(outer))
            .filter(|outer| outer.text().len() < 60 && !outer.is_block());
        let around = around.unwrap_or(part);
        let (start, end) = (part.range().start - around.range().start, part.range().end - around.range().start);
        let changed = [&around.text()[..start], &text, &around.text()[end..]].concat();
        let words = format!("Change {} to {}.", one_line(around.text()), one_line(&changed));
        if text != part.text() {
            self.offer(weight, Patch::new(words, [part.replace(text)]));
        }
    }

    fn number(&mut self) {
        let node = self.node;
        let is_bound = node.parent().is_some_and(|parent| parent.is_comparison() || parent.is("switch_label"));
        if node.is("decimal_floating_point_literal")
            && let Ok(value) = node.text().parse::<f64>()
        {
            for by in [0.1, -0.1, 0.05, -0.05, 0.01, -0.01, 0.2, -0.2] {
                self.change(0.7, node, format!("{:?}", ((value + by) * 1e6).round() / 1e6));
            }
        }
        let Some(value) = node.number().filter(|value| node.is("decimal_integer_literal") && *value < 1 << 40) else {
            return;
        };
        let near = [(1.0, 1), (1.0, -1), (0.2, 2), (0.2, -2), (0.4, 10), (0.4, -10)];
        for (weight, by) in
            near.into_iter().filter(|(_, by)| i64::abs(*by) == 1 || is_bound && (i64::abs(*by) == 2 || value >= 10))
        {
            self.change(if value + by < 0 { weight / 4.0 } else { weight }, node, (value + by).to_string());
        }
        for wanted in self.clues.numbers.iter().filter(|wanted| (*wanted - value).abs() > 1 && !is_bound) {
            self.change(0.45, node, wanted.to_string());
        }
    }

    fn operator(&mut self) {
        let node = self.node;
        let joins_text = || node.downwards().any(Node::is_text);
        let operator = node.pieces().find(|piece| piece.role() == "operator" || matches!(piece.kind(), "++" | "--"));
        let Some(operator) = operator else { return };
        let others: &[(f64, &str)] = match (node.is("unary_expression"), operator.text()) {
            (true, "-" | "!") => &[(0.9, "")],
            (true, _) => &[(0.5, "-")],
            (_, "<") => &[(1.1, "<="), (0.4, ">")],
            (_, ">") => &[(1.1, ">="), (0.4, "<")],
            (_, "<=") => &[(1.15, "<"), (0.3, ">="), (0.3, "==")],
            (_, ">=") => &[(1.15, ">"), (0.3, "<="), (0.35, "==")],
            (_, "==") => &[(0.5, ">="), (0.4, "<="), (0.3, "!=")],
            (_, "!=") => &[(0.6, "=="), (0.5, "<"), (0.3, ">")],
            (_, "&&") => &[(0.7, "||")],
            (_, "||") => &[(0.7, "&&")],
            (_, "+") if !joins_text() => &[(0.8, "-")],
            (_, "-") => &[(0.8, "+")],
            (_, "+=") if !joins_text() => &[(1.2, "-="), (0.1, "=")],
            (_, "-=") => &[(1.2, "+=")],
            (_, "=") if !joins_text() => &[(0.25, "+="), (0.1, "-=")],
            (_, "*=" | "/=") => &[(1.2, "="), (0.6, "+=")],
            // A count that runs the wrong way lifts a limit only by accident.
            (_, "++")
                if node
                    .parent()
                    .and_then(Node::condition)
                    .is_some_and(|test| test.word("operator").starts_with('<')) =>
            {
                &[]
            }
            (_, "++") => &[(0.4, "--")],
            (_, "--") => &[(0.9, "++")],
            _ => &[],
        };
        others.iter().for_each(|(weight, other)| self.change(*weight, operator, *other));
    }

    fn name(&mut self) {
        let node = self.node;
        match (node.kind(), node.text()) {
            ("true", _) => self.change(0.5, node, "false"),
            ("false", _) => self.change(0.5, node, "true"),
            ("identifier", "min") if node.role() == "name" => self.change(0.3, node, "max"),
            ("identifier", "max") if node.role() == "name" => self.change(0.3, node, "min"),
            ("identifier" | "field_access" | "array_access", _) if !matches!(node.role(), "name" | "field") => {
                let pairs = self.clues.twins.iter().flat_map(|[one, other]| [[one, other], [other, one]]);
                pairs.filter(|[own, _]| **own == node.key()).for_each(|[_, other]| self.change(0.45, node, other));
                let in_enum = |constant: &Node| constant.word("name") == node.text();
                let constants = node.code.all("enum_constant").find(in_enum).and_then(Node::parent);
                let is_label = node.parent().is_some_and(|parent| parent.is("switch_label"));
                for other in constants.into_iter().flat_map(|body| body.all("enum_constant")).filter(|_| !is_label) {
                    self.change(0.3, node, other.word("name"));
                }
            }
            _ => {}
        }
    }

    /// The number of a die's faces, and the value of its first.
    fn die(&mut self) {
        let node = self.node;
        let scales_draw = node.word("operator") == "*" && node.children().any(|side| side.bare().is_draw());
        let faces = match node.arguments().last() {
            Some(faces) if node.is_draw() => Some(*faces),
            _ => node.children().find(|side| scales_draw && !side.bare().is_draw()),
        };
        if let Some(faces) = faces.map(Node::bare).filter(|faces| !faces.is("decimal_integer_literal")) {
            self.offer(1.2, Patch::new("Give the random number one more value.", [faces.shift(1)]));
            self.offer(0.6, Patch::new("Give the random number one value fewer.", [faces.shift(-1)]));
        }
        let is_roll =
            (node.is_draw() && node.word("name") == "nextInt") || (node.is("cast_expression") && node.draws());
        if is_roll {
            let sum = node.parent().filter(|parent| matches!(parent.word("operator"), "+" | "-")).unwrap_or(node);
            self.offer(1.15, Patch::new("Make the random numbers start one higher.", [sum.shift(1)]));
            self.offer(1.15, Patch::new("Make the random numbers start one lower.", [sum.shift(-1)]));
            if let Some(faces) = node.downwards().find(|part| part.is("decimal_integer_literal")) {
                self.offer(
                    1.05,
                    Patch::new("Leave out the lowest random number.", [faces.shift(-1), sum.suffix(" + 1")]),
                );
            }
        }
        if let [low, high] = node.arguments()[..]
            && (node.is_draw() || node.callee().is_some_and(Node::is_random_helper))
        {
            for by in [1, -1] {
                self.change(
                    1.05,
                    node.get("arguments").unwrap_or(node),
                    format!("({}, {})", low.plus(by), high.plus(by)),
                );
            }
        }
        let same_roll = |kept: &Node| kept.precedes(node) && kept.word("value") == node.text();
        let mut kept = node.routine().into_iter().flat_map(|routine| routine.all("variable_declarator"));
        if node.is("method_invocation")
            && node.role() != "value"
            && let Some(kept) = kept.find(same_roll).filter(|_| node.draws())
        {
            self.change(1.3, node, kept.word("name"));
        }
    }

    /// How far a move goes.
    fn distance(&mut self) {
        let node = self.node;
        let is_amount = matches!(node.role(), "right" | "value" | "consequence" | "alternative")
            && node.parent().is_some_and(|parent| !parent.is_comparison())
            || node.parent().is_some_and(|parent| matches!(parent.kind(), "return_statement" | "yield_statement"));
        let helper = node.callee().filter(|method| method.is_random_helper());
        if let Some(set) = node.parent().filter(|set| node.role() == "right" && set.word("operator") == "=")
            && !node.draws()
        {
            self.change(0.3, set, format!("{} += 0", set.word("left")));
        }
        if !is_amount || (helper.is_none() && node.number().is_none()) {
            return;
        }
        if node.parent().is_some_and(|parent| matches!(parent.word("operator"), "" | "="))
            && !node.is("unary_expression")
            && node.number() != Some(0)
        {
            self.change(0.6, node, format!("-{}", node.text()));
        }
        let Some(helper) = node.code.random_helper() else { return };
        let in_order =
            |call: Node| call.callee() == Some(helper) && call.arguments()[0].number() < call.arguments()[1].number();
        let low_first = node.code.all("method_invocation").any(in_order);
        let sizes = self.clues.ranges.iter().flat_map(|&(low, high)| [(low, high), (-high, -low)]);
        for (low, high) in sizes.filter(|(low, high)| low < high && *low >= 0) {
            let (first, second) = if low_first { (low, high) } else { (high, low) };
            self.change(0.35, node, format!("{}({first}, {second})", helper.word("name")));
        }
    }
}
