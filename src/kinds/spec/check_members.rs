//! Checks a spec's required members, and the items that pay for them and for the racers.

use super::mistake::{Mistake, Mistakes, keys};
use super::{Class, Spec};
use crate::engine::source::tokens::{TokenKind, tokens};
use crate::kinds::Signature;

const DUTIES: [&str; 2] = ["random", "draw"];

pub fn check(spec: &Spec, mistakes: &mut Mistakes) {
    for (id, racer) in &spec.racers {
        mistakes.one_of(&racer.item, spec.items.keys(), "item", keys!["racers", id, "item"]);
        if DUTIES.contains(&id.as_str()) {
            mistakes.add(
                Mistake::new(format!("`{id}` is a method's duty, so it cannot be a racer's id"))
                    .at_key(keys!["racers", id]),
            );
        }
    }
    for (class, signatures) in &spec.members {
        for index in (0..signatures.len()).filter(|index| Signature::parse(&signatures[*index]).is_none()) {
            let mistake =
                Mistake::new("this is no signature").help("for example, \"Die(int)\" or \"static int roll(int, int)\"");
            mistakes.add(mistake.at(keys!["members", class, index]));
        }
    }
    if let Some(class) = &spec.class {
        members(spec, class, mistakes);
    }
}

fn members(spec: &Spec, class: &Class, mistakes: &mut Mistakes) {
    let is_name =
        |name: &str| tokens(name).next().is_some_and(|token| token.kind == TokenKind::Name && token.text == name);
    let not_a_name = |name: &str| Mistake::new(format!("`{name}` is not a name that Java allows"));
    let constants = [("track_constant", &class.track_constant), ("limit_constant", &class.limit_constant)];
    let constants: Vec<_> =
        constants.into_iter().filter_map(|(key, name)| Some((name.clone()?, keys!["class", key]))).collect();
    for (name, path) in constants.iter().chain([&(class.name.clone(), keys!["class", "name"])]) {
        if !is_name(name) {
            mistakes.add(not_a_name(name).at(path.clone()));
        }
    }
    mistakes.distinct(&constants, "are the same name");
    mistakes.within(class.step_comments, 0..=100, "the number of step comments", keys!["class", "step_comments"]);

    let duties: Vec<String> = DUTIES.map(String::from).into_iter().chain(spec.racers.keys().cloned()).collect();
    let mut taken = Vec::new();
    for (name, method) in &class.methods {
        if !is_name(name) {
            mistakes.add(not_a_name(name).at_key(keys!["class", "methods", name]));
        }
        mistakes.one_of(&method.does, duties.iter(), "duty or racer", keys!["class", "methods", name, "does"]);
        mistakes.one_of(&method.item, spec.items.keys(), "item", keys!["class", "methods", name, "item"]);
        taken.push((method.does.clone(), keys!["class", "methods", name]));
    }
    mistakes.distinct(&taken, "do the same thing; to rename an inherited method, name the old one in `drop`");
}
