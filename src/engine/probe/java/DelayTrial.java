package racecheck;

import java.io.DataInputStream;
import java.io.IOException;

/** Lets a loop and those inside it run far beyond the limit on steps, to see whether they end. */
final class DelayTrial {
    /** The points on trial; usually none. */
    final int first;
    final int end;
    /** Unless 0, the run is cut short after so many steps in all, to be searched for delays. */
    final int mostSteps;
    private final int longStint;
    private int roundsLeft;
    private int stint;
    private Frames runner;

    DelayTrial(DataInputStream in) throws IOException {
        first = in.readInt();
        end = in.readInt();
        longStint = in.readInt();
        roundsLeft = in.readInt();
        mostSteps = in.readInt();
    }

    /** Whether this round is free. */
    boolean covers(Frames frames, int point) {
        if (point < first || point >= end) {
            elsewhere(frames);
            return false;
        } else if (--roundsLeft < 0 || frames.run.stopped) {
            throw frames.run.end(Log.CUT_SHORT);
        }
        runner = frames;
        stint++;
        return true;
    }

    /** A thread is seen outside the loops. */
    void elsewhere(Frames frames) {
        if (frames == runner) {
            if (stint >= longStint && !frames.run.stopped) {
                frames.run.log.outlastedTrial = true;
                frames.run.end(Log.CUT_SHORT);
            }
            stint = 0;
        }
    }
}
