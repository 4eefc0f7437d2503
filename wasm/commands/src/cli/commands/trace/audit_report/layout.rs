//! The two columns of an audit: a marked label, and the lines beside it.

use agentkit_core::base::terminal::one_line;

use crate::cli::paint::{Paint, Style};

/// The columns of the label.
const MARGIN: usize = 16;

/// The columns that are left beside it.
pub const WIDTH: usize = 84;

/// Lines that are indented to the margin, with a marked label before the first.
pub fn labelled(paint: Paint, style: Style, label: &str, lines: &[String]) -> String {
    let label = format!("{} {label}", style.mark());
    let label = paint.apply(style, format_args!("{label:MARGIN$}"));
    label + &lines.join(&format!("\n{:MARGIN$}", ""))
}

/// What the trace shows, and then the `notes` in brackets. Both share a line if they fit.
pub fn detail_lines(detail: &str, notes: &[String], paint: Paint) -> Vec<String> {
    let mut lines = wrapped(detail);
    if notes.is_empty() {
        return lines;
    }

    let bracket = format!("({})", notes.join(", "));
    let painted = paint.apply(Style::Faint, &bracket);
    match lines.last_mut() {
        Some(last) if last.chars().count() + bracket.len() + 2 <= WIDTH => *last += &format!("  {painted}"),
        _ => lines.push(painted),
    }
    lines
}

/// The words of `text` on lines that fit beside the margin. A longer word has a line to itself.
pub fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// A command of the trace, on one line. If it is too long, the `cd` that it starts with is the first thing to go.
pub fn command_line(command: &str, paint: Paint) -> String {
    let mut line = format!("$ {command}");
    if line.chars().count() > WIDTH
        && let Some((first, rest)) = command.split_once(" && ")
        && first.starts_with("cd ")
        && !first.contains([';', '\n', '|'])
    {
        line = format!("$ cd … && {rest}");
    }
    paint.apply(Style::Faint, one_line(&line, WIDTH))
}
