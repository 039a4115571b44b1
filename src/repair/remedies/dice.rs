//! Remedies for seeds, the random helper, and numbers that are shared.

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::race_code::RaceCode;
use crate::repair::revision::Patch;

pub fn remedies(fault: &FindingInCode) -> Vec<Patch> {
    match (fault.finding.rule.as_str(), &fault.race) {
        ("random-range" | "random-uneven" | "random-broken", _) => {
            fault.code.random_helper().and_then(between).into_iter().collect()
        }
        ("shared-draw", Some(race)) => own_draws(race),
        ("random-seed" | "same-seed", _) => vec![unseeded(fault)],
        _ => Vec::new(),
    }
}

fn unseeded(fault: &FindingInCode) -> Patch {
    let generators =
        fault.code.all("object_creation_expression").filter(|created| created.word("type").ends_with("Random"));
    let seeds =
        generators.filter(|created| !created.arguments().is_empty()).filter_map(|created| created.get("arguments"));
    let reseeds = fault.code.all("method_invocation").filter(|call| call.word("name") == "setSeed");
    let edits = seeds.map(|seed| seed.replace("()")).chain(reseeds.filter_map(AstNode::statement).map(AstNode::remove));
    Patch::new("Give the generator no seed, so that it picks a new one in each run.", edits)
}

/// Writes the helper's draw afresh, with the student's own generator and names.
fn between(helper: AstNode) -> Option<Patch> {
    let (Some(draw), [first, second]) = (helper.downwards().find(|node| node.is_draw()), &helper.parameters()[..])
    else {
        return None;
    };
    let is_part = |outer: &AstNode| {
        outer.kind().ends_with("expression") && !outer.is("assignment_expression")
            || matches!(outer.kind(), "argument_list" | "method_invocation")
    };
    let whole = draw.upwards().take_while(is_part).last().unwrap_or(draw);
    let mut names = [first, second].map(|parameter| parameter.word("name"));
    if helper.takes_high_limit_first() {
        names.reverse();
    }
    let [low, high] = names;
    let roll = match draw.word("name") {
        "nextInt" => format!("{}.nextInt({high} - {low} + 1)", draw.word("object")),
        _ => format!("(int) ({} * ({high} - {low} + 1))", draw.text()),
    };
    let words = format!("Draw one of {high} - {low} + 1 numbers, and add {low}.");
    Some(Patch::new(words, [whole.replace(format!("{low} + {roll}"))]))
}

/// Draws again before the second racer moves.
fn own_draws(race: &RaceCode) -> Vec<Patch> {
    let words = "Draw a new random number for the second racer.";
    let tick = race.tick();
    let rolls = tick.iter().flat_map(|statement| statement.reached()).filter_map(|node| match node.kind() {
        "variable_declarator" => node.get("name").zip(node.get("value")),
        _ => node.target().zip(node.get("right")).filter(|_| node.word("operator") == "="),
    });
    let rolls = rolls.filter(|(name, value)| {
        value.draws() && !race.is_position(*name) && !value.routine().is_some_and(AstNode::is_random_helper)
    });
    let mut patches = Vec::new();
    for (name, roll) in rolls {
        let uses = |node: &AstNode| node.is("identifier") && node.text() == name.text() && *node != name;
        let copies = tick.iter().flat_map(|statement| statement.downwards()).filter(uses).filter(|used| {
            matches!(used.role(), "value" | "right")
                && used.parent().is_some_and(|set| matches!(set.word("operator"), "" | "="))
        });
        patches.extend(copies.last().map(|copy| Patch::new(words, [copy.replace(roll.text())])));
        let Some(own) = tick.iter().position(|statement| statement.reached().any(|node| node == roll)) else {
            continue;
        };
        let users: Vec<AstNode> =
            tick[own + 1..].iter().copied().filter(|statement| statement.reached().any(|node| uses(&node))).collect();
        let movers = || users.iter().filter(|user| race.moves(**user) != [false; 2]);
        let second = movers().find(|user| Some(race.moves(**user)) != movers().next().map(|first| race.moves(*first)));
        let again = if tick[own].contains(roll) {
            format!("{} = {};", name.text(), roll.text())
        } else {
            tick[own].unindented()
        };
        patches
            .extend(second.into_iter().chain(users.get(1)).map(|user| Patch::new(words, [user.insert_before(&again)])));
    }
    patches
}
