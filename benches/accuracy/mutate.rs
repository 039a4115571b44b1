//! Makes every one-edit variant of a correct program.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use tree_sitter::Node;

use crate::styles::Style;
use crate::syntax::{descendants, is_loop, method_name, parse};

const VERDICTS: [&str; 3] = ["TORTOISE WINS!!! YAY!!!", "Hare wins. Yuch!", "It's a tie"];
const SWAPS: [[&str; 2]; 4] = [
    ["simulateTortoiseMove", "simulateHareMove"],
    ["MAX_MOVES", "MAX_ITERATIONs"],
    ["MAX_MOVES", "MAX_ITERATIONS"],
    ["min", "max"],
];

pub struct Program<'a> {
    pub style: &'a Style,
    pub source: String,
    /// `None` for the style as it was written.
    pub edit: Option<Edit>,
}

pub struct Edit {
    pub line: usize,
    pub column: usize,
    /// The lines of the edited statement, without any that it holds. For one that was dropped, those beside the gap.
    pub place: RangeInclusive<usize>,
    pub old: String,
    pub new: String,
    /// The items that the edited code serves.
    pub items: BTreeSet<String>,
}

impl Program<'_> {
    pub fn title(&self) -> String {
        let name = &self.style.name;
        match &self.edit {
            Some(Edit { line, column, old, new, .. }) => format!("{name}:{line}:{column} `{old}` -> `{new}`"),
            None => format!("{name} unchanged"),
        }
    }
}

pub fn mutants(style: &Style) -> Vec<Program<'_>> {
    let source = &style.source;
    let tree = parse(source);
    let mut seen = BTreeSet::from([source.clone()]);
    let mut mutants = Vec::new();
    for node in descendants(tree.root_node()) {
        for new in replacements(node, style) {
            let mut mutated = source.clone();
            mutated.replace_range(node.byte_range(), &new);
            if seen.insert(mutated.clone()) {
                let method = std::iter::successors(Some(node), Node::parent).find_map(|up| method_name(up, source));
                let (line, column) = (node.start_position().row + 1, node.start_position().column + 1);
                let old = source[node.byte_range()].split_whitespace().collect::<Vec<_>>().join(" ");
                let edit = Edit { line, column, place: place(node), old, new, items: style.items_served(method, line) };
                mutants.push(Program { style, source: mutated, edit: Some(edit) });
            }
        }
    }
    mutants
}

fn place(edited: Node) -> RangeInclusive<usize> {
    let line = edited.start_position().row + 1;
    if can_be_dropped(edited) {
        return line - 1..=line + 1;
    }
    let is_whole = |node: &Node| {
        node.parent().is_none_or(|parent| {
            let is_a_test = parent.child_by_field_name("condition") == Some(*node);
            is_a_test
                || parent.child_by_field_name("body").is_some()
                || node.kind().ends_with("statement")
                || node.kind().ends_with("declaration")
                || node.kind() == "switch_label"
        })
    };
    let whole = std::iter::successors(Some(edited), Node::parent).find(is_whole).unwrap_or(edited);
    whole.start_position().row + 1..=whole.end_position().row + 1
}

