//! Edits of source text, written in the layout of the code around them.

use std::ops::Range;

use super::ast::AstNode;
use super::meaning::{ConstantTest, mirrored};
use super::revision::{Edit, Patch};

/// Longer code is cut short in a sentence, which should fit a line of the report.
const LONGEST_QUOTE: usize = 70;

/// Code as it can stand in a sentence.
pub fn one_line(code: &str) -> String {
    let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.chars().count() <= LONGEST_QUOTE {
        return words;
    }
    words.chars().take(LONGEST_QUOTE - "...".len()).chain("...".chars()).collect()
}

/// The inside of a Java string that holds `text`.
pub fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

pub fn println(text: &str) -> String {
    format!("System.out.println(\"{}\");", escaped(text))
}

/// An `if` in braces. As in all new code here, a leading tab stands for one level of indentation.
pub fn if_then(condition: &str, body: &str) -> String {
    format!("if ({condition}) {{\n\t{}\n}}", body.replace('\n', "\n\t"))
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |end| offset + end)
}

pub fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl<'a> AstNode<'a> {
    pub fn splice(self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { file: self.file(), range, text: text.into() }
    }

    pub fn replace(self, text: impl Into<String>) -> Edit {
        self.splice(self.range(), text)
    }

    /// This node's text, with `text` in place of a part of it.
    pub fn text_with(self, part: AstNode, text: &str) -> String {
        [
            &self.source()[self.range().start..part.range().start],
            text,
            &self.source()[part.range().end..self.range().end],
        ]
        .concat()
    }

    /// Puts `text` in place of a part of this node, and quotes the whole node before and after.
    pub fn change_part(self, part: AstNode, text: &str) -> Patch {
        let words = format!("Change {} to {}.", one_line(self.text()), one_line(&self.text_with(part, text)));
        Patch::new(words, [part.replace(text)])
    }

    pub fn prefix(self, text: impl Into<String>) -> Edit {
        self.splice(self.range().start..self.range().start, text)
    }

    pub fn suffix(self, text: impl Into<String>) -> Edit {
        self.splice(self.range().end..self.range().end, text)
    }

    fn indentation(self) -> &'a str {
        indentation(self.source(), self.range().start)
    }

    fn starts_line(self) -> bool {
        line_start(self.source(), self.range().start) + self.indentation().len() == self.range().start
    }

    /// Whether at most a comment follows on its last line.
    fn ends_line(self) -> bool {
        let rest = self.source()[self.range().end..line_end(self.source(), self.range().end)].trim();
        rest.is_empty() || rest.starts_with("//")
    }

    /// One level of the student's indentation.
    fn level(self) -> &'a str {
        let step = |statement: AstNode<'a>| statement.indentation().strip_prefix(statement.parent()?.indentation());
        let in_bodies = self.code.routines().filter_map(|routine| routine.get("body")?.child());
        in_bodies.filter_map(step).find(|step| !step.is_empty()).unwrap_or("    ")
    }

    /// Indents the later lines of new code as this node is indented.
    pub fn laid_out(self, code: &str) -> String {
        let line = |line: &str| {
            let text = line.trim_start_matches('\t');
            self.level().repeat(line.len() - text.len()) + text
        };
        code.lines().map(line).collect::<Vec<_>>().join(&format!("\n{}", self.indentation()))
    }

    /// The text of a statement without the indentation of its place, so that it can be written elsewhere.
    pub fn unindented(self) -> String {
        let line = |line: &'a str| line.strip_prefix(self.indentation()).unwrap_or(line);
        self.text().lines().map(line).collect::<Vec<_>>().join("\n")
    }

    fn stands_in_block(self) -> bool {
        self.parent().is_some_and(AstNode::is_block)
    }

    pub fn insert_before(self, code: &str) -> Edit {
        if !self.stands_in_block() {
            return self.replace(format!("{{ {} {} }}", on_one_line(code), self.text()));
        } else if !self.starts_line() {
            return self.prefix(on_one_line(code) + " ");
        }
        // A comment above a statement belongs to it.
        let earlier: Vec<AstNode> =
            self.parent().into_iter().flat_map(AstNode::pieces).take_while(|at| *at != self).collect();
        let comments = earlier.into_iter().rev().take_while(|piece| piece.is_comment() && piece.starts_line());
        comments.last().unwrap_or(self).prefix(format!("{}\n{}", self.laid_out(code), self.indentation()))
    }

    pub fn insert_after(self, code: &str) -> Edit {
        if !self.stands_in_block() {
            self.replace(format!("{{ {} {} }}", self.text(), on_one_line(code)))
        } else if self.ends_line() && self.starts_line() {
            let end = line_end(self.source(), self.range().end);
            self.splice(end..end, format!("\n{}{}", self.indentation(), self.laid_out(code)))
        } else {
            self.suffix(format!(" {}", on_one_line(code)))
        }
    }

    /// Adds code at the end of a block, but before a statement that leaves it.
    pub fn append(self, code: &str) -> Edit {
        match self.statements().last() {
            Some(last) if last.leaves() && !last.is("if_statement") => last.insert_before(code),
            Some(last) => last.insert_after(code),
            None => {
                let end = self.range().start + self.text()[..self.text().len() - 1].trim_end().len();
                let inside = self.laid_out(&format!("\n{code}").replace('\n', "\n\t"));
                self.splice(end..self.range().end, format!("{inside}\n{}}}", self.indentation()))
            }
        }
    }

    /// Takes a statement out, with its line if nothing else is there. Comments stay.
    pub fn remove(self) -> Edit {
        let (source, Range { start, end }) = (self.source(), self.range());
        let rest = &source[end..line_end(source, end)];
        if !self.stands_in_block() && self.is_statement() {
            self.replace("{ }")
        } else if self.starts_line() && rest.trim().is_empty() {
            self.splice(line_start(source, start)..(end + rest.len() + 1).min(source.len()), "")
        } else {
            self.splice(start..end + rest.len() - rest.trim_start().len(), "")
        }
    }

    /// The text in brackets, unless it binds at least as tightly as a sum.
    pub fn as_term(self) -> String {
        let is_sum = matches!(self.word("operator"), "+" | "-" | "*" | "/" | "%");
        let loose = matches!(self.kind(), "binary_expression" | "ternary_expression" | "assignment_expression");
        if loose && !is_sum { format!("({})", self.text()) } else { self.text().to_owned() }
    }

    /// The shortest way to write this expression plus `amount`.
    pub fn plus(self, amount: i64) -> String {
        let literal = |node: AstNode| node.number().filter(|_| node.all("identifier").next().is_none());
        let (base, had) = match (self.sides(), self.get("left")) {
            _ if let Some(value) = literal(self) => return value.saturating_add(amount).to_string(),
            (Some((_, "+", right)), Some(left)) if let Some(value) = literal(right) => (left, value),
            (Some((_, "-", right)), Some(left)) if let Some(value) = literal(right) => (left, -value),
            (Some((left, "+", right)), _) if let Some(value) = literal(left) => (right, value),
            _ => (self, 0),
        };
        match had.saturating_add(amount) {
            0 => base.text().to_owned(),
            sum => format!("{} {} {}", base.as_term(), if sum > 0 { '+' } else { '-' }, sum.unsigned_abs()),
        }
    }

    /// Adds `amount` to an expression where it stands.
    pub fn shift(self, amount: i64) -> Edit {
        let text = self.plus(amount);
        let binds_tighter = self.parent().is_some_and(|parent| match parent.kind() {
            "binary_expression" => {
                !parent.is_comparison() && (self.role() == "right" || parent.word("operator") != "+")
            }
            kind => matches!(kind, "unary_expression" | "cast_expression"),
        });
        let is_sum = text.contains(' ') && text != self.text();
        self.replace(if binds_tighter && is_sum { format!("({text})") } else { text })
    }
}

fn on_one_line(code: &str) -> String {
    code.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

impl ConstantTest<'_> {
    /// `operator` is read with the constant on the right.
    pub fn with_operator(&self, operator: &str) -> Edit {
        let turned = self.node.get("left").is_some_and(|left| left.contains(self.bound));
        self.node.get("operator").unwrap_or(self.node).replace(if turned { mirrored(operator) } else { operator })
    }

    /// Moves the threshold, by the operator if that is enough.
    pub fn shift(&self, amount: i64) -> Edit {
        match (self.operator, amount) {
            (">", -1) => self.with_operator(">="),
            ("<=", -1) => self.with_operator("<"),
            (">=", 1) => self.with_operator(">"),
            ("<", 1) => self.with_operator("<="),
            _ => self.bound.shift(amount),
        }
    }
}
