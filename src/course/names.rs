//! People's names, which each platform orders and spells in its own way.

/// The same for one name in any order, letter case and punctuation, with or without accents. Numbers are left out.
pub fn key(name: &str) -> String {
    let mut words = words(&deunicode::deunicode(name));
    words.retain(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    words.sort();
    words.join(" ")
}

/// Whether two names can be one person's. Either may lack a middle name, or be run together as Canvas does.
pub fn agree(one: &str, other: &str) -> bool {
    // Some platforms drop the letters that others spell without their accents.
    let spellings = |name: &str| [deunicode::deunicode(name), name.replace(|letter: char| !letter.is_ascii(), "")];
    let others = spellings(other).map(|name| words(&name));
    spellings(one).iter().map(|name| words(name)).any(|one| {
        others.iter().any(|other| is_within(&one, other) || is_within(other, &one) || is_run_together(&one, other))
    })
}

fn is_within(short: &[String], long: &[String]) -> bool {
    !short.is_empty() && short.iter().all(|word| long.contains(word))
}

/// Whether `joined` is the words of `parts` in some order: all of them, or at least two.
fn is_run_together(joined: &[String], parts: &[String]) -> bool {
    fn spell(rest: &str, parts: &[&str], used: usize) -> bool {
        let next = |at: usize| Some((rest.strip_prefix(parts[at])?, [&parts[..at], &parts[at + 1..]].concat()));
        (rest.is_empty() && (used > 1 || (used == 1 && parts.is_empty())))
            || (0..parts.len()).filter_map(next).any(|(rest, parts)| spell(rest, &parts, used + 1))
    }
    // Every order of the words may be tried, so their number is bounded.
    const MOST_WORDS: usize = 8;
    spell(&joined.concat(), &Vec::from_iter(parts.iter().take(MOST_WORDS).map(String::as_str)), 0)
}

fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace('\'', "");
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_agree() {
        for (one, other) in [
            ("Ann Example", "EXAMPLE, Ann"),
            ("Ann (Annie) B. Example", "Ann Example"),
            ("exampleann", "Example, Ann"),
            ("exampleann", "Example, Ann Marie"),
            ("oneilzo", "O'Neil, Zoë"),
            ("oneilzoe", "O’Neil, Zoë"),
            ("José Núñez", "Jos\u{fffd} N\u{fffd}\u{fffd}ez"),
            ("王小明", "小明 王"),
        ] {
            assert!(agree(one, other), "{one}");
        }
        for (one, other) in [("Team Red", "Cy Madeup"), ("Ann Example", "Bo Example"), ("examplebo", "Example, Ann")] {
            assert!(!agree(one, other), "{one}");
        }
        assert!(!agree("王小明", "李小明"));
    }
}
