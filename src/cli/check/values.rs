//! `--budget` and `--min-score`, as people type them.

use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;

const LONGEST_BUDGET: Duration = Duration::from_secs(24 * 60 * 60);

pub fn budget(typed: &str) -> Result<Duration, String> {
    let mut text = typed.trim().to_lowercase();
    if text.ends_with(|last: char| last.is_ascii_digit()) {
        text.push('s');
    }
    let budget: SignedDuration = text.parse().map_err(|_| "expected a time such as 20s, 500ms or 2m")?;
    let budget = Duration::try_from(budget).ok().filter(|budget| !budget.is_zero() && *budget <= LONGEST_BUDGET);
    budget.ok_or_else(|| "a budget is more than 0s and at most 24h".to_owned())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MinScore {
    Points(f64),
    Percent(f64),
}

impl MinScore {
    /// In points, where `max` is full marks.
    pub fn of(self, max: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => percent * max / 100.0,
        }
    }
}

impl FromStr for MinScore {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let text = typed.trim().to_lowercase().replace(',', ".");
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        match text.strip_suffix('%') {
            Some(percent) => number(percent).map(Self::Percent),
            None if text == "max" => Some(Self::Percent(100.0)),
            None => number(&text).map(Self::Points),
        }
        .ok_or("expected points such as 90, a share such as 90%, or max")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_in_seconds_unless_it_says() {
        for typed in ["90", "90s", " 90 Seconds", "1m 30s", "1.5m", "1,5 min", "90000ms"] {
            assert_eq!(budget(typed), Ok(Duration::from_secs(90)), "{typed}");
        }
        for (typed, cause) in [("0", "more than"), ("-5s", "more than"), ("25h", "at most"), ("soon", "such as")] {
            assert!(budget(typed).unwrap_err().contains(cause), "{typed}");
        }
    }

    #[test]
    fn a_minimum_is_points_or_a_share() {
        let needed = |typed: &str| typed.parse::<MinScore>().ok().map(|minimum| minimum.of(50.0));
        assert_eq!(["35", "70%", "70 %", "35,0"].map(needed), [Some(35.0); 4]);
        assert_eq!(needed("MAX"), Some(50.0));
        assert_eq!(["-1", "NaN", "inf", "%", "most"].map(needed), [None; 5]);
    }
}
