//! Where IDEs, version managers and installers keep their JDKs.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Replaces the machine-wide places with a list of folders that hold JDKs; empty for none.
const SYSTEM_PLACES_VARIABLE: &str = "RACECHECK_JDK_FOLDERS";

/// Under the user's home. A `*` stands for the rest of a name.
const USER: &[&str] = &[
    // IntelliJ's downloads, and its own runtime
    ".jdks/*",
    "Library/Java/JavaVirtualMachines/*",
    ".local/share/JetBrains/Toolbox/apps/*/jbr",
    "Applications/*/Contents/jbr",
    "AppData/Local/Programs/*/jbr",
    // Eclipse
    ".p2/pool/plugins/org.eclipse.justj.openjdk*/jre",
    "eclipse/plugins/org.eclipse.justj.openjdk*/jre",
    "eclipse/*/eclipse/plugins/org.eclipse.justj.openjdk*/jre",
    // VS Code and its Coding Pack
    ".vscode*/extensions/redhat.java*/jre/*",
    "AppData/Local/Programs/Eclipse Adoptium/*",
    // Version managers and build tools
    ".sdkman/candidates/java/*",
    ".asdf/installs/java/*",
    ".local/share/mise/installs/java/*",
    ".jenv/versions/*",
    ".gradle/jdks/*",
    "scoop/apps/*/current",
];

const LINUX: &[&str] = &[
    "usr/lib/jvm/*",
    "usr/lib64/jvm/*",
    "usr/java/*",
    "opt/java/*",
    "opt/jdk*",
    "opt/*/jbr",
    "opt/eclipse*/plugins/org.eclipse.justj.openjdk*/jre",
    "snap/*/current/jbr",
    "snap/eclipse/current/plugins/org.eclipse.justj.openjdk*/jre",
    "usr/share/bluej/jdk",
    "usr/lib/apache-netbeans/jdk",
];

const MACOS: &[&str] = &[
    "Library/Java/JavaVirtualMachines/*",
    "opt/homebrew/opt/openjdk*",
    "usr/local/opt/openjdk*",
    "Applications/*/Contents/jbr",
    "Applications/Eclipse*/Contents/Eclipse/plugins/org.eclipse.justj.openjdk*/jre",
    "Applications/Apache NetBeans*",
    "Applications/BlueJ*/Contents/PlugIns/*",
];

/// Under Program Files.
const WINDOWS: &[&str] = &[
    "Java/*",
    "Eclipse Adoptium/*",
    "Microsoft/jdk*",
    "Amazon Corretto/*",
    "Zulu/*",
    "BellSoft/*",
    "JetBrains/*/jbr",
    "Android/*/jbr",
    "Apache NetBeans*/jdk",
    "BlueJ/jdk",
    "jGRASP/bundled/java",
];

/// Every Java home in those places, in a fixed order.
pub fn homes() -> Vec<PathBuf> {
    let mut searches: Vec<(PathBuf, &[&str])> = env::home_dir().map(|home| (home, USER)).into_iter().collect();
    match (env::var_os(SYSTEM_PLACES_VARIABLE), env::consts::OS) {
        (Some(list), _) => searches.extend(env::split_paths(&list).map(|folder| (folder, &["*"][..]))),
        (None, "windows") => searches.extend(env::var_os("ProgramFiles").map(|folder| (folder.into(), WINDOWS))),
        (None, "macos") => searches.push(("/".into(), MACOS)),
        (None, _) => searches.push(("/".into(), LINUX)),
    }
    let mut homes: Vec<PathBuf> = searches
        .iter()
        .filter(|(root, _)| root.is_absolute())
        .flat_map(|(root, patterns)| patterns.iter().flat_map(|pattern| expand(root, pattern)))
        .flat_map(|found| [found.join("Contents/Home"), found])
        .filter(|home| super::tool(home, "java").is_file())
        .collect();
    homes.sort();
    homes
}

fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![root.to_owned()], |folders, part| match part.strip_suffix('*') {
        None => folders.iter().map(|folder| folder.join(part)).collect(),
        Some(start) => folders
            .iter()
            .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path())
            .collect(),
    })
}
