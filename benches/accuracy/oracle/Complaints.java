package oracle;

import java.util.LinkedHashSet;
import java.util.Set;

/** What is wrong with one program: the first failed test alone, or every test that fails. */
final class Complaints {
    private final boolean goesOn;
    private final Set<String> answers = new LinkedHashSet<>();

    Complaints(boolean goesOn) {
        this.goesOn = goesOn;
    }

    /** Runs a test that later ones can do without. */
    void attempt(Runnable test) {
        try {
            test.run();
        } catch (Answer answer) {
            raise(answer);
        }
    }

    /** Ends the examination, unless it is to go on. */
    void raise(Answer answer) {
        if (!goesOn) {
            throw answer;
        }
        add(answer);
    }

    void add(Answer answer) {
        answers.add(answer.getMessage());
    }

    String text() {
        return answers.isEmpty() ? Answer.harmless().getMessage() : String.join("", answers);
    }
}
