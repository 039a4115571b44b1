package racecheck;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;

/** Runs one student's classes as often as it is asked to, and reports what they did. It judges nothing. */
public final class Probe {
    private static final int READY = 0;
    private static final int LOAD = 1;
    private static final int RUN = 2;

    private Probe() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length > 0) {
            Rehearsal.perform();
            return;
        }
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        out.write(READY);
        out.flush();
        Program program = null;
        for (int request = in.read(); request == LOAD || request == RUN; request = in.read()) {
            if (request == LOAD) {
                program = new Program(in);
                continue;
            }
            // The student's code never sees this number, so it cannot write a reply of its own.
            long token = in.readLong();
            Run run = new Run(program, new Script(in));
            Supervisor.supervise(run);
            out.writeLong(token);
            run.log.send(out);
            out.flush();
        }
        Runtime.getRuntime().halt(0);
    }
}
