package racecheck;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** A method or constructor that the probe calls itself. */
final class Member {
    final int point;
    final String owner;
    private final String name;
    private final String descriptor;
    private Method method;

    Member(int point, String owner, String name, String descriptor) {
        this.point = point;
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
    }

    /** Finds the method, and creates its object if the program has not. */
    void prepare(Run run) throws ReflectiveOperationException {
        Class<?> type = run.loader.loadClass(owner);
        if (!name.equals("<init>")) {
            method = type.getDeclaredMethod(name, MethodType.fromMethodDescriptorString(descriptor, run.loader).parameterArray());
            method.setAccessible(true);
            if (Modifier.isStatic(method.getModifiers()) || run.objects.containsKey(type)) {
                return;
            }
        }
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        constructor.newInstance();
    }

    /** Hands out the numbers to the numeric parameters in turn. */
    Object call(Run run, long[] numbers) throws ReflectiveOperationException {
        if (name.equals("<init>")) {
            return null;
        }
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        int used = 0;
        for (int i = 0; i < types.length; i++) {
            if (types[i] == String[].class) {
                arguments[i] = run.script.arguments.clone();
            } else if (types[i].isAssignableFrom(SecureDice.class)) {
                arguments[i] = new SecureDice();
            } else {
                arguments[i] = Variable.box(types[i], numbers[used++]);
            }
        }
        return method.invoke(run.objects.get(method.getDeclaringClass()), arguments);
    }
}
