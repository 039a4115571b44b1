//! Rules that read the source.

mod comments;
mod constructor;
mod constructs;
mod static_members;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::core::{Class, RequiredMethod};
use crate::engine::source::{Facts, MethodFacts, best_name};
use crate::engine::verdict::{Claim, Rule, Scorecard};

pub const RULES: &[&Rule] = &[
    &comments::JAVADOC_MISSING,
    &comments::STEP_COMMENTS_MISSING,
    &static_members::CONSTANT_MISSING,
    &static_members::CONSTANT_NAME,
    &static_members::CONSTANT_NOT_STATIC,
    &static_members::CONSTANT_NOT_FINAL,
    &static_members::CONSTANT_VALUE,
    &static_members::MAIN_MISSING,
    &static_members::MAIN_NOT_STATIC,
    &static_members::LIMIT_CONSTANT,
    &static_members::MEMBER_SIGNATURE,
    &constructs::WHILE_MISSING,
    &constructs::DO_WHILE_ONLY,
    &constructs::FOR_MISSING,
    &constructs::FOR_EACH_ONLY,
    &constructs::SWITCH_MISSING,
    &constructs::SWITCH_EXPRESSION_ONLY,
    &constructor::CLASS_NAME,
    &constructor::CONSTRUCTOR_MISSING,
    &constructor::PACKAGE_LINE,
];

/// Whether a rule has nothing to judge unless the spec has a `[class]`.
pub fn needs_class(rule: &str) -> bool {
    RULES.iter().any(|known| known.id == rule) && rule != constructor::PACKAGE_LINE.id && !constructs::has_rule(rule)
}

/// The members that the spec requires, as far as the program has them.
struct Members<'a> {
    main: Option<&'a MethodFacts>,
    methods: Vec<(&'a RequiredMethod, &'a MethodFacts)>,
}

/// `renamed` maps a required method's name to the student's, where that is known from what the method does.
pub fn judge(
    facts: &Facts,
    class: Option<&Class>,
    squares: i64,
    renamed: &BTreeMap<String, String>,
    card: &mut Scorecard,
) {
    card.extend(charges(facts, class, squares, renamed));
    // The whole source has been read, so each rule that it does not break holds.
    card.holds(RULES, facts.witness());
}

pub fn charges(facts: &Facts, class: Option<&Class>, squares: i64, renamed: &BTreeMap<String, String>) -> Vec<Claim> {
    let mut charges = constructs::charges(facts);
    charges.extend(constructor::package_line(facts));
    if let Some(class) = class {
        let members = Members::find(facts, class, renamed);
        charges.extend(comments::charges(facts, class, &members));
        charges.extend(static_members::charges(facts, squares, class, &members));
        charges.extend(constructor::charges(facts, class));
    }
    charges
}

impl<'a> Members<'a> {
    fn find(facts: &'a Facts, class: &'a Class, renamed: &BTreeMap<String, String>) -> Self {
        let required: Vec<&String> = class.methods.keys().collect();
        let declared = || facts.classes().flat_map(|class| &class.methods).map(|method| method.name.as_str());
        let methods = class.methods.iter().filter_map(|(wanted, method)| {
            let name = renamed.get(wanted).map(String::as_str).or_else(|| best_name(wanted, declared(), &required))?;
            let overloads = facts.methods(name).into_iter();
            Some((method, overloads.max_by_key(|found| (found.parameters == signature(method).1, found.doc))?))
        });
        let main = facts
            .methods("main")
            .into_iter()
            .max_by_key(|main| (main.parameters == ["String[]"], main.modifiers.is_static));
        Members { main, methods: methods.collect() }
    }
}

/// The return type and parameter types that go with a method's duty.
fn signature(method: &RequiredMethod) -> (&'static str, &'static [&'static str]) {
    if method.does == "random" { ("int", &["int", "int"]) } else { ("void", &[]) }
}