fn replacements(node: Node, style: &Style) -> Vec<String> {
    let Some(parent) = node.parent() else { return Vec::new() };
    let text = &style.source[node.byte_range()];
    match node.kind() {
        "decimal_integer_literal" => {
            let value = text.replace('_', "").parse::<i64>();
            value.into_iter().flat_map(|value| [value - 1, value + 1]).map(|value| value.to_string()).collect()
        }
        "decimal_floating_point_literal" => {
            let digits = text.trim_end_matches('f');
            let shifted = digits.parse::<f64>().into_iter().flat_map(|value| [value - 0.1, value + 0.01]);
            shifted.map(|value| format!("{value:.2}{}", &text[digits.len()..])).collect()
        }
        "string_literal" | "character_literal" => reworded(text),
        "identifier" if !is_declared_here(node, parent) => {
            let own = style.swaps.iter().map(|[one, other]| [one.as_str(), other.as_str()]);
            let pairs = own.chain(SWAPS).flat_map(|[one, other]| [[one, other], [other, one]]);
            let partners = pairs.filter(|[from, to]| *from == text && style.source.contains(to));
            partners.map(|[_, to]| to.to_owned()).collect()
        }
        "object_creation_expression" if matches!(text, "new Random()" | "new SplittableRandom()") => {
            vec![text.replace("()", "(42)")]
        }
        "static" | "final" => {
            let line = style.source.lines().nth(node.start_position().row).unwrap_or_default();
            let is_required = line.contains("int MAX_") || line.contains("void main(");
            is_required.then(String::new).into_iter().collect()
        }
        _ if can_be_dropped(node) => vec![if parent.kind().contains("block") { "" } else { ";" }.to_owned()],
        _ => operators(node, parent).iter().map(|operator| operator.to_string()).collect(),
    }
}

fn is_declared_here(name: Node, parent: Node) -> bool {
    parent.kind() != "method_invocation" && parent.child_by_field_name("name") == Some(name)
}

/// A dropped statement takes no comment or loop with it, so the items read from source stay as they were.
fn can_be_dropped(node: Node) -> bool {
    let is_simple = match node.kind() {
        "expression_statement" | "break_statement" => true,
        "return_statement" => node.named_child_count() == 0,
        "if_statement" => node.child_by_field_name("alternative").is_none(),
        _ => false,
    };
    is_simple && !descendants(node).into_iter().any(|inner| is_loop(inner) || inner.kind().ends_with("comment"))
}

fn operators(node: Node, parent: Node) -> &'static [&'static str] {
    let joins_text = || descendants(parent).iter().any(|inner| inner.kind() == "string_literal");
    match (parent.kind(), node.kind()) {
        ("binary_expression", "<") => &["<=", ">"],
        ("binary_expression", ">") => &[">=", "<"],
        ("binary_expression", "<=") => &["<", "=="],
        ("binary_expression", ">=") => &[">", "=="],
        ("binary_expression", "==") => &["!=", ">="],
        ("binary_expression", "!=") => &["==", "<"],
        ("binary_expression", "&&") => &["||"],
        ("binary_expression", "||") => &["&&"],
        ("binary_expression", "+") if !joins_text() => &["-"],
        ("binary_expression", "-") => &["+"],
        ("unary_expression", "-" | "!") => &[""],
        (_, "+=") => &["-=", "="],
        (_, "-=") => &["+="],
        (_, "++") => &["--"],
        (_, "--") => &["++"],
        (_, "true") => &["false"],
        (_, "false") => &["true"],
        _ => &[],
    }
}

/// Other letters, fillers, verdicts and spellings for a literal, which comes with its quotes.
fn reworded(literal: &str) -> Vec<String> {
    let inside = &literal[1..literal.len() - 1];
    let symbols: &[&str] = match inside {
        "T" => &["H", "X"],
        "H" => &["T", "X"],
        "B" => &["T", "H"],
        " " | "." | "~" | "-" | "=" => &["*"],
        _ => &[],
    };
    let mut variants: Vec<String> = symbols.iter().map(|symbol| literal.replace(inside, symbol)).collect();
    if let Some(said) = VERDICTS.iter().find(|verdict| inside.contains(*verdict)) {
        variants.extend(VERDICTS.iter().map(|other| literal.replace(said, other)));
    }
    let letters: Vec<char> = inside.chars().filter(char::is_ascii_alphabetic).collect();
    if let [first, _, _, ..] = letters[..] {
        let other_case = if first.is_lowercase() { first.to_ascii_uppercase() } else { first.to_ascii_lowercase() };
        variants.push(literal.replacen(first, &other_case.to_string(), 1));
        variants.push(literal.replacen('!', "", 1));
        variants.push(literal.replacen(" =", ":", 1));
    }
    variants
}
