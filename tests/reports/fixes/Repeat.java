import java.lang.reflect.Method;
import java.util.Arrays;

/** Calls a program's main again and again, and prints a line of its own after each call. */
public class Repeat {
    /** The programs take a second or two, so one that is still running after this long is endless. */
    private static final long MOST_MILLISECONDS = 60_000;

    /** The arguments are the class, the number of calls, and then those of the program. */
    public static void main(String[] args) throws Exception {
        Thread watchdog = new Thread(() -> {
            try {
                Thread.sleep(MOST_MILLISECONDS);
            } catch (InterruptedException ignored) {
                return;
            }
            Runtime.getRuntime().halt(1);
        });
        watchdog.setDaemon(true);
        watchdog.start();

        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        for (int call = 0; call < Integer.parseInt(args[1]); call++) {
            main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
            System.out.println("END OF RUN");
        }
    }
}
