//! Measures the ranking on the fixtures, each of which was written apart, and on disguised copies of them.

use std::fs;
use std::ops::Range;
use std::path::Path;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use regex::Regex;
use tree_sitter::{Node, Parser};

use super::*;

type Disguise = fn(&str, &mut StdRng) -> String;

const DISGUISES: [Disguise; 9] =
    [rename, reorder, swap_statements, respell, flip, pad, reword, make_private, drop_comments];
const COPIES_IN_A_CLASS: usize = 6;

/// The program in each folder of these folders.
fn programs(tops: impl Iterator<Item = PathBuf>) -> Vec<String> {
    let mut folders =
        Vec::from_iter(tops.flat_map(|top| fs::read_dir(top).unwrap()).map(|entry| entry.unwrap().path()));
    folders.sort();
    let sought = Spec::load(Spec::DEFAULT).unwrap().sought();
    let opened = folders.iter().filter_map(|folder| Submission::open(folder, &sought).ok());
    opened.map(|program| program.files.into_iter().map(|file| file.text + "\n").collect()).collect()
}

fn fixtures() -> Vec<String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    programs(["styles", "students"].into_iter().map(|kind| top.join(kind)))
}

/// Replaces the nodes for which `edit` has a new text, and nothing within those.
fn rewrite(source: &str, mut edit: impl FnMut(Node) -> Option<String>) -> String {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).unwrap();
    let tree = parser.parse(source, None).unwrap();
    let (mut waiting, mut edits) = (vec![tree.root_node()], Vec::<(Range<usize>, String)>::new());
    while let Some(node) = waiting.pop() {
        match edit(node) {
            Some(new) => edits.push((node.byte_range(), new)),
            None => waiting.extend(node.children(&mut node.walk())),
        }
    }
    // The walk goes from the end, so each range still holds.
    let mut copy = source.to_owned();
    edits.into_iter().for_each(|(range, new)| copy.replace_range(range, &new));
    copy
}

fn rename(source: &str, random: &mut StdRng) -> String {
    let mut own = HashMap::new();
    rewrite(source, |node| {
        let declares = ["_declaration", "_declarator", "_parameter"].iter().any(|end| node.kind().ends_with(end));
        let name = node.child_by_field_name("name").filter(|_| declares).map(|name| &source[name.byte_range()]);
        let name = name.filter(|name| *name != "main")?;
        own.insert(name, format!("{}x{}", &name[..1], random.random::<u16>()));
        None
    });
    rewrite(source, |node| own.get(&source[node.byte_range()]).filter(|_| node.kind().ends_with("identifier")).cloned())
}

fn reorder(source: &str, random: &mut StdRng) -> String {
    rewrite(source, |node| {
        (node.kind() == "class_body").then(|| {
            let mut members =
                Vec::from_iter(node.named_children(&mut node.walk()).map(|one| &source[one.byte_range()]));
            members.shuffle(random);
            format!("{{\n{}\n}}", members.join("\n"))
        })
    })
}

/// Exchanges one pair of neighbouring statements in three. The copy need not work to be ranked.
fn swap_statements(source: &str, random: &mut StdRng) -> String {
    let is_simple = |node: &Node| ["expression_statement", "local_variable_declaration"].contains(&node.kind());
    let mut displaced = None;
    rewrite(source, |node| {
        displaced.take_if(|(id, _)| *id == node.id()).map(|(_, text)| text).or_else(|| {
            let before = node.prev_named_sibling().filter(|before| is_simple(before) && is_simple(&node))?;
            random.random_bool(1.0 / 3.0).then(|| {
                displaced = Some((before.id(), source[node.byte_range()].to_owned()));
                source[before.byte_range()].to_owned()
            })
        })
    })
}

fn respell(source: &str, _: &mut StdRng) -> String {
    let source = Regex::new(r"(\w+) ([-+])= ").unwrap().replace_all(source, "$1 = $1 $2 ");
    Regex::new(r"(\w+)\+\+([;)])").unwrap().replace_all(&source, "$1 += 1$2").into_owned()
}

fn flip(source: &str, random: &mut StdRng) -> String {
    rewrite(source, |node| {
        let part = |name| Some(&source[node.child_by_field_name(name)?.byte_range()]);
        let mirrored = [("<", ">"), (">", "<"), ("<=", ">="), (">=", "<="), ("==", "==")];
        let (_, operator) = mirrored.into_iter().find(|(operator, _)| part("operator") == Some(operator))?;
        random.random_bool(0.5).then_some(format!("{} {operator} {}", part("right")?, part("left")?))
    })
}

/// Puts a statement that does nothing after one in five.
fn pad(source: &str, random: &mut StdRng) -> String {
    rewrite(source, |node| {
        let is_statement = ["expression_statement", "local_variable_declaration"].contains(&node.kind());
        let number = random.random::<u8>();
        (is_statement && node.parent()?.kind() == "block" && random.random_bool(0.2))
            .then(|| format!("{} int spare{number} = {number};", &source[node.byte_range()]))
    })
}

