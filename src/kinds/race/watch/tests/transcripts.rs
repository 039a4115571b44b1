//! Saved output, whole, cut short or mangled.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::program::{Program, Style};
use super::{charged, dice, output, specs};
use crate::engine::probe::FaultKind;
use crate::kinds::race::evidence::{Failure, RacePart};
use crate::kinds::race::from_output::{grade_transcript, report};
use crate::kinds::race::watch::Exit;

#[test]
fn races_in_one_file_are_told_apart_and_a_cut_in_the_track_is_no_fault() {
    let specs = specs();
    for seed in 0..30 {
        let (spec, mut dice) = (&specs[seed as usize % specs.len()], dice(seed));
        let program = Program::new(spec, Style::any(spec, &mut dice));
        let races = [(); 3].map(|()| program.run(&mut dice));
        let whole = grade_transcript(spec, "saved.txt", &races.concat()).unwrap();
        assert_eq!((charged(&whole), &*whole.notes[0]), (vec![], "Graded from the output of 3 races."), "seed {seed}");

        let cut = &races[0][..dice.random_range(0..races[0].len() / 2)];
        let saved = grade_transcript(spec, "saved.txt", &format!("{}{cut}", races[1])).unwrap();
        let stopped = report(spec, &[output(cut, Exit::Stopped)], 0);
        assert_eq!([charged(&saved), charged(&stopped)].concat(), [], "seed {seed}");
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default() }
}

fn ends() -> Vec<Exit> {
    let failed = |kind| {
        Exit::Failed(Failure { what: "fails".into(), kind, part: RacePart::Race, place: None, fatal: true, turn: None })
    };
    vec![Exit::Returned, Exit::Saved, Exit::Stopped, failed(FaultKind::Crash), failed(FaultKind::Flood)]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_output_makes_the_grading_panic(
        bytes in prop::collection::vec(any::<u8>(), 0..40),
        near_miss in "(([ .|-]{0,3}| {60,101})(T|H|B|OUCH!!!|@|T +H|H {0,99}T)?[ |]?\n|Iteration: [0-9]{1,19}\n|\
                      Hare wins\n|It's a tie\n|Time Out!\n|Time Elapsed = [0-9]{1,20} seconds\n|BANG !!!!!\n){0,30}",
        end in prop::sample::select(ends()),
    ) {
        static SPECS: std::sync::LazyLock<[crate::kinds::race::spec::RaceSpec; 3]> = std::sync::LazyLock::new(specs);
        let noise = encoding_rs::UTF_8.decode(&bytes).0;
        for spec in &SPECS[..2] {
            let runs = [&*near_miss, &noise].map(|text| output(text, end.clone()));
            let _ = grade_transcript(spec, "saved.txt", &format!("{near_miss}{noise}"));
            for item in report(spec, &runs, 0).items {
                let charged: crate::core::Points = item.findings.iter().map(|finding| finding.points).sum();
                prop_assert_eq!(item.score + item.undecided + charged, item.max);
            }
        }
    }
}
