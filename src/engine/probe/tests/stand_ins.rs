//! Stand-ins do all that the JDK's classes do, but with our dice, clock and keyboard.

use super::*;

/// Names each public method that a stand-in lacks, or that throws otherwise than the real one on edge arguments.
const COMPARE: &str = r#"
    static Class<?> real(String name) throws Exception { return Class.forName("java." + name); }
    static java.lang.reflect.Method twin(java.lang.reflect.Method method, Class<?> ours) {
        try { return ours.getMethod(method.getName(), method.getParameterTypes()); }
        catch (NoSuchMethodException e) { System.out.println("lacks " + method); return null; } }
    static Object argument(Class<?> type, int n) {
        double real = new double[] {-1, 0, 3, Double.NaN, 0.5}[n];
        if (type == int.class) return new int[] {-1, 0, 3, 7, Integer.MIN_VALUE}[n];
        if (type == long.class) return new long[] {-1, 0, 3, Long.MAX_VALUE, Long.MIN_VALUE}[n];
        if (type == boolean.class) return n > 1;
        if (type == float.class) return (float) real;
        if (type == double.class) return real;
        if (type == String.class) return List.of("SHA1PRNG", "SHA256", "SUN", "", "DRBG").get(n);
        return type == byte[].class && n > 0 ? new byte[n] : null; }
    static String outcome(java.lang.reflect.Method method, Object on, Object[] arguments) throws Exception {
        try { method.invoke(on, arguments); return "returns"; }
        catch (java.lang.reflect.InvocationTargetException e) { return e.getCause().getClass().getName(); } }
    static void compare(Object real, Object ours) throws Exception {
        int calls = 0;
        for (java.lang.reflect.Method method : real.getClass().getMethods()) {
            // Static methods of Random are called on the real class.
            if (method.getDeclaringClass() == Object.class || method.getName().equals("from")) continue;
            java.lang.reflect.Method twin = twin(method, ours.getClass());
            Class<?>[] types = method.getParameterTypes();
            for (int choice = 0; twin != null && choice < Math.pow(5, types.length); choice++, calls++) {
                Object[] arguments = new Object[types.length];
                for (int i = 0, left = choice; i < types.length; i++, left /= 5) arguments[i] = argument(types[i], left % 5);
                String wanted = outcome(method, real, arguments), got = outcome(twin, ours, arguments);
                if (!wanted.equals(got)) System.out.println(method + Arrays.toString(arguments) + wanted + " " + got); } }
        System.out.println(calls > 400); }
    static void all() throws Exception {
        compare(real("util.Random").getConstructor().newInstance(), new Random());
        compare(real("util.SplittableRandom").getConstructor().newInstance(), new SplittableRandom());
        compare(real("security.SecureRandom").getConstructor().newInstance(), new SecureRandom());
        compare(real("util.concurrent.ThreadLocalRandom").getMethod("current").invoke(null), ThreadLocalRandom.current());
        for (java.lang.reflect.Method method : real("io.Console").getMethods()) twin(method, Console.class); }"#;

#[test]
fn stand_ins_have_the_methods_and_exceptions_of_the_real_classes() {
    for jdk in jdks() {
        let run = Programs::compiled(&jdk, COMPARE, true).call("all");
        assert!(run.output == "true\n".repeat(4) && run.fatal().is_none(), "{jdk:?} {:?}\n{}", run.fatal(), run.output);
    }
}

/// Each expression is printed by a method `showN`.
fn showing(jdk: &Jdk, expressions: &[&str], more: &str) -> Programs {
    let show = |(n, shown)| format!("static void show{n}() throws Exception {{ System.out.print({shown}); }}\n");
    Programs::on(jdk, &(expressions.iter().enumerate().map(show).collect::<String>() + more))
}

#[test]
fn every_generator_rolls_our_dice() {
    let old = [
        "new SecureRandom(new byte[1]).nextInt(6)",
        "SecureRandom.getInstanceStrong().ints(1, 0, 6).sum()",
        "new SplittableRandom().split().nextLong(6)",
        "ThreadLocalRandom.current().nextInt(0, 6)",
        "new Random() { }.nextInt(6)",
        "new SecureRandom() { }.nextInt(6)",
        "((Callable<Random>) Random::new).call().nextInt(6)",
        "((java.util.function.IntUnaryOperator) new SecureRandom()::nextInt).applyAsInt(6)",
    ];
    let modern = [
        "java.util.random.RandomGenerator.getDefault().nextInt(6)",
        "java.util.random.RandomGenerator.of(\"L64X128MixRandom\").nextInt(0, 6)",
        "java.util.random.RandomGenerator.JumpableGenerator.of(\"Xoshiro256PlusPlus\").copyAndJump().nextInt(6)",
        "java.util.random.RandomGeneratorFactory.getDefault().create().nextInt(6)",
        "List.<java.util.random.RandomGenerator.SplittableGenerator>of(new SplittableRandom()).get(0).split().nextInt(6)",
        "new SplittableRandom().splits(1).findAny().get().nextInt(6)",
    ];
    for jdk in jdks() {
        let rolls = [&old[..], if jdk.version >= 17 { &modern } else { &[] }].concat();
        let mut programs = showing(&jdk, &rolls, "");
        for (n, roll) in rolls.iter().enumerate() {
            let run =
                programs.play(&Script { faces: vec![4], ..Programs::script(programs.setup(&format!("show{n}"))) });
            let faces: Vec<u64> = run.draws().map(|draw| draw.faces).collect();
            assert_eq!((run.fatal(), run.output.as_str(), faces), (None, "4", vec![6]), "{roll} on {jdk:?}");
        }
    }
}

