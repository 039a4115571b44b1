//! Parsing, and walking a tree without recursion.

use std::borrow::Cow;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::mend::mend;

/// Recovery from errors can take quadratic time, so a parse has a budget. It counts the parser's reports of
/// progress, which come by operations and not by the clock.
const BASE_REPORTS: usize = 500;
const BYTES_PER_REPORT: usize = 16;

pub struct SyntaxTree<'a> {
    /// The text that `tree` describes. Mending keeps every line where it was.
    pub text: Cow<'a, str>,
    pub tree: Tree,
    pub has_errors: bool,
}

/// `None` for text so unlike Java that the parser gave up.
pub fn parse(text: &str) -> Option<SyntaxTree<'_>> {
    let tree = parse_as_it_is(text)?;
    if !tree.root_node().has_error() {
        return Some(SyntaxTree { text: text.into(), tree, has_errors: false });
    }
    let mended = mend(text);
    Some(
        match parse_as_it_is(&mended).filter(|other| !other.root_node().has_error() || members(other) >= members(&tree))
        {
            Some(tree) => SyntaxTree { text: mended.into(), tree, has_errors: true },
            None => SyntaxTree { text: text.into(), tree, has_errors: true },
        },
    )
}

pub fn parse_as_it_is(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).ok()?;
    let mut reports = 0;
    let mut progress = |_: &ParseState| {
        reports += 1;
        if reports > BASE_REPORTS + text.len() / BYTES_PER_REPORT {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

/// Counts the methods and constructors that the parser placed in a class.
fn members(tree: &Tree) -> usize {
    let mut count = 0;
    walk(tree, |node, ancestors| {
        let in_class = ancestors.last().is_some_and(|parent| parent.kind() == "class_body");
        count += usize::from(
            in_class && is_routine(node) && !node.child_by_field_name("name").is_some_and(|name| name.has_error()),
        );
    });
    count
}

/// Visits every node in source order, with its ancestors from the root down.
pub fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, &[Node<'t>])) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        visit(node, &ancestors);
        if cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

/// The named children, comments left out.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !is_comment(*child)).collect()
}

pub fn is_comment(node: Node) -> bool {
    matches!(node.kind(), "line_comment" | "block_comment")
}

pub fn is_class(node: Node) -> bool {
    matches!(
        node.kind(),
        "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration"
    )
}

pub fn is_routine(node: Node) -> bool {
    matches!(node.kind(), "method_declaration" | "constructor_declaration")
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}
