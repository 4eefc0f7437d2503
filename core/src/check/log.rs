//! A command's output as it is stored: stdout, then stderr, redacted and cut to size.

use crate::redact::Redactor;

/// Whatever a profile asks for, no log is longer.
const MAX_LOG_BYTES: u64 = 128 << 20;

/// No secret is longer than Linux lets one variable be.
const LONGEST_SECRET: usize = 128 << 10;

/// Takes any amount of output in bounded memory.
pub struct Log {
    limit: usize,
    stdout: Stream,
    stderr: Stream,
}

#[derive(Default)]
struct Stream {
    kept: Vec<u8>,
    overflowed: bool,
}

impl Log {
    pub fn new(max_bytes: u64) -> Self {
        Self { limit: max_bytes.min(MAX_LOG_BYTES) as usize, stdout: Stream::default(), stderr: Stream::default() }
    }

    pub fn push_stdout(&mut self, bytes: &[u8]) {
        self.stdout.push(bytes, self.limit);
    }

    pub fn push_stderr(&mut self, bytes: &[u8]) {
        self.stderr.push(bytes, self.limit);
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
        format!("{}\n[TRUNCATED]\n", String::from_utf8_lossy(head))
    }
}

impl Stream {
    /// More than `limit` is kept, since redaction comes before the cut and may shorten the text.
    fn push(&mut self, bytes: &[u8], limit: usize) {
        let room = limit + 4 * LONGEST_SECRET - self.kept.len();
        self.kept.extend_from_slice(bytes.get(..room).unwrap_or(bytes));
        self.overflowed |= bytes.len() > room;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(limit: u64, stdout: &[u8], stderr: &[u8], secret: &str) -> String {
        let mut log = Log::new(limit);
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
    fn half_a_secret_does_not_survive_a_flood() {
        let secret = "s3cret".repeat(10_000);
        let kept = log(1000, secret.repeat(20).as_bytes(), b"", &secret);
        assert!(!kept.contains("s3cret") && kept.ends_with("[TRUNCATED]\n"));
    }
}
