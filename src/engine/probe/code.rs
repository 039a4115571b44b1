//! Reading a method's bytecode: its jumps, lines and calls.

use std::io::Cursor;

use ristretto_classfile::attributes::{Attribute, Instruction};
use ristretto_classfile::{Constant, ConstantPool};

use super::Unreadable;

/// What a call instruction or a constant refers to, with `/` in the owner's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Callee {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

pub fn text(pool: &ConstantPool, index: u16) -> Result<String, Unreadable> {
    Ok(pool.try_get_utf8(index)?.to_rust_string())
}

impl Callee {
    /// As a person would write it.
    pub fn title(&self) -> String {
        format!("{}.{}", self.owner.replace('/', "."), self.name).replace(".<init>", "")
    }
}

pub fn callee(pool: &ConstantPool, index: u16) -> Option<Callee> {
    member(pool, index).filter(|member| member.descriptor.starts_with('('))
}

/// A method or a field.
pub fn member(pool: &ConstantPool, index: u16) -> Option<Callee> {
    let (Constant::MethodRef { class_index, name_and_type_index }
    | Constant::InterfaceMethodRef { class_index, name_and_type_index }
    | Constant::FieldRef { class_index, name_and_type_index }) = pool.get(index)?
    else {
        return None;
    };
    let (&name, &descriptor) = pool.try_get_name_and_type(*name_and_type_index).ok()?;
    let owner = pool.try_get_class(*class_index).ok()?.to_rust_string();
    Some(Callee { owner, name: text(pool, name).ok()?, descriptor: text(pool, descriptor).ok()? })
}

/// Every method that a class refers to, with its index in the pool.
pub fn callees(pool: &ConstantPool) -> Vec<(u16, Callee)> {
    indexes(pool).filter_map(|index| Some((index, callee(pool, index)?))).collect()
}

pub fn indexes(pool: &ConstantPool) -> std::ops::RangeInclusive<u16> {
    1..=u16::try_from(pool.len()).unwrap_or(u16::MAX)
}

pub fn called(instruction: &Instruction) -> Option<u16> {
    use Instruction::*;
    match *instruction {
        Invokevirtual(index) | Invokespecial(index) | Invokestatic(index) | Invokeinterface(index, _) => Some(index),
        _ => None,
    }
}

/// The index in the pool of the member or value that an instruction uses.
pub fn constant_of(instruction: &Instruction) -> Option<u16> {
    use Instruction::*;
    match *instruction {
        Getstatic(index) | Putstatic(index) | Getfield(index) | Putfield(index) => Some(index),
        Invokedynamic(index) | Ldc_w(index) | Ldc2_w(index) => Some(index),
        Ldc(index) => Some(index.into()),
        _ => called(instruction),
    }
}

/// Moves an instruction from index `from` to index `to`, sending each of its jumps through `target`.
pub fn retarget(
    instruction: &mut Instruction,
    from: usize,
    to: usize,
    mut target: impl FnMut(usize) -> Option<usize>,
) -> Option<()> {
    use Instruction::*;
    let relative: Vec<&mut i32> = match instruction {
        Ifeq(index) | Ifne(index) | Iflt(index) | Ifge(index) | Ifgt(index) | Ifle(index) | If_icmpeq(index)
        | If_icmpne(index) | If_icmplt(index) | If_icmpge(index) | If_icmpgt(index) | If_icmple(index)
        | If_acmpeq(index) | If_acmpne(index) | Goto(index) | Ifnull(index) | Ifnonnull(index) => {
            *index = u16::try_from(target(usize::from(*index))?).ok()?;
            return Some(());
        }
        Goto_w(index) => {
            *index = i32::try_from(target(usize::try_from(*index).ok()?)?).ok()?;
            return Some(());
        }
        Tableswitch(switch) => switch.offsets.iter_mut().chain([&mut switch.default]).collect(),
        Lookupswitch(switch) => switch.pairs.values_mut().chain([&mut switch.default]).collect(),
        _ => return Some(()),
    };
    for offset in relative {
        *offset = target(from.checked_add_signed(*offset as isize)?)? as i32 - to as i32;
    }
    Some(())
}

/// Where the instruction at index `at` may jump to.
pub fn targets(instruction: &Instruction, at: usize) -> Vec<usize> {
    let mut targets = Vec::new();
    retarget(&mut instruction.clone(), at, at, |target| {
        targets.push(target);
        Some(target)
    });
    targets
}

