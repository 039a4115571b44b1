package oracle;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Takes the place of every generator in a program's source. Each draw is the next face of a given list. */
public final class Dice {
    /** Fractions are the midpoints of this many equal parts, which every range to 10, and 100, divides. */
    private static final int PARTS = 12_600;
    private static final int MOST_DRAWS = 4;

    static boolean constantSeed;
    private static int[] faces = {};
    private static final List<Integer> SIDES = new ArrayList<>();

    /** One way for the dice to fall. */
    static final class Throw {
        final int[] faces;
        final double chance;

        Throw(int[] faces, double chance) {
            this.faces = faces;
            this.chance = chance;
        }
    }

    public Dice() {}

    public Dice(long seed) {
        // No clock is this close to zero.
        constantSeed |= Math.abs(seed) < 1_000_000;
    }

    public static Dice current() {
        return new Dice();
    }

    public int nextInt(int bound) {
        if (bound <= 0) {
            throw new IllegalArgumentException("bound must be positive");
        }
        int drawn = SIDES.size();
        SIDES.add(bound);
        return drawn < faces.length ? faces[drawn] : 0;
    }

    public int nextInt(int origin, int bound) {
        return origin + nextInt(bound - origin);
    }

    public boolean nextBoolean() {
        return nextInt(2) == 1;
    }

    public double nextDouble() {
        return (nextInt(PARTS) + 0.5) / PARTS;
    }

    public float nextFloat() {
        return (float) nextDouble();
    }

    public IntStream ints(int origin, int bound) {
        return IntStream.generate(() -> nextInt(origin, bound));
    }

    public IntStream ints(long size, int origin, int bound) {
        return ints(origin, bound).limit(size);
    }

    public DoubleStream doubles() {
        return DoubleStream.generate(this::nextDouble);
    }

    static void load(int[] next) {
        faces = next;
        SIDES.clear();
    }

    /** Runs the trial once for each way in which its dice can fall. */
    static void everyThrow(IntSupplier trial, BiConsumer<Integer, Throw> results) {
        int[] next = {};
        while (true) {
            load(next);
            int result = trial.getAsInt();
            if (SIDES.size() > MOST_DRAWS) {
                throw Answer.unclassified("one call draws more than " + MOST_DRAWS + " times");
            }
            int[] fell = Arrays.copyOf(next, SIDES.size());
            double chance = 1;
            for (int sides : SIDES) {
                chance /= sides;
            }
            results.accept(result, new Throw(fell, chance));

            int last = fell.length - 1;
            while (last >= 0 && fell[last] == SIDES.get(last) - 1) {
                last--;
            }
            if (last < 0) {
                return;
            }
            next = Arrays.copyOf(fell, last + 1);
            next[last]++;
        }
    }
}
