//! The texts that Gemini CLI's tools send to the model, as its session keeps them.
//!
//! The session also keeps what was `displayed` to the user, which the tool's own words cannot be confused with.

use crate::base::blocks::{has, split_lines};
use crate::trace::formats::text::{between, hits_by_file, leading_number};
use crate::trace::recorder::CallOutcome;
use crate::trace::{ResultText, TextLayout};

/// What ends a result that was cut for its size.
const MEMORY_NOTICE: &str = "[Tool output truncated to conserve memory";

/// The result of a read. A whole file comes bare, and nothing is displayed for it. A part comes after a notice.
pub fn file<'a>(text: &'a str, displayed: &str) -> ResultText<'a> {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let cut = last_line.contains(MEMORY_NOTICE);
    let text = if cut { whole_lines_before_notice(text) } else { text };

    if !displayed.is_empty()
        && let Some(part) = part_of_file(text)
    {
        return ResultText { cut, ..part };
    }
    let total = if cut {
        None
    } else {
        u32::try_from(split_lines(text).count()).ok()
    };
    ResultText {
        cut,
        layout: TextLayout::Bare { first: 1, total },
        ..ResultText::plain(text)
    }
}

/// The lines that follow the notice of a partial read, if `text` begins with one.
fn part_of_file(text: &str) -> Option<ResultText<'_>> {
    let notice = text.strip_prefix("\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines ")?;
    let (first, _) = notice.split_once('-')?;
    let total = between(notice, " of ", " ")?;
    let (_, lines) = notice.split_once("--- FILE CONTENT (truncated) ---\n")?;
    Some(ResultText {
        layout: TextLayout::Bare {
            first: first.parse().ok()?,
            total: total.parse().ok(),
        },
        ..ResultText::plain(lines)
    })
}

/// The text before [`MEMORY_NOTICE`], without the line that the cut runs through.
fn whole_lines_before_notice(text: &str) -> &str {
    let kept = text.rsplit_once(MEMORY_NOTICE).map_or(text, |(kept, _)| kept);
    let (whole_lines, _) = kept
        .trim_end_matches(['.', ' ', '\n'])
        .rsplit_once('\n')
        .unwrap_or_default();
    whole_lines
}

/// The hits of a search of `folder`, as `PATH:7:text`.
pub fn search_hits(text: &str, folder: &str) -> String {
    hits_by_file(text, "L", |heading| {
        let file = heading.strip_prefix("File: ")?;
        Some(format!("{folder}/{file}"))
    })
}

/// The result of a command. Its text is `Output: …`, then `Exit Code: …` unless that is 0, and a few more such lines.
pub fn command<'a>(text: &'a str, displayed: &'a str) -> (CallOutcome, ResultText<'a>) {
    let Some(body) = command_body(text) else {
        let outcome = if text.contains("background") {
            CallOutcome::Running
        } else {
            CallOutcome::Unconfirmed
        };
        return (outcome, ResultText::partial(text));
    };

    let (outcome, shown) = split_footer(body, displayed);
    let shown = if shown == "(empty)" { "" } else { shown };
    let is_cut = text.starts_with("Output too large.") || has(text, "[Tool output truncated");
    if !is_cut {
        return (outcome, ResultText::plain(shown));
    }

    let mut output = ResultText::partial(shown);
    if displayed.len() > shown.len() {
        output.printed = displayed;
    }
    (outcome, output)
}

/// The output of a command that has ended, with the lines of the footer that tell how.
fn command_body(text: &str) -> Option<&str> {
    // Earlier versions first repeat the command and its folder.
    let after_command = text
        .strip_prefix("Command: ")
        .and_then(|rest| rest.split_once("\nDirectory: "));
    let (_, rest) = after_command.map_or(text, |(_, rest)| rest).split_once("Output: ")?;
    let (body, _) = rest.rsplit_once("\nProcess Group PGID: ")?;
    Some(body)
}

/// The outcome that the last lines of `body` tell, and the output before them.
fn split_footer<'a>(body: &'a str, displayed: &str) -> (CallOutcome, &'a str) {
    let mut outcome = CallOutcome::Exited(0);
    let mut output = body;
    // What was displayed is the output alone, which tells a footer from a command that prints the like.
    while output != displayed.trim()
        && let Some((before, last_line)) = output.rsplit_once('\n')
    {
        let has_failure_code = matches!(outcome, CallOutcome::Exited(1..));
        match last_line.split_once(": ") {
            Some(("Exit Code", code)) if !has_failure_code => {
                outcome = CallOutcome::from_exit_code(leading_number(code))
            }
            // Earlier versions have each line, even with nothing to tell.
            Some(("Signal", "0" | "(none)") | ("Error", "(none)")) => {}
            Some(("Signal", _)) => outcome = CallOutcome::Failed,
            Some(("Background PIDs", _)) => {}
            _ => break,
        }
        output = before;
    }
    (outcome, output)
}
