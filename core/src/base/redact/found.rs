//! A secret that has been found in a text, and how it is taken out.

use std::borrow::Cow;
use std::ops::Range;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[REDACTED]";

/// A secret in a text.
pub struct FoundSecret {
    pub range: Range<usize>,
    pub replacement: &'static str,
    /// Whether nothing but a real credential looks like this.
    pub is_sure: bool,
}

impl FoundSecret {
    /// A secret that honest text could look like too.
    pub fn likely(range: Range<usize>) -> Self {
        Self {
            range,
            replacement: REDACTED,
            is_sure: false,
        }
    }

    /// A secret that nothing but a real credential looks like.
    pub fn sure(range: Range<usize>) -> Self {
        Self {
            is_sure: true,
            ..Self::likely(range)
        }
    }
}

/// `text` with each secret replaced. Secrets that overlap share the first one's replacement.
pub fn replace(text: &str, mut found: Vec<FoundSecret>) -> Cow<'_, str> {
    found.sort_by_key(|secret| secret.range.start);

    let mut redacted = String::new();
    let mut done = 0;
    for secret in found {
        if let Some(kept) = text.get(done..secret.range.start) {
            redacted += kept;
            redacted += secret.replacement;
        }
        done = done.max(secret.range.end);
    }

    if done == 0 {
        return Cow::Borrowed(text);
    }
    redacted += text.get(done..).unwrap_or_default();
    Cow::Owned(redacted)
}
