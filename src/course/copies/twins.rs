//! Points out submissions that are the same but for comments, layout and names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::course::student::Student;
use crate::course::words::some_of;

/// Of fixtures/reference/TortoiseAndHare.java, which anybody can read. The program itself stays out of the binary.
const REFERENCE_FINGERPRINT: &str = "d0b9ee5b53cc950c166f6dff7bc4e68b65eac0c8999d72e649a3b5206bbf0d44";

#[derive(Serialize, Deserialize)]
pub struct TwinGroup {
    /// They are also the same as the public reference solution.
    pub is_reference: bool,
    /// Indexes into the students.
    pub members: Vec<usize>,
}

/// Finds the groups, and asks for a look at each of their members. Also returns one student for each distinct program.
pub fn point_out(students: &mut [Student], fingerprints: &[Option<&str>]) -> (Vec<TwinGroup>, Vec<usize>) {
    let mut alike: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, fingerprint) in fingerprints.iter().enumerate() {
        students[index].twin = None;
        fingerprint.iter().for_each(|print| alike.entry(print).or_default().push(index));
    }
    let mut distinct = Vec::from_iter(alike.values().map(|members| members[0]));
    distinct.sort_unstable();
    let are_one_team = |members: &[usize]| {
        let team = &students[members[0]].team;
        members.len() == 1 || (team.is_some() && members.iter().all(|member| students[*member].team == *team))
    };
    let groups =
        alike.into_iter().map(|(print, members)| TwinGroup { is_reference: print == REFERENCE_FINGERPRINT, members });
    let mut groups: Vec<TwinGroup> =
        groups.filter(|group| group.is_reference || !are_one_team(&group.members)).collect();
    groups.sort_by_key(|group| group.members[0]);
    for group in &groups {
        for member in &group.members {
            let others = group.members.iter().filter(|other| *other != member).map(|other| &students[*other].id);
            let same_as = if group.is_reference { "the public reference solution".into() } else { some_of(others, 5) };
            students[*member].twin = Some(format!("The same as {same_as} but for comments, layout and names."));
        }
    }
    (groups, distinct)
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
