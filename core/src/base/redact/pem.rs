//! Private keys that are shown whole, from their `BEGIN` marker on. [`super::keys`] knows their single lines.

use std::ops::Range;

use memchr::memmem;

use super::cursor::{TextCursor, is_base64};

/// The headers that may come before the body of an encrypted key, or of OpenPGP's.
const HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

/// A shorter word after a marker is a word of a sentence.
const MIN_BODY_BYTES: usize = 24;

/// Each key from its first marker to its last, or to the end of its body. A marker with no body is only a mention.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    if text.len() < "-----BEGIN PRIVATE KEY-----".len() {
        return blocks;
    }
    for at in memmem::find_iter(text.as_bytes(), "-----BEGIN ") {
        let body = after_marker(TextCursor::new(text, at), "-----BEGIN ");
        if let Some(end) = body.and_then(block_end) {
            blocks.push(at..end);
        }
    }
    blocks
}

/// Steps over a private key's marker that begins with `opening`.
fn after_marker<'a>(start: TextCursor<'a>, opening: &str) -> Option<TextCursor<'a>> {
    let label = start
        .after(opening)?
        .word(|byte| byte.is_ascii_alphanumeric() || byte == b' ');
    memmem::find(label.bytes, b"PRIVATE KEY")?;
    label.end().after("-----")
}

/// Where the key ends whose first marker is just before `body`, if any key follows it.
fn block_end(body: TextCursor<'_>) -> Option<usize> {
    let mut end = None;
    let mut next = skip_gap(body);
    while HEADERS.iter().any(|header| next.after(header).is_some()) {
        next = skip_gap(next.word(|byte| !b"\n\\\"".contains(&byte)).end());
    }

    let mut short_lines = 0;
    // Only the last line of the body is short, and OpenPGP's checksum.
    while short_lines <= 2 {
        if let Some(after) = after_marker(next, "-----END ") {
            // Between two markers that are only mentioned, there may be a word such as `and`, but no line end.
            let has_a_short_body = short_lines > 0 && body.text_until(next).contains(&b'\n');
            return (end.is_some() || has_a_short_body).then_some(after.at);
        }
        let line_end = next.skip_while(is_base64);
        match line_end.at - next.at {
            0 => break,
            1..MIN_BODY_BYTES => short_lines += 1,
            _ if short_lines > 0 => break,
            _ => end = Some(line_end.at),
        }
        next = skip_gap(line_end);
    }
    end
}

/// Steps over blanks and line ends, escaped or not.
fn skip_gap(mut next: TextCursor<'_>) -> TextCursor<'_> {
    loop {
        next = next.skip_while(|byte| byte.is_ascii_whitespace());
        match next.after_escape("n").or_else(|| next.after_escape("r")) {
            Some(after) => next = after,
            None => return next,
        }
    }
}
