//! Every way to take a fact's values from a program's runs, whatever its words and layout.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::series::{Series, ValueKind, letters, value_of};
use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{PrintedLine, Transcript};
use crate::engine::words::{has_the_stem_of, is_negated, spaced};
use crate::kinds::reference::reading::Lexicon;
use crate::kinds::reference::reading::tokens::{LineToken, spanned};

/// So many of a run's last lines are also known by their place.
const CLOSING_LINES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    pub value: f64,
    pub line: usize,
    /// Its byte in the line.
    pub at: usize,
}

/// The cells that may be one fact, for each run.
#[derive(Debug, Clone, PartialEq)]
pub struct SampleColumn {
    pub runs: Vec<Vec<Cell>>,
    /// Whether the dice change it.
    pub varies: bool,
}

/// What the cells of a column have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Selection {
    /// The wording of their lines, and their place among its values.
    Slot(usize, usize),
    /// The same with values that stand together taken as one, for a list of any length.
    List(usize, usize),
    /// The call that began their lines, and their place from the end.
    FromTheEnd(usize, usize),
    /// Their line's place from the end of the run and their place in it, for a line that is worded in several ways.
    Closing(usize, usize),
    /// The call that printed them.
    Call(usize),
    /// Their place among the values of a line that the dice change, or all of those.
    Varying(Option<usize>),
}

/// A line without its marks.
struct LineValues {
    tokens: Vec<(LineToken, usize)>,
    /// The index among the tokens of each value of any fact, with the list that it is in.
    slots: Vec<(usize, usize)>,
    wording: usize,
    wording_of_lists: usize,
}

pub struct SampleSheet<'a> {
    pub lexicon: &'a Lexicon<'a>,
    pub runs: &'a [Rc<Transcript>],
    lines: HashMap<usize, LineValues>,
}

impl SampleColumn {
    pub fn series(&self) -> Vec<Series> {
        self.runs.iter().map(|cells| cells.iter().map(|cell| cell.value).collect()).collect()
    }

    pub fn overlaps(&self, other: &SampleColumn) -> bool {
        let shares = |(own, other): &(&Vec<Cell>, &Vec<Cell>)| {
            own.first().is_some_and(|own| other.iter().any(|other| (own.line, own.at) == (other.line, other.at)))
        };
        self.runs.iter().zip(&other.runs).any(|pair| shares(&pair) || shares(&(pair.1, pair.0)))
    }
}

impl<'a> SampleSheet<'a> {
    pub fn new(lexicon: &'a Lexicon<'a>, runs: &'a [Rc<Transcript>]) -> Self {
        let (mut lines, mut wordings) = (HashMap::new(), IndexSet::new());
        for line in runs.iter().flat_map(|run| &run.lines) {
            lines.entry(line.form).or_insert_with(|| {
                let tokens = spanned(&line.text, &line.pieces).into_iter().filter(|(token, _)| !token.is_mark());
                let tokens = Vec::from_iter(tokens.map(|(token, at)| (token, at.start)));
                let mut shape =
                    Vec::from_iter(tokens.iter().map(|(token, _)| token.word().filter(|_| !lexicon.is_value(token))));
                let (mut slots, mut lists) = (Vec::new(), 0);
                for index in (0..shape.len()).filter(|index| shape[*index].is_none()) {
                    lists += usize::from(index == 0 || shape[index - 1].is_some());
                    slots.push((index, lists));
                }
                let mut id = |shape: &[Option<&str>]| {
                    wordings.insert_full(spaced(shape.iter().map(|word| word.unwrap_or("#")))).0
                };
                let wording = id(&shape);
                shape.dedup_by(|a, b| a.is_none() && b.is_none());
                let wording_of_lists = id(&shape);
                LineValues { tokens, slots, wording, wording_of_lists }
            });
        }
        SampleSheet { lexicon, runs, lines }
    }

    /// The plainest come first.
    pub fn columns(&self, fact: usize) -> Vec<SampleColumn> {
        if self.lexicon.spec.facts[fact].value_kind() == ValueKind::Letters {
            return self.strings(fact);
        }
        let by_slot = self.gather(fact, |_, _, own, slot, _, _| vec![Selection::Slot(own.wording, slot)]);
        let varying = HashSet::<Selection>::from_iter(
            by_slot.iter().filter(|(_, cells)| self.varies(cells)).map(|(key, _)| *key),
        );
        let others = self.gather(fact, |line, later, own, slot, at, earlier| {
            let mut keys = vec![
                Selection::List(own.wording_of_lists, own.slots[slot].1),
                Selection::FromTheEnd(line.site, own.slots.len() - slot),
                Selection::Call(line.site_at(at)),
            ];
            keys.extend((later < CLOSING_LINES).then_some(Selection::Closing(later, slot)));
            if varying.contains(&Selection::Slot(own.wording, slot)) {
                keys.extend([Selection::Varying(Some(*earlier)), Selection::Varying(None)]);
                *earlier += 1;
            }
            keys
        });
        let columns = by_slot.values().chain(others.values()).filter_map(|cells| self.column(cells));
        distinct(columns.flat_map(|column| [Some(column.clone()), self.without_steady_rows(&column)]).flatten())
    }

