//! Beginners' classic slips, as the syntax shows them. A slip explains a fault that a run has shown, and never costs
//! points by itself.

use std::sync::LazyLock;

use regex::Regex;

use super::ast::AstNode;
use super::edit::one_line;
use super::meaning::ConstantTest;
use super::revision::Patch;

/// The part of a program's behaviour that a finding is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Topic {
    Dice,
    Drawing,
    /// Loops, endings and the ends of the track.
    Flow,
    /// A rule of another kind of assignment, which any slip may break.
    Any,
}

pub struct ClassicSlip<'a> {
    pub node: AstNode<'a>,
    /// The hint. It says only what the code does, so it is true whatever the student meant.
    pub words: String,
    pub patch: Patch,
    /// The findings that it can cause in a race. With none, it matters only in other assignments.
    pub topics: &'static [Topic],
}

const DICE: &[Topic] = &[Topic::Dice];
const BEHAVIOUR: &[Topic] = &[Topic::Dice, Topic::Drawing, Topic::Flow];

/// The slips in `scope` that could cause a fault of that topic.
pub fn find<'a>(scope: &[AstNode<'a>], topic: Topic) -> Vec<ClassicSlip<'a>> {
    let kinds: [fn(AstNode) -> Option<ClassicSlip>; 12] = [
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
    slips.filter(|slip| topic == Topic::Any || slip.topics.contains(&topic)).collect()
}

fn is_fraction(node: AstNode) -> bool {
    node.is_draw() && matches!(node.word("name"), "random" | "nextDouble" | "nextFloat") && node.arguments().is_empty()
}

fn cast_too_soon(node: AstNode) -> Option<ClassicSlip> {
    let draw = node.get("value").filter(|_| node.is("cast_expression") && node.word("type") == "int")?.bare();
    let is_product = |outer: &AstNode| outer.word("operator") == "*";
    let product = node.upwards().skip(1).find(|outer| !outer.is("parenthesized_expression")).filter(is_product)?;
    let (left, right) = (product.get("left")?, product.get("right")?);
    let factor = if left.contains(node) { right } else { left };
    let words = format!(
        "The cast (int) applies to {} alone. That is below 1, so it becomes 0 before it is multiplied. Multiply first.",
        draw.text()
    );
    let edit = product.replace(format!("(int) ({} * {})", draw.text(), factor.text()));
    let patch = Patch::new("Multiply the random number before the cast to int.", [edit]);
    is_fraction(draw).then_some(ClassicSlip { node, words, patch, topics: &[Topic::Dice, Topic::Flow] })
}

fn empty_body(node: AstNode) -> Option<ClassicSlip> {
    let keyword = node.kind().strip_suffix("_statement").filter(|word| matches!(*word, "while" | "for" | "if"))?;
    let semicolon = node.get(if keyword == "if" { "consequence" } else { "body" }).filter(|body| body.text() == ";")?;
    let next = node.following().next()?;
    // A loop whose header does all the work is empty on purpose.
    let works = |part: AstNode| part.target().is_some() || part.is("method_invocation");
    if node.is_loop() && !next.is("block") && node.downwards().any(works) {
        return None;
    }
    let effect = if node.is_loop() { "is not repeated" } else { "always runs" };
    let words = format!("The semicolon after {keyword} (...) is its whole body, so the code after it {effect}.");
    let patch = Patch::new(format!("Remove the semicolon after {keyword} (...)."), [semicolon.replace("")]);
    Some(ClassicSlip { node, words, patch, topics: BEHAVIOUR })
}

