//! Gathers a file's facts in one walk over its tree.

use tree_sitter::Node;

use super::constants::Expression;
use super::model::{ClassFacts, Construct, Doc, FileFacts, MethodFacts, Modifiers, VariableFacts};
use super::tree::{self, is_class, is_comment, is_routine, parts, text_of};
use super::{comments, constants};
use crate::core::Place;

struct FactsReader<'a> {
    file: &'a str,
    text: &'a str,
    facts: FileFacts,
    /// The classes around the node, each with the offset of its end.
    around: Vec<(usize, usize)>,
    /// Where the outermost body around the node ends.
    body_end: usize,
    /// The best of the comments since the last token.
    doc: Doc,
    /// What the file's opening comments leave to its classes.
    file_doc: Doc,
}

impl FileFacts {
    /// `file` is the name that places carry, and that a compact source file's class takes.
    pub fn read(file: &str, text: &str) -> FileFacts {
        let Some(parsed) = tree::parse(text) else {
            return FileFacts { has_syntax_errors: true, ..FileFacts::default() };
        };
        let facts = FileFacts { has_syntax_errors: parsed.has_errors, ..FileFacts::default() };
        let (doc, file_doc) = (Doc::Nothing, Doc::Nothing);
        let mut reader =
            FactsReader { file, text: &parsed.text, facts, around: Vec::new(), body_end: 0, doc, file_doc };
        tree::walk(&parsed.tree, |node, ancestors| reader.visit(node, ancestors));
        reader.facts
    }
}

impl<'a> FactsReader<'a> {
    fn visit(&mut self, node: Node, ancestors: &[Node]) {
        while self.around.pop_if(|(_, end)| *end <= node.start_byte()).is_some() {}
        let Some(&parent) = ancestors.last() else { return self.implicit_class(node) };
        if self.doc == Doc::Real && matches!(node.kind(), "package_declaration" | "import_declaration") {
            self.file_doc = Doc::AboveImports;
        }
        match node.kind() {
            _ if is_comment(node) => return self.comment(node),
            _ if is_class(node) => self.class(node),
            _ if is_routine(node) => self.routine(node, parent),
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => self.variables(node, parent),
            "assignment_expression" => self.assignment(node),
            "block" | "constructor_body" => self.body_end = self.body_end.max(node.end_byte()),
            "package_declaration" => self.facts.package = Some((self.dotted_name(node), self.place(node))),
            "import_declaration" => self.facts.imports.push(self.dotted_name(node)),
            "string_literal" => self.facts.strings.push((constants::unescape(self.text(node)), self.place(node))),
            _ if node.child_count() == 0 && !node.is_missing() => self.token(node, ancestors),
            _ => {}
        }
        if node.child_count() == 0 && !node.is_missing() {
            self.doc = Doc::Nothing;
        }
    }

    fn token(&mut self, node: Node, ancestors: &[Node]) {
        let parent = ancestors[ancestors.len() - 1];
        let word = self.text(node);
        // The keyword decides, not its statement, which a syntax error may have torn apart.
        let construct = match (word, parent.kind()) {
            (_, "string_literal") => return,
            ("while", "do_statement") => return,
            ("while", _) => Construct::While,
            ("do", _) => Construct::DoWhile,
            ("for", "enhanced_for_statement") => Construct::ForEach,
            ("for", _) => Construct::For,
            ("switch", "switch_expression") if gives_value(ancestors) => Construct::SwitchExpression,
            ("switch", _) => Construct::Switch,
            _ if matches!(node.kind(), "identifier" | "type_identifier") => return self.mention(node, parent),
            _ => return,
        };
        self.facts.constructs.push((construct, self.place(node)));
    }

