//! Decides whether the program is to blame for a mismatch, or only our reading of it.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::guide::Guide;
use super::machine::Said;
use super::mismatch::Mismatch;
use super::reading::{Basis, FactReading, Key, Lexicon, Offer, Seen};
use crate::core::prose::quoted;
use crate::engine::probe::Address;
use crate::engine::verdict::Guess;

/// A part of a line that fits the solution this often is taken for the fact, even with nothing else to say so.
const RELIABLE: f64 = 0.85;
const FEWEST_SHIFTED: usize = 2;

/// Why a mismatch may be the checker's own, and the fact that it may have misread. Without one, it may be any.
pub struct Doubt {
    pub fact: Option<String>,
    pub guess: Guess,
    /// The line that may hold it.
    pub line: Option<Rc<str>>,
}

/// What a line was read as, apart from the values that its template leaves out.
fn gist(reading: &FactReading, line: usize) -> Vec<String> {
    let own = reading.facts.iter().filter(|seen| seen.line == line).filter_map(|seen| seen.source.as_ref());
    let part =
        |offer: &Offer| String::from(if offer.basis == Basis::Value { offer.said.fact() } else { offer.said.value() });
    own.map(|source| part(&source.offer)).collect()
}

/// Whether several numbers were all off by the same, which no other quantity would be.
fn is_shifted(misses: &BTreeSet<[i64; 2]>) -> bool {
    misses.len() >= FEWEST_SHIFTED && misses.first().map(|[by, _]| by) == misses.last().map(|[by, _]| by)
}

/// What the runs as a whole say about how well the program is being read.
pub struct Trust<'a> {
    lexicon: &'a Lexicon<'a>,
    /// How often each kind of offer fitted, and how often not.
    record: HashMap<Key, [u32; 2]>,
    /// The kinds of line that are no fact in some run that is right as a whole, or that never vary.
    harmless: HashSet<usize>,
    /// The kinds of line that come between two right facts, and so announce no result.
    midgame: HashSet<usize>,
    /// The kinds of line that were read, by what was read from them.
    wordings: HashMap<Vec<String>, HashSet<usize>>,
    /// By fact and its index in a run, how many dice it took in the runs where it fitted.
    dice_taken: HashMap<(String, usize), Vec<usize>>,
    /// For each kind of offer, the numbers that were due where it was wrong, each with how far off it was.
    misses: HashMap<Key, BTreeSet<[i64; 2]>>,
    /// The facts that were due in some run and are nowhere in that turn.
    left_out: HashSet<String>,
    /// The facts that only echo the input.
    echoes: HashSet<usize>,
    pub facts_read: HashSet<String>,
    /// The prompts at which right runs end.
    pub last_prompts: HashSet<Address>,
}

