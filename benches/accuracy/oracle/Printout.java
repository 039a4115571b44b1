package oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds what one race printed against the assignment, with all of its free readings. */
final class Printout {
    private static final int FINISH = Plan.FINISH;
    private static final String BANNER = "ON YOUR MARK, GET SET BANG !!!!! AND THEY'RE OFF !!!!!";
    private static final String TIMEOUT = "Time Out!";
    private static final String TORTOISE = "TORTOISE WINS!!! YAY!!!";
    private static final String HARE = "Hare wins. Yuch!";
    private static final String TIE = "It's a tie";
    private static final Pattern FREE_TEXT = Pattern.compile("(?i)iteration: *-?\\d+|press enter to start");
    private static final String BORDERS = "|[";

    private final String where;
    /** Each frame as its letters and their squares, such as "H3 T17 ". */
    private final List<String> frames = new ArrayList<>();
    private final StringBuilder words = new StringBuilder();

    Printout(String printed, String where) {
        this.where = where;
        for (String line : printed.replace('\u2019', '\'').split("\n")) {
            String frame = frameOn(line);
            if (frame == null) {
                readText(line);
            } else if (!frame.isEmpty()) {
                frames.add(frame);
            }
        }
    }

    /** Empty for a ruler or a blank line, and null for text. */
    private static String frameOn(String line) {
        int border = !line.isEmpty() && BORDERS.indexOf(line.charAt(0)) >= 0 ? 1 : 0;
        StringBuilder frame = new StringBuilder();
        for (int column = border; column < line.length(); column++) {
            char symbol = line.charAt(column);
            if (symbol == 'T' || symbol == 'H' || symbol == 'B' || symbol == 'X') {
                frame.append(symbol).append(column - border + 1).append(' ');
            } else if (Character.isLetterOrDigit(symbol)) {
                return null;
            } else if (symbol == 0) {
                throw Answer.unclassified("the filler is NUL, which takes a column on some terminals only");
            }
        }
        return frame.toString();
    }

    private void readText(String line) {
        Matcher free = FREE_TEXT.matcher(line);
        if (!free.find()) {
            words.append(line);
        } else if (!free.replaceFirst("").isBlank()) {
            throw Answer.unclassified(where + "a header shares its line with something else");
        }
    }

    void judge(List<int[]> course, int limit, Complaints complaints) {
        complaints.attempt(() -> judgeFrames(course));
        int ticks = course.size() - 1;
        int[] end = course.get(ticks);
        boolean finished = end[0] >= FINISH || end[1] >= FINISH;
        String said = lettersOf(words.toString());

        boolean timedOut = said.contains(lettersOf(TIMEOUT));
        if (!finished && !timedOut) {
            throw Answer.faulty("race output boundaries", where + "the timeout is not announced");
        } else if (finished && timedOut && ticks < limit) {
            throw Answer.faulty("race boundaries", where + "a timeout is announced after the finish");
        }

        List<String> verdicts = new ArrayList<>(List.of(TORTOISE, HARE, TIE));
        verdicts.removeIf(verdict -> !said.contains(lettersOf(verdict)));
        if (verdicts.size() != 1 || !rightVerdicts(end, finished).containsAll(verdicts)) {
            throw Answer.faulty("race boundaries", where + "the verdicts are " + verdicts);
        }
        String verdict = lettersOf(verdicts.get(0));
        if (said.indexOf(verdict) != said.lastIndexOf(verdict)) {
            throw Answer.faulty("race", where + "the verdict is repeated");
        }

        String expected = BANNER + (timedOut ? TIMEOUT : "") + verdicts.get(0) + "Time Elapsed" + ticks + "seconds";
        String actual = words.toString().replaceAll("\\s", "").replaceFirst("Elapsed[=:]", "Elapsed");
        if (!actual.equals(expected.replace(" ", ""))) {
            throw Answer.faulty("output", where + "the text of " + ticks + " ticks is: " + shortened(words.toString()));
        }
    }

    private void judgeFrames(List<int[]> course) {
        List<String> expected = new ArrayList<>();
        for (int[] squares : course) {
            int tortoise = Math.min(squares[0], FINISH);
            int hare = Math.min(squares[1], FINISH);
            String t = "T" + tortoise + " ";
            String h = "H" + hare + " ";
            expected.add(tortoise == hare ? "B" + hare + " " : tortoise < hare ? t + h : h + t);
        }
        // The final frame may be left out.
        if (frames.equals(expected) || frames.equals(expected.subList(0, expected.size() - 1))) {
            return;
        }
        if (frames.equals(expected.subList(1, expected.size()))) {
            throw Answer.faulty("output", where + "the start frame is missing");
        }
        if (frames.size() != expected.size() && frames.size() != expected.size() - 1) {
            String counts = frames.size() + " frames show " + (expected.size() - 1) + " ticks";
            throw Answer.faulty("output print-positions boundaries", where + counts);
        }
        int tick = 0;
        while (frames.get(tick).equals(expected.get(tick))) {
            tick++;
        }
        String shown = "frame " + tick + " shows " + shortened(frames.get(tick)) + "for " + expected.get(tick);
        throw Answer.faulty("print-positions boundaries", where + shown);
    }

    private static List<String> rightVerdicts(int[] end, boolean finished) {
        String further = end[0] > end[1] ? TORTOISE : end[0] < end[1] ? HARE : TIE;
        if (end[0] >= FINISH && end[1] >= FINISH) {
            return List.of(TIE, further);
        }
        return !finished && end[0] == end[1] ? List.of(TORTOISE, HARE, TIE) : List.of(further);
    }

    private static String lettersOf(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
    }

    private static String shortened(String text) {
        return text.length() <= 130 ? text : text.substring(0, 130) + "... ";
    }
}
