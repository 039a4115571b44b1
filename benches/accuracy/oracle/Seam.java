package oracle;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** What the code inserted into a program calls, and the way to run such a program. */
public final class Seam {
    private static final int MOST_LOOPS_IN_A_MOVE = 100_000;
    private static final StringBuilder PRINTED = new StringBuilder();

    public static InputStream in;
    public static final PrintStream out = new Screen();

    /** Whether a correct randomBetween answers in place of the program's. */
    static boolean standingIn;
    static final Set<List<Integer>> RANGES_ASKED = new LinkedHashSet<>();

    private static Consumer<Members> onConstructed;
    private static IntConsumer onMove;
    private static int loops;

    /** Ends a run in good order. */
    static final class Exit extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Keeps printed text as text; programs print millions of single characters. */
    private static final class Screen extends PrintStream {
        Screen() {
            super(new ByteArrayOutputStream() {
                @Override
                public void write(byte[] bytes, int start, int length) {
                    PRINTED.append(new String(bytes, start, length, StandardCharsets.UTF_8));
                }
            }, false, StandardCharsets.UTF_8);
        }

        @Override
        public void print(char character) {
            PRINTED.append(character);
        }

        @Override
        public void print(String text) {
            PRINTED.append(text);
        }
    }

    private Seam() {}

    /** Runs main of a freshly loaded program, and returns what it printed. A crash suggests crashItems. */
    static String run(Class<?> program, String crashItems, Consumer<Members> constructed, IntConsumer move) {
        onConstructed = constructed;
        onMove = move;
        standingIn = true;
        loops = 0;
        in = new ByteArrayInputStream(new byte[] {'\n'});
        PRINTED.setLength(0);
        try {
            program.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException | ExceptionInInitializerError ended) {
            if (ended.getCause() instanceof Answer) {
                throw (Answer) ended.getCause();
            } else if (!(ended.getCause() instanceof Exit)) {
                throw Answer.faulty(crashItems, "it crashes with " + ended.getCause());
            }
        } catch (ReflectiveOperationException unexpected) {
            throw new IllegalStateException(unexpected);
        }
        return PRINTED.toString();
    }

    public static void constructed(Members members) {
        onConstructed.accept(members);
    }

    public static void moving(int racer) {
        loops = 0;
        onMove.accept(racer);
    }

    public static void looped() {
        if (++loops > MOST_LOOPS_IN_A_MOVE) {
            throw Answer.faulty("", "a loop never ends");
        }
    }

    public static boolean standsIn(int low, int high) {
        return standingIn && low <= high;
    }

    public static int between(int low, int high) {
        RANGES_ASKED.add(List.of(low, high));
        return Dice.current().nextInt(low, high + 1);
    }

    public static void sleep(long millis) throws InterruptedException {}

    public static void exit(int status) {
        throw new Exit();
    }
}
