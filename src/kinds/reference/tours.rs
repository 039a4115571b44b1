//! Picks a few short runs of the solution that a program is led through however large the game is.

use std::collections::{BTreeMap, HashSet};

use super::guide::{Choice, Guide};
use super::machine::Said;
use super::spec::Reference;

const TRIED: u64 = 300;
const MOST_OF_A_TRIAL: usize = 6;

/// Something that some tour should come to.
#[derive(PartialEq, Eq, Hash)]
enum Landmark {
    /// A fact, after the one before it.
    Fact([String; 2]),
    Statement(Said),
    /// A statement while these two worked-out numbers are equal. That is where `>` and `>=` part.
    Tie(Said, [String; 2]),
}

#[derive(Default)]
pub struct Tours {
    seen: HashSet<Landmark>,
}

impl Tours {
    /// Runs of this trial that each have something which no earlier tour has.
    pub fn of(&mut self, spec: &Reference, guide: &Guide, trial: usize) -> Vec<Vec<Said>> {
        let weight =
            |choice: &Choice| if choice.next.is_some() || choice.said.is_end() { choice.chance } else { 1e-12 };
        let mut runs = Vec::from_iter((0..TRIED).map(|seed| guide.random_run(trial, seed, weight)));
        runs.sort_by_key(Vec::len);
        let has_news = |run: &Vec<Choice>| {
            let before = self.seen.len();
            self.seen.extend(landmarks(spec, run));
            self.seen.len() > before
        };
        let tours = runs.into_iter().filter(has_news).take(MOST_OF_A_TRIAL);
        tours.map(|run| run.into_iter().map(|choice| choice.said).collect()).collect()
    }
}

fn landmarks(spec: &Reference, run: &[Choice]) -> Vec<Landmark> {
    let (mut landmarks, mut worked_out) = (Vec::new(), BTreeMap::<&str, &str>::new());
    for (index, choice) in run.iter().enumerate() {
        let (said, before) = (&choice.said, run[..index].last().map_or("", |before| before.said.fact()));
        landmarks.push(Landmark::Fact([before, said.fact()].map(String::from)));
        if spec.facts.get(said.fact()).is_some_and(|fact| !fact.says.is_empty()) {
            let pairs = worked_out.iter().flat_map(|one| worked_out.iter().map(move |other| (one, other)));
            let ties = pairs.filter(|(one, other)| one.0 < other.0 && one.1 == other.1);
            landmarks
                .extend(ties.map(|(one, other)| Landmark::Tie(said.clone(), [one.0, other.0].map(|id| (*id).into()))));
            landmarks.push(Landmark::Statement(said.clone()));
        } else {
            worked_out.extend(choice.is_certain().then(|| (said.fact(), said.value())));
        }
    }
    landmarks
}
