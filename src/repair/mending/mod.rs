//! Mends the small things that keep a program from compiling, one of the compiler's errors at a time.

mod braces;
mod names;

use std::ops::Range;

use super::ast::MOST_BYTES;
use super::edit::{line_end, line_start};
use super::revision::{Edit, Patch, Revision};
use crate::core::SourceFile;
use crate::core::error::Result;
use crate::engine::java::{CompileError, Compiled};
use crate::engine::source::tokens::{JavaToken, TokenKind, tokens};
use crate::kinds::Grader;

/// A program that needs more mends than this does not nearly compile.
const MOST_MENDS: usize = 12;
/// Each compile takes about 70 ms, and every check of a program that does not compile pays for them.
const MOST_COMPILES: usize = 60;

/// Where the compiler stopped.
struct ErrorSite<'a> {
    files: &'a [SourceFile],
    file: usize,
    text: &'a str,
    /// Without comments.
    tokens: Vec<JavaToken<'a>>,
    offset: usize,
    error: &'a CompileError,
}

/// A copy that compiles, if small mends lead to one.
pub fn mend(grader: &Grader, files: &[SourceFile]) -> Result<Option<Revision>> {
    if files.iter().map(|file| file.text.len()).sum::<usize>() > MOST_BYTES {
        return Ok(None);
    }
    let Compiled::Errors(mut errors) = grader.compile(files)? else { return Ok(None) };
    let (mut revision, mut compiles) = (Revision::of(files), 0..MOST_COMPILES);
    let compiles_now = |smaller: &Revision| Ok(matches!(grader.compile(&smaller.files)?, Compiled::Classes(_)));
    for _ in 0..MOST_MENDS {
        let Some(site) = errors.first().and_then(|first| ErrorSite::of(&revision.files, first)) else { break };
        let mut outcomes = Vec::new();
        let (mends, last_resort) = (site.mends(), site.as_the_parser_would());
        for (index, patch) in mends.iter().chain(&last_resort).enumerate() {
            if (index == mends.len() && !outcomes.is_empty()) || compiles.next().is_none() {
                break;
            }
            let next = revision.patched(patch);
            match grader.compile(&next.files)? {
                Compiled::Classes(_) => return next.smallest(compiles_now).map(Some),
                Compiled::Errors(left) if is_progress(&errors, &left) => outcomes.push((next, left)),
                Compiled::Errors(_) => {}
            }
        }
        let Some(best) = outcomes.into_iter().min_by_key(|(_, left)| (is_about_syntax(left), left.len())) else {
            break;
        };
        (revision, errors) = best;
    }
    Ok(None)
}

/// The compiler looks at names only once the syntax is right, so more errors may then be progress.
fn is_about_syntax(errors: &[CompileError]) -> bool {
    let kinds = [
        "expected",
        "illegal.start",
        "illegal.char",
        "premature.eof",
        "unclosed",
        "not.stmt",
        "without",
        "orphaned",
        "ret.type.req",
    ];
    errors.iter().any(|error| kinds.iter().any(|kind| error.code.contains(kind)))
}

fn is_progress(before: &[CompileError], after: &[CompileError]) -> bool {
    let size = |errors: &[CompileError]| (is_about_syntax(errors), errors.len());
    let first = |errors: &[CompileError]| errors.first().map(|error| (error.place.clone(), error.message.clone()));
    size(after) < size(before) || (first(after) != first(before) && is_about_syntax(after) <= is_about_syntax(before))
}

