//! A program's syntax trees, in a form that is cheap to walk up, down and across files.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::{Language, Tree};

use crate::core::Place;
use crate::core::SourceFile;
use crate::core::report::Finding;
use crate::engine::source::parse_as_it_is;

/// Past these, no edits are looked for: the searches recurse, and some compare every node with every other.
const DEEPEST: usize = 150;
pub const MOST_BYTES: usize = 64 * 1024;

static JAVA: LazyLock<Language> = LazyLock::new(|| tree_sitter_java_orchard::LANGUAGE.into());

pub struct Ast {
    pub files: Vec<SourceFile>,
    /// In source order, so that a node's descendants follow it.
    nodes: Vec<NodeData>,
}

struct NodeData {
    kind: &'static str,
    field: &'static str,
    named: bool,
    file: usize,
    range: Range<usize>,
    line: u32,
    parent: Option<usize>,
    /// The first node that is not below this one.
    after: usize,
    /// The declaration of a variable or the method of a call, once it has been looked up.
    referent: OnceCell<Option<usize>>,
    /// The only value that a declarator's variable is ever given, once it has been looked up.
    fixed_value: OnceCell<Option<usize>>,
}

#[derive(Clone, Copy)]
pub struct AstNode<'a> {
    pub code: &'a Ast,
    id: usize,
}

impl Ast {
    /// `None` for a program with a syntax error, or one past the limits.
    pub fn parse(files: Vec<SourceFile>) -> Option<Ast> {
        if files.iter().map(|file| file.text.len()).sum::<usize>() > MOST_BYTES {
            return None;
        }
        let mut nodes = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let tree = parse_as_it_is(&file.text).filter(|tree| !tree.root_node().has_error())?;
            flatten(&tree, index, &mut nodes)?;
        }
        Some(Ast { files, nodes })
    }

    pub fn nodes(&self) -> impl Iterator<Item = AstNode<'_>> + Clone {
        (0..self.nodes.len()).filter(|id| self.nodes[*id].named).map(|id| AstNode { code: self, id })
    }

    pub fn all(&self, kind: &'static str) -> impl Iterator<Item = AstNode<'_>> + Clone {
        self.nodes().filter(move |node| node.is(kind))
    }

    /// The nodes that start on the line where a finding's fault showed, the outermost first.
    pub fn at(&self, finding: &Finding) -> Vec<AstNode<'_>> {
        let here = |node: &AstNode| {
            finding
                .values
                .near
                .as_ref()
                .is_some_and(|near| node.line() == near.line && near.file == self.files[node.file()].name)
        };
        self.nodes().filter(here).filter(|node| node.parent().is_some() && !node.is_comment()).collect()
    }

    /// The method or constructor in which a finding lies.
    pub fn routine_at(&self, finding: &Finding) -> Option<AstNode<'_>> {
        self.at(finding).into_iter().find_map(AstNode::routine)
    }
}

