//! Labels programs with the Java oracle, which shares nothing with the checker, and stores its answers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::mutate::Program;
use crate::{Outcome, seams};

pub enum Label {
    DoesNotCompile,
    Harmless,
    Unclassified { reason: String },
    Faulty { causes: BTreeSet<String>, reason: String },
}

/// One label for each program.
pub fn label(programs: &[Program]) -> Outcome<Vec<Label>> {
    programs.iter().zip(answers(programs, "first")?).map(|(program, answer)| read(&answer, program)).collect()
}

/// The oracle's words on each program. `complaints` is `first`, or `all` for one answer after another.
pub fn answers(programs: &[Program], complaints: &str) -> Outcome<Vec<String>> {
    let oracle_files = java_files()?;
    let mut version = Sha256::new_with_prefix(complaints);
    for file in &oracle_files {
        version.update(fs::read(file)?);
    }
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("accuracy-labels");
    fs::create_dir_all(&store)?;

    let work = tempfile::tempdir()?;
    let waiting = work.path().join("waiting");
    fs::create_dir(&waiting)?;
    let mut keys = Vec::new();
    for program in programs {
        let source = seams::opened(program);
        let key: String = version.clone().chain_update(&source).finalize().iter().map(|b| format!("{b:02x}")).collect();
        if !store.join(&key).exists() {
            fs::write(waiting.join(&key), source)?;
        }
        keys.push(key);
    }

    let new = fs::read_dir(&waiting)?.count();
    if new > 0 {
        eprintln!("Labelling {new} programs");
        let classes = work.path().join("classes");
        run(Command::new("javac").args(["-Xlint:all", "-Werror", "-d"]).arg(&classes).args(&oracle_files))?;
        let mut java = Command::new("java");
        java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx1g", "-cp"]).arg(&classes);
        run(java.arg("oracle.Oracle").arg(&waiting).arg(&store).arg(complaints))?;
    }
    keys.iter().map(|key| Ok(fs::read_to_string(store.join(key))?)).collect()
}

fn java_files() -> Outcome<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/accuracy/oracle");
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn run(command: &mut Command) -> Outcome<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().map_err(|error| format!("cannot start {name}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("the oracle's {name} failed: {status}").into()) }
}

/// An answer is three lines: the kind, the items that the symptom suggests, and the reason.
fn read(answer: &str, program: &Program) -> Outcome<Label> {
    let mut lines = answer.lines();
    let [kind, suggested, reason] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let reason = reason.to_owned();
    Ok(match (kind, &program.edit) {
        ("harmless", _) => Label::Harmless,
        (_, None) => return Err(format!("the oracle rejects {}: {kind}, {reason}", program.title()).into()),
        ("uncompilable", _) => Label::DoesNotCompile,
        ("unclassified", _) => Label::Unclassified { reason },
        ("faulty", Some(edit)) => {
            // The cause is where the edit is. The symptom only chooses among the items that this code serves.
            let both = edit.items.iter().filter(|item| suggested.split(' ').any(|one| one == *item));
            let both: BTreeSet<String> = both.cloned().collect();
            Label::Faulty { causes: if both.is_empty() { edit.items.clone() } else { both }, reason }
        }
        _ => return Err(format!("the oracle's answer for {} is garbled: {answer:?}", program.title()).into()),
    })
}
