//! A quick way to tell that a line cannot hold some text.

/// The bytes of a text, where those that differ only in their highest bit count as one.
#[derive(Clone, Copy, Default)]
pub struct ByteSet(u128);

impl ByteSet {
    pub fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |set, byte| set | 1 << (byte % 128)))
    }

    /// The bytes that each line has which fits a pattern.
    pub fn of_pattern(pattern: &str) -> Self {
        let fixed = pattern
            .split('{')
            .map(|part| part.split_once('}').map_or(part, |(_, after_field)| after_field));
        let set = fixed.fold(0, |set, text| set | Self::of(text).0);
        Self(set & !Self::of("* ").0)
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}
