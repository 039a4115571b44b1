package racecheck;

import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Stands in for Random, and before Java 17 for SplittableRandom. Each result is one roll of a die with a face for
 * every possible value. Methods without {@code @Override} override on JDKs after 11.
 */
public class Dice extends Random {
    private static final long serialVersionUID = 1;
    private static final long INT_FACES = 1L << 32;

    /** False while Random's constructor runs, which seeds every generator. */
    private final boolean built;
    boolean used;
    private long seed;
    private int seededAt = -1;
    private int generator = Log.UNSEEDED;

    public Dice() {
        super(0);
        built = true;
    }

    public Dice(long seed) {
        this();
        remember(seed);
    }

    public Dice split() { return this; }

    @Override
    public synchronized void setSeed(long seed) {
        if (built) {
            reseed(seed);
        }
    }

    void reseed(long chosen) {
        remember(chosen);
    }

    private void remember(long chosen) {
        Frames frames = Run.frames();
        seed = chosen;
        synchronized (frames.run.log) {
            seededAt = frames.run.log.stack(frames);
        }
    }

    /** A seed is reported once it has been used: controlled dice would otherwise hide a bad one. */
    private long roll(long faces) {
        used = true;
        if (seededAt >= 0) {
            generator = Run.frames().run.log.seed(seed, seededAt);
            seededAt = -1;
        }
        return Rolls.roll(faces, generator);
    }

    static void require(boolean valid, String complaint) {
        if (!valid) {
            throw new IllegalArgumentException(complaint);
        }
    }

    static long size(long size) {
        require(size >= 0, "size must be non-negative");
        return size;
    }

    private static void requireRange(boolean valid) {
        require(valid, "bound must be greater than origin");
    }

    @Override protected int next(int bits) { return (int) roll(1L << bits); }
    @Override public int nextInt() { return (int) (roll(INT_FACES) + Integer.MIN_VALUE); }
    @Override public int nextInt(int bound) { return (int) nextLong(bound); }
    public int nextInt(int origin, int bound) { return (int) nextLong(origin, bound); }
    @Override public long nextLong() { return (long) nextInt() << 32 | roll(INT_FACES); }
    @Override public boolean nextBoolean() { return roll(2) == 1; }
    @Override public float nextFloat() { return (float) roll(Rolls.FLOAT_FACES) / Rolls.FLOAT_FACES; }
    public float nextFloat(float bound) { return Math.min((float) nextDouble(bound), Math.nextDown(bound)); }
    public float nextFloat(float origin, float bound) { return Math.min((float) nextDouble(origin, bound), Math.nextDown(bound)); }
    @Override public double nextDouble() { return (double) roll(Rolls.DOUBLE_FACES) / Rolls.DOUBLE_FACES; }

    public double nextDouble(double bound) {
        require(bound > 0 && Double.isFinite(bound), "bound must be finite and positive");
        return nextDouble(0, bound);
    }

    public long nextLong(long bound) {
        require(bound > 0, "bound must be positive");
        return roll(bound);
    }

    public long nextLong(long origin, long bound) {
        requireRange(origin < bound);
        while (true) {
            long value = bound - origin > 0 ? origin + roll(bound - origin) : nextLong();
            if (origin <= value && value < bound) {
                return value;
            }
        }
    }

    public double nextDouble(double origin, double bound) {
        requireRange(origin < bound && Double.isFinite(origin) && Double.isFinite(bound));
        return Math.min(origin + nextDouble() * (bound - origin), Math.nextDown(bound));
    }

    @Override
    public void nextBytes(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) roll(256);
        }
    }

    @Override public IntStream ints() { return IntStream.generate(this::nextInt); }
    @Override public IntStream ints(long size) { return ints().limit(size(size)); }
    @Override public IntStream ints(long size, int origin, int bound) { return ints(origin, bound).limit(size(size)); }
    @Override public LongStream longs() { return LongStream.generate(this::nextLong); }
    @Override public LongStream longs(long size) { return longs().limit(size(size)); }
    @Override public LongStream longs(long size, long origin, long bound) { return longs(origin, bound).limit(size(size)); }
    @Override public DoubleStream doubles() { return DoubleStream.generate(this::nextDouble); }
    @Override public DoubleStream doubles(long size) { return doubles().limit(size(size)); }
    @Override public DoubleStream doubles(long size, double origin, double bound) { return doubles(origin, bound).limit(size(size)); }

    @Override
    public IntStream ints(int origin, int bound) {
        requireRange(origin < bound);
        return IntStream.generate(() -> nextInt(origin, bound));
    }

    @Override
    public LongStream longs(long origin, long bound) {
        requireRange(origin < bound);
        return LongStream.generate(() -> nextLong(origin, bound));
    }

    @Override
    public DoubleStream doubles(double origin, double bound) {
        requireRange(origin < bound);
        return DoubleStream.generate(() -> nextDouble(origin, bound));
    }
}
