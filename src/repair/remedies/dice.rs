//! Seeds, the random helper, and numbers that are shared.

use super::Case;
use super::race::Race;
use crate::repair::code::Node;
use crate::repair::edit::Patch;

pub fn remedies(case: &Case) -> Vec<Patch> {
    match (case.finding.rule.as_str(), &case.race) {
        ("random-range" | "random-uneven" | "random-broken", _) => {
            case.code.random_helper().map(between).unwrap_or_default()
        }
        ("random-unused", _) => through_helper(case).into_iter().collect(),
        ("move-odds", Some(_)) => limits_from_the_table(case),
        ("shared-draw", Some(race)) => own_draws(race),
        (rule, _) if rule.contains("seed") => vec![unseeded(case)],
        _ => Vec::new(),
    }
}

fn unseeded(case: &Case) -> Patch {
    let generators =
        case.code.all("object_creation_expression").filter(|created| created.word("type").ends_with("Random"));
    let seeds =
        generators.filter(|created| !created.arguments().is_empty()).filter_map(|created| created.get("arguments"));
    let reseeds = case.code.all("method_invocation").filter(|call| call.word("name") == "setSeed");
    let edits = seeds.map(|seed| seed.replace("()")).chain(reseeds.filter_map(Node::statement).map(Node::remove));
    Patch::new("Give the generator no seed, so that it picks a new one in each run.", edits)
}

/// Writes the helper's draw afresh, with the student's own generator and names.
fn between(helper: Node) -> Vec<Patch> {
    let (Some(draw), [first, second]) = (helper.downwards().find(|node| node.is_draw()), &helper.parameters()[..])
    else {
        return Vec::new();
    };
    let is_part = |outer: &Node| {
        outer.kind().ends_with("expression") && !outer.is("assignment_expression")
            || matches!(outer.kind(), "argument_list" | "method_invocation")
    };
    let whole = draw.upwards().take_while(is_part).last().unwrap_or(draw);
    let mut names = [first, second].map(|parameter| parameter.word("name"));
    let falls =
        |call: Node| call.callee() == Some(helper) && call.arguments()[0].number() > call.arguments()[1].number();
    if helper.code.all("method_invocation").any(falls) {
        names.reverse();
    }
    let [low, high] = names;
    let roll = match draw.word("name") {
        "nextInt" => format!("{}.nextInt({high} - {low} + 1)", draw.word("object")),
        _ => format!("(int) ({} * ({high} - {low} + 1))", draw.text()),
    };
    let words = format!("Draw one of {high} - {low} + 1 numbers, and add {low}.");
    let mut patches = vec![Patch::new(&words, [whole.replace(format!("{low} + {roll}"))])];
    let result = helper.all("return_statement").last().and_then(Node::child).filter(|result| !result.holds(draw));
    patches.extend(result.map(|result| Patch::new(words, [result.replace(format!("{low} + {roll}"))])));
    patches
}

/// For a move whose odds cannot be worked out: limits that no row has become those of a row that no call has.
fn limits_from_the_table(case: &Case) -> Vec<Patch> {
    let reach = case.code.routine_at(case.finding).map(Node::reach).unwrap_or_default();
    let calls = reach.into_iter().flat_map(|part| part.all("method_invocation"));
    let limits = |call: Node<'_>| match call.arguments()[..] {
        [one, other] if call.callee().is_some_and(Node::is_random_helper) => one.number().zip(other.number()),
        _ => None,
    };
    let calls: Vec<(Node, (i64, i64))> = calls.filter_map(|call| Some((call, limits(call)?))).collect();
    let spellings = |(low, high): (i64, i64)| [(low, high), (high, low), (-low, -high), (-high, -low)];
    let rows = case.clues().ranges;
    let selectors = [(0, 9), (1, 10), (0, 99), (1, 100)];
    let unused = rows.iter().filter(|&&row| calls.iter().all(|(_, own)| !spellings(row).contains(own)));
    let wanted: Vec<(i64, i64)> = unused.flat_map(|&row| spellings(row)).collect();
    let mut patches = Vec::new();
    for &(call, own) in &calls {
        if rows.iter().chain(&selectors).any(|&row| spellings(row).contains(&own)) {
            continue;
        }
        let near =
            selectors.into_iter().filter(|other| other.0.abs_diff(own.0).saturating_add(other.1.abs_diff(own.1)) == 1);
        for (one, other) in wanted.iter().copied().filter(|row| row.0 == own.0 || row.1 == own.1).chain(near) {
            let words = format!("Change {} to {}({one}, {other}).", call.text(), call.word("name"));
            patches
                .push(Patch::new(words, call.get("arguments").map(|list| list.replace(format!("({one}, {other})")))));
        }
    }
    patches
}

/// Sends the draws that are made elsewhere through the helper.
fn through_helper(case: &Case) -> Option<Patch> {
    let helper = case.code.random_helper()?;
    let draws = case.code.nodes().filter(|draw| draw.is_draw() && !helper.holds(*draw));
    let edits = draws.filter_map(|draw| {
        let (roll, faces) = match draw.arguments()[..] {
            [faces] => (draw, faces.number()?),
            _ => (
                draw.upwards().take(4).find(|cast| cast.is("cast_expression"))?,
                draw.parent()?.children().find_map(Node::number)?,
            ),
        };
        let sum = roll
            .parent()
            .filter(|sum| sum.word("operator") == "+")
            .and_then(|sum| Some((sum, sum.children().find_map(Node::number)?)));
        let (whole, low) = sum.unwrap_or((roll, 0));
        Some(whole.replace(format!("{}({low}, {})", helper.word("name"), low.checked_add(faces)? - 1)))
    });
    Some(Patch::new(format!("Draw the random numbers with {}.", helper.word("name")), edits))
}

/// Draws again before the second racer moves.
fn own_draws(race: &Race) -> Vec<Patch> {
    let words = "Draw a new random number for the second racer.";
    let tick = race.tick();
    let rolls = tick.iter().flat_map(|statement| statement.reached()).filter_map(|node| match node.kind() {
        "variable_declarator" => node.get("name").zip(node.get("value")),
        _ => node.target().zip(node.get("right")).filter(|_| node.word("operator") == "="),
    });
    let rolls = rolls.filter(|(name, value)| {
        value.draws() && !race.is_position(*name) && !value.routine().is_some_and(Node::is_random_helper)
    });
    let mut patches = Vec::new();
    for (name, roll) in rolls {
        let uses = |node: &Node| node.is("identifier") && node.text() == name.text() && *node != name;
        let copies = tick.iter().flat_map(|statement| statement.downwards()).filter(uses).filter(|used| {
            matches!(used.role(), "value" | "right")
                && used.parent().is_some_and(|set| matches!(set.word("operator"), "" | "="))
        });
        patches.extend(copies.last().map(|copy| Patch::new(words, [copy.replace(roll.text())])));
        let Some(own) = tick.iter().position(|statement| statement.reached().any(|node| node == roll)) else {
            continue;
        };
        let users: Vec<Node> =
            tick[own + 1..].iter().copied().filter(|statement| statement.reached().any(|node| uses(&node))).collect();
        let movers = || users.iter().filter(|user| race.moves(**user) != [false; 2]);
        let second = movers().find(|user| Some(race.moves(**user)) != movers().next().map(|first| race.moves(*first)));
        let again =
            if tick[own].holds(roll) { format!("{} = {};", name.text(), roll.text()) } else { tick[own].lifted() };
        patches
            .extend(second.into_iter().chain(users.get(1)).map(|user| Patch::new(words, [user.insert_before(&again)])));
    }
    patches
}
