//! Reads the summaries in an output that arrives in pieces, and may be of any size.

use super::scanner::SummaryScanner;
use super::summary::RunnerSummary;
use super::terminal::terminal_lines;

/// No runner's summary is longer.
const MAX_LINE_BYTES: usize = 4096;

/// Past this many findings, the earlier ones are added up.
const MAX_FINDINGS: usize = 1024;

/// A reader of summaries that needs little memory, however long the output is.
#[derive(Default)]
pub struct SummaryStream {
    scanner: SummaryScanner,
    /// The summary of the findings that the scanner no longer has.
    earlier: RunnerSummary,
    /// The start of a line whose end has not come yet.
    unfinished: Vec<u8>,
}

impl SummaryStream {
    /// Takes the next piece of the output.
    pub fn push(&mut self, bytes: &[u8]) {
        let (Some(first_end), Some(last_end)) = (memchr::memchr(b'\n', bytes), memchr::memrchr(b'\n', bytes)) else {
            return self.hold(bytes);
        };
        self.hold(bytes.get(..first_end).unwrap_or_default());
        self.read_unfinished();
        self.read(bytes.get(first_end + 1..=last_end).unwrap_or_default());
        self.hold(bytes.get(last_end + 1..).unwrap_or_default());
    }

    /// Ends the output, and returns its summary.
    pub fn finish(mut self) -> RunnerSummary {
        self.read_unfinished();
        self.earlier
            .followed_by(RunnerSummary::from_findings(self.scanner.findings()))
    }

    /// A progress bar redraws its line after a carriage return, so it is the end of a long line that counts.
    fn hold(&mut self, bytes: &[u8]) {
        self.unfinished.extend_from_slice(bytes);
        if self.unfinished.len() > 2 * MAX_LINE_BYTES {
            self.unfinished.drain(..self.unfinished.len() - MAX_LINE_BYTES);
        }
    }

    fn read_unfinished(&mut self) {
        let line = std::mem::take(&mut self.unfinished);
        self.read(&line);
    }

    fn read(&mut self, whole_lines: &[u8]) {
        for line in terminal_lines(&String::from_utf8_lossy(whole_lines)) {
            self.scanner.read_line(&line);
        }

        if self.scanner.findings().len() > MAX_FINDINGS {
            self.earlier = std::mem::take(&mut self.earlier).followed_by(self.scanner.take_summary());
            self.earlier.parts = self.earlier.counts().into_iter().collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_the_pieces_does_not_matter() {
        let output = format!(
            "数\n{}\r{}\r=== 1 failed, 2 passed in 0.1s ===\r\n  3 passing",
            "x".repeat(9000),
            "-".repeat(90)
        );
        for size in [1, 2, 7, 4096, output.len()] {
            let mut stream = SummaryStream::default();
            output.as_bytes().chunks(size).for_each(|piece| stream.push(piece));
            assert_eq!(
                stream.finish().counts().unwrap().to_string(),
                "5 passed, 1 failed",
                "{size}"
            );
        }
    }

    #[test]
    fn many_summaries_take_little_memory_and_still_add_up() {
        let mut stream = SummaryStream::default();
        (0..5000).for_each(|_| stream.push(b"2 passed in 0.1s\n"));
        let summary = stream.finish();
        assert!(summary.parts.len() <= MAX_FINDINGS);
        assert_eq!(summary.counts().unwrap().passed, 10_000);
    }
}
