package racecheck;

/** Stands in for ThreadLocalRandom. */
public final class LocalDice extends Dice {
    private static final long serialVersionUID = 1;

    private LocalDice() {}

    public static LocalDice current() { return new LocalDice(); }

    @Override
    void reseed(long seed) {
        throw new UnsupportedOperationException();
    }
}