impl<'a> Trust<'a> {
    pub fn new(lexicon: &'a Lexicon<'a>, guide: &Guide, readings: &[Rc<FactReading>]) -> Self {
        let (record, harmless, midgame, wordings, dice_taken, misses, facts_read, last_prompts) = Default::default();
        let echoes = guide.echoed_words(lexicon.spec).collect();
        let mut trust = Trust {
            lexicon,
            midgame,
            left_out: HashSet::new(),
            echoes,
            record,
            harmless,
            wordings,
            dice_taken,
            misses,
            facts_read,
            last_prompts,
        };
        let mut runs_with: HashMap<(usize, usize), (usize, usize)> = HashMap::new();
        let (mut runs, outline) = (HashMap::<usize, usize>::new(), OnceCell::new());
        for reading in readings {
            let (transcript, trial) = (&reading.transcript, reading.transcript.plan.trial);
            let (mut fitted, node) = guide.follow(trial, reading.said());
            let is_right = fitted == reading.facts.len();
            if node.is_none() && !is_right {
                let outline = outline.get_or_init(|| guide.outline());
                let later = reading.facts[fitted.saturating_sub(1)..].windows(2);
                fitted += later.take_while(|two| outline.allows(&two[0].said, &two[1].said)).count();
            }
            for (index, seen) in reading.facts.iter().enumerate().take(fitted + usize::from(node.is_some())) {
                let Some(source) = &seen.source else { continue };
                trust.record.entry(source.key).or_default()[usize::from(index == fitted)] += 1;
                trust.facts_read.extend((index < fitted).then(|| seen.said.fact().to_owned()));
                trust.dice_taken.entry((seen.said.fact().to_owned(), index)).or_default().push(reading.dice_for(index));
            }
            for two in reading.facts[..fitted].windows(2).filter(|two| two[0].dice < two[1].dice) {
                let between = transcript.lines.get(two[0].line + 1..two[1].line).unwrap_or_default();
                trust.midgame.extend(between.iter().map(|line| lexicon.parse(line).template));
            }
            let lines: HashMap<usize, usize> =
                transcript.lines.iter().map(|line| (line.id, lexicon.parse(line).template)).collect();
            if is_right && transcript.came_to_an_end() {
                trust.harmless.extend(lines.values());
                trust.last_prompts.extend(transcript.waits_at);
            }
            for line in reading.facts.iter().filter(|seen| seen.source.is_some()).map(|seen| seen.line) {
                let template = lexicon.parse(&transcript.lines[line]).template;
                trust.wordings.entry(gist(reading, line)).or_default().insert(template);
            }
            *runs.entry(trial).or_default() += 1;
            for (id, template) in lines {
                runs_with.entry((trial, id)).or_insert((template, 0)).1 += 1;
            }
        }
        // A line is steady if every run of a trial with several outcomes has it.
        let steady = runs_with.iter().filter(|((trial, _), (_, count))| *count == runs[trial]);
        let steady: Vec<(usize, usize)> = steady.map(|((trial, _), (template, _))| (*trial, *template)).collect();
        let varies = |template: usize| {
            runs_with.iter().any(|((trial, _), (other, count))| *other == template && *count < runs[trial])
        };
        trust.harmless.extend(steady.into_iter().map(|(_, template)| template).filter(|&template| !varies(template)));
        trust
    }

    pub fn note_miss(&mut self, mismatch: &Mismatch) {
        let (got, whole) = (mismatch.got(), |said: &Said| said.value().parse::<i64>().ok());
        let due = Vec::from_iter(mismatch.expected.iter().filter(|choice| choice.said.fact() == got.said.fact()));
        if due.is_empty() && self.told_elsewhere(mismatch).is_none() {
            self.left_out.extend(mismatch.expected.iter().map(|choice| choice.said.fact().to_owned()));
        }
        if let (Some(source), [due], Some(own)) = (&got.source, &due[..], whole(&got.said)) {
            self.misses
                .entry(source.key)
                .or_default()
                .extend(whole(&due.said).map(|due| [own.saturating_sub(due), due]));
        }
    }

    /// Whether the very first fact of a run is a plain statement that is wrong, so that nothing can have been misread.
    pub fn is_beyond_doubt(&self, mismatch: &Mismatch) -> bool {
        let (got, lines) = (mismatch.got(), &mismatch.reading.transcript.lines);
        mismatch.at == 0
            && got.source.as_ref().is_some_and(|source| source.offer.basis == Basis::Phrase)
            && mismatch.expected.iter().any(|choice| choice.said.fact() == got.said.fact())
            && lines[..got.line].iter().all(|line| self.harmless.contains(&self.lexicon.parse(line).template))
    }

