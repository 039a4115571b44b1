//! Correct programs with changes that the assignment leaves free. The oracle cannot read these layouts and is not asked.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde::Deserialize;
use tree_sitter::Node;

use crate::Outcome;
use crate::seed::Seed;
use crate::styles::{CLASS, Style};
use crate::syntax::{descendants, method_name, parse};
use crate::trial::{Expected, Trial};

const CHANGES_AT_ONCE: [usize; 4] = [1, 2, 3, 4];

/// Pairs of a regular expression and its replacement.
type Edits = Vec<(String, String)>;

/// harmless.toml, which explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    layout: String,
    tracks: BTreeMap<String, Edits>,
    change: Vec<Change>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Change {
    name: String,
    slot: Option<String>,
    one_of: Vec<String>,
    at: BTreeMap<Place, String>,
    edits: Edits,
    styles: BTreeMap<String, Edits>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum Place {
    Fields,
    Main,
    Constructor,
    Tick,
    End,
    Cell,
    Row,
}

/// Up to `count` different programs, from each style in turn.
pub fn trials(styles: &[Style], count: usize, seed: &Seed) -> Outcome<Vec<Trial>> {
    let catalogue: Catalogue = toml::from_str(include_str!("harmless.toml"))?;
    let styles = seed.draw(styles.iter().collect(), count, |style| style.name.clone());
    let mut trials = BTreeMap::new();
    // Twice the turns make up for repeats.
    for (turn, style) in styles.iter().cycle().enumerate().take(2 * count) {
        if trials.len() < count {
            let trial = catalogue.trial(style, &seed.part("harmless").part(turn))?;
            trials.insert(trial.title.clone(), trial);
        }
    }
    Ok(trials.into_values().collect())
}

impl Catalogue {
    fn trial(&self, style: &Style, seed: &Seed) -> Outcome<Trial> {
        let fitting: Vec<&Change> = self.change.iter().filter(|change| change.fits(style)).collect();
        let mut slots = BTreeSet::new();
        let mut drawn = seed.draw(fitting, usize::MAX, |change| change.name.clone());
        drawn.retain(|change| slots.insert(change.slot.as_ref().unwrap_or(&change.name)));
        drawn.truncate(*seed.pick(&CHANGES_AT_ONCE));
        let in_order = self.change.iter().filter(|change| drawn.iter().any(|one| one.name == change.name));

        let (mut names, mut code, mut edits) = (Vec::new(), BTreeMap::<Place, String>::new(), Edits::new());
        for change in in_order {
            let choice =
                (!change.one_of.is_empty()).then(|| seed.part(&change.name).part("one of").pick(&change.one_of));
            let filled = |text: &str| choice.map_or(text.to_owned(), |choice| text.replace('@', choice));
            let number = change.one_of.iter().position(|one| Some(one) == choice);
            names.push(number.map_or(change.name.clone(), |number| format!("{}#{}", change.name, number + 1)));
            for (place, text) in &change.at {
                *code.entry(*place).or_default() += &format!("\n{}\n", filled(text));
            }
            let own = change.styles.get(&style.name).into_iter().flatten();
            edits.extend(own.chain(&change.edits).map(|(old, new)| (old.clone(), filled(new))));
        }

        let mut source = style.source.clone();
        let [cell, row] = [Place::Cell, Place::Row].map(|place| code.remove(&place).unwrap_or_default());
        if !cell.is_empty() || !row.is_empty() {
            source = edited(source, self.tracks.get(&style.name).ok_or(format!("{} has no track", style.name))?)?;
            *code.entry(Place::Fields).or_default() += &self.layout.replace("CELL", &cell).replace("ROW", &row);
        }
        for (place, text) in code {
            let offset = offset_of(place, &source).ok_or(format!("{} has no place for {text}", style.name))?;
            source.insert_str(offset, &text);
        }
        let title = format!("{} with {}", style.name, names.join(", "));
        Ok(Trial { title, source: edited(source, &edits)?, expected: Expected::Faults(Vec::new()) })
    }
}

impl Change {
    fn fits(&self, style: &Style) -> bool {
        self.styles.is_empty() || self.styles.contains_key(&style.name)
    }
}

fn edited(mut source: String, edits: &Edits) -> Outcome<String> {
    for (old, new) in edits {
        let pattern = Regex::new(old)?;
        if !pattern.is_match(&source) {
            return Err(format!("harmless.toml has nothing to replace for {old:?}").into());
        }
        source = pattern.replace_all(&source, new).into_owned();
    }
    Ok(source)
}

fn offset_of(place: Place, source: &str) -> Option<usize> {
    let tree = parse(source);
    let nodes = descendants(tree.root_node());
    let method = |name| nodes.iter().find(|node| method_name(**node, source) == Some(name));
    let inside = |node: &Node| Some(node.child_by_field_name("body")?.start_byte() + 1);
    let statement_with = |text: &str| {
        nodes.iter().find(|node| node.kind() == "expression_statement" && source[node.byte_range()].contains(text))
    };
    match place {
        Place::Fields => Some(method(CLASS)?.parent()?.start_byte() + 1),
        Place::Main => inside(method("main")?),
        Place::Constructor => inside(method(CLASS)?),
        Place::Tick => {
            let moves = ["simulateTortoiseMove(", "simulateHareMove("];
            moves.into_iter().filter_map(statement_with).map(Node::start_byte).min()
        }
        Place::End => statement_with("Time Elapsed").map(Node::end_byte),
        Place::Cell | Place::Row => None,
    }
}
