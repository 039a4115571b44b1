package racecheck;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Stand-ins for library calls that roll dice, wait, read the clock or exit. src/engine/probe/redirect.rs lists them. */
public final class Calls {
    /** A wait is free, but a loop of nothing but waits should still run out of steps soon. */
    static final int STEPS_PER_WAIT = 200;

    private static final int CHARS_PER_STEP = 64;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private Calls() {}

    public static double random() { return (double) Rolls.roll(Rolls.DOUBLE_FACES, Log.UNSEEDED) / Rolls.DOUBLE_FACES; }
    public static void shuffle(List<?> list) { Collections.shuffle(list, new Dice()); }
    public static Dice getDefault() { return new Dice(); }
    public static Dice of(String algorithm) { return new Dice(); }
    public static Dice create(Object factory) { return new Dice(); }
    public static Dice create(Object factory, long seed) { return new Dice(seed); }

    public static void sleep(long millis) { parkNanos(TimeUnit.MILLISECONDS.toNanos(millis)); }
    public static void sleep(long millis, int nanos) { sleep(millis); }
    public static void sleep(Duration duration) { sleep(duration.toMillis()); }
    public static void sleep(TimeUnit unit, long amount) { parkNanos(unit.toNanos(amount)); }

    public static void parkNanos(long nanos) {
        Frames frames = Run.frames();
        frames.run.nanosPassed += Math.max(0, nanos);
        frames.stepsLeft -= STEPS_PER_WAIT;
    }

    /** Each look at the clock moves it on, so that a loop that watches it comes to an end. */
    public static long nanoTime() {
        Run run = Run.frames().run;
        run.nanosPassed += NANOS_PER_MILLI + (Rolls.mix(run.script.clock + run.nanosPassed) & 0xffff);
        return run.script.clock * NANOS_PER_MILLI + run.nanosPassed;
    }

    public static long currentTimeMillis() { return nanoTime() / NANOS_PER_MILLI; }

    /** Growing a string in an endless loop takes ever longer, so long strings count as many steps. */
    public static String toString(StringBuilder text) {
        Run.frames().stepsLeft -= text.length() / CHARS_PER_STEP;
        return text.toString();
    }

    public static String concat(String start, String end) {
        Run.frames().stepsLeft -= start.length() / CHARS_PER_STEP;
        return start.concat(end);
    }

    /** On a busy machine a real yield can take milliseconds. */
    public static void yield() {
        if (Run.frames().run.threaded) {
            Thread.yield();
        }
    }

    public static void exit(int status) {
        Frames frames = Run.frames();
        throw frames.run.exit(frames);
    }

    public static void exit(Runtime runtime, int status) { exit(status); }
    public static void halt(Runtime runtime, int status) { exit(status); }

    public static Console console() { return new Console(); }

    /** Stands in for java.io.Console, which is null when there is no terminal. */
    public static final class Console {
        private Console() {}

        public Console printf(String format, Object... values) { return format(format, values); }
        public String readLine(String format, Object... values) { return format(format, values).readLine(); }
        public java.io.PrintWriter writer() { return new java.io.PrintWriter(System.out, true); }
        public void flush() {}

        public Console format(String format, Object... values) {
            System.out.printf(format, values);
            return this;
        }

        public String readLine() {
            return new java.util.Scanner(System.in).nextLine();
        }
    }

    /** Stands in for a stream opened on the process's own output, which carries the probe's replies. */
    public static final class StandardStream extends FileOutputStream {
        public StandardStream(FileDescriptor descriptor) { super(new FileDescriptor()); }

        @Override public void write(int value) { Run.frames().run.capture.write(value); }
        @Override public void write(byte[] bytes) { write(bytes, 0, bytes.length); }
        @Override public void write(byte[] bytes, int from, int count) { Run.frames().run.capture.write(bytes, from, count); }
    }
}