    /// `keys` also gets the number of later lines, and a count of its own for each line.
    fn gather(
        &self,
        fact: usize,
        keys: impl Fn(&PrintedLine, usize, &LineValues, usize, usize, &mut usize) -> Vec<Selection>,
    ) -> IndexMap<Selection, Vec<(usize, Cell)>> {
        let mut all = IndexMap::<_, Vec<_>>::new();
        for (run, transcript) in self.runs.iter().enumerate() {
            for (index, line) in transcript.lines.iter().enumerate() {
                let (own, mut count) = (&self.lines[&line.form], 0);
                for (slot, (token, at)) in own.slots.iter().map(|(index, _)| &own.tokens[*index]).enumerate() {
                    let Some(value) = value_of(self.lexicon, fact, token) else { continue };
                    for key in keys(line, transcript.lines.len() - 1 - index, own, slot, *at, &mut count) {
                        all.entry(key).or_default().push((run, Cell { value, line: index, at: *at }));
                    }
                }
            }
        }
        all
    }

    fn varies(&self, cells: &[(usize, Cell)]) -> bool {
        let mut first = HashMap::new();
        cells.chunk_by(|a, b| a.0 == b.0).any(|own| {
            let values = |cells: &'_ [(usize, Cell)]| Vec::from_iter(cells.iter().map(|(_, cell)| cell.value));
            values(first.entry(self.runs[own[0].0].plan.trial).or_insert(own)) != values(own)
        })
    }

    /// `None` if most runs lack it.
    fn column(&self, cells: &[(usize, Cell)]) -> Option<SampleColumn> {
        (2 * cells.chunk_by(|a, b| a.0 == b.0).count() >= self.runs.len()).then(|| {
            let mut runs = vec![Vec::new(); self.runs.len()];
            cells.iter().for_each(|(run, cell)| runs[*run].push(*cell));
            SampleColumn { runs, varies: self.varies(cells) }
        })
    }

    /// A table may have rows that the solution's lacks, for a total or for what cannot happen.
    fn without_steady_rows(&self, column: &SampleColumn) -> Option<SampleColumn> {
        let first = column
            .runs
            .first()
            .filter(|first| column.varies && column.runs.iter().all(|own| own.len() == first.len()))?;
        let varying = Vec::from_iter(
            (0..first.len()).filter(|row| column.runs.iter().any(|own| own[*row].value != first[*row].value)),
        );
        Some(SampleColumn {
            runs: column.runs.iter().map(|own| varying.iter().map(|row| own[*row]).collect()).collect(),
            varies: true,
        })
    }

    /// For each call that prints lines, and for each place in a run, since several calls may begin one line.
    fn strings(&self, fact: usize) -> Vec<SampleColumn> {
        let spec = self.lexicon.spec;
        let due = spec.trials.iter().filter_map(|trial| spec.measured(trial)).flat_map(|measured| &measured.runs);
        let alphabet = HashSet::<u64>::from_iter(due.flat_map(|run| &run.0[fact]).map(|letter| letter.to_bits()));
        let is_in_its_letters =
            |cells: &&Vec<(usize, Cell)>| cells.iter().all(|(_, cell)| alphabet.contains(&cell.value.to_bits()));
        let mut each = Vec::new();
        for groups in [self.varying_letters(|line, _| line.site), self.varying_letters(|_, index| index)] {
            let joined = [groups.concat(), groups.iter().filter(is_in_its_letters).flatten().copied().collect()];
            each.extend(groups.into_iter().chain(joined));
        }
        // A fault may make the edge of a grid the same in every run, so its rows are also taken whole.
        let rows = self.runs.iter().enumerate().flat_map(|(run, transcript)| {
            transcript.lines.iter().enumerate().map(move |(line, own)| {
                let all = letters(&without_escapes(&own.text)).into_iter().enumerate();
                Vec::from_iter(all.map(|(at, value)| (run, Cell { value, line, at })))
            })
        });
        each.push(rows.filter(|row| is_in_its_letters(&row)).flatten().collect());
        each.iter_mut().for_each(|cells| cells.sort_by_key(|(run, cell)| (*run, cell.line)));
        distinct(each.iter().filter_map(|cells| self.column(cells)))
    }

