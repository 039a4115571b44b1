//! The classic slips, as the syntax shows them. They word and place what a run has proven, and never charge.

use std::sync::LazyLock;

use regex::Regex;

use super::code::Node;
use super::edit::{Patch, one_line};
use super::meaning::Test;

/// The part of a program's behaviour that a finding is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Concern {
    Dice,
    Drawing,
    /// Loops, endings and the ends of the track.
    Flow,
    Wording,
    /// A rule of another kind of assignment, which any slip may break.
    Any,
}

pub struct Slip<'a> {
    pub node: Node<'a>,
    /// What the code does, which is true whatever was meant.
    pub words: String,
    pub patch: Patch,
    pub concerns: &'static [Concern],
}

const DICE: &[Concern] = &[Concern::Dice];
const BEHAVIOUR: &[Concern] = &[Concern::Dice, Concern::Drawing, Concern::Flow];

/// The slips in `scope` that could cause a fault of that concern.
pub fn find<'a>(scope: &[Node<'a>], concern: Concern) -> Vec<Slip<'a>> {
    let kinds: [fn(Node) -> Option<Slip>; 12] = [
        cast_too_soon,
        empty_body,
        wrong_connective,
        missing_break,
        whole_division,
        sign_after_equals,
        draw_in_each_branch,
        rounded_draw,
        same_object,
        caret_for_power,
        row_never_ends,
        line_for_each_cell,
    ];
    let nodes = scope.iter().flat_map(|part| part.downwards());
    let slips = nodes.flat_map(|node| kinds.into_iter().filter_map(move |kind| kind(node)));
    slips.filter(|slip| concern == Concern::Any || slip.concerns.contains(&concern)).collect()
}

fn is_fraction(node: Node) -> bool {
    node.is_draw() && matches!(node.word("name"), "random" | "nextDouble" | "nextFloat") && node.arguments().is_empty()
}

fn cast_too_soon(node: Node) -> Option<Slip> {
    let draw = node.get("value").filter(|_| node.is("cast_expression") && node.word("type") == "int")?.bare();
    let is_product = |outer: &Node| outer.word("operator") == "*";
    let product = node.upwards().skip(1).find(|outer| !outer.is("parenthesized_expression")).filter(is_product)?;
    let (left, right) = (product.get("left")?, product.get("right")?);
    let factor = if left.holds(node) { right } else { left };
    let words = format!(
        "The cast (int) applies to {} alone. That is below 1, so it becomes 0 before it is multiplied. Multiply first.",
        draw.text()
    );
    let edit = product.replace(format!("(int) ({} * {})", draw.text(), factor.text()));
    let patch = Patch::new("Multiply the random number before the cast to int.", [edit]);
    is_fraction(draw).then_some(Slip { node, words, patch, concerns: &[Concern::Dice, Concern::Flow] })
}

fn empty_body(node: Node) -> Option<Slip> {
    let keyword = node.kind().strip_suffix("_statement").filter(|word| matches!(*word, "while" | "for" | "if"))?;
    let semicolon = node.get(if keyword == "if" { "consequence" } else { "body" }).filter(|body| body.text() == ";")?;
    let next = node.following().next()?;
    // A loop whose header does all the work is empty on purpose.
    let works = |part: Node| part.target().is_some() || part.is("method_invocation");
    if node.is_loop() && !next.is("block") && node.downwards().any(works) {
        return None;
    }
    let effect = if node.is_loop() { "is not repeated" } else { "always runs" };
    let words = format!("The semicolon after {keyword} (...) is its whole body, so the code after it {effect}.");
    let patch = Patch::new(format!("Remove the semicolon after {keyword} (...)."), [semicolon.replace("")]);
    Some(Slip { node, words, patch, concerns: BEHAVIOUR })
}

