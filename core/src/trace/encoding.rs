//! Files that may hold a trace, but not as UTF-8 text. They are named and refused, never decoded.

use crate::base::error::Invalid;
use crate::invalid;

/// How many bytes at the start of a file show its encoding.
pub const SIGNATURE_BYTES: usize = 4;

/// Refuses a file whose first bytes show that it is compressed or in UTF-16.
pub fn require_plain_utf8(signature: &[u8]) -> Result<(), Invalid> {
    let (cause, remedy) = match signature {
        [0x1f, 0x8b, ..] => ("compressed with gzip", "gzip -dc FILE"),
        [0x28, 0xb5, 0x2f, 0xfd] => ("compressed with zstd", "zstd -dc FILE"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("in UTF-16", "iconv -f UTF-16 -t UTF-8 FILE"),
        [b'{', 0, 1..=255, 0] => ("in UTF-16", "iconv -f UTF-16LE -t UTF-8 FILE"),
        [0, b'{', 0, 1..=255] => ("in UTF-16", "iconv -f UTF-16BE -t UTF-8 FILE"),
        _ => return Ok(()),
    };
    Err(invalid!(
        "it is {cause}, and a trace must be plain UTF-8",
        hint = "make a plain copy with `{remedy} > trace.jsonl`"
    ))
}
