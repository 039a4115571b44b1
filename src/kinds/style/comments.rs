//! Javadoc above the members, and comments on the steps inside them.

use super::Members;
use crate::core::Class;
use crate::core::Urgency;
use crate::core::Value;
use crate::core::prose::listed;
use crate::engine::source::{Doc, Facts};
use crate::engine::verdict::{Claim, Rule};

pub static JAVADOC_MISSING: Rule = Rule {
    id: "javadoc-missing",
    urgency: Urgency::Comments,
    about: "No real Javadoc directly above the class, the constructor, `main` or a required method, charged in \
            proportion. Empty Javadoc, an IDE's template and bare tags do not count. A member that is missing is not \
            charged again here, but a class with no Javadoc or no code pays the whole price.",
    hint: "Directly above each, write a comment that starts with /** and says what it is for.",
};

pub static STEP_COMMENTS_MISSING: Rule = Rule {
    id: "step-comments-missing",
    urgency: Urgency::Comments,
    about: "Fewer comments inside bodies than `class.step_comments`. Empty comments, an IDE's templates and \
            commented-out code do not count; prose in any language does.",
    hint: "Inside your methods, say in your own words what each main step does.",
};

/// For the student who sees a comment there and cannot tell what is wrong with it.
const NEAR_MISSES: [(Doc, &str); 4] = [
    (Doc::AboveImports, " The one at the top of the file must go below the package and import lines."),
    (Doc::BelowHeader, " A method's Javadoc goes above its first line, not below it."),
    (Doc::PlainComment, " A comment that starts with // or /* is not Javadoc."),
    (Doc::Hollow, " Javadoc that is empty, has only bare tags or was written by the IDE does not count."),
];

pub fn charges(facts: &Facts, class: &Class, members: &Members) -> Vec<Claim> {
    let mut bodies = facts.classes().flat_map(|class| class.methods.iter().chain(&class.constructors));
    if members.methods.is_empty() && !bodies.any(|body| body.has_statements) {
        let place = facts.race_class().map(|class| class.place.clone());
        let mut charges = vec![
            JAVADOC_MISSING
                .claim(facts.witness(), "The class has no code yet, so there is nothing for Javadoc to describe."),
        ];
        if class.step_comments > 0 {
            charges.push(
                STEP_COMMENTS_MISSING.claim(facts.witness(), "The class has no steps yet for comments to explain."),
            );
        }
        return charges.into_iter().map(|charge| charge.at(place.clone())).collect();
    }
    javadoc(facts, class, members).into_iter().chain(step_comments(facts, class)).collect()
}

fn javadoc(facts: &Facts, class: &Class, members: &Members) -> Option<Claim> {
    let race = facts.race_class()?;
    let mut present = Vec::new();
    if !race.implicit {
        present.push(("the class", race.doc, &race.place));
    }
    present.extend(race.no_argument_constructor().map(|found| ("the constructor", found.doc, &found.place)));
    let methods = members.main.into_iter().chain(members.methods.iter().map(|(_, found)| *found));
    present.extend(methods.map(|found| (found.name.as_str(), found.doc, &found.place)));

    let lacking: Vec<_> = present.iter().filter(|(_, doc, _)| *doc != Doc::Real).collect();
    let (.., first_place) = lacking.first()?;
    let required = ["class", "constructor", "main"].len() + class.methods.len();
    let share = if lacking.len() == present.len() { 1.0 } else { lacking.len() as f64 / required as f64 };
    let names: Vec<&str> = lacking.iter().map(|(name, ..)| *name).collect();
    let found = |(doc, _): &&(Doc, &str)| lacking.iter().any(|(_, lacks, _)| lacks == doc);
    let why: String = NEAR_MISSES.iter().filter(found).map(|(_, why)| *why).collect();
    let message = format!("There is no Javadoc directly above {}.{why}", listed(&names, "and"));
    Some(JAVADOC_MISSING.claim(facts.witness(), message).times(share).at((*first_place).clone()))
}

fn step_comments(facts: &Facts, class: &Class) -> Option<Claim> {
    let found: usize = facts.files().iter().map(|file| file.step_comments.len()).sum();
    if found >= class.step_comments {
        return None;
    }
    let idle = facts.files().iter().any(|file| file.idle_comments > 0);
    let why = if idle { " Empty comments, the IDE's own and commented-out code do not count." } else { "" };
    let race = facts.race_class()?;
    let place = race.no_argument_constructor().map_or(&race.place, |constructor| &constructor.place);
    let charge = STEP_COMMENTS_MISSING
        .claim(facts.witness(), format!("Too few comments explain the steps inside your methods.{why}"));
    Some(
        charge
            .compare(Value::described(format!("at least {}", class.step_comments)), Value::Number(found as i64))
            .at(place.clone()),
    )
}
