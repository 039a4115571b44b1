//! Dates as instructors type them and spreadsheets save them.
//!
//! Downloads are stamped with the LMS's wall clock and no zone, so deadlines are wall-clock times too. The grading
//! machine's zone then plays no part, and a day on which the clocks change is one day like any other.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use regex::Regex;

/// In English, French, Dutch, Spanish, German and Portuguese, without accents. A month may be cut short.
const MONTHS: [&str; 12] = [
    "january janvier januari enero janeiro",
    "february fevrier februari febrero fevereiro",
    "march mars maart mrt marzo marz mrz marco",
    "april avril abril",
    "may mai mei mayo maio",
    "june juin juni junio junho",
    "july juillet juli julio julho",
    "august aout augustus agosto",
    "september septembre septiembre setembro",
    "october octobre oktober octubre outubro",
    "november novembre noviembre novembro",
    "december decembre diciembre dezember dezembro",
];
/// What may stand between a date's parts.
const LINKS: [&str; 9] = ["st", "nd", "rd", "th", "at", "of", "de", "del", "er"];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const HOW: &str = "write it as YYYY-MM-DD HH:MM";

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?<hour>\d{1,2})(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?)?";
    let zone = r"(?<zone>[a-z]{1,4}|(?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?)";
    Regex::new(&format!(r"^(?<date>.+?)(?:[\s,]+|t){time}\s*(?:(?<half>[ap])\.?m\.?)?\s*{zone}?$")).unwrap()
});
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+|[^\s0-9,./_-]+").unwrap());

/// The last second that is on time: a date alone lasts to its end, and so does a minute.
pub fn deadline(typed: &str) -> Result<DateTime, String> {
    let text = typed.trim().to_lowercase();
    let clock = CLOCK.captures(&text).filter(|clock| clock.name("minute").or(clock.name("half")).is_some());
    let parsed = match clock {
        Some(clock) => time(&clock).and_then(|time| Ok(date(&clock["date"])?.to_datetime(time))),
        None => date(&text).map(|date| date.at(23, 59, 59, 0)),
    };
    parsed.map_err(|cause| format!("\"{}\" {cause}; {HOW}", typed.trim()))
}

/// Spreadsheets add `:00` to a time that was typed without seconds.
pub fn deadline_in_cell(saved: &str) -> Result<DateTime, String> {
    deadline(saved).map(|time| if time.second() == 0 { time.saturating_add(59.seconds()) } else { time })
}

fn time(clock: &regex::Captures) -> Result<Time, &'static str> {
    if clock.name("zone").is_some() {
        return Err("names a time zone, but downloads name none: give the time that the LMS shows");
    }
    let part = |name| clock.name(name).and_then(|digits| digits.as_str().parse::<i8>().ok());
    let (hour, minute, second) = (part("hour").unwrap_or(-1), part("minute").unwrap_or(0), part("second"));
    let hour = match (clock.name("half").map(|half| half.as_str()), hour) {
        (None, 24) if minute == 0 && second.unwrap_or(0) == 0 => return Ok(jiff::civil::time(23, 59, 59, 0)),
        (None, _) => hour,
        (Some(half), 1..=12) => hour % 12 + if half == "p" { 12 } else { 0 },
        (Some(_), _) => -1,
    };
    Time::new(hour, minute, second.unwrap_or(59), 0).map_err(|_| "has no such time")
}

fn date(text: &str) -> Result<Date, &'static str> {
    const UNKNOWN: &str = "is not a full date";
    let is_in = |names: &str, word: &str| names.split(' ').any(|name| word.len() > 2 && name.starts_with(word));
    let month = |word: &str| {
        let mut months = (0..MONTHS.len()).filter(|month| is_in(MONTHS[*month], word));
        months.next().filter(|_| months.next().is_none())
    };
    let (mut numbers, mut named_month, text) = (Vec::new(), None, deunicode::deunicode(text));
    for word in WORD.find_iter(&text).map(|word| word.as_str()) {
        if let Ok(number) = word.parse::<i16>() {
            numbers.push((number, word.len()));
        } else if let Some(month) = month(word).filter(|_| named_month.is_none()) {
            named_month = Some(month as i16 + 1);
        } else if !is_in(WEEKDAYS, word) && !LINKS.contains(&word) {
            return Err(UNKNOWN);
        }
    }
    let (year, month, day) = match (named_month, &numbers[..]) {
        (Some(month), &[(year, 4), (day, _)] | &[(day, _), (year, 4 | 2)]) => (year, month, day),
        (None, &[(year, 4), (month, _), (day, _)]) => (year, month, day),
        (None, &[(first, _), (second, _), (year, 4 | 2)]) => match (first > 12, second > 12) {
            (false, false) if first != second => return Err("could have the day or the month first"),
            (false, true) => (year, first, second),
            _ => (year, second, first),
        },
        _ => return Err(UNKNOWN),
    };
    let small = |number: i16| i8::try_from(number).unwrap_or(-1);
    Date::new(if year < 100 { year + 2000 } else { year }, small(month), small(day)).map_err(|_| "has no such day")
}

/// Places a wall-clock time where all days are equally long.
pub fn instant(time: DateTime) -> Timestamp {
    Offset::UTC.to_timestamp(time).unwrap_or(Timestamp::MAX)
}

pub fn show(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// For `#[serde(with)]`.
pub mod saved {
    use jiff::civil::DateTime;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(time: &Option<DateTime>, out: S) -> Result<S::Ok, S::Error> {
        time.map(|time| time.to_string()).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<DateTime>, D::Error> {
        Option::<String>::deserialize(input)?.map(|text| text.parse().map_err(de::Error::custom)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_deadline_agree() {
        for typed in [
            "2024-12-13 23:59",
            "2024-12-13T23:59:00",
            " 2024/12/13 ",
            "2024-12-13 24:00",
            "12/13/2024 11:59 PM",
            "12/13/24 23:59",
            "13.12.2024 23:59",
            "13-Dec-24",
            "Dec 13, 2024",
            "Friday, December 13th, 2024 at 11:59\u{202f}p.m.",
        ] {
            assert_eq!(deadline_in_cell(typed).map(show).as_deref(), Ok("2024-12-13 23:59:59"), "{typed}");
        }
        assert_eq!(show(deadline("2024-12-13 23:59:00").unwrap()), "2024-12-13 23:59:00");
        assert_eq!(show(deadline("12/12/2024 12:30:15 am").unwrap()), "2024-12-12 00:30:15");
        assert_eq!(show(deadline("12 December 2024 5pm").unwrap()), "2024-12-12 17:00:59");
    }

    #[test]
    fn what_would_be_a_guess_is_refused_with_its_cause() {
        for (typed, cause) in [
            ("01/02/2024", "day or the month first"),
            ("Dec 13", "not a full date"),
            ("45641", "not a full date"),
            ("2024-12-13 midnight", "not a full date"),
            ("2024-02-30", "no such day"),
            ("2024-12-13 25:00", "no such time"),
            ("2024-12-13 23:59 EST", "time zone"),
            ("2024-12-13T23:59:00-05:00", "time zone"),
            ("2024-12-13T23:59:00Z", "time zone"),
        ] {
            assert!(deadline(typed).unwrap_err().contains(cause), "{typed}: {:?}", deadline(typed));
        }
    }
}
