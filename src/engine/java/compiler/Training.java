import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Requests that load the parts of javac that a beginner's program needs, for the class-data-sharing archive. */
final class Training {
    private static final String SOUND = String.join("\n",
            "import java.security.SecureRandom;",
            "import java.util.*;",
            "import java.util.stream.IntStream;",
            "/** A sample. */",
            "public class Sample implements Runnable {",
            "    enum Colour { RED, GREEN }",
            "    private static final int SIZE = 3 * 4;",
            "    private final Random random = new SecureRandom();",
            "    private final List<String> names = new ArrayList<>();",
            "    private int total;",
            "    @Override public void run() {",
            "        char[] row = new char[SIZE + 1];",
            "        Arrays.fill(row, ' ');",
            "        while (total < SIZE && !names.isEmpty() || total == -1) {",
            "            switch (random.nextInt(SIZE) % 2) { case 0: total += 2; break; default: total--; }",
            "        }",
            "        for (int i = 0; i <= SIZE; i++) { if (i > 1) continue; else row[i] = i == 0 ? 'a' : 'b'; }",
            "        for (String name : names) { switch (name) { case \"a\": return; } }",
            "        do { total = Math.max(1, (int) (Math.random() * 2.5)); } while (total > 1);",
            "        switch (Colour.RED) { case RED: names.forEach(name -> System.out.print(name)); }",
            "        System.out.printf(\"%d%n\", total);",
            "        System.out.println(new StringBuilder().append(row) + \"-\".repeat(SIZE) + total);",
            "        System.out.println(String.format(\"%s\", (total > 1 ? names.size() : Math.abs(total))));",
            "        names.addAll(Arrays.asList(new String(row), String.valueOf(new int[][] {{1}}.length)));",
            "        IntStream.range(0, SIZE).mapToObj(i -> \"\" + i).forEach(System.out::print);",
            "    }",
            "    public static void main(String[] args) throws Exception {",
            "        try (Scanner in = new Scanner(System.in)) { Thread.sleep(1L); new Sample().run(); }",
            "        catch (InterruptedException e) { throw new IllegalStateException(e); }",
            "    }",
            "}");

    private Training() {}

    static InputStream requests() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (String source : new String[] {SOUND, "class Sample { int n = missing(); }", "class Sample { int n }"}) {
            out.writeInt(1);
            CompileServer.writeText(out, "Sample.java");
            CompileServer.writeText(out, source);
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
