//! A compiled submission, and the map of its methods, loops and calls.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use indexmap::IndexSet;
use ristretto_classfile::attributes::{Attribute, Instruction};
use ristretto_classfile::{ClassFile, MethodAccessFlags};

use super::allowed::{self, Guards};
use super::code::{self, Callee};
use super::delays::Idle;
use super::statics::{self, Statics};
use super::wire::WireWriter;
use super::{
    CodeSpot, Detail, Fault, Power, PowerUse, Setup, counting, instrument, powers, redirect, sharing, spots, stand_ins,
};
use crate::core::Place;
use crate::engine::java::ClassBytes;
use crate::engine::submission::{Provided, Submission};

/// A method's entry or a loop's head. The loops inside a point are numbered right after it.
pub type PointId = usize;
/// A call.
pub type SiteId = usize;

/// The classes cannot be rewritten, for instance because a method would grow too long.
#[derive(Debug)]
pub struct Unreadable(pub String);

impl From<ristretto_classfile::Error> for Unreadable {
    fn from(error: ristretto_classfile::Error) -> Self {
        Unreadable(error.to_string())
    }
}

#[derive(Debug)]
pub struct Program {
    /// With its package.
    pub race_class: String,
    pub methods: Vec<Method>,
    pub points: Vec<Point>,
    pub sites: Vec<Site>,
    pub spots: Vec<CodeSpot>,
    /// The data files on its class path and in its working folder, each with its name there.
    pub resources: Vec<(String, Vec<u8>)>,
    pub powers: Vec<PowerUse>,
    /// The first thing that a guard refused it, in any run.
    pub refused: OnceLock<String>,
    /// It asks for something that differs between processes or machines, and that the probe does not control.
    pub reads_surroundings: bool,
    /// Whether it can read a clock that the probe does not control.
    pub reads_real_clock: bool,
    /// Its string literals, in the order of the code, each once.
    pub texts: Vec<String>,
    /// The same for the ints, chars and longs that it loads or switches on.
    pub numbers: Vec<i64>,
    /// Whether it ever divides whole numbers, which drops the fraction.
    pub divides_whole_numbers: bool,
    /// The names of its own source files, if it also has provided code.
    own_files: Option<BTreeSet<String>>,
    /// Whether it can hand work to the JDK's shared pool of threads.
    uses_pools: bool,
    /// Whether it may share a JVM with the programs before and after it.
    pub leaves_no_trace: bool,
    pub(super) statics: Statics,
    pub(super) may_write_files: bool,
    classes: Vec<(ClassFile<'static>, Guards)>,
}

#[derive(Debug)]
pub struct Method {
    pub point: PointId,
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    /// Made by the compiler, such as a lambda's body.
    pub synthetic: bool,
    pub writes_fields: bool,
    /// Whether the program's code calls it anywhere.
    pub called: bool,
    pub(super) sites: std::ops::Range<SiteId>,
    pub(super) spots: std::ops::Range<usize>,
}

#[derive(Debug)]
pub struct Point {
    pub parent: Option<PointId>,
    pub place: Place,
    method: usize,
    pub(super) instructions: (usize, usize),
    pub(super) idle: Option<Idle>,
    /// Whether it is a loop that ends by its counter, whatever the methods that it calls do.
    pub counted: bool,
}

#[derive(Debug)]
pub struct Site {
    /// The innermost point around it.
    pub point: PointId,
    pub place: Place,
    pub(super) instruction: usize,
}

impl Method {
    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    pub fn takes_nothing(&self) -> bool {
        self.descriptor.starts_with("()")
    }

    pub fn returns_nothing(&self) -> bool {
        self.descriptor.ends_with(")V")
    }

