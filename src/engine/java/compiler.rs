//! Compiles submissions in warm, confined JVMs. compiler/CompileServer.java describes the protocol.

use std::io::{self, BufReader, Read, Write};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::{JavaHelper, Jdk};
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::core::{Place, SourceFile};
use crate::engine::sandbox::{Cause, Child, Isolated, Limit};
use crate::engine::submission::Provided;
use crate::engine::verdict::{Sighted, Witness};

const SERVER: JavaHelper = JavaHelper {
    name: "compiler",
    main_class: "CompileServer",
    sources: &[
        ("CompileServer.java", include_str!("compiler/CompileServer.java")),
        ("MemoryFiles.java", include_str!("compiler/MemoryFiles.java")),
        ("Training.java", include_str!("compiler/Training.java")),
    ],
    training_argument: Some("train"),
};

/// How the server exits when a source is too much for it. The first is the JVM's own.
const OUT_OF_HEAP: i32 = 3;
const OUT_OF_STACK: i32 = 4;

/// A cold JVM costs as much as dozens of warm compiles, so a busy one is worth this wait.
const WAIT_FOR_BUSY_JVM: Duration = Duration::from_secs(2);
/// Compiling is a small part of grading, so one warm JVM keeps up with this many graders.
const CORES_PER_JVM: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Compiled {
    Classes(Vec<ClassBytes>),
    Errors(Vec<CompileError>),
}

