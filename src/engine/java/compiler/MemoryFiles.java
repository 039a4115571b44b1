import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** Gives javac the JDK's classes and the numbered jars in its folder, and keeps what it writes in memory. */
final class MemoryFiles extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private static final URI NOWHERE = URI.create("memory:/");

    /** What the last compile wrote, by binary name. */
    final Map<String, byte[]> classes = new TreeMap<>();

    /** The JDK's packages never change, so they are listed once. */
    private final Map<List<Object>, Iterable<JavaFileObject>> listings = new HashMap<>();

    MemoryFiles(StandardJavaFileManager jdk) throws IOException {
        super(jdk);
        List<File> jars = new ArrayList<>();
        while (new File(jars.size() + ".jar").exists()) {
            jars.add(new File(jars.size() + ".jar"));
        }
        jdk.setLocation(StandardLocation.CLASS_PATH, jars);
        // Otherwise the sources in a jar would be compiled too.
        jdk.setLocation(StandardLocation.SOURCE_PATH, List.of());
    }

    static JavaFileObject source(String name, String text) {
        // javac takes the name that stack traces show from this address.
        URI address = NOWHERE.resolve(URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20"));
        return new SimpleJavaFileObject(address, JavaFileObject.Kind.SOURCE) {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds, boolean deep)
            throws IOException {
        List<Object> key = List.of(location, name, Set.copyOf(kinds), deep);
        Iterable<JavaFileObject> listing = listings.get(key);
        if (listing == null) {
            listing = super.list(location, name, kinds, deep);
            // Not the empty ones, whose names come from submissions and so have no bound.
            if (listing.iterator().hasNext()) {
                listings.put(key, listing);
            }
        }
        return listing;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject from) {
        return new SimpleJavaFileObject(NOWHERE, kind) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        classes.put(name, toByteArray());
                    }
                };
            }
        };
    }
}