    /// Whether the student named it.
    pub fn is_named(&self) -> bool {
        !self.synthetic && !self.name.starts_with('<')
    }
}

impl Program {
    /// `race_class` is a name without its package.
    pub fn read(classes: &[ClassBytes], race_class: &str) -> Result<Program, Unreadable> {
        let is_race = |class: &&ClassBytes| class.name.rsplit(['.', '$']).next() == Some(race_class);
        let mut program = Program {
            race_class: classes
                .iter()
                .find(is_race)
                .or(classes.first())
                .map(|class| class.name.clone())
                .unwrap_or_default(),
            methods: Vec::new(),
            points: Vec::new(),
            sites: Vec::new(),
            spots: Vec::new(),
            resources: Vec::new(),
            powers: Vec::new(),
            refused: OnceLock::new(),
            reads_real_clock: false,
            texts: Vec::new(),
            numbers: Vec::new(),
            reads_surroundings: false,
            divides_whole_numbers: false,
            own_files: None,
            uses_pools: false,
            leaves_no_trace: false,
            statics: Statics::Scattered,
            may_write_files: false,
            classes: Vec::new(),
        };
        let mut callees: Vec<Callee> = Vec::new();
        let classes = classes.iter().map(|class| ClassFile::from_bytes(&class.bytes)).collect::<Result<Vec<_>, _>>()?;
        program.statics = Statics::of(&classes);
        for (guards, class) in allowed::guards(&classes).into_iter().zip(classes) {
            callees.extend(code::callees(&class.constant_pool).into_iter().map(|(_, callee)| callee));
            program.add(&class, &guards)?;
            program.classes.push((class, guards));
        }
        if program.sites.len().max(program.points.len()) > i16::MAX as usize {
            return Err(Unreadable(format!("it has more than {} calls or loops", i16::MAX)));
        }
        for method in &mut program.methods {
            method.called =
                callees.iter().any(|callee| callee.name == method.name && callee.descriptor == method.descriptor);
        }
        program.reads_real_clock |= callees.iter().any(stand_ins::reads_real_clock);
        program.uses_pools = callees.iter().any(|Callee { owner, name, .. }| {
            owner.contains("ForkJoin") || name.ends_with("Async") || name.starts_with("parallel") || name == "fork"
        });
        let is_guarded = program.classes.iter().any(|(_, guards)| !guards.is_empty());
        program.may_write_files = is_guarded && callees.iter().any(allowed::may_write);
        program.leaves_no_trace = callees.iter().all(sharing::leaves_no_trace)
            && !(program.uses_pools || program.reads_surroundings)
            && !is_guarded
            && program.methods.iter().all(|method| method.name != "finalize");
        program.texts = IndexSet::<String>::from_iter(program.texts).into_iter().collect();
        program.numbers = IndexSet::<i64>::from_iter(program.numbers).into_iter().collect();
        Ok(program)
    }

    /// Gives it its data files, and tells it which of its code is provided.
    pub fn of(mut self, submission: &Submission, provided: &Provided) -> Program {
        self.resources.clone_from(&submission.resources);
        self.resources.extend(provided.data().map(|(name, bytes)| (name.clone(), bytes.clone())));
        self.leaves_no_trace &= self.resources.is_empty();
        let copies = provided.copies();
        let own = submission.files.iter().map(|file| file.name.clone()).filter(|name| !copies.contains(name));
        self.own_files = (!provided.is_empty()).then(|| own.collect());
        let is_needed = |used: &PowerUse| used.power == Power::Files && !self.resources.is_empty();
        let powers = std::mem::take(&mut self.powers).into_iter().filter(|used| !is_needed(used));
        self.powers = powers
            .filter(|used| used.place.as_ref().map_or(provided.classes.is_empty(), |place| self.owns(place)))
            .collect();
        self
    }

    /// Whether the student wrote it.
    pub fn owns(&self, place: &Place) -> bool {
        self.own_files.as_ref().is_none_or(|own| own.contains(&place.file))
    }

    /// The method that a point is, or is in.
    pub fn method(&self, point: PointId) -> &Method {
        &self.methods[self.points[point].method]
    }

