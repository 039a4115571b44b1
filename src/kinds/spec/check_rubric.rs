//! Checks a spec's rubric and settings.

use indexmap::IndexMap;

use super::mistake::{KeyPath, Mistake, Mistakes, keys};
use super::{Price, Spec};
use crate::core::Points;
use crate::kinds::{rules, style};

const MAX_POINTS: Points = Points::whole(10_000);
const MAX_ITEMS: usize = 100;

pub fn check(spec: &Spec, mistakes: &mut Mistakes) {
    mistakes.line(&spec.name, keys!["name"]);
    mistakes.line(&spec.title, keys!["title"]);
    points(spec, mistakes);
    rule_lists(spec, mistakes);
    idle_items(spec, mistakes);
    settings(spec, mistakes);
}

fn points(spec: &Spec, mistakes: &mut Mistakes) {
    let mut sound = mistakes.within(spec.items.len(), 1..=MAX_ITEMS, "the number of items", keys!["items"]);
    for (id, item) in &spec.items {
        mistakes.id(id, keys!["items", id]);
        mistakes.line(&item.title, keys!["items", id, "title"]);
        sound &=
            mistakes.within(item.points, Points::ZERO..=MAX_POINTS, "an item's points", keys!["items", id, "points"]);
        let prices = item.rules.keys().filter_map(|rule| match item.rules[rule] {
            Price::Points(price) => Some((price, keys!["items", id, "rules", rule])),
            Price::Word(_) => None,
        });
        for (points, path) in prices.chain([(item.points, keys!["items", id, "points"])]) {
            if !points.is_multiple_of(Points::HALF) {
                mistakes.add(Mistake::new(format!("points are whole or half, not {points}")).at(path));
            }
        }
        // An item of no points turns all its rules into notes.
        let dear = item
            .rules
            .iter()
            .filter(|(_, price)| matches!(price, Price::Points(price) if *price > item.points && item.points > 0));
        let dear: Vec<&str> = dear.map(|(rule, _)| rule.as_str()).collect();
        if !dear.is_empty() {
            let mistake = Mistake::new(format!(
                "the price of `{}` is more than the {} points of `{id}`",
                dear.join("`, `"),
                item.points
            ));
            let mistake = mistake
                .at_all(dear.iter().map(|rule| keys!["items", id, "rules", rule]))
                .at(keys!["items", id, "points"]);
            mistakes.add(
                mistake.help(format!("under [items.{id}.rules], write a lower price, or \"all\" for the whole item")),
            );
        }
    }
    if !sound {
        return;
    }
    let sum = spec.max_score();
    let all_points = spec.items.keys().map(|id| keys!["items", id, "points"]);
    if sum == 0 {
        mistakes.add(Mistake::new("no item has any points").at_all(all_points));
    } else if let Some(total) = spec.total.filter(|total| *total != sum) {
        let mistake = Mistake::new(format!("the items' points add up to {sum}, not to the total of {total}"));
        let help = format!("change the points, or write total = {sum} at the top of the file");
        mistakes.add(mistake.at(keys!["total"]).at_all(all_points).help(help));
    }
}

