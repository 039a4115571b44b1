package racecheck;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** System.out and System.err: keeps what is printed, which call began each line, and its pieces if they are known. */
final class Capture extends PrintStream {
    private static final int RECENT_BYTES = 200;
    /** Noting who began a line takes more room than a short line does. */
    private static final int MOST_LINES = 1 << 20;
    /** Later output is plain text. */
    private static final int MOST_PIECES = 1 << 17;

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
            atLineStart = endsLine(value);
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
                atLineStart = endsLine(bytes[from + count - 1]);
            }
        }
    }

    private static boolean endsLine(int letter) {
        return letter == '\n' || letter == '\f';
    }

    /** Text that ends another call's line begins the next one itself. */
    private void noteNextLine(byte[] bytes, int from, int count) {
        for (int i = 1; i < count; i++) {
            if (endsLine(bytes[from + i - 1])) {
                run.log.lineStarts(output.length + i, Run.frames());
                return;
            }
        }
    }

    // PrintStream's own text methods would bypass write(), and are slow for a track printed square by square.

    @Override
    public void print(String text) {
        if (notesPieces() && text != null && !text.isEmpty()) {
            printPieces(text);
        } else if (text != null && text.length() == 1) {
            print(text.charAt(0));
        } else {
            byte[] bytes = String.valueOf(text).getBytes(StandardCharsets.UTF_8);
            write(bytes, 0, bytes.length);
        }
    }

    private boolean notesPieces() {
        return run.program.hasPieces && run.script.keepOutput && run.log.pieces.records < MOST_PIECES && !run.stopped;
    }

    private void printPieces(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Pieces pieces = Pieces.of(text);
        synchronized (run.log) {
            int start = output.length;
            if (!atLineStart) {
                run.log.lineStarts(start, Run.frames());
            }
            write(bytes, 0, bytes.length);
            for (int i = 0; i < (pieces == null ? 1 : pieces.count); i++) {
                int offset = pieces == null ? 0 : pieces.starts[i];
                offset = bytes.length == text.length() ? offset : text.substring(0, offset).getBytes(StandardCharsets.UTF_8).length;
                notePiece(start + offset, pieces == null ? Double.NaN : pieces.numbers[i]);
            }
            // What follows may be written as bytes, and is no part of a number.
            if (pieces != null && !Double.isNaN(pieces.numbers[pieces.count - 1])) {
                notePiece(output.length, Double.NaN);
            }
        }
    }

    private void notePiece(int offset, double number) {
        run.log.pieces.record().putInt(offset).putLong(Double.doubleToLongBits(number));
    }

    private String text(Object value) {
        String text = String.valueOf(value);
        return notesPieces() && value instanceof Number ? Pieces.marked(text, Pieces.number(value)) : text;
    }

    @Override
    public PrintStream format(String format, Object... values) {
        return format(Locale.getDefault(Locale.Category.FORMAT), format, values);
    }

    @Override
    public PrintStream format(Locale locale, String format, Object... values) {
        if (!notesPieces()) {
            return super.format(locale, format, values);
        }
        Pieces.format(this, locale, format, values);
        return this;
    }

    @Override
    public void print(char letter) {
        if (notesPieces()) {
            printPieces(String.valueOf(letter));
        } else if (letter < 0x80) {
            write(letter);
        } else {
            byte[] bytes = String.valueOf(letter).getBytes(StandardCharsets.UTF_8);
            write(bytes, 0, bytes.length);
        }
    }

    @Override public void print(char[] text) { print(new String(text)); }
    @Override public void print(Object value) { print(text(value)); }
    @Override public void print(boolean value) { print(String.valueOf(value)); }
    @Override public void print(int value) { print(text(value)); }
    @Override public void print(long value) { print(text(value)); }
    @Override public void print(float value) { print(text(value)); }
    @Override public void print(double value) { print(text(value)); }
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
    @Override public void println(Object value) { println(text(value)); }
    @Override public void println(boolean value) { println(String.valueOf(value)); }
    @Override public void println(char value) { println(String.valueOf(value)); }
    @Override public void println(int value) { println(text(value)); }
    @Override public void println(long value) { println(text(value)); }
    @Override public void println(float value) { println(text(value)); }
    @Override public void println(double value) { println(text(value)); }

    @Override
    public void close() {
        flush();
    }
}
