package racecheck;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The threads of one run. Sleeps take no time, so a sleeper wakes once no other thread can do anything before it.
 * There are no locks here: a thread that waited for one would seem to be at rest.
 */
final class Threads {
    static final long AWAKE = -1;

    private static final int MOST_HOLD_UPS = 2000;
    private static final long NAP_NANOS = 500_000;
    /** Later than any sleep ends. */
    private static final long LAST = Long.MAX_VALUE / 2;
    /** How many looks a virtual thread has to show itself. It may never be started. */
    private static final int PATIENCE = 200;
    /** More than one move takes. */
    private static final int ROLLS_OF_A_TURN = 5;

    /** Whether there may be a second thread. */
    volatile boolean several;

    private final Run run;
    /** Those that have run the student's code. Virtual threads are known in no other way. */
    private final Map<Thread, Frames> met = new ConcurrentHashMap<>();
    private final AtomicInteger expected = new AtomicInteger();
    private final AtomicInteger holdUps = new AtomicInteger();
    private final AtomicInteger turns = new AtomicInteger();
    private volatile int patience;
    private Frames roller;
    private int rollsPastALockedOutThread;
    private ThreadGroup group;

    /** What the threads are doing at one moment. */
    static final class Look {
        boolean running;
        boolean timer;
        /** A thread that keeps a JVM from ending. */
        Thread needed;
        /** The sleeper to wake first. */
        Frames next;
        private long nextWakesAt;

        boolean busy() {
            return running || next != null && needed != null;
        }
    }

    Threads(Run run) {
        this.run = run;
        several = run.program.usesPools;
    }

    void begin(Frames main) {
        group = main.thread.getThreadGroup();
        met.put(main.thread, main);
    }

    /** The current thread is making another. */
    void expect() {
        several = true;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().equals("java.lang.VirtualThread") && frame.getMethodName().equals("<init>")) {
                patience = PATIENCE;
                expected.incrementAndGet();
                return;
            }
        }
    }

    void meet(Frames frames) {
        several = true;
        met.put(frames.thread, frames);
        if (frames.thread.getClass().getName().equals("java.lang.VirtualThread")) {
            expected.decrementAndGet();
        }
    }

    Look look() {
        Look look = new Look();
        // Work that no thread has taken up yet is looked for first, so that it is not missed as one does.
        boolean queued = run.program.usesPools && ForkJoinPool.commonPool().hasQueuedSubmissions();
        look.running = expected.get() > 0 && patience-- > 0;
        for (Thread thread : threads()) {
            Frames frames = met.get(thread);
            long before = frames == null ? AWAKE : frames.wakesAt;
            Thread.State state = thread.getState();
            long wakesAt = frames == null ? AWAKE : Math.max(before, frames.wakesAt);
            boolean pooled = thread instanceof ForkJoinWorkerThread;
            boolean idle = pooled && (frames == null || frames.depth == 0);
            queued &= idle || !pooled;
            if (state == Thread.State.TERMINATED) {
                met.remove(thread);
                // It may have started another since they were listed.
                look.running |= several;
            } else if (wakesAt == AWAKE || thread.isInterrupted()) {
                look.running |= state == Thread.State.RUNNABLE || wakesAt != AWAKE || isHeldUp(thread, state);
                look.timer |= state == Thread.State.TIMED_WAITING && !idle;
            } else if (look.next == null || wakesAt < look.nextWakesAt
                    || wakesAt == look.nextWakesAt && frames.number < look.next.number) {
                look.next = frames;
                look.nextWakesAt = wakesAt;
            }
            if (state != Thread.State.TERMINATED && !thread.isDaemon() && look.needed == null) {
                look.needed = thread;
            }
        }
        look.running |= queued;
        return look;
    }

    /** A lock of the JDK's or ours is soon let go, unlike one that the program may hold in its sleep. */
    private boolean isHeldUp(Thread thread, Thread.State state) {
        if (state != Thread.State.BLOCKED || holdUps.incrementAndGet() > MOST_HOLD_UPS) {
            return false;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        String waiter = stack.length == 0 ? "" : stack[0].getClassName();
        boolean isProgramsLock = run.program.classes.containsKey(waiter) || waiter.equals("java.lang.Object");
        return !isProgramsLock || thread.getState() != Thread.State.BLOCKED;
    }

    /** The JDK's shared pool serves every run. The threads that carry virtual ones say nothing of them. */
    private List<Thread> threads() {
        List<Thread> threads = new ArrayList<>(met.keySet());
        ThreadGroup root = group;
        while (run.program.usesPools && root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] all = new Thread[root.activeCount() + 8];
        for (int i = root.enumerate(all) - 1; i >= 0; i--) {
            boolean shared = all[i] instanceof ForkJoinWorkerThread
                    && ((ForkJoinWorkerThread) all[i]).getPool() == ForkJoinPool.commonPool();
            if ((shared || group.parentOf(all[i].getThreadGroup())) && !threads.contains(all[i])) {
                threads.add(all[i]);
            }
        }
        return threads;
    }

    /** Returns when it is the thread's turn, or when it is interrupted. */
    void sleepUntil(Frames frames, long wakesAt) {
        frames.wakesAt = wakesAt;
        try {
            while (several && !run.stopped && !frames.thread.isInterrupted()) {
                Look look = look();
                if (!look.running && look.needed != null) {
                    if (look.next == frames) {
                        return;
                    } else if (look.next != null) {
                        LockSupport.unpark(look.next.thread);
                    }
                }
                LockSupport.parkNanos(NAP_NANOS);
            }
        } finally {
            frames.wakesAt = AWAKE;
        }
    }

    /**
     * Lets a thread roll once all others are at rest. If another could have rolled in its place, nothing in the program
     * decides their order, and the run is ended.
     */
    void awaitTurn(Frames frames) {
        frames.waitsToRoll = true;
        sleepUntil(frames, run.nanosPassed);
        frames.waitsToRoll = false;
        boolean isBack = frames.hasRolled && roller != frames;
        rollsPastALockedOutThread = roller == frames ? rollsPastALockedOutThread : 0;
        for (Frames other : met.values()) {
            boolean isLockedOut = other.thread.getState() == Thread.State.BLOCKED;
            boolean onlySleeps = other == roller && other.wakesAt != AWAKE;
            if (other != frames && (other.waitsToRoll || isBack && onlySleeps
                    || isLockedOut && ++rollsPastALockedOutThread > ROLLS_OF_A_TURN)) {
                throw run.end(Log.RUNS_FREELY);
            }
        }
        roller = frames;
    }

    /** Lets the other threads do all that they can. */
    void goLast(Frames frames) {
        sleepUntil(frames, LAST + turns.incrementAndGet());
    }

    /** The same, also while the run is stopped: it waits for those that are still unwinding. */
    void awaitOthers(Frames frames) {
        frames.wakesAt = Long.MAX_VALUE;
        for (Look look = look(); several && (look.running || look.next != frames); look = look()) {
            LockSupport.parkNanos(NAP_NANOS);
        }
        frames.wakesAt = AWAKE;
    }

    void interruptAll() {
        group.interrupt();
        for (Frames frames : met.values()) {
            if (frames.depth > 0) {
                frames.thread.interrupt();
            }
        }
    }
}
