//! Java syntax trees.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).expect("the grammar suits the library");
    parser.parse(source, None).expect("parsing is never cancelled")
}

/// The node and everything under it, in source order.
pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let mut nodes = vec![node];
    nodes.extend(node.children(&mut node.walk()).flat_map(descendants));
    nodes
}

/// The node's name, if it declares a method or a constructor.
pub fn method_name<'a>(node: Node, source: &'a str) -> Option<&'a str> {
    let is_method = matches!(node.kind(), "method_declaration" | "constructor_declaration");
    node.child_by_field_name("name").filter(|_| is_method).map(|name| &source[name.byte_range()])
}

pub fn is_loop(node: Node) -> bool {
    matches!(node.kind(), "while_statement" | "do_statement" | "for_statement" | "enhanced_for_statement")
}
