package racecheck;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What to run, and with which dice. The fields are explained in src/engine/probe/script.rs, which writes them. */
final class Script {
    static final long NO_VALUE = Long.MIN_VALUE;

    final Member[] launch;
    final Member[] apart;
    final int tickPoint;
    final int idleRounds;
    final int[] contained;
    final int[] muted;
    final int randomHelper;
    final int idealOrder;
    final String raceClass;
    final boolean watchAll;
    final String[] watched;
    final boolean keepOutput;
    final long clock;
    final boolean slowClock;
    final long seed;
    final int maxTicks;
    final int maxDraws;
    final int unloggedDraws;
    final long maxSteps;
    final int maxOutput;
    final int maxThreads;
    final String[] arguments;
    final long[] faces;
    final String[] typed;
    final boolean resumes;
    final boolean asksAnewAfterDice;
    final boolean joinsIdleRounds;
    final Map<Long, String> answers = new HashMap<>();
    final DelayTrial trial;
    final Tick[] ticks;

    Script(DataInputStream in) throws IOException {
        launch = members(in);
        apart = members(in);
        tickPoint = in.readInt();
        idleRounds = in.readInt();
        contained = Wire.ints(in);
        muted = Wire.ints(in);
        randomHelper = in.readInt();
        idealOrder = in.readInt();
        raceClass = Wire.text(in);
        watchAll = in.readInt() != 0;
        watched = Wire.texts(in);
        keepOutput = in.readInt() != 0;
        clock = in.readLong();
        slowClock = in.readInt() != 0;
        seed = in.readLong();
        maxTicks = in.readInt();
        maxDraws = in.readInt();
        unloggedDraws = in.readInt();
        maxSteps = in.readLong();
        maxOutput = in.readInt();
        maxThreads = in.readInt();
        arguments = Wire.texts(in);
        faces = Wire.longs(in);
        typed = Wire.texts(in);
        resumes = in.readInt() != 0;
        asksAnewAfterDice = in.readInt() != 0;
        joinsIdleRounds = in.readInt() != 0;
        for (int left = in.readInt(); left > 0; left--) {
            answers.put(in.readLong(), Wire.text(in));
        }
        trial = new DelayTrial(in);
        ticks = new Tick[in.readInt()];
        for (int i = 0; i < ticks.length; i++) {
            ticks[i] = new Tick(in);
        }
    }

    private static Member[] members(DataInputStream in) throws IOException {
        Member[] members = new Member[in.readInt()];
        for (int i = 0; i < members.length; i++) {
            members[i] = new Member(in.readInt(), Wire.text(in), Wire.text(in), Wire.text(in));
        }
        return members;
    }

    static boolean contains(int[] points, int point) {
        for (int candidate : points) {
            if (candidate == point) {
                return true;
            }
        }
        return false;
    }

    static final class Tick {
        final int repeat;
        /** Values for the watched variables or, if none are watched, arguments for the members called apart. */
        final long[] values;
        final boolean level;
        final long rest;
        /** Pairs of an address and the face that the die there shows. */
        final long[] faces;

        Tick(DataInputStream in) throws IOException {
            repeat = in.readInt();
            values = Wire.longs(in);
            level = in.readInt() != 0;
            rest = in.readLong();
            faces = Wire.longs(in);
        }
    }
}
