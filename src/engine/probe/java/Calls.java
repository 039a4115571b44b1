package racecheck;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Stand-ins for library calls that roll dice, wait, read the clock or exit. src/engine/probe/stand_ins.rs lists them. */
public final class Calls {
    /** A wait is free, but a loop of nothing but waits should still run out of steps soon. */
    static final int STEPS_PER_WAIT = 200;

    private static final int CHARS_PER_STEP = 64;
    private static final long NANOS_PER_MICRO = 1000;
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final int LOOKS_AT_A_WALK = 4;
    /** In milliseconds. A loop that waits for a certain second must not miss it. */
    private static final long LONGEST_STRIDE = 400;
    /** A thread that only looks on while another races would otherwise take thousands of turns. */
    private static final long SHORTEST_POLL = 250 * NANOS_PER_MILLI;
    /** A day, so that sleeping for ever does not overflow the clock. */
    static final long LONGEST_SLEEP = 86_400_000 * NANOS_PER_MILLI;

    private Calls() {}

    public static double random() { return (double) Rolls.roll(Rolls.DOUBLE_FACES, Log.UNSEEDED) / Rolls.DOUBLE_FACES; }
    public static void shuffle(List<?> list) { Collections.shuffle(list, new Dice()); }

    public static void sleep(Duration duration) throws InterruptedException { pause(TimeUnit.NANOSECONDS.convert(duration)); }
    public static void sleep(TimeUnit unit, long amount) throws InterruptedException { pause(unit.toNanos(amount)); }
    public static void sleep(long millis) throws InterruptedException { sleep(millis, 0); }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        Dice.require(millis >= 0, "timeout value is negative");
        Dice.require(nanos >= 0 && nanos < NANOS_PER_MILLI, "nanosecond timeout value out of range");
        sleep(TimeUnit.MILLISECONDS, millis);
    }

    /** A timed wait is a sleep when there is no other thread to end it. */
    private static boolean isAlone() { return !Run.frames().run.threads.several; }

    public static void timedWait(Object lock, long millis) throws InterruptedException {
        if (millis > 0 && isAlone() && Thread.holdsLock(lock)) {
            sleep(millis);
        } else {
            lock.wait(millis);
        }
    }

    public static void join(Thread thread, long millis) throws InterruptedException {
        if (millis > 0 && thread == Thread.currentThread()) {
            sleep(millis);
        } else {
            thread.join(millis);
        }
    }

    public static Object join(ForkJoinTask<?> task) { return leftToThePool(task).join(); }
    public static Object get(ForkJoinTask<?> task) throws InterruptedException, ExecutionException { return leftToThePool(task).get(); }
    public static Object get(Future<?> task) throws InterruptedException, ExecutionException { return leftToThePool(task).get(); }

    /** A thread that waits for a task may run it instead, and its dice would then have other addresses from run to run. */
    private static <T extends Future<?>> T leftToThePool(T task) {
        if (task instanceof ForkJoinTask && !(Thread.currentThread() instanceof ForkJoinWorkerThread)) {
            Frames frames = Run.frames();
            frames.run.threads.goLast(frames);
        }
        return task;
    }

    public static boolean await(CountDownLatch latch, long amount, TimeUnit unit) throws InterruptedException {
        if (latch.getCount() > 0 && isAlone()) {
            sleep(unit, amount);
            return false;
        }
        return latch.await(amount, unit);
    }

    private static void pause(long nanos) throws InterruptedException {
        parkNanos(nanos);
        if (Thread.interrupted()) {
            throw new InterruptedException("sleep interrupted");
        }
    }

    public static void parkNanos(long nanos) {
        Frames frames = Run.frames();
        Run run = frames.run;
        boolean onlooker = !frames.hasRolled && run.log.draws.records > 0;
        long wakesAt = run.nanosPassed + Math.min(Math.max(nanos, onlooker ? SHORTEST_POLL : 0), LONGEST_SLEEP);
        run.threads.sleepUntil(frames, wakesAt);
        if (run.stopped) {
            throw Stop.RUN;
        } else if (!frames.thread.isInterrupted()) {
            run.nanosPassed = Math.max(run.nanosPassed, wakesAt);
        }
        frames.waited();
        frames.stepsLeft -= STEPS_PER_WAIT;
    }

    /** Each look at the clock moves it on, and further the longer no die is rolled, so that a wait on it soon ends. */
    public static long nanoTime() {
        Run run = Run.frames().run;
        long looks = ++run.looksSinceRoll;
        long stride = Math.min(1 + looks * looks / LOOKS_AT_A_WALK / LOOKS_AT_A_WALK, LONGEST_STRIDE) * NANOS_PER_MILLI;
        if (run.script.slowClock && looks < LOOKS_AT_A_WALK) {
            stride = NANOS_PER_MICRO;
        }
        run.nanosPassed += stride + (Rolls.mix(run.script.clock + run.nanosPassed) >>> 1) % (stride / 16);
        return run.script.clock * NANOS_PER_MILLI + run.nanosPassed;
    }

    public static long currentTimeMillis() { return nanoTime() / NANOS_PER_MILLI; }

    /** Growing a string in an endless loop takes ever longer, so long strings count as many steps. */
    public static String toString(StringBuilder text) {
        Run.frames().stepsLeft -= text.length() / CHARS_PER_STEP;
        return Run.frames().run.program.hasPieces ? Pieces.carry(text, text.toString()) : text.toString();
    }

    public static String concat(String start, String end) {
        Run.frames().stepsLeft -= start.length() / CHARS_PER_STEP;
        return start.concat(end);
    }

    /** On a busy machine a real yield can take milliseconds. A loop that waits with it is made to go last. */
    public static void yield() {}

    public static void exit(int status) {
        Run.frames().run.runShutdownHooks();
        halt(null, status);
    }

    public static void halt(Runtime runtime, int status) {
        Frames frames = Run.frames();
        throw frames.run.exit(frames);
    }

    public static void exit(Runtime runtime, int status) { exit(status); }
    public static void addShutdownHook(Runtime runtime, Thread hook) { Run.frames().run.shutdownHooks.add(hook); }
    public static boolean removeShutdownHook(Runtime runtime, Thread hook) { return Run.frames().run.shutdownHooks.remove(hook); }

    /** The JDK reads some properties for the names of classes and files, so it never sees the program's. */
    public static String setProperty(String key, String value) {
        String old = getProperty(key);
        Run.frames().run.properties.put(key, Optional.of(value));
        return old;
    }

    public static String clearProperty(String key) {
        String old = getProperty(key);
        Run.frames().run.properties.put(key, Optional.empty());
        return old;
    }

    public static String getProperty(String key) { return getProperty(key, null); }

    public static String getProperty(String key, String otherwise) {
        return Run.frames().run.properties.getOrDefault(key, Optional.ofNullable(System.getProperty(key))).orElse(otherwise);
    }

    /** The JDK's own keeps its reader for as long as the JVM lasts. */
    public static String readln() throws IOException {
        Run run = Run.frames().run;
        if (run.lineReader == null) {
            run.lineReader = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        }
        return run.lineReader.readLine();
    }

    public static String readln(String prompt) throws IOException {
        System.out.print(prompt);
        return readln();
    }

    public static Console console() {
        Run run = Run.frames().run;
        if (run.console == null) {
            run.console = new Console(run.capture);
        }
        return run.console;
    }

    /** Stands in for a stream opened on the process's own output, which carries the probe's replies. */
    public static final class StandardStream extends FileOutputStream {
        public StandardStream(FileDescriptor descriptor) { super(new FileDescriptor()); }

        @Override public void write(int value) { Run.frames().run.capture.write(value); }
        @Override public void write(byte[] bytes) { write(bytes, 0, bytes.length); }
        @Override public void write(byte[] bytes, int from, int count) { Run.frames().run.capture.write(bytes, from, count); }
    }
}
