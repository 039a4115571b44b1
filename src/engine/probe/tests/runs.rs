//! What a script can ask for, and what a run tells.

use std::collections::BTreeMap;

use super::*;

#[test]
fn a_run_names_its_exit_seeds_lines_and_constants() {
    let mut programs = Programs::new(
        r#"static void leaves() { for (int t = 0; ; t++) if (t == 2)
            Runtime.getRuntime().halt(0); }
        static void prints() { System.out.print("a");
            System.out.print("\nb");
            System.out.printf("c%nd\ne"); }
        static void seeds() throws Exception {
            Random first = new Random(70_000), second = new Random(5_000_000_000L);
            SecureRandom early = SecureRandom.getInstance("SHA1PRNG"), late = SecureRandom.getInstance("SHA1PRNG");
            SecureRandom plain = new SecureRandom();
            early.setSeed(42); plain.setSeed(42); late.nextInt(); late.setSeed(42);
            for (Random each : List.of(second, first, second, new Random(), early, late, plain)) each.nextInt(); }
        static void menu(String word, char key) {
            switch (word) { case "start": }
            switch (key) { case 'q': case 'r': case 't': case 'u': System.out.print("a"); } }
        static void floods() { while (true) System.out.println(); }"#,
    );
    let run = programs.run(programs.racing("leaves", 1));
    let exits: Vec<_> = run.all_ticks().map(|tick| tick.exit.as_ref().map(|stack| programs.line_of(stack))).collect();
    assert_eq!(exits, [None, None, None, Some(2)]);

    let run = programs.call("prints");
    let printers =
        ['a', 'b', 'd', 'e'].map(|letter| programs.line_of(run.printed_by(run.output.find(letter).unwrap())));
    assert_eq!(printers, [3, 4, 5, 5]);

    let run = programs.call("seeds");
    let seeds: Vec<_> = run.draws().map(|draw| draw.generator.map(|index| run.seeds[index].0)).collect();
    assert_eq!(seeds, [None, Some(5_000_000_000), Some(70_000), Some(5_000_000_000), None, Some(42), None, None]);

    assert_eq!(programs.program.texts, ["a", "\nb", "c%nd\ne", "SHA1PRNG", "start"]);
    assert_eq!(programs.program.numbers, [0, 2, 70_000, 5_000_000_000, 42, -1, 113, 114, 116, 117]);
    assert_eq!(programs.call("floods").fatal().unwrap().kind, FaultKind::Flood);
}

#[test]
fn questions_are_answered_by_their_address() {
    let mut programs = Programs::new(
        r#"static Scanner in = new Scanner(System.in);
        static void asks() { String name = in.nextLine(); while (!in.nextLine().equals("go")) { } round(8, name); }
        static void round(int left, String name) {
            Math.random(); System.out.print(name + in.nextLine()); if (left > 1) round(left - 1, name); }"#,
    );
    let mut answers = BTreeMap::new();
    let mut answer = |address: Option<Address>, line: &str| {
        answers.extend(address.map(|address| (address, line.to_owned())));
        let run = programs.run(Setup { answers: answers.clone(), ..programs.setup("asks") });
        (run.prompts.last().map(|question| question.address), (run.end, run.prompts.len(), run.output))
    };
    let (name, outcome) = answer(None, "");
    assert_eq!(outcome, (End::AwaitsInput, 1, String::new()));
    let (start, _) = answer(name, "é");
    assert_eq!(answer(start, "no"), (start, (End::AwaitsInput, 7, String::new())));
    let (pause, _) = answer(start, "go");
    assert_eq!(answer(pause, "!").1, (End::Returned, 10, ["é!"; 8].join("\n")));
}

#[test]
fn ticks_see_every_kind_of_number_and_keep_their_addresses() {
    let mut programs = Programs::new(
        r#"static void laps() { for (int lap = 0; lap < 2; lap++) {
            for (int t = 0; t < 2; t++) Math.random(); System.out.print("lap"); } }
        static void kinds() {
            int[] track = new int[128], tooLong = new int[129];
            List<Integer> row = new ArrayList<>(Collections.nCopies(70, 4));
            long a = 1; double b = 2.5, kept = 0.25; float c = 3; Integer d = 4;
            while (a < 9) { a++; }
            System.out.print(a + " " + b + " " + kept + " " + c + " " + d + " " + track[127] + " " + row.get(69)); }
        static class Late { static Random dice = new Random(); static int roll() { return dice.nextInt(6); } }
        static void late() { for (int t = 0; t < 2; t++) Late.roll(); }
        static void hands(int times) throws Exception { for (int t = 0; t <= times; t++) {
            Thread other = new Thread(() -> Math.random()); other.start(); other.join(); } }
        static void inTurns() throws Exception { hands(9); }"#,
    );
    assert_eq!(programs.run(programs.racing("laps", 2)).end, End::Restarted);
    let run = programs.run(Setup { resumes: true, ..programs.racing("laps", 2) });
    assert_eq!(run.ticks.iter().map(|tick| tick.draws.len()).collect::<Vec<_>>(), [1, 1, 1, 1, 0]);

    let seen = programs.run(Setup { watch: Watch::Everything, ..programs.racing("kinds", 1) }).variables;
    assert_eq!(seen[..6], ["a", "b", "kept", "c", "d", "track[0]"].map(|name| format!("local:{name}")));
    assert_eq!(seen.len(), 5 + 128 + 70);
    let paths = ["a", "b", "c", "d", "track[127]", "row[69]"].map(|name| format!("local:{name}")).to_vec();
    let setup = Setup { watch: Watch::Paths(paths), ..programs.racing("kinds", 1) };
    let ticks = vec![TickScript { values: (10..16).map(Some).collect(), ..TickScript::default() }];
    assert_eq!(programs.play(&Script { ticks, ..Programs::script(setup) }).output, "10 11.0 0.25 12.0 13 14 15");

    let run = programs.run(programs.racing("late", 1));
    assert_eq!(run.ticks[0].draws[0].address, run.ticks[1].draws[0].address);
    assert!(!programs.call("inTurns").several_threads_drew);
}

#[test]
fn a_gap_of_ours_is_told_from_a_fault_of_the_program() {
    let mut programs = Programs::new(
        r#"static void window() { new JFrame(); }
        static void fonts() { new JScrollPane(new JTextArea("x")); new JTextArea(-1, -1); }
        static void library() { CompletableFuture.runAsync(() -> { throw new UnsatisfiedLinkError(); }).join(); }
        static class Broken { static int field = Integer.parseInt("x"); }
        static void initialiser() { try { Broken.field++; } catch (Error first) { Broken.field++; } }
        static void missing() { SecureRandom dice = null; dice.nextInt(); }
        static void cast() { Object text = "x"; System.out.print((Integer) text); }"#,
    );
    let gaps = ["window", "fonts", "library", "initialiser", "missing", "cast"]
        .map(|name| programs.call(name).fatal().unwrap().is_a_gap());
    assert_eq!(gaps, [true, true, true, false, false, false]);
}