impl Compiled {
    pub fn witness(&self) -> Witness {
        Witness::new(Sighted::Compilation {
            errors: if let Compiled::Errors(errors) = self { errors.len() } else { 0 },
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClassBytes {
    /// The binary name, such as `race.Track$Lane`.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CompileError {
    pub place: Option<Place>,
    pub message: String,
    /// The compiler's name for this kind of error, such as `compiler.err.expected`.
    pub code: String,
    /// Where it is in its file, in UTF-16 units.
    pub position: u32,
}

pub struct Compiler {
    jdk: Jdk,
    /// With the compiler's CPU time and heap in place of the program's.
    limits: Limits,
    provided: Provided,
    usual_jvms: usize,
    pool: Mutex<Pool>,
    returned: Condvar,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Child>,
    busy: usize,
    returns: u64,
}

impl Compiler {
    /// Starts nothing: JVMs start as they are needed.
    pub fn new(jdk: &Jdk, limits: &Limits) -> Result<Compiler> {
        let (cpu_seconds, heap_mb) = (limits.compiler_cpu_seconds, limits.compiler_heap_mb);
        Ok(Compiler {
            jdk: jdk.clone(),
            limits: Limits { cpu_seconds, heap_mb, ..limits.clone() },
            provided: Provided::default(),
            usual_jvms: std::thread::available_parallelism().map_or(1, usize::from).div_ceil(CORES_PER_JVM),
            pool: Mutex::default(),
            returned: Condvar::new(),
        })
    }

    pub fn providing(self, provided: &Provided) -> Compiler {
        Compiler { provided: provided.clone(), ..self }
    }

    /// The classes include the provided ones that the program needs.
    pub fn compile(&self, files: &[SourceFile]) -> Result<Compiled> {
        let files = &self.provided.beside(files);
        let mut jvm = self.take_turn();
        let was_warm = jvm.is_some();
        let mut compiled = self.compile_in(&mut jvm, files);
        if was_warm && compiled.is_err() {
            // It may have been killed while it idled.
            compiled = self.compile_in(&mut jvm, files);
        }
        let mut pool = self.pool();
        pool.idle.extend(jvm);
        pool.busy -= 1;
        pool.returns += 1;
        self.returned.notify_one();
        drop(pool);
        if let Ok(Compiled::Classes(classes)) = &mut compiled {
            self.add_from_jars(classes);
        }
        compiled
    }

    /// Only what is referred to, since every class is rewritten and sent to the probe.
    fn add_from_jars(&self, classes: &mut Vec<ClassBytes>) {
        let mut left = Vec::from_iter(&self.provided.classes);
        left.retain(|(name, _)| classes.iter().all(|own| own.name != name.replace('/', ".")));
        for index in 0.. {
            let Some(user) = classes.get(index).map(|class| String::from_utf8_lossy(&class.bytes).into_owned()) else {
                break;
            };
            let used = left.extract_if(.., |(name, _)| user.contains(name.as_str()));
            classes.extend(used.map(|(name, bytes)| ClassBytes { name: name.replace('/', "."), bytes: bytes.clone() }));
        }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().expect("no thread panics while it holds the pool")
    }

    /// Waits for an idle JVM. `None` means that the caller may start another.
    fn take_turn(&self) -> Option<Child> {
        let mut pool = self.pool();
        while pool.idle.is_empty() && pool.busy >= self.usual_jvms {
            let before = (pool.returns, pool.busy);
            let waited;
            (pool, waited) = self.returned.wait_timeout(pool, WAIT_FOR_BUSY_JVM).expect("see `pool`");
            // One slow source must not hold up the class: one waiter starts another JVM.
            if waited.timed_out() && before == (pool.returns, pool.busy) {
                break;
            }
        }
        pool.busy += 1;
        pool.idle.pop()
    }

    /// Leaves a JVM in `slot` only if it is fit for the next source.
    fn compile_in(&self, slot: &mut Option<Child>, files: &[SourceFile]) -> Result<Compiled> {
        let mut jvm = slot.take().map_or_else(|| self.start(), Ok)?;
        jvm.renew_budget();
        jvm.expecting_reply(true);
        if let Ok(compiled) = exchange(&mut jvm, files) {
            jvm.expecting_reply(false);
            *slot = Some(jvm);
            return Ok(compiled);
        }
        let ending = jvm.finish();
        let message = match ending.cause {
            Cause::Limit(Limit::Cpu) => {
                format!("compiling passed the limit of {} s of CPU time", self.limits.cpu_seconds)
            }
            Cause::Limit(Limit::Memory) | Cause::Exited(OUT_OF_HEAP) => {
                format!("compiling passed the limit of {} MB of memory", self.limits.heap_mb)
            }
            Cause::Exited(OUT_OF_STACK) => "the code is nested too deeply for the compiler's stack limit".into(),
            _ => return Err(Error::Machine(format!("the compiler of {} failed: {ending}", self.jdk.home.display()))),
        };
        Ok(Compiled::Errors(vec![CompileError { message, ..CompileError::default() }]))
    }

    fn start(&self) -> Result<Child> {
        let command = self.jdk.command(&SERVER, &self.limits, &["-XX:+ExitOnOutOfMemoryError", "-Xss8m"])?;
        for (number, jar) in self.provided.jars().enumerate() {
            std::fs::write(command.folder.path().join(format!("{number}.jar")), jar)?;
        }
        Isolated { renewable: true, ..command }.start(&self.limits)
    }
}

fn exchange(jvm: &mut Child, files: &[SourceFile]) -> io::Result<Compiled> {
    let (Some(input), Some(output)) = (&mut jvm.stdin, &mut jvm.stdout) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let mut request = Vec::from((files.len() as u32).to_be_bytes());
    for text in files.iter().flat_map(|file| [&file.name, &file.text]) {
        request.extend((text.len() as u32).to_be_bytes());
        request.extend(text.as_bytes());
    }
    input.write_all(&request)?;

    let mut reply = Reply(BufReader::new(output));
    let errors = reply.list(|reply| {
        let (file, line, message) = (reply.text()?, reply.number()?, reply.text()?);
        Ok(CompileError {
            place: (line > 0).then_some(Place { file, line }),
            message,
            code: reply.text()?,
            position: reply.number()?,
        })
    })?;
    let classes = reply.list(|reply| Ok(ClassBytes { name: reply.text()?, bytes: reply.bytes()? }))?;
    Ok(if errors.is_empty() { Compiled::Classes(classes) } else { Compiled::Errors(errors) })
}

struct Reply<R>(R);

impl<R: Read> Reply<R> {
    fn number(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.0.read_exact(&mut bytes)?;
        Ok(u32::from_be_bytes(bytes))
    }

    fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = u64::from(self.number()?);
        let mut bytes = Vec::new();
        let read = self.0.by_ref().take(length).read_to_end(&mut bytes)?;
        if read as u64 == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn text(&mut self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }
}
