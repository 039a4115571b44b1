package racecheck;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Scanner;

/** Loads what a typical run loads, so that those classes go into the class-data-sharing archive. */
final class Rehearsal {
    private int field;

    private Rehearsal() {}

    static void perform() throws IOException, InterruptedException {
        DataInputStream zeros = new DataInputStream(new ByteArrayInputStream(new byte[1024]));
        Run run = new Run(new Program(zeros), new Script(zeros));
        Supervisor.supervise(run);
        run.log.send(new DataOutputStream(OutputStream.nullOutputStream()));
        try {
            for (String name : "Dice SecureDice LocalDice Hooks Calls Pieces Variable Variables Fault Stop Script$Tick".split(" ")) {
                Class.forName("racecheck." + name);
            }
            Field field = Rehearsal.class.getDeclaredField("field");
            Method method = Rehearsal.class.getDeclaredMethod("commonLibraryCalls");
            for (int round = 0; round < 20; round++) {
                Rehearsal rehearsal = Rehearsal.class.getDeclaredConstructor().newInstance();
                field.set(rehearsal, field.get(rehearsal));
                method.invoke(rehearsal);
            }
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private void commonLibraryCalls() {
        String text = String.format("%d %5s %c%n", field, "-".repeat(2), 'x');
        new Scanner(new ByteArrayInputStream(text.getBytes(java.nio.charset.StandardCharsets.UTF_8))).nextLine();
        field += Arrays.stream(new int[] {1}).map(value -> value + 1).limit(1).findFirst().orElse(0);
        field += new IllegalStateException().getStackTrace().length;
    }
}
