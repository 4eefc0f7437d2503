//! Names of runs, ledgers, loops and records.

use crate::invalid::Invalid;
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

fn is_a_file_name(text: &str) -> Result<(), Invalid> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    require!(
        !matches!(text, "" | "." | "..") && text.bytes().all(allowed),
        "must be made of letters, digits, `.`, `_` and `-`, and be neither `.` nor `..`, but is `{text}`"
    );
    Ok(())
}
