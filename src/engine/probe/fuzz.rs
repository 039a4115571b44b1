//! The fuzzer's way into the probe's replies.

use std::collections::BTreeSet;

use super::delays::DelayTrial;
use super::{Probe, Program, Run, Script, Setup};
use crate::core::{Limits, SourceFile};
use crate::engine::java::{Compiled, Compiler, Jdk};

const SOURCE: &str = "public class Race { static int at; public static void main(String[] arguments) {
    java.util.Random dice = new java.util.Random(7);
    for (int tick = 0; tick < 2; tick++) { at += dice.nextInt(6); System.out.println(\"é\" + at); }
    throw new IllegalStateException(\"at \" + at);
} }";

thread_local! {
    static REAL: (Program, Vec<u8>) = real_reply();
}

fn real_reply() -> (Program, Vec<u8>) {
    let (jdk, limits) = (Jdk::find().unwrap(), Limits::default());
    let file = SourceFile { name: "Race.java".into(), saved_as: "Race.java".into(), text: SOURCE.into() };
    let compiled = Compiler::new(&jdk, &limits).unwrap().compile(&[file]).unwrap();
    let Compiled::Classes(classes) = compiled else { panic!("{compiled:?}") };
    let program = Program::read(&classes, "Race").unwrap();
    let main = program.methods.iter().find(|method| method.name == "main").unwrap().point;
    let setup = Setup { launch: vec![main], tick: Some(main + 1), ..Setup::default() };
    let script = Script { max_ticks: 9, ..Script::new(setup, &limits) };
    let reply = Probe::start(&jdk, &limits).unwrap().reply(&program, &script, &BTreeSet::new(), &DelayTrial::default());
    (program, reply.unwrap())
}

/// The input edits a real reply, so that it outlives a change of the protocol. Each edit is a place in two bytes,
/// how many bytes go from there, how many come instead, and those.
pub fn reply(mut edits: &[u8]) -> bool {
    REAL.with(|(program, real)| {
        let mut bytes = real.clone();
        while let [high, low, gone, new, rest @ ..] = edits {
            let at = usize::from(u16::from_be_bytes([*high, *low])) % (bytes.len() + 1);
            let inserted;
            (inserted, edits) = rest.split_at(rest.len().min(usize::from(*new)));
            bytes.splice(at..bytes.len().min(at + usize::from(*gone)), inserted.iter().copied());
        }
        Run::read(&bytes, program).inspect(|run| look_up(run, program)).is_some()
    })
}

/// The kinds use a run's numbers as indexes, without a check of their own.
fn look_up(run: &Run, program: &Program) {
    assert_eq!(run.visits.len(), program.points.len());
    assert!(run.ticks.iter().all(|tick| tick.values.len() == run.variables.len()));
    assert!(run.draws().all(|draw| draw.face < draw.faces && draw.generator < Some(run.seeds.len())));
    assert!(run.faults().all(|fault| fault.point < Some(program.points.len())));
    assert!(run.faults().all(|fault| !fault.describe(&Limits::default()).is_empty()));
    let stacks = run.draws().map(|draw| &draw.stack[..]).chain(run.faults().map(|fault| &fault.stack[..]));
    let stacks = stacks.chain(run.draws().map(|draw| run.printed_by(draw.offset)));
    assert!(stacks.flatten().all(|&site| site < program.sites.len()));
}
