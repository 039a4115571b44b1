//! Starts a helper in a confined JVM.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::{JavaHelper, Jdk, paths, tool};
use crate::core::Limits;
use crate::core::error::Result;
use crate::engine::sandbox::{Isolated, Protection, TempFolder};

/// For every JVM: quick to start, silent on standard output, and the same on every machine.
pub(super) const OPTIONS: &[&str] = &[
    "-XX:+IgnoreUnrecognizedVMOptions",
    // Moving the class archive to a random address copies most of its pages, in every JVM.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
    "-XX:TieredStopAtLevel=1",
    "-XX:CICompilerCount=1",
    "-XX:ActiveProcessorCount=2",
    "-XX:-UseContainerSupport",
    "-XX:-UsePerfData",
    "-XX:+DisableAttachMechanism",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Xrs",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
    "-Dstderr.encoding=UTF-8",
    "-Dsun.stdout.encoding=UTF-8",
    "-Dsun.stderr.encoding=UTF-8",
    "-Dline.separator=\n",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Duser.home=.",
    "-Djava.io.tmpdir=.",
    "-Djava.awt.headless=true",
];

pub(super) const COLLECTOR: &str = "-XX:+UseSerialGC";

impl Jdk {
    /// For the helper's main class, with no arguments. It builds the helper first if need be.
    pub fn command(&self, helper: &JavaHelper, limits: &Limits, more_options: &[&str]) -> Result<Isolated> {
        let built = helper.built(self)?;
        let mut args: Vec<OsString> = OPTIONS.iter().chain(more_options).map(OsString::from).collect();
        args.extend([COLLECTOR.into(), format!("-Xmx{}m", limits.heap_mb).into()]);
        args.push(format!("-Xms{}m", limits.heap_mb.min(48)).into());
        match &built.archive {
            Some(cache) if self.has_aot_cache() => args.push(option("-XX:AOTCache=", cache)),
            Some(archive) => args.extend(["-Xshare:auto".into(), option("-XX:SharedArchiveFile=", archive)]),
            None => {}
        }
        args.extend(["-cp".into(), paths::argument(&built.jar).into(), helper.main_class.into()]);
        let mut readable = self.files();
        readable.extend(built.archive.into_iter().chain([built.jar]));
        Ok(Isolated { readable: Some(readable), ..self.unconfined(args)? })
    }

    /// It holds classes that are linked already, which an archive's are not.
    pub(super) fn has_aot_cache(&self) -> bool {
        self.version >= 25
    }

    pub(super) fn unconfined(&self, args: Vec<OsString>) -> Result<Isolated> {
        let (program, protection) = (paths::program(&tool(&self.home, "java")), Protection::in_force()?);
        Ok(Isolated { program, args, folder: TempFolder::new()?, readable: None, protection, renewable: false })
    }

    /// The home, and what it uses outside itself.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.home.clone()];
        for part in ["conf", "lib"] {
            collect_links(&self.home.join(part), 5, &mut files);
        }
        // Conda puts the JDK in lib/jvm and the libraries that it needs in lib.
        if self.home.join("../../conda-meta").is_dir() {
            files.extend(self.home.parent().map(Path::to_owned));
        }
        files
    }
}

/// Linux distributions move a JDK's settings to /etc and leave links behind.
fn collect_links(folder: &Path, depth: u32, links: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_symlink() => links.push(entry.path()),
            Ok(kind) if kind.is_dir() && depth > 0 => collect_links(&entry.path(), depth - 1, links),
            _ => {}
        }
    }
    links.extend(folder.is_symlink().then(|| folder.to_owned()));
}

pub(super) fn option(start: &str, path: &Path) -> OsString {
    OsString::from_iter([start.as_ref(), paths::argument(path).as_os_str()])
}
