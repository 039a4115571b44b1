//! The tests, branches and assignments of a method, which a traced run reports as it passes them.

use std::collections::BTreeSet;

use ristretto_classfile::attributes::Instruction;
use ristretto_classfile::{Constant, ConstantPool};

use super::code;
use crate::core::Place;

#[derive(Debug)]
pub struct CodeSpot {
    pub kind: SpotKind,
    pub place: Place,
    pub(super) instruction: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpotKind {
    /// Where a test may lead.
    Branch,
    /// A comparison.
    Test,
    Switch,
    /// A number is assigned or returned.
    Store,
}

/// A run passes a spot.
#[derive(Debug, Clone, Copy)]
pub struct Passage {
    /// Its index in the program's.
    pub spot: usize,
    /// What was stored.
    pub value: Option<f64>,
    /// How many ticks had begun, how many dice had been rolled, and how much had been printed.
    pub ticks: usize,
    pub dice: usize,
    pub offset: usize,
}

/// In the order in which they are passed.
pub fn find(code: &[Instruction], pool: &ConstantPool, place: impl Fn(usize) -> Place) -> Vec<CodeSpot> {
    let test = |instruction: &Instruction| match instruction {
        Instruction::Tableswitch(_) | Instruction::Lookupswitch(_) => Some(SpotKind::Switch),
        _ => code::compared(instruction).map(|_| SpotKind::Test),
    };
    let mut branches = BTreeSet::new();
    for (index, instruction) in code.iter().enumerate().filter(|(_, instruction)| test(instruction).is_some()) {
        branches.extend(code::targets(instruction, index));
        branches.extend(code::compared(instruction).map(|_| index + 1));
    }
    let mut spots = Vec::new();
    for (index, instruction) in code.iter().enumerate() {
        let kinds = [
            branches.contains(&index).then_some(SpotKind::Branch),
            test(instruction),
            copy_of_stored(instruction, pool).map(|_| SpotKind::Store),
        ];
        spots.extend(kinds.into_iter().flatten().map(|kind| CodeSpot {
            kind,
            place: place(index),
            instruction: index,
        }));
    }
    spots
}

/// The code that puts the number which `instruction` is about to store on the stack once more, as a double.
pub fn copy_of_stored(instruction: &Instruction, pool: &ConstantPool) -> Option<Vec<Instruction>> {
    use Instruction::*;
    let descriptor = match *instruction {
        Iinc(slot, by) => return Some(vec![Iload(slot), Sipush(by.into()), Iadd, I2d]),
        Iinc_w(slot, by) => return Some(vec![Iload_w(slot), Sipush(by), Iadd, I2d]),
        Istore(_) | Istore_0 | Istore_1 | Istore_2 | Istore_3 | Iastore | Ireturn => "I".to_owned(),
        Lstore(_) | Lstore_0 | Lstore_1 | Lstore_2 | Lstore_3 | Lastore | Lreturn => "J".to_owned(),
        Dstore(_) | Dstore_0 | Dstore_1 | Dstore_2 | Dstore_3 | Dastore | Dreturn => "D".to_owned(),
        Putfield(field) | Putstatic(field) => {
            let Constant::FieldRef { name_and_type_index, .. } = pool.get(field)? else { return None };
            code::text(pool, *pool.try_get_name_and_type(*name_and_type_index).ok()?.1).ok()?
        }
        _ => return None,
    };
    match descriptor.as_str() {
        "I" | "S" | "B" | "Z" => Some(vec![Dup, I2d]),
        "J" => Some(vec![Dup2, L2d]),
        "D" => Some(vec![Dup2]),
        _ => None,
    }
}
