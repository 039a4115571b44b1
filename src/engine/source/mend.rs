//! Puts back the braces, brackets, quotes and semicolons that a file lacks, so that it parses to the tree that
//! its author meant. Left alone, the parser lets one lost brace swallow every member after it.
//! Only the parser sees the result; the compiler gets the student's own text.

use super::tokens::{JavaToken, TokenKind, tokens};

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Class,
    Block,
    /// The bracket of a method's parameters.
    Parameters,
    /// The bracket after `if`, `while` or the like.
    Condition,
    /// The bracket after `for` or `try`, which may hold semicolons.
    Clauses,
    Bracket,
}

struct Mender<'a> {
    text: &'a str,
    tokens: Vec<JavaToken<'a>>,
    /// The token being looked at, and the first one of its statement.
    at: usize,
    statement: usize,
    open: Vec<Open>,
    /// What the last token closed.
    closed: Option<Open>,
    /// How many more closing braces the file has than opening ones.
    surplus: isize,
    mended: String,
    copied: usize,
}

const MODIFIERS: [&str; 7] = ["public", "private", "protected", "static", "final", "abstract", "synchronized"];
const CAPITALISED: [&str; 8] = ["Public", "Private", "Static", "Final", "Class", "While", "For", "Switch"];
const PRIMITIVES: [&str; 8] = ["int", "long", "short", "byte", "char", "boolean", "double", "float"];
/// Keeps the looks backwards and forwards from taking quadratic time.
const SIGHT: usize = 64;

/// Every token and comment stays on its line.
pub fn mend(text: &str) -> String {
    let text = &retyped(text);
    let tokens: Vec<JavaToken> = tokens(text).filter(|token| token.kind != TokenKind::Comment).collect();
    let count = |brace: &str| tokens.iter().filter(|token| token.text == brace).count() as isize;
    let surplus = count("}") - count("{");
    let mut mender = Mender {
        text,
        tokens,
        at: 0,
        statement: 0,
        open: Vec::new(),
        closed: None,
        surplus,
        mended: String::new(),
        copied: 0,
    };
    while mender.at < mender.tokens.len() {
        mender.end_what_came_before();
        mender.take_token();
        mender.at += 1;
    }
    mender.close_until(|_| false);
    mender.mended + &text[mender.copied..]
}

/// Undoes what word processors and web pages do to code: spaces that Java does not know, and capitals on keywords.
fn retyped(text: &str) -> String {
    let odd_space = |letter: char| !letter.is_ascii() && (letter.is_whitespace() || letter == '\u{200b}');
    let text = text.replace(odd_space, " ");
    let mut retyped = text.clone();
    for token in tokens(&text).filter(|token| CAPITALISED.contains(&token.text)) {
        retyped[token.start..token.end()].make_ascii_lowercase();
    }
    retyped
}

