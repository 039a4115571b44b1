//! Finds what a race has no need of. It reads the class files, since source can hide code from a parser.

use ristretto_classfile::attributes::Attribute;
use ristretto_classfile::{ClassFile, MethodAccessFlags};

use super::code::{self, Callee};
use crate::core::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Power {
    Reflection,
    NativeCode,
    Processes,
    Network,
    Files,
}

#[derive(Debug, Clone)]
pub struct PowerUse {
    pub power: Power,
    /// The method that gives it.
    pub through: String,
    pub place: Option<Place>,
}

fn power_of(callee: &Callee) -> Option<Power> {
    let Callee { owner, name, descriptor } = callee;
    let within = |prefixes: &[&str]| prefixes.iter().any(|prefix| owner.starts_with(prefix));
    let harmless_on_class =
        ["getName", "getSimpleName", "desiredAssertionStatus", "isInstance", "cast", "getEnumConstants"];
    let opens_by_name = within(&["java/io/PrintStream", "java/io/PrintWriter", "java/util/Formatter"])
        && name == "<init>"
        && descriptor.starts_with("(Ljava/lang/String;");
    match (owner.as_str(), name.as_str()) {
        ("java/lang/System" | "java/lang/Runtime", "load" | "loadLibrary") => Some(Power::NativeCode),
        ("java/lang/Class" | "java/lang/ClassLoader", "getResourceAsStream" | "getClassLoader") => None,
        ("java/lang/Runtime", "exec") => Some(Power::Processes),
        ("java/lang/Class", name) if !harmless_on_class.contains(&name) => Some(Power::Reflection),
        // What javac emits for lambdas and string concatenation.
        (
            "java/lang/invoke/LambdaMetafactory"
            | "java/lang/invoke/StringConcatFactory"
            | "java/lang/invoke/ConstantBootstraps",
            _,
        ) => None,
        _ if descriptor.contains("FileDescriptor") && name == "<init>" && owner == "java/io/FileOutputStream" => None,
        _ if within(&["java/lang/foreign/", "jdk/incubator/foreign/"]) => Some(Power::NativeCode),
        _ if within(&["java/lang/Process", "java/awt/Desktop", "com/sun/tools/"]) => Some(Power::Processes),
        _ if within(&["java/net/", "javax/net/", "java/rmi/", "javax/naming/", "java/sql/Driver", "com/sun/net/"]) => {
            Some(Power::Network)
        }
        _ if within(&["java/nio/channels/"]) && (owner.contains("Socket") || owner.contains("Datagram")) => {
            Some(Power::Network)
        }
        _ if opens_by_name
            || within(&["java/io/File", "java/io/RandomAccessFile", "java/nio/file/", "java/nio/channels/"]) =>
        {
            Some(Power::Files)
        }
        _ if within(&REFLECTION) => Some(Power::Reflection),
        _ => None,
    }
}

const REFLECTION: [&str; 16] = [
    "java/lang/reflect/",
    "java/lang/invoke/",
    "java/lang/ClassLoader",
    "java/lang/StackWalker",
    "java/lang/Module",
    "java/lang/management/",
    "java/beans/",
    "java/io/ObjectInput",
    "java/util/ServiceLoader",
    "java/util/spi/",
    "javax/management/",
    "javax/script/",
    "javax/tools/",
    "sun/",
    "jdk/",
    "racecheck/",
];

pub fn used_by(class: &ClassFile, file: &str) -> Vec<PowerUse> {
    let pool = &class.constant_pool;
    let first_call = |wanted: u16| {
        class.methods.iter().flat_map(|method| &method.attributes).find_map(|attribute| {
            let Attribute::Code { code, attributes, .. } = attribute else { return None };
            let index = code.iter().position(|instruction| code::called(instruction) == Some(wanted))?;
            Some(Place { file: file.to_owned(), line: code::line_at(attributes, index) })
        })
    };
    let calls = code::callees(pool).into_iter().filter_map(|(index, callee)| {
        let through = format!("{}.{}", callee.owner.replace('/', "."), callee.name).replace(".<init>", "");
        Some(PowerUse { power: power_of(&callee)?, through, place: first_call(index) })
    });
    let natives = class.methods.iter().filter(|method| method.access_flags.contains(MethodAccessFlags::NATIVE));
    let natives = natives.filter_map(|method| code::text(pool, method.name_index).ok());
    calls.chain(natives.map(|through| PowerUse { power: Power::NativeCode, through, place: None })).collect()
}
