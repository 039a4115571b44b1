package racecheck;

import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.SecureRandomParameters;
import java.util.Arrays;
import java.util.Objects;

/** Stands in for SecureRandom, where a seed only adds to the generator's own randomness, unless it is an unused SHA1PRNG. */
public class SecureDice extends Dice {
    private static final long serialVersionUID = 1;

    /** Answers, and throws, for all but the numbers. It is slow to load, so null until it is needed. */
    private SecureRandom real;
    private boolean repeatable;
    private long seeds;

    public SecureDice() {}
    public SecureDice(byte[] seed) { Objects.requireNonNull(seed); }

    public static SecureDice getInstanceStrong() throws GeneralSecurityException { return of(SecureRandom.getInstanceStrong()); }
    public static SecureDice getInstance(String name) throws GeneralSecurityException { return of(SecureRandom.getInstance(name)); }

    public static SecureDice getInstance(String name, String provider) throws GeneralSecurityException {
        return of(SecureRandom.getInstance(name, provider));
    }

    public static SecureDice getInstance(String name, Provider provider) throws GeneralSecurityException {
        return of(SecureRandom.getInstance(name, provider));
    }

    public static SecureDice getInstance(String name, SecureRandomParameters wanted) throws GeneralSecurityException {
        return of(SecureRandom.getInstance(name, wanted));
    }

    public static SecureDice getInstance(String name, SecureRandomParameters wanted, String provider) throws GeneralSecurityException {
        return of(SecureRandom.getInstance(name, wanted, provider));
    }

    public static SecureDice getInstance(String name, SecureRandomParameters wanted, Provider provider) throws GeneralSecurityException {
        return of(SecureRandom.getInstance(name, wanted, provider));
    }

    private static SecureDice of(SecureRandom real) {
        SecureDice dice = new SecureDice();
        dice.real = real;
        dice.repeatable = real.getAlgorithm().equalsIgnoreCase("SHA1PRNG");
        return dice;
    }

    private SecureRandom real() {
        if (real == null) {
            real = new SecureRandom();
        }
        return real;
    }

    public static byte[] getSeed(int length) { return new SecureDice().generateSeed(length); }

    public String getAlgorithm() { return real().getAlgorithm(); }
    public Provider getProvider() { return real().getProvider(); }
    public SecureRandomParameters getParameters() { return real().getParameters(); }
    public void reseed() { real().reseed(); }
    public void reseed(SecureRandomParameters wanted) { real().reseed(wanted); }
    @Override public String toString() { return real().toString(); }

    public void nextBytes(byte[] bytes, SecureRandomParameters wanted) {
        real().nextBytes(bytes, wanted);
        nextBytes(bytes);
    }

    public void setSeed(byte[] seed) { reseed(Arrays.hashCode(Objects.requireNonNull(seed))); }

    /** SecureRandom ignores a seed of 0. */
    @Override
    void reseed(long seed) {
        if (repeatable && !used && seed != 0) {
            seeds = seeds * 31 + seed;
            super.reseed(seeds);
        }
    }

    /** It comes from the system, whatever this generator's own seed is. */
    public byte[] generateSeed(int length) {
        require(length >= 0, "numBytes cannot be negative");
        byte[] seed = new byte[length];
        new Dice().nextBytes(seed);
        return seed;
    }
}