fn wrong_connective(node: AstNode) -> Option<ClassicSlip> {
    let (_, connective, _) = node.sides().filter(|(_, found, _)| matches!(*found, "||" | "&&"))?;
    if node.parent().is_some_and(|parent| parent.word("operator") == connective) {
        return None;
    }
    let is_or = connective == "||";
    let runs_loop = node.statement().is_some_and(|outer| outer.is_loop() && outer.condition() == Some(node));
    // A loop's tests may be joined rightly in one place and wrongly in another.
    let terms =
        node.terms(connective).into_iter().flat_map(|term| if runs_loop { term.terms("&&") } else { vec![term] });
    let (terms, code): (Vec<AstNode>, _) = (terms.collect(), one_line(node.text()));
    let keeps_going = |term: &AstNode| matches!(term.word("operator"), "<" | "<=" | "!=");
    let (words, topics) = if let Some(name) = subject_without_a_say(&terms, is_or) {
        let (result, needs) = if is_or { ("true", "|| needs only one side") } else { ("false", "&& needs both sides") };
        (format!("{code} is {result} whatever {name} is, because {needs} to be true."), BEHAVIOUR)
    } else if is_or && runs_loop && terms.iter().all(keeps_going) {
        (format!("With ||, the loop goes on as long as any one part of {code} is true."), &[Topic::Flow][..])
    } else {
        return None;
    };
    let other = if is_or { "&&" } else { "||" };
    let operators = node.downwards().filter_map(|part| part.get("operator")).filter(|found| found.text() == connective);
    let patch =
        Patch::new(format!("Use {other} in place of {connective}."), operators.map(|found| found.replace(other)));
    Some(ClassicSlip { node, words, patch, topics })
}

/// The one variable that all of `terms` compare with constants, if for each of its values some term is `outcome`.
fn subject_without_a_say<'a>(terms: &[AstNode<'a>], outcome: bool) -> Option<&'a str> {
    let tests: Vec<ConstantTest> = terms.iter().copied().map(ConstantTest::read).collect::<Option<_>>()?;
    let subject = tests.first()?.subject;
    let mut edges = tests.iter().flat_map(|test| [-1, 0, 1].map(|off| test.value.saturating_add(off)));
    let is_settled = edges.all(|value| tests.iter().any(|test| test.is_true_for(value) == outcome));
    let is_shared = tests.iter().all(|test| test.subject.key() == subject.key()) && !subject.draws();
    (is_settled && is_shared).then(|| subject.text())
}

fn missing_break(case: AstNode) -> Option<ClassicSlip> {
    let last = *case.statements().last().filter(|_| case.is("switch_block_statement_group") && !case.leaves())?;
    let next = case.following().find(|later| !later.statements().is_empty())?;
    next.statements().first().filter(|first| !first.is("break_statement"))?;
    // A case that is left by tests of its own may be meant to leave by them alone.
    if case.downwards().any(|inner| inner.is("break_statement")) {
        return None;
    }
    let words = format!("This case has no break, so it runs on into the case on line {}.", next.line());
    let edit = if last.is("block") { last.append("break;") } else { last.insert_after("break;") };
    Some(ClassicSlip { node: last, words, patch: Patch::new("End the case with break.", [edit]), topics: BEHAVIOUR })
}

fn whole_division<'a>(node: AstNode<'a>) -> Option<ClassicSlip<'a>> {
    let (top, _, bottom) = node.sides().filter(|(_, operator, _)| *operator == "/")?;
    let is_real = |side: AstNode<'a>| {
        is_fraction(side)
            || side.is("decimal_floating_point_literal")
            || matches!(side.declared_type(), Some("double" | "float"))
    };
    let is_whole = |side: AstNode<'a>| {
        !is_real(side)
            && (side.number().is_some()
                || side.word("name") == "nextInt"
                || matches!(side.declared_type(), Some("int" | "long")))
    };
    let is_exact = top
        .number()
        .zip(bottom.number())
        .is_some_and(|(top, bottom)| top.checked_rem(bottom).is_none_or(|rest| rest == 0));
    let passes_on = |outer: &AstNode| {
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
    (is_whole(top) && is_whole(bottom) && !is_exact && wants_fraction).then_some(ClassicSlip {
        node,
        words,
        patch,
        topics: DICE,
    })
}

fn sign_after_equals(node: AstNode) -> Option<ClassicSlip> {
    let equals = node.get("operator").filter(|operator| operator.text() == "=")?.range();
    let sign = ["+", "-"].into_iter().find(|sign| node.source()[equals.end..].starts_with(&format!("{sign} ")))?;
    let words =
        format!("={sign} is not {sign}=. It sets {} to the number, and the old value is lost.", node.word("left"));
    let edit = node.splice(equals.start..equals.end + 1, format!("{sign}="));
    Some(ClassicSlip {
        node,
        words,
        patch: Patch::new(format!("Write {sign}= in place of ={sign}."), [edit]),
        topics: DICE,
    })
}