    /// For each group of lines, what is left of them without the start and the end that every run has.
    fn varying_letters(&self, group_of: fn(&PrintedLine, usize) -> usize) -> Vec<Vec<(usize, Cell)>> {
        let mut alike = IndexMap::<_, Vec<(usize, usize, Series)>>::new();
        for (run, transcript) in self.runs.iter().enumerate() {
            let mut earlier = HashMap::<usize, usize>::new();
            for (index, line) in transcript.lines.iter().enumerate() {
                let group = group_of(line, index);
                let nth = earlier.entry(group).and_modify(|count| *count += 1).or_default();
                let own = letters(&without_escapes(&line.text));
                alike.entry((group, transcript.plan.trial, *nth)).or_default().push((run, index, own));
            }
        }
        let mut groups = IndexMap::<usize, Vec<(usize, Cell)>>::new();
        for ((group, ..), lines) in alike {
            let (first, shortest) = (&lines[0].2, lines.iter().map(|(.., own)| own.len()).min().unwrap_or_default());
            let start = (0..shortest).take_while(|at| lines.iter().all(|(.., own)| own[*at] == first[*at])).count();
            let is_shared =
                |back: &usize| lines.iter().all(|(.., own)| own[own.len() - back] == first[first.len() - back]);
            let end = (1..=shortest - start).take_while(is_shared).count();
            for (run, line, own) in &lines {
                let cells = (start..own.len() - end).map(|at| (*run, Cell { value: own[at], line: *line, at }));
                groups.entry(group).or_default().extend(cells);
            }
        }
        groups.into_values().collect()
    }

    /// The facts whose cues stand by a column: before its values, or after them in a line that has none before any.
    pub fn cued(&self, column: &SampleColumn) -> Vec<usize> {
        let Some((run, cell)) = column.runs.iter().enumerate().find_map(|(run, cells)| Some((run, cells.first()?)))
        else {
            return Vec::new();
        };
        let tokens = &self.lines[&self.runs[run].lines[cell.line].form].tokens;
        let clauses = Vec::from_iter(tokens.split(|(token, _)| self.lexicon.is_value(token)));
        let facts_in = |clause: &[(LineToken, usize)]| {
            let words = Vec::from_iter(clause.iter().filter_map(|(token, _)| token.word()));
            let has = |cue: &String| words.iter().any(|word| has_the_stem_of(word, &cue.to_lowercase()));
            let is_denied = is_negated(&spaced(words.iter().copied())) || words.contains(&"without");
            let facts = self.lexicon.spec.facts.values().enumerate();
            Vec::from_iter(facts.filter(|(_, fact)| !is_denied && fact.cues.iter().any(has)).map(|(index, _)| index))
        };
        let before = tokens.iter().filter(|(token, at)| *at < cell.at && self.lexicon.is_value(token)).count();
        let are_after = facts_in(clauses[0]).is_empty() && !facts_in(clauses[clauses.len() - 1]).is_empty();
        clauses.get(before + usize::from(are_after)).map_or(Vec::new(), |clause| facts_in(clause))
    }

    /// The words that come and go with the dice and are no value of any fact, each with a line that has it.
    pub fn unknown_words(&self) -> IndexMap<&str, &str> {
        let (mut runs_with, mut lines) = (HashMap::<&str, usize>::new(), IndexMap::new());
        let runs = Vec::from_iter(self.runs.iter().filter(|run| run.plan.trial == self.runs[0].plan.trial));
        for run in &runs {
            let words = run.lines.iter().flat_map(|line| {
                let tokens = self.lines[&line.form].tokens.iter().filter(|(token, _)| !self.lexicon.is_value(token));
                tokens.filter_map(|(token, _)| Some((token.word()?, &*line.text)))
            });
            for (word, line) in IndexMap::<&str, &str>::from_iter(words) {
                *runs_with.entry(word).or_default() += 1;
                lines.entry(word).or_insert(line);
            }
        }
        lines.retain(|word, _| runs_with[word] < runs.len() && self.lexicon.means.of(word).is_none());
        lines
    }
}

/// Without those that repeat an earlier one.
fn distinct(columns: impl Iterator<Item = SampleColumn>) -> Vec<SampleColumn> {
    let mut kept = Vec::new();
    for column in columns {
        if !kept.contains(&column) {
            kept.push(column);
        }
    }
    kept
}