    /// The methods on a stack, outermost first.
    pub fn methods_on<'a>(&'a self, stack: &'a [SiteId]) -> impl DoubleEndedIterator<Item = PointId> + 'a {
        stack.iter().map(|&site| self.method(self.sites[site].point).point)
    }

    /// The methods and loops around the calls on a stack, outermost first.
    pub fn points_on(&self, stack: &[SiteId]) -> Vec<PointId> {
        let around =
            |&site: &SiteId| std::iter::successors(Some(self.sites[site].point), |&point| self.points[point].parent);
        let mut points: Vec<PointId> = stack.iter().rev().flat_map(around).collect();
        points.reverse();
        points
    }

    /// The methods that were running when `fault` struck, outermost first.
    pub fn methods_at(&self, fault: &Fault) -> Vec<PointId> {
        self.methods_on(&fault.stack).chain(fault.point.map(|point| self.method(point).point)).collect()
    }

    /// Whether these calls are inside loops, and each of those ends by its counter.
    pub fn ends_by_counting(&self, stack: &[SiteId]) -> bool {
        let points = self.points_on(stack).into_iter().map(|point| &self.points[point]);
        let mut loops = points.filter(|point| point.parent.is_some()).peekable();
        loops.peek().is_some() && loops.all(|point| point.counted)
    }

    pub fn place_of(&self, stack: &[SiteId]) -> Option<Place> {
        stack.iter().rev().map(|&site| &self.sites[site].place).find(|place| self.owns(place)).cloned()
    }

    /// The first point that is not inside `point`.
    pub(super) fn end_of(&self, point: PointId) -> PointId {
        (point + 1..self.points.len())
            .find(|&later| self.points[later].parent.is_none_or(|parent| parent < point))
            .unwrap_or(self.points.len())
    }

    fn add(&mut self, class: &ClassFile, guards: &Guards) -> Result<(), Unreadable> {
        let pool = &class.constant_pool;
        let class_name = class.class_name()?.to_rust_string().replace('/', ".");
        let file = class.attributes.iter().find_map(|attribute| match attribute {
            Attribute::SourceFile { source_file_index, .. } => code::text(pool, *source_file_index).ok(),
            _ => None,
        });
        let file = file.unwrap_or_default();
        self.reads_real_clock |= stand_ins::DATES.contains(&redirect::superclass(class).as_str());
        self.powers.extend(powers::used_by(class, guards, &file));
        for method in &class.methods {
            let Some(Attribute::Code { code, attributes, .. }) =
                method.attributes.iter().find(|a| matches!(a, Attribute::Code { .. }))
            else {
                continue;
            };
            let place = |index: usize| Place { file: file.clone(), line: code::line_at(attributes, index) };
            let (entry, first_site) = (self.points.len(), self.sites.len());
            let innermost = |points: &[Point], index: usize| {
                (entry..points.len())
                    .rfind(|&point| (points[point].instructions.0..=points[point].instructions.1).contains(&index))
            };
            for instructions in [(0, code.len())].into_iter().chain(code::loops(code)) {
                let parent = innermost(&self.points, instructions.0);
                self.points.push(Point {
                    parent,
                    place: place(instructions.0),
                    method: self.methods.len(),
                    instructions,
                    idle: parent.and_then(|_| Idle::of(code, pool, instructions)),
                    counted: parent.is_some() && counting::ends_despite_its_calls(code, pool, instructions),
                });
            }
            let first_spot = self.spots.len();
            self.spots.extend(spots::find(code, pool, place));
            let mut hashed = false;
            for (index, instruction) in code.iter().enumerate() {
                let callee = code::called(instruction).and_then(|index| code::callee(pool, index));
                self.divides_whole_numbers |= matches!(instruction, Instruction::Idiv | Instruction::Ldiv);
                self.texts.extend(code::literal(pool, instruction));
                self.numbers.extend(code::whole_number(pool, instruction));
                // A switch on strings begins with one on their hashes.
                self.numbers.extend(code::cases(instruction).into_iter().filter(|_| !hashed));
                hashed = callee.as_ref().is_some_and(|callee| callee.name == "hashCode");
                self.reads_surroundings |=
                    callee.as_ref().is_some_and(|callee| tells_of_surroundings(&callee.owner, &callee.name));
                // Building a string neither draws nor prints, and is most of what a drawing loop does.
                if callee.is_some_and(|callee| !callee.owner.starts_with("java/lang/String")) {
                    let point = innermost(&self.points, index).unwrap_or(entry);
                    self.sites.push(Site { point, place: place(index), instruction: index });
                }
            }
            self.methods.push(Method {
                point: entry,
                class: class_name.clone(),
                name: code::text(pool, method.name_index)?,
                descriptor: code::text(pool, method.descriptor_index)?,
                is_static: method.access_flags.contains(MethodAccessFlags::STATIC),
                synthetic: method.access_flags.contains(MethodAccessFlags::SYNTHETIC),
                writes_fields: code
                    .iter()
                    .any(|each| matches!(each, Instruction::Putfield(_) | Instruction::Putstatic(_))),
                called: false,
                sites: first_site..self.sites.len(),
                spots: first_spot..self.spots.len(),
            });
        }
        Ok(())
    }

