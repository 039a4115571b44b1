//! Grades programs on the unedited draft of a solution.

use std::fs;

use serde_json::Value;

use crate::common::{grade_all, racecheck};

/// The sources are of the public class `class`, and `options` are for `spec new`.
pub fn graded_on_a_draft<const N: usize>(
    class: &str,
    solution: &str,
    options: &[&str],
    students: [String; N],
) -> [Value; N] {
    let (folder, file) = (tempfile::tempdir().unwrap(), format!("{class}.java"));
    fs::write(folder.path().join(&file), solution).unwrap();
    racecheck().current_dir(&folder).args(["spec", "new", "draft", "--from", &file]).args(options).assert().success();
    let spec = folder.path().join("draft/spec.toml");
    let programs = students.iter().enumerate().map(|(index, own)| (format!("s{index}"), vec![own.clone()]));
    let mut reports = grade_all(spec.to_str(), programs).into_iter();
    students.map(|_| reports.next().unwrap().1)
}