    /// Why the mismatch may be ours.
    pub fn doubt(&self, mismatch: &Mismatch) -> Option<Doubt> {
        let (transcript, got) = (&mismatch.reading.transcript, mismatch.got());
        let wanted = mismatch.expected.iter().map(|choice| choice.said.fact()).find(|fact| !fact.is_empty());
        let name = |fact: &str| self.lexicon.spec.name_of(fact);
        let quote = |line: usize| quoted(&transcript.lines[line].text);
        let about = |fact: &str, line: usize, reason: String| {
            let line = Some(transcript.lines[line].text.clone());
            Some(Doubt { fact: Some(fact.to_owned()), guess: Guess::new(reason), line })
        };
        if mismatch.waits_for_input() || self.begins_another_game(mismatch) {
            let guess = Guess::new("The program asks for input that the assignment does not give it.");
            return Some(Doubt { fact: None, guess, line: None });
        }
        if !self.is_plain(got) {
            let (fact, line) = (got.said.fact(), quote(got.line));
            return about(fact, got.line, format!("It is not clear what the {} is in the line {line}.", name(fact)));
        }
        let is_unsound = |index: &usize| {
            !self.is_sound(&mismatch.reading.facts[*index])
                || self.skips_a_turn(&mismatch.reading, *index)
                || self.may_be_a_part(&mismatch.reading, *index)
        };
        if let Some(seen) = (0..mismatch.at).find(is_unsound).map(|index| &mismatch.reading.facts[index]) {
            let (fact, line) = (seen.said.fact(), quote(seen.line));
            return about(
                fact,
                seen.line,
                format!("It is not clear whether the line {line} gives the {}.", name(fact)),
            );
        }
        if let Some((fact, line)) = self.told_elsewhere(mismatch).filter(|(fact, _)| !self.left_out.contains(*fact)) {
            return about(
                fact,
                line,
                format!("It is not clear whether the line {} gives the {}.", quote(line), name(fact)),
            );
        }
        // Even a wrong value may be the right one for a later place, if a line before it was not understood.
        let could_skip = !self.lexicon.spec.any_order && !got.said.numbers().is_empty() && self.fits(got)[0] > 0;
        let wanted = wanted.filter(|fact| *fact != got.said.fact() || could_skip)?;
        let last = mismatch.at.checked_sub(1).map(|at| &mismatch.reading.facts[at]);
        let is_random = mismatch.expected.len() > 1 && !self.lexicon.spec.any_order;
        if is_random && last.is_some_and(|last| last.dice == got.dice) && self.facts_read.contains(wanted) {
            return None;
        }
        let mut between = match self.lexicon.spec.any_order {
            true => 0..transcript.lines.len(),
            // A fact that no run has got as far as may be anywhere after the fault.
            false if !self.facts_read.contains(wanted) => last.map_or(0, |last| last.line + 1)..transcript.lines.len(),
            false => last.map_or(0, |last| last.line + 1)..got.line,
        };
        let is_read = |line: usize| mismatch.reading.facts.iter().any(|seen| seen.line == line);
        let is_a_result = !self.lexicon.spec.facts[wanted].says.is_empty() && !self.lexicon.spec.is_a_game();
        let unread = between.find(|&line| {
            let parsed = self.lexicon.parse(&transcript.lines[line]);
            let is_harmless =
                self.harmless.contains(&parsed.template) || is_a_result && self.midgame.contains(&parsed.template);
            !(is_read(line) || parsed.is_idle || is_harmless)
        });
        // The line of the last fact may go on to this one.
        let hinted = || {
            let hints = |own: &Offer| own.hinted && mismatch.expected.iter().any(|due| due.said == own.said);
            let line = last.map(|last| last.line);
            line.filter(|line| self.lexicon.parse(&transcript.lines[*line]).offers.iter().any(hints))
        };
        // A fact that was never read may also hide in a line that was read for another.
        let crowded = || {
            let spare = |line: &usize| self.lexicon.parse(&transcript.lines[*line]).tokens.len() > 12;
            last.map(|last| last.line).filter(|line| !self.facts_read.contains(wanted) && spare(line))
        };
        let varied = || {
            let varies =
                |line: &usize| self.wordings.get(&gist(&mismatch.reading, *line)).is_some_and(|all| all.len() > 1);
            let read = mismatch.reading.facts.iter().filter(|seen| seen.source.is_some()).map(|seen| seen.line);
            read.filter(|_| !self.facts_read.contains(wanted)).find(varies)
        };
        let line = unread.or_else(hinted).or_else(crowded).or_else(varied)?;
        about(
            wanted,
            line,
            format!("The {} could not be read from the output; it may be in {}.", name(wanted), quote(line)),
        )
    }

