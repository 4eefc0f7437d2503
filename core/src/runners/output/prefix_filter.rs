//! A quick way to pass over the lines of a log that start like none in a table.

/// The first two bytes of some prefixes: for each first byte, a bit for each second byte, modulo 64.
pub struct PrefixFilter([u64; 256]);

impl PrefixFilter {
    /// A prefix of under two bytes is left out.
    pub fn new<'a>(prefixes: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = [0; 256];
        for prefix in prefixes {
            if let [first, second, ..] = *prefix.as_bytes()
                && let Some(seconds) = table.get_mut(usize::from(first))
            {
                *seconds |= bit(second);
            }
        }
        Self(table)
    }

    /// Whether `line` may have one of the prefixes. If not, it surely has none.
    pub fn may_match(&self, line: &str) -> bool {
        let [first, second, ..] = *line.as_bytes() else {
            return false;
        };
        self.0
            .get(usize::from(first))
            .is_some_and(|seconds| seconds & bit(second) != 0)
    }
}

fn bit(byte: u8) -> u64 {
    1 << (byte % 64)
}
