package racecheck;

import java.io.BufferedReader;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinWorkerThread;

/** One run of the student's program, with static fields that start afresh. */
final class Run implements Runnable {
    /** A program that never calls the members under test is paused after this many draws. */
    private static final int DRAWS_BEFORE_PAUSE = 40;
    private static final ThreadLocal<Frames> OTHER_THREADS = new ThreadLocal<>();
    private static final ThreadLocal<Run> OWNER = new InheritableThreadLocal<>() {
        @Override
        protected Run childValue(Run run) {
            return run == null ? null : run.admitThread();
        }
    };
    private static final ThreadLocal<Frames> BIRTH = new InheritableThreadLocal<>() {
        @Override
        protected Frames childValue(Frames parents) {
            return OWNER.get() == null ? null : frames().forErrand();
        }
    };
    private static Run current;
    /** Freed when the heap is full, to have room for saying so. */
    private static byte[] reserve;

    final Program program;
    final Script script;
    final Program.Loader loader;
    final Log log;
    final Rolls rolls = new Rolls(this);
    final Capture capture;
    final Threads threads;
    final Variables variables = new Variables(this);
    /** The newest object of each class. */
    final Map<Class<?>, Object> objects = new ConcurrentHashMap<>();
    final Queue<Thread> shutdownHooks = new ConcurrentLinkedQueue<>();
    /** The system properties that the program has set or cleared. */
    final Map<String, Optional<String>> properties = new ConcurrentHashMap<>();
    final Trace trace;
    Frames main;
    volatile boolean stopped;
    Console console;
    BufferedReader lineReader;
    volatile long nanosPassed;
    int looksSinceRoll;
    int replacedResult;
    /** The tick in which the keyboard was last read. */
    int askedInTick = -1;

    private volatile boolean launching;
    private boolean hasStarted;
    private int outputAtTick;
    private int scriptIndex;
    private int scriptRepeats;
    private long[] valuesAtStart;
    private long[] valuesAtTick;
    private int faultsAtTick;
    /** Whether the last round rolled dice, so that one round without any is still a part of the next tick. */
    private boolean mayIdle;

    Run(Program program, Script script) {
        this.program = program;
        this.script = script;
        loader = program.loaderFor(script);
        log = new Log(program);
        capture = new Capture(this);
        threads = new Threads(this);
        trace = new Trace(program.spots);
    }

    void begin(Thread thread) {
        if (reserve == null) {
            reserve = new byte[1 << 20];
        }
        main = new Frames(this, thread);
        threads.begin(main);
        current = this;
        System.setIn(Keyboard.ONLY);
        System.setOut(capture);
        System.setErr(capture);
    }

    static Frames frames() {
        Frames main = current.main;
        return main.thread == Thread.currentThread() ? main : otherFrames();
    }

    private static Frames otherFrames() {
        // A thread left over from an earlier run stays with that run; the JDK's shared pool serves them all.
        Run run = OWNER.get() == null || Thread.currentThread() instanceof ForkJoinWorkerThread ? current : OWNER.get();
        Frames frames = OTHER_THREADS.get();
        if (frames == null || frames.run != run) {
            frames = new Frames(run, Thread.currentThread());
            Frames birth = Thread.currentThread() instanceof ForkJoinWorkerThread ? null : BIRTH.get();
            if (birth != null && birth.run == run) {
                frames.standAt(birth);
            }
            OTHER_THREADS.set(frames);
            run.log.startedThreads = true;
            run.threads.meet(frames);
        }
        return frames;
    }

    private Run admitThread() {
        threads.expect();
        if (Thread.activeCount() > script.maxThreads) {
            Frames frames = frames();
            throw fail(new Fault(Fault.THREADS, frames.sites(frames.depth - 1), frames.pointAt(frames.depth), null));
        }
        return this;
    }

    void releaseReserve() {
        reserve = null;
    }

    @Override
    public void run() {
        OWNER.set(this);
        BIRTH.set(null);
        launching = script.apart.length > 0;
        for (Member member : script.launch) {
            attempt(member, true, new long[0]);
        }
        if (launching) {
            threads.awaitOthers(main);
            callApart();
        } else if (!shutdownHooks.isEmpty()) {
            threads.goLast(main);
            runShutdownHooks();
        }
        main.progress();
    }

    /** One after the other, on this thread, so that their order is always the same. */
    void runShutdownHooks() {
        for (Thread hook = shutdownHooks.poll(); hook != null && !stopped; hook = shutdownHooks.poll()) {
            try {
                hook.run();
            } catch (RuntimeException | Error thrown) {
                crashed(frames(), thrown);
            }
        }
    }

    /** Stands in for the race loop, once the program has set itself up. */
    private void callApart() {
        for (Member member : script.apart) {
            stopped = false;
            attempt(member, true, null);
        }
        stopped = false;
        launching = false;
        while (!stopped) {
            main.depth = 0;
            Script.Tick tick;
            try {
                tick = tick(main);
            } catch (Stop stop) {
                return;
            }
            for (Member member : script.apart) {
                Object result = attempt(member, false, tick == null ? new long[0] : tick.values);
                if (result instanceof Number) {
                    log.results.record().putInt(log.ticks.records).putLong(((Number) result).longValue());
                }
            }
        }
    }

