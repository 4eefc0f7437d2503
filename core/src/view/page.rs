//! How files are written into a page: after its end, in pieces of deflated base64, in which no markup can occur.

use base64ct::{Base64, Encoding};
use miniz_oxide::deflate::compress_to_vec;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// The size of one piece. A browser stays responsive between pieces of this size.
const PIECE_BYTES: usize = 4 << 20;

const COMPRESSION_LEVEL: u8 = 1;

/// Whether a file that begins with these bytes is a page of the viewer, from any release.
pub fn is_a_page(start: &[u8]) -> bool {
    start.starts_with(b"<!doctype html>") && memchr::memmem::find(start, b"<title>agentkit viewer</title>").is_some()
}

/// The elements that add `bytes` to the file `name`.
pub fn embed(name: &str, bytes: &[u8]) -> String {
    let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    let element = |piece: &[u8]| {
        let encoded = Base64::encode_string(&compress_to_vec(piece, COMPRESSION_LEVEL));
        format!("<script type=\"text/plain\" data-file=\"{name}\">{encoded}</script>\n")
    };
    // An empty file has no pieces, but must still be there.
    if bytes.is_empty() {
        return element(bytes);
    }
    bytes.chunks(PIECE_BYTES).map(element).collect()
}

/// A buffer that gathers chunks into pieces of whole lines, so that no secret is cut in two before it is redacted.
#[derive(Default)]
pub struct LineBuffer {
    bytes: Vec<u8>,
}

impl LineBuffer {
    /// Adds a chunk, and returns the next piece once there is one.
    pub fn push(&mut self, chunk: &[u8]) -> Option<String> {
        let chunk_start = self.bytes.len();
        self.bytes.extend_from_slice(chunk);
        if self.bytes.len() < PIECE_BYTES / 2 {
            return None;
        }

        let last_line_feed = chunk_start + memchr::memrchr(b'\n', chunk)?;
        let unfinished_line = self.bytes.split_off(last_line_feed + 1);
        let whole_lines = std::mem::replace(&mut self.bytes, unfinished_line);
        Some(into_text(whole_lines))
    }

    /// The last piece.
    pub fn finish(self) -> String {
        into_text(self.bytes)
    }
}

/// Bad bytes become U+FFFD. Sound text is not copied.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_name_nor_a_text_can_leave_its_element() {
        let element = embed("\"><b>", b"</script><!--");
        assert_eq!(element.matches(['<', '>']).count(), 4);
        assert_eq!(element.matches('"').count(), 4);
    }

    #[test]
    fn pieces_end_where_lines_do() {
        let line = "数".repeat(999) + "\n";
        let text = line.repeat(2000) + "torn";
        let mut buffer = LineBuffer::default();
        let pieces: Vec<String> = text
            .as_bytes()
            .chunks(100_000)
            .filter_map(|chunk| buffer.push(chunk))
            .collect();

        assert_eq!(pieces.len(), 2);
        assert!(pieces.iter().all(|piece| piece.ends_with('\n')));
        assert_eq!(pieces.concat() + &buffer.finish(), text);
    }
}
