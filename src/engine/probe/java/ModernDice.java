package racecheck;

import java.util.Arrays;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.random.RandomGenerator.ArbitrarilyJumpableGenerator;
import java.util.random.RandomGenerator.SplittableGenerator;
import java.util.stream.Stream;

/**
 * From Java 17 on, stands in for SplittableRandom and for every generator of java.util.random. Splits and copies
 * roll the same dice, since they depend on the same seed.
 */
public final class ModernDice extends Dice implements SplittableGenerator, ArbitrarilyJumpableGenerator {
    private static final long serialVersionUID = 1;

    public ModernDice() {}
    public ModernDice(long seed) { super(seed); }

    public static ModernDice getDefault() { return new ModernDice(); }
    public static ModernDice create(Object factory) { return new ModernDice(); }
    public static ModernDice create(Object factory, long seed) { return new ModernDice(seed); }
    public static ModernDice create(Object factory, byte[] seed) { return new ModernDice(Arrays.hashCode(seed)); }

    public static ModernDice ofRandomGenerator(String name) { return insteadOf(RandomGenerator.of(name)); }
    public static ModernDice ofStreamableGenerator(String name) { return insteadOf(StreamableGenerator.of(name)); }
    public static ModernDice ofSplittableGenerator(String name) { return insteadOf(SplittableGenerator.of(name)); }
    public static ModernDice ofJumpableGenerator(String name) { return insteadOf(JumpableGenerator.of(name)); }
    public static ModernDice ofLeapableGenerator(String name) { return insteadOf(LeapableGenerator.of(name)); }
    public static ModernDice ofArbitrarilyJumpableGenerator(String name) { return insteadOf(ArbitrarilyJumpableGenerator.of(name)); }

    /** The real one is made so that a wrong name fails as it would. */
    private static ModernDice insteadOf(RandomGenerator real) { return new ModernDice(); }

    @Override public ModernDice split() { return this; }
    @Override public ModernDice copy() { return this; }

    @Override
    public ModernDice split(SplittableGenerator source) {
        Objects.requireNonNull(source);
        return this;
    }

    public Stream<ModernDice> splits() { return Stream.generate(this::split); }
    public Stream<ModernDice> splits(long size) { return splits().limit(size(size)); }
    public Stream<ModernDice> splits(SplittableGenerator source) { return split(source).splits(); }
    public Stream<ModernDice> splits(long size, SplittableGenerator source) { size(size); return split(source).splits(size); }
    public Stream<ModernDice> rngs() { return splits(); }
    public Stream<ModernDice> rngs(long size) { return splits(size); }

    public void jump() {}
    public void jump(double distance) {}
    public void jumpPowerOfTwo(int logDistance) {}
    public void leap() {}
    public double jumpDistance() { return 0x1p64; }
    public double leapDistance() { return 0x1p96; }
}
