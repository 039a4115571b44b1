//! Compiles with the real JDK.

use super::{Compiled, Compiler, Jdk};
use crate::core::Limits;
use crate::core::SourceFile;

fn compiler(limits: &Limits) -> Compiler {
    Compiler::new(&Jdk::find().unwrap(), limits).unwrap()
}

/// The names of the classes, or the errors with their places.
fn compile(compiler: &Compiler, files: &[(&str, &str)]) -> Result<Vec<String>, String> {
    let file =
        |&(name, text): &(&str, &str)| SourceFile { name: name.into(), saved_as: name.into(), text: text.into() };
    match compiler.compile(&files.iter().map(file).collect::<Vec<_>>()).unwrap() {
        Compiled::Classes(classes) => Ok(classes.into_iter().map(|class| class.name).collect()),
        Compiled::Errors(errors) => Err(errors.iter().fold(String::new(), |text, error| match &error.place {
            Some(place) => text + &format!("{}:{}: {}\n", place.file, place.line, error.message),
            None => text + &error.message,
        })),
    }
}

#[test]
fn one_submission_leaves_nothing_for_the_next() {
    let compiler = compiler(&Limits::default());
    let user = ("Race.java", "package été;\npublic class Race { Track track; class Lane {} }");
    let both = compile(&compiler, &[user, ("Track (1).java", "package été; class Track {}")]);
    assert_eq!(both.unwrap(), ["été.Race", "été.Race$Lane", "été.Track"]);
    let alone = compile(&compiler, &[user]).unwrap_err();
    assert!(alone.starts_with("Race.java:2: cannot find symbol"), "{alone}");
}

#[test]
fn a_program_sees_the_whole_jdk_and_nothing_of_ours() {
    let compiler = compiler(&Limits::default());
    assert_eq!(compile(&compiler, &[("A.java", "class A { java.util.logging.Logger log; }")]).unwrap(), ["A"]);
    assert!(compile(&compiler, &[("A.java", "class A { CompileServer ours; }")]).is_err());
}

#[test]
fn a_source_that_exhausts_the_compiler_costs_only_itself() {
    let compiler = compiler(&Limits { compiler_heap_mb: 48, ..Limits::default() });
    let nested = format!("class A {{ int n = {}1{}; }}", "(".repeat(200_000), ")".repeat(200_000));
    let doubling: String = (0..40).map(|n| format!("final String s{} = s{n} + s{n};", n + 1)).collect();
    let doubling = format!("class A {{ void m() {{ final String s0 = \"ab\"; {doubling} }} }}");
    for (source, cause) in [(nested, "nested too deeply"), (doubling, "MB of memory")] {
        let message = compile(&compiler, &[("A.java", &source)]).unwrap_err();
        assert!(message.contains(cause), "{message}");
        assert_eq!(compile(&compiler, &[("A.java", "class A {}")]).unwrap(), ["A"]);
    }
}

#[test]
fn threads_that_share_the_compiler_each_get_their_own_classes() {
    let compiler = &compiler(&Limits::default());
    std::thread::scope(|scope| {
        for name in ["A", "B", "C", "D", "E", "F"] {
            let source = format!("class {name} {{}}");
            scope.spawn(move || assert_eq!(compile(compiler, &[("Race.java", &source)]).unwrap(), [name]));
        }
    });
}
