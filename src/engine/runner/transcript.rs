//! One whole run as its lines and its dice.

use std::rc::Rc;

use indexmap::IndexSet;

use super::{RunPlan, output};
use crate::engine::dice::tree::Die;
use crate::engine::probe::{End, Fault, Run, SiteId, Stack};
use crate::engine::verdict::Grounds;

/// A run is read no further. No first-year program has so many facts to tell.
const MOST_LINES: usize = 20_000;

#[derive(Debug)]
pub struct Transcript {
    pub plan: RunPlan,
    pub lines: Vec<PrintedLine>,
    /// With the face that each showed.
    pub dice: Vec<(Die, u64)>,
    pub finish: Finish,
    /// How often it asked for a line.
    pub prompts: usize,
    pub grounds: Grounds,
}

#[derive(Debug, Clone)]
pub struct PrintedLine {
    /// Equal texts share their memory, and their `id`.
    pub text: Rc<str>,
    pub id: usize,
    /// Equal for lines that the same calls print.
    pub site: usize,
    /// How many dice had been rolled by its end.
    pub dice: usize,
    /// How many lines had been asked for before it began.
    pub asked: usize,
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
        Transcript { plan, lines, dice, finish, prompts: run.prompts.len(), grounds: run.grounds() }
    }

    fn site(&mut self, stack: &[SiteId]) -> usize {
        self.sites.get_index_of(stack).unwrap_or_else(|| self.sites.insert_full(stack.into()).0)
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
            let text = run.output.get(start..end).unwrap_or_default().trim_start_matches(['\n', '\r']);
            if !text.trim().is_empty() && lines.len() < MOST_LINES {
                let id = self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0);
                let site = self.site(run.printed_by(end - text.len()));
                let asked = run.prompts.partition_point(|prompt| prompt.offset <= end - text.len());
                lines.push(PrintedLine { text: self.texts[id].clone(), id, site, dice, asked });
            }
            start = end;
        }
        lines
    }
}
