package java.util.random;

/** Lets ModernDice compile for Java 11. It is never loaded: the JDK's own interfaces of these names come first. */
public interface RandomGenerator {
    static RandomGenerator of(String name) { return null; }

    /** Declares what ModernDice calls or overrides, as do those below. */
    interface StreamableGenerator extends RandomGenerator {
        static StreamableGenerator of(String name) { return null; }
    }

    interface SplittableGenerator extends StreamableGenerator {
        static SplittableGenerator of(String name) { return null; }

        SplittableGenerator split();
        SplittableGenerator split(SplittableGenerator source);
    }

    interface JumpableGenerator extends StreamableGenerator {
        static JumpableGenerator of(String name) { return null; }

        JumpableGenerator copy();
    }

    interface LeapableGenerator extends JumpableGenerator {
        static LeapableGenerator of(String name) { return null; }

        @Override LeapableGenerator copy();
    }

    interface ArbitrarilyJumpableGenerator extends LeapableGenerator {
        static ArbitrarilyJumpableGenerator of(String name) { return null; }

        @Override ArbitrarilyJumpableGenerator copy();
    }
}
