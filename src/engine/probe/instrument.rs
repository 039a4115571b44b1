//! Inserts the calls to java/Hooks.java that count steps, follow calls, guard them and show the race loop's variables.

use std::collections::{BTreeSet, HashMap};

use ristretto_classfile::attributes::{Attribute, ExceptionTableEntry, Instruction, StackFrame, VerificationType};
use ristretto_classfile::{ClassFile, ConstantPool, FieldAccessFlags};

use super::allowed::{Guard, Guards};
use super::{Detail, Method, PointId, Program, Setup, SpotKind, Unreadable, code, delays, spots};

/// The most that a hook puts on the operand stack.
const HOOK_OPERANDS: u16 = 3;
const OBJECT: &str = "Ljava/lang/Object;";
const INTEGER: &str = "Ljava/lang/Integer;";

/// `methods` yields this class's methods next.
pub fn add_hooks<'p>(
    class: &mut ClassFile<'static>,
    guards: Option<&Guards>,
    program: &'p Program,
    methods: &mut impl Iterator<Item = &'p Method>,
    setup: &'p Setup,
    cut: &'p BTreeSet<PointId>,
) -> Result<(), Unreadable> {
    // The probe may have to set a position that a record or other immutable object holds.
    for field in class.fields.iter_mut().filter(|field| !field.access_flags.contains(FieldAccessFlags::STATIC)) {
        field.access_flags.remove(FieldAccessFlags::FINAL);
    }
    let mut editor =
        Editor { pool: &mut class.constant_pool, hooks: HashMap::new(), code: Vec::new(), guards, program, setup, cut };
    let bodies = class
        .methods
        .iter_mut()
        .filter_map(|method| method.attributes.iter_mut().find(|a| matches!(a, Attribute::Code { .. })));
    bodies.zip(methods).try_for_each(|(body, method)| editor.rewrite(body, method))
}

struct Editor<'a> {
    pool: &'a mut ConstantPool<'static>,
    hooks: HashMap<(&'static str, String), u16>,
    /// The method being written.
    code: Vec<Instruction>,
    guards: Option<&'a Guards>,
    program: &'a Program,
    setup: &'a Setup,
    /// The delay loops.
    cut: &'a BTreeSet<PointId>,
}

/// Where each original instruction went.
#[derive(Default)]
struct Relocations {
    /// The start of the hooks before it, where jumps must land.
    label: Vec<usize>,
    itself: Vec<usize>,
}

fn broken() -> Unreadable {
    Unreadable("a method is too long, or jumps to nowhere".into())
}

fn short(index: Option<&usize>) -> Result<u16, Unreadable> {
    index.and_then(|&index| u16::try_from(index).ok()).ok_or_else(broken)
}

