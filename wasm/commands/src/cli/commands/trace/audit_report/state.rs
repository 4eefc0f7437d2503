//! The state of the work: how each check stands, and what was committed or pushed.

use agentkit_core::audit::{Audit, Standing, StateLine};
use agentkit_core::base::terminal::one_line;

use super::layout::{WIDTH, command_line, detail_lines, labelled, wrapped};
use crate::cli::paint::{Paint, Style};

/// The most characters of a list of failures or edits.
const MAX_REMARK: usize = 3 * WIDTH;

/// The block with a row for each check and delivery. `None` if there is nothing to say.
pub fn block(audit: &Audit, paint: Paint) -> Option<String> {
    let mut rows = Vec::new();
    let has_written = audit.files.iter().any(|file| file.written);
    if has_written && audit.state.checks.is_empty() {
        let remark = "Files were written, and no run of tests, a build or a linter was recognised.";
        rows.push(labelled(paint, Style::Faint, "checks", &[remark.to_owned()]));
    }

    let lines = audit.state.lines();
    for (index, line) in lines.iter().enumerate() {
        // One command can run several kinds of check. It is shown below the last of them.
        let next = lines.get(index + 1);
        let shows_command = next.is_none_or(|next| next.command != line.command);
        rows.push(row(line, shows_command, paint));
    }
    (!rows.is_empty()).then(|| rows.join("\n"))
}

fn row(line: &StateLine<'_>, shows_command: bool, paint: Paint) -> String {
    let mut notes = Vec::new();
    if !line.is_of_this_turn {
        notes.push("earlier turn".to_owned());
    }
    notes.push(format!("trace line {}", line.trace_line));

    let mut lines = detail_lines(line.detail, &notes, paint);
    for remark in &line.remarks {
        lines.extend(wrapped(&one_line(remark, MAX_REMARK)));
    }
    if shows_command && let Some(command) = line.command {
        lines.push(command_line(command, paint));
    }

    let style = match line.standing {
        Standing::Passed => Style::Good,
        Standing::Outdated | Standing::Unknown => Style::Doubt,
        Standing::Failed => Style::Bad,
    };
    labelled(paint, style, line.topic, &lines)
}
