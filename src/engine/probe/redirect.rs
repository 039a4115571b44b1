//! Points a class's randomness, waits, clock and exits at the probe's stand-ins.

use ristretto_classfile::attributes::{Attribute, Instruction};
use ristretto_classfile::{ClassFile, Constant, ConstantPool, JavaString};

use super::stand_ins::{self, DICE, StandIn};
use super::{Detail, Program, Unreadable, code};

const JAVA_17: u16 = 61;

pub fn superclass(class: &ClassFile) -> String {
    class.constant_pool.try_get_class(class.super_class).map(|name| name.to_rust_string()).unwrap_or_default()
}

pub fn to_stand_ins(class: &mut ClassFile<'static>, program: &Program, detail: Detail) -> Result<(), Unreadable> {
    let mut superclass = superclass(class);
    let pool = &mut class.constant_pool;
    if superclass == "java/util/Random" {
        (superclass, class.super_class) = (DICE.to_owned(), pool.add_class(DICE)?);
    }
    // By the index of a method in the pool: its new class, or the static method that is called instead.
    let mut constructors = Vec::new();
    let mut made_static = Vec::new();
    for (index, callee) in code::callees(pool) {
        if let Some(subclass) = stand_ins::subclass(&callee).filter(|_| callee.owner != superclass) {
            let (subclass, constructor) = add_method(pool, subclass, &callee.name, &callee.descriptor)?;
            pool.set(index, pool.try_get(constructor)?.clone())?;
            constructors.push((index, subclass));
            continue;
        }
        let for_pieces = || stand_ins::for_pieces(&callee).filter(|_| detail >= Detail::Pieces);
        let Some(StandIn { class, name, descriptor, takes_object }) =
            stand_ins::method(&callee, program).or_else(for_pieces)
        else {
            continue;
        };
        let (_, method) = add_method(pool, class, &name, &descriptor)?;
        if takes_object {
            made_static.push((index, method));
        } else {
            pool.set(index, pool.try_get(method)?.clone())?;
        }
    }
    for attribute in class.methods.iter_mut().flat_map(|method| &mut method.attributes) {
        if let Attribute::Code { code, .. } = attribute {
            redirect_calls(code, pool, &constructors, &made_static);
        }
    }
    rename_classes(pool, stand_ins::renamed(class.version.major() >= JAVA_17))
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

fn rename_classes(pool: &mut ConstantPool, renamed: [(&str, &str); 6]) -> Result<(), Unreadable> {
    for index in code::indexes(pool) {
        let Some(old) = pool.try_get_utf8(index).ok().and_then(|text| text.as_str()) else { continue };
        let new = renamed.iter().fold(old.to_owned(), |text, (from, to)| {
            if text == *from { (*to).to_owned() } else { text.replace(&format!("L{from};"), &format!("L{to};")) }
        });
        if new != old {
            pool.set(index, Constant::Utf8(JavaString::from(new.as_str()).into()))?;
        }
    }
    Ok(())
}
