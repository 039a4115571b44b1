//! Invents classes for the built-in assignments other than the race.

use std::fs;
use std::path::Path;

use crate::Outcome;
use crate::class::Submission;

pub struct Assignment {
    pub spec: &'static str,
    /// What the baseline runs it with.
    pub arguments: &'static [&'static str],
    pub typed: &'static str,
    /// The targets for one submission and for a class.
    pub most: [f64; 2],
    /// A correct program in fixtures/assignments, and the edit that makes it faulty.
    class: &'static str,
    fault: [&'static str; 2],
}

pub static ALL: [Assignment; 5] = [
    Assignment {
        spec: "craps",
        arguments: &[],
        typed: "",
        most: [1.5, 0.5],
        class: "Table",
        fault: [" && point != 12", ""],
    },
    Assignment {
        spec: "loaded-die",
        arguments: &[],
        typed: "",
        most: [1.5, 0.5],
        class: "Solution",
        fault: ["(8)", "(7)"],
    },
    Assignment {
        spec: "random-walk",
        arguments: &["12"],
        typed: "",
        most: [1.5, 0.5],
        class: "Solution",
        fault: ["(4)", "(5)"],
    },
    Assignment {
        spec: "rock-paper-scissors",
        arguments: &[],
        typed: "1",
        most: [1.5, 0.5],
        class: "Sentence",
        fault: ["* 3", "* 2"],
    },
    Assignment {
        spec: "obstacle-race",
        arguments: &[],
        typed: "",
        most: [0.9, 0.3],
        class: "Grid",
        fault: ["+= 10", "+= 9"],
    },
];

impl Assignment {
    /// Writes `size` submissions into `folder`. Every second one is faulty.
    pub fn write(&'static self, folder: &Path, size: usize) -> Outcome<Vec<Submission>> {
        let name = format!("{}.java", self.class);
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/assignments");
        let correct = fs::read_to_string(fixtures.join(self.spec).join(&name))?;
        let write = |index: usize| {
            let (student, is_correct) = (format!("student{index:04}"), index.is_multiple_of(2));
            let source = if is_correct { correct.clone() } else { correct.replace(self.fault[0], self.fault[1]) };
            let signed = source.replace("args) {", &format!("args) {{ long signature = {}L;", rand::random::<i64>()));
            let file = folder.join(&student).join(&name);
            fs::create_dir_all(folder.join(&student))?;
            fs::write(&file, signed)?;
            Ok(Submission { student, file, main_class: self.class.to_owned(), is_correct, assignment: Some(self) })
        };
        (0..size).map(write).collect()
    }
}
