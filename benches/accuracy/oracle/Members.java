package oracle;

/** A program's private parts, reached through code that is inserted into its constructor. */
public interface Members {
    /** Sets both positions, moves one racer, and returns how far each went towards the finish. */
    int[] steps(int racer, int tortoise, int hare);

    /** Calls the program's randomBetween with the limits in its own order. */
    int between(int low, int high);
}
