//! Runs that share their classes, and programs that share a JVM, start afresh.

use super::super::statics::Statics;
use super::*;

/// Each prints the same in every run only if all its state is new.
#[test]
fn nothing_is_left_in_static_fields() {
    let cases = [
        ("static int count; static void go() { System.out.print(++count); }", "1", true),
        (
            "static final int[] AT = {4}; static String word; static void go() { System.out.print(word + AT[0]++); word = \"x\"; }",
            "null4",
            true,
        ),
        (
            "static { System.out.print(\"first \"); } static void go() { System.out.print(\"then\"); }",
            "first then",
            true,
        ),
        (
            "enum Hand { ROCK } static void go() { switch (Hand.valueOf(\"ROCK\")) { case ROCK: System.out.print(1); } }",
            "1",
            true,
        ),
        ("enum Racer { HARE; int at; } static void go() { System.out.print(++Racer.HARE.at); }", "1", false),
        ("enum Loud { A; Loud() { System.out.print(\"made\"); } } static void go() { Loud.A.name(); }", "made", false),
        (
            "interface Lists { List<Integer> ALL = new ArrayList<>(); } static void go() { Lists.ALL.add(1); System.out.print(Lists.ALL); }",
            "[1]",
            false,
        ),
        ("static class Tally { static int count; } static void go() { System.out.print(++Tally.count); }", "1", true),
        (
            "enum Die { RED { int at; int roll() { return ++at; } }; abstract int roll(); } static void go() { System.out.print(Die.RED.roll()); }",
            "1",
            false,
        ),
    ];
    for (members, printed, may_share) in cases {
        let mut programs = Programs::new(members);
        assert_eq!(programs.program.statics != Statics::Scattered, may_share, "{members}");
        (0..3).for_each(|_| assert_eq!(programs.call("go").output, printed, "{members}"));
    }
}

#[test]
fn an_initialiser_that_fails_in_one_run_is_run_again_in_the_next() {
    let mut programs =
        Programs::new("static int share = 6 / new Random().nextInt(3); static void go() { System.out.print(share); }");
    let outcomes = [0, 1, 0, 2].map(|face| {
        let run = programs.play(&Script { faces: vec![face], ..Programs::script(programs.setup("go")) });
        run.fatal().map_or(run.output.clone(), |fault| fault.exception.clone())
    });
    assert_eq!(outcomes, ["java.lang.ArithmeticException", "6", "java.lang.ArithmeticException", "3"]);
}

#[test]
fn a_jvm_is_kept_only_after_a_program_that_leaves_no_trace() {
    let cases = [
        ("Thread.sleep(5); System.out.print(new Random().nextInt(6) / 0);", true),
        ("Locale.setDefault(Locale.GERMANY);", false),
        ("new Thread(() -> { }).start();", false),
        ("new FileWriter(\"note\").close();", false),
        ("new Object() { @SuppressWarnings(\"all\") protected void finalize() { } };", false),
        ("System.out.print(new int[0]);", false),
        ("go();", false),
    ];
    for (statements, is_kept) in cases {
        let mut programs = Programs::new(&format!("static void go() throws Exception {{ {statements} }}"));
        programs.call("go");
        assert_eq!(programs.probe.after(&programs.program).is_some(), is_kept, "{statements}");
    }
}

#[test]
fn each_run_finds_its_folder_as_the_first_did() {
    let mut programs = Programs::new(
        r#"static void go() throws Exception {
            System.out.print(new File("compare.txt").createNewFile() + new Scanner(new File(Race.class.getResource("best.txt").toURI())).next());
            try (Writer out = new FileWriter("best.txt")) { out.write("9"); }
        }"#,
    );
    programs.program.resources.push(("best.txt".into(), b"8".to_vec()));
    (0..2).for_each(|_| assert_eq!(programs.call("go").output, "true8"));
}
