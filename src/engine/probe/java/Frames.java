package racecheck;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** One thread's place in the student's code: its calls, its loops and the steps it has left. */
final class Frames {
    private static final int MAX_DEPTH = 12_000;
    private static final int SITES_KEPT_AT_EACH_END = 16;
    private static final int CONTAINED_STEPS = 50_000;
    /** A method that has hung several times gets less rope, or a long race would take minutes. */
    private static final int REPEATED_HANG_STEPS = 2000;
    private static final int REPEATED_HANG_DEPTH = 300;
    /** A loop this long in a thread that rolls no dice may be waiting for one that does. */
    private static final int ROUNDS_OF_A_WAIT = 1 << 14;

    final Run run;
    final Thread thread;
    /** Threads that wake at the same time go in the order in which they were made. */
    final long number;
    /** Those of the race loop, around a tick. */
    final Map<String, Object> locals = new LinkedHashMap<>();
    /** Of the strings and builders that this thread has put together. */
    final Map<Object, Pieces> pieces = new IdentityHashMap<>();
    volatile long wakesAt = Threads.AWAKE;
    volatile boolean hasRolled;
    /** Whether it is about to roll, and is letting the other threads come as far as they can. */
    volatile boolean waitsToRoll;
    /** The index of the running method in the arrays below; entry 0 stands for the probe. */
    int depth;
    int[] site = new int[64];
    /** The depth of the method that holds the race loop, once it has ticked. */
    int raceDepth;
    long stepsLeft;
    int outputAtLastProgress;

    private int[] method = new int[64];
    /** How many calls and draws the current site has led to: a library call may make several. */
    int[] repeats = new int[64];
    private long[] hashBelow = new long[64];
    private final int[] rounds;
    /** The log's and the program's, kept at hand since every step needs them. */
    private final int[] visits;
    private final int[] ends;
    private final DelayTrial trial;
    private long stepsGiven;
    private int drawsSeen;
    private int containedDepth;
    private int containedHangs;
    private Fault inFlight;
    /** A contained method that has filled the heap is not let to do it in every tick. */
    private int hog = -1;
    private Fault hogsFault;

    @SuppressWarnings("deprecation")
    Frames(Run run, Thread thread) {
        number = thread.getId();
        this.run = run;
        this.thread = thread;
        rounds = new int[run.program.parent.length];
        visits = run.log.visits;
        ends = run.program.end;
        trial = run.script.trial;
        site[0] = -1;
        method[0] = -1;
        progress();
        if (run.main != null) {
            // Until it rolls a die, a second thread is most likely one that spins in the background of every run.
            allow(CONTAINED_STEPS);
        }
    }

    /** For a thread that is made inside a loop: it does a part of that round, as a method would. Null for any other. */
    Frames forErrand() {
        for (int level = 1; level <= depth; level++) {
            if (run.program.parent[pointAt(level)] >= 0) {
                Frames birth = new Frames(run, thread);
                birth.standAt(this);
                return birth;
            }
        }
        return null;
    }

    void standAt(Frames other) {
        depth = other.depth;
        raceDepth = other.raceDepth;
        site = other.site.clone();
        method = other.method.clone();
        repeats = other.repeats.clone();
        hashBelow = other.hashBelow.clone();
        System.arraycopy(other.rounds, 0, rounds, 0, rounds.length);
    }

    /** A tick has passed, so the program is not stuck. */
    void progress() {
        allow(run.script.maxSteps);
        outputAtLastProgress = run.log.output.length;
    }

    /** Without ticks a roll is the only sign of life, but it buys a contained method no more time. */
    void rolledBeforeTheRace() {
        if (containedDepth == 0) {
            progress();
        }
    }

    /** A thread that waits while another rolls is not stuck. */
    void waited() {
        if (!hasRolled && drawsSeen != run.log.draws.records) {
            drawsSeen = run.log.draws.records;
            stepsLeft = stepsGiven;
        }
    }

    private void allow(long steps) {
        run.log.steps += stepsGiven - stepsLeft;
        stepsGiven = steps;
        stepsLeft = steps;
        if (trial.mostSteps > 0 && run.log.steps > trial.mostSteps) {
            run.end(Log.CUT_SHORT);
        }
    }

    void enter(int point) {
        repeats[depth]++;
        if (++depth == site.length) {
            site = Arrays.copyOf(site, depth * 2);
            method = Arrays.copyOf(method, depth * 2);
            repeats = Arrays.copyOf(repeats, depth * 2);
            hashBelow = Arrays.copyOf(hashBelow, depth * 2);
        }
        method[depth] = point;
        site[depth] = -1;
        repeats[depth] = 0;
        hashBelow[depth] = Rolls.mix(hashBelow[depth - 1] + site[depth - 1]);
        if (depth > (containedHangs > 0 && containedDepth > 0 ? containedDepth + REPEATED_HANG_DEPTH : MAX_DEPTH)) {
            throw exceeded(Fault.RECURSION, point, depth);
        }
        if (containedDepth == 0 && Script.contains(run.script.contained, point)) {
            containedDepth = depth;
            outputAtLastProgress = run.log.output.length;
            allow(containedHangs < 3 ? CONTAINED_STEPS : REPEATED_HANG_STEPS);
        }
        pass(point);
        if (point == hog) {
            inFlight = hogsFault;
            throw Stop.CONTAINED;
        }
    }

