//! Reads from a loop's bytecode whether it only counts, and whether it plainly comes to an end.

use ristretto_classfile::ConstantPool;
use ristretto_classfile::attributes::Instruction::{self, *};

use super::code;

/// Beyond this, nobody has waited for the end.
const FARTHEST: f64 = 1e12;
/// How far an int, a long, a float and a double can count, in the order of their opcodes.
const REACH: [f64; 4] = [i32::MAX as f64, FARTHEST, (1 << 24) as f64, FARTHEST];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoopEnd {
    /// No exit depends on what it changes: it spins, or waits for another thread.
    Waits,
    Changes,
    CountsToABound,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Variable {
    Local(u16),
    Field(u16),
}

#[derive(Debug, Clone, Copy)]
enum Operand {
    /// The same in every round.
    Fixed(Option<f64>),
    /// A variable that the loop changes, plus `step`.
    Counter {
        variable: Variable,
        step: f64,
        reach: f64,
    },
    Changing,
}

/// A conditional jump, and what it compares.
struct ExitTest {
    at: usize,
    sides: [Operand; 2],
}

struct LoopReader<'a> {
    code: &'a [Instruction],
    head: usize,
    last: usize,
    /// Whether a call may give another result each time, and whether one may change fields.
    calls_vary: bool,
    fields_vary: bool,
    stores: Vec<(usize, Variable, Operand)>,
    tests: Vec<ExitTest>,
}

/// Of a loop whose calls only pass the time.
pub fn loop_end(code: &[Instruction], pool: &ConstantPool, range: (usize, usize)) -> LoopEnd {
    read(code, pool, range, false)
}

pub fn ends_despite_its_calls(code: &[Instruction], pool: &ConstantPool, range: (usize, usize)) -> bool {
    read(code, pool, range, true) == LoopEnd::CountsToABound
}

fn read(code: &[Instruction], pool: &ConstantPool, (head, last): (usize, usize), calls_vary: bool) -> LoopEnd {
    let mut callees =
        code.iter().take(last + 1).skip(head).filter_map(code::called).filter_map(|index| code::callee(pool, index));
    let fields_vary = callees.any(|callee| !callee.owner.starts_with("java/"));
    let mut reading = LoopReader { code, head, last, calls_vary, fields_vary, stores: Vec::new(), tests: Vec::new() };
    reading.follow(pool);
    let loop_end = |test: &ExitTest| {
        let jumps_to_stay = reading.jumps_to_stay(test.at)?;
        Some(match test.sides {
            [Operand::Fixed(_), Operand::Fixed(_)] => LoopEnd::Waits,
            _ if reading.counts(test, jumps_to_stay, pool) == Some(true) => LoopEnd::CountsToABound,
            _ => LoopEnd::Changes,
        })
    };
    reading.tests.iter().filter_map(loop_end).max().unwrap_or(LoopEnd::Waits)
}

fn stored(instruction: &Instruction) -> Option<Variable> {
    match *instruction {
        Putstatic(field) | Putfield(field) => Some(Variable::Field(field)),
        Iinc(slot, _) => Some(Variable::Local(slot.into())),
        Iinc_w(slot, _) => Some(Variable::Local(slot)),
        _ => local(instruction, Istore(0).code(), Istore_0.code()),
    }
}

fn loaded(instruction: &Instruction) -> Option<Variable> {
    match *instruction {
        Getstatic(field) | Getfield(field) => Some(Variable::Field(field)),
        _ => local(instruction, Iload(0).code(), Iload_0.code()),
    }
}

/// Loads and stores each have five opcodes that name a slot, and twenty for the first four slots.
fn local(instruction: &Instruction, named: u8, short: u8) -> Option<Variable> {
    let slot = match *instruction {
        Iload(slot) | Lload(slot) | Fload(slot) | Dload(slot) | Aload(slot) | Istore(slot) | Lstore(slot)
        | Fstore(slot) | Dstore(slot) | Astore(slot) => {
            (named..named + 5).contains(&instruction.code()).then_some(slot)
        }
        _ => instruction.code().checked_sub(short).filter(|&offset| offset < 20).map(|offset| offset % 4),
    };
    slot.map(|slot| Variable::Local(slot.into()))
}

fn combined(instruction: &Instruction, left: Operand, right: Operand) -> Operand {
    let (adds, subtracts) =
        (matches!(instruction, Iadd | Ladd | Fadd | Dadd), matches!(instruction, Isub | Lsub | Fsub | Dsub));
    let moved = |variable, step| Operand::Counter { variable, step, reach: REACH[usize::from(instruction.code() % 4)] };
    match (left, right) {
        (Operand::Fixed(_), Operand::Fixed(_)) => Operand::Fixed(None),
        (Operand::Counter { variable, step, .. }, Operand::Fixed(Some(by))) if subtracts => moved(variable, step - by),
        (Operand::Counter { variable, step, .. }, Operand::Fixed(Some(by)))
        | (Operand::Fixed(Some(by)), Operand::Counter { variable, step, .. })
            if adds =>
        {
            moved(variable, step + by)
        }
        _ => Operand::Changing,
    }
}

