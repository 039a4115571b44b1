package racecheck;

import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What one run did, in the form that src/engine/probe/run.rs reads. Threads take turns by locking it. */
final class Log {
    static final int RETURNED = 0;
    static final int CUT_SHORT = 1;
    static final int FAULTED = 2;
    static final int RESTARTED = 3;
    static final int ASKED_TO_REPLAY = 4;
    static final int WAITS_FOR_A_TIMER = 5;
    static final int AWAITS_INPUT = 6;
    static final int RUNS_FREELY = 7;

    static final int UNSEEDED = -1;

    private static final int MOST_NOTED = 64;
    private static final int MOST_FAULTS = 20_000;

    final Wire output = new Wire();
    final Wire variables = new Wire();
    final Wire ticks = new Wire();
    final Wire draws = new Wire();
    final Wire reads = new Wire();
    final Wire results = new Wire();
    final Wire lines = new Wire();
    /** Where each printed text or number begins. */
    final Wire pieces = new Wire();
    final Wire trace = new Wire();
    final Wire exits = new Wire();
    /** The loops that were blamed for a hang, and how often each had gone round. */
    final Wire spins = new Wire();
    final int[] visits;
    int ending = RETURNED;
    long steps;
    boolean startedThreads;
    boolean severalThreadsDrew;
    boolean outlastedTrial;

    private final Program program;
    private final Wire stacks = new Wire();
    private final Map<Long, Integer> stackNumbers = new HashMap<>();
    private final Wire faults = new Wire();
    private final Wire refused = new Wire();
    private final Wire seeds = new Wire();
    private final Wire limits = new Wire();
    private final Set<Long> limitsSeen = new HashSet<>();

    Log(Program program) {
        this.program = program;
        visits = new int[program.parent.length];
    }

    /** The number of the call stack on which a thread now stands. */
    synchronized int stack(Frames frames) {
        Long hash = frames.stackHash();
        Integer number = stackNumbers.get(hash);
        if (number == null) {
            number = stacks.records;
            stackNumbers.put(hash, number);
            int[] sites = frames.sites(frames.depth);
            stacks.record().putInt(sites.length);
            for (int site : sites) {
                stacks.putInt(site);
            }
        }
        return number;
    }

    synchronized void lineStarts(int offset, Frames frames) {
        lines.record().putInt(offset).putInt(stack(frames));
    }

    /** Keeps only a sample of what endless printing wrote from {@code start} on. */
    synchronized void cutOutput(int start) {
        output.length = Math.min(output.length, start + 600);
        dropFrom(lines, 8, output.length);
        dropFrom(pieces, 12, output.length);
    }

    /** Each record has {@code size} bytes, and begins with its offset in the output. */
    private static void dropFrom(Wire list, int size, int offset) {
        while (list.records > 0 && java.nio.ByteBuffer.wrap(list.bytes).getInt(list.length - size) >= offset) {
            list.records--;
            list.length -= size;
        }
    }

    synchronized void refuse(String what) {
        if (refused.records == 0) {
            refused.record().putText(what);
        }
    }

    synchronized void spun(int loop, int rounds) {
        if (spins.records < MOST_NOTED) {
            spins.record().putInt(loop).putInt(rounds);
        }
    }

    synchronized void fault(Fault fault, int effect) {
        fault.write(faults.record().putInt(ticks.records).putInt(effect), program);
    }

    synchronized int faults() {
        return faults.records;
    }

    /** A loop whose every round fails before it rolls a die would fill the heap. */
    synchronized boolean isFullOfFaults() {
        return faults.records > MOST_FAULTS;
    }

    /** The seed's number, if it is noted. */
    synchronized int seed(long seed, int stack) {
        if (seeds.records == MOST_NOTED) {
            return UNSEEDED;
        }
        return seeds.record().putLong(seed).putInt(stack).records - 1;
    }

    synchronized void limits(int first, int second) {
        if (limits.records < MOST_NOTED && limitsSeen.add((long) first << 32 | second & 0xffffffffL)) {
            limits.record().putInt(first).putInt(second);
        }
    }

    synchronized void send(DataOutputStream out) throws IOException {
        Wire reply = new Wire().putInt(ending).putLong(steps).putInt(severalThreadsDrew ? 1 : 0);
        reply.putInt(startedThreads ? 1 : 0).putInt(outlastedTrial ? 1 : 0).putInt(visits.length);
        for (int count : visits) {
            reply.putInt(count);
        }
        for (Wire list : new Wire[] {stacks, variables, ticks, draws, results, lines, faults, seeds, limits, reads, exits, spins, pieces, trace, refused}) {
            reply.putList(list);
        }
        reply.putInt(output.length);
        out.writeInt(reply.length + output.length);
        out.write(reply.bytes, 0, reply.length);
        out.write(output.bytes, 0, output.length);
    }
}
