//! Spells paths for Java's launcher, which on Windows turns each letter outside the ANSI code page into `?`.

use std::env;
use std::path::{Component, Path, PathBuf};

/// For the command line of a JVM that runs in a `TempFolder`.
pub fn argument(path: &Path) -> PathBuf {
    if !may_be_misread(path) {
        return path.to_owned();
    }
    // The letters are mostly the user's name, which the run's folder shares. Not every disk keeps short names.
    from_child_of(&env::temp_dir(), path).filter(|path| !may_be_misread(path)).unwrap_or_else(|| program(path))
}

/// For starting the launcher, which finds its JDK by the path that it was started with.
pub fn program(path: &Path) -> PathBuf {
    #[cfg(windows)]
    if may_be_misread(path)
        && let Some(short) = short_name(path).filter(|short| !may_be_misread(short))
    {
        return short;
    }
    path.to_owned()
}

pub fn may_be_misread(path: &Path) -> bool {
    cfg!(windows) && !path.as_os_str().is_ascii()
}

/// The way to `path` from any folder directly inside `parent`, if both are on one disk.
fn from_child_of(parent: &Path, path: &Path) -> Option<PathBuf> {
    let shared = parent.ancestors().position(|ancestor| path.starts_with(ancestor))?;
    let down = path.strip_prefix(parent.ancestors().nth(shared)?).ok()?;
    Some(std::iter::repeat_n(Component::ParentDir, shared + 1).chain(down.components()).collect())
}

/// The 8.3 form of a path. Parts that do not exist yet stay as they are.
#[cfg(windows)]
fn short_name(path: &Path) -> Option<PathBuf> {
    use std::ffi::OsString;
    use std::os::windows::ffi::{OsStrExt, OsStringExt};

    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    if !path.exists() {
        return Some(short_name(path.parent()?)?.join(path.file_name()?));
    }
    let long: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut short = [0; 1024];
    // SAFETY: the name ends with a zero, and the buffer has the length that is given.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) } as usize;
    (length > 0).then_some(OsString::from_wide(short.get(..length)?).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_from_a_runs_folder_leaves_out_what_both_paths_share() {
        let way = |path: &str| from_child_of(Path::new("/Users/Дима/Local/Temp/"), Path::new(path));
        assert_eq!(way("/Users/Дима/Local/racecheck/helper.jar"), Some("../../racecheck/helper.jar".into()));
        assert_eq!(way("/Users/Дима/Local/Temp/work/A.java"), Some("../work/A.java".into()));
        assert_eq!(way("/Users/Дима2/a"), Some("../../../../Дима2/a".into()));
        assert_eq!(way("elsewhere/a"), None);
    }
}
