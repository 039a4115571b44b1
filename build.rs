//! Builds the clock's shim for the systems that can preload it. Elsewhere it leaves an empty file.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const SHIM: &str = "src/engine/clock/shim";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SHIM}");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let library = PathBuf::from(setting("OUT_DIR")).join("clock.so");
    if ["OS", "ENV", "POINTER_WIDTH"].map(|part| setting(&format!("CARGO_CFG_TARGET_{part}"))) == ["linux", "gnu", "64"]
    {
        let mut rustc = Command::new(setting("RUSTC"));
        rustc.arg(format!("{SHIM}/clock.rs"));
        rustc.args(["--edition=2024", "--crate-type=cdylib", "--target", &setting("TARGET")]);
        rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Cstrip=symbols", "-o"]).arg(&library);
        rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        if rustc.status()?.success() {
            return Ok(());
        }
        println!("cargo::warning={SHIM}/clock.rs did not build, so the sleeps of commands will take real time");
    }
    fs::write(library, "")
}
