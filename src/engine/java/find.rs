//! Chooses a JDK, or says how to get one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use indexmap::IndexSet;

use super::{Jdk, paths, places, tool};
use crate::core::error::{Error, Result};

/// The Java helpers are written for this version.
const OLDEST: u32 = 11;

impl Jdk {
    /// The JDK of `JAVA_HOME`, else the first on `PATH`, else the newest where IDEs and installers keep theirs.
    pub fn find() -> Result<Jdk> {
        Jdk::find_noting(&mut IndexSet::new())
    }

    /// Also says why each Java that it met first will not do.
    pub fn find_noting(rejected: &mut IndexSet<String>) -> Result<Jdk> {
        let mut usable = |home: PathBuf| {
            let jdk = Jdk::at(&home).inspect_err(|reason| tracing::debug!("passed over a Java: {reason}"));
            jdk.map_err(|reason| rejected.insert(reason)).ok()
        };
        let (jdk, why) = match named_homes().find_map(&mut usable) {
            Some(jdk) => (jdk, "the first in JAVA_HOME or on PATH"),
            None => {
                let newest = places::homes().into_iter().filter_map(usable).max_by_key(|jdk| jdk.version);
                (
                    newest.ok_or_else(|| Error::Machine(advice(rejected)))?,
                    "the newest where IDEs and installers keep theirs",
                )
            }
        };
        tracing::debug!("using JDK {} in {}, {why}", jdk.version, jdk.home.display());
        Ok(jdk)
    }

    /// `Err` says why the folder will not do.
    pub(crate) fn at(home: &Path) -> std::result::Result<Jdk, String> {
        let shown = home.display();
        // A prefix such as conda's or Homebrew's only links to the real home, or on Windows forwards to it.
        let java = [&home.join("lib/jvm"), home].into_iter().find_map(|home| resolved(&tool(home, "java")));
        let java = java.ok_or_else(|| format!("{shown} holds no Java"))?;
        let home = java.ancestors().nth(2).unwrap_or(home);
        let version = version(home).ok_or_else(|| format!("{shown} holds a Java that does not tell its version"))?;
        if version < OLDEST {
            Err(format!("{shown} is Java {version}, which is too old"))
        } else if !tool(home, "javac").is_file() {
            Err(format!("{shown} is a Java runtime (JRE) alone, with no compiler"))
        } else if paths::may_be_misread(home) && launchers_version(home).is_none() {
            Err(format!("{shown} has letters in its path that Java cannot start from: move it, such as to C:\\Java"))
        } else {
            Ok(Jdk { home: home.to_owned(), version })
        }
    }
}

fn named_homes() -> impl Iterator<Item = PathBuf> {
    // On Windows it is often set with its quotes, and everywhere sometimes to the bin folder.
    let java_home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(|home| {
        let home = home.to_str().map_or_else(|| PathBuf::from(&home), |text| text.trim().trim_matches('"').into());
        if home.ends_with("bin") { home.with_file_name("") } else { home }
    });
    let path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    // Not a relative entry: the current folder may be a student's.
    let on_path = path
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| ["javac", "java"].map(|name| folder.join(name).with_extension(env::consts::EXE_EXTENSION)));
    let homes = on_path.filter_map(|program| Some(resolved(&program)?.ancestors().nth(2)?.to_owned()));
    // macOS has stubs in /usr/bin, which open a dialog when run.
    java_home.into_iter().chain(homes.filter(|home| !(cfg!(target_os = "macos") && home == Path::new("/usr"))))
}

/// The real path of a file, without the `\\?\` of Windows, which the JVM cannot start from.
fn resolved(file: &Path) -> Option<PathBuf> {
    let real = fs::canonicalize(file).ok()?;
    Some(real.to_str().and_then(without_verbatim_prefix).map_or(real, PathBuf::from))
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    Some(rest.strip_prefix(r"UNC\").map_or(rest.to_owned(), |share| format!(r"\\{share}")))
}

fn version(home: &Path) -> Option<u32> {
    let release = fs::read_to_string(home.join("release")).unwrap_or_default();
    release.lines().find_map(|line| feature_number(line.strip_prefix("JAVA_VERSION=")?)).or_else(|| {
        // Some builds have no release file. A version manager's shim, with no lib folder beside it, is no home.
        home.join("lib").is_dir().then(|| launchers_version(home))?
    })
}

/// The launcher answers this itself, without a JVM, once it has found its own files.
fn launchers_version(home: &Path) -> Option<u32> {
    let answer = Command::new(paths::program(&tool(home, "java"))).arg("-fullversion").output().ok()?;
    feature_number(&String::from_utf8_lossy(&answer.stderr))
}

/// From text that quotes a version, such as `"17.0.2"`, `"26-ea"` or `"1.8.0_392"`.
fn feature_number(text: &str) -> Option<u32> {
    let version = text.split('"').nth(1)?;
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn advice(rejected: &IndexSet<String>) -> String {
    let install = match env::consts::OS {
        "windows" => "winget install EclipseAdoptium.Temurin.21.JDK",
        "macos" => "brew install --cask temurin",
        _ => "sudo apt install default-jdk-headless (Debian, Ubuntu) or sudo dnf install java-devel (Fedora)",
    };
    let reasons: String = rejected.iter().map(|reason| format!("  {reason}\n")).collect();
    format!(
        "no JDK of version {OLDEST} or later was found in JAVA_HOME, on PATH or where IDEs keep theirs\n{reasons}\
         Install one: {install}, or download it from https://adoptium.net\n\
         If you have one elsewhere, set JAVA_HOME to its folder."
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_old_and_new_version_schemes() {
        let texts = [r#""17.0.2""#, r#""26-ea""#, r#""1.8.0_392""#, r#"openjdk full version "11.0.9+1""#, "", r#""""#];
        assert_eq!(texts.map(super::feature_number), [Some(17), Some(26), Some(8), Some(11), None, None]);
    }

    #[test]
    fn spells_a_windows_disk_or_share_as_the_jvm_needs_it() {
        let plain = [r"\\?\C:\jdk", r"\\?\UNC\lab\apps\jdk", "/opt/jdk"].map(super::without_verbatim_prefix);
        assert_eq!(plain, [Some(r"C:\jdk".into()), Some(r"\\lab\apps\jdk".into()), None]);
    }
}
