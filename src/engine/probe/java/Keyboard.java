package racecheck;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** System.in: it types the script's answer to a question, or else the next of the script's own lines. */
final class Keyboard extends InputStream {
    static final Keyboard ONLY = new Keyboard();

    /** A question that comes back this often, with no die between, has not accepted its answer. */
    private static final int MOST_IN_A_ROW = 5;
    /** For questions that take turns, as a menu and its help page do. */
    private static final int MOST_BETWEEN_DICE = 50;
    /** A game with more questions than this has most likely been started again and again. */
    private static final int MOST_IN_A_GAME = 400;
    /** A program that looks for input this often, and neither reads nor rolls, is waiting for it. */
    private static final int LOOKS_OF_A_WAIT = 5;

    private final Map<Long, Integer> askedSinceRoll = new HashMap<>();
    private long lastQuestion;
    private int inARow;
    private Run run;
    private byte[] typed = {};
    private int used;
    private int drawsSeen;
    private int linesTyped;
    private int looks;
    private int drawsAtLook;

    @Override
    public synchronized int read() {
        follow();
        if (used == typed.length) {
            type();
        }
        looks = 0;
        return typed[used++] & 0xff;
    }

    @Override
    public synchronized int available() {
        follow();
        looks = drawsAtLook == run.log.draws.records ? looks + 1 : 1;
        drawsAtLook = run.log.draws.records;
        if (used == typed.length && looks >= LOOKS_OF_A_WAIT) {
            type();
        }
        return typed.length - used;
    }

    private void follow() {
        Run asking = Run.frames().run;
        if (asking != run) {
            run = asking;
            used = typed.length;
            drawsSeen = -1;
            linesTyped = 0;
            looks = 0;
        }
    }

    private void type() {
        typed = (answer() + "\n").getBytes(StandardCharsets.UTF_8);
        used = 0;
    }

    /** One line at a time, as a terminal gives it. */
    @Override
    public synchronized int read(byte[] buffer, int from, int most) {
        int count = 0;
        while (count < most && (count == 0 || used < typed.length)) {
            buffer[from + count++] = (byte) read();
        }
        return count;
    }

    /** For the console and for dialogs. */
    static String line() {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = ONLY.read(); next != '\n'; next = ONLY.read()) {
            line.write(next);
        }
        return line.toString(StandardCharsets.UTF_8);
    }

    private String answer() {
        Log log = run.log;
        Frames frames = Run.frames();
        long question = frames.question() + (run.script.asksAnewAfterDice && log.draws.records > 0 ? 1 : 0);
        boolean isTyped = linesTyped < run.script.typed.length && !run.script.answers.containsKey(question);
        synchronized (log) {
            if (run.stopped) {
                throw Stop.RUN;
            } else if (run.script.asksAnewAfterDice && log.reads.records - linesTyped > MOST_IN_A_GAME) {
                throw run.end(Log.CUT_SHORT);
            }
            log.reads.record().putLong(question).putInt(log.output.length).putInt(log.draws.records).putInt(log.stack(frames));
            log.reads.putInt(isTyped ? 1 : 0);
        }
        return isTyped ? run.script.typed[linesTyped++] : scripted(question);
    }

    private String scripted(long question) {
        if (drawsSeen != run.log.draws.records) {
            drawsSeen = run.log.draws.records;
            askedSinceRoll.clear();
            inARow = 0;
        }
        inARow = question == lastQuestion ? inARow + 1 : 1;
        lastQuestion = question;
        int asked = askedSinceRoll.getOrDefault(question, 0) + 1;
        askedSinceRoll.put(question, asked);
        String answer = run.script.answers.get(question);
        if (answer == null || inARow > MOST_IN_A_ROW || asked > MOST_BETWEEN_DICE) {
            throw run.end(Log.AWAITS_INPUT);
        }
        run.askedInTick = run.log.ticks.records;
        // On a screen, Enter ends the prompt's line.
        run.capture.endLine();
        return answer;
    }
}
