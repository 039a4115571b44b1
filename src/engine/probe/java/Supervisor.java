package racecheck;

import java.util.concurrent.locks.LockSupport;

/** Starts a run's main thread, and waits until the program is over or can do nothing more. */
final class Supervisor extends ThreadGroup {
    private static final long STACK_BYTES = 16L << 20;
    private static final int POLL_MILLIS = 5;
    /** Threads that are all asleep for this many polls in a row have nobody left to wake them. */
    private static final int POLLS_UNTIL_STUCK = 20;
    /** Until a program has been stuck once, a busy machine that is slow to wake a thread is the likelier cause. */
    private static final int POLLS_UNTIL_FIRST_STUCK = 150;
    /** Timers cannot be made free, so a run may sleep on them only this long in all. */
    private static final int POLLS_OF_TIMED_WAITING = 300;
    /** When the run is over, threads get this many short pauses to come to rest, lest they stray into the next. */
    private static final int PAUSES_AT_THE_END = 2000;
    private static final long PAUSE_NANOS = 200_000;

    private static int patience = POLLS_UNTIL_FIRST_STUCK;

    private Supervisor() {
        super("student");
    }

    static void supervise(Run run) throws InterruptedException {
        Settings.restore();
        Supervisor group = new Supervisor();
        // Virtual threads and the JDK's pool are in groups of their own.
        Thread.setDefaultUncaughtExceptionHandler(group);
        Thread main = new Thread(group, run, "main", STACK_BYTES);
        run.begin(main);
        main.start();
        await(run, main);
        settle(run.threads, false);
        run.stopped = true;
        run.threads.interruptAll();
        settle(run.threads, true);
        if (run.threads.several || main.isAlive()) {
            run.program.stopSharing();
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        Frames frames = Run.frames();
        frames.run.crashed(frames, thrown);
    }

    private static void settle(Threads threads, boolean sleepersToo) {
        for (int pauses = 0; threads.several && pauses < PAUSES_AT_THE_END; pauses++) {
            Threads.Look look = threads.look();
            if (!look.running && !(sleepersToo && look.next != null)) {
                return;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private static void await(Run run, Thread main) throws InterruptedException {
        int stuck = 0;
        int timed = 0;
        for (Thread awaited = main; ; ) {
            awaited.join(POLL_MILLIS);
            Threads.Look look = run.threads.look();
            if (run.isOver() && (!main.isAlive() || !look.busy()) || look.needed == null && !look.running) {
                return;
            } else if (look.needed == null) {
                LockSupport.parkNanos(PAUSE_NANOS);
                continue;
            }
            awaited = main.isAlive() ? main : look.needed;
            stuck = look.busy() || look.timer ? 0 : stuck + 1;
            if (!look.busy() && look.timer && ++timed > POLLS_OF_TIMED_WAITING) {
                run.end(Log.WAITS_FOR_A_TIMER);
                return;
            }
            if (stuck > patience) {
                patience = POLLS_UNTIL_STUCK;
                Frames frames = run.main;
                if (main.isAlive()) {
                    run.fail(new Fault(Fault.BLOCKED, frames.sites(frames.depth), frames.pointAt(frames.depth), null));
                }
                return;
            }
        }
    }
}
