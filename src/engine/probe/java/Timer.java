package racecheck;

import java.util.Date;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Stands in for java.util.Timer. */
public class Timer {
    private final Scheduler scheduler;
    private volatile boolean cancelled;

    public Timer() { this(false); }
    public Timer(boolean daemon) { this("Timer-0", daemon); }
    public Timer(String name) { this(name, false); }

    public Timer(String name, boolean daemon) {
        Objects.requireNonNull(name);
        scheduler = new Scheduler(1, work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(daemon);
            return thread;
        });
    }

    public void schedule(Task task, long delay) { add(task, delay, 0, false); }
    public void schedule(Task task, Date time) { add(task, until(time), 0, false); }
    public void schedule(Task task, long delay, long period) { add(task, delay, positive(period), false); }
    public void schedule(Task task, Date time, long period) { add(task, until(time), positive(period), false); }
    public void scheduleAtFixedRate(Task task, long delay, long period) { add(task, delay, positive(period), true); }
    public void scheduleAtFixedRate(Task task, Date time, long period) { add(task, until(time), positive(period), true); }
    public void cancel() { cancelled = true; }
    public int purge() { return 0; }

    private static long until(Date time) { return Math.max(0, time.getTime() - Calls.currentTimeMillis()); }

    private static long positive(long period) {
        Dice.require(period > 0, "Non-positive period.");
        return period;
    }

    private void add(Task task, long delay, long period, boolean atFixedRate) {
        Dice.require(delay >= 0, "Negative delay.");
        if (cancelled || task.used) {
            throw new IllegalStateException(cancelled ? "Timer already cancelled." : "Task already scheduled or cancelled");
        }
        task.used = true;
        task.pending = true;
        Runnable work = () -> perform(task, period > 0);
        if (period == 0) {
            scheduler.schedule(work, delay, TimeUnit.MILLISECONDS);
        } else if (atFixedRate) {
            scheduler.scheduleAtFixedRate(work, delay, period, TimeUnit.MILLISECONDS);
        } else {
            scheduler.scheduleWithFixedDelay(work, delay, period, TimeUnit.MILLISECONDS);
        }
    }

    /** A job ends by throwing. */
    private void perform(Task task, boolean repeats) {
        if (cancelled || !task.pending) {
            throw Stop.RUN;
        }
        task.pending = repeats;
        task.startedAt = Calls.currentTimeMillis();
        try {
            task.run();
        } catch (RuntimeException | Error thrown) {
            cancelled = true;
            Run.frames().run.crashed(Run.frames(), thrown);
        }
    }

    /** Stands in for TimerTask. */
    public abstract static class Task implements Runnable {
        private volatile boolean used;
        private volatile boolean pending;
        private volatile long startedAt;

        protected Task() {}

        @Override public abstract void run();
        public long scheduledExecutionTime() { return startedAt; }

        public boolean cancel() {
            boolean prevented = pending;
            used = true;
            pending = false;
            return prevented;
        }
    }
}
