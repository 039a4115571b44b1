//! One source file that may be part of the program.

use super::decode::decode;
use super::kind::{self, FileKind};
use super::limits::MAX_SOURCE_BYTES;
use super::{SourceFile, SubmittedFile};
use crate::engine::source::Sought;
use crate::engine::source::{ClassFacts, FileFacts, Likeness};

pub struct CandidateFile {
    pub file: SourceFile,
    pub facts: FileFacts,
    /// That of its class that is most like the race's.
    pub likeness: Likeness,
    /// For each racer, whether the file mentions it.
    pub speaks_of: Vec<bool>,
}

/// Words in a path that mark a copy which the student put aside, or which a build made.
const ASIDE: [&str; 14] = [
    "backup", "backups", "bak", "old", "copy", "orig", "draft", "history", "bin", "build", "out", "target", "test",
    "tests",
];

impl CandidateFile {
    /// The error completes "The file is ...".
    pub fn read(entry: &SubmittedFile, sought: &Sought) -> Result<CandidateFile, String> {
        let kind = FileKind::of(entry);
        match kind {
            FileKind::Other(what) => return Err(what.into()),
            FileKind::Zip => return Err("a zip".into()),
            _ if entry.bytes.len() as u64 > MAX_SOURCE_BYTES => {
                return Err(format!("longer than the {} KB that a source file may have", MAX_SOURCE_BYTES / 1024));
            }
            FileKind::Java | FileKind::Text => {}
        }
        let text = decode(&entry.bytes);
        if text.trim().is_empty() {
            return Err("empty".into());
        } else if text.matches('\0').count() > text.len() / 8 {
            return Err("not plain text (if it is source, save it as UTF-8)".into());
        } else if !kind::may_be_source(entry) {
            return Err(kind::NOT_JAVA.into());
        }
        let fallback = name_from_path(&entry.path, sought);
        let facts = FileFacts::read(&format!("{fallback}.java"), &text);
        let has_members =
            |class: &ClassFacts| class.methods.iter().chain(&class.constructors).any(|member| member.has_statements);
        let sound = |class: &ClassFacts| !facts.has_syntax_errors || (!class.implicit && has_members(class));
        if kind == FileKind::Text && !facts.classes.iter().any(sound) {
            return Err(kind::NOT_JAVA.into());
        } else if facts.classes.is_empty() && !(facts.has_syntax_errors && text.contains('{') && text.contains(';')) {
            return Err("text with no Java class in it".into());
        }
        let outer = facts.classes.iter().filter(|class| class.top_level);
        let named_after =
            outer.min_by_key(|class| std::cmp::Reverse((class.modifiers.is_public, class.likeness(sought))));
        // Java ignores control characters in a name, and a file's name cannot hold them all.
        let name = named_after.map_or(&fallback, |class| &class.name).replace(char::is_control, "") + ".java";
        Ok(CandidateFile {
            file: SourceFile { name, saved_as: entry.path.clone(), text },
            likeness: facts.classes.iter().map(|class| class.likeness(sought)).max().unwrap_or_default(),
            speaks_of: sought.subjects.iter().map(|names| facts.speaks_of(names)).collect(),
            facts,
        })
    }

    pub fn package(&self) -> &str {
        self.facts.package.as_ref().map_or("", |(name, _)| name)
    }

    pub fn folder(&self) -> &str {
        self.file.saved_as.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The classes that other files can refer to.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.facts.classes.iter().filter(|class| class.top_level && !class.implicit).map(|class| class.name.as_str())
    }

    /// The names that no other file of the same program may have.
    pub fn names_taken(&self) -> impl Iterator<Item = &str> {
        self.class_names().chain([self.file.name.as_str()])
    }

    pub fn declares(&self, name: &str) -> bool {
        self.facts.classes.iter().any(|class| class.name == name)
    }

    /// Each class name that the file uses without declaring it, with each package that it may come from.
    pub fn places_to_look(&self) -> impl Iterator<Item = (&str, &str)> {
        let imports = || self.facts.imports.iter();
        self.facts.type_mentions.iter().filter(|name| !self.declares(name)).flat_map(move |name| {
            let by_name =
                imports().find_map(|import| format!("{import}.").find(&format!(".{name}.")).map(|end| &import[..end]));
            let packages = match by_name {
                Some(package) => vec![package],
                None => [self.package()]
                    .into_iter()
                    .chain(imports().filter_map(|import| import.strip_suffix(".*")))
                    .collect(),
            };
            packages.into_iter().map(move |package| (package, name.as_str()))
        })
    }

    pub fn is_test(&self) -> bool {
        self.facts
            .imports
            .iter()
            .any(|import| ["org.junit", "junit.", "org.testng"].iter().any(|start| import.starts_with(start)))
    }

    pub fn has_statements(&self) -> bool {
        self.facts
            .classes
            .iter()
            .flat_map(|class| class.methods.iter().chain(&class.constructors))
            .any(|member| member.has_statements)
    }

    /// Ranks versions of one class: the greatest is the one that the student's own build would use.
    pub fn tidiness(&self) -> impl Ord + use<> {
        let path = &self.file.saved_as;
        let lower = path.to_lowercase();
        let aside = lower.split(|letter: char| !letter.is_alphabetic()).filter(|word| ASIDE.contains(word)).count();
        let name = kind::file_name(path);
        (
            name == self.file.name,
            std::cmp::Reverse(aside),
            name.ends_with(&self.file.name),
            !self.facts.has_syntax_errors,
            self.likeness.required_methods,
            std::cmp::Reverse(path.matches('/').count()),
        )
    }
}

/// A class name for a file that declares none.
fn name_from_path(path: &str, sought: &Sought) -> String {
    let name = kind::file_name(path);
    match &sought.class {
        Some(class) if name.to_lowercase().contains(&class.name.to_lowercase()) => class.name.clone(),
        _ => {
            let stem = name.split('.').next().unwrap_or_default();
            let legal = stem.starts_with(|first: char| first.is_ascii_uppercase())
                && stem.chars().all(|letter| letter.is_ascii_alphanumeric());
            if legal { stem } else { "Main" }.to_owned()
        }
    }
}