fn wrong_connective(node: Node) -> Option<Slip> {
    let (_, connective, _) = node.sides().filter(|(_, found, _)| matches!(*found, "||" | "&&"))?;
    if node.parent().is_some_and(|parent| parent.word("operator") == connective) {
        return None;
    }
    let is_or = connective == "||";
    let runs_loop = node.upwards().take(3).any(|outer| outer.is_loop() && outer.condition() == Some(node));
    // A loop's tests may be joined rightly in one place and wrongly in another.
    let terms =
        node.terms(connective).into_iter().flat_map(|term| if runs_loop { term.terms("&&") } else { vec![term] });
    let tests: Vec<Test> = terms.map(Test::read).collect::<Option<_>>()?;
    let edges = tests.iter().flat_map(|test| [-1, 0, 1].map(|off| test.value.saturating_add(off)));
    let is_settled = edges.into_iter().all(|value| tests.iter().any(|test| test.holds(value) == is_or));
    let subject = tests[0].subject;
    let (code, name) = (one_line(node.text()), subject.text());
    let (words, concerns) = if tests.iter().all(|test| test.subject.key() == subject.key()) {
        let (result, needs) = if is_or { ("true", "|| needs only one side") } else { ("false", "&& needs both sides") };
        let words = format!("{code} is {result} whatever {name} is, because {needs} to be true.");
        (is_settled.then_some(words).filter(|_| !subject.draws())?, BEHAVIOUR)
    } else if is_or && runs_loop && tests.iter().all(|test| matches!(test.operator, "<" | "<=" | "!=")) {
        (format!("With ||, the loop goes on as long as any one part of {code} is true."), &[Concern::Flow][..])
    } else {
        return None;
    };
    let other = if is_or { "&&" } else { "||" };
    let operators = node.downwards().filter_map(|part| part.get("operator")).filter(|found| found.text() == connective);
    let patch =
        Patch::new(format!("Use {other} in place of {connective}."), operators.map(|found| found.replace(other)));
    Some(Slip { node, words, patch, concerns })
}

fn missing_break(case: Node) -> Option<Slip> {
    let last = *case.statements().last().filter(|_| case.is("switch_block_statement_group") && !case.leaves())?;
    let next = case.following().find(|later| !later.statements().is_empty())?;
    next.statements().first().filter(|first| !first.is("break_statement"))?;
    let words = format!("This case has no break, so it runs on into the case on line {}.", next.line());
    let edit = if last.is("block") { last.append("break;") } else { last.insert_after("break;") };
    Some(Slip { node: last, words, patch: Patch::new("End the case with break.", [edit]), concerns: BEHAVIOUR })
}

fn whole_division<'a>(node: Node<'a>) -> Option<Slip<'a>> {
    let (top, _, bottom) = node.sides().filter(|(_, operator, _)| *operator == "/")?;
    let declared = |side: Node<'a>| side.declaration()?.upwards().take(2).find_map(|at| at.get("type")).map(Node::text);
    let is_real = |side: Node<'a>| {
        is_fraction(side)
            || side.is("decimal_floating_point_literal")
            || matches!(declared(side), Some("double" | "float"))
    };
    let is_whole = |side: Node<'a>| {
        !is_real(side)
            && (side.number().is_some()
                || side.word("name") == "nextInt"
                || matches!(declared(side), Some("int" | "long")))
    };
    let is_exact = top
        .number()
        .zip(bottom.number())
        .is_some_and(|(top, bottom)| top.checked_rem(bottom).is_none_or(|rest| rest == 0));
    let passes_on = |outer: &Node| {
        matches!(outer.kind(), "parenthesized_expression" | "binary_expression" | "array_initializer")
            && !outer.is_comparison()
    };
    let user = node.upwards().find(|outer| !passes_on(outer))?;
    let wants_fraction = match user.sides() {
        Some((left, _, right)) => is_real(left) || is_real(right),
        None => user.upwards().take(2).any(|outer| outer.word("type").starts_with("double")),
    };
    let words = format!(
        "{} divides two whole numbers, so Java drops the fraction. Make one of them a double.",
        one_line(node.text())
    );
    let edit = if top.is("decimal_integer_literal") { top.suffix(".0") } else { node.prefix("(double) ") };
    let patch = Patch::new("Divide with a double, so that the fraction is kept.", [edit]);
    (is_whole(top) && is_whole(bottom) && !is_exact && wants_fraction).then_some(Slip {
        node,
        words,
        patch,
        concerns: DICE,
    })
}

