//! Small changes that can be made anywhere. They are tried as guesses, after the remedies that a finding calls for.
//!
//! Some changes are left out on purpose, because they more often hide a fault than fix it: `||` for `&&`, one variable
//! for another, and a counter that runs the other way.

mod branches;
mod exchanges;
mod numbers;
mod ranking;

use super::ast::AstNode;
use super::edit::one_line;
use super::finding::FindingInCode;
use super::revision::Patch;

/// More than a search has regrades for, since some guesses do not compile.
const MOST_GUESSES: usize = 48;

/// How often a kind of change is the one that is needed, beside the other kinds.
const LIKELY: f64 = 1.2;
const USUAL: f64 = 1.0;
const UNLIKELY: f64 = 0.4;

struct Mutation<'a> {
    node: AstNode<'a>,
    weight: f64,
    patch: Patch,
}

/// Collects the changes of the nodes that it is shown.
struct Mutator<'a, 'b> {
    fault: &'b FindingInCode<'a>,
    found: Vec<Mutation<'a>>,
}

/// The likeliest first.
pub fn guesses(fault: &FindingInCode) -> Vec<Patch> {
    let nodes: Vec<AstNode> = fault.scope().into_iter().flat_map(AstNode::downwards).collect();
    let mut mutator = Mutator { fault, found: Vec::new() };
    for &node in &nodes {
        mutator.change_numbers(node);
        mutator.change_branches(node);
        // The race has remedies of its own for things that are in each other's place.
        if fault.race.is_none() {
            mutator.exchange(node);
        }
    }
    let mut all = mutator.found;
    all.extend(all.iter().filter_map(|mutation| in_each_copy(mutation, &nodes)).collect::<Vec<_>>());
    let ranked = ranking::ranked(fault, all).into_iter().take(MOST_GUESSES);
    ranked.map(|patch| Patch { is_guess: true, ..patch }).collect()
}

/// Makes the change of a draw in every copy of that draw, since a slip is often pasted.
fn in_each_copy<'a>(mutation: &Mutation<'a>, nodes: &[AstNode<'a>]) -> Option<Mutation<'a>> {
    let edits = &mutation.patch.edits;
    let holds_edits = |outer: &AstNode| {
        edits.iter().all(|edit| outer.range().start <= edit.range.start && edit.range.end <= outer.range().end)
    };
    let mut around = mutation.node.upwards().take_while(|outer| !outer.is_statement()).filter(holds_edits);
    let own = around.find(|outer| outer.downwards().any(AstNode::is_draw))?;
    let copies: Vec<&AstNode> =
        nodes.iter().filter(|other| other.is(own.kind()) && other.text() == own.text()).collect();
    let moved = copies.iter().flat_map(|copy| {
        let at = move |offset: usize| offset - own.range().start + copy.range().start;
        edits.iter().map(move |edit| copy.splice(at(edit.range.start)..at(edit.range.end), &edit.text))
    });
    let words = format!("{} Do so in each copy of that code.", mutation.patch.words);
    let patch = Patch { words, edits: moved.collect(), ..mutation.patch.clone() };
    // A pasted draw is wrong in all of its copies or in none, so this change is as likely as the single ones together.
    (copies.len() > 1).then_some(Mutation { node: mutation.node, weight: mutation.weight * copies.len() as f64, patch })
}

impl<'a> Mutator<'a, '_> {
    fn offer(&mut self, node: AstNode<'a>, weight: f64, patch: Patch) {
        self.found.push(Mutation { node, weight, patch });
    }

    /// Replaces a node. The sentence quotes the smallest expression around it that has more than one part.
    fn replace(&mut self, node: AstNode<'a>, weight: f64, text: &str) {
        let has_parts = |outer: &AstNode| {
            outer.is("update_expression") || outer.children().nth(1).is_some() && !outer.is("argument_list")
        };
        let around = node.upwards().take_while(|outer| !outer.is_statement()).find(has_parts);
        let around = around.filter(|outer| one_line(outer.text()) == outer.text()).unwrap_or(node);
        self.offer(node, weight, around.change_part(node, text));
    }
}