    fn mention(&mut self, node: Node, parent: Node) {
        let word = self.text(node);
        let qualifies = self.text[node.end_byte()..].trim_start().starts_with(['.', ':']);
        let used_as_type = matches!(
            parent.kind(),
            "scoped_identifier" | "marker_annotation" | "annotation" | "record_pattern" | "ERROR"
        );
        if node.kind() == "type_identifier" || qualifies || used_as_type {
            self.facts.type_mentions.insert(word.to_owned());
        }
        self.facts.mentions.insert(word.to_owned());
    }

    fn comment(&mut self, node: Node) {
        let comment = self.text(node);
        if !self.trails_a_statement(node) {
            self.doc = self.doc.max(comments::as_doc(comment));
        }
        if node.start_byte() < self.body_end {
            if comments::says_something(comment) {
                self.facts.step_comments.push(self.place(node));
            } else {
                self.facts.idle_comments += 1;
            }
        }
    }

    /// Such a comment is about its own line, not about the declaration below.
    fn trails_a_statement(&self, comment: Node) -> bool {
        let before = self.text[..comment.start_byte()].trim_end_matches([' ', '\t']);
        let after = self.text[comment.end_byte()..].trim_start_matches([' ', '\t']);
        before.ends_with(';') && after.starts_with(['\r', '\n']) && !self.text(comment).contains('\n')
    }

    fn implicit_class(&mut self, root: Node) {
        if let Some(method) = parts(root).into_iter().find(|part| part.kind() == "method_declaration") {
            let name = self.file.strip_suffix(".java").unwrap_or(self.file);
            let class = ClassFacts { implicit: true, ..self.new_class(name, method) };
            self.around.push((0, usize::MAX));
            self.facts.classes.push(class);
        }
    }

    fn class(&mut self, node: Node) {
        let Some(name) = node.child_by_field_name("name").filter(|name| !name.is_missing()) else { return };
        let class = ClassFacts {
            modifiers: self.modifiers(node),
            doc: self.doc_of(node).max(self.file_doc),
            ..self.new_class(self.text(name), name)
        };
        self.around.push((self.facts.classes.len(), node.end_byte()));
        self.facts.classes.push(class);
    }

    fn new_class(&self, name: &str, at: Node) -> ClassFacts {
        ClassFacts {
            name: name.to_owned(),
            place: self.place(at),
            modifiers: Modifiers::default(),
            doc: Doc::Nothing,
            top_level: self.around.is_empty(),
            implicit: false,
            methods: Vec::new(),
            constructors: Vec::new(),
            variables: Vec::new(),
            assignments: Vec::new(),
        }
    }

    fn routine(&mut self, node: Node, parent: Node) {
        let Some(name) = node.child_by_field_name("name") else { return };
        let parameters = node.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let body = node.child_by_field_name("body");
        if body.is_none() && parent.kind() == "interface_body" {
            return;
        }
        let routine = MethodFacts {
            name: self.text(name).to_owned(),
            place: self.place(name),
            modifiers: self.modifiers(node),
            doc: self.doc_of(node).max(self.doc_below_header(node)),
            returns: self.field(node, "type").to_owned(),
            parameters: parameters
                .into_iter()
                .filter(|part| !part.is_error())
                .map(|part| self.parameter_type(part))
                .collect(),
            has_statements: body.is_some_and(|body| !parts(body).is_empty()),
        };
        if let Some(class) = self.innermost_class() {
            // A method that lacks its return type parses as a constructor of another name.
            let constructs = routine.returns.is_empty() && super::near_name(&class.name, &routine.name);
            if constructs { &mut class.constructors } else { &mut class.methods }.push(routine);
        }
    }

    fn parameter_type(&self, parameter: Node) -> String {
        let dimensions =
            if parameter.kind() == "spread_parameter" { "[]" } else { self.field(parameter, "dimensions") };
        [self.field(parameter, "type"), dimensions].concat().split_whitespace().collect()
    }

