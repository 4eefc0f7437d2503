//! Takes terminal escapes and control characters out of an answer, so that they hide no claim.

use std::borrow::Cow;

use crate::runners::terminal_lines;

/// The words of an answer. Unlike a terminal, it keeps what a carriage return or a backspace would draw over.
pub fn without_controls(answer: &str) -> Cow<'_, str> {
    if !answer.contains(is_control) {
        return Cow::Borrowed(answer);
    }
    // The second and third are the forms of one character that also begin a sequence.
    let answer = answer
        .replace("\r\n", "\n")
        .replace('\u{9b}', "\x1b[")
        .replace('\u{9d}', "\x1b]")
        .replace('\r', " ");
    let lines: Vec<_> = terminal_lines(&answer)
        .map(|line| line.replace(is_control, ""))
        .collect();
    Cow::Owned(lines.join("\n"))
}

fn is_control(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
}
