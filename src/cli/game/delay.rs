//! `--delay`, as people type it.

use std::time::Duration;

use jiff::SignedDuration;

/// From here on a bare number may as well be `Thread.sleep`'s milliseconds as `sleep`'s seconds.
const AMBIGUOUS_FROM: f64 = 10.0;

pub fn parse(typed: &str) -> Result<Duration, String> {
    let mut text = typed.trim().to_lowercase().replace(',', ".");
    if text.starts_with('.') {
        text.insert(0, '0');
    }
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= AMBIGUOUS_FROM => {
            return Err(format!("add a unit: {text}ms or {text}s"));
        }
        Ok(_) => text.push('s'),
        Err(_) => {}
    }
    let delay: SignedDuration = text.parse().map_err(|_| "expected a time such as 50ms, 0.5s or 1 second")?;
    delay.try_into().map_err(|_| "a delay cannot be negative".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_half_a_second_is_understood() {
        for typed in ["500ms", "500 MS", "0.5s", ".5s", "0,5 sec", "0.5", " 0.5 seconds ", "500 milliseconds", "PT0.5S"]
        {
            assert_eq!(parse(typed), Ok(Duration::from_millis(500)), "{typed}");
        }
        assert_eq!(parse("0"), Ok(Duration::ZERO));
        assert_eq!(parse("1m 30s"), Ok(Duration::from_secs(90)));
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (typed, cause) in [("100", "100ms or 100s"), ("-1s", "negative"), ("fast", "such as"), ("", "such as")] {
            assert!(parse(typed).unwrap_err().contains(cause), "{typed}");
        }
    }
}