fn rule_lists(spec: &Spec, mistakes: &mut Mistakes) {
    let mut known = |rule: &str, path: KeyPath| {
        if !rules().any(|known| known.id == rule) {
            let mistake =
                Mistake::new(format!("there is no rule `{rule}`")).at_key(path).help("docs/rules.md lists the rules");
            mistakes.add(mistake.suggest(rule, rules().map(|known| known.id)));
        }
    };
    spec.hints.keys().for_each(|rule| known(rule, keys!["hints", rule]));
    let mut listed_by: IndexMap<&str, Vec<&String>> = IndexMap::new();
    for (id, item) in &spec.items {
        item.rules.keys().for_each(|rule| known(rule, keys!["items", id, "rules", rule]));
        for rule in item.rules.keys().filter(|rule| item.price(rule).is_some()) {
            listed_by.entry(rule).or_default().push(id);
        }
    }
    // Only a rule about one racer or one method can tell which of several items pays.
    let methods = || spec.class.iter().flat_map(|class| class.methods.values());
    let racer_items = spec.racer_items();
    let has_owner = |id: &String| racer_items.contains(&id) || methods().any(|method| method.item == *id);
    let for_each_racer =
        |items: &[&String]| !racer_items.is_empty() && racer_items.iter().all(|item| items.contains(item));
    let may_share = |items: &[&String]| items.iter().all(|id| has_owner(id)) || for_each_racer(items);
    for (rule, items) in listed_by.iter().filter(|(_, items)| items.len() > 1 && !may_share(items)) {
        let mistake = Mistake::new(format!("`{rule}` is listed by both `{}` and `{}`", items[0], items[1]));
        let mistake = items.iter().fold(mistake, |mistake, id| mistake.at_key(keys!["items", id, "rules", rule]));
        mistakes.add(mistake.help("one fault is charged once: set it to \"off\" in the item that should not pay"));
    }
}

/// An item that has nothing to judge would give everyone its points.
fn idle_items(spec: &Spec, mistakes: &mut Mistakes) {
    for (id, item) in &spec.items {
        let applied: Vec<&String> = item.rules.keys().filter(|rule| item.price(rule).is_some()).collect();
        let (message, help) = match applied[..] {
            _ if item.manual => continue,
            [] if item.points > 0 => (
                "applies no rule, so everyone would get its points",
                "list a rule, set manual = true to grade it yourself",
            ),
            [_, ..] if spec.class.is_none() && applied.iter().all(|rule| style::needs_class(rule)) => {
                ("judges required members, but the spec has no [class]", "describe the class")
            }
            _ => continue,
        };
        let mistake = Mistake::new(format!("`{id}` {message}")).at_key(keys!["items", id]);
        mistakes.add(
            mistake.help(format!("{help}, or remove the item (if it is inherited, add \"items.{id}\" to `drop`)")),
        );
    }
}

fn settings(spec: &Spec, mistakes: &mut Mistakes) {
    let odds = spec.tolerances.odds;
    mistakes.within(odds, 1e-9..=0.5, "the tolerance for odds", keys!["tolerances", "odds"]);
    mistakes.within(spec.tolerances.ticks, 0..=1000, "the tolerance for ticks", keys!["tolerances", "ticks"]);
    let (rate, rate_key) = (spec.late.percent_per_day, keys!["late", "percent_per_day"]);
    if mistakes.within(rate, 0.0..=100.0, "the late rate", rate_key.clone()) && rate > 0.0 && rate < 1.0 {
        let mistake = Mistake::new(format!("a late rate of {rate} would take {rate}% a day")).at(rate_key);
        mistakes.add(mistake.help(format!("for {0:.0}% a day, write {0:.0}", rate * 100.0)));
    }
    let limits = &spec.limits;
    for (key, value, range) in [
        ("cpu_seconds", limits.cpu_seconds, 1..=3600),
        ("wall_seconds", limits.wall_seconds, 1..=3600),
        ("heap_mb", limits.heap_mb, 16..=16_384),
        ("output_mb", limits.output_mb, 1..=1024),
        ("file_mb", limits.file_mb, 1..=1024),
        ("threads", limits.threads, 1..=4096),
        ("steps", limits.steps, 1000..=1_000_000_000),
        ("compiler_cpu_seconds", limits.compiler_cpu_seconds, 1..=3600),
        ("compiler_heap_mb", limits.compiler_heap_mb, 16..=16_384),
    ] {
        mistakes.within(value, range, &format!("`{key}`"), keys!["limits", key]);
    }
    for (rule, hint) in spec.hints.iter().filter(|(_, hint)| hint.trim().is_empty() || hint.len() > 2000) {
        mistakes.add(
            Mistake::new(format!("a hint has 1 to 2000 characters, not {}", hint.trim().len()))
                .at(keys!["hints", rule]),
        );
    }
}
