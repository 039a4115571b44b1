//! Holds that a type's name means one thing in all of src, so that a search for it finds that thing.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use common::in_package;
use regex::Regex;

/// Files of these names in one folder are the same module written for different systems, and only one is compiled.
const SYSTEMS: [&str; 4] = ["unix.rs", "linux.rs", "macos.rs", "windows.rs"];

/// The Rust files below a folder, without those of tests.
fn product_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .filter(|path| !path.ends_with("tests") && !path.ends_with("tests.rs"))
        .flat_map(|path| if path.is_dir() { product_files(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// The structs, enums and traits that formatted Rust declares outside its test modules.
fn declared(text: &str) -> Vec<String> {
    let test_module = Regex::new(r"(?ms)^#\[cfg\((all\()?test\b[^\n]*\n(pub\S* )?mod \w+ \{$.*?^\}$").unwrap();
    let declaration = Regex::new(r"(?m)^ *(?:pub(?:\(.*?\))? )?(?:unsafe )?(?:struct|enum|trait) (\w+)").unwrap();
    let text = text.replace("\r\n", "\n");
    declaration.captures_iter(&test_module.replace_all(&text, "")).map(|found| found[1].to_owned()).collect()
}

fn are_alternatives(one: &Path, other: &Path) -> bool {
    let is_for_a_system = |file: &Path| SYSTEMS.iter().any(|name| file.ends_with(name));
    one != other && one.parent() == other.parent() && is_for_a_system(one) && is_for_a_system(other)
}

#[test]
fn no_two_types_share_a_name() {
    let src = in_package("src");
    let mut homes: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for file in product_files(&src) {
        for name in declared(&fs::read_to_string(&file).unwrap()) {
            homes.entry(name).or_default().push(file.strip_prefix(&src).unwrap().to_owned());
        }
    }
    homes.retain(|_, files| {
        files.iter().enumerate().any(|(index, file)| files[..index].iter().any(|other| !are_alternatives(file, other)))
    });
    let shared: Vec<String> = homes.iter().map(|(name, files)| format!("{name} is declared in {files:?}")).collect();
    assert!(shared.is_empty(), "give each type a name of its own:\n{}", shared.join("\n"));
}

#[test]
fn declarations_are_found_everywhere_but_in_test_modules() {
    let text = "pub(super) struct A;\nfn f() {\n    enum B {}\n}\n\
                #[cfg(test)]\nmod tests {\n    struct C {\n    }\n}\n\
                // struct D\npub trait E {}\n";
    assert_eq!(declared(text), ["A", "B", "E"]);
}
