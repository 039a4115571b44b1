package racecheck;

import java.util.Arrays;
import java.util.List;

/**
 * Stands in for JOptionPane: a dialog prints its text, and a line from the keyboard presses its button. Components
 * and icons come as objects, since a JDK need not have Swing.
 */
public final class Dialogs {
    private static final int CLOSED = -1;
    /** For each option type from -1 on: the buttons, and what they return. */
    private static final String[][] BUTTONS = {{"ok"}, {"yes", "no"}, {"yes", "no", "cancel"}, {"ok", "cancel"}};
    private static final int[][] RESULTS = {{0}, {0, 1}, {0, 1, 2}, {0, 2}};
    private static final int YES_NO_CANCEL = 1;

    private Dialogs() {}

    public static void showMessageDialog(Object parent, Object message) { print(message); }
    public static void showMessageDialog(Object parent, Object message, String title, int look) { print(message); }
    public static void showMessageDialog(Object parent, Object message, String title, int look, Object icon) { print(message); }

    public static int showConfirmDialog(Object parent, Object message) { return confirm(message, YES_NO_CANCEL); }
    public static int showConfirmDialog(Object parent, Object message, String title, int type) { return confirm(message, type); }
    public static int showConfirmDialog(Object parent, Object message, String title, int type, int look) { return confirm(message, type); }

    public static int showConfirmDialog(Object parent, Object message, String title, int type, int look, Object icon) {
        return confirm(message, type);
    }

    public static int showOptionDialog(
            Object parent, Object message, String title, int type, int look, Object icon, Object[] options, Object first) {
        return options == null ? confirm(message, type) : choose(message, options);
    }

    public static String showInputDialogAlone(Object message) { return input(message, null); }
    public static String showInputDialogAlone(Object message, Object given) { return input(message, given); }
    public static String showInputDialog(Object parent, Object message) { return input(message, null); }
    public static String showInputDialog(Object parent, Object message, Object given) { return input(message, given); }
    public static String showInputDialog(Object parent, Object message, String title, int look) { return input(message, null); }

    public static Object showInputDialog(
            Object parent, Object message, String title, int look, Object icon, Object[] options, Object given) {
        if (options == null) {
            return input(message, given);
        }
        int chosen = choose(message, options);
        return chosen == CLOSED ? null : options[chosen];
    }

    /** Swing's own thread would outlive the run. */
    public static void invokeLater(Runnable work) { new Thread(work).start(); }
    public static void invokeAndWait(Runnable work) { work.run(); }

    private static String input(Object message, Object given) {
        print(message);
        String line = Keyboard.line();
        return line.isEmpty() && given != null ? given.toString() : line;
    }

    private static int confirm(Object message, int type) {
        if (type < -1 || type > 2) {
            throw new RuntimeException("JOptionPane: option type must be one of JOptionPane.DEFAULT_OPTION, "
                    + "JOptionPane.YES_NO_OPTION, JOptionPane.YES_NO_CANCEL_OPTION or JOptionPane.OK_CANCEL_OPTION");
        }
        int chosen = choose(message, BUTTONS[type + 1]);
        return chosen == CLOSED ? CLOSED : RESULTS[type + 1][chosen];
    }

    /** An option is named by its text or by its index. Nothing and yes mean the first, and no the second. */
    private static int choose(Object message, Object[] options) {
        print(message);
        String line = Keyboard.line().strip().toLowerCase(java.util.Locale.ROOT);
        for (int i = 0; i < options.length; i++) {
            if (line.equalsIgnoreCase(String.valueOf(options[i]))) {
                return i;
            }
        }
        int index = List.of("", "y", "yes").contains(line) ? 0
                : List.of("n", "no").contains(line) ? 1
                : line.matches("\\d{1,9}") ? Integer.parseInt(line) : CLOSED;
        return index < options.length ? index : CLOSED;
    }

    private static void print(Object message) {
        if (message instanceof Object[]) {
            Arrays.asList((Object[]) message).forEach(Dialogs::print);
        } else if (message != null && message.getClass().getName().startsWith("javax.swing.")) {
            print(textOf(message));
        } else if (message != null) {
            Run.frames().run.capture.showDialog(message.toString());
        }
    }

    /** What a label or a text area shows, or else the components inside a panel or a scroll pane. */
    private static Object textOf(Object component) {
        for (String getter : new String[] {"getText", "getViewport", "getComponents"}) {
            try {
                return component.getClass().getMethod(getter).invoke(component);
            } catch (ReflectiveOperationException hasNone) {
                continue;
            }
        }
        return null;
    }
}
