//! Opens a program's source to the oracle: its dice, its output, its positions and its loops.

use std::sync::LazyLock;

use regex::Regex;

use crate::mutate::Program;
use crate::styles::{CLASS, Style};
use crate::syntax::{descendants, is_loop, method_name, parse};

static STAND_INS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let stand_ins = [
        (r"(?m)^(package .*|import .*Random);", ""),
        (r"\b(Secure|Splittable|ThreadLocal)?Random\b", "oracle.Dice"),
        (r"\bMath\.random\(", "oracle.Dice.current().nextDouble("),
        (r"\b(?:System|Thread)\.(out|in|exit|sleep)\b", "oracle.Seam.$1"),
    ];
    stand_ins.into_iter().map(|(pattern, stand_in)| (Regex::new(pattern).unwrap(), stand_in)).collect()
});

pub fn opened(program: &Program) -> String {
    let source = &program.source;
    let tree = parse(source);
    let mut insertions = Vec::new();
    for node in descendants(tree.root_node()) {
        let Some(body) = node.child_by_field_name("body") else { continue };
        if is_loop(node) {
            insertions.push((body.start_byte(), "{ oracle.Seam.looped(); ".to_owned()));
            insertions.push((body.end_byte(), " }".to_owned()));
        } else if let Some(first_statement) = method_name(node, source).and_then(|name| on_entry(name, program.style)) {
            insertions.push((body.start_byte() + 1, first_statement));
        }
    }
    insertions.sort_by_key(|(offset, _)| *offset);
    let mut opened = source.clone();
    for (offset, text) in insertions.iter().rev() {
        opened.insert_str(*offset, text);
    }
    STAND_INS.iter().fold(opened, |text, (pattern, stand_in)| pattern.replace_all(&text, *stand_in).into_owned())
}

fn on_entry(method: &str, style: &Style) -> Option<String> {
    let [low, high] = &style.limits;
    match method {
        CLASS => Some(format!("oracle.Seam.constructed({});", members(style))),
        "simulateTortoiseMove" => Some("oracle.Seam.moving(0);".to_owned()),
        "simulateHareMove" => Some("oracle.Seam.moving(1);".to_owned()),
        "randomBetween" => {
            Some(format!("if (oracle.Seam.standsIn({low}, {high})) return oracle.Seam.between({low}, {high});"))
        }
        _ => None,
    }
}

/// Java for an `oracle.Members` that reaches this style's private parts.
fn members(style: &Style) -> String {
    let [tortoise, hare] = &style.positions;
    let plain_calls = ["simulateTortoiseMove()", "simulateHareMove()"].map(String::from);
    let [move_tortoise, move_hare] = style.moves.as_ref().unwrap_or(&plain_calls);
    let sign = if style.backwards { -1 } else { 1 };
    let arguments = if style.high_first { "high, low" } else { "low, high" };
    format!(
        "new oracle.Members() {{ \
         public int[] steps(int racer, int seamTortoise, int seamHare) {{ \
         int[] before = {{seamTortoise, seamHare}}; {tortoise} = before[0]; {hare} = before[1]; \
         if (racer == 0) {move_tortoise}; else {move_hare}; \
         return new int[] {{{sign} * ({tortoise} - before[0]), {sign} * ({hare} - before[1])}}; }} \
         public int between(int low, int high) {{ return randomBetween({arguments}); }} }}"
    )
}
