package oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Runs a program through planned races that reach every ending, every square and both walls. */
final class Races {
    private static final int FINISH = Plan.FINISH;
    private static final int LONGEST_RACE = 2001;

    private final Supplier<Class<?>> program;
    private final Parts parts;
    private final Complaints complaints;
    private final Random chooser = new Random(1);
    private int limit;
    private String wrongLengthItems = "race boundaries";

    Races(Supplier<Class<?>> program, Parts parts, Complaints complaints) {
        this.program = program;
        this.parts = parts;
        this.complaints = complaints;
    }

    void test() {
        // The first race finds the program's own tick limit, by which the others are judged.
        judge(new Plan("a timeout with both on the start"));
        finishes().forEach(this::judge);
        // Finishes are right by now, so a race of the wrong length lost or gained its squares at the start wall.
        wrongLengthItems = "boundaries";
        slips().forEach(this::judge);
        wrongLengthItems = "race boundaries";
        for (int racer = 0; racer < 2; racer++) {
            String name = Parts.NAMES[racer];
            judge(new Plan("a timeout with the " + name + " one square ahead").goTo(racer, 41).goTo(1 - racer, 40));
            judge(new Plan("a timeout with the " + name + " on 99").goTo(racer, FINISH - 1));
        }
        judge(new Plan("a timeout with both on 99").goTo(0, FINISH - 1).goTo(1, FINISH - 1));
        judge(new Plan("a finish on the last tick").goTo(1, FINISH - 1).waitUntil(limit - 1).step(1, 1));
    }

    private static List<Plan> slips() {
        List<Plan> plans = new ArrayList<>();
        for (int racer = 0; racer < 2; racer++) {
            String name = Parts.NAMES[racer];
            for (int from = 1; from <= Plan.LONGEST_SLIP[racer] + 2; from++) {
                Plan slips = new Plan("the " + name + "'s slips from square " + from).goTo(1 - racer, 20);
                for (int slip = 1; slip <= Plan.LONGEST_SLIP[racer]; slip++) {
                    slips.goTo(racer, from).step(racer, -slip);
                }
                plans.add(slips.goTo(racer, FINISH));
            }
        }
        return plans;
    }

    private static List<Plan> finishes() {
        List<Plan> plans = new ArrayList<>();
        for (int racer = 0; racer < 2; racer++) {
            String name = Parts.NAMES[racer];
            for (int past = 0; past < Plan.LONGEST_JUMP[racer]; past++) {
                for (int other : new int[] {1, 50, FINISH - 1}) {
                    Plan win = new Plan("the " + name + " reaching " + (FINISH + past) + " with the other on " + other);
                    plans.add(win.goTo(1 - racer, other).goTo(racer, FINISH - 1).waitUntil(0).step(racer, past + 1));
                }
            }
            for (int lead = 0; lead <= 2; lead++) {
                Plan walk = new Plan("a walk with the " + name + " " + lead + " ahead").step(racer, lead).waitUntil(0);
                for (int square = 1; square < FINISH; square++) {
                    walk.step(0, 1).step(1, 1);
                }
                plans.add(walk);
            }
        }
        for (int tortoise = 1; tortoise <= Plan.LONGEST_JUMP[0]; tortoise++) {
            for (int hare = 1; hare <= Plan.LONGEST_JUMP[1]; hare++) {
                Plan tie = new Plan("both leaving 99, the tortoise by " + tortoise + " and the hare by " + hare);
                plans.add(tie.goTo(0, FINISH - 1).goTo(1, FINISH - 1).waitUntil(0).step(0, tortoise).step(1, hare));
            }
        }
        return plans;
    }

    private void judge(Plan plan) {
        complaints.attempt(() -> run(plan));
    }

    private void run(Plan plan) {
        int[] moves = new int[2];
        String where = "in " + plan.title + ", ";
        String printed = Seam.run(program.get(), "boundaries print-positions", members -> {}, racer -> {
            if (moves[racer] > LONGEST_RACE) {
                throw Answer.faulty("race boundaries", where + "the " + Parts.NAMES[racer] + " never stops");
            }
            List<int[]> ways = parts.throwsFor.get(racer).get(plan.stepAt(racer, moves[racer]++));
            if (ways == null) {
                throw Answer.faulty("", where + "a faulty move cannot take the planned step");
            }
            Dice.load(ways.get(chooser.nextInt(ways.size())));
        });
        if (moves[0] != moves[1]) {
            throw Answer.faulty("race", where + "the racers move " + moves[0] + " and " + moves[1] + " times");
        }
        int ticks = moves[0];
        if (limit == 0) {
            if (Math.abs(ticks - 200) > 1 && Math.abs(ticks - 2000) > 1) {
                complaints.raise(Answer.faulty("race boundaries", where + "the race lasts " + ticks + " ticks"));
            }
            limit = ticks;
        }
        List<int[]> course = plan.course(limit);
        if (ticks != course.size() - 1) {
            String length = "the race lasts " + ticks + " ticks, not " + (course.size() - 1);
            throw Answer.faulty(wrongLengthItems, where + length);
        }
        new Printout(printed, where).judge(course, limit, complaints);
    }
}
