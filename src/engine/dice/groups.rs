//! Sorts the faces of a die into groups after which a program goes on alike.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::Stream;
use super::pieces::PieceSearch;
use super::tree::{Care, Die, Subject, go_on_alike};

/// How exactly a border is found, as a share of the die. A few such errors stay well below the tolerance for odds.
const PRECISION: f64 = 2e-8;
/// How many faces of a large die are tried at first. They are primes, so as not to fall in step with a table's rows.
const GRID: u64 = 23;
/// A batch can afford more of them for the first die, which picks the row: 101 see a row of 1%.
const BATCHED_GRID: u64 = 101;
const FINE_GRID: u64 = 1009;
/// How many earlier sortings of a die are tried before it is sorted afresh.
const REMEMBERED: usize = 4;
/// A die of so few faces is sorted afresh each time.
const FEW_FACES: u64 = 8;

/// `count` faces, `stride` apart.
#[derive(Debug, Clone, Copy)]
struct FaceRun {
    first: u64,
    stride: u64,
    count: u64,
}

#[derive(Debug, Clone)]
pub struct FaceGroup {
    pub stand_in: u64,
    /// How many faces it has.
    pub size: u64,
    /// Whether it is a whole die, whose faces may yet have to be told apart.
    pub is_open: bool,
    spans: Vec<FaceRun>,
}

type FaceGroups = Rc<[Rc<FaceGroup>]>;

#[derive(Default)]
pub(super) struct Sorter {
    known: HashMap<(Die, Care), Vec<FaceGroups>>,
}

impl FaceGroup {
    pub fn open(faces: u64) -> Self {
        let spans = vec![FaceRun { first: 0, stride: 1, count: faces }];
        FaceGroup { stand_in: faces / 2, size: faces, is_open: true, spans }
    }

    /// For an open die: the face at this share of the way from its lowest to its highest.
    pub fn face_at(&self, share: f64) -> u64 {
        (self.size as f64 * share) as u64
    }

    pub fn any_face(&self, random: &mut Stream) -> u64 {
        let mut index = random.below(self.size);
        for span in &self.spans {
            if index < span.count {
                return span.first + index * span.stride;
            }
            index -= span.count;
        }
        self.stand_in
    }

    /// The faces just inside its borders, which are known only so exactly.
    fn rims(&self, die: Die) -> impl Iterator<Item = u64> {
        let blur = (die.faces as f64 * PRECISION * 2.0) as u64;
        self.spans.iter().flat_map(move |span| {
            let inset = blur.min((span.count - 1) / 2);
            [inset, span.count - 1 - inset].map(|index| span.first + index * span.stride)
        })
    }
}

impl Sorter {
    /// `None` if the faces show no pattern, or the subject is spent or waiting before one is found.
    pub fn sort<S: Subject>(
        &mut self,
        subject: &mut S,
        before: &[u64],
        die: Die,
        care: Care,
    ) -> Result<Option<FaceGroups>, S::Error> {
        let mut trial = Sorting { subject, before, care };
        for groups in self.known.get(&(die, care)).into_iter().flatten().rev().take(REMEMBERED) {
            if care == Care::Brisk || trial.still_fit(groups, die)? {
                return Ok(Some(groups.clone()));
            }
        }
        let Some(pieces) = trial.split(die)? else { return Ok(None) };
        let Some(groups) = trial.join(pieces, die)? else { return Ok(None) };
        let groups: FaceGroups = groups.into_iter().map(Rc::new).collect();
        // Testing an earlier sorting would cost a subject with batches one more batch.
        if !S::IS_BATCHED && die.faces > FEW_FACES && groups.iter().any(|group| group.size > 1) {
            self.known.entry((die, care)).or_default().push(groups.clone());
        }
        Ok(Some(groups))
    }
}

struct Sorting<'a, S> {
    subject: &'a mut S,
    before: &'a [u64],
    care: Care,
}

