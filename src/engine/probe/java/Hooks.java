package racecheck;

import java.io.IOException;

/** What the rewritten classes call as they run. src/engine/probe/instrument.rs inserts the calls. */
public final class Hooks {
    private Hooks() {}

    public static void enter(int method) {
        Frames frames = Run.frames();
        frames.enter(method);
        frames.run.entered(method);
    }

    /** When a class is first used must not change the addresses of the dice around it. */
    public static void initialise(int method) {
        Frames frames = Run.frames();
        frames.repeats[frames.depth]--;
        frames.enter(method);
    }

    public static void initialised() {
        Run.frames().run.loader.isInitialised = true;
    }

    public static void leave(int method) {
        Run.frames().leave(method);
    }

    public static void unwind(Throwable thrown, int method) throws Throwable {
        Run.frames().unwind(thrown, method);
    }

    /** A student's {@code catch (Throwable t)} must not keep the program from being stopped. */
    public static void caught(Throwable thrown) {
        if (thrown instanceof Stop) {
            throw (Stop) thrown;
        }
    }

    public static void loop(int point) {
        Run.frames().pass(point);
    }

    public static void site(int site) {
        Frames frames = Run.frames();
        frames.site[frames.depth] = site;
        frames.repeats[frames.depth] = 0;
    }

    public static void pass(int spot) {
        pass(Double.NaN, spot);
    }

    public static void pass(double stored, int spot) {
        Run run = Run.frames().run;
        synchronized (run.log) {
            run.trace.note(run.log, spot, stored);
        }
    }

    public static void refuse(String member) throws IOException {
        throw new Guards.Refusal(member);
    }

    /** Takes a name, a File or a Path. */
    public static void file(Object file) throws IOException {
        if (file != null && !Guards.isInTheFolder(file.toString())) {
            throw new Guards.Refusal("a file outside its own folder");
        }
    }

    /** A constructor has called its superclass's. */
    public static void born(Object object) {
        Run.frames().run.objects.put(object.getClass(), object);
    }

    /** Notes the limits given to the random helper and, if asked to, answers in its place. */
    public static void limits(int first, int second, int method) {
        Run run = Run.frames().run;
        if (method != run.script.randomHelper) {
            return;
        }
        run.log.limits(first, second);
        long span = ((long) second - first) * run.script.idealOrder;
        if (run.script.idealOrder != 0 && span >= 0) {
            run.replacedResult = (int) (Math.min(first, second) + Rolls.roll(span + 1, Log.UNSEEDED));
            throw Stop.METHOD;
        }
    }

    /** What a replaced or contained method returns. */
    public static int result() {
        Run run = Run.frames().run;
        int result = run.replacedResult;
        run.replacedResult = 0;
        return result;
    }

    public static void offer(String name, int value) { offer(name, Integer.valueOf(value)); }
    public static void offer(String name, long value) { offer(name, Long.valueOf(value)); }
    public static void offer(String name, float value) { offer(name, Float.valueOf(value)); }
    public static void offer(String name, double value) { offer(name, Double.valueOf(value)); }

    /** Shows a local variable to the probe before a tick. */
    public static void offer(String name, Object value) {
        Run.frames().locals.put(name, value);
    }

    public static void tick() {
        Frames frames = Run.frames();
        frames.run.loopTick(frames);
    }

    /** The value that a local variable is to have after a tick. */
    private static Object take(String name) {
        return Run.frames().locals.get(name);
    }

    public static Integer takeInteger(String name) { return (Integer) take(name); }
    public static int takeInt(String name) { return (Integer) take(name); }
    public static long takeLong(String name) { return (Long) take(name); }
    public static float takeFloat(String name) { return (Float) take(name); }
    public static double takeDouble(String name) { return (Double) take(name); }
}
