//! Remedies for the letters on the track.

mod shared_square;

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::race_code::RaceCode;
use crate::repair::revision::Patch;

pub fn remedies(fault: &FindingInCode, race: &RaceCode) -> Vec<Patch> {
    let drawing = DrawingCode::of(race);
    let patches = match fault.finding.rule.as_str() {
        "letters-swapped" => vec![drawing.swapped()],
        "shared-square" => {
            vec![drawing.own_mark(), drawing.shared_first(), drawing.shared_in_place(), drawing.shared_added()]
        }
        "letter-repeated" => vec![drawing.own_letters(), drawing.wiped(), drawing.exact_tests()],
        "letter-missing" | "letter-misplaced" | "drawing-crash" | "overshoot" => vec![
            drawing.lacking_letter(),
            drawing.own_letters(),
            drawing.long_enough(),
            drawing.gap(),
            drawing.shifted(-1),
            drawing.shifted(1),
        ],
        "drawing-broken" => {
            vec![drawing.lacking_letter(), drawing.advancing(), drawing.printed(), drawing.own_letters()]
        }
        _ => Vec::new(),
    };
    patches.into_iter().flatten().collect()
}

/// The patches that edit only code which is wrong as it stands.
pub fn evident(race: &RaceCode) -> Vec<Patch> {
    let drawing = DrawingCode::of(race);
    [drawing.own_letters(), drawing.lacking_letter(), drawing.own_mark(), drawing.exact_tests()]
        .into_iter()
        .flatten()
        .collect()
}

struct DrawingCode<'a, 'b> {
    race: &'b RaceCode<'a>,
    nodes: Vec<AstNode<'a>>,
}

impl<'a, 'b> DrawingCode<'a, 'b> {
    fn of(race: &'b RaceCode<'a>) -> Self {
        let mut parts = race.drawing();
        if parts.is_empty() {
            parts.extend(race.code.routines().filter(|method| race.shows(*method) && !method.draws()));
        }
        DrawingCode { race, nodes: parts.into_iter().flat_map(AstNode::downwards).collect() }
    }

    /// The letters that are drawn, and not merely compared.
    fn letters(&self) -> impl Iterator<Item = (AstNode<'a>, usize)> {
        let drawn = self
            .nodes
            .iter()
            .filter(|node| !node.upwards().any(|outer| outer.role() == "condition" && outer.bare().sides().is_some()));
        drawn.filter_map(|node| Some((*node, self.race.letter(*node)?)))
    }

