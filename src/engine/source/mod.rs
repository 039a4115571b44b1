//! What the syntax tree says about a program, whether or not it compiles.

mod comments;
mod constants;
mod fingerprint;
mod mend;
mod model;
mod names;
mod read;
pub mod tokens;
mod tree;

pub use fingerprint::fingerprint;
pub use mend::mend;
pub use model::{ClassFacts, Construct, Doc, FileFacts, MethodFacts, VariableFacts};
pub use names::{best_name, near_name};
pub use tree::parse_as_it_is;

use crate::core::Class;
use crate::core::Place;
use crate::engine::submission::Submission;
use crate::engine::verdict::{Sighted, Witness};

/// How to tell an assignment's program from a student's other files.
#[derive(Debug, Clone, Default)]
pub struct Sought {
    pub class: Option<Class>,
    /// What the assignment is about: for each thing, its names.
    pub subjects: Vec<Vec<String>>,
    /// Words that its program is likely to have. With any, each likely program is tried, and the runs decide.
    pub topic: Vec<String>,
    /// The classes that it must have.
    pub required: Vec<String>,
    /// The names of the source files that the instructor's take the place of.
    pub provided: std::collections::BTreeSet<String>,
    /// Whether it is started by a provided class, and needs no `main`.
    pub has_a_driver: bool,
}

/// The facts of all the files of one program.
#[derive(Debug)]
pub struct Facts {
    files: Vec<FileFacts>,
    /// The race class's file and its position there.
    race: Option<(usize, usize)>,
    strings: Vec<(String, Place)>,
}

/// How much a class looks like the one that the spec asks for. Earlier fields weigh more.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    pub exact_name: bool,
    pub near_name: bool,
    pub required_methods: usize,
    pub has_main: bool,
}

impl ClassFacts {
    pub fn likeness(&self, sought: &Sought) -> Likeness {
        let mut likeness = Likeness { has_main: self.method("main").is_some(), ..Likeness::default() };
        if let Some(class) = &sought.class {
            let declares = |wanted: &&String| self.methods.iter().any(|method| near_name(wanted, &method.name));
            likeness.required_methods = class.methods.keys().filter(declares).count();
            likeness.exact_name = !self.implicit && self.name == class.name;
            likeness.near_name = !self.implicit && near_name(&class.name, &self.name);
        }
        likeness
    }
}

impl FileFacts {
    /// Whether the file's names and strings mention a thing by any of its names.
    pub fn speaks_of(&self, names: &[String]) -> bool {
        let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let texts = self.mentions.iter().chain(self.strings.iter().map(|(text, _)| text));
        texts.map(|text| text.to_lowercase()).any(|text| names.iter().any(|name| text.contains(name)))
    }

    pub fn draws(&self) -> bool {
        self.mentions.iter().any(|name| name.to_lowercase().contains("random") || name == "shuffle")
    }

    pub fn has_main(&self) -> bool {
        self.classes.iter().any(|class| class.method("main").is_some())
    }
}

impl Facts {
    pub fn read(submission: &Submission, sought: &Sought) -> Facts {
        let files: Vec<FileFacts> =
            submission.files.iter().map(|file| FileFacts::read(&file.name, &file.text)).collect();
        let ranked = files.iter().enumerate().flat_map(|(at, file)| {
            file.classes.iter().enumerate().map(move |(index, class)| (class.likeness(sought), (at, index)))
        });
        let race = ranked.min_by_key(|(likeness, _)| std::cmp::Reverse(*likeness)).map(|(_, position)| position);
        let strings = files.iter().flat_map(|file| file.strings.iter().cloned()).collect();
        Facts { files, race, strings }
    }

    /// The class that the spec names, else a near spelling, else the one with the required methods or `main`.
    pub fn race_class(&self) -> Option<&ClassFacts> {
        self.race.map(|(file, index)| &self.files[file].classes[index])
    }

    pub fn witness(&self) -> Witness {
        Witness::new(Sighted::Source { files: self.files.len() })
    }

    pub fn files(&self) -> &[FileFacts] {
        &self.files
    }

    /// Every class, the race's first.
    pub fn classes(&self) -> impl Iterator<Item = &ClassFacts> {
        let race = self.race_class();
        let all = self.files.iter().flat_map(|file| &file.classes);
        race.into_iter().chain(all.filter(move |class| !race.is_some_and(|race| std::ptr::eq(race, *class))))
    }

    /// The methods of that name, overloads included, in the first class that has one.
    pub fn methods(&self, name: &str) -> Vec<&MethodFacts> {
        let class = self.classes().find(|class| class.method(name).is_some());
        class.iter().flat_map(|class| &class.methods).filter(|method| method.name == name).collect()
    }

    /// The line of the method's name.
    pub fn method_place(&self, name: &str) -> Option<Place> {
        self.methods(name).first().map(|method| method.place.clone())
    }

    /// Every variable: the fields, and then the locals.
    pub fn variables(&self) -> impl Iterator<Item = (&ClassFacts, &VariableFacts)> {
        let all = || self.classes().flat_map(|class| class.variables.iter().map(move |variable| (class, variable)));
        all().filter(|(_, variable)| !variable.local).chain(all().filter(|(_, variable)| variable.local))
    }

    /// The whole number that a variable is given, where that can be told without running the program.
    pub fn constant_value(&self, name: &str) -> Option<i64> {
        constants::value(self, name)
    }

    /// Every string literal, unescaped.
    pub fn string_literals(&self) -> &[(String, Place)] {
        &self.strings
    }

    /// Where the program first uses a construct.
    pub fn first_use(&self, construct: Construct) -> Option<&Place> {
        let mut uses = self.files.iter().flat_map(|file| &file.constructs);
        uses.find(|(used, _)| *used == construct).map(|(_, place)| place)
    }
}