#[test]
fn every_clock_shows_the_scripts_time_and_sleeps_move_it() {
    let clocks = [
        "System.nanoTime() / 1_000_000_000",
        "System.currentTimeMillis() / 1000",
        "Instant.now().getEpochSecond()",
        "LocalDateTime.now().toEpochSecond(ZoneOffset.UTC)",
        "LocalTime.now().toEpochSecond(LocalDate.now(), ZoneOffset.UTC)",
        "ZonedDateTime.now(ZoneId.of(\"Asia/Tokyo\")).toEpochSecond()",
        "OffsetDateTime.now(Clock.systemDefaultZone()).toEpochSecond()",
        "Clock.systemUTC().millis() / 1000",
        "new Date().getTime() / 1000",
        "((Callable<Date>) Date::new).call().getTime() / 1000",
        "Calendar.getInstance().getTimeInMillis() / 1000",
        "new GregorianCalendar().getTimeInMillis() / 1000",
    ];
    let waits = "static void waits() throws Exception {
        Instant start = Instant.now(); Thread.sleep(60_000); TimeUnit.HOURS.sleep(1);
        while (Duration.between(start, Instant.now()).toMinutes() < 62) { }
        System.out.print(Duration.between(start, Instant.now()).toSeconds()); }";
    let mut programs = showing(&Jdk::find().unwrap(), &clocks, waits);
    assert!(!programs.program.reads_real_clock);
    for (n, clock) in clocks.iter().enumerate() {
        let script = Script { clock: 1_234_567_890_000, ..Programs::script(programs.setup(&format!("show{n}"))) };
        assert_eq!(programs.play(&script).output, "1234567890", "{clock}");
    }
    assert_eq!(programs.call("waits").output, "3720");
}

#[test]
fn dialogs_and_the_console_print_and_read_lines() {
    let asked = [
        ("JOptionPane.showInputDialog(\"Name?\")", "Ada", "Name?\nAda"),
        ("JOptionPane.showInputDialog(null, \"Laps?\", 3)", "", "Laps?\n3"),
        ("JOptionPane.showConfirmDialog(null, \"Go?\") == JOptionPane.YES_OPTION", "y", "Go?\ntrue"),
        ("JOptionPane.showConfirmDialog(null, \"Go?\", \"\", JOptionPane.OK_CANCEL_OPTION)", "no", "Go?\n2"),
        (
            "JOptionPane.showOptionDialog(null, \"Who?\", \"\", 0, 0, null, new String[] {\"T\", \"H\"}, null)",
            "h",
            "Who?\n1",
        ),
        (
            "JOptionPane.showInputDialog(null, \"Who?\", \"\", 0, null, new String[] {\"T\", \"H\"}, null)",
            "x",
            "Who?\nnull",
        ),
        ("System.console().readLine(\"%d? \", 7)", "é", "7? é"),
        ("new Scanner(System.console().reader()).nextInt()", "12", "12"),
    ];
    let tells = "static void tells() { System.out.println(\"Won\");
        for (String text : List.of(\"Won\", \"T\")) JOptionPane.showMessageDialog(null, text);
        SwingUtilities.invokeLater(() ->
        JOptionPane.showMessageDialog(null, new Object[] {\"T\", 1}, \"\", JOptionPane.PLAIN_MESSAGE)); }";
    let mut programs = showing(&Jdk::find().unwrap(), &asked.map(|(question, ..)| question), tells);
    for (n, (question, line, shown)) in asked.into_iter().enumerate() {
        let script = Script { typed: vec![line.into()], ..Programs::script(programs.setup(&format!("show{n}"))) };
        let run = programs.play(&script);
        assert_eq!((run.fatal(), run.output.as_str(), run.prompts.len()), (None, shown, 1), "{question}");
    }
    assert_eq!(programs.call("tells").output, "Won\nT\nT\n1\n");
}
