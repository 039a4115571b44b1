//! A fault that a rule has seen. It becomes a charge only if it rests on no guess.

use crate::core::{Charge, Grounds, Guess, Place, Rule, Scorecard, Witness};

#[derive(Debug, Clone)]
pub struct Claim {
    rule: &'static Rule,
    item: Option<String>,
    charge: Result<Charge, Guess>,
}

impl Claim {
    pub fn new(rule: &'static Rule, grounds: Grounds, message: impl Into<String>) -> Claim {
        Claim { rule, item: None, charge: grounds.map(|witness| rule.charge(witness, message)) }
    }

    pub fn is(&self, rule: &Rule) -> bool {
        self.rule.id == rule.id
    }

    pub fn with(self, detail: impl FnOnce(Charge) -> Charge) -> Claim {
        Claim { charge: self.charge.map(detail), ..self }
    }

    /// Adds a premise.
    pub fn given(self, grounds: Grounds) -> Claim {
        Claim { charge: self.charge.and_then(|charge| Ok(charge.given(grounds?))), ..self }
    }

    pub fn tested(self, witness: Witness) -> Claim {
        self.given(Ok(witness))
    }

    pub fn at(self, place: Option<Place>) -> Claim {
        self.with(|charge| charge.at(place))
    }

    pub fn or_at(self, place: Option<Place>) -> Claim {
        self.with(|charge| charge.or_at(place))
    }

    pub fn compare(self, expected: impl Into<String>, actual: impl Into<String>) -> Claim {
        self.with(|charge| charge.compare(expected, actual))
    }

    pub fn paid_by(self, item: &str) -> Claim {
        Claim { item: Some(item.to_owned()), ..self.with(|charge| charge.paid_by(item)) }
    }

    pub fn file(self, card: &mut Scorecard) {
        match (self.charge, self.item) {
            (Ok(charge), _) => card.add(charge),
            (Err(guess), Some(item)) => card.undecided(&item, guess.reason()),
            (Err(guess), None) => card.suspect(self.rule, &guess),
        }
    }

    /// For behaviour that was never written: it takes all of the items that list `rules`.
    pub fn forfeit(self, rules: &[&Rule], card: &mut Scorecard) {
        match self.charge {
            Ok(charge) => card.items_of(rules).iter().for_each(|item| card.forfeit(item, charge.clone())),
            Err(guess) => leave_undecided(rules, guess.reason(), card),
        }
    }
}

pub fn file(claims: impl IntoIterator<Item = Claim>, card: &mut Scorecard) {
    claims.into_iter().for_each(|claim| claim.file(card));
}

pub fn leave_undecided(rules: &[&Rule], reason: &str, card: &mut Scorecard) {
    card.items_of(rules).iter().for_each(|item| card.undecided(item, reason));
}
