//! Loops that pass the time are cut; loops that spin or do work are not.

use super::*;

const DELAYS: [&str; 25] = [
    "for (int i = 0; i < 20_000; i++) { }",
    "for (int i = 0; i < Integer.MAX_VALUE; i++) { }",
    "for (long i = 3_000_000_000L; i > 0; i -= 2) junk += i;",
    "for (double d = 0; d <= 1e8; d += 0.1) junk += Math.sqrt(d) * Math.sin(d);",
    "for (int i = 0; i < 50_000; i++) for (int j = 0; j < 50_000; j++) if (j % 3 == 0) junk++;",
    "int i = 0; do { Thread.yield(); } while (++i < 1_000_000_000);",
    "long n = 2_000_000_000L; while (n-- > 0) { }",
    "int i = 0; while (true) { if (i++ > 2_000_000_000) break; }",
    "int i = 0; while (true) { i++; if (i >= 2_000_000_000) break; junk -= i; }",
    "for (count = 0; 2_000_000_000 > count; count++) { }",
    "for (int i = 0; i != 2_000_000_000; i++) { if (i % 2 == 0) continue; junk--; }",
    "int millis = 900; for (long i = 0; i < millis * 1_000_000L; i++) { }",
    "int i = 0; while (i < 90_000) { i++; int j = 0; while (j < 90_000) j++; }",
    "int i = 0, j = 0; do { do { j++; } while (j % 100 != 0); } while (++i < 70_000);",
    "for (int i = 0; i < Math.pow(10, 9); i++) { }",
    "for (int i = 0; i < 1000; i++) Thread.sleep(1);",
    "int[] bin = new int[4]; for (int i = 0; i < 1_000_000_000; i++) bin[i % 4] += i;",
    "for (int i = 0; i < 1_000_000_000 && junk > -1e300; i++) try { junk += 1 / (i + 1); } catch (Exception e) { }",
    "for (int i = 0; i < 50_000_000; i++) idle();",
    "int millis = 90; for (long i = millis * 1_000_000L; i > 0; i--) { idle(); count++; }",
    "for (int i = 0; i < 5_000_000; i++) System.out.print(\"\");",
    "for (int i = 0; i < 300_000; i++) { String text = \"x\" + i; }",
    "count = 900_000_000; for (int i = 0; i < count; i++) System.out.flush();",
    // These have to be seen to end.
    "for (double d = 1; d < 2000; d *= 1.000001) { }",
    "int step = 2; for (int i = 0; i < 14_000_000; i += step) { }",
];

const SPINS: [&str; 12] = [
    "for (int i = 0; i < 100; i--) { }",
    "for (int i = 0; i <= Integer.MAX_VALUE; i++) { }",
    "for (int i = 0; i < 10_000_000_000L; i++) { }",
    "for (int i = 0; i != 101; i += 2) { }",
    "for (short i = 0; i < 100_000; i++) { }",
    "for (float f = 0; f < 1e9f; f++) { }",
    "for (int i = 0; i < 100; ) { if (count > 5) i++; }",
    "while (count == 0) junk++;",
    "for (int i = 0; i < 100; i--) idle();",
    "for (count = 0; count < 100; count++) reset();",
    "for (int i = 0; i < ++count + 1; i++) idle();",
    "List<Integer> all = new ArrayList<>(List.of(1)); for (int i = 0; i < all.size(); i++) all.add(i);",
];

/// Each loop is in a method `pauseN`, which `raceN` calls between its three dice.
fn pausing(loops: &[&str]) -> Programs {
    let methods = loops.iter().enumerate().map(|(n, pause)| {
        let tick = format!("Math.random(); pause{n}(); System.out.print(t);");
        format!(
            "static void pause{n}() throws Exception {{ {pause} }}
             static void race{n}() throws Exception {{ for (int t = 0; t < 3; t++) {{ {tick} }} }}"
        )
    });
    let members = "static double junk; static int count; static void idle() { } static void reset() { count = 0; }";
    Programs::new(&format!("{members} {}", methods.collect::<String>()))
}

fn skipping(programs: &mut Programs, n: usize, contained: bool) -> Run {
    let contained = Vec::from_iter(contained.then(|| programs.point(&format!("pause{n}"))));
    programs.run(Setup { skips_delays: true, contained, ..programs.setup(&format!("race{n}")) })
}

#[test]
fn a_delay_is_cut_to_one_round_also_in_a_contained_method() {
    let mut programs = pausing(&[DELAYS, DELAYS].concat());
    assert_eq!(programs.call("race1").fatal().unwrap().kind, FaultKind::Hang);
    for (n, delay) in DELAYS.iter().cycle().take(2 * DELAYS.len()).enumerate() {
        let run = skipping(&mut programs, n, n >= DELAYS.len());
        assert_eq!((run.output.as_str(), run.faults().next()), ("012", None), "{delay}");
        assert!(run.visits.iter().sum::<usize>() < 20, "{delay}");
    }
    assert_eq!(programs.call("race1").output, "012");
}

#[test]
fn a_loop_that_spins_stays_a_hang() {
    let mut programs = pausing(&SPINS);
    for (n, spin) in SPINS.iter().enumerate() {
        let fault = skipping(&mut programs, n, true).faults().next().map(|fault| (fault.kind, fault.point));
        assert_eq!(fault, Some((FaultKind::Hang, Some(programs.point(&format!("pause{n}")) + 1))), "{spin}");
    }
}

#[test]
fn a_loop_that_does_work_is_left_alone() {
    let mut programs = pausing(&[
        "int at = -600; while (at < 1) at++; System.out.print(at);",
        "int[][] board = new int[100][100]; board[99][99] = 1; int found = 0;
         for (int[] row : board) for (int cell : row) found += cell; System.out.print(found);",
        "StringBuilder row = new StringBuilder(); for (int i = 0; i < 5000; i++) row.append(' ');
         System.out.print(row.length() / 5000);",
    ]);
    for n in 0..3 {
        assert_eq!(skipping(&mut programs, n, false).output, "101112");
    }
}

#[test]
fn a_delay_within_the_limit_is_found_early_and_a_run_that_is_only_slow_is_finished() {
    let mut programs = Programs::new(
        r#"static void delayed() {
            for (int t = 0; t < 100_000; t++) { Math.random(); for (int i = 0; i < 4_000_000; i++) { } } System.out.print("end"); }
        static void slow() {
            for (int t = 0; t < 15_000; t++) { Math.random(); for (int i = 0; i < 1000; i++) { } } System.out.print("end"); }"#,
    );
    for name in ["delayed", "slow"] {
        assert_eq!(programs.run(Setup { skips_delays: true, ..programs.setup(name) }).output, "end");
    }
}
