//! A command's output as it is stored: stdout, then stderr, redacted and cut to size.

use crate::base::redact::Redactor;
use crate::runners::{RunnerSummary, SummaryStream};

/// Whatever a profile asks for, no log is longer.
const MAX_LOG_BYTES: u64 = 128 << 20;

/// No secret is longer than Linux lets one variable be.
const LONGEST_SECRET: usize = 128 << 10;

/// How much of a stream is redacted to show its last lines.
const WINDOW: usize = 2 * LONGEST_SECRET;

const CUT_MARK: &str = "\n[TRUNCATED]\n";

/// Takes any amount of output in bounded memory.
pub struct CheckLog {
    limit: usize,
    stdout: Stream,
    stderr: Stream,
}

#[derive(Default)]
struct Stream {
    kept: Vec<u8>,
    overflowed: bool,
    /// The last of what was not kept.
    tail: Vec<u8>,
    summaries: SummaryStream,
}

impl CheckLog {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            limit: max_bytes.min(MAX_LOG_BYTES) as usize,
            stdout: Stream::default(),
            stderr: Stream::default(),
        }
    }

    /// Whether a stored log lacks the end of its output.
    pub fn was_cut(stored: &[u8]) -> bool {
        stored.ends_with(CUT_MARK.as_bytes())
    }

    pub fn push_stdout(&mut self, bytes: &[u8]) {
        self.stdout.push(bytes, self.limit);
    }

    pub fn push_stderr(&mut self, bytes: &[u8]) {
        self.stderr.push(bytes, self.limit);
    }

    /// The last `count` lines of each stream, even if the log is cut long before them.
    pub fn ending(&self, count: usize, redactor: &Redactor) -> String {
        [&self.stdout, &self.stderr]
            .map(|stream| stream.ending(count, redactor))
            .concat()
    }

    /// What all of the output sums up, even the part that the log will lack. It can be taken once.
    pub fn take_summary(&mut self) -> RunnerSummary {
        let stdout = std::mem::take(&mut self.stdout.summaries).finish();
        let stderr = std::mem::take(&mut self.stderr.summaries).finish();
        stdout.followed_by(stderr)
    }

    pub fn finish(self, redactor: &Redactor) -> String {
        let mut output = self.stdout.kept;
        if !self.stdout.overflowed && !self.stderr.kept.is_empty() {
            output.extend((!output.is_empty()).then_some(b'\n'));
            output.extend(self.stderr.kept);
        }
        let output = String::from_utf8_lossy(&output);
        let log = redactor.text(&output);
        // Where output was dropped, what is kept may end in half a secret, which no rule would know.
        let is_partial = self.stdout.overflowed || self.stderr.overflowed;
        let safe_length = log.len().saturating_sub(if is_partial { LONGEST_SECRET } else { 0 });
        if !is_partial && log.len() <= self.limit {
            return log.into_owned();
        }
        let head = log.as_bytes().get(..safe_length.min(self.limit)).unwrap_or_default();
        format!("{}{CUT_MARK}", String::from_utf8_lossy(head))
    }
}

impl Stream {
    /// More than `limit` is kept, since redaction comes before the cut and may shorten the text.
    fn push(&mut self, bytes: &[u8], limit: usize) {
        self.summaries.push(bytes);
        let room = limit + 4 * LONGEST_SECRET - self.kept.len();
        self.kept.extend_from_slice(bytes.get(..room).unwrap_or(bytes));
        self.overflowed |= bytes.len() > room;
        self.tail.extend_from_slice(bytes.get(room..).unwrap_or_default());
        if self.tail.len() > 2 * WINDOW {
            self.tail.drain(..self.tail.len() - WINDOW);
        }
    }

    fn ending(&self, count: usize, redactor: &Redactor) -> String {
        let before = self.kept.len().saturating_sub(WINDOW.saturating_sub(self.tail.len()));
        let window = [self.kept.get(before..).unwrap_or_default(), &self.tail].concat();
        let window = String::from_utf8_lossy(&window);
        let text = redactor.text(&window);
        // A window may open in the middle of a secret.
        let safe = text
            .get(text.ceil_char_boundary(if before > 0 { LONGEST_SECRET } else { 0 })..)
            .unwrap_or_default();
        let lines: Vec<_> = safe.trim_end().lines().rev().take(count).collect();
        lines.iter().rev().flat_map(|line| [line, "\n"]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(limit: u64, stdout: &[u8], stderr: &[u8], secret: &str) -> String {
        let mut log = CheckLog::new(limit);
        stderr.chunks(7).for_each(|chunk| log.push_stderr(chunk));
        stdout.chunks(7).for_each(|chunk| log.push_stdout(chunk));
        log.finish(&Redactor::for_environment(&[("TOKEN".into(), secret.into())]))
    }

    #[test]
    fn stderr_follows_stdout() {
        assert_eq!(log(9, b"out\xff", b"e", ""), "out\u{fffd}\ne");
        assert_eq!(log(9, b"", b"err", ""), "err");
    }

    #[test]
    fn the_cut_comes_after_redaction() {
        assert_eq!(log(4, b"1234", b"", ""), "1234");
        assert_eq!(log(4, "123é".as_bytes(), b"", ""), "123\u{fffd}\n[TRUNCATED]\n");
        assert_eq!(log(4, b"12hunter2", b"", "hunter2"), "12[R\n[TRUNCATED]\n");
    }

    #[test]
    fn the_ending_is_the_true_one_after_any_cut() {
        for count in [3, 60_000, 75_000, 300_000] {
            let mut log = CheckLog::new(10);
            (1..=count).for_each(|number| log.push_stdout(format!("n {number}\n").as_bytes()));
            log.push_stderr(b"Bearer abc");
            assert_eq!(
                log.ending(2, &Redactor::default()),
                format!("n {}\nn {count}\nBearer [REDACTED]\n", count - 1)
            );
        }
    }

    #[test]
    fn half_a_secret_does_not_survive_a_flood() {
        let secret = "s3cret".repeat(10_000);
        let kept = log(1000, secret.repeat(20).as_bytes(), b"", &secret);
        assert!(!kept.contains("s3cret") && kept.ends_with("[TRUNCATED]\n"));
    }
}
