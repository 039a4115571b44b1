package racecheck;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Stands in for a scheduled executor. Each job has a thread, whose free sleeps put the jobs in order. */
public final class Scheduler extends AbstractExecutorService implements ScheduledExecutorService {
    private static final long POLL_MILLIS = 250;

    private final Set<Job<?>> jobs = ConcurrentHashMap.newKeySet();
    private final Semaphore workers;
    private final ThreadFactory threads;
    private volatile boolean shutDown;

    Scheduler(int size, ThreadFactory threads) {
        Dice.require(size >= 0, null);
        workers = new Semaphore(Math.max(1, size), true);
        this.threads = java.util.Objects.requireNonNull(threads);
    }

    public static ScheduledExecutorService newScheduledThreadPool(int size, ThreadFactory threads) { return new Scheduler(size, threads); }
    public static ScheduledExecutorService newScheduledThreadPool(int size) { return new Scheduler(size, Executors.defaultThreadFactory()); }
    public static ScheduledExecutorService newSingleThreadScheduledExecutor(ThreadFactory threads) { return new Scheduler(1, threads); }
    public static ScheduledExecutorService newSingleThreadScheduledExecutor() { return newScheduledThreadPool(1); }

    @Override public void execute(Runnable work) { schedule(work, 0, TimeUnit.SECONDS); }
    @Override public boolean isShutdown() { return shutDown; }
    @Override public boolean isTerminated() { return shutDown && jobs.isEmpty(); }

    @Override
    public ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
        return schedule(Executors.callable(work), delay, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> work, long delay, TimeUnit unit) {
        return start(new Job<>(work, unit.toNanos(delay), 0, false));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable work, long delay, long period, TimeUnit unit) {
        Dice.require(period > 0, null);
        return start(new Job<>(Executors.callable(work), unit.toNanos(delay), unit.toNanos(period), true));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable work, long delay, long period, TimeUnit unit) {
        Dice.require(period > 0, null);
        return start(new Job<>(Executors.callable(work), unit.toNanos(delay), unit.toNanos(period), false));
    }

    private <V> Job<V> start(Job<V> job) {
        if (shutDown) {
            throw new RejectedExecutionException("Task rejected from an executor that is shut down");
        }
        jobs.add(job);
        threads.newThread(job).start();
        return job;
    }

    @Override
    public void shutdown() {
        shutDown = true;
        jobs.stream().filter(job -> job.period > 0).forEach(job -> job.cancel(false));
    }

    @Override
    public List<Runnable> shutdownNow() {
        shutDown = true;
        List<Runnable> waiting = new ArrayList<>(jobs);
        waiting.removeIf(job -> ((Job<?>) job).running);
        jobs.forEach(job -> job.cancel(true));
        return waiting;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        for (long left = unit.toMillis(timeout); left > 0 && !isTerminated(); left -= POLL_MILLIS) {
            Calls.sleep(Math.min(left, POLL_MILLIS));
            if (Run.frames().stepsLeft < 0) {
                break;
            }
        }
        return isTerminated();
    }

    private static long now() { return Run.frames().run.nanosPassed; }

    private final class Job<V> extends FutureTask<V> implements ScheduledFuture<V> {
        /** 0 if it runs once. */
        final long period;
        private final boolean atFixedRate;
        private volatile long due;
        volatile boolean running;

        Job(Callable<V> work, long delay, long period, boolean atFixedRate) {
            super(work);
            due = now() + Math.max(0, Math.min(delay, Calls.LONGEST_SLEEP));
            this.period = Math.min(period, Calls.LONGEST_SLEEP);
            this.atFixedRate = atFixedRate;
        }

        @Override public long getDelay(TimeUnit unit) { return unit.convert(due - now(), TimeUnit.NANOSECONDS); }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
        }

        @Override
        protected void done() {
            if (!running) {
                jobs.remove(this);
            }
        }

        @Override
        public void run() {
            while (!isDone()) {
                Calls.parkNanos(due - now());
                workers.acquireUninterruptibly();
                running = true;
                if (period == 0) {
                    super.run();
                } else {
                    runAndReset();
                }
                running = false;
                workers.release();
                Thread.interrupted();
                due = (atFixedRate ? due : now()) + period;
            }
            jobs.remove(this);
        }
    }
}