impl<S: Subject> Sorting<'_, S> {
    fn future(&mut self, face: u64, tapes: u64) -> Result<Option<u64>, S::Error> {
        let (faces, mut hash, mut is_known) = ([self.before, &[face]].concat(), DefaultHasher::new(), true);
        for tape in 0..tapes {
            let glance = self.subject.glance(&faces, tape)?;
            glance.map(|glance| (glance.next, glance.future)).hash(&mut hash);
            is_known &= glance.is_some();
        }
        Ok(is_known.then(|| hash.finish()))
    }

    fn alike(&mut self, faces: [u64; 2], tapes: u64) -> Result<Option<bool>, S::Error> {
        let [one, other] = faces.map(|face| [self.before, &[face]].concat());
        go_on_alike(self.subject, [&one, &other], 0..tapes)
    }

    fn still_fit(&mut self, groups: &FaceGroups, die: Die) -> Result<bool, S::Error> {
        // If one call scales its die in several ways, the first border moves.
        if let (Care::Quick, [first, second, ..]) = (self.care, &groups[..]) {
            for (group, rim) in [(first, 1), (second, 0)] {
                let rim = group.rims(die).nth(rim).unwrap_or(group.stand_in);
                if self.alike([group.stand_in, rim], 1)? != Some(true) {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        for group in groups.iter() {
            for rim in group.rims(die) {
                if self.alike([group.stand_in, rim], 2)? != Some(true) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn split(&mut self, die: Die) -> Result<Option<Vec<FaceGroup>>, S::Error> {
        let tapes = match self.care {
            Care::Quick => 1,
            Care::Brisk => 2,
            Care::Thorough | Care::Fine => 3,
            Care::FaceByFace => 12,
        };
        let mut error = None;
        let grid = match (self.care, self.before.is_empty()) {
            (Care::Fine, true) => FINE_GRID,
            (Care::Fine, false) => BATCHED_GRID,
            (_, true) if S::IS_BATCHED => BATCHED_GRID,
            _ => GRID,
        };
        let pieces = PieceSearch { grid, precision: PRECISION }.pieces(die.faces, &mut |face| {
            let may_run = error.is_none() && !self.subject.is_spent();
            may_run.then(|| self.future(face, tapes).map_err(|halt| error = Some(halt)).ok())??
        });
        error.map_or(Ok(()), Err)?;
        let groups = pieces.iter().flatten().flat_map(|piece| {
            (piece.from..).zip(piece.counts()).filter(|(_, (_, count))| *count > 0).map(|(first, (stand_in, count))| {
                FaceGroup {
                    stand_in,
                    size: count,
                    is_open: false,
                    spans: vec![FaceRun { first, stride: piece.like.len() as u64, count }],
                }
            })
        });
        Ok(Some(groups.collect::<Vec<_>>()).filter(|groups| !groups.is_empty()))
    }

    /// Puts pieces together that go on alike. `None` while that has to wait for a batch.
    fn join(&mut self, pieces: Vec<FaceGroup>, die: Die) -> Result<Option<Vec<FaceGroup>>, S::Error> {
        let tapes = match self.care {
            Care::Brisk if die.faces <= FEW_FACES => return Ok(Some(pieces)),
            Care::Quick | Care::Brisk => 2,
            Care::Thorough => 6,
            Care::Fine => 12,
            Care::FaceByFace => return Ok(Some(pieces)),
        };
        let (mut groups, mut is_waiting): (Vec<FaceGroup>, bool) = (Vec::new(), false);
        let mut by_future: HashMap<u64, Vec<usize>> = HashMap::new();
        'pieces: for piece in pieces {
            // A batch asks for all tapes at once. Otherwise the first tells most faces apart, at the cost of one run.
            let Some(future) = self.future(piece.stand_in, if S::IS_BATCHED { tapes } else { 1 })? else {
                is_waiting = true;
                continue;
            };
            let likely = by_future.entry(future).or_default();
            for &index in likely.iter() {
                if self.alike([groups[index].stand_in, piece.stand_in], tapes)? == Some(true) {
                    groups[index].absorb(&piece);
                    continue 'pieces;
                }
            }
            likely.push(groups.len());
            groups.push(piece);
        }
        Ok((!is_waiting).then_some(groups))
    }
}

impl FaceGroup {
    fn absorb(&mut self, other: &FaceGroup) {
        self.size += other.size;
        for span in &other.spans {
            match self.spans.last_mut() {
                Some(last) if span.count == 1 && span.first == last.first + last.count => {
                    (last.count, last.stride) = (last.count + 1, 1);
                }
                _ => self.spans.push(*span),
            }
        }
    }
}