    /// The classes with their hooks in place, and their names. `cut` are delays.
    pub(super) fn rewrite(
        &self,
        setup: &Setup,
        cut: &BTreeSet<PointId>,
        is_confined: bool,
    ) -> Result<Vec<(String, Vec<u8>)>, Unreadable> {
        let mut methods = self.methods.iter();
        let rewrite = |(class, guards): &(ClassFile<'static>, Guards)| {
            let mut class = class.clone();
            instrument::add_hooks(&mut class, is_confined.then_some(guards), self, &mut methods, setup, cut)?;
            redirect::to_stand_ins(&mut class, self, setup.detail)?;
            let (name, mut bytes) = (class.class_name()?.to_rust_string().replace('/', "."), Vec::new());
            if matches!(&self.statics, Statics::In(own) if *own == name) {
                statics::make_resettable(&mut class)?;
            }
            class.to_bytes(&mut bytes)?;
            Ok((name, bytes))
        };
        self.classes.iter().map(rewrite).collect()
    }

    pub(super) fn write(
        &self,
        setup: &Setup,
        cut: &BTreeSet<PointId>,
        is_confined: bool,
        out: &mut WireWriter,
    ) -> Result<(), Unreadable> {
        let ends: Vec<PointId> = (0..self.points.len()).map(|point| self.end_of(point)).collect();
        out.list(&self.rewrite(setup, cut, is_confined)?, |out, (name, bytes)| out.bytes(name).bytes(bytes));
        out.list(&self.points, |out, point| out.maybe(point.parent)).list(&ends, |out, &end| out.count(end));
        out.list(&self.sites, |out, site| out.count(site.point)).int(self.uses_pools.into());
        out.int((setup.detail >= Detail::Pieces).into());
        out.count(if setup.detail == Detail::Trace { self.spots.len() } else { 0 });
        // A trace would lack the code of an enum that is built already.
        out.int((self.statics != Statics::Scattered && setup.detail != Detail::Trace).into());
        out.bytes(if let Statics::In(class) = &self.statics { class.as_str() } else { "" });
        Ok(())
    }
}

fn tells_of_surroundings(class: &str, method: &str) -> bool {
    const CLASSES: [&str; 7] = [
        "java/lang/Process",
        "java/lang/Runtime",
        "java/lang/management/",
        "java/util/UUID",
        "java/net/",
        "java/io/File",
        "java/nio/",
    ];
    const METHODS: [&str; 5] = ["identityHashCode", "getId", "threadId", "getenv", "getProperty"];
    CLASSES.iter().any(|start| class.starts_with(start))
        || METHODS.contains(&method)
        || (method == "hashCode" && class != "java/lang/String")
}
