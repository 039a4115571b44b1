//! Points a class's randomness, waits, clock and exits at the probe's stand-ins.

use ristretto_classfile::attributes::{Attribute, Instruction};
use ristretto_classfile::{ClassFile, Constant, ConstantPool, JavaString};

use super::code::{self, Callee};
use super::{Program, Unreadable};

const CALLS: &str = "racecheck/Calls";
const DICE: &str = "racecheck/Dice";

/// Classes that are replaced wherever they are named. The JDK's own methods do not take them as arguments.
const RENAMED: [(&str, &str); 4] = [
    ("java/security/SecureRandom", "racecheck/SecureDice"),
    ("java/util/concurrent/ThreadLocalRandom", DICE),
    ("java/util/SplittableRandom", DICE),
    ("java/io/Console", "racecheck/Calls$Console"),
];

/// The subclass that is constructed instead.
fn subclass(constructor: &Callee) -> Option<&'static str> {
    match (constructor.owner.as_str(), constructor.name.as_str(), constructor.descriptor.as_str()) {
        ("java/util/Random", "<init>", _) => Some(DICE),
        ("java/io/FileOutputStream", "<init>", "(Ljava/io/FileDescriptor;)V") => Some("racecheck/Calls$StandardStream"),
        _ => None,
    }
}

enum StandIn {
    Static(String),
    /// A static method that takes the object as its first argument.
    ForInstance(String),
}

/// The descriptor of the method in Calls.java that is called instead.
fn stand_in(callee: &Callee, program: &Program) -> Option<StandIn> {
    let Callee { owner, name, descriptor } = callee;
    let parameters = descriptor.get(1..descriptor.find(')')?)?;
    let same = || Some(StandIn::Static(descriptor.clone()));
    match (owner.as_str(), name.as_str(), parameters) {
        ("java/lang/Math" | "java/lang/StrictMath", "random", _)
        | ("java/util/Collections", "shuffle", "Ljava/util/List;")
        | ("java/lang/System", "exit" | "nanoTime" | "currentTimeMillis" | "console", _)
        | ("java/util/concurrent/locks/LockSupport", "parkNanos", "J") => same(),
        ("java/lang/Thread", "yield", "") => same(),
        // A subclass of Thread calls the sleep that it inherits under its own name.
        (_, "sleep", "J" | "JI" | "Ljava/time/Duration;")
            if owner == "java/lang/Thread"
                || !owner.starts_with("java/") && program.methods.iter().all(|method| method.name != "sleep") =>
        {
            same()
        }
        ("java/util/concurrent/TimeUnit", "sleep", _) | ("java/lang/Runtime", "exit" | "halt", _) => {
            Some(StandIn::ForInstance(format!("(L{owner};{parameters})V")))
        }
        ("java/lang/StringBuilder", "toString", _) | ("java/lang/String", "concat", _) => {
            Some(StandIn::ForInstance(format!("(L{owner};{parameters})Ljava/lang/String;")))
        }
        ("java/util/random/RandomGenerator", "getDefault" | "of", _) => {
            Some(StandIn::Static(format!("({parameters})L{DICE};")))
        }
        ("java/util/random/RandomGeneratorFactory", "create", "" | "J") => {
            Some(StandIn::ForInstance(format!("(Ljava/lang/Object;{parameters})L{DICE};")))
        }
        _ => None,
    }
}

pub fn reads_real_clock(callee: &Callee) -> bool {
    let clocks = ["java/time/", "java/util/Date", "java/util/Calendar", "java/util/GregorianCalendar"];
    callee.owner != "java/time/Duration" && clocks.iter().any(|clock| callee.owner.starts_with(clock))
}

pub fn to_stand_ins(class: &mut ClassFile<'static>, program: &Program) -> Result<(), Unreadable> {
    let pool = &mut class.constant_pool;
    if pool.try_get_class(class.super_class).is_ok_and(|name| name.as_str() == Some("java/util/Random")) {
        class.super_class = pool.add_class(DICE)?;
    }
    // By the index of a method in the pool: its new class, or the static method that is called instead.
    let mut constructors = Vec::new();
    let mut made_static = Vec::new();
    for (index, callee) in code::callees(pool) {
        if let Some(subclass) = subclass(&callee) {
            let (subclass, constructor) = add_method(pool, subclass, &callee.name, &callee.descriptor)?;
            pool.set(index, pool.try_get(constructor)?.clone())?;
            constructors.push((index, subclass));
            continue;
        }
        match stand_in(&callee, program) {
            Some(StandIn::Static(descriptor)) => {
                let (_, method) = add_method(pool, CALLS, &callee.name, &descriptor)?;
                pool.set(index, pool.try_get(method)?.clone())?;
            }
            Some(StandIn::ForInstance(descriptor)) => {
                made_static.push((index, add_method(pool, CALLS, &callee.name, &descriptor)?.1))
            }
            None => {}
        }
    }
    for attribute in class.methods.iter_mut().flat_map(|method| &mut method.attributes) {
        if let Attribute::Code { code, .. } = attribute {
            redirect_calls(code, pool, &constructors, &made_static);
        }
    }
    rename_classes(pool)
}

fn redirect_calls(
    code: &mut [Instruction],
    pool: &ConstantPool,
    constructors: &[(u16, u16)],
    made_static: &[(u16, u16)],
) {
    let look_up = |table: &[(u16, u16)], index: u16| table.iter().find(|(old, _)| *old == index).map(|(_, new)| *new);
    let mut unconstructed = Vec::new();
    for index in 0..code.len() {
        match code[index] {
            Instruction::New(_) => unconstructed.push(index),
            Instruction::Invokespecial(method)
                if code::callee(pool, method).is_some_and(|callee| callee.name == "<init>") =>
            {
                if let (Some(new), Some(subclass)) = (unconstructed.pop(), look_up(constructors, method)) {
                    code[new] = Instruction::New(subclass);
                }
            }
            Instruction::Invokevirtual(method) => {
                if let Some(stand_in) = look_up(made_static, method) {
                    code[index] = Instruction::Invokestatic(stand_in);
                }
            }
            _ => {}
        }
    }
}

fn add_method(pool: &mut ConstantPool, owner: &str, name: &str, descriptor: &str) -> Result<(u16, u16), Unreadable> {
    let class = pool.add_class(owner)?;
    Ok((class, pool.add_method_ref(class, name, descriptor)?))
}

fn rename_classes(pool: &mut ConstantPool) -> Result<(), Unreadable> {
    for index in code::indexes(pool) {
        let Some(old) = pool.try_get_utf8(index).ok().and_then(|text| text.as_str()) else { continue };
        let new = RENAMED.iter().fold(old.to_owned(), |text, (from, to)| {
            if text == *from { (*to).to_owned() } else { text.replace(&format!("L{from};"), &format!("L{to};")) }
        });
        if new != old {
            pool.set(index, Constant::Utf8(JavaString::from(new.as_str()).into()))?;
        }
    }
    Ok(())
}
