package racecheck;

import java.io.Flushable;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Stands in for java.io.Console, which is null when there is no terminal. */
public final class Console implements Flushable {
    private final PrintWriter writer;
    private final Reader reader = new InputStreamReader(Keyboard.ONLY, charset());

    Console(Capture screen) {
        writer = new PrintWriter(screen, true, charset());
    }

    public PrintWriter writer() { return writer; }
    public Reader reader() { return reader; }
    public Charset charset() { return StandardCharsets.UTF_8; }
    public boolean isTerminal() { return true; }
    @Override public void flush() { writer.flush(); }

    public Console format(Locale locale, String format, Object... values) {
        writer.format(locale, format, values);
        return this;
    }

    public Console format(String format, Object... values) { return format(Locale.getDefault(), format, values); }
    public Console printf(String format, Object... values) { return format(format, values); }
    public Console printf(Locale locale, String format, Object... values) { return format(locale, format, values); }

    public String readLine() {
        flush();
        return Keyboard.line();
    }

    public String readLine(String format, Object... values) { return format(format, values).readLine(); }
    public String readLine(Locale locale, String format, Object... values) { return format(locale, format, values).readLine(); }
    public char[] readPassword() { return readLine().toCharArray(); }
    public char[] readPassword(String format, Object... values) { return format(format, values).readPassword(); }
    public char[] readPassword(Locale locale, String format, Object... values) { return format(locale, format, values).readPassword(); }
}
