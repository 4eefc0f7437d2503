//! How files are written into a page: after its end, in pieces of deflated base64, in which no markup can occur.

use base64ct::{Base64, Encoding};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// A browser stays responsive between pieces of this size.
const PIECE_BYTES: usize = 4 << 20;
const COMPRESSION_LEVEL: u8 = 1;

/// Whether a file that begins with these bytes is a page of the viewer, from any release.
pub fn is_a_page(start: &[u8]) -> bool {
    start.starts_with(b"<!doctype html>") && memchr::memmem::find(start, b"<title>agentkit viewer</title>").is_some()
}

/// The elements that add `bytes` to the file `name`.
pub fn embed(name: &str, bytes: &[u8]) -> String {
    let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    let pieces = bytes.chunks(PIECE_BYTES).chain(bytes.is_empty().then_some(bytes));
    let encoded =
        pieces.map(|piece| Base64::encode_string(&miniz_oxide::deflate::compress_to_vec(piece, COMPRESSION_LEVEL)));
    encoded
        .map(|piece| format!("<script type=\"text/plain\" data-file=\"{name}\">{piece}</script>\n"))
        .collect()
}

/// Gathers chunks into pieces of whole lines, so that no secret is cut in two before it is redacted.
#[derive(Default)]
pub struct LineBuffer(Vec<u8>);

impl LineBuffer {
    /// The next piece, once there is one.
    pub fn push(&mut self, chunk: &[u8]) -> Option<String> {
        self.0.extend_from_slice(chunk);
        let unfinished = chunk.len() - 1 - memchr::memrchr(b'\n', chunk).filter(|_| self.0.len() >= PIECE_BYTES / 2)?;
        let rest = self.0.split_off(self.0.len() - unfinished);
        Some(std::mem::replace(self, Self(rest)).finish())
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_name_nor_a_text_can_leave_its_element() {
        let element = embed("\"><b>", b"</script><!--");
        assert_eq!(
            (element.matches(['<', '>']).count(), element.matches('"').count()),
            (4, 4)
        );
    }

    #[test]
    fn pieces_end_where_lines_do() {
        let (text, mut lines) = ("数".repeat(999) + "\n", LineBuffer::default());
        let text = text.repeat(2000) + "torn";
        let pieces: Vec<_> = text
            .as_bytes()
            .chunks(100_000)
            .filter_map(|chunk| lines.push(chunk))
            .collect();
        assert!(pieces.len() == 2 && pieces.iter().all(|piece| piece.ends_with('\n')));
        assert_eq!(pieces.concat() + &lines.finish(), text);
    }
}
