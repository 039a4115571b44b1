//! Remedies for the mark of a square that both racers stand on.

use super::DrawingCode;
use crate::repair::ast::AstNode;
use crate::repair::edit::{escaped, if_then};
use crate::repair::revision::{Edit, Patch};

impl<'a> DrawingCode<'a, '_> {
    /// The mark for a shared square, in the quotes of `like` if it fits them.
    fn mark_like(&self, like: AstNode) -> String {
        let mark = escaped(&self.race.spec.output.shared);
        if like.definition().unwrap_or(like).is("character_literal") && mark.chars().count() == 1 {
            format!("'{mark}'")
        } else {
            format!("\"{mark}\"")
        }
    }

    fn words(&self) -> String {
        format!("Draw {} on a square that both racers share.", self.race.spec.output.shared)
    }

    pub(super) fn own_mark(&self) -> Option<Patch> {
        let wrong = self
            .texts()
            .find(|text| self.deciders(*text) == [true; 2])
            .or(self.mark().map(|mark| mark.definition().unwrap_or(mark)))?;
        let is_wrong = wrong.quoted()?.replace("\\n", "").trim() != self.race.spec.output.shared;
        is_wrong.then(|| Patch::new(self.words(), [wrong.replace(self.mark_like(wrong))]))
    }

    /// The first test of the choice between the letters.
    fn first_choice(&self) -> Option<AstNode<'a>> {
        self.letters().find_map(|(letter, _)| letter.guard())
    }

    pub(super) fn shared_first(&self) -> Option<Patch> {
        let (own, first) = (self.mark()?.guard()?, self.first_choice()?);
        let parts = ["condition", "consequence"].into_iter().filter_map(|part| first.get(part).zip(own.get(part)));
        let edits = parts.flat_map(|(one, other)| [one.replace(other.text()), other.replace(one.text())]);
        (first.contains(own) && first != own).then(|| Patch::indivisible("Test for a shared square first.", edits))
    }

    /// The test for whether the racers share a square.
    fn level(&self, site: AstNode<'a>) -> Option<String> {
        Some(self.race.pair(site)?.map(AstNode::text).join(" == "))
    }

    /// Chooses between the mark and the letter that would be seen.
    pub(super) fn shared_added(&self) -> Option<Patch> {
        let in_array = self
            .letters()
            .filter(|(letter, _)| {
                letter.upwards().take(2).any(|set| set.target().is_some_and(|cell| cell.is("array_access")))
            })
            .last();
        let (letter, _) = in_array.or_else(|| self.letters().next())?;
        let (level, mark) = (self.level(letter)?, self.mark_like(letter));
        let words = self.words();
        if let Some(choice) = letter.guard().filter(|choice| choice.is("if_statement") && in_array.is_none()) {
            let arm = choice
                .get("consequence")?
                .statements()
                .into_iter()
                .map(|line| line.unindented().replace(letter.text(), &mark));
            let condition = format!("{} && {level}", choice.condition()?.text());
            let added = choice.prefix(
                choice.laid_out(&format!("{} else ", if_then(&condition, &arm.collect::<Vec<_>>().join("\n")))),
            );
            return Some(Patch::new(words, joined(choice).chain([added])));
        }
        if mark.starts_with('"') && letter.definition().unwrap_or(letter).is("character_literal") && in_array.is_some()
        {
            return self.long_mark_in_array(letter, &level);
        }
        let plain = if mark.starts_with('"') && letter.is("character_literal") {
            letter.text().replace('\'', "\"")
        } else {
            letter.text().to_owned()
        };
        let choice = format!("{level} ? {mark} : {plain}");
        let stands_alone =
            letter.parent().is_some_and(|outer| matches!(outer.kind(), "argument_list" | "assignment_expression"));
        Some(Patch::new(words, [letter.replace(if stands_alone { choice } else { format!("({choice})") })]))
    }

    /// A mark of several letters does not fit one cell of `char`s, so that row is printed another way.
    fn long_mark_in_array(&self, letter: AstNode<'a>, level: &str) -> Option<Patch> {
        let set = letter.statement()?;
        let (cell, print) =
            (set.child()?.target()?, set.following().find(|later| later.downwards().any(AstNode::is_print))?);
        let row = format!(
            "System.out.println(new String({}, 0, {}) + {});",
            cell.word("array"),
            cell.word("index"),
            self.mark_like(letter)
        );
        let code = format!("{} else {{\n\t{}\n}}", if_then(level, &row), print.unindented().replace('\n', "\n\t"));
        Some(Patch::new(self.words(), [print.replace(print.laid_out(&code))]))
    }

    /// Moves a mark that is printed at the margin to the racers' square.
    pub(super) fn shared_in_place(&self) -> Option<Patch> {
        let mark =
            self.mark().filter(|mark| !self.nodes.iter().any(|cells| cells.is_loop() && cells.contains(*mark)))?;
        let [position, _] = self.race.pair(mark).filter(|_| mark.upwards().any(AstNode::is_print))?;
        let indent = format!("\" \".repeat({}) + ", position.plus(-self.race.origin()));
        Some(Patch::new(self.words(), [mark.prefix(indent)]))
    }
}

/// Puts `else` before the tests that directly follow a choice.
fn joined(choice: AstNode) -> impl Iterator<Item = Edit> {
    let follows_a_test = |next: &AstNode| next.previous().is_some_and(|before| before.chain_end().is("if_statement"));
    choice
        .following()
        .take_while(move |next| next.is("if_statement") && follows_a_test(next))
        .map(|next| next.prefix("else "))
}
