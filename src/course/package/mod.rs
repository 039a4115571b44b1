//! Builds the zip that Gradescope turns into an autograder.

mod portable;

use std::io::Write;
use std::path::Path;

use clap::ValueEnum;
use zip::write::SimpleFileOptions;

use crate::core::error::{Error, Result};
use crate::kinds::Spec;
use crate::render::gradescope::Visibility;

const SETUP: &str = include_str!("gradescope/setup.sh");
const RUN_AUTOGRADER: &str = include_str!("gradescope/run_autograder");
const SPEC_FILE: &str = "assignment.toml";

/// Writes the zip to `out`, whole or not at all. `binary` is a Linux build of racecheck.
pub fn gradescope(
    spec_name_or_path: &str,
    binary: &Path,
    visibility: Visibility,
    out_of: Option<f64>,
    out: &Path,
) -> Result<()> {
    let spec = Spec::standalone_text(spec_name_or_path)?;
    let mut files = portable::files(binary)?;

    // A built-in goes by name, so that the replay commands in the feedback work on a student's machine.
    let built_in = Spec::built_in_names().find(|name| name.eq_ignore_ascii_case(spec_name_or_path));
    if built_in.is_none() {
        files.push((SPEC_FILE.to_owned(), spec.into_bytes()));
    }
    let spec_argument = built_in.unwrap_or(SPEC_FILE);
    let visibility = visibility.to_possible_value().expect("no value is skipped");
    for (name, script) in [("setup.sh", SETUP), ("run_autograder", RUN_AUTOGRADER)] {
        // A checkout on Windows may have given the scripts CRLF.
        let script = script.replace("\r\n", "\n").replace("@SPEC@", spec_argument);
        let script = script.replace("@OUT_OF@", &out_of.map_or(String::new(), |points| points.to_string()));
        files.push((name.to_owned(), script.replace("@VISIBILITY@", visibility.get_name()).into_bytes()));
    }
    write_zip(&files, out).map_err(|error| Error::Input(format!("cannot write {}: {error}", out.display())))
}

fn write_zip(files: &[(String, Vec<u8>)], out: &Path) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(std::path::absolute(out)?.parent().unwrap_or(out))?;
    let mut zip = zip::ZipWriter::new(&mut draft);
    for (name, bytes) in files {
        let mode = if name == SPEC_FILE { 0o644 } else { 0o755 };
        zip.start_file(name, SimpleFileOptions::DEFAULT.unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    zip.finish()?;
    draft.persist(out)?;
    Ok(())
}
