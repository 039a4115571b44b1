package racecheck;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.Arrays;
import java.util.Formatter;
import java.util.Locale;
import java.util.Map;

/**
 * The texts and numbers that a string was put together from. The static methods stand in for the JDK's ways to do
 * that, so that a printed line need not be cut apart again.
 */
public final class Pieces implements Appendable {
    /** A longer string is one piece. */
    private static final int LONGEST = 4096;
    private static final int MOST_KNOWN = 4096;

    final StringBuilder text = new StringBuilder();
    int count;
    int[] starts = new int[8];
    /** NaN for a text. */
    double[] numbers = new double[8];

    /** While a formatter writes here. */
    private Locale locale;

    private Pieces() {}

    /** Null if it was not seen being put together. */
    static Pieces of(String text) {
        return Run.frames().pieces.get(text);
    }

    static String marked(String text, double number) {
        Pieces pieces = new Pieces();
        pieces.add(text, number);
        return pieces.describing(text);
    }

    /** What was written before a specifier failed is still printed. */
    static void format(Capture screen, Locale locale, String format, Object[] values) {
        Pieces pieces = new Pieces();
        try {
            pieces.write(locale, format, values);
        } finally {
            screen.print(pieces.describing(pieces.text.toString()));
        }
    }

    /** A builder that was changed in another way than by appending no longer has its pieces. */
    static String carry(StringBuilder builder, String text) {
        Pieces known = Run.frames().pieces.get(builder);
        if (known == null || !text.contentEquals(known.text)) {
            return text;
        }
        Pieces copy = new Pieces();
        copy.add(text, known);
        return copy.describing(text);
    }

    public static StringBuilder append(StringBuilder to, int value) { return append(to, String.valueOf(value), value); }
    public static StringBuilder append(StringBuilder to, long value) { return append(to, String.valueOf(value), value); }
    public static StringBuilder append(StringBuilder to, float value) { return append(to, String.valueOf(value), value); }
    public static StringBuilder append(StringBuilder to, double value) { return append(to, String.valueOf(value), value); }
    public static StringBuilder append(StringBuilder to, char value) { return append(to, String.valueOf(value), Double.NaN); }
    public static StringBuilder append(StringBuilder to, String value) { return append(to, String.valueOf(value), Double.NaN); }
    public static StringBuilder append(StringBuilder to, Object value) { return append(to, String.valueOf(String.valueOf(value)), number(value)); }

    public static String formatted(String format, Object[] values) { return format(format, values); }
    public static String format(String format, Object[] values) { return format(Locale.getDefault(Locale.Category.FORMAT), format, values); }

    public static String format(Locale locale, String format, Object[] values) {
        Pieces pieces = new Pieces();
        pieces.write(locale, format, values);
        return pieces.describing(pieces.text.toString());
    }

    public static String format(NumberFormat format, long value) { return around(format, format.format(value), value < 0); }
    public static String format(NumberFormat format, double value) { return around(format, format.format(value), value < 0); }

    static double number(Object value) {
        boolean isJdks = value instanceof Number && value.getClass().getName().startsWith("java.");
        return isJdks ? ((Number) value).doubleValue() : Double.NaN;
    }

    private static StringBuilder append(StringBuilder to, String text, double number) {
        if (to.length() + text.length() <= LONGEST) {
            Pieces pieces = Run.frames().pieces.get(to);
            if (pieces == null || pieces.text.length() != to.length()) {
                pieces = new Pieces();
                pieces.add(to.toString(), Double.NaN);
                pieces.describing(to);
            }
            pieces.add(text, number);
        }
        return to.append(text);
    }

    /** The number apart from its currency or its unit. */
    private static String around(NumberFormat format, String text, boolean isNegative) {
        int start = 0;
        int end = text.length();
        while (start < end && !Character.isDigit(text.charAt(start))) {
            start++;
        }
        while (start < end && !Character.isDigit(text.charAt(end - 1))) {
            end--;
        }
        if (start == end || !(format instanceof DecimalFormat)) {
            return text;
        }
        DecimalFormatSymbols symbols = ((DecimalFormat) format).getDecimalFormatSymbols();
        start -= start > 0 && text.charAt(start - 1) == symbols.getDecimalSeparator() ? 1 : 0;
        Pieces pieces = new Pieces();
        pieces.add(text.substring(0, start), Double.NaN);
        pieces.add(text.substring(start, end), (isNegative ? -1 : 1) * shown(text.substring(start, end), symbols));
        pieces.add(text.substring(end), Double.NaN);
        return pieces.describing(text);
    }

    /** The number that a reader sees, which is rounded as it is printed. NaN for any other text. */
    private static double shown(String text, DecimalFormatSymbols symbols) {
        StringBuilder plain = new StringBuilder();
        for (char letter : text.strip().toCharArray()) {
            if (Character.isDigit(letter)) {
                plain.append(Character.digit(letter, 10));
            } else if (letter != symbols.getGroupingSeparator()) {
                plain.append(letter == symbols.getDecimalSeparator() ? '.' : letter);
            }
        }
        try {
            return Double.parseDouble(plain.toString());
        } catch (NumberFormatException isText) {
            return Double.NaN;
        }
    }

    private void write(Locale chosen, String format, Object[] values) {
        locale = chosen == null ? Locale.ROOT : chosen;
        new Formatter(this, chosen).format(format, values);
    }

    /** A formatter hands over each number in a builder of its own, and all else as strings and chars. */
    @Override
    public Appendable append(CharSequence part) {
        add(part.toString(), part instanceof StringBuilder ? shown(part.toString(), DecimalFormatSymbols.getInstance(locale)) : Double.NaN);
        return this;
    }

    @Override public Appendable append(CharSequence part, int start, int end) { return append(part.subSequence(start, end)); }
    @Override public Appendable append(char letter) { return append(String.valueOf(letter)); }

    private void add(String part, double number) {
        Pieces known = Double.isNaN(number) ? of(part) : null;
        if (known != null) {
            add(part, known);
        } else if (!part.isEmpty()) {
            begin(0, number);
            text.append(part);
        }
    }

    private void add(String part, Pieces known) {
        for (int i = 0; i < known.count; i++) {
            begin(known.starts[i], known.numbers[i]);
        }
        text.append(part);
    }

    private void begin(int offset, double number) {
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, count * 2);
            numbers = Arrays.copyOf(numbers, count * 2);
        }
        starts[count] = text.length() + offset;
        numbers[count++] = number;
    }

    private <T extends CharSequence> T describing(T whole) {
        Map<Object, Pieces> known = Run.frames().pieces;
        if (known.size() == MOST_KNOWN) {
            known.clear();
        }
        if (whole.length() <= LONGEST) {
            known.put(whole, this);
        }
        return whole;
    }
}
