//! Writes docs/rules.md from the rules and the built-in specs.

use std::fmt::Write;

use crate::core::Points;
use crate::engine::verdict::Rule;
use crate::kinds::Spec;

const INTRODUCTION: &str = "\
# Rules

<!-- Generated from src/kinds by `UPDATE_RULES=1 cargo test --lib kinds::manual`. -->

A finding names its rule. The [spec](spec.md) says which item pays for a rule and how much; the last two columns give
that for the built-in specs. A dash means that the rule is not applied.

- One cause is one finding, however many places it shows in. No item goes below 0.
- An echo of another fault is not charged. A faulty random helper is replaced by a correct one before the moves are
  judged, and endings are judged against the program's own finish.
- An item earns its points only once its rules were seen to hold. Behaviour that was never written earns nothing.
- What cannot be established is undecided and marked for review, as is a program whose ordinary run gives no result.
";

fn price(spec: &Spec, rule: &Rule) -> String {
    let prices = spec.items.iter().filter_map(|(id, item)| Some((id, item.points, item.price(rule.id)?)));
    let prices: Vec<String> = prices
        .map(|(id, points, price)| match price {
            Points::ZERO => "note".to_owned(),
            price if price >= points => format!("all of `{id}`"),
            price => format!("{price} of `{id}`"),
        })
        .collect();
    match prices.as_slice() {
        [] if ["does-not-compile", "not-simulated"].contains(&rule.id) => "always".to_owned(),
        [] => "-".to_owned(),
        [first, _, ..] => format!("{} of its own item", first.split(' ').next().unwrap()),
        [only] => only.clone(),
    }
}

fn page() -> String {
    let specs = ["csc221", "deitel"].map(|name| Spec::load(name).unwrap());
    let mut page = INTRODUCTION.to_owned();
    for (title, rules) in super::groups() {
        write!(page, "\n## {title}\n\n| Rule | Finds | csc221 | deitel |\n|---|---|---|---|\n").unwrap();
        for rule in rules {
            let [csc221, deitel] = specs.each_ref().map(|spec| price(spec, rule));
            writeln!(page, "| `{}` | {} | {csc221} | {deitel} |", rule.id, rule.about).unwrap();
        }
    }
    page
}

#[test]
fn the_page_of_rules_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    if std::env::var_os("UPDATE_RULES").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page(), "run UPDATE_RULES=1 cargo test --lib kinds::manual");
}
