//! The lines of a text, however often it has been quoted as JSON.

/// Each line with what ends it. An escape ends one too, since a string can hold JSON in turn.
pub fn lines_with_endings(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line_length = memchr::memchr2(b'\n', b'\\', text.as_bytes()).unwrap_or(text.len());
        let (line, rest) = text.split_at_checked(line_length)?;
        let (ending, rest) = rest.split_at_checked(ending_length(rest.as_bytes()))?;
        text = rest;
        Some((line, ending))
    })
}

/// The length of the line feed or the escape that `text` begins with, with all the backslashes in front.
fn ending_length(text: &[u8]) -> usize {
    let backslashes = text.iter().take_while(|byte| **byte == b'\\').count();
    let escaped = match text.get(backslashes..).unwrap_or_default() {
        [b'n' | b'r' | b't' | b'"' | b'\n', ..] => 1,
        [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => 5,
        _ => 0,
    };
    backslashes + escaped
}
