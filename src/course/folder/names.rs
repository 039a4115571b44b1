//! Gives each student's folder, and each source in it, a name that is safe and its own on every file system.

use std::collections::HashMap;

use crate::course::words::digest;

const MAX_BYTES: usize = 80;
const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// The id itself where possible; otherwise what is safe of it, and a hash of the whole.
pub fn safe_names(ids: &[&str]) -> Vec<String> {
    // macOS and Windows take names that differ in letter case, or in how an accent is stored, for one.
    let folded = |id: &str| deunicode::deunicode(id).to_lowercase();
    let mut sharers: HashMap<String, usize> = HashMap::new();
    ids.iter().for_each(|id| *sharers.entry(folded(id)).or_default() += 1);
    let name = |id: &&str| {
        if is_safe(id) && sharers[&folded(id)] == 1 {
            return (*id).to_owned();
        }
        let safe = deunicode::deunicode(id).replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        format!("{safe:.40}~{}", &digest([id])[..8])
    };
    ids.iter().map(name).collect()
}

fn is_safe(id: &str) -> bool {
    let stem = id.split('.').next().unwrap_or(id).trim_end().to_lowercase();
    let device = stem.strip_suffix(|digit: char| digit.is_ascii_digit()).unwrap_or(&stem);
    id.len() <= MAX_BYTES
        && id.starts_with(char::is_alphanumeric)
        && !id.ends_with(['.', ' '])
        && id.chars().all(|letter| letter.is_alphanumeric() || " .,_-@+'()".contains(letter))
        && !WINDOWS_DEVICES.contains(&device)
        && !id.eq_ignore_ascii_case("info.csv")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_ids_stay() {
        let ids = ["a.example", "00123", "Zoë O'Neil", "ann@example.edu", "connor"];
        assert_eq!(safe_names(&ids), ids);
    }

    #[test]
    fn unsafe_and_colliding_ids_get_their_own_plain_names() {
        let long = "x".repeat(300);
        let ids = ["..", "a/b", "a\\b", "NUL.txt", "-rf", "Ann", "ann", "é", "e\u{301}", "a.", "info.csv", &long];
        let names = safe_names(&ids);
        let plain = regex::Regex::new("^[[:word:]]{0,40}~[[:xdigit:]]{8}$").unwrap();
        assert!(names.iter().all(|name| plain.is_match(name)), "{names:?}");
        let distinct: std::collections::HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        assert_eq!(distinct.len(), ids.len());
    }
}
