//! Makes one fact of lines that each say a different thing, such as a verdict.

use indexmap::{IndexMap, IndexSet};

use super::lines::{LineKind, text_of};
use super::names::{is_telling, unused};
use crate::engine::words::{PHRASES, is_negated, plain_outcome, spaced};
use crate::kinds::reference::spec::Fact;

/// The place of the one word in which the lines differ, if that says it by itself, as in "The coin shows heads".
fn telling_slot(group: &[&LineKind]) -> Option<usize> {
    let first = &group[0].tokens;
    let mut differing = (0..first.len())
        .filter(|slot| group.iter().any(|kind| kind.tokens.get(*slot).is_none_or(|own| own.0 != first[*slot].0)));
    let slot = differing.next().filter(|_| differing.next().is_none())?;
    let tells = |word: &str| is_telling(word) && plain_outcome(word).is_none();
    group
        .iter()
        .all(|kind| kind.tokens.len() == first.len() && kind.tokens[slot].0.word().is_some_and(tells))
        .then_some(slot)
}

/// What such lines are about: the coin.
pub fn subject<'k>(group: &[&'k LineKind]) -> Option<&'k str> {
    match &group[0].tokens[..telling_slot(group)?] {
        [(article, _), (noun, _), _] if article.word() == Some("the") => noun.word(),
        _ => None,
    }
}

pub fn statements(group: &[&LineKind]) -> Fact {
    let words =
        |kind: &LineKind| Vec::from_iter(kind.tokens.iter().filter_map(|(token, _)| token.word().map(String::from)));
    // A heading that they all have, such as "The ball says:", is no part of any.
    let is_shared = |at: &usize| {
        group.iter().all(|kind| kind.tokens.len() > at + 1 && kind.tokens[*at].0 == group[0].tokens[*at].0)
    };
    let ends_a_heading = |at: &usize| group[0].example.text[group[0].tokens[*at].1.end..].starts_with(':');
    let start = (0..).take_while(is_shared).filter(ends_a_heading).last().map_or(0, |at| at + 1);
    let (mut says, slot) = (IndexMap::new(), telling_slot(group));
    for kind in group {
        let own = words(kind);
        let tells_apart = |word: &&String| is_telling(word) && !group.iter().all(|other| words(other).contains(word));
        let telling = Vec::from_iter(own.iter().filter(|word| is_telling(word)).cloned());
        let skipped = kind.tokens[..start].iter().filter(|(token, _)| token.word().is_some()).count();
        let name = match own.len() - skipped {
            _ if own.iter().filter(tells_apart).count() == 1
                && !is_negated(&spaced(own.iter().map(String::as_str))) =>
            {
                own.iter().filter(tells_apart).cloned().collect()
            }
            ..=5 => own[skipped..].iter().skip_while(|word| !is_telling(word)).cloned().collect(),
            _ => telling[telling.len().saturating_sub(4)..].to_vec(),
        };
        let line = spaced(own.iter().map(String::as_str));
        let has = |phrase: &String| line.ends_with(&format!(" {phrase} ")) && !is_negated(&line);
        let alike = PHRASES.alike.iter().filter(|all| all[..2].iter().any(has)).flatten().cloned();
        let mut others = Vec::from_iter(alike);
        if others.is_empty() {
            others.extend(slot.map(|slot| text_of(&kind.tokens[slot].0).to_owned()));
        }
        let phrases =
            IndexSet::<String>::from_iter([kind.pattern(&[], start), kind.pattern(&[], 0)].into_iter().chain(others));
        says.insert(
            unused(&says, &if name.is_empty() { "plain".to_owned() } else { name.join("-") }),
            phrases.into_iter().collect(),
        );
    }
    says.sort_keys();
    Fact { says, ..Fact::default() }
}
