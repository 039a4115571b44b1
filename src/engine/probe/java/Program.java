package racecheck;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.MalformedURLException;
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

    /** src/engine/probe/statics.rs explains these two. The second is the class whose static fields can change, if any. */
    private boolean sharesClasses;
    private final String stateful;
    private Loader shared;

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
        sharesClasses = in.readInt() != 0;
        stateful = Wire.text(in);
    }

    /** The last run's, if this run can make its static fields start afresh, and otherwise a new one. */
    Loader loaderFor(Script script) {
        boolean isFirstUsed = script.launch.length > 0 && script.launch[0].owner.equals(stateful);
        if (!sharesClasses || script.apart.length > 0 || !(stateful.isEmpty() || isFirstUsed)) {
            return new Loader(this);
        } else if (shared == null || !(stateful.isEmpty() || shared.isInitialised)) {
            shared = new Loader(this);
        }
        return shared;
    }

    /** Does for classes that have run before what the JVM does for new ones. */
    void reset(Loader loader) throws ReflectiveOperationException {
        if (loader != shared || !loader.isInitialised) {
            return;
        }
        if (loader.variables == null) {
            loader.findStatics(loader.loadClass(stateful));
        }
        for (Field field : loader.variables) {
            field.set(null, Array.get(Array.newInstance(field.getType(), 1), 0));
        }
        if (loader.initialiser != null) {
            loader.initialiser.invoke(null);
        }
    }

    /** A thread that is left over could still reach the static fields. */
    void stopSharing() {
        sharesClasses = false;
    }

    static final class Loader extends ClassLoader {
        static {
            // Otherwise the JVM locks it in the student's frame, and that looks like a lock of the student's.
            registerAsParallelCapable();
        }

        final List<Class<?>> loaded = new ArrayList<>();
        /** Whether the stateful class's initialiser has once come to its end. The class is of no use otherwise. */
        boolean isInitialised;
        private List<Field> variables;
        private Method initialiser;
        private final Map<String, byte[]> classes;

        Loader(Program program) {
            super(Program.class.getClassLoader());
            classes = program.classes;
        }

        private void findStatics(Class<?> type) {
            variables = new ArrayList<>();
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())) {
                    field.setAccessible(true);
                    variables.add(field);
                }
            }
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals("racecheck$initialise")) {
                    method.setAccessible(true);
                    initialiser = method;
                }
            }
        }

        /** The data files lie in the working folder. */
        @Override
        public URL getResource(String name) {
            try {
                return Guards.isInTheFolder(name) && new File(name).exists() ? new File(name).toURI().toURL() : null;
            } catch (MalformedURLException impossible) {
                throw new IllegalStateException(impossible);
            }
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
