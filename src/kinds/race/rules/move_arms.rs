//! Holds the branches of a wrong move against the rows of its table, to find the wrong rows and the wrong line.

use crate::core::Place;
use crate::kinds::race::evidence::Arm;
use crate::kinds::race::spec::{Move, Racer};

const SAME: f64 = 1e-5;

pub struct ArmBlame<'a> {
    pub rows: Vec<&'a str>,
    pub place: Option<Place>,
}

fn chance(arm: &Arm) -> f64 {
    arm.chances.values().sum()
}

/// Whether it takes the row's steps, each as often as the others.
fn does(arm: &Arm, row: &Move) -> bool {
    let each = chance(arm) / arm.chances.len() as f64;
    arm.chances.keys().copied().eq(row.steps()) && arm.chances.values().all(|own| (own - each).abs() < SAME)
}

/// `None` if the branches do not go with the rows.
pub fn blame<'a>(racer: &'a Racer, arms: &[Arm]) -> Option<ArmBlame<'a>> {
    let doing = |row: &'a Move| arms.iter().filter(move |arm| does(arm, row));
    let due = |row: &Move| {
        racer.moves.iter().filter(|other| other.steps() == row.steps()).map(|own| own.percent / 100.0).sum::<f64>()
    };
    let excess = |row: &'a Move| doing(row).map(chance).sum::<f64>() - due(row);
    let wrong = Vec::from_iter(racer.moves.iter().filter(|row| excess(row).abs() > SAME));
    let lacking = Vec::from_iter(wrong.iter().copied().filter(|row| excess(row) < 0.0));
    let strays = Vec::from_iter(arms.iter().filter(|arm| !racer.moves.iter().any(|row| does(arm, row))));
    let named = |rows: &[&'a Move], place: Option<&Place>| ArmBlame {
        rows: rows.iter().map(|row| &*row.name).collect(),
        place: place.cloned(),
    };
    // A branch with a row's very share, that does what another row does.
    let stands_for = |row: &Move| {
        let others = arms.iter().filter(|arm| wrong.iter().any(|other| does(arm, other) && doing(other).count() > 1));
        let alike = Vec::from_iter(others.filter(|arm| (chance(arm) - due(row)).abs() < SAME));
        alike.first().filter(|first| alike.iter().all(|arm| arm.statement == first.statement)).copied()
    };
    match (&strays[..], &lacking[..]) {
        _ if arms.len() + 1 < racer.moves.len() => None,
        ([stray, others @ ..], _) if wrong.len() == lacking.len() => {
            let is_one_line = others.iter().all(|other| other.statement == stray.statement);
            // Most rows go wrong at once by a line that they share.
            let is_its_own = is_one_line || lacking.len() * 2 <= racer.moves.len();
            Some(named(&lacking, stray.statement.as_ref().filter(|_| is_its_own)))
        }
        ([], [row]) if doing(row).count() == 0 && stands_for(row).is_some() => {
            Some(named(&lacking, stands_for(row)?.statement.as_ref()))
        }
        ([], _) if wrong.len() + 1 >= racer.moves.len() && wrong.len() > 3 && doing_all(racer, arms) => {
            Some(named(&[], arms[0].selector.as_ref()))
        }
        ([], _) => {
            let first = arms.iter().find(|arm| wrong.iter().any(|row| does(arm, row)))?;
            Some(named(&wrong, first.test.as_ref().filter(|_| doing_all(racer, arms))))
        }
        _ => None,
    }
}

fn doing_all(racer: &Racer, arms: &[Arm]) -> bool {
    racer.moves.iter().filter(|row| !arms.iter().any(|arm| does(arm, row))).count() <= 1
}
