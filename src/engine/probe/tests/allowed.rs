//! What first-year programs use is allowed. tests/confined.rs tries the ways out.

use super::*;

#[track_caller]
fn assert_allowed(jdk: &Jdk, members: &str, printed: &str) {
    let mut programs = Programs::on(jdk, members);
    programs.call("go");
    let run = programs.call("go");
    assert_eq!((programs.program.refused.get(), run.fatal()), (None, None), "on JDK {}", jdk.version);
    assert_eq!(run.output, printed, "on JDK {}", jdk.version);
}

#[test]
fn the_library_of_a_first_course() {
    let members = r#"enum Suit { CLUBS, HEARTS }
        interface Named { String name(); default String loud() { return name().toUpperCase(); } }
        static class Hand extends ArrayList<Integer> implements Named, Serializable, Comparable<Hand> {
            public String name() { return getClass().getSimpleName(); }
            public int compareTo(Hand other) { return size() - other.size(); }
        }
        static class Worker extends Thread { public void run() { System.out.print(isDaemon()); } }
        static void go() throws Exception {
            Hand hand = new Hand();
            Collections.addAll(hand, 3, 1, 2);
            System.out.print(hand.loud() + hand.stream().sorted().map(String::valueOf).collect(java.util.stream.Collectors.joining()));
            switch (Suit.values()[1]) { case HEARTS: System.out.print(EnumSet.allOf(Suit.class)); }
            System.out.print(new java.text.DecimalFormat("0.0").format(java.math.BigDecimal.TEN) + LocalDate.of(2000, 2, 29).getDayOfWeek());
            System.out.print(new java.awt.Point(1, 2).x + new Scanner("4").nextInt() + new int[] {5}.clone()[0]);
            Worker worker = new Worker();
            worker.start();
            worker.join();
            java.util.logging.Logger.getLogger(Race.class.getName()).log(java.util.logging.Level.FINE, null, new IOException());
            System.setProperty("user.language", "de");
            System.out.print(System.getProperty("user.language"));
            assert hand.size() == 3;
        }"#;
    jdks().iter().for_each(|jdk| assert_allowed(jdk, members, "HAND123[CLUBS, HEARTS]10.0TUESDAY10falsede"));
}

#[test]
fn files_in_the_own_folder() {
    let members = r#"static void go() throws Exception {
        try (PrintWriter out = new PrintWriter("a.txt", "UTF-8")) { out.print("a"); }
        try (Writer out = new FileWriter("a.txt", java.nio.charset.StandardCharsets.UTF_8, true)) { out.write("b"); }
        System.out.print(new Scanner(new File(".", "a.txt").getAbsoluteFile()).next());
        System.out.print(java.nio.file.Files.readAllLines(java.nio.file.Paths.get(".").resolve("a.txt")));
        System.out.print(new BufferedReader(new FileReader("./a.txt")).readLine());
    }"#;
    jdks().iter().for_each(|jdk| assert_allowed(jdk, members, "ab[ab]ab"));
}

#[test]
fn the_newer_language() {
    let records = r#"record Roll(int face) { } static void go() { System.out.print(new Roll(2) + """
        !"""); }"#;
    let patterns = r#"sealed interface Move { } enum Rest implements Move { NAP } record Hop(int by) implements Move { }
        static String say(Move move) { return switch (move) { case Rest.NAP -> "nap"; case Hop(int by) -> "hop" + by; }; }
        static void go() throws Exception {
            Thread.ofVirtual().start(() -> System.out.print(say(Rest.NAP) + say(List.of(new Hop(2)).getFirst()))).join();
        }"#;
    for jdk in jdks() {
        let cases = [
            (17, records, "Roll[face=2]!"),
            (21, patterns, "naphop2"),
            (
                25,
                "static void go() { System.setIn(new ByteArrayInputStream(new byte[] {49})); IO.print(IO.readln()); }",
                "1",
            ),
        ];
        for (_, members, printed) in cases.into_iter().filter(|(since, ..)| jdk.version >= *since) {
            assert_allowed(&jdk, members, printed);
        }
    }
}
