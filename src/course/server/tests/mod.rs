//! Plays seeded random weeks, and compares each uploaded cell with a model that shares no code with the ledger.

mod model;
mod week;

use std::ops::Range;

use self::week::{Tally, Week};

fn play(seeds: Range<u64>) -> Tally {
    let material = week::Material::new();
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut tally = Tally::default();
    std::thread::scope(|scope| {
        let share = |thread: usize| {
            let (own, material) = (seeds.clone().skip(thread).step_by(threads), &material);
            scope.spawn(move || Vec::from_iter(own.map(|seed| Week::play(material, seed))))
        };
        for week in Vec::from_iter((0..threads).map(share)).into_iter().flat_map(|thread| thread.join().unwrap()) {
            (tally.filled, tally.held) = (tally.filled + week.filled, tally.held + week.held);
        }
    });
    // To hold every cell would pass the comparison too.
    assert!(tally.filled > tally.held && tally.held > 0, "{tally:?}");
    tally
}

#[test]
fn each_uploaded_cell_is_the_models_or_is_held_with_a_question() {
    play(0..40);
}

#[test]
#[ignore = "takes minutes; WEEKS sets how many, and FIRST_WEEK the first seed"]
fn many_weeks() {
    let number = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("FIRST_WEEK", 0);
    println!("{:?}", play(first..first + number("WEEKS", 10_000)));
}
