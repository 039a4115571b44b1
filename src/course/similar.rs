//! Points out submissions that are the same but for comments, layout and names. No score depends on it.

use std::collections::BTreeMap;

use super::grade::Grade;
use super::words::some_of;

/// Of fixtures/reference/TortoiseAndHare.java, which anybody can read. The program itself stays out of the binary.
const REFERENCE_FINGERPRINT: &str = "d0b9ee5b53cc950c166f6dff7bc4e68b65eac0c8999d72e649a3b5206bbf0d44";

pub struct Group {
    /// They are also the same as the public reference solution.
    pub is_reference: bool,
    /// Indexes into the grades.
    pub members: Vec<usize>,
}

/// Finds the groups, and asks for a look at each of their members.
pub fn point_out(grades: &mut [Grade]) -> Vec<Group> {
    let mut alike: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, grade) in grades.iter().enumerate() {
        if let Some(fingerprint) = &grade.fingerprint {
            alike.entry(fingerprint).or_default().push(index);
        }
    }
    let groups =
        alike.into_iter().map(|(print, members)| Group { is_reference: print == REFERENCE_FINGERPRINT, members });
    let mut groups: Vec<Group> = groups.filter(|group| group.is_reference || group.members.len() > 1).collect();
    groups.sort_by_key(|group| group.members[0]);
    for group in &groups {
        for member in &group.members {
            let others = group.members.iter().filter(|other| *other != member).map(|other| &grades[*other].id);
            let same_as = if group.is_reference { "the public reference solution".into() } else { some_of(others, 5) };
            grades[*member].doubt(format!("The same as {same_as} but for comments, layout and names."));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::engine::submission::Submission;
    use crate::kinds::Spec;

    #[test]
    fn the_fingerprint_is_that_of_the_reference() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/reference/TortoiseAndHare.java");
        let reference = Submission::open(&path, &Spec::load(Spec::DEFAULT).unwrap().sought()).unwrap();
        assert_eq!(super::REFERENCE_FINGERPRINT, crate::engine::source::fingerprint(&reference));
    }
}
