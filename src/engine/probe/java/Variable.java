package racecheck;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A way to reach a value from a root. It is followed afresh each time, since objects may be replaced. */
final class Variable {
    final String path;
    final int depth;
    private final Variable holder;
    /** A field, an index or a map's key; for a root, the object itself. */
    private final Object step;

    Variable(String path, Variable holder, Object step) {
        this.path = path;
        this.holder = holder;
        this.step = step;
        depth = holder == null ? 0 : holder.depth + 1;
    }

    static Object box(Class<?> type, long value) {
        if (type == long.class || type == Long.class) {
            return value;
        } else if (type == short.class || type == Short.class) {
            return (short) value;
        } else if (type == byte.class || type == Byte.class) {
            return (byte) value;
        } else if (type == double.class || type == Double.class) {
            return (double) value;
        } else if (type == float.class || type == Float.class) {
            return (float) value;
        }
        return (int) value;
    }

    /** Null when the way is broken. */
    Object get() {
        if (holder == null) {
            return step;
        }
        Object from = holder.get();
        try {
            if (step instanceof Field) {
                return ((Field) step).get(from);
            } else if (from instanceof Map) {
                return ((Map<?, ?>) from).get(step);
            } else if (from instanceof List) {
                return ((List<?>) from).get((Integer) step);
            }
            return Array.get(from, (Integer) step);
        } catch (IllegalAccessException | RuntimeException | LinkageError broken) {
            return null;
        }
    }

    /** Does nothing when the value cannot be written; the next reading shows that. */
    @SuppressWarnings("unchecked")
    void set(long number) {
        Object old = get();
        Object from = holder.get();
        try {
            Object value = box(old.getClass(), number);
            if (old instanceof AtomicInteger) {
                ((AtomicInteger) old).set((int) number);
            } else if (old instanceof AtomicLong) {
                ((AtomicLong) old).set(number);
            } else if (step instanceof Field) {
                ((Field) step).set(from, value);
            } else if (from instanceof Map) {
                ((Map<Object, Object>) from).put(step, value);
            } else if (from instanceof List) {
                ((List<Object>) from).set((Integer) step, value);
            } else {
                Array.set(from, (Integer) step, value);
            }
        } catch (IllegalAccessException | RuntimeException unwritable) {
            return;
        }
    }
}