fn sign_after_equals(node: Node) -> Option<Slip> {
    let equals = node.get("operator").filter(|operator| operator.text() == "=")?.range();
    let sign = ["+", "-"].into_iter().find(|sign| node.source()[equals.end..].starts_with(&format!("{sign} ")))?;
    let words =
        format!("={sign} is not {sign}=. It sets {} to the number, and the old value is lost.", node.word("left"));
    let edit = node.splice(equals.start..equals.end + 1, format!("{sign}="));
    Some(Slip { node, words, patch: Patch::new(format!("Write {sign}= in place of ={sign}."), [edit]), concerns: DICE })
}

fn draw_in_each_branch(head: Node) -> Option<Slip> {
    if !head.is("if_statement") || head.role() == "alternative" {
        return None;
    }
    let is_roll = |call: &Node| call.is("method_invocation") && call.draws();
    let first = head.condition()?.downwards().find(is_roll)?;
    let conditions = std::iter::successors(Some(head), |link| link.get("alternative")).filter_map(Node::condition);
    let rolls: Vec<Node> = conditions.flat_map(Node::downwards).filter(|call| call.text() == first.text()).collect();
    let name = fresh_name(head, "roll");
    let kind = if is_fraction(first) { "double" } else { first.callee().map_or("int", |method| method.word("type")) };
    let declaration = head.insert_before(&format!("{kind} {name} = {};", first.text()));
    let edits = rolls.iter().map(|roll| roll.replace(&name)).chain([declaration]);
    let patch = Patch::new("Draw one number, and test that one in every branch.", edits);
    let words = format!("Each test calls {} again, so each looks at a new random number.", one_line(first.text()));
    (rolls.len() > 1).then_some(Slip { node: head, words, patch, concerns: DICE })
}

/// A name that the program does not use yet.
pub fn fresh_name(near: Node, wish: &str) -> String {
    let names = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}{number}")));
    let is_free = |name: &String| near.code.all("identifier").all(|used| used.text() != name);
    names.into_iter().find(is_free).unwrap_or_default()
}

fn rounded_draw(node: Node) -> Option<Slip> {
    let [inside] = node.arguments()[..] else { return None };
    let draw = inside.downwards().find(|part| is_fraction(*part)).filter(|_| node.word("name") == "round")?;
    let (left, _, right) = draw.parent()?.sides().filter(|(_, operator, _)| *operator == "*")?;
    let factor = if left == draw { right } else { left };
    let patch = Patch::new(
        "Cut the fraction off instead of rounding, and allow one more value.",
        [node.get("name")?.replace("floor"), factor.shift(1)],
    );
    let words = "Math.round gives the lowest and the highest value only half the chance of the others.".to_owned();
    Some(Slip { node, words, patch, concerns: DICE })
}

fn same_object(node: Node) -> Option<Slip> {
    let (left, operator, right) = node.sides().filter(|(_, operator, _)| matches!(*operator, "==" | "!="))?;
    let is_typed_in =
        |value: &Node| value.downwards().any(|call| matches!(call.word("name"), "next" | "nextLine" | "readLine"));
    let words = format!("{operator} asks whether two strings are one object, not whether they have the same letters.");
    let not = if operator == "!=" { "!" } else { "" };
    let edit = node.replace(format!("{not}{}.equals({})", left.text(), right.text()));
    let patch = Patch::new("Compare the strings with equals.", [edit]);
    (right.is("string_literal") && left.values().iter().any(is_typed_in)).then_some(Slip {
        node,
        words,
        patch,
        concerns: &[],
    })
}

