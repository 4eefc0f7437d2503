//! A quick way to pass over the lines of a log that start like none in a table.

/// For each first byte, a bit for each second byte, modulo 64.
pub struct PrefixFilter([u64; 256]);

impl PrefixFilter {
    /// A start of under two bytes is left out.
    pub fn of<'a>(starts: impl Iterator<Item = &'a str>) -> Self {
        let mut openings = [0; 256];
        for start in starts {
            if let [first, second, ..] = *start.as_bytes()
                && let Some(seconds) = openings.get_mut(usize::from(first))
            {
                *seconds |= 1 << (second % 64);
            }
        }
        Self(openings)
    }

    /// False only if `line` has none of the starts.
    pub fn admit(&self, line: &str) -> bool {
        let [first, second, ..] = *line.as_bytes() else {
            return false;
        };
        self.0
            .get(usize::from(first))
            .is_some_and(|seconds| seconds >> (second % 64) & 1 == 1)
    }
}