impl LoopReader<'_> {
    /// Goes through the loop once, with descriptions of values on the operand stack.
    fn follow(&mut self, pool: &ConstantPool) {
        let body = &self.code[self.head..=self.last];
        let changed: Vec<Variable> = body.iter().filter_map(stored).collect();
        let mut stack: Vec<Operand> = Vec::new();
        for (at, instruction) in (self.head..).zip(body) {
            let mut pop = || stack.pop().unwrap_or(Operand::Changing);
            let counter = |variable, step| Operand::Counter { variable, step, reach: REACH[0] };
            let results = match (instruction, loaded(instruction), stored(instruction)) {
                // Twice, for whatever it is compared with is then unknown too.
                _ if self.varies(instruction) => vec![Operand::Changing; 2],
                (_, Some(variable), _) => {
                    if matches!(instruction, Getfield(_)) {
                        pop();
                    }
                    vec![if changed.contains(&variable) { counter(variable, 0.0) } else { Operand::Fixed(None) }]
                }
                (_, _, Some(variable)) => {
                    let value = match *instruction {
                        Iinc(_, step) => counter(variable, step.into()),
                        Iinc_w(_, step) => counter(variable, step.into()),
                        _ => pop(),
                    };
                    self.stores.push((at, variable, value));
                    Vec::new()
                }
                (Dup | Dup2 | Dup_x1 | Dup2_x1, ..) => vec![pop(); 2],
                // The two sides stay for the jump that follows.
                (I2l | I2f | I2d | L2f | L2d | F2d | Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg, ..) => Vec::new(),
                _ if let Some(number) = code::number(pool, instruction) => vec![Operand::Fixed(Some(number))],
                _ if let Some(operands) = code::compared(instruction) => {
                    let follows_comparison =
                        at > 0 && matches!(self.code[at - 1], Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg);
                    let right = if operands == 2 || follows_comparison { pop() } else { Operand::Fixed(Some(0.0)) };
                    self.tests.push(ExitTest { at, sides: [pop(), right] });
                    Vec::new()
                }
                _ => (0..operands(instruction, pool))
                    .map(|_| pop())
                    .reduce(|right, left| combined(instruction, left, right))
                    .map(|value| if operands(instruction, pool) == 1 { combined(&Nop, value, value) } else { value })
                    .into_iter()
                    .collect(),
            };
            stack.extend(results);
        }
    }

    fn varies(&self, instruction: &Instruction) -> bool {
        let is_call = code::called(instruction).is_some() || matches!(instruction, Invokedynamic(_));
        self.calls_vary && is_call || self.fields_vary && matches!(instruction, Getstatic(_) | Getfield(_))
    }

    /// `None` if both ways of the test stay in the loop.
    fn jumps_to_stay(&self, at: usize) -> Option<bool> {
        let outside = |index: usize| !(self.head..=self.last).contains(&index);
        let leaves = |index: usize| match self.code.get(index) {
            Some(&Goto(target)) if !outside(index) => outside(target.into()),
            instruction => outside(index) || instruction.is_some_and(code::returns),
        };
        let jump_leaves = code::targets(&self.code[at], at).into_iter().any(leaves);
        (jump_leaves || leaves(at + 1)).then_some(!jump_leaves)
    }

    /// Whether every round takes one side of the test a step towards the other, which it can reach.
    fn counts(&self, test: &ExitTest, jumps_to_stay: bool, pool: &ConstantPool) -> Option<bool> {
        let (variable, bound, side) = match test.sides {
            [Operand::Counter { variable, .. }, Operand::Fixed(bound)] => (variable, bound, 1.0),
            [Operand::Fixed(bound), Operand::Counter { variable, .. }] => (variable, bound, -1.0),
            _ => return None,
        };
        let stores: Vec<_> = self.stores.iter().filter(|(_, stored, _)| *stored == variable).collect();
        let [&(stepped_at, _, Operand::Counter { variable: from, step, reach })] = stores[..] else { return None };
        // Whether it goes on while the left side is below, at and above the right.
        let goes_on = match self.code[test.at] {
            Ifeq(_) | If_icmpeq(_) => [false, true, false],
            Ifne(_) | If_icmpne(_) => [true, false, true],
            Iflt(_) | If_icmplt(_) => [true, false, false],
            Ifge(_) | If_icmpge(_) => [false, true, true],
            Ifgt(_) | If_icmpgt(_) => [false, false, true],
            Ifle(_) | If_icmple(_) => [true, true, false],
            _ => return None,
        }
        .map(|jumps| jumps == jumps_to_stay);
        let stops = !goes_on[if step * side > 0.0 { 2 } else { 0 }] || {
            let rounds = (bound? - self.start(variable, pool)?) / step;
            !goes_on[1] && rounds > 0.0 && rounds.fract() == 0.0 && step.fract() == 0.0
        };
        let farthest = bound.unwrap_or(0.0).abs() + step.abs() - f64::from(u8::from(!goes_on[1]));
        let always = self.is_always_run(stepped_at) && self.is_always_run(test.at);
        Some(from == variable && step != 0.0 && stops && farthest <= reach && always)
    }

    /// The number that the variable is given just before the loop.
    fn start(&self, variable: Variable, pool: &ConstantPool) -> Option<f64> {
        let [.., number, store] = &self.code[..self.head] else { return None };
        code::number(pool, number).filter(|_| stored(store) == Some(variable))
    }

    fn is_always_run(&self, at: usize) -> bool {
        let skips = |target: usize| target == self.head || (at + 1..=self.last).contains(&target);
        !(self.head..at).any(|before| code::targets(&self.code[before], before).into_iter().any(skips))
    }
}

/// How many values an instruction makes one of. 0 for those that give nothing.
fn operands(instruction: &Instruction, pool: &ConstantPool) -> usize {
    match *instruction {
        Ineg | Lneg | Fneg | Dneg | L2i | F2i | F2l | D2i | D2l | D2f | I2b | I2c | I2s | Arraylength => 1,
        Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => 2,
        _ if (Iadd.code()..=Lxor.code()).contains(&instruction.code()) => 2,
        Invokestatic(method) | Invokevirtual(method) => code::callee(pool, method).map_or(0, |callee| {
            let numbers = callee.descriptor.find(')').unwrap_or(1).saturating_sub(1);
            numbers + usize::from(matches!(instruction, Invokevirtual(_)))
        }),
        _ => 0,
    }
}
