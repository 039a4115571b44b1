//! Which class or method in `java/` stands in for which of the JDK's.

use super::Program;
use super::code::Callee;

pub const DICE: &str = "racecheck/Dice";
const MODERN_DICE: &str = "racecheck/ModernDice";
const CALLS: &str = "racecheck/Calls";
const DIALOGS: &str = "racecheck/Dialogs";
const TIME: &str = "racecheck/Time";

/// Their constructors read the clock, and a class that extends one must call the real one.
pub const DATES: [&str; 2] = ["java/util/Date", "java/util/GregorianCalendar"];

/// Classes that are replaced wherever they are named. The JDK's own methods do not take them as arguments.
pub fn renamed(has_random_generator: bool) -> [(&'static str, &'static str); 6] {
    [
        ("java/security/SecureRandom", "racecheck/SecureDice"),
        ("java/util/concurrent/ThreadLocalRandom", "racecheck/LocalDice"),
        ("java/util/SplittableRandom", if has_random_generator { MODERN_DICE } else { DICE }),
        ("java/io/Console", "racecheck/Console"),
        ("java/util/TimerTask", "racecheck/Timer$Task"),
        ("java/util/Timer", "racecheck/Timer"),
    ]
}

pub fn with_real_names(message: &str) -> String {
    let names = renamed(true).into_iter().chain(renamed(false)).chain([("java/lang/System", CALLS)]);
    names.fold(message.to_owned(), |text, (real, ours)| text.replace(&ours.replace('/', "."), &real.replace('/', ".")))
}

/// The subclass that is constructed instead.
pub fn subclass(constructor: &Callee) -> Option<&'static str> {
    match (constructor.owner.as_str(), constructor.name.as_str(), constructor.descriptor.as_str()) {
        ("java/util/Random", "<init>", _) => Some(DICE),
        ("java/io/FileOutputStream", "<init>", "(Ljava/io/FileDescriptor;)V") => Some("racecheck/Calls$StandardStream"),
        ("java/util/Date", "<init>", "()V") => Some("racecheck/Time$Now"),
        ("java/util/GregorianCalendar", "<init>", given) if !given.starts_with("(I") => Some("racecheck/Time$Today"),
        _ => None,
    }
}

/// A static method that is called instead.
pub struct StandIn {
    pub class: &'static str,
    pub name: String,
    pub descriptor: String,
    /// Whether it replaces an instance method, and takes the object as its first argument.
    pub takes_object: bool,
}

