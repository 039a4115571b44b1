package racecheck;

/** Starts a run's main thread, and waits until the program is over or can do nothing more. */
final class Supervisor extends ThreadGroup {
    private static final long STACK_BYTES = 16L << 20;
    private static final int POLL_MILLIS = 5;
    /** Threads that are all asleep for this many polls in a row have nobody left to wake them. */
    private static final int POLLS_UNTIL_STUCK = 20;
    /** Timers cannot be made free, so a run may sleep on them only this long in all. */
    private static final int POLLS_OF_TIMED_WAITING = 300;

    private Supervisor() {
        super("student");
    }

    static void supervise(Run run) throws InterruptedException {
        Supervisor group = new Supervisor();
        Thread main = new Thread(group, run, "main", STACK_BYTES);
        run.begin(main);
        main.start();
        group.await(run, main);
        run.stopped = true;
        group.interrupt();
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        Frames frames = Run.frames();
        frames.run.crashed(frames, thrown);
    }

    private void await(Run run, Thread main) throws InterruptedException {
        int stuck = 0;
        int timed = 0;
        for (Thread awaited = main; awaited != null; ) {
            awaited.join(POLL_MILLIS);
            Thread[] threads = new Thread[activeCount() + 1];
            int count = enumerate(threads);
            boolean running = false;
            boolean timer = false;
            awaited = main.isAlive() ? main : null;
            for (int i = 0; i < count; i++) {
                Thread.State state = threads[i].getState();
                running |= state == Thread.State.RUNNABLE;
                timer |= state == Thread.State.TIMED_WAITING;
                if (awaited == null && !threads[i].isDaemon() && !run.stopped) {
                    awaited = threads[i];
                }
            }
            stuck = running || timer ? 0 : stuck + 1;
            if (awaited != null && !running && timer && ++timed > POLLS_OF_TIMED_WAITING) {
                run.end(Log.WAITS_FOR_A_TIMER);
                return;
            }
            if (awaited != null && stuck > POLLS_UNTIL_STUCK) {
                Frames frames = run.main;
                if (main.isAlive()) {
                    run.fail(new Fault(Fault.BLOCKED, frames.sites(frames.depth), frames.pointAt(frames.depth), null));
                }
                return;
            }
        }
    }
}
