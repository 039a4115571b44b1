//! No bytes make the class rewriter panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::core::SourceFile;
use crate::engine::java::{ClassBytes, Compiled, Compiler};
use crate::engine::probe::*;

const SOURCE: &str = r#"
import java.util.Random;
import java.util.function.IntSupplier;

public class Race extends Random {
    Race() throws InterruptedException {
        IntSupplier die = new Random()::nextInt;
        for (int tick = 0, at = 1; at < 100; tick++) {
            switch (between(die.getAsInt(), 9)) {
                case 0: case 1: case 2: at += Math.random() * 3; break;
                default: System.out.println(new String(tick > 5 ? "late" + at : "early"));
            }
            try { Thread.sleep(1); } finally { at++; }
        }
        for (long wait = 0; wait < 5000; wait += 2) { Thread.yield(); }
        System.exit(0);
    }

    int between(int low, int high) { return low + nextInt(high - low + 1); }
}"#;

static CLASS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = SourceFile { name: "Race.java".into(), saved_as: "Race.java".into(), text: SOURCE.into() };
    let compiler = Compiler::new(&Jdk::find().unwrap(), &crate::core::Limits::default()).unwrap();
    match compiler.compile(&[file]).unwrap() {
        Compiled::Classes(mut classes) => classes.remove(0).bytes,
        Compiled::Errors(errors) => panic!("{errors:?}"),
    }
});

/// The class, rewritten for a race loop at `tick`, as far as it has that many points.
fn rewritten(bytes: Vec<u8>, tick: usize) -> std::result::Result<Vec<u8>, Unreadable> {
    let program = Program::read(&[ClassBytes { name: "Race".into(), bytes }], "Race")?;
    Ok(program
        .rewrite(
            &Setup { tick: tick.checked_rem(program.points.len()), detail: Detail::Trace, ..Setup::default() },
            &(0..program.points.len()).filter(|&point| program.points[point].idle.is_some()).collect(),
            true,
        )?
        .remove(0)
        .1)
}

#[test]
fn a_rewritten_class_calls_the_hooks_and_reads_as_a_class() {
    let bytes = rewritten(CLASS.clone(), 1).unwrap();
    assert!(String::from_utf8_lossy(&bytes).contains("racecheck/Hooks"));
    assert!(Program::read(&[ClassBytes { name: "Race".into(), bytes }], "Race").is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_class_is_rewritten_or_refused(
        damage in prop::collection::vec(any::<(Index, u8)>(), 1..4),
        tick in 0..8_usize,
    ) {
        let mut bytes = CLASS.clone();
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        match rewritten(bytes, tick) {
            Ok(class) => prop_assert!(class.starts_with(&CLASS[..4])),
            Err(Unreadable(why)) => prop_assert!(!why.is_empty()),
        }
    }

    #[test]
    fn a_class_that_goes_on_with_noise_is_refused(kept in any::<Index>(), noise in any::<Vec<u8>>()) {
        let start = &CLASS[..kept.index(CLASS.len() / 2)];
        prop_assert!(rewritten([start, &noise].concat(), 0).is_err());
    }
}
