//! A program to grade, with what the checker should say of it.

use std::collections::BTreeSet;

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Family {
    /// The correct programs, and mutants with one edit
    OneEdit,
    /// Changes of layout, wording and structure, which must cost nothing
    Harmless,
    /// Two faulty mutants in one program
    TwoFaults,
    /// Three faulty mutants in one program
    ThreeFaults,
}

impl Family {
    pub fn heading(self) -> &'static str {
        match self {
            Self::OneEdit => "One edit",
            Self::Harmless => "Harmless changes",
            Self::TwoFaults => "Two faults",
            Self::ThreeFaults => "Three faults",
        }
    }

    fn weight(self) -> usize {
        match self {
            Self::OneEdit => 4,
            Self::Harmless => 3,
            Self::TwoFaults => 2,
            Self::ThreeFaults => 1,
        }
    }

    /// This family's part of `total`. The parts of all the `chosen` add up to it.
    pub fn share(self, total: usize, chosen: &[Self]) -> usize {
        let before: usize = chosen.iter().take_while(|other| **other != self).map(|other| other.weight()).sum();
        let all: usize = chosen.iter().map(|other| other.weight()).sum();
        total * (before + self.weight()) / all - total * before / all
    }
}

pub struct Trial {
    /// Starts with the style's name.
    pub title: String,
    pub source: String,
    pub expected: Expected,
}

pub enum Expected {
    /// Empty for a correct program.
    Faults(Vec<Fault>),
    /// The assignment neither charges nor allows it clearly, for this reason.
    Unclassified(String),
}

#[derive(Clone)]
pub struct Fault {
    /// The items that may pay for it.
    pub causes: BTreeSet<String>,
    pub reason: String,
    /// The edited line.
    pub line: String,
    /// The lines that count as its place, where the program has no other fault.
    pub place: Option<std::ops::RangeInclusive<usize>>,
}

impl Expected {
    pub fn describe(&self) -> String {
        let describe =
            |fault: &Fault| format!("{}: {}", Vec::from_iter(fault.causes.clone()).join(" or "), fault.reason);
        match self {
            Self::Unclassified(reason) => format!("unclassified: {reason}"),
            Self::Faults(faults) if faults.is_empty() => "harmless".to_owned(),
            Self::Faults(faults) => faults.iter().map(describe).collect::<Vec<_>>().join("; and "),
        }
    }

    pub fn faults(&self) -> &[Fault] {
        match self {
            Self::Faults(faults) => faults,
            Self::Unclassified(_) => &[],
        }
    }
}