/// How many operands a conditional jump takes.
pub fn compared(instruction: &Instruction) -> Option<usize> {
    use Instruction::*;
    match instruction {
        Ifeq(_) | Ifne(_) | Iflt(_) | Ifge(_) | Ifgt(_) | Ifle(_) | Ifnull(_) | Ifnonnull(_) => Some(1),
        _ => (If_icmpeq(0).code()..=If_acmpne(0).code()).contains(&instruction.code()).then_some(2),
    }
}

pub fn returns(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, Return | Ireturn | Lreturn | Freturn | Dreturn | Areturn)
}

fn constant<'p, 'c>(pool: &'p ConstantPool<'c>, instruction: &Instruction) -> Option<&'p Constant<'c>> {
    match *instruction {
        Instruction::Ldc(index) => pool.get(index.into()),
        Instruction::Ldc_w(index) | Instruction::Ldc2_w(index) => pool.get(index),
        _ => None,
    }
}

/// The string that an instruction loads.
pub fn literal(pool: &ConstantPool, instruction: &Instruction) -> Option<String> {
    let Constant::String(index) = constant(pool, instruction)? else { return None };
    text(pool, *index).ok()
}

/// The int, char or long that an instruction loads.
pub fn whole_number(pool: &ConstantPool, instruction: &Instruction) -> Option<i64> {
    use Instruction::*;
    let past = |zero: Instruction| Some(i64::from(instruction.code()) - i64::from(zero.code()));
    match (instruction, constant(pool, instruction)) {
        (Iconst_m1 | Iconst_0 | Iconst_1 | Iconst_2 | Iconst_3 | Iconst_4 | Iconst_5, _) => past(Iconst_0),
        (Lconst_0 | Lconst_1, _) => past(Lconst_0),
        (&Bipush(number), _) => Some(number.into()),
        (&Sipush(number), _) => Some(number.into()),
        (_, Some(&Constant::Integer(number))) => Some(number.into()),
        (_, Some(&Constant::Long(number))) => Some(number),
        _ => None,
    }
}

/// Any number that an instruction loads.
pub fn number(pool: &ConstantPool, instruction: &Instruction) -> Option<f64> {
    use Instruction::*;
    match (instruction, constant(pool, instruction)) {
        (Fconst_0 | Dconst_0, _) => Some(0.0),
        (Fconst_1 | Dconst_1, _) => Some(1.0),
        (Fconst_2, _) => Some(2.0),
        (_, Some(&Constant::Float(number))) => Some(number.into()),
        (_, Some(&Constant::Double(number))) => Some(number),
        _ => whole_number(pool, instruction).map(|number| number as f64),
    }
}

/// The values that have a `case` of their own.
pub fn cases(instruction: &Instruction) -> Vec<i64> {
    match instruction {
        Instruction::Tableswitch(switch) => {
            let cases = (i64::from(switch.low)..).zip(&switch.offsets);
            cases.filter(|(_, offset)| **offset != switch.default).map(|(case, _)| case).collect()
        }
        Instruction::Lookupswitch(switch) => switch.pairs.keys().map(|&case| case.into()).collect(),
        _ => Vec::new(),
    }
}

/// The first and last instruction of each loop, outer ones first.
pub fn loops(code: &[Instruction]) -> Vec<(usize, usize)> {
    let mut last_by_head = std::collections::BTreeMap::new();
    for (index, instruction) in code.iter().enumerate() {
        last_by_head
            .extend(targets(instruction, index).into_iter().filter(|&to| to <= index).map(|head| (head, index)));
    }
    let mut loops: Vec<(usize, usize)> = last_by_head.into_iter().collect();
    // javac lets an inner loop's exit jump straight to the outer head, so an outer loop can seem to end first.
    for outer in (0..loops.len()).rev() {
        let reach = loops[outer].1;
        loops[outer].1 =
            loops[outer..].iter().take_while(|(head, _)| *head <= reach).map(|(_, last)| *last).max().unwrap_or(reach);
    }
    loops
}

pub fn line_at(attributes: &[Attribute], index: usize) -> u32 {
    let tables = attributes.iter().flat_map(|attribute| match attribute {
        Attribute::LineNumberTable { line_numbers, .. } => line_numbers.as_slice(),
        _ => &[],
    });
    let before = tables.filter(|entry| usize::from(entry.start_pc) <= index);
    before.max_by_key(|entry| entry.start_pc).map_or(1, |entry| entry.line_number.into())
}

/// The byte at which each instruction starts. The class-file library counts in instructions, except in a few places.
pub fn byte_offsets(code: &[Instruction]) -> Result<Vec<u64>, Unreadable> {
    let mut bytes = Cursor::new(Vec::new());
    let offset_of = |instruction: &Instruction| {
        let offset = bytes.position();
        instruction.to_bytes(&mut bytes)?;
        Ok(offset)
    };
    code.iter().map(offset_of).collect()
}