fn reword(source: &str, _: &mut StdRng) -> String {
    rewrite(source, |node| (node.kind() == "string_literal").then(|| source[node.byte_range()].to_uppercase()))
}

fn make_private(source: &str, _: &mut StdRng) -> String {
    let is_bare = |node: Node| node.child(0).is_some_and(|first| first.kind() != "modifiers");
    let is_member = |node: Node| ["field_declaration", "method_declaration"].contains(&node.kind());
    rewrite(source, |node| {
        (is_member(node) && is_bare(node)).then(|| format!("private {}", &source[node.byte_range()]))
    })
}

fn drop_comments(source: &str, _: &mut StdRng) -> String {
    rewrite(source, |node| node.kind().ends_with("comment").then(String::new))
}

fn runs(source: &str) -> Vec<Hash> {
    TokenizedProgram::of([source].into_iter()).runs()
}

/// How many copies, of how many, are listed above every independent pair of their class, and how many of those are listed.
fn measure(
    programs: &[String],
    classes: usize,
    size: usize,
    disguises: Range<usize>,
    seed: u64,
) -> (usize, usize, usize) {
    let random = &mut StdRng::seed_from_u64(seed);
    let prints = Vec::from_iter(programs.iter().map(|program| runs(program)));
    let (mut found, mut independent) = (0, 0);
    for _ in 0..classes {
        let mut authors = Vec::from_iter(0..programs.len());
        authors.shuffle(random);
        authors.truncate(size);
        let mut class = Vec::from_iter(authors.iter().map(|author| prints[*author].clone()));
        for original in 0..COPIES_IN_A_CLASS {
            let count = random.random_range(disguises.clone());
            let chosen = Vec::from_iter(DISGUISES.sample(random, count));
            let source = programs[authors[original]].clone();
            class.push(runs(&chosen.into_iter().fold(source, |copy, disguise| disguise(&copy, random))));
            authors.push(authors[original]);
        }
        let (ranked, _) = rank(class, &HashSet::new());
        found += ranked.iter().take_while(|([one, other], _)| authors[*one] == authors[*other]).count();
        independent += ranked.iter().filter(|([one, other], _)| authors[*one] != authors[*other]).count();
    }
    (found, classes * COPIES_IN_A_CLASS, independent)
}

#[test]
fn disguised_copies_rank_above_every_independent_pair() {
    let (found, copies, independent) = measure(&fixtures(), 10, 60, 1..10, 1);
    assert!(independent < copies, "{independent} independent pairs are listed");
    assert!(found * 100 >= copies * 95, "{found} of {copies}");
}

/// PROGRAMS may list other folders, as PATH does, with a folder in each for every independent program.
#[test]
#[ignore = "prints the figures of docs/figures.md"]
fn figures() {
    let programs = std::env::var_os("PROGRAMS").map_or_else(fixtures, |tops| programs(std::env::split_paths(&tops)));
    let measures =
        [1..10, 9..10].into_iter().flat_map(|disguises| [20, programs.len()].map(|size| (size, disguises.clone())));
    let mut is_met = true;
    for (size, disguises) in measures {
        let (found, copies, independent) = measure(&programs, 50, size, disguises.clone(), 2);
        println!(
            "{size} programs, {} to {} disguises: {found} of {copies}, and {independent} other pairs",
            disguises.start,
            disguises.end - 1
        );
        is_met &= found * 100 >= copies * 95;
    }
    assert!(is_met);
}

#[test]
fn what_was_handed_out_or_is_common_makes_no_pair() {
    let programs = fixtures();
    let with_starter = |own: &String| runs(&format!("{}{own}", programs[0]));
    let share = |students: usize, given: &[Hash]| {
        let class = programs[1..=students].iter().map(with_starter).collect();
        rank(class, &given.iter().copied().collect())
            .0
            .into_iter()
            .find(|(pair, _)| *pair == [0, 1])
            .map_or(0.0, |(_, share)| share)
    };
    let unknown = share(2, &[]);
    assert!(unknown > 0.4, "{unknown}");
    for known in [share(2, &runs(&programs[0])), share(30, &[])] {
        assert!(known < unknown / 2.0, "{known} against {unknown}");
    }
}

#[test]
fn the_stored_runs_are_the_references() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let source = fs::read_to_string(top.join("fixtures/reference/TortoiseAndHare.java")).unwrap();
    let bytes = Vec::from_iter(runs(&source).into_iter().flat_map(Hash::to_le_bytes));
    if std::env::var_os("UPDATE_SAMPLE").is_some() {
        fs::write(top.join("src/course/copies/reference.runs"), &bytes).unwrap();
    }
    assert!(bytes == REFERENCE_RUNS, "run UPDATE_SAMPLE=1 cargo test --lib stored_runs");
}
