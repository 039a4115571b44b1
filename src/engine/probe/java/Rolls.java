package racecheck;

/** Decides the face of every die that the program rolls, and logs it. */
final class Rolls {
    static final long DOUBLE_FACES = 1L << 53;
    static final long FLOAT_FACES = 1L << 24;

    private static final int MOST_IN_A_TICK = 3000;
    private static final int MOST_HANDOVERS = 1;
    /** Threads that run freely show it within so many rolls. */
    private static final int WATCHED_ROLLS = 12;
    /** About as many steps take as long as a die that is not logged. */
    private static final int STEPS_OF_A_ROLL = 4;
    private static final double GOLDEN_SECTION = 0.6180339887498949;

    private final Run run;
    private Script.Tick scripted;
    private int inThisTick;
    private int unscripted;
    private int unlogged;
    private Frames roller;
    private int handovers;

    Rolls(Run run) {
        this.run = run;
    }

    /** The finaliser of SplitMix64. */
    static long mix(long value) {
        long bits = (value + 0x9e3779b97f4a7c15L) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ bits >>> 27) * 0x94d049bb133111ebL;
        return bits ^ bits >>> 31;
    }

    /** A number from 0 up to, but not including, {@code faces}. */
    static long roll(long faces, int generator) {
        Frames frames = Run.frames();
        if (frames.run.threads.several && frames.run.log.draws.records < WATCHED_ROLLS) {
            frames.run.threads.awaitTurn(frames);
        }
        synchronized (frames.run.log) {
            return frames.run.rolls.roll(frames, faces, generator);
        }
    }

    void tickStarts(Script.Tick tick) {
        scripted = tick;
        inThisTick = 0;
        unscripted = 0;
    }

    boolean rolledInThisTick() {
        return inThisTick > 0;
    }

    private long roll(Frames frames, long faces, int generator) {
        Log log = run.log;
        if (log.draws.records == run.script.maxDraws && unlogged < run.script.unloggedDraws && !run.stopped) {
            log.steps += STEPS_OF_A_ROLL;
            frames.rolledBeforeTheRace();
            return seeded(log.draws.records + unlogged++, faces);
        }
        run.beforeDraw();
        if (!run.ticking()) {
            frames.rolledBeforeTheRace();
        } else if (++inThisTick > MOST_IN_A_TICK) {
            inThisTick = 0;
            throw frames.spinning(Fault.HANG, frames.pointAt(frames.depth));
        }
        log.severalThreadsDrew |= roller != frames && frames != run.main && frames.hasRolled && ++handovers > MOST_HANDOVERS;
        roller = frames;
        frames.hasRolled = true;
        run.looksSinceRoll = 0;
        long address = frames.address();
        long face = face(address, faces);
        log.draws.record().putInt(log.ticks.records).putLong(address).putLong(faces).putLong(face);
        log.draws.putInt(log.stack(frames)).putInt(log.output.length).putInt(generator);
        return face;
    }

    /** Under a negative seed, {@code nextInt(n)} and {@code (int) (Math.random() * n)} fall alike. */
    private long seeded(long index, long faces) {
        long bits = mix(mix(run.script.seed) + index) >>> 1;
        return run.script.seed < 0 ? Math.min((long) (bits * 0x1p-63 * faces), faces - 1) : bits % faces;
    }

    private long face(long address, long faces) {
        if (run.log.draws.records < run.script.faces.length) {
            return run.script.faces[run.log.draws.records] % faces;
        } else if (scripted == null) {
            return seeded(run.log.draws.records, faces);
        }
        for (int i = 0; i < scripted.faces.length; i += 2) {
            if (scripted.faces[i] == address) {
                return scripted.faces[i + 1] % faces;
            }
        }
        if (!scripted.level) {
            return (mix(mix(scripted.rest) + address) >>> 1) % faces;
        }
        // Each further die lands elsewhere, so that a loop that redraws comes to an end.
        double share = (Double.longBitsToDouble(scripted.rest) + GOLDEN_SECTION * unscripted++) % 1;
        return (long) (share * faces);
    }
}
