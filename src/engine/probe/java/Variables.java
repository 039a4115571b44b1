package racecheck;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The numbers that the race loop can reach: in fields, locals, arrays, collections and helper objects. */
final class Variables {
    private static final int MOST_VARIABLES = 200;
    private static final int MOST_ELEMENTS = 8;
    /** Longer rows of numbers, such as a track, come after everything else and have room of their own. */
    private static final int LONGEST_ROW = 128;
    private static final int MOST_ROWS = 4;
    private static final int MOST_DEPTH = 5;

    final Map<String, Object> locals = new LinkedHashMap<>();

    private final Run run;
    private final Map<String, Variable> numbers = new LinkedHashMap<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Variable> unvisited = new ArrayDeque<>();
    private final List<Variable> rows = new ArrayList<>();
    private Variable[] watched;

    Variables(Run run) {
        this.run = run;
    }

    long[] read() {
        if (watched == null) {
            choose();
        }
        long[] values = new long[watched.length];
        for (int i = 0; i < values.length; i++) {
            Object value = watched[i] == null ? null : watched[i].get();
            values[i] = value instanceof Number ? ((Number) value).longValue() : Script.NO_VALUE;
        }
        return values;
    }

    void write(long[] values) {
        for (int i = 0; i < Math.min(values.length, watched.length); i++) {
            if (values[i] != Script.NO_VALUE && watched[i] != null) {
                watched[i].set(values[i]);
            }
        }
    }

    private void choose() {
        if (run.script.watchAll || run.script.watched.length > 0) {
            explore();
        }
        String[] paths = run.script.watchAll ? numbers.keySet().toArray(new String[0]) : run.script.watched;
        watched = new Variable[paths.length];
        for (int i = 0; i < paths.length; i++) {
            watched[i] = numbers.get(paths[i]);
            run.log.variables.record().putText(paths[i]);
        }
    }

    /** Fields come before locals, so that a field has the same path however the program is driven. */
    private void explore() {
        for (Class<?> type : new ArrayList<>(run.loader.loaded)) {
            addFields(new Variable(type.getName() + ":", null, null), type, true);
            if (type.getName().equals(run.script.raceClass)) {
                unvisited.add(new Variable("this", new Variable("", null, run.objects), type));
            }
        }
        visitAll();
        Variable frame = new Variable("", null, locals);
        for (String name : locals.keySet()) {
            unvisited.add(new Variable("local:" + name, frame, name));
        }
        visitAll();
        for (Variable row : rows.subList(0, Math.min(rows.size(), MOST_ROWS))) {
            for (int i = 0, length = length(row.get()); i < length; i++) {
                Variable element = element(row, i);
                numbers.put(element.path, element);
            }
        }
    }

    private static int length(Object row) {
        return row instanceof List ? ((List<?>) row).size() : Array.getLength(row);
    }

    private static Variable element(Variable row, int index) {
        return new Variable(row.path + "[" + index + "]", row, index);
    }

    private boolean isNumber(Object value) {
        return value instanceof Number && !isStudents(value.getClass());
    }

    private void visitAll() {
        while (!unvisited.isEmpty() && numbers.size() < MOST_VARIABLES) {
            Variable variable = unvisited.poll();
            Object value = variable.get();
            if (isNumber(value)) {
                numbers.put(variable.path, variable);
            } else if (value != null && variable.depth < MOST_DEPTH && seen.add(value)) {
                addParts(variable, value);
            }
        }
    }

    private void addParts(Variable variable, Object value) {
        if (isStudents(value.getClass())) {
            for (Class<?> type = value.getClass(); isStudents(type); type = type.getSuperclass()) {
                addFields(variable, type, false);
            }
        } else if (value instanceof Map && ((Map<?, ?>) value).size() <= MOST_ELEMENTS) {
            for (Object key : ((Map<?, ?>) value).keySet()) {
                if (key instanceof Enum || key instanceof String || key instanceof Character || key instanceof Integer) {
                    Object name = key instanceof Enum ? ((Enum<?>) key).name() : key;
                    unvisited.add(new Variable(variable.path + "[" + name + "]", variable, key));
                }
            }
        } else if (value instanceof List || value.getClass().isArray()) {
            int length = length(value);
            for (int i = 0; i < length && length <= MOST_ELEMENTS; i++) {
                unvisited.add(element(variable, i));
            }
            boolean numeric = value instanceof Number[] || length > 0 && isNumber(element(variable, 0).get());
            if (numeric && length > MOST_ELEMENTS && length <= LONGEST_ROW) {
                rows.add(variable);
            }
        }
    }

    private void addFields(Variable holder, Class<?> type, boolean statics) {
        for (Field field : type.getDeclaredFields()) {
            boolean constant = Modifier.isFinal(field.getModifiers()) && field.getType().isPrimitive();
            boolean generated = field.isSynthetic() && statics;
            if (Modifier.isStatic(field.getModifiers()) == statics && !constant && !generated) {
                field.setAccessible(true);
                unvisited.add(new Variable(holder.path + (statics ? "" : ".") + field.getName(), holder, field));
            }
        }
    }

    private boolean isStudents(Class<?> type) {
        return type != null && !type.isArray() && type.getClassLoader() == run.loader
                && run.program.classes.containsKey(type.getName());
    }
}
