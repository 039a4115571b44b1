//! Builds the Java programs that are embedded in the binary, once for each JDK, into a cache.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use super::jvm::{COLLECTOR, OPTIONS, option};
use super::{Jdk, paths};
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::engine::sandbox::{Cause, TempFolder};

const JAR: &str = "helper.jar";
const ARCHIVE: &str = "classes.jsa";
/// Written last. It describes the other two, so that a damaged or copied entry is built again.
const SEAL: &str = "seal";
/// An entry of the cache that is older than this is removed when a new one is built.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct JavaHelper {
    pub name: &'static str,
    pub main_class: &'static str,
    /// File names and their texts, in Java 11.
    pub sources: &'static [(&'static str, &'static str)],
    /// Given this argument and no input, the main class does typical work and exits with 0.
    /// The classes that it loads go into a class-data-sharing archive.
    pub training_argument: Option<&'static str>,
}

pub(super) struct BuiltHelper {
    pub jar: PathBuf,
    pub archive: Option<PathBuf>,
}

/// `RACECHECK_CACHE`, or the user's cache folder.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = env::var_os("RACECHECK_CACHE").filter(|value| !value.is_empty()).map(PathBuf::from);
    #[cfg(unix)]
    let users = dirs::cache_dir();
    #[cfg(windows)]
    let users = env::var_os("LOCALAPPDATA").map(PathBuf::from);
    let folder = chosen.or(users.map(|folder| folder.join("racecheck")))?;
    // A class path cannot name a folder that holds its separator.
    std::path::absolute(folder).ok().filter(|folder| env::split_paths(folder).count() == 1)
}

impl JavaHelper {
    pub(super) fn built(&self, jdk: &Jdk) -> Result<BuiltHelper> {
        let key = self.key(jdk);
        match cache_folder().and_then(|cache| self.built_in(&cache.join(&key), jdk, true).ok()) {
            Some(built) => Ok(built),
            // An archive that serves one run would cost more than it saves.
            None => self.built_in(&stand_in_cache()?.join(&key), jdk, false),
        }
    }

    fn key(&self, jdk: &Jdk) -> String {
        let mut hash = Sha256::new();
        let modules = stamp(&jdk.home.join("lib/modules"));
        hash.update(format!("{:?}", (env!("CARGO_PKG_VERSION"), jdk, modules, OPTIONS, self.training_argument)));
        for (name, text) in self.sources {
            hash.update(format!("{name} {}\n", text.len()));
            hash.update(text);
        }
        let digits: String = hash.finalize()[..10].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{}-jdk{}-{digits}", self.name, jdk.version)
    }

    fn built_in(&self, entry: &Path, jdk: &Jdk, with_archive: bool) -> Result<BuiltHelper> {
        let (jar, archive) = (entry.join(JAR), entry.join(ARCHIVE));
        let seal = || format!("{:?}", (entry, stamp(&jar), stamp(&archive)));
        let is_sealed = || fs::read_to_string(entry.join(SEAL)).is_ok_and(|text| text == seal());
        if !is_sealed() {
            fs::create_dir_all(entry)?;
            let lock = File::create(entry.join("lock"))?;
            lock.lock()?;
            if !is_sealed() {
                // Removed rather than overwritten, for a running JVM may have them mapped.
                let _ = (fs::remove_file(&jar), fs::remove_file(&archive));
                self.build_jar(jdk, &jar)?;
                if let Some(argument) = self.training_argument.filter(|_| with_archive)
                    && self.dump_archive(jdk, argument, &jar, &archive).is_err()
                {
                    let _ = fs::remove_file(&archive);
                }
                fs::write(entry.join(SEAL), seal())?;
                self.remove_old_entries(entry.parent().unwrap_or(entry));
            }
        }
        Ok(BuiltHelper { jar, archive: archive.is_file().then_some(archive) })
    }

