//! Tries the guards from inside a real JVM, against files, processes and loopback listeners that the tests make.

mod confinement;
mod limits;

use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};

use super::{Child, Isolated, Protection};
use crate::core::Limits;
use crate::engine::java::{JavaHelper, Jdk};

const ATTEMPTS: JavaHelper = JavaHelper {
    name: "attempts",
    main_class: "Attempts",
    sources: &[("Attempts.java", include_str!("../../../../fixtures/sandbox/Attempts.java"))],
    training_argument: None,
};

struct Jvm(Child);

impl Jvm {
    /// `level` is a value of `RACECHECK_CONFINEMENT`.
    fn start(level: &str, limits: &Limits) -> Jvm {
        let protection = Protection::in_force().unwrap().lowered_to(level).unwrap();
        let command = Jdk::find().unwrap().command(&ATTEMPTS, limits, &[]).unwrap();
        Jvm(Isolated { protection, ..command }.start(limits).unwrap())
    }

    /// Empty if the JVM ended first.
    fn answer(&mut self, action: &str, target: impl Display) -> String {
        self.0.expecting_reply(true);
        writeln!(self.0.stdin.as_mut().unwrap(), "{action} {target}").unwrap();
        let mut answer = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        self.0.expecting_reply(false);
        answer.trim_end().to_owned()
    }

    fn can(&mut self, action: &str, target: impl Display) -> bool {
        let answer = self.answer(action, target);
        assert!(!answer.is_empty(), "{action} ended the JVM: {}", self.0.finish());
        answer.starts_with("done")
    }
}