    fn variables(&mut self, node: Node, parent: Node) {
        let mut modifiers = self.modifiers(node);
        if node.kind() == "constant_declaration" {
            modifiers = Modifiers { is_public: true, is_static: true, is_final: true, ..modifiers };
        }
        // A compact source file's fields parse as locals of the file.
        let local = node.kind() == "local_variable_declaration" && parent.kind() != "program" && !modifiers.is_static;
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            let Some(name) = declarator.child_by_field_name("name") else { continue };
            let value = declarator.child_by_field_name("value").map(|value| Expression::read(value, self.text));
            let variable =
                VariableFacts { name: self.text(name).to_owned(), place: self.place(name), modifiers, local, value };
            if let Some(class) = self.innermost_class() {
                class.variables.push(variable);
            }
        }
    }

    fn assignment(&mut self, node: Node) {
        let (Some(left), Some(right)) = (node.child_by_field_name("left"), node.child_by_field_name("right")) else {
            return;
        };
        let name = left.child_by_field_name("field").unwrap_or(left);
        if name.kind() == "identifier" && self.field(node, "operator") == "=" {
            let assignment = (self.text(name).to_owned(), Expression::read(right, self.text));
            if let Some(class) = self.innermost_class() {
                class.assignments.push(assignment);
            }
        }
    }

    fn innermost_class(&mut self) -> Option<&mut ClassFacts> {
        self.around.last().map(|(index, _)| &mut self.facts.classes[*index])
    }

    fn modifiers(&self, declaration: Node) -> Modifiers {
        let list =
            parts(declaration).into_iter().find(|part| part.kind() == "modifiers").map(parts).unwrap_or_default();
        let has = |word: &str| list.iter().any(|modifier| self.text(*modifier) == word);
        Modifiers {
            is_public: has("public"),
            is_private: has("private"),
            is_static: has("static"),
            is_final: has("final"),
        }
    }

    /// Javadoc may stand above a declaration's annotations or below them.
    fn doc_of(&self, declaration: Node) -> Doc {
        let name = declaration.child_by_field_name("name").map_or(0, |name| name.start_byte());
        let mut header: Vec<Node> =
            declaration.children(&mut declaration.walk()).take_while(|part| part.start_byte() < name).collect();
        if let Some(modifiers) = header.first().copied() {
            header.extend(modifiers.children(&mut modifiers.walk()));
        }
        header
            .into_iter()
            .filter(|part| is_comment(*part))
            .map(|part| comments::as_doc(self.text(part)))
            .fold(self.doc, Doc::max)
    }

    /// Those who know Python put it where a docstring goes: before the opening brace, or straight after.
    fn doc_below_header(&self, routine: Node) -> Doc {
        let Some(body) = routine.child_by_field_name("body") else { return Doc::Nothing };
        let is_doc = |part: Node| is_comment(part) && comments::as_doc(self.text(part)) == Doc::Real;
        let misplaced = [body.prev_sibling(), body.named_child(0)].into_iter().flatten().any(is_doc);
        if misplaced { Doc::BelowHeader } else { Doc::Nothing }
    }

    fn dotted_name(&self, declaration: Node) -> String {
        let names = parts(declaration)
            .into_iter()
            .filter(|part| part.kind().ends_with("identifier") || part.kind() == "asterisk");
        names.map(|part| self.text(part)).collect::<Vec<_>>().join(".").split_whitespace().collect()
    }

    fn field(&self, node: Node, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.text)
    }

    fn place(&self, node: Node) -> Place {
        Place { file: self.file.to_owned(), line: node.start_position().row as u32 + 1 }
    }
}

/// The grammar calls every switch an expression; one whose value is used stands inside another.
fn gives_value(ancestors: &[Node]) -> bool {
    let [.., user, _switch] = ancestors else { return false };
    let kind = user.kind();
    kind.ends_with("_expression")
        || matches!(
            kind,
            "variable_declarator" | "argument_list" | "return_statement" | "yield_statement" | "array_initializer"
        )
}
