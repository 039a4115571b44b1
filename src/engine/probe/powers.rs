//! Names the guarded calls that a person should know of, whether or not a run comes to them.

use ristretto_classfile::attributes::Attribute;
use ristretto_classfile::{ClassFile, MethodAccessFlags};

use super::allowed::{Guard, Guards};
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
    /// The member that gives it.
    pub through: String,
    pub place: Option<Place>,
}

/// By how a member's name begins. The first that fits counts.
const POWERS: [(Power, &str); 5] = [
    (Power::NativeCode, "java.lang.System.load java.lang.Runtime.load java.lang.foreign. jdk.incubator.foreign."),
    (Power::Processes, "java.lang.Process java.lang.Runtime.exec java.awt.Desktop com.sun.tools."),
    (
        Power::Network,
        "java.net. javax.net. java.rmi. javax.naming. java.sql.Driver com.sun.net. java.nio.channels.Socket \
        java.nio.channels.ServerSocket java.nio.channels.Datagram java.nio.channels.AsynchronousSocket \
        java.nio.channels.AsynchronousServerSocket",
    ),
    (Power::Files, "java.io.File java.io.RandomAccessFile java.nio."),
    (
        Power::Reflection,
        "java.lang.Class java.lang.reflect. java.lang.invoke. java.lang.StackWalker java.lang.Module \
        java.lang.management. java.beans. java.io.ObjectInput java.util.ServiceLoader java.util.spi. \
        javax.management. javax.script. javax.tools. sun. jdk. racecheck.",
    ),
];

fn power_of(guard: &Guard, member: &Callee) -> Option<Power> {
    let title = member.title();
    let named = POWERS.iter().find(|(_, starts)| starts.split(' ').any(|start| title.starts_with(start)));
    if *guard == Guard::Refuse { named.map(|(power, _)| *power) } else { Some(Power::Files) }
}

pub fn used_by(class: &ClassFile, guards: &Guards, file: &str) -> Vec<PowerUse> {
    let mut uses = Vec::new();
    for method in &class.methods {
        if method.access_flags.contains(MethodAccessFlags::NATIVE) {
            let through = code::text(&class.constant_pool, method.name_index).unwrap_or_default();
            uses.push(PowerUse { power: Power::NativeCode, through, place: None });
        }
        for attribute in &method.attributes {
            let Attribute::Code { code, attributes, .. } = attribute else { continue };
            uses.extend(code.iter().enumerate().filter_map(|(index, instruction)| {
                let (guard, member) = guards.get(&code::constant_of(instruction)?)?;
                let place = Some(Place { file: file.to_owned(), line: code::line_at(attributes, index) });
                Some(PowerUse { power: power_of(guard, member)?, through: member.title(), place })
            }));
        }
    }
    uses
}