    fn mark(&self) -> Option<AstNode<'a>> {
        self.nodes.iter().copied().find(|node| self.race.is_shared_mark(*node))
    }

    /// The cells of an array that letters are put in.
    fn cells(&self) -> impl Iterator<Item = AstNode<'a>> {
        let marks = self.letters().map(|(letter, _)| letter).chain(self.mark());
        marks.filter_map(|mark| mark.upwards().find_map(AstNode::target)).filter(|cell| cell.is("array_access"))
    }

    fn swapped(&self) -> Option<Patch> {
        let of = |racer: usize| self.letters().find(|(_, whose)| *whose == racer).map(|(letter, _)| letter.text());
        let texts = [of(0)?, of(1)?];
        Some(Patch::indivisible(
            "Exchange the two letters.",
            self.letters().map(|(letter, racer)| letter.replace(texts[1 - racer])),
        ))
    }

    /// The racers whose squares decide whether a text is drawn.
    fn deciders(&self, text: AstNode<'a>) -> [bool; 2] {
        let cell = text.upwards().take(2).find_map(AstNode::target).filter(|cell| cell.is("array_access"));
        let tests = text
            .guard()
            .and_then(AstNode::condition)
            .filter(|test| test.terms("&&").iter().all(|term| term.word("operator") == "=="));
        let named: Vec<usize> = cell
            .into_iter()
            .chain(tests)
            .flat_map(AstNode::downwards)
            .filter_map(|node| self.race.owner(node))
            .collect();
        [0, 1].map(|racer| named.contains(&racer))
    }

    fn texts(&self) -> impl Iterator<Item = AstNode<'a>> {
        self.nodes.iter().copied().filter(|node| {
            node.is_text() && node.text().chars().any(char::is_alphanumeric) && !node.text().contains('%')
        })
    }

    /// Gives each racer's square its own letter.
    fn own_letters(&self) -> Option<Patch> {
        let edits = self
            .texts()
            .filter(|text| text.quoted().is_some_and(|inside| inside.len() == 1) && !self.race.is_shared_mark(*text))
            .filter_map(|text| {
                let racer = (0..2).find(|racer| self.deciders(text) == [*racer == 0, *racer == 1])?;
                let letter = text.text().replace(text.quoted()?, &self.race.spec.racer(racer).letter.to_string());
                (letter != text.text()).then(|| text.replace(letter))
            });
        Some(Patch::new("Draw each racer with its own letter.", edits))
    }

    /// Replaces a letter of the student's own choice with the one that the assignment gives that racer.
    fn lacking_letter(&self) -> Option<Patch> {
        let racer = (0..2).find(|racer| self.letters().all(|(_, whose)| whose != *racer))?;
        let is_stray = |text: &AstNode| {
            let letters = text.quoted().unwrap_or_default().replace("\\n", "").matches(char::is_alphabetic).count();
            letters == 1
                && self.race.letter(*text).is_none()
                && !self.race.is_shared_mark(*text)
                && self.deciders(*text) != [true; 2]
        };
        let own = self.texts().find(is_stray)?.text().chars().find(|letter| letter.is_alphabetic())?;
        let wanted = self.race.spec.racer(racer).letter.to_string();
        let strays = self.texts().filter(|text| is_stray(text) && text.text().contains(own));
        let edits = strays.map(|text| text.replace(text.text().replacen(own, &wanted, 1)));
        Some(Patch::new(format!("Draw {wanted} in place of {own}."), edits))
    }

    fn exact_tests(&self) -> Option<Patch> {
        let tests =
            self.letters().filter_map(|(letter, _)| letter.guard()?.condition()).flat_map(|test| test.terms("&&"));
        let loose = tests.filter(|test| {
            test.is_comparison()
                && test.children().any(AstNode::is_counter)
                && test.word("operator").contains(['<', '>'])
        });
        Some(Patch::new(
            "Draw a letter only on its racer's square.",
            loose.filter_map(|test| Some(test.get("operator")?.replace("=="))),
        ))
    }

    /// Clears the letters of the last frame from an array that is kept.
    fn wiped(&self) -> Option<Patch> {
        let sets_letter = |set: &AstNode| set.get("right").is_some_and(|value| self.race.letter(value).is_some());
        let array = self
            .race
            .code
            .all("assignment_expression")
            .filter(sets_letter)
            .find_map(|set| set.target()?.get("array"))?;
        let is_filler = |text: &AstNode| {
            text.is_text()
                && text.quoted().is_some_and(|inside| inside.len() == 1 && !inside.contains(char::is_alphabetic))
        };
        let fills = |statement: &AstNode| {
            statement.is("expression_statement") && statement.downwards().any(|name| name.key() == array.key())
        };
        let filler = self.race.code.nodes().filter(fills).flat_map(AstNode::downwards).find(is_filler)?;
        let arrays =
            if array.source().contains("import java.util.Arrays") || array.source().contains("import java.util.*") {
                "Arrays"
            } else {
                "java.util.Arrays"
            };
        let code = format!("{arrays}.fill({}, {});", array.text(), filler.text());
        let first = match self.cells().next() {
            Some(cell) => cell.upwards().find(|outer| outer.parent().is_some_and(|body| body.role() == "body"))?,
            None => self.race.tick().into_iter().find(|statement| statement.draws())?,
        };
        Some(Patch::new("Clear the old letters before the new ones are put in.", [first.insert_before(&code)]))
    }

    fn long_enough(&self) -> Option<Patch> {
        let cell = self.cells().next()?;
        let length = cell.values().into_iter().find_map(|array| array.get("dimensions")?.child())?;
        let offset = cell
            .get("index")?
            .sides()
            .and_then(|(_, sign, by)| Some(if sign == "-" { -by.number()? } else { by.number()? }));
        let lacking = self.race.finish() + offset.unwrap_or(0) + 1 - length.number()?;
        (lacking > 0).then(|| Patch::new("Give the array a cell for the last square.", [length.shift(lacking)]))
    }

    /// Moves every letter by one cell.
    fn shifted(&self, by: i64) -> Option<Patch> {
        let indices = self.cells().filter_map(|cell| cell.get("index"));
        let gaps = self.nodes.iter().filter(|call| call.word("name") == "repeat").flat_map(|call| call.arguments());
        let bounds =
            self.nodes.iter().filter(|cells| cells.is_loop()).filter_map(|cells| cells.condition()?.get("right"));
        let counts = gaps.chain(bounds).filter(|count| {
            count.downwards().filter(|part| self.race.is_position(*part)).count() == 1 && count.word("operator") != "-"
                || count.get("right").is_some_and(|by| by.number().is_some())
        });
        let words = format!("Draw the letters one cell to the {}.", if by < 0 { "left" } else { "right" });
        Some(Patch::new(
            words,
            indices.chain(counts).filter(|place| place.number().is_none()).map(|place| place.shift(by)),
        ))
    }

    /// Counts the second run of spaces from the first letter, where it was counted from the start of the line.
    fn gap(&self) -> Option<Patch> {
        let spaces = self.nodes.iter().filter(|cells| cells.is("for_statement") && !self.race.shows(**cells));
        let mut bounds =
            spaces.filter_map(|cells| cells.condition()?.get("right")).filter(|bound| bound.number().is_none());
        let (first, second) = (bounds.next()?, bounds.next()?);
        Some(Patch::new(
            "Count the second gap from the first letter.",
            [second.suffix(format!(" - {}", first.as_term()))],
        ))
    }

    /// Makes the loop over the squares go on to the next one in every round.
    fn advancing(&self) -> Option<Patch> {
        let words = "Go on to the next square in every round of the loop.";
        let loops = self.nodes.iter().filter(|cells| cells.is_loop());
        loops.into_iter().find_map(|cells| {
            let index = cells.condition().filter(|test| test.word("operator").starts_with('<'))?.get("left")?;
            let (step, body) = (format!("{}++", index.text()), cells.get("body")?);
            if let Some(update) = cells.get("update") {
                return (update.increment() != Some(1)).then(|| Patch::new(words, [update.replace(step)]));
            }
            let steps: Vec<AstNode> = body
                .downwards()
                .filter(|write| write.target().is_some_and(|target| target.key() == index.key()))
                .filter_map(AstNode::statement)
                .collect();
            let is_sound = steps
                .iter()
                .any(|step| step.parent() == Some(body) && step.child().and_then(AstNode::increment) == Some(1));
            (!is_sound && body.is("block")).then(|| {
                Patch::new(words, steps.iter().map(|step| step.remove()).chain([body.append(&format!("{step};"))]))
            })
        })
    }

    /// Prints a row that is put together and then forgotten.
    fn printed(&self) -> Option<Patch> {
        let statement = self.letters().next()?.0.statement()?;
        let row = statement.child().and_then(|change| change.target().or(change.get("object")))?.variable()?;
        let body = statement.routine()?.get("body")?;
        let is_printed = body
            .downwards()
            .filter(|call| call.is_print())
            .flat_map(AstNode::downwards)
            .any(|name| name.text() == row.text());
        let last = body.statements().into_iter().rfind(|line| self.race.shows(*line))?;
        (!is_printed && row.text() != "out")
            .then(|| Patch::new("Print the row.", [last.insert_after(&format!("System.out.println({});", row.text()))]))
    }
}
