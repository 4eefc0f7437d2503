//! Instants, to the millisecond.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, SecondsFormat, Timelike, Utc};

use crate::base::error::Invalid;
use crate::{invalid, json_string};

/// An instant, to the millisecond. It is written in UTC, as `2026-01-01T00:00:00.000Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(type = "string"))]
pub struct Timestamp(DateTime<Utc>);

impl Timestamp {
    /// The instant that many milliseconds after the start of 1970.
    pub fn from_millis(millis: i64) -> Self {
        Self(DateTime::from_timestamp_millis(millis).unwrap_or_default())
    }

    /// The milliseconds since the start of 1970.
    pub fn millis(self) -> i64 {
        self.0.timestamp_millis()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl FromStr for Timestamp {
    type Err = Invalid;

    /// Reads RFC 3339 with upper-case letters and no leap second. The offset may lack its colon.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let refusal = || invalid!("must be a real time such as 2026-01-31T08:00:00Z, not `{text}`");
        if !text.is_ascii() || text.contains([' ', 't', 'z']) {
            return Err(refusal());
        }

        let mut with_colon = text.to_owned();
        if matches!(text.as_bytes(), [.., b'+' | b'-', _, _, b'0'..=b'9', b'0'..=b'9']) {
            with_colon.insert(text.len() - 2, ':');
        }
        let time = DateTime::parse_from_rfc3339(&with_colon).map_err(|_| refusal())?;

        let is_leap_second = time.nanosecond() >= 1_000_000_000;
        if is_leap_second {
            return Err(refusal());
        }
        Ok(Self::from_millis(time.timestamp_millis()))
    }
}

json_string!(Timestamp, { "format": "date-time" });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_written_in_utc_to_the_millisecond() {
        for text in [
            "2025-03-01T08:00:00.1239Z",
            "2025-03-01T16:00:00.123+08:00",
            "2025-03-01T07:30:00.123-0030",
        ] {
            assert_eq!(
                text.parse::<Timestamp>().unwrap().to_string(),
                "2025-03-01T08:00:00.123Z"
            );
        }
    }

    #[test]
    fn a_time_must_exist_and_have_a_zone() {
        for text in [
            "2025-02-30T08:00:00Z",
            "2025-03-01T08:00:60Z",
            "2025-03-01t08:00:00z",
            "2025-03-01T08:00:00",
            "1",
        ] {
            assert!(text.parse::<Timestamp>().is_err(), "{text}");
        }
    }
}
