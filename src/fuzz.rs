//! What `tests/fuzz/run` feeds. `cargo test` feeds it the inputs that are kept in tests/fuzz/inputs.

use std::sync::LazyLock;

use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::kinds::{self, Spec};
use crate::render::{Feedback, json};
use crate::{course, engine};

/// Reads any bytes, and tells whether it took them. It panics if the reader does, or breaks a promise.
pub type Target = fn(&[u8]) -> bool;

pub const TARGETS: &[(&str, Target)] = &[
    ("download", course::fuzz::download),
    ("gradebook", course::fuzz::gradebook),
    ("overrides", course::fuzz::overrides),
    ("reply", engine::probe::fuzz::reply),
    ("spec", spec),
    ("transcript", transcript),
];

static RACES: LazyLock<[Spec; 2]> = LazyLock::new(|| ["csc221", "deitel"].map(|name| Spec::load(name).unwrap()));

fn transcript(bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let graded = RACES.iter().filter_map(|spec| taken(kinds::grade_transcript(spec, "race.txt", &text)));
    graded.map(|report| show(&report)).count() > 0
}

fn spec(bytes: &[u8]) -> bool {
    if names_a_file(&encoding_rs::UTF_8.decode(bytes).0) {
        return false;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fuzzed.toml").display().to_string();
    std::fs::write(&path, bytes).unwrap();
    let Some(spec) = taken(Spec::load(&path)) else { return false };
    taken(kinds::grade_transcript(&spec, "race.txt", include_str!("../tests/fuzz/inputs/transcript/hare")))
        .inspect(show);
    let (class, _) = kinds::kit::starter(&spec);
    assert!(kinds::kit::handout(&spec, "", &class, &path).starts_with('#'));

    std::fs::write(&path, Spec::standalone_text(&path).unwrap()).unwrap();
    let packed = Spec::load(&path).expect("a packed spec opens");
    assert_eq!(toml::to_string(&packed).unwrap(), toml::to_string(&spec).unwrap());
    true
}

/// Such a spec would have this machine's files read, and run.
fn names_a_file(text: &str) -> bool {
    let Ok(table) = text.parse::<toml::Table>() else { return text.contains("extends") || text.contains("solution") };
    let extends = table.get("extends").and_then(toml::Value::as_str);
    extends.is_some_and(|base| Spec::built_in_names().all(|name| name != base))
        || table.get("reference").is_some_and(|reference| reference.get("solution").is_some())
}

/// Bad input is the user's to mend, and never the machine's failure.
fn taken<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(matches!(error, Error::Input(_)), "{error}")).ok()
}

fn show(report: &Report) {
    assert!(report.score + report.undecided <= report.max);
    let feedback = Feedback::new(report, &[]);
    let text = anstream::adapter::strip_str(&feedback.styled_text()).to_string();
    for shown in [text, feedback.junit(), feedback.github(|_| None)] {
        assert!(!shown.contains(|letter: char| letter.is_control() && !"\n\t".contains(letter)), "{shown:?}");
    }
    assert!(!feedback.html("").is_empty() && !json::render(report).is_empty());
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_kept_inputs_are_taken_unless_their_names_say_refused() {
        for (name, target) in super::TARGETS {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/inputs").join(name);
            let inputs = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap()));
            assert!(!inputs.is_empty(), "{name} has no input");
            for input in inputs {
                let is_sound = !input.file_name().to_string_lossy().starts_with("refused-");
                assert_eq!(target(&std::fs::read(input.path()).unwrap()), is_sound, "{}", input.path().display());
            }
        }
    }
}