    private Object attempt(Member member, boolean prepare, long[] arguments) {
        try {
            if (prepare) {
                main.depth = 0;
                if (!hasStarted) {
                    hasStarted = true;
                    program.reset(loader);
                }
                member.prepare(this);
            }
            return arguments == null ? null : member.call(this, arguments);
        } catch (ReflectiveOperationException | RuntimeException | Error thrown) {
            boolean wrapped = thrown instanceof InvocationTargetException;
            crashed(main, wrapped ? thrown.getCause() : thrown);
            return null;
        }
    }

    void crashed(Frames frames, Throwable thrown) {
        Throwable cause = thrown instanceof ExceptionInInitializerError && thrown.getCause() != null ? thrown.getCause() : thrown;
        if (!(cause instanceof Stop)) {
            fail(frames.fault(cause));
        }
    }

    /** Ends the run. The first reason given stands. */
    Stop end(int ending) {
        synchronized (log) {
            if (!stopped && !launching) {
                log.ending = ending;
            }
            stopped = true;
        }
        return Stop.RUN;
    }

    Stop exit(Frames frames) {
        synchronized (log) {
            if (!stopped && !launching) {
                log.exits.record().putInt(log.ticks.records).putInt(log.stack(frames));
            }
            return end(Log.RETURNED);
        }
    }

    Stop fail(Fault fault) {
        synchronized (log) {
            if (!stopped && !launching) {
                log.fault(fault, Fault.FATAL);
            }
            return end(Log.FAULTED);
        }
    }

    /** While it is being launched, a stop is only a pause. */
    boolean isOver() {
        return !launching && stopped;
    }

    boolean ticking() {
        return log.ticks.records > 0;
    }

    void beforeDraw() {
        if (stopped || log.draws.records >= (launching ? DRAWS_BEFORE_PAUSE : script.maxDraws)) {
            throw end(Log.CUT_SHORT);
        }
    }

    void entered(int method) {
        for (int i = 0; launching && i < script.apart.length; i++) {
            if (script.apart[i].point == method) {
                throw end(Log.CUT_SHORT);
            }
        }
        if (Script.contains(script.muted, method)) {
            throw Stop.METHOD;
        }
    }

    /** The program has reached the head of its race loop. */
    void loopTick(Frames frames) {
        if (script.apart.length == 0 && script.tickPoint >= 0) {
            // A thread for each racer may run the same loop.
            synchronized (variables) {
                variables.locals.putAll(frames.locals);
                atTheHead(frames);
                frames.locals.replaceAll((name, value) -> variables.locals.get(name));
            }
        }
    }

    private void atTheHead(Frames frames) {
        if (ticking() && program.parent[script.tickPoint] >= 0 && frames.rounds(script.tickPoint) == 1) {
            if (askedInTick == log.ticks.records) {
                throw end(Log.ASKED_TO_REPLAY);
            } else if (!script.resumes && (rolls.rolledInThisTick() || log.output.length > outputAtTick)) {
                throw end(Log.RESTARTED);
            } else if (isBackAtTheStart()) {
                throw end(Log.RESTARTED);
            } else if (!rolls.rolledInThisTick()) {
                // An outer loop has only sent it round again, so the tick that its last test began goes on.
                frames.raceDepth = frames.depth;
                return;
            }
        }
        boolean isIdle = mayIdle && !rolls.rolledInThisTick() && log.faults() == faultsAtTick;
        mayIdle = script.joinsIdleRounds && rolls.rolledInThisTick();
        if (isIdle) {
            frames.tickStarts();
        } else if (ticking() || frames.rounds(script.tickPoint) > script.idleRounds) {
            tick(frames);
        }
    }

    /** Whether both positions were set back between leaving the loop and entering it again. */
    private boolean isBackAtTheStart() {
        return script.watched.length == 2 && !rolls.rolledInThisTick()
                && !Arrays.equals(valuesAtTick, valuesAtStart) && Arrays.equals(variables.read(), valuesAtStart);
    }

    private Script.Tick tick(Frames frames) {
        Script.Tick tick = scriptIndex < script.ticks.length ? script.ticks[scriptIndex] : null;
        if (tick != null && ++scriptRepeats == tick.repeat) {
            scriptIndex++;
            scriptRepeats = 0;
        }
        long[] values = variables.read();
        outputAtTick = log.output.length;
        faultsAtTick = log.faults();
        valuesAtStart = valuesAtStart == null ? values : valuesAtStart;
        synchronized (log) {
            log.ticks.record().putInt(log.output.length).putInt(values.length);
            for (long value : values) {
                log.ticks.putLong(value);
            }
        }
        if (log.ticks.records > script.maxTicks) {
            throw end(Log.CUT_SHORT);
        }
        if (tick != null) {
            variables.write(tick.values);
        }
        valuesAtTick = tick == null || tick.values.length == 0 ? values : variables.read();
        rolls.tickStarts(tick);
        frames.tickStarts();
        return tick;
    }
}
