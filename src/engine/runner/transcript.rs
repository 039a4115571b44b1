//! One whole run as its lines and its dice.

use std::rc::Rc;

use indexmap::IndexSet;

use super::{RunPlan, output};
use crate::engine::dice::tree::Die;
use crate::engine::probe::{Address, End, Fault, Passage, Run, SiteId, Stack};
use crate::engine::verdict::Grounds;

/// A run is read no further. No first-year program has so many facts to tell.
const MOST_LINES: usize = 20_000;

#[derive(Debug)]
pub struct Transcript {
    pub plan: RunPlan,
    pub lines: Vec<PrintedLine>,
    /// With the face that each showed.
    pub dice: Vec<(Die, u64)>,
    /// Empty unless the run was traced.
    pub stored: Vec<StoredNumber>,
    pub finish: Finish,
    /// How often it asked for a line.
    pub prompts: usize,
    /// How often it did so before it took the first of the trial's own lines.
    pub early_prompts: usize,
    /// The prompt that it ended at.
    pub waits_at: Option<Address>,
    pub grounds: Grounds,
}

#[derive(Debug, Clone)]
pub struct PrintedLine {
    /// Equal texts share their memory, and their `id`.
    pub text: Rc<str>,
    pub id: usize,
    /// At least one. Lines with the same text and the same pieces have the same `form`.
    pub pieces: Rc<[LinePiece]>,
    pub form: usize,
    /// Equal for lines that the same calls begin.
    pub site: usize,
    /// Its end in the run's output.
    pub end: usize,
    /// How many dice had been rolled by its end.
    pub dice: usize,
    /// How many lines had been asked for before it began.
    pub asked: usize,
}

/// A number that was assigned or returned.
#[derive(Debug)]
pub struct StoredNumber {
    pub spot: usize,
    pub value: f64,
    /// How many dice had been rolled, and how much had been printed.
    pub dice: usize,
    pub offset: usize,
}

/// A text or a number, as the program had it before it was printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LinePiece {
    /// In bytes. It reaches to the next piece.
    pub start: usize,
    /// The bits of the number, so that pieces can be compared.
    bits: Option<u64>,
    /// The calls that printed it.
    pub site: usize,
}

impl LinePiece {
    /// All of a line whose pieces are not known.
    pub const WHOLE: LinePiece = LinePiece { start: 0, bits: None, site: 0 };

    pub fn new(start: usize, number: Option<f64>, site: usize) -> Self {
        LinePiece { start, bits: number.map(f64::to_bits), site }
    }

    pub fn number(&self) -> Option<f64> {
        self.bits.map(f64::from_bits)
    }
}

impl PrintedLine {
    /// The calls that printed this byte of it.
    pub fn site_at(&self, offset: usize) -> usize {
        self.pieces.iter().rfind(|piece| piece.start <= offset).map_or(self.site, |piece| piece.site)
    }
}

/// How a run came to its end.
#[derive(Debug, Clone, PartialEq)]
pub enum Finish {
    Returned,
    AwaitsInput,
    /// By the checker, so it says nothing of how the program would have gone on.
    Stopped,
    Failed(Box<Fault>),
}

impl Transcript {
    pub fn is_over(&self) -> bool {
        self.finish == Finish::Returned
    }

    /// A program that waits for input may only be offering another game.
    pub fn came_to_an_end(&self) -> bool {
        matches!(self.finish, Finish::Returned | Finish::AwaitsInput)
    }

    /// How many of the trial's lines it had asked for before this line.
    pub fn typed_before(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.prompts, |line| line.asked).saturating_sub(self.early_prompts)
    }

    pub fn failure(&self) -> Option<&Fault> {
        if let Finish::Failed(fault) = &self.finish { Some(fault) } else { None }
    }

    pub fn prints_as(&self, other: &Transcript) -> bool {
        self.lines.iter().map(|line| line.id).eq(other.lines.iter().map(|line| line.id))
    }
}

