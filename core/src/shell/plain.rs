//! Commands that mean the same with a shell and without one.

use std::fmt;

/// Why a command is more than its words.
#[derive(Debug, PartialEq, Eq)]
pub enum NotPlain {
    /// A shell would act on this character.
    Special(char),
    /// A quote is left open, or a backslash ends the text.
    Unfinished,
}

/// The words of one plain command, after POSIX unquoting.
pub fn plain_words(command: &str) -> Result<Vec<String>, NotPlain> {
    let mut quote = None;
    let mut escaped = false;
    for character in command.chars() {
        match (quote, character) {
            (Some('\''), '\'') => quote = None,
            (Some('\''), _) => {}
            (_, '$' | '`') => return Err(NotPlain::Special(character)),
            _ if escaped => escaped = false,
            (_, '\\') => escaped = true,
            (Some(_), '"') => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, _) if ";&|<>()*?~#\n".contains(character) => return Err(NotPlain::Special(character)),
            _ => {}
        }
    }
    shlex::split(command).ok_or(NotPlain::Unfinished)
}

impl fmt::Display for NotPlain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Special(character) => {
                write!(formatter, "only a shell understands its `{}`", character.escape_debug())
            }
            Self::Unfinished => formatter.write_str("a quote or backslash is left open"),
        }
    }
}
