//! Names of runs, ledgers, loops and records.

use crate::base::error::Invalid;
use crate::{checked_string, require};

checked_string!(
    /// An id that is safe as one segment of a path.
    Id, is_a_file_name, { "pattern": "^[A-Za-z0-9._-]+$" }
);

impl Id {
    /// The version 4 UUID of 16 random bytes.
    pub fn uuid(random: [u8; 16]) -> Self {
        Self(uuid::Builder::from_random_bytes(random).into_uuid().to_string())
    }
}

/// Whether `text` matches `[A-Za-z0-9._-]+`.
pub fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
}

fn is_a_file_name(text: &str) -> Result<(), Invalid> {
    require!(
        is_plain(text) && !matches!(text, "." | ".."),
        "must be made of letters, digits, `.`, `_` and `-`, and be neither `.` nor `..`, but is `{text}`"
    );
    Ok(())
}
