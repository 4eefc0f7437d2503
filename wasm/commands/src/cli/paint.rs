//! Colour for a person's terminal, and none for a pipe or under `NO_COLOR`.

use std::fmt::Display;

use crate::platform::host::Fd;
use crate::platform::system::System;

#[derive(Clone, Copy)]
pub struct Paint {
    is_on: bool,
}

/// Each is its code in a terminal's "select graphic rendition".
#[derive(Clone, Copy)]
pub enum Style {
    Strong = 1,
    Faint = 2,
    Bad = 31,
    Good = 32,
    Doubt = 33,
}

impl Style {
    /// The sign that says the same as the colour, where there is no colour.
    pub fn mark(self) -> char {
        match self {
            Self::Good => '✓',
            Self::Bad => '✗',
            Self::Doubt => '?',
            Self::Strong | Self::Faint => '·',
        }
    }
}

impl Paint {
    pub fn for_stream(system: &System<'_>, stream: Fd) -> Self {
        let is_unwanted = system.variable("NO_COLOR").is_some() || system.variable("TERM") == Some("dumb");
        Self {
            is_on: !is_unwanted && system.host.is_terminal(stream),
        }
    }

    /// Other people's text must be made printable first.
    pub fn apply(self, tone: Style, text: impl Display) -> String {
        if self.is_on {
            format!("\x1b[{}m{text}\x1b[0m", tone as u8)
        } else {
            text.to_string()
        }
    }
}