fn flatten(tree: &Tree, file: usize, nodes: &mut Vec<NodeData>) -> Option<()> {
    let mut cursor = tree.walk();
    let mut open: Vec<usize> = Vec::new();
    loop {
        let node = cursor.node();
        nodes.push(NodeData {
            kind: JAVA.node_kind_for_id(node.kind_id())?,
            field: cursor.field_id().and_then(|id| JAVA.field_name_for_id(id.get())).unwrap_or_default(),
            named: node.is_named(),
            file,
            range: node.byte_range(),
            line: node.start_position().row as u32 + 1,
            parent: open.last().copied(),
            after: nodes.len() + 1,
            referent: OnceCell::new(),
            fixed_value: OnceCell::new(),
        });
        if cursor.goto_first_child() {
            open.push(nodes.len() - 1);
            if open.len() > DEEPEST {
                return None;
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(closed) = open.pop() else { return Some(()) };
            cursor.goto_parent();
            nodes[closed].after = nodes.len();
        }
    }
}

impl PartialEq for AstNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> AstNode<'a> {
    fn data(self) -> &'a NodeData {
        &self.code.nodes[self.id]
    }

    fn other(self, id: usize) -> AstNode<'a> {
        AstNode { id, ..self }
    }

    /// Calls `find` only the first time, because it may search the whole program.
    pub fn cached_referent(self, find: impl FnOnce() -> Option<AstNode<'a>>) -> Option<AstNode<'a>> {
        self.data().referent.get_or_init(|| find().map(|found| found.id)).map(|id| self.other(id))
    }

    pub fn cached_fixed_value(self, find: impl FnOnce() -> Option<AstNode<'a>>) -> Option<AstNode<'a>> {
        self.data().fixed_value.get_or_init(|| find().map(|found| found.id)).map(|id| self.other(id))
    }

    pub fn kind(self) -> &'static str {
        self.data().kind
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// The name of the field that this node fills in its parent.
    pub fn role(self) -> &'static str {
        self.data().field
    }

    pub fn file(self) -> usize {
        self.data().file
    }

    pub fn range(self) -> Range<usize> {
        self.data().range.clone()
    }

    pub fn line(self) -> u32 {
        self.data().line
    }

    pub fn spans(self, place: &Place) -> bool {
        let last = self.line() + self.text().matches('\n').count() as u32;
        self.code.files[self.file()].name == place.file && (self.line()..=last).contains(&place.line)
    }

    pub fn place(self) -> Place {
        Place { file: self.code.files[self.file()].name.clone(), line: self.line() }
    }

    /// The whole text of the node's file.
    pub fn source(self) -> &'a str {
        &self.code.files[self.file()].text
    }

    pub fn text(self) -> &'a str {
        &self.source()[self.range()]
    }

    pub fn parent(self) -> Option<AstNode<'a>> {
        self.data().parent.map(|id| self.other(id))
    }

    /// This node, and then those that hold it.
    pub fn upwards(self) -> impl Iterator<Item = AstNode<'a>> + Clone {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// The children, with keywords, punctuation and comments.
    pub fn pieces(self) -> impl Iterator<Item = AstNode<'a>> + Clone {
        let end = self.data().after;
        let within = move |id: usize| (id < end).then(|| self.other(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.data().after))
    }

    pub fn children(self) -> impl Iterator<Item = AstNode<'a>> + Clone {
        self.pieces().filter(|child| child.data().named && !child.is_comment())
    }

    pub fn child(self) -> Option<AstNode<'a>> {
        self.children().next()
    }

    pub fn get(self, field: &str) -> Option<AstNode<'a>> {
        self.pieces().find(|child| child.role() == field)
    }

    /// The text of a field, or nothing.
    pub fn word(self, field: &str) -> &'a str {
        self.get(field).map_or("", AstNode::text)
    }

    /// This node and every named one below it.
    pub fn downwards(self) -> impl Iterator<Item = AstNode<'a>> + Clone {
        (self.id..self.data().after).map(move |id| self.other(id)).filter(|node| node.data().named)
    }

    pub fn all(self, kind: &'static str) -> impl Iterator<Item = AstNode<'a>> + Clone {
        self.downwards().filter(move |node| node.is(kind))
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: AstNode) -> bool {
        (self.id..self.data().after).contains(&other.id)
    }

    pub fn precedes(self, other: AstNode) -> bool {
        self.data().after <= other.id
    }

    /// The later children of the same parent.
    pub fn following(self) -> impl Iterator<Item = AstNode<'a>> {
        self.parent().into_iter().flat_map(AstNode::children).filter(move |sibling| sibling.id > self.id)
    }

    pub fn previous(self) -> Option<AstNode<'a>> {
        self.parent()?.children().take_while(|sibling| sibling.id < self.id).last()
    }

    /// The expression without the brackets around it.
    pub fn bare(self) -> AstNode<'a> {
        match self.child() {
            Some(inner) if self.is("parenthesized_expression") => inner.bare(),
            _ => self,
        }
    }

    /// The operator and both sides of a binary expression or an assignment.
    pub fn sides(self) -> Option<(AstNode<'a>, &'a str, AstNode<'a>)> {
        Some((self.get("left")?.bare(), self.get("operator")?.text(), self.get("right")?.bare()))
    }

    /// The operands of a chain of one operator, such as `a && b && c`.
    pub fn terms(self, operator: &str) -> Vec<AstNode<'a>> {
        match self.bare().sides() {
            Some((left, found, right)) if found == operator => [left.terms(operator), right.terms(operator)].concat(),
            _ => vec![self.bare()],
        }
    }

    pub fn arguments(self) -> Vec<AstNode<'a>> {
        self.get("arguments").into_iter().flat_map(AstNode::children).collect()
    }

    pub fn parameters(self) -> Vec<AstNode<'a>> {
        self.get("parameters").into_iter().flat_map(AstNode::children).collect()
    }

    pub fn condition(self) -> Option<AstNode<'a>> {
        self.get("condition").map(AstNode::bare)
    }

    /// The statements of a block or of a case, or else this one statement.
    pub fn statements(self) -> Vec<AstNode<'a>> {
        if self.is_block() { self.children().filter(|child| !child.is("switch_label")).collect() } else { vec![self] }
    }

    /// The innermost statement that holds this node.
    pub fn statement(self) -> Option<AstNode<'a>> {
        self.upwards().find(|node| node.is_statement())
    }

    pub fn routine(self) -> Option<AstNode<'a>> {
        self.upwards().find(|node| node.is_routine())
    }

    pub fn class(self) -> Option<AstNode<'a>> {
        self.upwards().find(|node| matches!(node.kind(), "class_declaration" | "enum_declaration"))
    }

    pub fn has_modifier(self, modifier: &str) -> bool {
        let modifiers = self.children().filter(|child| child.is("modifiers"));
        modifiers.flat_map(AstNode::pieces).any(|found| found.text() == modifier)
    }

    pub fn is_comment(self) -> bool {
        matches!(self.kind(), "line_comment" | "block_comment")
    }

    pub fn is_routine(self) -> bool {
        matches!(self.kind(), "method_declaration" | "constructor_declaration")
    }

    pub fn is_loop(self) -> bool {
        matches!(self.kind(), "while_statement" | "do_statement" | "for_statement" | "enhanced_for_statement")
    }

    pub fn is_block(self) -> bool {
        matches!(self.kind(), "block" | "constructor_body" | "switch_block_statement_group")
    }

    pub fn is_statement(self) -> bool {
        let in_block = self.parent().is_some_and(AstNode::is_block);
        self.kind().ends_with("_statement")
            || (in_block && matches!(self.kind(), "local_variable_declaration" | "switch_expression"))
    }

    pub fn is_comparison(self) -> bool {
        self.is("binary_expression") && matches!(self.word("operator"), "<" | "<=" | ">" | ">=" | "==" | "!=")
    }

    pub fn is_text(self) -> bool {
        matches!(self.kind(), "string_literal" | "character_literal")
    }

    /// Whether the next statement cannot be reached from this one.
    pub fn leaves(self) -> bool {
        match self.kind() {
            "break_statement" | "continue_statement" | "return_statement" | "throw_statement" | "yield_statement" => {
                true
            }
            _ if self.is_block() => self.statements().last().is_some_and(|last| last.leaves()),
            "if_statement" => {
                ["consequence", "alternative"].iter().all(|way| self.get(way).is_some_and(AstNode::leaves))
            }
            _ => self.text().starts_with("System.exit"),
        }
    }
}
