package racecheck;

/** Stands in for SecureRandom, where a seed only adds to the generator's own randomness. */
public class SecureDice extends Dice {
    private static final long serialVersionUID = 1;

    public SecureDice() {}
    public SecureDice(byte[] seed) {}

    public static SecureDice getInstanceStrong() { return new SecureDice(); }
    public static SecureDice getInstance(String algorithm) { return new SecureDice(); }
    public static SecureDice getInstance(String algorithm, String provider) { return new SecureDice(); }
    public static byte[] getSeed(int length) { return new SecureDice().generateSeed(length); }

    @Override public synchronized void setSeed(long seed) {}
    public void setSeed(byte[] seed) {}

    public byte[] generateSeed(int length) {
        byte[] seed = new byte[length];
        nextBytes(seed);
        return seed;
    }
}
