//! Small programs, many to a JVM.

mod allowed;
mod damage;
mod delays;
mod reuse;
mod runs;
mod stand_ins;
mod threads;

use super::*;
use crate::core::SourceFile;
use crate::engine::java::{Compiled, Compiler};

/// The JDK that is found, and those of `RACECHECK_TEST_JDKS`.
fn jdks() -> Vec<Jdk> {
    let named = std::env::var_os("RACECHECK_TEST_JDKS");
    let more = named.iter().flat_map(std::env::split_paths).map(|home| Jdk::at(&home).unwrap());
    [Jdk::find().unwrap()].into_iter().chain(more).collect()
}

/// One class, each of whose static methods is a program.
struct Programs {
    program: Program,
    probe: Probe,
}

impl Programs {
    fn new(members: &str) -> Programs {
        Programs::on(&Jdk::find().unwrap(), members)
    }

    /// The members start on line 1.
    fn on(jdk: &Jdk, members: &str) -> Programs {
        Programs::compiled(jdk, members, false)
    }

    fn compiled(jdk: &Jdk, members: &str, is_unconfined: bool) -> Programs {
        let packages = "java.io java.security java.time java.util java.util.concurrent javax.swing";
        let imports: String = packages.split(' ').map(|package| format!("import {package}.*; ")).collect();
        let text = format!("{imports}public class Race {{ {members} }}");
        let limits = crate::core::Limits { cpu_seconds: 60, is_unconfined, ..Default::default() };
        let probe = Probe::start(jdk, &limits).unwrap();
        let file = SourceFile { name: "Race.java".into(), saved_as: "Race.java".into(), text };
        match Compiler::new(jdk, &limits).unwrap().compile(&[file]).unwrap() {
            Compiled::Classes(classes) => Programs { program: Program::read(&classes, "Race").unwrap(), probe },
            Compiled::Errors(errors) => panic!("{errors:?}"),
        }
    }

    fn point(&self, method: &str) -> PointId {
        self.program.methods.iter().find(|each| each.name == method).unwrap_or_else(|| panic!("no {method}")).point
    }

    fn setup(&self, method: &str) -> Setup {
        Setup { launch: vec![self.point(method)], ..Setup::default() }
    }

    /// With the method's `nth` loop, counted from 1, as the race loop.
    fn racing(&self, method: &str, nth: usize) -> Setup {
        Setup { tick: Some(self.point(method) + nth), ..self.setup(method) }
    }

    fn script(setup: Setup) -> Script {
        Script { max_ticks: 100, ..Script::new(setup, &crate::core::Limits::default()) }
    }

    fn play(&mut self, script: &Script) -> Run {
        self.probe.run(&self.program, script).unwrap()
    }

    fn run(&mut self, setup: Setup) -> Run {
        self.play(&Programs::script(setup))
    }

    fn call(&mut self, method: &str) -> Run {
        self.run(self.setup(method))
    }

    fn line_of(&self, stack: &[SiteId]) -> u32 {
        self.program.place_of(stack).unwrap().line
    }
}
