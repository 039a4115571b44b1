//! The class's name and its constructor.

use crate::core::Class;
use crate::core::Urgency;
use crate::core::Value;
use crate::engine::source::{ClassFacts, Facts, near_name};
use crate::engine::verdict::{Claim, Rule};

pub static CLASS_NAME: Rule = Rule {
    id: "class-name",
    urgency: Urgency::Form,
    about: "The race's class has another name or spelling than `class.name`. It is graded in full all the same.",
    hint: "Rename the class, its constructor and its file. Java tells capitals from small letters.",
};

pub static CONSTRUCTOR_MISSING: Rule = Rule {
    id: "constructor-missing",
    urgency: Urgency::Form,
    about: "The race's class declares no constructor without arguments.",
    hint: "A constructor has the name of its class and no return type. This one takes no arguments and runs the race.",
};

pub static PACKAGE_LINE: Rule = Rule {
    id: "package-line",
    urgency: Urgency::Form,
    about: "A source file has a `package` line. Free unless a spec lists it.",
    hint: "This assignment asks for the default package: remove the line before you hand the file in.",
};

pub fn charges(facts: &Facts, class: &Class) -> Vec<Claim> {
    let Some(race) = facts.race_class() else {
        return vec![
            CONSTRUCTOR_MISSING
                .claim(facts.witness(), format!("There is no class {}, and so no constructor.", class.name)),
        ];
    };
    let misnamed = (race.name != class.name && !race.implicit).then(|| {
        let charge =
            CLASS_NAME.claim(facts.witness(), format!("The class is named {}, not {}.", race.name, class.name));
        charge.compare(Value::name(&class.name), Value::name(&race.name)).at(race.place.clone())
    });
    misnamed.into_iter().chain(race.no_argument_constructor().is_none().then(|| no_constructor(facts, race))).collect()
}

fn no_constructor(facts: &Facts, race: &ClassFacts) -> Claim {
    let lookalike = race.methods.iter().find(|method| near_name(&race.name, &method.name));
    let (message, place) = match (lookalike, race.constructors.first()) {
        _ if race.implicit => {
            ("The file declares no class for the race, and so no constructor.".to_owned(), &race.place)
        }
        (Some(method), _) => {
            (format!("{} has a return type, so it is a method and not a constructor.", method.name), &method.place)
        }
        (None, Some(other)) => (format!("Every constructor of {} takes arguments.", race.name), &other.place),
        (None, None) => (format!("{} has no constructor.", race.name), &race.place),
    };
    CONSTRUCTOR_MISSING.claim(facts.witness(), message).at(place.clone())
}

pub fn package_line(facts: &Facts) -> Option<Claim> {
    let (name, place) = facts.files().iter().find_map(|file| file.package.as_ref())?;
    Some(PACKAGE_LINE.claim(facts.witness(), format!("The code is in the package {name}.")).at(place.clone()))
}
