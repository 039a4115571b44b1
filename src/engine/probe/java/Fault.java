package racecheck;

/** A crash or an exceeded limit, and where it happened. */
final class Fault {
    static final int CRASH = 0;
    static final int HANG = 1;
    static final int FLOOD = 2;
    static final int RECURSION = 3;
    static final int MEMORY = 4;
    static final int THREADS = 5;
    static final int BLOCKED = 6;

    static final int FATAL = 0;
    static final int CONTAINED = 1;
    static final int BACKGROUND = 2;

    final int kind;
    final int[] sites;
    /** The loop that spins, or else the method that was running; -1 outside the student's code. */
    final int point;
    final Throwable thrown;

    Fault(int kind, int[] sites, int point, Throwable thrown) {
        this.kind = kind;
        this.sites = sites;
        this.point = point;
        this.thrown = thrown;
    }

    static int kindOf(Throwable thrown) {
        return thrown instanceof OutOfMemoryError ? MEMORY : thrown instanceof StackOverflowError ? RECURSION : CRASH;
    }

    /** With no screen and no fonts, AWT and Swing fail in many ways. */
    private static boolean cameFromTheDesktop(Throwable thrown, Program program) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (program.classes.containsKey(frame.getClassName())) {
                return false;
            } else if ("java.desktop".equals(frame.getModuleName())) {
                return true;
            }
        }
        return false;
    }

    void write(Wire wire, Program program) {
        wire.putInt(kind).putInt(point).putInt(sites.length);
        for (int site : sites) {
            wire.putInt(site);
        }
        String type = thrown == null ? "" : thrown.getClass().getName();
        // A student's own exception class would run the student's code here.
        boolean readable = thrown != null && !program.classes.containsKey(type);
        String message = readable && thrown.getMessage() != null ? thrown.getMessage() : "";
        wire.putText(type).putText(message.substring(0, Math.min(message.length(), 200)));
        wire.putInt(readable && cameFromTheDesktop(thrown, program) ? 1 : 0);
        for (StackTraceElement frame : readable ? thrown.getStackTrace() : new StackTraceElement[0]) {
            if (program.classes.containsKey(frame.getClassName())) {
                wire.putText(String.valueOf(frame.getFileName())).putInt(frame.getLineNumber());
                return;
            }
        }
        wire.putText("").putInt(0);
    }
}