/// Numbers the texts and the calls of all of one program's runs.
#[derive(Default)]
pub(super) struct Transcriber {
    texts: IndexSet<Rc<str>>,
    forms: IndexSet<(usize, Rc<[LinePiece]>)>,
    pub sites: IndexSet<Stack>,
}

impl Transcriber {
    pub fn transcribe(&mut self, plan: RunPlan, run: &Run) -> Transcript {
        let finish = match (run.fatal(), run.end) {
            (Some(fault), _) => Finish::Failed(Box::new(fault.clone())),
            (_, End::AwaitsInput) => Finish::AwaitsInput,
            _ if run.finished() => Finish::Returned,
            _ => Finish::Stopped,
        };
        let dice =
            run.draws().map(|draw| (Die { faces: draw.faces, site: self.site(&draw.stack) }, draw.face)).collect();
        let lines = self.lines(run, finish == Finish::Stopped);
        let finish = if lines.len() == MOST_LINES && run.fatal().is_none() { Finish::Stopped } else { finish };
        let early_prompts = run.prompts.iter().position(|prompt| prompt.is_typed).unwrap_or_default();
        let waits_at = run.prompts.last().filter(|_| finish == Finish::AwaitsInput).map(|prompt| prompt.address);
        let (prompts, grounds) = (run.prompts.len(), run.grounds());
        let stored =
            |&Passage { spot, value, dice, offset, .. }| Some(StoredNumber { spot, value: value?, dice, offset });
        let stored = run.trace.iter().filter_map(stored).collect();
        Transcript { plan, lines, dice, stored, finish, prompts, early_prompts, waits_at, grounds }
    }

    fn site(&mut self, stack: &[SiteId]) -> usize {
        self.sites.get_index_of(stack).unwrap_or_else(|| self.sites.insert_full(stack.into()).0)
    }

    fn pieces(&mut self, run: &Run, start: usize, text: &str) -> Rc<[LinePiece]> {
        let mut pieces = vec![LinePiece::new(0, None, self.site(run.printed_by(start)))];
        let own = &run.pieces[run.pieces.partition_point(|(offset, _)| *offset < start)..];
        for &(offset, number) in own.iter().take_while(|(offset, _)| (start..start + text.len()).contains(offset)) {
            let piece = LinePiece::new(offset - start, number, self.site(run.printed_by(offset)));
            pieces.pop_if(|last| last.start == piece.start);
            if text.is_char_boundary(piece.start) && pieces.last().is_none_or(|last| last.start < piece.start) {
                pieces.push(piece);
            }
        }
        pieces.into()
    }

    /// The lines that are not blank. Typing an answer ends a line too, as it does on the screen.
    fn lines(&mut self, run: &Run, was_stopped: bool) -> Vec<PrintedLine> {
        let rolled: Vec<usize> = run.draws().map(|draw| draw.offset).collect();
        let ends = output::lines(&run.output).take(MOST_LINES * 4).map(|(start, _, text)| start + text.len());
        // A run that was stopped may have been in the middle of its last line.
        let whole = ends.filter(|&end| end < run.output.len() || !was_stopped);
        let mut ends: Vec<(usize, usize)> = whole.map(|end| (end, rolled.partition_point(|&at| at <= end))).collect();
        ends.extend(run.prompts.iter().map(|prompt| (prompt.offset, prompt.draws)));
        ends.sort_unstable();
        let (mut lines, mut start) = (Vec::new(), 0);
        for (end, dice) in ends {
            let text = run.output.get(start..end).unwrap_or_default().trim_start_matches(output::LINE_ENDS);
            if !text.trim().is_empty() && lines.len() < MOST_LINES {
                let id = self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0);
                let pieces = self.pieces(run, end - text.len(), text);
                let form = self.forms.insert_full((id, pieces)).0;
                let pieces = self.forms[form].1.clone();
                let site = pieces[0].site;
                let asked = run.prompts.partition_point(|prompt| prompt.offset <= end - text.len());
                lines.push(PrintedLine { text: self.texts[id].clone(), id, pieces, form, site, end, dice, asked });
            }
            start = end;
        }
        lines
    }
}
