package racecheck;

/** Stands in for SecureRandom, where a seed only adds to the generator's own randomness, unless it is an unused SHA1PRNG. */
public class SecureDice extends Dice {
    private static final long serialVersionUID = 1;

    private boolean repeatable;
    private long seeds;

    public SecureDice() {}
    public SecureDice(byte[] seed) {}

    public static SecureDice getInstanceStrong() { return new SecureDice(); }
    public static SecureDice getInstance(String algorithm, String provider) { return getInstance(algorithm); }
    public static byte[] getSeed(int length) { return new SecureDice().generateSeed(length); }

    public static SecureDice getInstance(String algorithm) {
        SecureDice dice = new SecureDice();
        dice.repeatable = algorithm.equalsIgnoreCase("SHA1PRNG");
        return dice;
    }

    public void setSeed(byte[] seed) { setSeed(java.util.Arrays.hashCode(seed)); }

    /** SecureRandom ignores a seed of 0. */
    @Override
    public synchronized void setSeed(long seed) {
        if (repeatable && !used && seed != 0) {
            seeds = seeds * 31 + seed;
            remember(seeds);
        }
    }

    public byte[] generateSeed(int length) {
        byte[] seed = new byte[length];
        nextBytes(seed);
        return seed;
    }
}
