//! Lets a program's runs share their classes, and so the code that the JVM has compiled for them.
//!
//! That takes static fields that start afresh. One class may have any: java/Program.java clears them and runs the
//! initialiser again, in the runs that begin with that class.

use ristretto_classfile::attributes::{Attribute, Instruction};
use ristretto_classfile::{ClassAccessFlags, ClassFile, Field, FieldAccessFlags, Method, MethodAccessFlags};

use super::{Unreadable, code};

const INITIALISER: &str = "<clinit>";
const AGAIN: &str = "racecheck$initialise";

#[derive(Debug, Clone, PartialEq)]
pub enum Statics {
    /// No run can leave anything in them.
    Constant,
    /// Only this class's can change.
    In(String),
    /// Each run needs classes of its own.
    Scattered,
}

impl Statics {
    pub fn of(classes: &[ClassFile]) -> Statics {
        let tables = classes.iter().filter(|class| is_a_table(class)).flat_map(|class| class.class_name());
        let tables = Vec::from_iter(tables.map(|name| name.to_rust_string()));
        let can_change =
            |class: &&ClassFile| if is_a_table(class) { !is_frozen(class, &tables) } else { has_state(class) };
        match Vec::from_iter(classes.iter().filter(can_change))[..] {
            [] => Statics::Constant,
            [class] if !is_a_table(class) && !class.access_flags.contains(ClassAccessFlags::INTERFACE) => class
                .class_name()
                .map_or(Statics::Scattered, |name| Statics::In(name.to_rust_string().replace('/', "."))),
            _ => Statics::Scattered,
        }
    }
}

/// An enum, or what javac makes for a `switch` on one.
fn is_a_table(class: &ClassFile) -> bool {
    class.access_flags.intersects(ClassAccessFlags::ENUM | ClassAccessFlags::SYNTHETIC)
}

fn is_named(class: &ClassFile, method: &Method, name: &str) -> bool {
    code::text(&class.constant_pool, method.name_index).is_ok_and(|own| own == name)
}

fn is_variable(field: &Field) -> bool {
    let is_constant = field.attributes.iter().any(|attribute| matches!(attribute, Attribute::ConstantValue { .. }));
    field.access_flags.contains(FieldAccessFlags::STATIC) && !is_constant
}

fn has_state(class: &ClassFile) -> bool {
    class.fields.iter().any(is_variable) || class.methods.iter().any(|method| is_named(class, method, INITIALISER))
}

/// Whether a table is built from tables alone, and holds nothing that the program or the probe could change.
fn is_frozen(class: &ClassFile, tables: &[String]) -> bool {
    let pool = &class.constant_pool;
    let is_fixed = |field: &Field| {
        let is_text =
            code::text(pool, field.descriptor_index).is_ok_and(|own| own == "Ljava/lang/String;" || own == "C");
        field.access_flags.intersects(FieldAccessFlags::ENUM | FieldAccessFlags::SYNTHETIC)
            || field.access_flags.contains(FieldAccessFlags::FINAL) && is_text
    };
    let stays_in_tables = |instruction: &Instruction| {
        let member = code::constant_of(instruction).and_then(|index| code::member(pool, index));
        !matches!(instruction, Instruction::Invokedynamic(_))
            && member.is_none_or(|member| {
                let is_plumbing = ["<init>", "$values", "values", "ordinal"].contains(&member.name.as_str());
                (tables.contains(&member.owner) || member.owner == "java/lang/Enum")
                    && (is_plumbing || !member.descriptor.starts_with('('))
            })
    };
    let builders =
        class.methods.iter().filter(|own| [INITIALISER, "<init>"].iter().any(|name| is_named(class, own, name)));
    let mut code = builders.flat_map(|method| &method.attributes).flat_map(|attribute| match attribute {
        Attribute::Code { code, .. } => code.as_slice(),
        _ => &[],
    });
    class.fields.iter().all(is_fixed) && code.all(stays_in_tables)
}

/// Moves the initialiser into a method that can be called again.
pub fn make_resettable(class: &mut ClassFile<'static>) -> Result<(), Unreadable> {
    for field in class.fields.iter_mut().filter(|field| is_variable(field)) {
        field.access_flags.remove(FieldAccessFlags::FINAL);
    }
    let own = class.methods.iter().position(|method| is_named(class, method, INITIALISER));
    let (pool, mut code) = (&mut class.constant_pool, Vec::new());
    if let Some(own) = own {
        class.methods[own].name_index = pool.add_utf8(AGAIN)?;
        class.methods[own].access_flags = MethodAccessFlags::STATIC | MethodAccessFlags::PRIVATE;
        code.push(Instruction::Invokestatic(pool.add_method_ref(class.this_class, AGAIN, "()V")?));
    }
    let hooks = pool.add_class("racecheck/Hooks")?;
    code.extend([Instruction::Invokestatic(pool.add_method_ref(hooks, "initialised", "()V")?), Instruction::Return]);
    let (name_index, exception_table, attributes) = (pool.add_utf8("Code")?, Vec::new(), Vec::new());
    class.methods.push(Method {
        access_flags: MethodAccessFlags::STATIC,
        name_index: pool.add_utf8(INITIALISER)?,
        descriptor_index: pool.add_utf8("()V")?,
        attributes: vec![Attribute::Code {
            name_index,
            max_stack: 0,
            max_locals: 0,
            code,
            exception_table,
            attributes,
        }],
    });
    Ok(())
}
