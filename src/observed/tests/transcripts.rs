//! Saved output, whole, cut short or mangled.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::program::{Program, Style};
use super::{charged, dice, specs};
use crate::observed::run::{End, Run};
use crate::observed::{grade_transcript, report};
use crate::transcript::Reader;

#[test]
fn races_in_one_file_are_told_apart_and_a_cut_is_no_fault() {
    let specs = specs();
    let mut bad = 0;
    for seed in 0..std::env::var("N").map_or(45, |n| n.parse().unwrap()) {
        let (spec, mut dice) = (&specs[seed as usize % specs.len()], dice(seed));
        let program = Program::new(spec, Style::any(spec, &mut dice));
        let mut text: String = (0..3).map(|_| program.run(&mut dice)).collect();
        let whole = grade_transcript(spec, "saved.txt", &text).unwrap();
        let mut found = format!("{:?}", charged(&whole));
        if whole.notes[0] != "Graded from the output of 3 races." {
            found += &whole.notes[0];
        }
        text.truncate(dice.random_range(0..text.len()));
        if Reader::new(spec)
            .lines(&text)
            .iter()
            .rev()
            .take(2)
            .any(|line| line.track.is_none() && !line.ruler && !line.header)
        {
            continue;
        }
        let cut = grade_transcript(spec, "saved.txt", &text);
        found += &format!("{:?}", cut.as_ref().map(charged).unwrap_or_default());
        let stopped = Run::new(&Reader::new(spec), &text[..text.len().min(dice.random_range(0..4000))], End::Stopped);
        let first = stopped.lines.iter().all(|line| line.verdicts.is_empty());
        if first {
            found += &format!("{:?}", charged(&report(spec, &[stopped], 0)));
        }
        if !found.replace("[]", "").is_empty() {
            bad += 1;
            println!("{} seed {seed} {found} {:?}", spec.name, program.style);
        }
    }
    assert_eq!(bad, 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: std::env::var("N").map_or(500, |n| n.parse().unwrap()), ..Default::default() })]

    #[test]
    fn no_output_makes_the_grading_panic(
        bytes in prop::collection::vec(any::<u8>(), 0..40),
        near_miss in "(([ .|-]{0,3}| {60,101})(T|H|B|OUCH!!!|@|T +H|H {0,99}T)?[ |]?\n|Iteration: [0-9]{1,19}\n|\
                      Hare wins\n|It's a tie\n|Time Out!\n|Time Elapsed = [0-9]{1,20} seconds\n|BANG !!!!!\n){0,30}",
        end in prop::sample::select(vec![End::Exited, End::Saved, End::Stopped, End::Crashed("crashes".into()), End::Flooded("floods".into())]),
    ) {
        static SPECS: std::sync::LazyLock<[crate::spec::Spec; 3]> = std::sync::LazyLock::new(specs);
        let noise = encoding_rs::UTF_8.decode(&bytes).0;
        for spec in &SPECS[..2] {
            let runs = [&*near_miss, &noise].map(|text| Run::new(&Reader::new(spec), text, end.clone()));
            let _ = grade_transcript(spec, "saved.txt", &format!("{near_miss}{noise}"));
            for item in report(spec, &runs, 0).items {
                let charged: u32 = item.findings.iter().map(|finding| finding.points).sum();
                prop_assert_eq!(item.score + item.undecided + charged, item.max);
            }
        }
    }
}
