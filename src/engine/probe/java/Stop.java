package racecheck;

/** Unwinds the student's code. It is an Error so that {@code catch (Exception e)} lets it pass. */
final class Stop extends Error {
    private static final long serialVersionUID = 1;

    /** The run, or this thread's part in it, is over. */
    static final Stop RUN = new Stop();
    /** The method that was just entered is replaced. */
    static final Stop METHOD = new Stop();
    /** The contained method that is running has had its time. */
    static final Stop CONTAINED = new Stop();

    private Stop() {
        super(null, null, false, false);
    }
}
