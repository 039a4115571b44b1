package oracle;

/** The oracle's label for a program. Throwing it ends the examination. */
final class Answer extends Error {
    private static final long serialVersionUID = 1;

    private Answer(String kind, String items, String reason) {
        super(kind + "\n" + items + "\n" + reason.replaceAll("\\s+", " ") + "\n", null, false, false);
    }

    static Answer harmless() {
        return new Answer("harmless", "", "");
    }

    static Answer uncompilable(String reason) {
        return new Answer("uncompilable", "", reason);
    }

    /** The assignment does not clearly charge this, nor clearly allow it. */
    static Answer unclassified(String reason) {
        return new Answer("unclassified", "", reason);
    }

    /** The items are those whose faults can show in this way, with spaces between; none means any. */
    static Answer faulty(String items, String reason) {
        return new Answer("faulty", items, reason);
    }
}
