package racecheck;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** System.in: a user who presses Enter, says yes to starting, and leaves when asked to play again. */
final class Keyboard extends InputStream {
    static final Keyboard ONLY = new Keyboard();

    private static final String[] REPLAY = {"again", "another", "replay", "rematch", "new race", "one more", "restart"};
    private static final String[] YES_OR_NO = {"y/n", "yes/no", "y or n", "yes or no", "(y)", "'y'"};
    private static final String[] NUMBER = {"how many", "number", "choice", "choose", "option"};
    private static final String[] GO_ON = {"continue", "next", "keep", "press enter", "hit enter", "any key"};

    private static final int MOST_IN_A_ROW = 5;
    /** For questions that take turns, as a menu and its help page do. */
    private static final int MOST_BETWEEN_DICE = 50;

    private final Map<Long, Integer> askedSinceRoll = new HashMap<>();
    private long lastQuestion;
    private int inARow;
    private Run run;
    private byte[] typed = {};
    private int used;
    private int outputSeen;
    private int drawsSeen;
    private int unheard;

    @Override
    public synchronized int read() {
        Run asking = Run.frames().run;
        if (asking != run) {
            run = asking;
            used = typed.length;
            drawsSeen = -1;
            outputSeen = -1;
        }
        if (used == typed.length) {
            typed = (answer() + "\n").getBytes(StandardCharsets.UTF_8);
            used = 0;
        }
        return typed[used++] & 0xff;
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
        int read = log.reads.records;
        Frames frames = Run.frames();
        long question = frames.question();
        synchronized (log) {
            if (run.stopped) {
                throw Stop.RUN;
            }
            log.reads.record().putLong(question).putInt(log.output.length).putInt(log.draws.records).putInt(log.stack(frames));
        }
        if (run.script.typed != null) {
            if (read >= run.script.typed.length) {
                throw run.end(Log.AWAITS_INPUT);
            }
            return run.script.typed[read];
        } else if (run.script.answers != null) {
            return scripted(question);
        }
        String prompt = run.capture.since(outputSeen).strip().toLowerCase(Locale.ROOT);
        boolean sameQuestion = outputSeen == log.output.length && drawsSeen == log.draws.records;
        unheard = sameQuestion ? unheard + 1 : 0;
        outputSeen = log.output.length;
        drawsSeen = log.draws.records;
        run.askedInTick = log.ticks.records;
        frames.stepsLeft -= Calls.STEPS_PER_WAIT;
        if (run.stopped || frames.stepsLeft < 0) {
            throw frames.spinning(Fault.HANG, frames.pointAt(frames.depth));
        }
        boolean yesOrNo = mentions(prompt, YES_OR_NO);
        String lastLine = prompt.substring(prompt.lastIndexOf('\n') + 1);
        boolean pause = mentions(lastLine, GO_ON) && !mentions(lastLine, REPLAY);
        if (drawsSeen > 0 && !pause && (yesOrNo || mentions(prompt, REPLAY))) {
            throw run.end(Log.ASKED_TO_REPLAY);
        }
        // Scanner.next() and nextInt() skip empty lines.
        return yesOrNo ? "y" : unheard > 1 || mentions(lastLine, NUMBER) ? "1" : "";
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

    private static boolean mentions(String prompt, String[] words) {
        for (String word : words) {
            if (prompt.contains(word)) {
                return true;
            }
        }
        return false;
    }
}
