//! Times in the log: how far back it goes, and how old an entry is.

use std::str::FromStr;

use crate::base::error::Invalid;
use crate::base::time::Timestamp;
use crate::invalid;

const MINUTE_MS: i64 = 60_000;
const HOUR_MS: i64 = 60 * MINUTE_MS;
const DAY_MS: i64 = 24 * HOUR_MS;

/// The letter of each unit of time, and its length.
const UNITS: [(char, i64); 4] = [('m', MINUTE_MS), ('h', HOUR_MS), ('d', DAY_MS), ('w', 7 * DAY_MS)];

/// From this age on, an entry is shown by its date.
const DATED_FROM_MS: i64 = 30 * DAY_MS;

/// How far back the log goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    MillisAgo(i64),
    Instant(Timestamp),
}

impl Since {
    /// The earliest time that it takes in.
    pub fn start(self, now: Timestamp) -> Timestamp {
        match self {
            Self::MillisAgo(span) => Timestamp::from_millis(now.millis().saturating_sub(span)),
            Self::Instant(start) => start,
        }
    }
}

impl FromStr for Since {
    type Err = Invalid;

    /// Reads a span such as `7d`, a date, which begins at midnight in UTC, or a whole timestamp.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        for (letter, unit_ms) in UNITS {
            if let Some(count) = text.strip_suffix(letter)
                && let Ok(count) = count.parse::<u32>()
            {
                return Ok(Self::MillisAgo(i64::from(count) * unit_ms));
            }
        }
        match text.parse().or_else(|_| format!("{text}T00:00:00Z").parse()) {
            Ok(start) => Ok(Self::Instant(start)),
            Err(_) => Err(invalid!(
                "must be a span such as 30m, 12h, 7d or 2w, or a date such as 2026-01-31"
            )),
        }
    }
}

/// How long ago `time` was, in a few characters. A time that is long past, or yet to come, is given by its date in UTC.
pub fn age(time: Timestamp, now: Timestamp) -> String {
    match now.millis() - time.millis() {
        age if age.abs() < MINUTE_MS => "just now".to_owned(),
        age @ MINUTE_MS..HOUR_MS => format!("{}m ago", age / MINUTE_MS),
        age @ HOUR_MS..DAY_MS => format!("{}h ago", age / HOUR_MS),
        age @ DAY_MS..DATED_FROM_MS => format!("{}d ago", age / DAY_MS),
        _ => time
            .to_string()
            .chars()
            .take_while(|character| *character != 'T')
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now() -> Timestamp {
        "2026-03-15T12:00:00Z".parse().unwrap()
    }

    #[test]
    fn the_log_starts_a_span_ago_or_at_a_date() {
        for (text, expected) in [
            ("90m", "2026-03-15T10:30:00.000Z"),
            ("12h", "2026-03-15T00:00:00.000Z"),
            ("7d", "2026-03-08T12:00:00.000Z"),
            ("2w", "2026-03-01T12:00:00.000Z"),
            ("4000000000w", "1970-01-01T00:00:00.000Z"),
            ("2026-01-31", "2026-01-31T00:00:00.000Z"),
            ("2026-01-31T08:00:00+08:00", "2026-01-31T00:00:00.000Z"),
        ] {
            assert_eq!(text.parse::<Since>().unwrap().start(now()).to_string(), expected);
        }
        for text in ["", "7", "d", "-1d", "1.5h", "7 days", "2026-02-30"] {
            assert!(text.parse::<Since>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_age_is_given_in_its_largest_unit() {
        for (time, expected) in [
            ("2026-03-15T12:00:30Z", "just now"),
            ("2026-03-15T11:00:01Z", "59m ago"),
            ("2026-03-15T11:00:00Z", "1h ago"),
            ("2026-02-13T12:00:01Z", "29d ago"),
            ("2026-02-13T12:00:00Z", "2026-02-13"),
            ("2026-04-01T00:00:00Z", "2026-04-01"),
        ] {
            assert_eq!(age(time.parse().unwrap(), now()), expected);
        }
    }
}
