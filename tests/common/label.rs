//! The label of a folder in fixtures/styles or fixtures/students. The library's own tests read it too.

use std::path::Path;

/// A student's `expected.toml`. The default is a correct csc221 program.
#[derive(Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// A built-in's name, or the name of a file in fixtures/specs.
    pub spec: Option<String>,
    pub loses: Vec<String>,
    /// Items that the rubric allows to be charged or not.
    #[serde(default)]
    pub may_lose: Vec<String>,
    pub why: Vec<String>,
}

impl Label {
    /// A style has no such file. It is correct, and its name starts with that of its spec.
    pub fn of(folder: &Path) -> Label {
        if folder.parent().is_some_and(|group| group.ends_with("styles")) {
            let name = folder.file_name().unwrap().to_str().unwrap();
            let spec = ["deitel", "meadow"].into_iter().find(|spec| name.starts_with(spec));
            return Label { spec: spec.map(String::from), ..Label::default() };
        }
        let text = std::fs::read_to_string(folder.join("expected.toml")).unwrap();
        toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
    }
}
