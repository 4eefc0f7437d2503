//! An output as a terminal would show it.

use std::borrow::Cow;

use anstyle_parse::state::{State, state_change};

use crate::base::blocks::split_lines;

const ESCAPE: u8 = 0x1b;

/// The lines of an output, without escape sequences, and without what a carriage return has overwritten.
pub fn terminal_lines(output: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let has_controls = memchr::memchr2(b'\r', ESCAPE, output.as_bytes()).is_some();
    split_lines(output).map(move |line| {
        if !has_controls {
            return Cow::Borrowed(line);
        }
        let last_drawn = line.trim_end().rsplit('\r').next().unwrap_or_default();
        without_escapes(last_drawn)
    })
}

fn without_escapes(line: &str) -> Cow<'_, str> {
    if !line.contains(char::from(ESCAPE)) {
        return Cow::Borrowed(line);
    }

    let mut shown = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((text, sequence)) = rest.split_once(char::from(ESCAPE)) {
        shown.push_str(text);
        rest = after_sequence(sequence);
    }
    shown.push_str(rest);
    Cow::Owned(shown)
}

/// What follows an escape sequence. `text` starts just after its escape character.
fn after_sequence(text: &str) -> &str {
    let mut state = State::Escape;
    // The parser would take some bytes of UTF-8 for controls, and only ASCII can end a sequence.
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii()) {
        match state_change(state, byte) {
            (State::Ground, _) => return text.get(at + 1..).unwrap_or_default(),
            // This is how the parser says that the state stays as it is.
            (State::Anywhere, _) => {}
            (next, _) => state = next,
        }
    }
    ""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stays_on_the_screen_is_left() {
        for (output, shown) in [
            ("\x1b[1;32mok\x1b[0m  \tcart", "ok  \tcart"),
            ("\x1b(B\x1b[m\x1b[?25l✓ 数", "✓ 数"),
            ("10%\r99%\r\x1b[2Kdone\r", "done"),
            ("\x1b]8;;file:///数.rs\x1b\\a.rs\x1b]8;;\x07:7", "a.rs:7"),
            ("cut\x1b[3", "cut"),
        ] {
            assert_eq!(terminal_lines(output).collect::<Vec<_>>(), [shown]);
        }
    }
}
