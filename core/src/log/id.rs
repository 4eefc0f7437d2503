//! The short ids of the log.
//!
//! An id follows from a path. Agents' own ids would not do: some begin with the time, and a copied session keeps its id.

use crate::base::digest::Digest;
use crate::base::path::AbsPath;

const ID_LENGTH: usize = 8;

/// The fewest characters that can stand for an id. A shorter word is more likely a slip.
const MIN_PREFIX_LENGTH: usize = 4;

/// The id of the session or the run that is stored at `path`.
pub fn short_id(path: &AbsPath) -> String {
    let mut id = Digest::of_bytes(path.as_bytes()).hex();
    id.truncate(ID_LENGTH);
    id
}

/// The start of a short id, or of the own id of a session or a run.
#[derive(Clone, Copy)]
pub struct IdPrefix<'a>(&'a str);

impl<'a> IdPrefix<'a> {
    /// `None` if `word` looks like no id, as a file's name with an ending does.
    pub fn new(word: &'a str) -> Option<Self> {
        let is_in_an_id = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let is_plausible = word.len() >= MIN_PREFIX_LENGTH && word.bytes().all(is_in_an_id);
        is_plausible.then_some(Self(word))
    }

    /// Whether it is the start of `id`.
    pub fn begins(self, id: &str) -> bool {
        id.starts_with(self.0)
    }

    /// Whether what is stored at `path` may have an own id that starts so. A path has at least such an id's first part.
    pub fn may_be_named_in(self, path: &AbsPath) -> bool {
        let first_part = self.0.split('-').next().unwrap_or(self.0);
        path.contains(first_part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_the_start_of_the_digest_of_a_path() {
        assert_eq!(short_id(&AbsPath::root()), "8a5edab2");
    }

    #[test]
    fn only_a_plain_word_of_four_characters_or_more_can_be_an_id() {
        for (word, expected) in [
            ("8a5e", true),
            ("5d0c7a52-11", true),
            ("ses_4Fq", true),
            ("8a5", false),
            ("8a5e.jsonl", false),
            ("./8a5e", false),
        ] {
            assert_eq!(IdPrefix::new(word).is_some(), expected, "{word}");
        }
    }
}