impl<'a> ErrorSite<'a> {
    fn of(files: &'a [SourceFile], error: &'a CompileError) -> Option<ErrorSite<'a>> {
        let file = files.iter().position(|file| error.place.as_ref().is_some_and(|place| place.file == file.name))?;
        let text = files[file].text.as_str();
        let mut units = 0;
        let reached = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > error.position as usize
        };
        let offset = text.char_indices().find(reached).map_or(text.len(), |(offset, _)| offset);
        Some(ErrorSite {
            files,
            file,
            text,
            tokens: tokens(text).filter(|token| token.kind != TokenKind::Comment).collect(),
            offset,
            error,
        })
    }

    fn edit(&self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { file: self.file, range, text: text.into() }
    }

    fn line(&self) -> Range<usize> {
        line_start(self.text, self.offset)..line_end(self.text, self.offset)
    }

    fn on_line(&self) -> impl Iterator<Item = &JavaToken<'a>> {
        self.tokens.iter().filter(|token| self.line().contains(&token.start))
    }

    fn mends(&self) -> Vec<Patch> {
        let mut patches: Vec<Patch> = self.quotes().into_iter().chain(names::mends(self)).collect();
        if is_about_syntax(std::slice::from_ref(self.error)) || self.error.code.contains("missing.meth.body") {
            patches.extend(braces::mends(self));
            patches.extend(self.punctuation());
        }
        patches.retain(|patch| Revision::of(self.files).patched(patch).files != self.files);
        patches
    }

    fn quotes(&self) -> Option<Patch> {
        let is_curly = |token: &&JavaToken| matches!(token.text, "“" | "”");
        if self.on_line().any(|token| is_curly(&token)) {
            // What lies between them is not split into tokens as it was meant.
            let line = self.text[self.line()].replace(['“', '”'], "\"");
            return Some(Patch::new("Use straight quotes.", [self.edit(self.line(), line)]));
        }
        let open = self.on_line().find(|token| token.kind == TokenKind::Unclosed)?;
        let end = open.start + open.text.trim_end().trim_end_matches(';').trim_end_matches(')').len().max(1);
        Some(Patch::new("Close the string.", [self.edit(end..end, "\"")]))
    }

    fn punctuation(&self) -> Vec<Patch> {
        let before = self.tokens.iter().rfind(|token| token.start < self.offset);
        let marks = [(";", "semicolon"), (")", "closing bracket"), ("]", "square bracket"), (":", "colon")];
        let asked_for = |(mark, _): &(&str, &str)| *mark == ";" || self.error.message.contains(mark);
        let mut patches = Vec::new();
        for (before, (mark, name)) in
            before.into_iter().flat_map(|before| marks.into_iter().filter(asked_for).map(move |mark| (before, mark)))
        {
            // A semicolon in the middle of a line is seldom what is missing, and might cut a statement in two.
            let ends_line = self
                .tokens
                .iter()
                .find(|next| next.start >= before.end())
                .is_none_or(|next| next.text == "}" || self.text[before.end()..next.start].contains('\n'));
            if mark != ";" || (ends_line || self.error.message == "';' expected") && !matches!(before.text, ";" | "{") {
                patches.push(Patch::new(
                    format!("Add the missing {name}."),
                    [self.edit(before.end()..before.end(), mark)],
                ));
            }
        }
        let at = self.tokens.iter().find(|token| token.start >= self.offset).filter(|token| token.text == ")");
        let stray = self.tokens.windows(3).rfind(|three| {
            three[1].start <= self.line().end && three[0].text == ")" && three[1].text == ";" && three[2].text == "{"
        });
        for (token, name) in
            at.map(|token| (token, "bracket")).into_iter().chain(stray.map(|three| (&three[1], "semicolon")))
        {
            patches.push(Patch::new(format!("Remove the extra {name}."), [self.edit(token.start..token.end(), "")]));
        }
        patches
    }

    /// The mends that let the syntax tree be read, unless they lose any of the student's words.
    fn as_the_parser_would(&self) -> Option<Patch> {
        let mended = crate::engine::source::mend(self.text);
        let words =
            |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase();
        let patch =
            Patch::new("Put the brackets, braces and semicolons right.", [self.edit(0..self.text.len(), &mended)]);
        (mended != self.text && words(&mended) == words(self.text)).then_some(patch)
    }
}
