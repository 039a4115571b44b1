//! A race is the same race on whichever thread it runs.

use super::*;

const RACE: &str = "static volatile boolean over;
    static void race() { for (int t = 0; t < 5; t++) { System.out.print((int) (Math.random() * 10)); nap(1000); } over = true; }
    static void nap(int millis) { try { Thread.sleep(millis); } catch (InterruptedException e) { } }";

const STARTS: [&str; 15] = [
    "new Thread(Race::race).start();",
    "Thread t = new Thread(Race::race); t.setDaemon(true); t.start(); t.join();",
    "new Thread(Race::race).start(); while (!over) nap(10);",
    "new Thread(Race::race).start(); while (!over) { }",
    "Thread t = new Thread(Race::race); t.start(); while (t.isAlive()) Thread.yield();",
    "Thread t = new Thread(() -> { while (true) nap(100); }); t.setDaemon(true); t.start(); race();",
    "CompletableFuture.runAsync(Race::race).join();",
    "ForkJoinPool.commonPool().submit(Race::race).get();",
    "ForkJoinPool.commonPool().execute(Race::race); while (!over) nap(10);",
    "new ForkJoinPool(2).submit(Race::race).join();",
    "ExecutorService pool = Executors.newFixedThreadPool(2); pool.execute(Race::race); pool.shutdown();",
    "ExecutorService pool = Executors.newCachedThreadPool(); pool.execute(Race::race); pool.shutdown();
     pool.awaitTermination(1, TimeUnit.HOURS);",
    "new java.util.Timer().schedule(new TimerTask() { public void run() { race(); } }, 60_000);",
    "var pool = Executors.newScheduledThreadPool(1); pool.schedule(Race::race, 1, TimeUnit.HOURS); pool.shutdown();",
    "SwingUtilities.invokeLater(Race::race);",
];

const VIRTUAL_STARTS: [&str; 3] = [
    "Thread.startVirtualThread(Race::race).join();",
    "Thread.ofVirtual().start(Race::race); while (!over) nap(10);",
    "try (var pool = Executors.newVirtualThreadPerTaskExecutor()) { pool.execute(Race::race); }",
];

#[test]
fn a_race_on_any_thread_is_the_same_every_time() {
    for jdk in jdks() {
        let starts = [&STARTS[..], if jdk.version >= 21 { &VIRTUAL_STARTS } else { &[] }].concat();
        let methods = starts
            .iter()
            .enumerate()
            .map(|(n, start)| format!("static void start{n}() throws Exception {{ {start} }}"));
        let mut programs = Programs::on(&jdk, &format!("{RACE} {}", methods.collect::<String>()));
        let tick = Some(programs.point("race") + 1);
        let mut seen = |method: &str, max_ticks: usize| {
            let run =
                programs.play(&Script { max_ticks, ..Programs::script(Setup { tick, ..programs.setup(method) }) });
            let addresses: Vec<Address> = run.draws().map(|draw| draw.address).collect();
            let fault = run.faults().next().cloned();
            (run.end, fault, run.several_threads_drew, addresses, run.output)
        };
        let (whole, cut) = (seen("race", 100), seen("race", 2));
        assert_eq!((whole.4.len(), cut.4.len()), (5, 2));
        for (n, start) in starts.iter().enumerate() {
            for _ in 0..8 {
                assert_eq!(seen(&format!("start{n}"), 100), whole, "{start} on {jdk:?}");
                assert_eq!(seen(&format!("start{n}"), 2), cut, "{start} on {jdk:?}");
            }
        }
    }
}

#[test]
fn sleepers_wake_in_the_order_of_their_alarms() {
    let mut programs = Programs::new(&format!(
        "{RACE} static void beat(String sound, int millis) {{
            new Thread(() -> {{ for (int i = 0; i < 3; i++) {{ nap(millis); System.out.print(sound); }} }}).start(); }}
        static void band() {{ beat(\"a\", 300); beat(\"b\", 200); nap(650); System.out.print(\"!\"); }}
        static void crashes() throws Exception {{ new Thread(() -> System.out.print(1 / \"\".length())).start(); }}
        static void stuck() throws Exception {{ new CountDownLatch(1).await(); }}"
    ));
    for _ in 0..10 {
        assert_eq!(programs.call("band").output, "babab!a");
    }
    let faults = ["crashes", "stuck"].map(|name| programs.call(name).fatal().map(|fault| fault.kind));
    assert_eq!(faults, [Some(FaultKind::Crash), Some(FaultKind::Blocked)]);
}

#[test]
fn timers_and_lone_waits_take_no_time() {
    let mut programs = Programs::new(
        r#"static long start = System.nanoTime();
        static void tell(String who) { System.out.print(who + (System.nanoTime() - start + 1_000_000_000) / 60_000_000_000L + " "); }
        static void timer() {
            java.util.Timer timer = new java.util.Timer();
            timer.scheduleAtFixedRate(new TimerTask() { int n; public void run() { tell("a"); if (++n == 2) cancel(); } }, 0, 120_000);
            timer.schedule(new TimerTask() { public void run() { tell("b"); } }, 60_000, 180_000);
            timer.schedule(new TimerTask() { public void run() { timer.cancel(); } }, 300_000); }
        static void pool() throws Exception {
            ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor();
            pool.scheduleWithFixedDelay(() -> tell("a"), 1, 2, TimeUnit.MINUTES);
            tell(pool.schedule(() -> "b", 4, TimeUnit.MINUTES).get());
            pool.shutdown();
            tell(pool.awaitTermination(1, TimeUnit.HOURS) + ""); }
        static synchronized void waits() throws Exception {
            Race.class.wait(60_000); Thread.currentThread().join(60_000);
            tell(new CountDownLatch(1).await(1, TimeUnit.MINUTES) + ""); }
        static void unowned() throws Exception { new Object().wait(1); }
        static void crashes() { new java.util.Timer().schedule(new TimerTask() { public void run() { "".charAt(0); } }, 9); }"#,
    );
    let outputs = ["timer", "pool", "waits"].map(|name| programs.call(name)).map(|run| (run.end, run.output));
    let expected = ["a0 b1 a2 b4 ", "a1 a3 b4 true4 ", "false3 "];
    assert_eq!(outputs, expected.map(|output| (End::Returned, output.to_owned())));
    let thrown = ["unowned", "crashes"].map(|name| programs.call(name).fatal().unwrap().exception.clone());
    assert_eq!(thrown, ["java.lang.IllegalMonitorStateException", "java.lang.StringIndexOutOfBoundsException"]);
}
