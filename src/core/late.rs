//! The late policy.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Late {
    pub percent_per_day: f64,
    pub of: LateBase,
    pub grace_minutes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LateBase {
    Earned,
    Max,
}

impl Default for Late {
    fn default() -> Self {
        Self { percent_per_day: 20.0, of: LateBase::Earned, grace_minutes: 0 }
    }
}

pub const DAY_SECONDS: i64 = 24 * 60 * 60;

/// The days of 24 hours that have started since `due`. The grace period moves every day's start.
pub fn days_late(submitted: Timestamp, due: Timestamp, policy: &Late) -> u32 {
    let over = submitted.as_second() - due.as_second() - i64::from(policy.grace_minutes) * 60;
    u32::try_from((over.max(0) + DAY_SECONDS - 1) / DAY_SECONDS).unwrap_or(u32::MAX)
}

/// What is left of `earned` after `days` late, to two decimals.
pub fn apply(earned: f64, max: f64, days: u32, policy: &Late) -> f64 {
    let base = match policy.of {
        LateBase::Earned => earned,
        LateBase::Max => max,
    };
    let left = earned - base * policy.percent_per_day / 100.0 * f64::from(days);
    if left > 0.0 { (left * 100.0).round() / 100.0 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(submitted: &str, grace_minutes: u32) -> u32 {
        let policy = Late { grace_minutes, ..Late::default() };
        days_late(submitted.parse().unwrap(), "2024-12-12T12:00:00Z".parse().unwrap(), &policy)
    }

    #[test]
    fn every_started_day_counts() {
        assert_eq!(days("2024-12-01T12:00:00Z", 0), 0);
        assert_eq!(days("2024-12-12T12:00:00.9Z", 0), 0);
        assert_eq!(days("2024-12-12T12:00:01Z", 0), 1);
        assert_eq!(days("2024-12-13T12:00:00Z", 0), 1);
        assert_eq!(days("2024-12-13T12:00:01Z", 0), 2);
    }

    #[test]
    fn grace_moves_each_day() {
        assert_eq!(days("2024-12-12T12:15:00Z", 15), 0);
        assert_eq!(days("2024-12-12T12:15:01Z", 15), 1);
        assert_eq!(days("2024-12-13T12:15:00Z", 15), 1);
    }

    #[test]
    fn the_penalty_follows_its_base_down_to_zero() {
        let of_max = Late { of: LateBase::Max, ..Late::default() };
        assert_eq!(apply(87.0, 100.0, 0, &Late::default()), 87.0);
        assert_eq!(apply(87.0, 100.0, 2, &Late::default()), 52.2);
        assert_eq!(apply(87.0, 100.0, 9, &Late::default()), 0.0);
        assert_eq!(apply(87.0, 100.0, 2, &of_max), 47.0);
        assert_eq!(apply(30.0, 100.0, 2, &of_max), 0.0);
    }
}
