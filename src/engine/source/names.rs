//! Recognises a required name that was misspelt.

/// Whether `found` is `wanted`, but for letter case, underscores or a slip of the keys.
pub fn near_name(wanted: &str, found: &str) -> bool {
    distance(wanted, found).is_some()
}

/// The candidate that stands for `wanted`. One that is as near to another required name stands for neither.
pub fn best_name<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    all_required_names: &[impl AsRef<str>],
) -> Option<&'a str> {
    let rivals = || all_required_names.iter().map(AsRef::as_ref).filter(|name| *name != wanted);
    let ranked = candidates.into_iter().filter_map(|found| {
        let near = distance(wanted, found)?;
        let taken = found != wanted && rivals().any(|rival| distance(rival, found).is_some_and(|other| other <= near));
        (!taken).then_some(((near, found != wanted), found))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, found)| found)
}

/// The number of slips, if they are few for the name's length.
fn distance(wanted: &str, found: &str) -> Option<usize> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let (wanted, found) = (plain(wanted), plain(found));
    let allowed = (wanted.chars().count() / 5).min(3);
    let comparable = wanted.chars().count().abs_diff(found.chars().count()) <= allowed;
    comparable.then(|| strsim::osa_distance(&wanted, &found)).filter(|slips| *slips <= allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_near_and_other_words_are_not() {
        for (wanted, found, near) in [
            ("printPositions", "printPosition", true),
            ("printPositions", "print_postions", true),
            ("TortoiseAndHare", "TortiseAndHair", true),
            ("TortoiseAndHare", "TortoiseHare", true),
            ("MAX_MOVES", "maxMoves", true),
            ("MAX_MOVES", "MAX_MOVE", true),
            ("MAX_MOVES", "MIN_MOVES", false),
            ("TortoiseAndHare", "TortoiseAndHareTest", false),
            ("simulateHareMove", "simulateTortoiseMove", false),
            ("main", "gain", false),
        ] {
            assert_eq!(near_name(wanted, found), near, "{wanted} {found}");
        }
    }

    #[test]
    fn one_required_name_is_never_taken_for_another() {
        let required = ["moveCat", "moveRat"];
        assert_eq!(best_name("moveCat", ["moveRat", "moveBat"], &required), None);
        assert_eq!(best_name("moveCat", ["moveRat", "moveCatt"], &required), Some("moveCatt"));
        assert_eq!(best_name("moveCat", ["movecat", "moveCat"], &required), Some("moveCat"));
    }
}