fn caret_for_power(node: Node) -> Option<Slip> {
    static SQUARE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([\w.]+) *\^ *2\b").expect("the pattern is valid"));
    let is_caret = |part: Node| part.word("operator") == "^";
    if !is_caret(node) {
        return None;
    }
    // `^` binds more loosely than `+`, so the tree does not show what was meant.
    let statement = node.statement().filter(|whole| whole.downwards().find(|part| is_caret(*part)) == Some(node))?;
    let edits = SQUARE.captures_iter(statement.text()).filter_map(|found| {
        let (whole, start) = (found.get(0)?, statement.range().start);
        Some(node.splice(start + whole.start()..start + whole.end(), format!("{0} * {0}", &found[1])))
    });
    let patch = Patch::new("Square a number by multiplying it by itself.", edits);
    let words = "In Java, ^ does not raise to a power. It compares the bits of two numbers.".to_owned();
    (!patch.edits.is_empty()).then_some(Slip { node, words, patch, concerns: &[] })
}

fn ends_a_line(node: Node) -> bool {
    node.word("name") == "println" || (node.is_text() && ["\\n", "%n"].iter().any(|end| node.text().contains(end)))
}

/// The last `print` of a method that draws and never ends a line.
fn row_never_ends(routine: Node) -> Option<Slip> {
    let body = routine.get("body").filter(|_| routine.is_routine())?;
    let node = body.downwards().filter(|call| call.is_print()).last().filter(|_| !body.reached().any(ends_a_line))?;
    let patch = match node.upwards().filter(|outer| outer.is_loop()).last() {
        Some(cells) => Patch::new("End the line after the loop.", [cells.insert_after("System.out.println();")]),
        None => Patch::new("Use println in place of print.", [node.get("name")?.replace("println")]),
    };
    let words = format!(
        "{} does not end the line as println does, so whatever is printed next continues it.",
        node.word("name")
    );
    Some(Slip { node, words, patch, concerns: &[Concern::Drawing] })
}

fn line_for_each_cell(node: Node) -> Option<Slip> {
    let [cell] = node.arguments()[..] else { return None };
    let is_cell = cell.is("array_access") || cell.quoted().is_some_and(|text| text.chars().count() == 1);
    let cells = node.upwards().find(|outer| outer.is_loop()).filter(|outer| !outer.draws())?;
    let alike = cells.downwards().filter(|call| call.word("name") == "println" && !call.arguments().is_empty());
    let patch =
        Patch::new("Use print inside the loop.", alike.filter_map(|call| Some(call.get("name")?.replace("print"))));
    let words = "println ends the line, so the rest of the row goes on a line of its own. print does not.".to_owned();
    (is_cell && node.word("name") == "println").then_some(Slip { node, words, patch, concerns: &[Concern::Drawing] })
}

/// A `print` whose text, in these lines of output, runs straight into that of another call.
pub fn run_on_print<'a>(scope: &[Node<'a>], output: &[&str]) -> Option<Slip<'a>> {
    let prints = || scope.iter().flat_map(|part| part.downwards()).filter(|call| call.is_print());
    let opening = |call: Node<'a>| call.all("string_literal").next()?.quoted().filter(|text| text.trim().len() > 3);
    let runs_on = |call: &Node<'a>| {
        let rests = output.iter().filter_map(|line| {
            Some(line.split_once(opening(*call)?)?.1.trim_start_matches(|c: char| c.is_ascii_digit()))
        });
        let mut others = call.code.nodes().filter(|other| other.is_print()).filter_map(opening);
        let rests: Vec<&str> = rests.collect();
        !opening(*call).is_some_and(|text| text.ends_with(' ') && call.arguments().iter().all(|only| only.is_text()))
            && others.any(|other| rests.iter().any(|rest| rest.starts_with(other)))
    };
    let node =
        prints().filter(|call| call.word("name") == "print" && !call.downwards().any(ends_a_line)).find(runs_on)?;
    let words = "print does not end the line as println does, so the next text continues it.".to_owned();
    let patch = Patch::new("Use println in place of print.", [node.get("name")?.replace("println")]);
    Some(Slip { node, words, patch, concerns: &[] })
}
