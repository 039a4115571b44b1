//! Holds a program to the part of the JDK that allowed.toml lists, and its files to its own folder.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use ristretto_classfile::attributes::Attribute;
use ristretto_classfile::{ClassAccessFlags, ClassFile, Constant, MethodAccessFlags};
use serde::Deserialize;

use super::code::{self, Callee};
use super::redirect::superclass;

const FILE: &str = "java/io/File";
/// Anyone can call these through `Object`.
const OF_EVERY_OBJECT: [&str; 7] = ["equals", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait"];
/// Their constructors take a first string for the name of a file. All but the first two write to it.
const OPEN_BY_NAME: [&str; 8] = [
    "java/io/FileInputStream",
    "java/io/FileReader",
    "java/io/FileOutputStream",
    "java/io/FileWriter",
    "java/io/PrintStream",
    "java/io/PrintWriter",
    "java/io/RandomAccessFile",
    "java/util/Formatter",
];
/// javac nests dynamic constants three deep, and a damaged class may nest them in a circle.
const DEEPEST_CONSTANT: usize = 8;

static LIST: LazyLock<AllowList> =
    LazyLock::new(|| toml::from_str(include_str!("allowed.toml")).expect("allowed.toml is valid"));

/// Each text is names with white space between them.
#[derive(Deserialize)]
struct AllowList {
    packages: String,
    not_classes: String,
    not_members: String,
    bootstraps: String,
    classes: HashMap<String, String>,
    members: HashMap<String, String>,
}

fn has(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

impl AllowList {
    fn has_all_of(&self, class: &str) -> bool {
        let (package, name) = class.rsplit_once('/').unwrap_or_default();
        class.starts_with('[')
            || has(&self.packages, package) && !has(&self.not_classes, class)
            || self.classes.get(package).is_some_and(|classes| has(classes, name))
            || class.starts_with("java/") && (name.ends_with("Exception") || name.ends_with("Error"))
    }

    fn has_member(&self, class: &str, name: &str) -> bool {
        self.has_all_of(class) || self.members.get(class).is_some_and(|members| has(members, name))
    }
}

/// What must happen at an instruction. java/Guards.java does it.
#[derive(Debug, Clone, PartialEq)]
pub enum Guard {
    /// Throw instead.
    Refuse,
    /// Check the name of a file, which so many operands lie on top of.
    FileName { beneath: usize },
    /// Check the `File` or `Path` that it makes. No other is then ever in the program's hands.
    Made,
}

/// The guards of one class, by the index of the constant that an instruction uses, each with the member that it is for.
pub type Guards = HashMap<u16, (Guard, Callee)>;

/// Whether it could change a file, given one.
pub fn may_write(callee: &Callee) -> bool {
    let opens = callee.name == "<init>" && OPEN_BY_NAME[2..].contains(&callee.owner.as_str());
    let changes =
        ["copy", "create", "delete", "mkdir", "move", "newBufferedWriter", "newOutputStream", "rename", "write"];
    opens
        || [FILE, "java/nio/file/Files"].contains(&callee.owner.as_str())
            && changes.iter().any(|start| callee.name.starts_with(start))
}

/// For each class.
pub fn guards(classes: &[ClassFile]) -> Vec<Guards> {
    // The probe's loader never defines a class of the probe's own package.
    let named = classes.iter().filter_map(|class| Some((class.class_name().ok()?.to_rust_string(), class)));
    let own = OwnClasses(named.filter(|(name, _)| !name.starts_with("racecheck/")).collect());
    let guards_of = |class: &ClassFile| {
        code::indexes(&class.constant_pool).filter_map(|index| Some((index, own.guard(class, index, 0)?))).collect()
    };
    classes.iter().map(guards_of).collect()
}

struct OwnClasses<'p, 'c>(HashMap<String, &'p ClassFile<'c>>);

impl OwnClasses<'_, '_> {
    fn guard(&self, class: &ClassFile, index: u16, depth: usize) -> Option<(Guard, Callee)> {
        let pool = &class.constant_pool;
        match *pool.get(index)? {
            // No check can be put around a call through a handle.
            Constant::MethodHandle { reference_index, .. } => {
                let member = code::member(pool, reference_index)?;
                self.guard_member(class, &member).map(|_| (Guard::Refuse, member))
            }
            Constant::Dynamic { bootstrap_method_attr_index: number, .. }
            | Constant::InvokeDynamic { bootstrap_method_attr_index: number, .. } => {
                let bootstrap = class.attributes.iter().find_map(|attribute| match attribute {
                    Attribute::BootstrapMethods { methods, .. } => methods.get(usize::from(number)),
                    _ => None,
                })?;
                let Constant::MethodHandle { reference_index, .. } = *pool.get(bootstrap.bootstrap_method_ref)? else {
                    return None;
                };
                let linker = code::member(pool, reference_index)?;
                if !has(&LIST.bootstraps, &format!("{}.{}", linker.owner, linker.name)) || depth > DEEPEST_CONSTANT {
                    return Some((Guard::Refuse, linker));
                }
                bootstrap.arguments.iter().find_map(|&argument| self.guard(class, argument, depth + 1))
            }
            _ => code::member(pool, index).and_then(|member| Some((self.guard_member(class, &member)?, member))),
        }
    }

    fn guard_member(&self, user: &ClassFile, member: &Callee) -> Option<Guard> {
        let Callee { owner, name, descriptor } = member;
        let library_owners = self.library_owners(member)?;
        let is_constructor = name == "<init>";
        let is_listed = OF_EVERY_OBJECT.contains(&name.as_str())
            || library_owners.iter().all(|class| LIST.has_member(class, name)) && !has(&LIST.not_members, name);
        if !is_listed || is_constructor && *owner == superclass(user) && !LIST.has_all_of(owner) {
            Some(Guard::Refuse)
        } else if is_constructor && OPEN_BY_NAME.contains(&owner.as_str()) {
            let others = descriptor.strip_prefix("(Ljava/lang/String;")?;
            // Each of the others is an object or a boolean.
            let beneath = others.matches(';').count() + usize::from(others.ends_with("Z)V"));
            Some(Guard::FileName { beneath })
        } else {
            let gives_a_file = [")Ljava/io/File;", ")Ljava/nio/file/Path;"].iter().any(|end| descriptor.ends_with(end));
            (gives_a_file && name != "getFileName" || is_constructor && owner == FILE).then_some(Guard::Made)
        }
    }

    /// The JDK's classes and interfaces that the member may come from. `None` if it is the program's own.
    fn library_owners(&self, member: &Callee) -> Option<Vec<String>> {
        let lineage = std::iter::successors(self.0.get(&member.owner), |class| self.0.get(&superclass(class)));
        if lineage.take(self.0.len()).any(|class| defines(class, member)) {
            return None;
        }
        let mut ancestors = IndexSet::from([member.owner.clone()]);
        for next in 0.. {
            let Some(name) = ancestors.get_index(next) else { break };
            if let Some(class) = self.0.get(name) {
                let supertypes = class.interfaces.iter().chain([&class.super_class]);
                let names = supertypes.flat_map(|&index| class.constant_pool.try_get_class(index));
                ancestors.extend(names.map(|name| name.to_rust_string()));
            }
        }
        Some(ancestors.into_iter().filter(|name| !self.0.contains_key(name)).collect())
    }
}

/// An abstract or default method does not count: a superclass from the JDK may supply its code.
fn defines(class: &ClassFile, member: &Callee) -> bool {
    let says =
        |index: u16, text: &str| class.constant_pool.try_get_utf8(index).is_ok_and(|own| own.as_str() == Some(text));
    let may_be_outranked = |flags: MethodAccessFlags| {
        let is_inherited = !flags.intersects(MethodAccessFlags::STATIC | MethodAccessFlags::PRIVATE);
        flags.contains(MethodAccessFlags::ABSTRACT)
            || is_inherited && class.access_flags.contains(ClassAccessFlags::INTERFACE)
    };
    let methods = class.methods.iter().filter(|method| !may_be_outranked(method.access_flags));
    let methods = methods.map(|method| (method.name_index, method.descriptor_index));
    let mut members = methods.chain(class.fields.iter().map(|field| (field.name_index, field.descriptor_index)));
    members.any(|(name, descriptor)| says(name, &member.name) && says(descriptor, &member.descriptor))
}