impl Editor<'_> {
    fn rewrite(&mut self, body: &mut Attribute, method: &Method) -> Result<(), Unreadable> {
        let Attribute::Code { max_stack, code, exception_table, attributes, .. } = body else { return Ok(()) };
        let old_offsets = code::byte_offsets(code)?;
        let cut = self.cut.range(method.point..self.program.end_of(method.point));
        delays::cut(code, cut.map(|&point| self.program.points[point].instructions));
        let catches_errors = |entry: &&ExceptionTableEntry| {
            let caught = self.pool.try_get_class(entry.catch_type).ok().and_then(|name| name.as_str());
            matches!(caught, Some("java/lang/Throwable" | "java/lang/Error"))
        };
        let catch_alls: Vec<usize> =
            exception_table.iter().filter(catches_errors).map(|entry| entry.handler_pc.into()).collect();
        let moves = self.copy_with_hooks(code, attributes, &old_offsets, &catch_alls, method)?;
        for (from, &to) in moves.itself.iter().enumerate() {
            code::retarget(&mut self.code[to], from, to, |target| moves.label.get(target).copied())
                .ok_or_else(broken)?;
        }
        let label = |index: u16| short(moves.label.get(usize::from(index)));
        for entry in exception_table.iter_mut() {
            entry.range_pc = label(entry.range_pc.start)?..label(entry.range_pc.end)?;
            entry.handler_pc = label(entry.handler_pc)?;
        }

        let new_offsets = code::byte_offsets(&self.code)?;
        let moved_byte = |offset: u16| {
            let index = old_offsets.binary_search(&offset.into()).ok()?;
            u16::try_from(new_offsets[moves.itself[index]]).ok()
        };
        let mut frames = Vec::new();
        let mut kept = Vec::new();
        for attribute in attributes.drain(..) {
            match attribute {
                Attribute::StackMapTable { frames: old, .. } => {
                    frames = moved_frames(old, &moves, moved_byte).ok_or_else(broken)?
                }
                Attribute::LineNumberTable { name_index, mut line_numbers } => {
                    for entry in &mut line_numbers {
                        entry.start_pc = label(entry.start_pc)?;
                    }
                    kept.push(Attribute::LineNumberTable { name_index, line_numbers });
                }
                _ => {}
            }
        }
        // No handler may cover a constructor's call to its superclass.
        if !method.is_constructor() {
            let handler_pc = short(Some(&self.code.len()))?;
            exception_table.push(ExceptionTableEntry { range_pc: 0..handler_pc, handler_pc, catch_type: 0 });
            let stack = vec![VerificationType::Object { cpool_index: self.pool.add_class("java/lang/Throwable")? }];
            frames.push((
                handler_pc,
                StackFrame::FullFrame { frame_type: 255, offset_delta: 0, locals: Vec::new(), stack },
            ));
            self.handler(method)?;
        }
        kept.push(Attribute::StackMapTable {
            name_index: self.pool.add_utf8("StackMapTable")?,
            frames: with_deltas(frames),
        });
        (*code, *attributes) = (std::mem::take(&mut self.code), kept);
        *max_stack = max_stack.saturating_add(HOOK_OPERANDS);
        Ok(())
    }

    fn copy_with_hooks(
        &mut self,
        code: &[Instruction],
        attributes: &[Attribute],
        offsets: &[u64],
        catch_alls: &[usize],
        method: &Method,
    ) -> Result<Relocations, Unreadable> {
        use Instruction::*;
        let program = self.program;
        self.numbered_hook(method.point, if method.name == "<clinit>" { "initialise" } else { "enter" }, "(I)V")?;
        if method.descriptor == "(II)I" {
            let first = u8::from(!method.is_static);
            self.code.extend([Iload(first), Iload(first + 1)]);
            self.numbered_hook(method.point, "limits", "(III)V")?;
        }
        self.tick_if(method.point, attributes, 0)?;

        let mut loops = (method.point + 1..program.end_of(method.point)).peekable();
        let mut sites = method.sites.clone().peekable();
        let mut spots = method.spots.clone().filter(|_| self.setup.detail == Detail::Trace).peekable();
        let mut unconstructed = 0_usize;
        let mut moves = Relocations::default();
        for (index, instruction) in code.iter().enumerate() {
            moves.label.push(self.code.len());
            if catch_alls.contains(&index) {
                self.code.push(Dup);
                self.hook("caught", "(Ljava/lang/Throwable;)V")?;
            }
            if let Some(point) = loops.next_if(|&point| program.points[point].instructions.0 == index) {
                self.numbered_hook(point, "loop", "(I)V")?;
                self.tick_if(point, attributes, offsets[index])?;
            }
            while let Some(spot) = spots.next_if(|&spot| program.spots[spot].instruction == index) {
                let is_a_store = program.spots[spot].kind == SpotKind::Store;
                let copy = spots::copy_of_stored(instruction, self.pool).filter(|_| is_a_store);
                let descriptor = if copy.is_some() { "(DI)V" } else { "(I)V" };
                self.code.extend(copy.into_iter().flatten());
                self.numbered_hook(spot, "pass", descriptor)?;
            }
            if let Some(site) = sites.next_if(|&site| program.sites[site].instruction == index) {
                self.numbered_hook(site, "site", "(I)V")?;
            }
            if code::returns(instruction) {
                self.numbered_hook(method.point, "leave", "(I)V")?;
            }
            moves.itself.push(self.push_guarded(instruction)?);
            match *instruction {
                New(_) => unconstructed += 1,
                Invokespecial(callee)
                    if code::callee(self.pool, callee).is_some_and(|callee| callee.name == "<init>") =>
                {
                    if unconstructed == 0 && method.is_constructor() {
                        self.code.push(Aload_0);
                        self.hook("born", "(Ljava/lang/Object;)V")?;
                    }
                    unconstructed = unconstructed.saturating_sub(1);
                }
                _ => {}
            }
        }
        Ok(moves)
    }

    /// Returns where the instruction itself went. One that is refused stays for the verifier, but is never reached.
    fn push_guarded(&mut self, instruction: &Instruction) -> Result<usize, Unreadable> {
        use Instruction::*;
        let guard = self.guards.and_then(|guards| guards.get(&code::constant_of(instruction)?));
        match guard {
            Some((Guard::Refuse, member)) => {
                self.code.push(Ldc_w(self.pool.add_string(member.title())?));
                self.hook("refuse", "(Ljava/lang/String;)V")?;
            }
            Some((Guard::FileName { beneath }, _)) => {
                let copies: [&[Instruction]; 3] = [&[Dup], &[Dup2, Pop], &[Dup2_x1, Pop2, Dup_x2]];
                self.code.extend_from_slice(copies.get(*beneath).ok_or_else(broken)?);
                self.hook("file", "(Ljava/lang/Object;)V")?;
            }
            _ => {}
        }
        let itself = self.code.len();
        self.code.push(instruction.clone());
        if let Some((Guard::Made, _)) = guard {
            self.code.push(Dup);
            self.hook("file", "(Ljava/lang/Object;)V")?;
        }
        Ok(itself)
    }

    /// At the head of the race loop, lends the probe the locals that are in scope there.
    fn tick_if(&mut self, point: PointId, attributes: &[Attribute], offset: u64) -> Result<(), Unreadable> {
        use Instruction::*;
        if self.setup.tick != Some(point) {
            return Ok(());
        }
        let locals = attributes.iter().flat_map(|attribute| match attribute {
            Attribute::LocalVariableTable { variables, .. } => variables.as_slice(),
            _ => &[],
        });
        let mut numbers = Vec::new();
        for local in locals
            .filter(|local| offset.checked_sub(local.start_pc.into()).is_some_and(|into| into < local.length.into()))
        {
            let descriptor = code::text(self.pool, local.descriptor_index)?;
            let name = Ldc_w(self.pool.add_string(code::text(self.pool, local.name_index)?)?);
            let slot = local.index;
            let (load, passed_as, take) = match descriptor.as_str() {
                "I" | "S" | "B" => (Iload_w(slot), "I", Some(("takeInt", "I", Istore_w(slot)))),
                "J" => (Lload_w(slot), "J", Some(("takeLong", "J", Lstore_w(slot)))),
                "F" => (Fload_w(slot), "F", Some(("takeFloat", "F", Fstore_w(slot)))),
                "D" => (Dload_w(slot), "D", Some(("takeDouble", "D", Dstore_w(slot)))),
                INTEGER => (Aload_w(slot), OBJECT, Some(("takeInteger", INTEGER, Astore_w(slot)))),
                other if other.starts_with(['L', '[']) => (Aload_w(slot), OBJECT, None),
                _ => continue,
            };
            self.code.extend([name.clone(), load]);
            self.hook("offer", &format!("(Ljava/lang/String;{passed_as})V"))?;
            numbers.extend(take.map(|take| (name, take)));
        }
        self.hook("tick", "()V")?;
        for (name, (take, result, store)) in numbers {
            self.code.push(name);
            self.hook(take, &format!("(Ljava/lang/String;){result}"))?;
            self.code.push(store);
        }
        Ok(())
    }

    /// Tells the probe of anything thrown, and returns a neutral value if the probe does not throw it on.
    fn handler(&mut self, method: &Method) -> Result<(), Unreadable> {
        use Instruction::*;
        self.numbered_hook(method.point, "unwind", "(Ljava/lang/Throwable;I)V")?;
        match method.descriptor.rsplit(')').next() {
            Some("V") => self.code.push(Return),
            Some("J") => self.code.extend([Lconst_0, Lreturn]),
            Some("F") => self.code.extend([Fconst_0, Freturn]),
            Some("D") => self.code.extend([Dconst_0, Dreturn]),
            Some("I" | "S" | "B" | "C" | "Z") => {
                self.hook("result", "()I")?;
                self.code.push(Ireturn);
            }
            _ => self.code.extend([Aconst_null, Areturn]),
        }
        Ok(())
    }

    fn numbered_hook(&mut self, number: usize, name: &'static str, descriptor: &'static str) -> Result<(), Unreadable> {
        self.code.push(Instruction::Sipush(i16::try_from(number).map_err(|_| broken())?));
        self.hook(name, descriptor)
    }

    fn hook(&mut self, name: &'static str, descriptor: &str) -> Result<(), Unreadable> {
        let key = (name, descriptor.to_owned());
        if !self.hooks.contains_key(&key) {
            let class = self.pool.add_class("racecheck/Hooks")?;
            self.hooks.insert(key.clone(), self.pool.add_method_ref(class, name, descriptor)?);
        }
        self.code.push(Instruction::Invokestatic(self.hooks[&key]));
        Ok(())
    }
}

