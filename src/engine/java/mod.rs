//! The JDK: finding it, compiling with it and starting its JVM.

mod compiler;
mod find;
mod helper;
mod jvm;
mod paths;
mod places;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use compiler::{ClassBytes, CompileError, Compiled, Compiler};
pub use helper::{JavaHelper, cache_folder};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature number, such as 17.
    pub version: u32,
}

fn tool(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION)
}