    /** Counts one round of a loop, or one call. */
    void pass(int point) {
        rounds[point]++;
        visits[point]++;
        for (int inner = ends[point] - 1; inner > point; inner--) {
            rounds[inner] = 0;
        }
        if (trial.end > 0 && trial.covers(this, point)) {
            return;
        }
        if (rounds[point] % ROUNDS_OF_A_WAIT == 0 && !hasRolled && run.threads.several) {
            run.threads.goLast(this);
            waited();
        }
        if (--stepsLeft < 0 || run.stopped) {
            boolean printing = !isBackground() && run.log.output.length - outputAtLastProgress > 10_000;
            throw spinning(printing ? Fault.FLOOD : Fault.HANG, point);
        }
    }

    private boolean isBackground() {
        return this != run.main && raceDepth == 0;
    }

    void leave(int point) {
        trial.elsewhere(this);
        // A constructor that threw has no handler to take its frame off.
        while (depth > 0 && method[depth--] != point) {
            continue;
        }
        if (depth < containedDepth) {
            containedDepth = 0;
            progress();
        }
    }

    void tickStarts() {
        raceDepth = depth;
        repeats[depth] = 0;
        containedDepth = 0;
        progress();
    }

    int rounds(int point) {
        return rounds[point];
    }

    /** Returns if the method is to return quietly, and throws if the throwable is to go on. */
    void unwind(Throwable thrown, int point) throws Throwable {
        if (!(thrown instanceof Stop)) {
            fault(thrown);
        }
        int contained = containedDepth;
        leave(point);
        if (thrown == Stop.METHOD) {
            return;
        }
        if (contained == 0 || containedDepth != 0 || run.stopped || thrown == Stop.RUN) {
            throw thrown;
        }
        if (thrown instanceof OutOfMemoryError) {
            hog = point;
            hogsFault = inFlight;
        }
        run.log.fault(inFlight, Fault.CONTAINED);
        run.capture.endLine();
        if (run.log.isFullOfFaults()) {
            throw run.end(Log.CUT_SHORT);
        }
    }

    /** Where a throwable was first seen. */
    Fault fault(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            run.releaseReserve();
        }
        if (inFlight == null || inFlight.thrown != thrown) {
            inFlight = new Fault(Fault.kindOf(thrown), sites(depth - 1), method[depth], thrown);
        }
        return inFlight;
    }

    /** Blames the running loop that has gone round most often; {@code point} is the innermost one. */
    Stop spinning(int kind, int point) {
        int busiest = method[depth];
        int busiestDepth = depth;
        int most = 0;
        for (int level = depth; level >= Math.max(1, raceDepth); level--) {
            int loop = level == depth ? point : pointAt(level);
            for (; loop >= 0 && run.program.parent[loop] >= 0 && loop != run.script.tickPoint; loop = run.program.parent[loop]) {
                if (rounds[loop] > most) {
                    most = rounds[loop];
                    busiest = loop;
                    busiestDepth = level;
                }
            }
        }
        if (kind == Fault.HANG && most > 0 && !run.stopped) {
            run.log.spun(busiest, most);
        }
        return exceeded(kind, busiest, busiestDepth);
    }

    int pointAt(int level) {
        return site[level] < 0 ? method[level] : run.program.pointOfSite[site[level]];
    }

    Stop exceeded(int kind, int point, int level) {
        if (run.stopped) {
            return Stop.RUN;
        }
        inFlight = new Fault(kind, sites(level - 1), point, null);
        if (isBackground() && kind == Fault.HANG) {
            run.log.fault(inFlight, Fault.BACKGROUND);
            return Stop.RUN;
        }
        run.log.cutOutput(outputAtLastProgress);
        if (containedDepth == 0) {
            return run.fail(inFlight);
        }
        containedHangs++;
        return Stop.CONTAINED;
    }

    long stackHash() {
        return Rolls.mix(hashBelow[depth] + site[depth]);
    }

    /** Names a question by the calls that ask it, leaving out the rounds of a recursion. */
    long question() {
        long[] hashAtEntry = new long[rounds.length];
        long hash = 1;
        for (int level = 1; level <= depth; level++) {
            if (hashAtEntry[method[level]] == 0) {
                hashAtEntry[method[level]] = hash;
            }
            hash = Rolls.mix(hashAtEntry[method[level]] + site[level]);
        }
        return hash;
    }

    /** The calls in progress, outermost first, without the middle of a deep recursion. */
    int[] sites(int deepest) {
        int[] sites = new int[Math.max(0, Math.min(deepest, 2 * SITES_KEPT_AT_EACH_END))];
        for (int i = 0; i < sites.length; i++) {
            sites[i] = site[i < SITES_KEPT_AT_EACH_END ? i + 1 : deepest - (sites.length - 1 - i)];
        }
        return sites;
    }

    /**
     * Names a draw by the calls and loop rounds that led to it within this tick. The name does not depend on how
     * many numbers were drawn before, so each racer's draws can be set apart from the other's.
     */
    long address() {
        repeats[depth]++;
        long address = 0;
        for (int level = Math.min(raceDepth, depth); level <= depth; level++) {
            address = Rolls.mix(Rolls.mix(address + site[level]) + repeats[level]);
            int loop = pointAt(level);
            for (; loop >= 0 && run.program.parent[loop] >= 0 && loop != run.script.tickPoint; loop = run.program.parent[loop]) {
                address = Rolls.mix(address + rounds[loop]);
            }
        }
        return address;
    }
}
