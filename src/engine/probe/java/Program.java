package racecheck;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rewritten classes, and the map of their code. A point is a method's entry or a loop's head; the loops inside
 * a point are numbered right after it. A site is a call.
 */
final class Program {
    final Map<String, byte[]> classes = new HashMap<>();
    /** The other files on its class path, by name. */
    final Map<String, byte[]> resources = new HashMap<>();
    /** The point around each point, or -1 for a method. */
    final int[] parent;
    /** The first point that is not inside each point. */
    final int[] end;
    /** The innermost point around each site. */
    final int[] pointOfSite;
    /** Whether it can hand work to the JDK's shared pool of threads. */
    final boolean usesPools;
    /** Whether its strings are followed as they are put together. */
    final boolean hasPieces;
    /** How many of its tests, branches and assignments are traced. */
    final int spots;

    Program(DataInputStream in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            classes.put(Wire.text(in), Wire.bytes(in));
        }
        parent = Wire.ints(in);
        end = Wire.ints(in);
        pointOfSite = Wire.ints(in);
        usesPools = in.readInt() != 0;
        hasPieces = in.readInt() != 0;
        spots = in.readInt();
        for (int left = in.readInt(); left > 0; left--) {
            resources.put(Wire.text(in), Wire.bytes(in));
        }
    }

    /** Each run has a loader of its own, so static fields start afresh. */
    static final class Loader extends ClassLoader {
        static {
            // Otherwise the JVM locks it in the student's frame, and that looks like a lock of the student's.
            registerAsParallelCapable();
        }

        final List<Class<?>> loaded = new ArrayList<>();
        private final Map<String, byte[]> classes;
        private final Map<String, byte[]> resources;

        Loader(Program program) {
            super(Program.class.getClassLoader());
            classes = program.classes;
            resources = program.resources;
        }

        @Override
        protected URL findResource(String name) {
            return resources.containsKey(name) ? Resource.url(name, resources.get(name)) : null;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (bytes == null || name.startsWith("racecheck.")) {
                return getParent().loadClass(name);
            }
            Class<?> type = findLoadedClass(name);
            if (type == null) {
                type = defineClass(name, bytes, 0, bytes.length);
                loaded.add(type);
            }
            return type;
        }
    }
}
