package racecheck;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** System.out and System.err: keeps what is printed, and which call began each line. */
final class Capture extends PrintStream {
    private static final int RECENT_BYTES = 200;
    /** Noting who began a line takes more room than a short line does. */
    private static final int MOST_LINES = 1 << 20;

    private final Run run;
    private final Wire output;
    private boolean atLineStart = true;
    private int afterLastDialog;
    /** What the console may still repeat of the last dialog. */
    private String echo = "";

    Capture(Run run) {
        super(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
        this.run = run;
        output = run.log.output;
    }

    /** What was printed since {@code start}, or the end of it. */
    String since(int start) {
        int from = Math.min(output.length, Math.max(start, Math.max(0, output.length - RECENT_BYTES)));
        return new String(output.bytes, from, output.length - from, StandardCharsets.UTF_8);
    }

    /** What a dialog and the console both say, one after the other, is printed once. */
    void showDialog(String text) {
        echo = "";
        if (!("\n" + since(afterLastDialog)).contains("\n" + text + "\n")) {
            println(text);
            echo = text;
        }
        afterLastDialog = output.length;
    }

    void endLine() {
        if (!atLineStart) {
            write('\n');
        }
    }

    private void makeRoom(int count) {
        if (run.stopped) {
            throw Stop.RUN;
        }
        if (output.length + count > run.script.maxOutput || run.log.lines.records > MOST_LINES) {
            Frames frames = Run.frames();
            throw frames.spinning(Fault.FLOOD, frames.pointAt(frames.depth));
        }
        if (atLineStart && run.script.keepOutput) {
            run.log.lineStarts(output.length, Run.frames());
        }
        output.reserve(count);
    }

    /** The JDK may have kept this stream from an earlier run, as its logging does. */
    private boolean isOutdated() {
        return run.stopped && Run.frames().run != run;
    }

    @Override
    public void write(int value) {
        if (isOutdated()) {
            Run.frames().run.capture.write(value);
            return;
        }
        synchronized (run.log) {
            makeRoom(1);
            output.bytes[output.length++] = (byte) value;
            atLineStart = value == '\n';
        }
    }

    @Override
    public void write(byte[] bytes, int from, int count) {
        if (isOutdated()) {
            Run.frames().run.capture.write(bytes, from, count);
        } else if (count > 0) {
            synchronized (run.log) {
                makeRoom(count);
                if (!atLineStart && run.script.keepOutput) {
                    noteNextLine(bytes, from, count);
                }
                output.putRaw(bytes, from, count);
                atLineStart = bytes[from + count - 1] == '\n';
            }
        }
    }

    /** Text that ends another call's line begins the next one itself. */
    private void noteNextLine(byte[] bytes, int from, int count) {
        for (int i = 1; i < count; i++) {
            if (bytes[from + i - 1] == '\n') {
                run.log.lineStarts(output.length + i, Run.frames());
                return;
            }
        }
    }

    // PrintStream's own text methods would bypass write(), and are slow for a track printed square by square.

    @Override
    public void print(String text) {
        if (text != null && text.length() == 1) {
            print(text.charAt(0));
        } else {
            byte[] bytes = String.valueOf(text).getBytes(StandardCharsets.UTF_8);
            write(bytes, 0, bytes.length);
        }
    }

    @Override
    public void print(char letter) {
        if (letter < 0x80) {
            write(letter);
        } else {
            byte[] bytes = String.valueOf(letter).getBytes(StandardCharsets.UTF_8);
            write(bytes, 0, bytes.length);
        }
    }

    @Override public void print(char[] text) { print(new String(text)); }
    @Override public void print(Object value) { print(String.valueOf(value)); }
    @Override public void print(boolean value) { print(String.valueOf(value)); }
    @Override public void print(int value) { print(String.valueOf(value)); }
    @Override public void print(long value) { print(String.valueOf(value)); }
    @Override public void print(float value) { print(String.valueOf(value)); }
    @Override public void print(double value) { print(String.valueOf(value)); }
    @Override public void println() { write('\n'); }

    // For a subclass, PrintStream's other println methods call print() and then write the line end to its own stream.
    @Override
    public void println(String text) {
        boolean isEcho = output.length == afterLastDialog && !echo.isEmpty() && echo.equals(text);
        echo = "";
        if (!isEcho) {
            print(text);
            println();
        }
    }

    @Override public void println(char[] text) { println(new String(text)); }
    @Override public void println(Object value) { println(String.valueOf(value)); }
    @Override public void println(boolean value) { println(String.valueOf(value)); }
    @Override public void println(char value) { println(String.valueOf(value)); }
    @Override public void println(int value) { println(String.valueOf(value)); }
    @Override public void println(long value) { println(String.valueOf(value)); }
    @Override public void println(float value) { println(String.valueOf(value)); }
    @Override public void println(double value) { println(String.valueOf(value)); }

    @Override
    public void close() {
        flush();
    }
}