impl<'a> Mender<'a> {
    fn word(&self, offset: isize) -> &'a str {
        self.token(offset).map_or("", |token| token.text)
    }

    fn token(&self, offset: isize) -> Option<JavaToken<'a>> {
        self.tokens.get(self.at.checked_add_signed(offset)?).copied()
    }

    fn is(&self, offset: isize, kind: TokenKind) -> bool {
        self.token(offset).is_some_and(|token| token.kind == kind)
    }

    fn statement_has(&self, words: &[&str]) -> bool {
        let so_far = &self.tokens[self.statement.min(self.at)..self.at];
        so_far.iter().take(SIGHT).any(|token| words.contains(&token.text))
    }

    fn in_class_header(&self) -> bool {
        let so_far = &self.tokens[self.statement.min(self.at)..self.at];
        let declares = |pair: &[JavaToken]| {
            ["class", "interface", "enum", "record"].contains(&pair[0].text) && pair[1].kind == TokenKind::Name
        };
        so_far.windows(2).take(SIGHT).any(declares)
    }

    fn among_members(&self) -> bool {
        matches!(self.open.last(), None | Some(Open::Class))
    }

    fn starts_line(&self) -> bool {
        self.token(-1).is_some_and(|last| self.text[last.end()..self.tokens[self.at].start].contains('\n'))
    }

    /// Whether the token can only begin a member of a class.
    fn starts_member(&self, offset: isize) -> bool {
        let is_type = self.is(offset, TokenKind::Name) || PRIMITIVES.contains(&self.word(offset));
        let method = is_type && self.is(offset + 1, TokenKind::Name) && self.word(offset + 2) == "(";
        let constructor = self.is(offset, TokenKind::Name)
            && self.word(offset - 1) != "new"
            && [1, 2, 3].map(|ahead| self.word(offset + ahead)) == ["(", ")", "{"];
        let one_line = |from: JavaToken, to: JavaToken| !self.text[from.end()..to.start].contains('\n');
        matches!(self.word(offset), "public" | "private" | "protected" | "static" | "void" | "@")
            || (constructor && matches!(self.word(offset - 1), "}" | ";"))
            || (method && self.token(offset).zip(self.token(offset + 1)).is_some_and(|(from, to)| one_line(from, to)))
    }

    /// Adds text straight after the last token, and so before any comment.
    fn insert(&mut self, addition: &str) {
        let end = self.token(-1).map_or(0, |token| token.end()).max(self.copied);
        self.mended.extend([&self.text[self.copied..end], addition]);
        self.copied = end;
    }

    fn replace_token(&mut self, replacement: &str) {
        let token = self.tokens[self.at];
        self.mended.extend([&self.text[self.copied..token.start], replacement]);
        self.copied = token.end();
    }

    fn end_statement(&mut self) {
        if self.statement < self.at {
            self.insert(";");
        }
        self.statement = self.at;
    }

    fn open_brace(&mut self, open: Open) {
        self.insert("{");
        self.open.push(open);
        self.surplus -= 1;
        self.statement = self.at;
    }

    fn close_until(&mut self, stays_open: impl Fn(Open) -> bool) {
        while let Some(open) = self.open.pop_if(|open| !stays_open(*open)) {
            if matches!(open, Open::Class | Open::Block) {
                self.end_statement();
                self.insert("}");
                self.surplus += 1;
            } else {
                self.insert(")");
                self.closed = Some(open);
            }
        }
    }

    /// Supplies what must stand between the last token and this one.
    fn end_what_came_before(&mut self) {
        let (token, last) = (self.tokens[self.at], self.word(-1));
        let continues = matches!(token.text, "extends" | "implements" | "permits" | "throws" | "instanceof");
        if !token.is_word() || continues || self.at == 0 {
            return;
        }
        let after_annotation = self.word(-2) == "@" || self.tokens[self.statement.min(self.at)].text == "@";
        let may_start = !MODIFIERS.contains(&last) && !after_annotation && (self.starts_line() || last == "}");
        let starts_body = match self.closed {
            Some(Open::Parameters) => !self.starts_member(0),
            Some(Open::Condition) => matches!(token.text, "case" | "default"),
            _ => false,
        };
        if may_start && self.in_class_header() && self.is(-1, TokenKind::Name) {
            self.open_brace(Open::Class);
        } else if may_start && self.starts_member(0) && !self.among_members() {
            self.close_until(|open| open == Open::Class);
        } else if self.among_members() && self.is(-1, TokenKind::Name) && self.word(-2) == "void" {
            self.insert("(");
            self.open.push(Open::Parameters);
        } else if starts_body {
            self.open_brace(Open::Block);
        } else if may_start && matches!(self.open.last(), None | Some(Open::Class | Open::Block)) {
            let ends_value =
                self.is(-1, TokenKind::Number) || self.is(-1, TokenKind::Quoted) || self.is(-1, TokenKind::Unclosed);
            let ends_name = self.is(-1, TokenKind::Name) && self.statement + 1 < self.at;
            if ends_value
                || ends_name
                || self.closed == Some(Open::Bracket)
                || matches!(last, "++" | "--" | "]" | "break")
            {
                self.end_statement();
            }
        }
    }

    fn take_token(&mut self) {
        let token = self.tokens[self.at];
        let closed = self.closed.take();
        match token.text {
            "(" => self.open.push(match self.word(-1) {
                "for" | "try" => Open::Clauses,
                "if" | "while" | "switch" | "catch" => Open::Condition,
                _ if self.among_members() && !self.statement_has(&["=", "."]) && self.word(-2) != "@" => {
                    Open::Parameters
                }
                _ => Open::Bracket,
            }),
            ")" => {
                self.closed = self.open.pop_if(|open| !matches!(open, Open::Class | Open::Block));
                if self.closed.is_none() {
                    let ends_header = self.among_members() && self.is(-1, TokenKind::Name) && self.word(1) == "{";
                    self.replace_token(if ends_header { "()" } else { " " });
                }
            }
            ";" if closed == Some(Open::Parameters) && self.word(1) == "{" => self.replace_token(" "),
            ";" => {
                self.close_until(|open| matches!(open, Open::Class | Open::Block | Open::Clauses));
                self.statement = self.at + 1;
            }
            "{" => self.take_opening_brace(closed),
            "}" => self.take_closing_brace(),
            "'" | "\\" | "#" | "`" => self.replace_token(" "),
            _ if token.kind == TokenKind::Name && MODIFIERS.contains(&self.word(-1)) && self.word(1) == "=" => {
                self.insert(" int")
            }
            _ if token.kind == TokenKind::Unclosed => self.take_unclosed_string(),
            _ => {}
        }
    }

    fn take_opening_brace(&mut self, closed: Option<Open>) {
        let anonymous_class = closed == Some(Open::Bracket) && self.statement_has(&["new"]) && self.starts_member(1);
        if !anonymous_class && !matches!(self.word(-1), "->" | "]" | "=") && closed != Some(Open::Condition) {
            self.close_until(|open| matches!(open, Open::Class | Open::Block));
        }
        self.open.push(if anonymous_class || self.in_class_header() { Open::Class } else { Open::Block });
        self.statement = self.at + 1;
    }

    fn take_closing_brace(&mut self) {
        self.close_until(|open| matches!(open, Open::Class | Open::Block));
        let next = (1..SIGHT as isize).find(|ahead| !MODIFIERS.contains(&self.word(*ahead))).unwrap_or(1);
        let too_early = match self.open[..] {
            [] => true,
            [Open::Class] => !matches!(self.word(next), "" | "class" | "interface" | "enum" | "record"),
            [.., Open::Class, Open::Block] => next == 1 && !matches!(self.word(1), "" | ";") && !self.starts_member(1),
            _ => false,
        };
        if too_early && self.surplus > 0 {
            self.surplus -= 1;
            self.replace_token(" ");
        } else {
            self.open.pop();
        }
        self.statement = self.at + 1;
    }

    /// The string has swallowed the rest of its line, and with it any brace there.
    fn take_unclosed_string(&mut self) {
        self.replace_token("\"\"");
        self.at += 1;
        self.close_until(|open| matches!(open, Open::Class | Open::Block));
        self.end_statement();
        self.at -= 1;
    }
}
