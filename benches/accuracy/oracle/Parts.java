package oracle;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Tests a program's declarations, moves and randomBetween, each by itself. */
final class Parts {
    static final String[] NAMES = {"tortoise", "hare"};

    /** Each racer's moves as percent, least step and greatest step. */
    private static final int[][][] TABLES = {
        {{40, 1, 3}, {30, -6, -1}, {20, 0, 1}, {10, 0, 0}},
        {{30, 1, 5}, {20, -2, -1}, {10, -7, -1}, {30, 0, 1}, {10, 0, 0}},
    };
    private static final int[][] OTHER_RANGES = {{0, 9}, {1, 10}, {2, 7}, {5, 5}, {-3, 3}};

    /** For each racer and step, the throws of the dice that give it. */
    final List<Map<Integer, List<int[]>>> throwsFor = List.of(new TreeMap<>(), new TreeMap<>());

    private final Complaints complaints;

    Parts(Class<?> program, Complaints complaints) throws ReflectiveOperationException {
        this.complaints = complaints;
        Dice.constantSeed = false;
        Seam.RANGES_ASKED.clear();
        testDeclarations(program);
        Seam.run(program, "", this::test, racer -> {});
        if (throwsFor.get(0).isEmpty()) {
            throw Answer.faulty("constructor", "main creates no instance");
        }
    }

    private void testDeclarations(Class<?> program) throws ReflectiveOperationException {
        Field length = program.getDeclaredField("MAX_MOVES");
        length.setAccessible(true);
        int modifiers = length.getModifiers();
        if (!Modifier.isStatic(modifiers) || !Modifier.isFinal(modifiers) || length.getInt(null) != 100) {
            complaints.raise(Answer.faulty("static-members", "MAX_MOVES is not a static final 100"));
        }
        if (!Modifier.isStatic(program.getMethod("main", String[].class).getModifiers())) {
            throw Answer.faulty("static-members", "main is not static");
        }
    }

    private void test(Members members) {
        for (int racer : new int[] {0, 1}) {
            complaints.attempt(() -> {
                testMove(members, racer, 30, 60);
                testMove(members, racer, 70, 40);
            });
        }
        Seam.standingIn = false;
        complaints.attempt(() -> testRandomBetween(members));
        throw new Seam.Exit();
    }

    private static void testRandomBetween(Members members) {
        for (List<Integer> range : Seam.RANGES_ASKED) {
            String fault = rangeFault(members, range.get(0), range.get(1));
            if (fault != null) {
                throw Answer.faulty("random-between", fault);
            }
        }
        if (Dice.constantSeed) {
            throw Answer.faulty("random-between", "the seed is a constant");
        }
        for (int[] range : OTHER_RANGES) {
            String fault = rangeFault(members, range[0], range[1]);
            if (fault != null) {
                throw Answer.unclassified(fault + ", but the race never asks for that range");
            }
        }
    }

    private void testMove(Members members, int racer, int tortoise, int hare) {
        // A wall in the wrong place shows here too, and so does a helper that both racers use.
        String items = "tortoise-move hare-move boundaries";
        Map<Integer, Double> odds = new TreeMap<>();
        Dice.everyThrow(() -> {
            int[] steps = members.steps(racer, tortoise, hare);
            if (steps[1 - racer] != 0) {
                throw Answer.faulty(items, "the " + NAMES[racer] + "'s move shifts the " + NAMES[1 - racer]);
            }
            return steps[racer];
        }, (step, dice) -> {
            odds.merge(step, dice.chance, Double::sum);
            throwsFor.get(racer).computeIfAbsent(step, unused -> new ArrayList<>()).add(dice.faces);
        });
        String difference = difference(odds, TABLES[racer]);
        if (difference != null) {
            throw Answer.faulty(items, "the " + NAMES[racer] + " steps " + difference);
        }
    }

    private static String rangeFault(Members members, int low, int high) {
        String call = "randomBetween from " + low + " to " + high;
        Map<Integer, Double> odds = new TreeMap<>();
        try {
            Dice.everyThrow(
                    () -> members.between(low, high), (value, dice) -> odds.merge(value, dice.chance, Double::sum));
        } catch (RuntimeException crash) {
            return call + " throws " + crash;
        }
        String difference = difference(odds, new int[][] {{100, low, high}});
        return difference == null ? null : call + " gives " + difference;
    }

    /** The first value whose odds are not the table's, or null. */
    private static String difference(Map<Integer, Double> odds, int[][] table) {
        Map<Integer, Double> expected = new TreeMap<>();
        for (int[] row : table) {
            for (int value = row[1]; value <= row[2]; value++) {
                expected.merge(value, row[0] / 100.0 / (row[2] - row[1] + 1), Double::sum);
            }
        }
        Set<Integer> values = new TreeSet<>(odds.keySet());
        values.addAll(expected.keySet());
        for (int value : values) {
            double is = odds.getOrDefault(value, 0.0);
            double should = expected.getOrDefault(value, 0.0);
            if (Math.abs(is - should) > 1e-6) {
                return String.format("%d with chance %.4f, not %.4f", value, is, should);
            }
        }
        return null;
    }
}
