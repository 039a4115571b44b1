package racecheck;

import java.util.Locale;
import java.util.TimeZone;

/** The JVM's own settings, which a program may change and which would outlive its run. */
final class Settings {
    private static final Locale LOCALE = Locale.getDefault();
    private static final Locale DISPLAY = Locale.getDefault(Locale.Category.DISPLAY);
    private static final Locale FORMAT = Locale.getDefault(Locale.Category.FORMAT);

    private Settings() {}

    static void restore() {
        Locale.setDefault(LOCALE);
        Locale.setDefault(Locale.Category.DISPLAY, DISPLAY);
        Locale.setDefault(Locale.Category.FORMAT, FORMAT);
        TimeZone.setDefault(null);
    }
}
