package oracle;

import java.util.ArrayList;
import java.util.List;

/** The steps of one race, and where the assignment says that they lead. A racer with no step left sleeps. */
final class Plan {
    static final int FINISH = 100;
    static final int[] LONGEST_JUMP = {3, 5};
    static final int[] LONGEST_SLIP = {6, 7};

    final String title;
    private final List<List<Integer>> steps = List.of(new ArrayList<>(), new ArrayList<>());
    private final int[] squares = {1, 1};

    Plan(String title) {
        this.title = title;
    }

    Plan step(int racer, int step) {
        steps.get(racer).add(step);
        squares[racer] = Math.max(1, squares[racer] + step);
        return this;
    }

    Plan goTo(int racer, int square) {
        while (squares[racer] != square) {
            step(racer, Math.max(-LONGEST_SLIP[racer], Math.min(LONGEST_JUMP[racer], square - squares[racer])));
        }
        return this;
    }

    /** Lets both sleep until this many ticks have passed, and at least until both have taken all their steps. */
    Plan waitUntil(int ticks) {
        int until = Math.max(ticks, Math.max(steps.get(0).size(), steps.get(1).size()));
        for (List<Integer> own : steps) {
            while (own.size() < until) {
                own.add(0);
            }
        }
        return this;
    }

    int stepAt(int racer, int tick) {
        return tick < steps.get(racer).size() ? steps.get(racer).get(tick) : 0;
    }

    /** Both squares at the start and after each tick. The last pair may lie past the finish. */
    List<int[]> course(int limit) {
        List<int[]> course = new ArrayList<>();
        int[] now = {1, 1};
        course.add(now);
        for (int tick = 0; tick < limit && now[0] < FINISH && now[1] < FINISH; tick++) {
            now = new int[] {Math.max(1, now[0] + stepAt(0, tick)), Math.max(1, now[1] + stepAt(1, tick))};
            course.add(now);
        }
        return course;
    }
}
