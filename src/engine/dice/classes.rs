//! Sorts the faces of a die into classes after which a program goes on alike.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::Stream;
use super::pieces::Search;
use super::tree::{Care, Die, Subject};

const SEARCH: Search = Search { grid: 23, precision: 2e-8 };
/// A die of so few faces is sorted afresh each time.
const FEW_FACES: u64 = 8;

/// `count` faces, `stride` apart.
#[derive(Debug, Clone, Copy)]
struct Span {
    first: u64,
    stride: u64,
    count: u64,
}

#[derive(Debug, Clone)]
pub struct Class {
    pub stand_in: u64,
    /// How many faces it has.
    pub size: u64,
    spans: Vec<Span>,
}

type Classes = Rc<[Rc<Class>]>;

#[derive(Default)]
pub(super) struct Sorter {
    known: HashMap<(Die, Care), Vec<Classes>>,
}

impl Class {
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
        let blur = (die.faces as f64 * SEARCH.precision * 2.0) as u64;
        self.spans.iter().flat_map(move |span| {
            let inset = blur.min((span.count - 1) / 2);
            [inset, span.count - 1 - inset].map(|index| span.first + index * span.stride)
        })
    }
}

impl Sorter {
    /// `None` if the faces show no pattern, or the subject is spent before one is found.
    pub fn sort<S: Subject>(
        &mut self,
        subject: &mut S,
        before: &[u64],
        die: Die,
        care: Care,
    ) -> Result<Option<Classes>, S::Error> {
        let mut trial = Trial { subject, before, care };
        for classes in self.known.get(&(die, care)).into_iter().flatten().rev().take(4) {
            if matches!(care, Care::Quick | Care::Brisk) || trial.still_fit(classes, die)? {
                return Ok(Some(classes.clone()));
            }
        }
        let Some(pieces) = trial.split(die)? else { return Ok(None) };
        let classes: Classes = trial.join(pieces, die)?.into_iter().map(Rc::new).collect();
        if die.faces > FEW_FACES && classes.iter().any(|class| class.size > 1) {
            self.known.entry((die, care)).or_default().push(classes.clone());
        }
        Ok(Some(classes))
    }
}

struct Trial<'a, S> {
    subject: &'a mut S,
    before: &'a [u64],
    care: Care,
}

impl<S: Subject> Trial<'_, S> {
    fn future(&mut self, face: u64, tapes: std::ops::Range<u64>) -> Result<u64, S::Error> {
        let (faces, mut hash) = ([self.before, &[face]].concat(), DefaultHasher::new());
        for tape in tapes {
            let glance = self.subject.glance(&faces, tape)?;
            (glance.next, glance.future).hash(&mut hash);
        }
        Ok(hash.finish())
    }

    fn alike(&mut self, faces: [u64; 2], tapes: u64) -> Result<bool, S::Error> {
        for tape in 0..tapes {
            if self.future(faces[0], tape..tape + 1)? != self.future(faces[1], tape..tape + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn still_fit(&mut self, classes: &Classes, die: Die) -> Result<bool, S::Error> {
        for class in classes.iter() {
            for rim in class.rims(die) {
                if !self.alike([class.stand_in, rim], 2)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn split(&mut self, die: Die) -> Result<Option<Vec<Class>>, S::Error> {
        let tapes = match self.care {
            Care::Quick => 1,
            Care::Brisk => 2,
            Care::Thorough => 3,
            Care::FaceByFace => 12,
        };
        let mut error = None;
        let pieces = SEARCH.pieces(die.faces, &mut |face| {
            let may_run = error.is_none() && !self.subject.is_spent();
            may_run.then(|| self.future(face, 0..tapes).map_err(|halt| error = Some(halt)).ok())?
        });
        error.map_or(Ok(()), Err)?;
        let classes = pieces.iter().flatten().flat_map(|piece| {
            (piece.from..).zip(piece.counts()).filter(|(_, (_, count))| *count > 0).map(|(first, (stand_in, count))| {
                Class { stand_in, size: count, spans: vec![Span { first, stride: piece.like.len() as u64, count }] }
            })
        });
        Ok(Some(classes.collect::<Vec<_>>()).filter(|classes| !classes.is_empty()))
    }

    fn join(&mut self, pieces: Vec<Class>, die: Die) -> Result<Vec<Class>, S::Error> {
        let tapes = match self.care {
            Care::Brisk if die.faces <= FEW_FACES => return Ok(pieces),
            Care::Quick | Care::Brisk => 2,
            Care::Thorough => 6,
            Care::FaceByFace => return Ok(pieces),
        };
        let mut classes: Vec<Class> = Vec::new();
        let mut by_future: HashMap<u64, Vec<usize>> = HashMap::new();
        'pieces: for piece in pieces {
            let likely = by_future.entry(self.future(piece.stand_in, 0..1)?).or_default();
            for &index in likely.iter() {
                if self.alike([classes[index].stand_in, piece.stand_in], tapes)? {
                    classes[index].absorb(&piece);
                    continue 'pieces;
                }
            }
            likely.push(classes.len());
            classes.push(piece);
        }
        Ok(classes)
    }
}

impl Class {
    fn absorb(&mut self, other: &Class) {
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