pub fn method(callee: &Callee, program: &Program) -> Option<StandIn> {
    let Callee { owner, name, descriptor } = callee;
    let (parameters, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    let simple_name = owner.rsplit(['/', '$']).next()?;
    let same = |class| StandIn { class, name: name.clone(), descriptor: descriptor.clone(), takes_object: false };
    let giving = |class, result: &str| StandIn { descriptor: format!("({parameters})L{result};"), ..same(class) };
    let taking = |class, object: &str, result: &str| StandIn {
        descriptor: format!("(L{object};{parameters}){result}"),
        takes_object: true,
        ..same(class)
    };
    Some(match (owner.as_str(), name.as_str(), parameters) {
        ("java/lang/Math" | "java/lang/StrictMath", "random", _)
        | ("java/util/Collections", "shuffle", "Ljava/util/List;")
        | ("java/lang/System", "exit" | "nanoTime" | "currentTimeMillis" | "console", _)
        | ("java/lang/System", "getProperty" | "setProperty" | "clearProperty", _)
        | ("java/lang/IO", "readln", _)
        | ("java/lang/Thread", "yield", "")
        | ("java/util/concurrent/locks/LockSupport", "parkNanos", "J") => same(CALLS),
        // A subclass of Thread calls the sleep that it inherits under its own name.
        (_, "sleep", "J" | "JI" | "Ljava/time/Duration;")
            if owner == "java/lang/Thread"
                || !owner.starts_with("java/") && program.methods.iter().all(|method| method.name != "sleep") =>
        {
            same(CALLS)
        }
        ("java/util/concurrent/Executors", "newScheduledThreadPool" | "newSingleThreadScheduledExecutor", _) => {
            same("racecheck/Scheduler")
        }
        (_, "wait", "J") => StandIn { name: "timedWait".into(), ..taking(CALLS, "java/lang/Object", result) },
        ("java/util/concurrent/TimeUnit", "sleep", _)
        | ("java/lang/Thread", "join", "J")
        | ("java/util/concurrent/CountDownLatch", "await", "JLjava/util/concurrent/TimeUnit;")
        | ("java/util/concurrent/ForkJoinTask", "join" | "get", "")
        | ("java/util/concurrent/Future", "get", "")
        | ("java/lang/Runtime", "exit" | "halt" | "addShutdownHook" | "removeShutdownHook", _)
        | ("java/lang/StringBuilder", "toString", _)
        | ("java/lang/String", "concat", _) => taking(CALLS, owner, result),

        ("java/util/random/RandomGenerator", "getDefault", _) => giving(MODERN_DICE, MODERN_DICE),
        ("java/util/random/RandomGeneratorFactory", "create", _) => {
            taking(MODERN_DICE, "java/lang/Object", &format!("L{MODERN_DICE};"))
        }
        (_, "of", _) if owner.starts_with("java/util/random/") && simple_name.ends_with("Generator") => {
            StandIn { name: format!("of{simple_name}"), ..giving(MODERN_DICE, MODERN_DICE) }
        }

        (_, "now", "" | "Ljava/time/ZoneId;") if owner.strip_prefix("java/time/") == Some(simple_name) => {
            StandIn { name: format!("now{simple_name}"), ..same(TIME) }
        }
        (
            "java/time/Clock" | "java/time/InstantSource",
            "system" | "systemUTC" | "systemDefaultZone" | "tickMillis" | "tickSeconds" | "tickMinutes",
            _,
        ) => giving(TIME, "java/time/Clock"),
        ("java/util/Calendar" | "java/util/GregorianCalendar", "getInstance", _) => same(TIME),

        ("javax/swing/SwingUtilities" | "java/awt/EventQueue", "invokeLater" | "invokeAndWait", _) => same(DIALOGS),
        ("javax/swing/JOptionPane", _, _) if name.starts_with("show") => {
            let alone = if parameters.starts_with("Ljava/awt/Component;") { "" } else { "Alone" };
            let plain = |text: String, class| text.replace(class, "java/lang/Object");
            let descriptor = ["java/awt/Component", "javax/swing/Icon"].into_iter().fold(descriptor.clone(), plain);
            StandIn { name: name.replace("Internal", "") + alone, descriptor, ..same(DIALOGS) }
        }
        _ => return None,
    })
}

/// For the ways to put a string together.
pub fn for_pieces(callee: &Callee) -> Option<StandIn> {
    let Callee { owner, name, descriptor } = callee;
    let after_bracket = descriptor.strip_prefix('(')?;
    let object = match (owner.as_str(), name.as_str(), after_bracket.split_once(')')?.0) {
        ("java/lang/String", "format", _) => None,
        ("java/lang/String", "formatted", _)
        | (
            "java/lang/StringBuilder",
            "append",
            "I" | "J" | "F" | "D" | "C" | "Ljava/lang/String;" | "Ljava/lang/Object;",
        ) => Some(owner.as_str()),
        ("java/text/NumberFormat" | "java/text/DecimalFormat", "format", "J" | "D") => Some("java/text/NumberFormat"),
        _ => return None,
    };
    let descriptor = object.map_or(descriptor.clone(), |object| format!("(L{object};{after_bracket}"));
    Some(StandIn { class: "racecheck/Pieces", name: name.clone(), descriptor, takes_object: object.is_some() })
}

/// The calendars of other cultures have no stand-ins.
pub fn reads_real_clock(callee: &Callee) -> bool {
    callee.owner.starts_with("java/time/chrono/") && matches!(callee.name.as_str(), "now" | "dateNow")
}
