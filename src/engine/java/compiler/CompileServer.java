import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles one submission after another, each with a fresh javac context, and runs none of their code.
 *
 * <p>Numbers are 32-bit big-endian. Bytes and UTF-8 texts follow their length, and lists their count.
 * A request is a list of (file name, source). Its reply is a list of errors (file name, line or 0, message,
 * code, position) and then a list of classes (binary name, bytes).
 */
public final class CompileServer {
    private static final int OUT_OF_HEAP = 3;
    private static final int OUT_OF_STACK = 4;
    private static final long GARBAGE_BYTES = 36L << 20;
    /** The newest class files that the checker can read. */
    private static final int NEWEST_RELEASE = 25;

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final MemoryFiles files;

    private CompileServer() throws IOException {
        files = new MemoryFiles(javac.getStandardFileManager(null, Locale.ROOT, UTF_8));
    }

    public static void main(String[] arguments) throws IOException {
        CompileServer server = new CompileServer();
        DataInputStream in = new DataInputStream(arguments.length > 0 ? Training.requests() : System.in);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        try {
            while (true) {
                server.answer(readSources(in), out);
                keepHeapSmall();
            }
        } catch (EOFException noMoreRequests) {
            out.close();
        }
    }

    /** Newer JVMs grow the heap to its limit before they collect what earlier compiles left in it. */
    private static void keepHeapSmall() {
        Runtime runtime = Runtime.getRuntime();
        if (runtime.totalMemory() - runtime.freeMemory() > GARBAGE_BYTES) {
            System.gc();
        }
    }

    private static List<JavaFileObject> readSources(DataInputStream in) throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            sources.add(MemoryFiles.source(readText(in), readText(in)));
        }
        return sources;
    }

    private void answer(List<JavaFileObject> sources, DataOutputStream out) throws IOException {
        // Reading every module's descriptor is much of a small compile, and few programs need more than java.base.
        List<Diagnostic<? extends JavaFileObject>> errors = compile(sources, true);
        if (!errors.isEmpty()) {
            errors = compile(sources, false);
        }
        out.writeInt(errors.size());
        for (Diagnostic<? extends JavaFileObject> error : errors) {
            JavaFileObject source = error.getSource();
            writeText(out, source == null ? "" : source.getName());
            out.writeInt(source == null ? 0 : (int) Math.max(0, error.getLineNumber()));
            writeText(out, error.getMessage(Locale.ROOT));
            writeText(out, String.valueOf(error.getCode()));
            out.writeInt((int) Math.max(0, error.getPosition()));
        }
        out.writeInt(files.classes.size());
        for (Map.Entry<String, byte[]> compiled : files.classes.entrySet()) {
            writeText(out, compiled.getKey());
            writeBytes(out, compiled.getValue());
        }
        out.flush();
    }

    private List<Diagnostic<? extends JavaFileObject>> compile(List<JavaFileObject> sources, boolean baseOnly) {
        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-XDstringConcat=inline", "-Xlint:none"));
        if (baseOnly) {
            options.addAll(List.of("--limit-modules", "java.base"));
        }
        if (Runtime.version().feature() > NEWEST_RELEASE) {
            String release = Integer.toString(NEWEST_RELEASE);
            options.addAll(List.of("-source", release, "-target", release));
        }
        files.classes.clear();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StringWriter log = new StringWriter();
        boolean succeeded;
        try {
            succeeded = javac.getTask(log, files, diagnostics, options, null, sources).call();
        } catch (RuntimeException | VirtualMachineError crash) {
            for (Throwable cause = crash; cause != null; cause = cause.getCause()) {
                exitIfExhausted(cause.getClass().getName());
            }
            throw crash;
        }
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(diagnostic);
            }
        }
        if (!succeeded && errors.isEmpty()) {
            exitIfExhausted(log.toString());
            throw new IllegalStateException(log.toString());
        }
        return errors;
    }

    /** Such an error can leave the JVM in any state, so the next submission gets a new one. */
    private static void exitIfExhausted(String trouble) {
        if (trouble.contains("java.lang.StackOverflowError")) {
            System.exit(OUT_OF_STACK);
        }
        if (trouble.contains("java.lang.OutOfMemoryError")) {
            System.exit(OUT_OF_HEAP);
        }
    }

    private static String readText(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return new String(bytes, UTF_8);
    }

    static void writeText(DataOutputStream out, String text) throws IOException {
        writeBytes(out, text.getBytes(UTF_8));
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
