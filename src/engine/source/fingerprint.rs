//! A hash that survives new comments, layout and names.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};
use tree_sitter::Node;

use super::tree::{self, SyntaxTree, is_class, is_comment, is_routine, text_of};
use crate::engine::submission::Submission;

/// Java keeps methods apart from variables, so one word may name both. Types go with variables.
type Identifier<'a> = (bool, &'a str);

/// The same for programs that differ only in comments, layout, names, package and imports.
pub fn fingerprint(submission: &Submission) -> String {
    let mut hash = Sha256::new();
    let mut files = Vec::new();
    for file in &submission.files {
        match tree::parse(&file.text) {
            Some(parsed) => files.push(parsed),
            None => hash.update(&file.text),
        }
    }
    let members: HashSet<Identifier> = files.iter().flat_map(member_names).collect();
    let mut numbers: HashMap<Identifier, usize> = HashMap::new();
    for file in &files {
        let mut locals: HashMap<&str, usize> = HashMap::new();
        let (mut declared, mut skip_to, mut routine_end) = (0, 0, 0);
        tree::walk(&file.tree, |node, ancestors| {
            if is_comment(node) || matches!(node.kind(), "package_declaration" | "import_declaration") {
                skip_to = skip_to.max(node.end_byte());
            }
            if node.start_byte() >= routine_end {
                locals.clear();
                routine_end = if is_routine(node) { node.end_byte() } else { 0 };
            }
            let (Some(&parent), 0, true) = (ancestors.last(), node.child_count(), node.start_byte() >= skip_to) else {
                return;
            };
            let word = text_of(node, &file.text);
            let name = (names_method(node, parent), word);
            if routine_end > 0 && declares_variable(node, parent) {
                declared += 1;
                locals.insert(word, declared);
            }
            let qualified = parent.child_by_field_name("field") == Some(node);
            let is_name = node.kind().ends_with("identifier");
            match locals.get(word) {
                Some(number) if is_name && !name.0 && !qualified => hash.update(format!("local {number}")),
                _ if is_name && members.contains(&name) => {
                    let next = numbers.len();
                    hash.update(format!("member {}", numbers.entry(name).or_insert(next)));
                }
                _ => hash.update(word),
            }
            hash.update([0]);
        });
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The classes, methods and fields that a file declares.
fn member_names<'a>(file: &'a SyntaxTree) -> Vec<Identifier<'a>> {
    let mut names = Vec::new();
    tree::walk(&file.tree, |node, ancestors| {
        let field = node.kind() == "variable_declarator"
            && (ancestors.len() == 2
                || ancestors.last().is_some_and(|parent| parent.kind() != "local_variable_declaration"));
        let component =
            node.kind() == "formal_parameter" && ancestors.iter().rev().nth(1).is_some_and(|owner| is_class(*owner));
        let method = node.kind() == "method_declaration";
        if (field || component || method || is_class(node) || node.kind() == "enum_constant")
            && let Some(name) = node.child_by_field_name("name")
        {
            names.extend([(method, text_of(name, &file.text)), (method || component, text_of(name, &file.text))]);
        }
    });
    names
}

fn names_method(node: Node, parent: Node) -> bool {
    match parent.kind() {
        "method_declaration" | "method_invocation" => parent.child_by_field_name("name") == Some(node),
        "method_reference" => parent.end_byte() == node.end_byte(),
        _ => false,
    }
}

fn declares_variable(node: Node, parent: Node) -> bool {
    let field = match parent.kind() {
        "inferred_parameters" | "type_pattern" => return node.kind() == "identifier",
        "lambda_expression" => "parameters",
        "variable_declarator"
        | "formal_parameter"
        | "catch_formal_parameter"
        | "enhanced_for_statement"
        | "resource"
        | "instanceof_expression" => "name",
        _ => return false,
    };
    parent.child_by_field_name(field) == Some(node)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::SourceFile;

    fn of(text: &str) -> String {
        let files = vec![SourceFile { name: "A.java".into(), saved_as: String::new(), text: text.into() }];
        fingerprint(&Submission { files, ..Submission::default() })
    }

    #[test]
    fn ignores_comments_layout_and_names_but_nothing_else() {
        let original = "class A { int random, b; void f(int i) { random = i + b; } double g(int i) { return Math.random() + 1; } }";
        let copy = "package p;\n/** Mine. */ class Z {\n int x, y; // two\n void go(int m) { x = m+y; }\n double h(int n) { return Math.random() + 1; } }";
        assert_eq!(of(original), of(copy));
        for (old, new) in [("+ 1", "+ 2"), ("Math.random", "Math.other"), ("i + b", "b + i"), ("i + b", "i + random")] {
            assert_ne!(of(original), of(&original.replace(old, new)), "{new}");
        }
    }
}