    /// In a game, a fact that was due, and a line of the same turn that has it in a place which no right fact came from.
    fn told_elsewhere<'m>(&self, mismatch: &'m Mismatch) -> Option<(&'m str, usize)> {
        let (reading, got) = (&mismatch.reading, mismatch.got());
        let lines = &reading.transcript.lines;
        let turn = lines.get(got.line).or(lines.last()).filter(|_| self.lexicon.spec.is_a_game())?.asked;
        let right = || reading.facts[..mismatch.at].iter().filter_map(|seen| seen.source.as_ref());
        (0..lines.len()).filter(|line| lines[*line].asked == turn).find_map(|line| {
            let parsed = self.lexicon.parse(&lines[line]);
            let is_spare = |own: &Offer| right().all(|used| used.line != line || used.offer.slot != own.slot);
            let is_offered = |said: &Said| {
                parsed.offers.iter().any(|own| own.basis == Basis::Value && own.said == *said && is_spare(own))
            };
            let due =
                mismatch.expected.iter().find(|due| due.said.fact() != got.said.fact() && is_offered(&due.said))?;
            Some((due.said.fact(), line))
        })
    }

    /// Whether the game was rightly over, and went on only after an answer that the checker made up.
    fn begins_another_game(&self, mismatch: &Mismatch) -> bool {
        let (reading, transcript) = (&mismatch.reading, &mismatch.reading.transcript);
        let asked = |index: usize| Some(transcript.lines.get(reading.facts.get(index)?.line)?.asked);
        let typed = transcript.early_prompts + self.lexicon.spec.trials[transcript.plan.trial].typed.len();
        mismatch.expected.iter().all(|choice| choice.said.is_end())
            && asked(mismatch.at) > asked(mismatch.at.wrapping_sub(1)).max(Some(typed))
    }

    /// Whether it took just twice the dice that it takes there in other runs, so that one before it may be unread.
    fn skips_a_turn(&self, reading: &FactReading, index: usize) -> bool {
        let is_ordered = !self.lexicon.spec.any_order;
        let (own, taken) =
            (reading.dice_for(index), self.dice_taken.get(&(reading.facts[index].said.fact().into(), index)));
        taken.is_some_and(|taken| {
            is_ordered
                && taken.iter().any(|dice| *dice < own)
                && taken.iter().all(|dice| *dice == own || 2 * dice == own)
        })
    }

    /// Whether a number that is sometimes impossible has an unread rival on the same dice, as when each die of a total
    /// has its own line.
    fn may_be_a_part(&self, reading: &FactReading, index: usize) -> bool {
        let seen = &reading.facts[index];
        let Some(own) = seen.source.as_ref().map(|source| &source.offer) else { return false };
        let is_rival = |offer: &Offer| offer.fact == own.fact && offer.sole && offer.said != own.said;
        let lines = reading.transcript.lines.iter().enumerate();
        let mut unread =
            lines.filter(|(at, line)| line.dice == seen.dice && reading.facts.iter().all(|other| other.line != *at));
        !own.cued
            && !self.lexicon.spec.is_a_game()
            && !seen.said.numbers().is_empty()
            && self.fits(seen)[1] > 0
            && unread.any(|(_, line)| self.lexicon.parse(line).offers.iter().any(is_rival))
    }

    fn fits(&self, seen: &Seen) -> [u32; 2] {
        seen.source.as_ref().and_then(|source| self.record.get(&source.key)).copied().unwrap_or_default()
    }

    /// Whether the line can only mean this.
    fn is_plain(&self, seen: &Seen) -> bool {
        let Some(source) = &seen.source else { return true };
        let [fitted, failed] = self.fits(seen).map(f64::from);
        match source.offer.basis {
            Basis::Phrase => true,
            Basis::Guess => false,
            Basis::Value if source.offer.is_a_summand => failed == 0.0,
            Basis::Value => {
                source.offer.cued
                    || source.offer.sole && !source.offer.contested && self.echoes.contains(&source.offer.fact)
                    || (source.offer.sole && (fitted > 0.0 || self.misses.get(&source.key).is_some_and(is_shifted)))
                    || fitted >= RELIABLE * (fitted + failed).max(10.0)
            }
        }
    }

    /// Whether a fact that fitted can bear the weight of a charge against a later one.
    fn is_sound(&self, seen: &Seen) -> bool {
        self.is_plain(seen) || matches!(self.fits(seen), [(5..), 0])
    }
}
