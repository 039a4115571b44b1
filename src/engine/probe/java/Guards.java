package racecheck;

import java.io.FileNotFoundException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Stops what src/engine/probe/allowed.rs does not allow. */
final class Guards {
    /** Windows has these devices in every folder. */
    private static final Pattern DEVICE = Pattern.compile("(?i)(con|conin\\$|conout\\$|prn|aux|nul|(com|lpt)[0-9\\xb9\\xb2\\xb3]) *(\\..*)?");
    /** Windows drops the dots and spaces at the end of a name. */
    private static final Pattern UPWARDS = Pattern.compile("\\.[. ]+");
    private static final Path FOLDER = Path.of("").toAbsolutePath();

    private Guards() {}

    /** Programs that use files or processes are written to catch this kind of exception. */
    static final class Refusal extends FileNotFoundException {
        private static final long serialVersionUID = 1;

        Refusal(String what) {
            super(what + " is not allowed while a program is graded");
            Run.frames().run.log.refuse(what);
        }
    }

    /** No link can be made in the folder, so the name alone says where a file lies. */
    static boolean isInTheFolder(String name) {
        try {
            Path path = Path.of(name);
            for (Path part : path) {
                if (UPWARDS.matcher(part.toString()).matches() || DEVICE.matcher(part.toString()).matches()) {
                    return false;
                }
            }
            return path.getRoot() == null || path.startsWith(FOLDER);
        } catch (InvalidPathException unclear) {
            return false;
        }
    }
}
