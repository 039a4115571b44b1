package oracle;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Labels each source in one folder, and writes the answer under the same name in another. The third argument is
 * "first" to stop at a program's first fault, or "all" to go on and give an answer for each test that fails.
 */
public final class Oracle {
    private static final String CLASS = "TortoiseAndHare";
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final JavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);

    private Oracle() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        try (DirectoryStream<Path> sources = Files.newDirectoryStream(Path.of(arguments[0]))) {
            for (Path source : sources) {
                Path draft = Files.createTempFile(Path.of(arguments[1]), "draft", null);
                Files.writeString(draft, examine(Files.readString(source), arguments[2].equals("all")));
                Files.move(draft, draft.resolveSibling(source.getFileName()), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private static String examine(String source, boolean goesOn) throws ReflectiveOperationException {
        Complaints complaints = new Complaints(goesOn);
        try {
            Map<String, ByteArrayOutputStream> classes = compile(source);
            new Races(() -> load(classes), new Parts(load(classes), complaints), complaints).test();
        } catch (Answer answer) {
            complaints.add(answer);
        }
        return complaints.text();
    }

    private static Map<String, ByteArrayOutputStream> compile(String source) {
        Map<String, ByteArrayOutputStream> classes = new HashMap<>();
        JavaFileManager inMemory = new ForwardingJavaFileManager<>(FILES) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location place, String name, JavaFileObject.Kind kind, FileObject from) {
                return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        URI address = URI.create("memory:///" + CLASS + ".java");
        JavaFileObject file = new SimpleJavaFileObject(address, JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return source;
            }
        };
        DiagnosticCollector<JavaFileObject> errors = new DiagnosticCollector<>();
        // Inline concatenation spares each fresh load the linking of its call sites.
        List<String> options = List.of("-proc:none", "-XDstringConcat=inline");
        if (!COMPILER.getTask(null, inMemory, errors, options, null, List.of(file)).call()) {
            throw Answer.uncompilable(errors.getDiagnostics().get(0).getMessage(null));
        }
        return classes;
    }

    /** Loads the program anew, so that its static fields start afresh. */
    private static Class<?> load(Map<String, ByteArrayOutputStream> classes) {
        ClassLoader loader = new ClassLoader(Oracle.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!classes.containsKey(name)) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = classes.get(name).toByteArray();
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        try {
            return loader.loadClass(CLASS);
        } catch (ClassNotFoundException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }
}
