//! Reads the file behind `--transcript`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use crate::core::error::{Error, Result};

const LIMIT_MB: u64 = 64;

/// The name that findings give it, and its text.
pub fn read(path: &Path) -> Result<(String, String)> {
    let unreadable = |error| Error::Input(format!("cannot read {}: {error}", path.display()));
    let (name, reader): (String, Box<dyn Read>) = if path != "-" {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (name.into_owned(), Box::new(File::open(path).map_err(unreadable)?))
    } else {
        if io::stdin().is_terminal() {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            anstream::eprintln!("Paste the program's output, then press {end}.");
        }
        ("standard input".to_owned(), Box::new(io::stdin()))
    };
    let mut bytes = Vec::new();
    if reader.take((LIMIT_MB << 20) + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > LIMIT_MB << 20 {
        return Err(Error::Input(format!("{name} is larger than {LIMIT_MB} MB, the most that a transcript may be")));
    }
    Ok((name, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
