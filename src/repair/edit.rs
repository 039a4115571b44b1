//! Edits of source text, written in the layout of the code around them.

use std::ops::Range;

use similar::{DiffTag, TextDiff};

use super::code::Node;
use super::meaning::{Test, mirrored};
use crate::core::SourceFile;

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub file: usize,
    pub range: Range<usize>,
    pub text: String,
}

/// Edits that are tried together.
#[derive(Debug, Clone)]
pub struct Patch {
    /// What they do, in a sentence.
    pub words: String,
    pub edits: Vec<Edit>,
}

/// A changed program.
#[derive(Debug, Clone)]
pub struct Draft {
    pub files: Vec<SourceFile>,
    pub words: Vec<String>,
}

impl Patch {
    pub fn new(words: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Patch {
        Patch { words: words.into(), edits: edits.into_iter().collect() }
    }

    /// Replaces one piece of code, and says so.
    pub fn change(node: Node, text: impl Into<String>) -> Patch {
        let text = text.into();
        Patch::new(format!("Change {} to {text}.", one_line(node.text())), [node.replace(text)])
    }

    /// The edits in the order of the text. Of two that overlap, only the first is kept.
    fn ordered(&self, file: usize) -> Vec<&Edit> {
        let mut edits: Vec<&Edit> = self.edits.iter().filter(|edit| edit.file == file).collect();
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        edits.dedup_by(|later, kept| later == kept || later.range.start < kept.range.end);
        edits
    }

    pub fn apply(&self, files: &[SourceFile]) -> Vec<SourceFile> {
        let mut files = files.to_vec();
        for (index, file) in files.iter_mut().enumerate() {
            self.ordered(index).iter().rev().for_each(|edit| file.text.replace_range(edit.range.clone(), &edit.text));
        }
        files
    }

    /// Where the text at `offset` lies afterwards.
    pub fn moved(&self, file: usize, offset: usize) -> usize {
        let before = self.ordered(file).into_iter().filter(|edit| edit.range.end <= offset);
        before.fold(offset, |offset, edit| offset + edit.text.len() - edit.range.len())
    }
}

impl Draft {
    pub fn of(files: &[SourceFile]) -> Draft {
        Draft { files: files.to_vec(), words: Vec::new() }
    }

    pub fn patched(&self, patch: &Patch) -> Draft {
        self.then(Draft { files: patch.apply(&self.files), words: vec![patch.words.clone()] })
    }

    /// This change, followed by one that was made to its result.
    pub fn then(&self, next: Draft) -> Draft {
        let mut words = self.words.clone();
        words.extend(next.words.into_iter().filter(|sentence| !self.words.contains(sentence)));
        Draft { files: next.files, words }
    }
}

pub fn unified_diff(old: &[SourceFile], new: &[SourceFile]) -> String {
    let diff = |(old, new): (&SourceFile, &SourceFile)| {
        let [from, to] = ["a", "b"].map(|side| format!("{side}/{}", old.saved_as));
        TextDiff::from_lines(&old.text, &new.text).unified_diff().context_radius(2).header(&from, &to).to_string()
    };
    old.iter().zip(new).map(diff).collect()
}

/// The line of `old` that became `line` of `new`, or the one before which it was added. Both count from 1.
pub fn line_before(old: &str, new: &str, line: u32) -> u32 {
    let index = (line as usize).saturating_sub(1);
    let diff = TextDiff::from_lines(old, new);
    let found = diff.ops().iter().map(|op| op.as_tag_tuple()).find(|(_, _, new)| new.contains(&index));
    let index = match found {
        Some((DiffTag::Insert, old, _)) => old.start,
        Some((_, old, new)) => (old.start + index - new.start).min(old.end - 1),
        None => index,
    };
    (index + 1).min(old.lines().count().max(1)) as u32
}

/// Code as it can stand in a sentence.
pub fn one_line(code: &str) -> String {
    let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.chars().count() > 70 { words.chars().take(67).chain("...".chars()).collect() } else { words }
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

impl<'a> Node<'a> {
    pub fn splice(self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { file: self.file(), range, text: text.into() }
    }

    pub fn replace(self, text: impl Into<String>) -> Edit {
        self.splice(self.range(), text)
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
        let step = |statement: Node<'a>| statement.indentation().strip_prefix(statement.parent()?.indentation());
        let in_bodies = self.code.routines().filter_map(|routine| routine.get("body")?.child());
        in_bodies.filter_map(step).find(|step| !step.is_empty()).unwrap_or("    ")
    }

    /// New code as it would continue from this node's start.
    pub fn laid_out(self, code: &str) -> String {
        let line = |line: &str| {
            let text = line.trim_start_matches('\t');
            self.level().repeat(line.len() - text.len()) + text
        };
        code.lines().map(line).collect::<Vec<_>>().join(&format!("\n{}", self.indentation()))
    }

    /// The text of a statement as new code, free of the indentation where it stands.
    pub fn lifted(self) -> String {
        let line = |line: &'a str| line.strip_prefix(self.indentation()).unwrap_or(line);
        self.text().lines().map(line).collect::<Vec<_>>().join("\n")
    }

    fn stands_in_block(self) -> bool {
        self.parent().is_some_and(Node::is_block)
    }

    pub fn insert_before(self, code: &str) -> Edit {
        if !self.stands_in_block() {
            return self.replace(format!("{{ {} {} }}", on_one_line(code), self.text()));
        } else if !self.starts_line() {
            return self.prefix(on_one_line(code) + " ");
        }
        // A comment above a statement belongs to it.
        let earlier: Vec<Node> =
            self.parent().into_iter().flat_map(Node::pieces).take_while(|at| *at != self).collect();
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
        let literal = |node: Node| node.number().filter(|_| node.all("identifier").next().is_none());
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

impl Test<'_> {
    /// `operator` is read with the constant on the right.
    pub fn with_operator(&self, operator: &str) -> Edit {
        let turned = self.node.get("left").is_some_and(|left| left.holds(self.bound));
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