fn draw_in_each_branch(head: AstNode) -> Option<ClassicSlip> {
    if !head.is("if_statement") || head.role() == "alternative" {
        return None;
    }
    let is_roll = |call: &AstNode| call.is("method_invocation") && call.draws();
    let first = head.condition()?.downwards().find(is_roll)?;
    let conditions = std::iter::successors(Some(head), |link| link.get("alternative")).filter_map(AstNode::condition);
    let rolls: Vec<AstNode> =
        conditions.flat_map(AstNode::downwards).filter(|call| call.text() == first.text()).collect();
    let name = fresh_name(head, "roll");
    let kind = if is_fraction(first) { "double" } else { first.callee().map_or("int", |method| method.word("type")) };
    let declaration = head.insert_before(&format!("{kind} {name} = {};", first.text()));
    let edits = rolls.iter().map(|roll| roll.replace(&name)).chain([declaration]);
    let patch = Patch::new("Draw one number, and test that one in every branch.", edits);
    let words = format!("Each test calls {} again, so each looks at a new random number.", one_line(first.text()));
    (rolls.len() > 1).then_some(ClassicSlip { node: head, words, patch, topics: DICE })
}

/// A name that the program does not use yet.
pub fn fresh_name(near: AstNode, wish: &str) -> String {
    let names = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}{number}")));
    let is_free = |name: &String| near.code.all("identifier").all(|used| used.text() != name);
    names.into_iter().find(is_free).unwrap_or_default()
}

fn rounded_draw(node: AstNode) -> Option<ClassicSlip> {
    let [inside] = node.arguments()[..] else { return None };
    let draw = inside.downwards().find(|part| is_fraction(*part)).filter(|_| node.word("name") == "round")?;
    let (left, _, right) = draw.parent()?.sides().filter(|(_, operator, _)| *operator == "*")?;
    let factor = if left == draw { right } else { left };
    let patch = Patch::indivisible(
        "Cut the fraction off instead of rounding, and allow one more value.",
        [node.get("name")?.replace("floor"), factor.shift(1)],
    );
    let words = "Math.round gives the lowest and the highest value only half the chance of the others.".to_owned();
    Some(ClassicSlip { node, words, patch, topics: DICE })
}

fn same_object(node: AstNode) -> Option<ClassicSlip> {
    let (left, operator, right) = node.sides().filter(|(_, operator, _)| matches!(*operator, "==" | "!="))?;
    let is_typed_in =
        |value: &AstNode| value.downwards().any(|call| matches!(call.word("name"), "next" | "nextLine" | "readLine"));
    let words = format!("{operator} asks whether two strings are one object, not whether they have the same letters.");
    let not = if operator == "!=" { "!" } else { "" };
    let edit = node.replace(format!("{not}{}.equals({})", left.text(), right.text()));
    let patch = Patch::new("Compare the strings with equals.", [edit]);
    (right.is("string_literal") && left.values().iter().any(is_typed_in)).then_some(ClassicSlip {
        node,
        words,
        patch,
        topics: &[],
    })
}

fn caret_for_power(node: AstNode) -> Option<ClassicSlip> {
    static SQUARE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([\w.]+) *\^ *2\b").expect("the pattern is valid"));
    let is_caret = |part: AstNode| part.word("operator") == "^";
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
    (!patch.edits.is_empty()).then_some(ClassicSlip { node, words, patch, topics: &[] })
}

fn ends_a_line(node: AstNode) -> bool {
    node.word("name") == "println" || (node.is_text() && ["\\n", "%n"].iter().any(|end| node.text().contains(end)))
}

/// The last `print` of a method that draws and never ends a line.
fn row_never_ends(routine: AstNode) -> Option<ClassicSlip> {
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
    Some(ClassicSlip { node, words, patch, topics: &[Topic::Drawing] })
}

fn line_for_each_cell(node: AstNode) -> Option<ClassicSlip> {
    let [cell] = node.arguments()[..] else { return None };
    let is_cell = cell.is("array_access") || cell.quoted().is_some_and(|text| text.chars().count() == 1);
    let cells = node.upwards().find(|outer| outer.is_loop()).filter(|outer| !outer.draws())?;
    let alike = cells.downwards().filter(|call| call.word("name") == "println" && !call.arguments().is_empty());
    let patch =
        Patch::new("Use print inside the loop.", alike.filter_map(|call| Some(call.get("name")?.replace("print"))));
    let words = "println ends the line, so the rest of the row goes on a line of its own. print does not.".to_owned();
    (is_cell && node.word("name") == "println").then_some(ClassicSlip { node, words, patch, topics: &[Topic::Drawing] })
}