/// The verifier's frames, each with the index of its instruction in the new code.
fn moved_frames(
    frames: Vec<StackFrame>,
    moves: &Relocations,
    moved_byte: impl Fn(u16) -> Option<u16>,
) -> Option<Vec<(u16, StackFrame)>> {
    use StackFrame::*;
    let mut next = 0;
    let place = |mut frame: StackFrame| {
        let index = next + usize::from(frame.offset_delta());
        next = index + 1;
        let types: Vec<&mut VerificationType> = match &mut frame {
            SameLocals1StackItemFrame { stack: types, .. }
            | SameLocals1StackItemFrameExtended { stack: types, .. }
            | AppendFrame { locals: types, .. } => types.iter_mut().collect(),
            FullFrame { locals, stack, .. } => locals.iter_mut().chain(stack).collect(),
            _ => Vec::new(),
        };
        for each in types {
            if let VerificationType::Uninitialized { offset } = each {
                *offset = moved_byte(*offset)?;
            }
        }
        Some((short(moves.label.get(index)).ok()?, frame))
    };
    frames.into_iter().map(place).collect()
}

/// Uses the long forms throughout, since the short ones may no longer reach.
fn with_deltas(frames: Vec<(u16, StackFrame)>) -> Vec<StackFrame> {
    use StackFrame::*;
    let mut next = 0;
    let with_delta = |(index, frame): (u16, StackFrame)| {
        let offset_delta = index.saturating_sub(next);
        next = index.saturating_add(1);
        match frame {
            SameFrame { .. } | SameFrameExtended { .. } => SameFrameExtended { frame_type: 251, offset_delta },
            SameLocals1StackItemFrame { stack, .. } | SameLocals1StackItemFrameExtended { stack, .. } => {
                SameLocals1StackItemFrameExtended { frame_type: 247, offset_delta, stack }
            }
            ChopFrame { frame_type, .. } => ChopFrame { frame_type, offset_delta },
            AppendFrame { frame_type, locals, .. } => AppendFrame { frame_type, offset_delta, locals },
            FullFrame { frame_type, locals, stack, .. } => FullFrame { frame_type, offset_delta, locals, stack },
        }
    };
    frames.into_iter().map(with_delta).collect()
}
