package racecheck;

/** Notes the tests, branches and assignments that a run passes. src/engine/probe/spots.rs finds them. */
final class Trace {
    /** A loop that draws a track would crowd out all else. */
    private static final int MOST_BETWEEN_DICE = 8;
    private static final int MOST = 200_000;

    private final int[] passes;
    private final int[] diceAtLastPass;

    Trace(int spots) {
        passes = new int[spots];
        diceAtLastPass = new int[spots];
    }

    void note(Log log, int spot, double value) {
        if (diceAtLastPass[spot] != log.draws.records) {
            diceAtLastPass[spot] = log.draws.records;
            passes[spot] = 0;
        }
        if (++passes[spot] <= MOST_BETWEEN_DICE && log.trace.records < MOST) {
            log.trace.record().putInt(spot).putLong(Double.doubleToLongBits(value));
            log.trace.putInt(log.ticks.records).putInt(log.draws.records).putInt(log.output.length);
        }
    }
}