    /// Every update of racecheck or of a JDK leaves an entry behind. One that is still wanted is built again.
    fn remove_old_entries(&self, cache: &Path) {
        for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
            let sealed = fs::metadata(entry.path().join(SEAL)).and_then(|seal| seal.modified());
            let is_old = sealed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR));
            if is_old && entry.file_name().to_string_lossy().starts_with(&format!("{}-jdk", self.name)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    fn build_jar(&self, jdk: &Jdk, jar: &Path) -> Result<()> {
        let work = TempFolder::new()?;
        let classes = work.path().join("classes");
        fs::create_dir(&classes)?;
        let javac = "-m jdk.compiler/com.sun.tools.javac.Main --release 11 -encoding UTF-8 -proc:none -nowarn";
        let mut args: Vec<OsString> = [COLLECTOR].into_iter().chain(javac.split(' ')).map(OsString::from).collect();
        args.extend(["-XDstringConcat=inline".into(), "-d".into(), paths::argument(&classes).into()]);
        for (name, text) in self.sources {
            let file = work.path().join(name);
            fs::create_dir_all(file.parent().unwrap_or(work.path()))?;
            fs::write(&file, text)?;
            args.push(paths::argument(&file).into());
        }
        self.run_java(jdk, args)?;
        let mut zip = zip::ZipWriter::new(File::create(jar)?);
        add_folder(&mut zip, &classes, "")?;
        Ok(zip.finish().map_err(io::Error::from)?.sync_all()?)
    }

    /// An AOT cache where the JDK has one. Otherwise a static archive, which unlike a dynamic one needs neither JDK 13
    /// nor the JDK's own archive.
    fn dump_archive(&self, jdk: &Jdk, training_argument: &str, jar: &Path, archive: &Path) -> Result<()> {
        let work = TempFolder::new()?;
        let list = work.path().join("classes.txt");
        let ([training, writes_list], [dumping, reads_list, writes_archive]) = match jdk.has_aot_cache() {
            true => (
                ["-XX:AOTMode=record", "-XX:AOTConfiguration="],
                ["-XX:AOTMode=create", "-XX:AOTConfiguration=", "-XX:AOTCache="],
            ),
            false => (
                ["-Xshare:off", "-XX:DumpLoadedClassList="],
                ["-Xshare:dump", "-XX:SharedClassListFile=", "-XX:SharedArchiveFile="],
            ),
        };
        let mut train = vec![COLLECTOR.into(), training.into(), option(writes_list, &list)];
        train.extend(["-cp".into(), paths::argument(jar).into(), self.main_class.into(), training_argument.into()]);
        self.run_java(jdk, train)?;
        // Only G1 writes the start-up objects into the archive. Newer JDKs load them under any collector.
        let mut dump = vec!["-XX:+UseG1GC".into(), dumping.into(), option(reads_list, &list)];
        dump.extend([option(writes_archive, archive), "-cp".into(), paths::argument(jar).into()]);
        self.run_java(jdk, dump)
    }

    /// Runs our own code, so under generous limits and unconfined.
    fn run_java(&self, jdk: &Jdk, args: Vec<OsString>) -> Result<()> {
        let limits = Limits { cpu_seconds: 120, heap_mb: 1024, file_mb: 512, ..Limits::default() };
        let args = OPTIONS.iter().chain(&["-Xmx256m"]).map(OsString::from).chain(args).collect();
        let mut child = jdk.unconfined(args)?.start(&limits)?;
        child.stdin = None;
        if let Some(output) = &mut child.stdout {
            io::copy(output, &mut io::sink())?;
        }
        match child.finish() {
            ending if ending.cause == Cause::Exited(0) => Ok(()),
            ending => Err(Error::Machine(format!(
                "the JDK in {} could not build racecheck's {}: {ending}",
                jdk.home.display(),
                self.name
            ))),
        }
    }
}

/// For when the cache cannot be written. It lasts as long as this process.
fn stand_in_cache() -> Result<PathBuf> {
    static FOLDER: Mutex<Option<TempFolder>> = Mutex::new(None);
    let mut folder = FOLDER.lock().expect("making a folder does not panic");
    let kept = folder.take().map_or_else(TempFolder::new, Ok)?;
    Ok(folder.insert(kept).path().to_owned())
}

/// A file's size and time, which is also what the JVM checks an archive against.
fn stamp(file: &Path) -> Option<(u64, u64)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.len(), metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()))
}

fn add_folder(zip: &mut zip::ZipWriter<File>, folder: &Path, prefix: &str) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            add_folder(zip, &entry.path(), &format!("{name}/"))?;
        } else {
            zip.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))?;
            zip.write_all(&fs::read(entry.path())?)?;
        }
    }
    Ok(())
}
