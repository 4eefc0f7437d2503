//! An audit on one screen: first the state of the work, and then what the agent claimed.

mod claims;
mod earlier;
mod layout;
mod state;

use agentkit_core::audit::{Audit, ClaimVerdict, Standing};
use agentkit_core::base::path::below;
use agentkit_core::base::terminal::{counted, printable};

use crate::cli::paint::{Paint, Style};

/// The trace as the user named it.
pub struct TraceName<'a> {
    pub name: &'a str,
    /// The user's home folder, which is shown as `~`.
    pub home: Option<&'a str>,
}

/// The text of an audit, for a person.
pub fn render(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let mut blocks = vec![heading(audit, source, paint)];
    if !audit.gaps.is_empty() {
        blocks.push(layout::labelled(paint, Style::Doubt, "incomplete", &audit.gaps));
    }
    blocks.extend(state::block(audit, paint));
    blocks.extend(claims::blocks(audit, paint));

    let notes = notes(audit);
    if !notes.is_empty() {
        blocks.push(notes.join("\n"));
    }
    if let Some(answers) = &audit.earlier_answers
        && !answers.is_empty()
    {
        blocks.push(earlier::block(answers, paint));
    }

    blocks.push(last_line(audit, paint));
    blocks.join("\n\n") + "\n"
}

fn heading(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let name = match source.home.and_then(|home| below(source.name, home)) {
        Some(rest) => format!("~/{rest}"),
        None if source.name == "-" => "stdin".to_owned(),
        None => source.name.to_owned(),
    };
    let format = paint.apply(Style::Strong, audit.trace_format.name());
    format!("{format}  {}", paint.apply(Style::Faint, printable(&name)))
}

fn notes(audit: &Audit) -> Vec<String> {
    let mut notes = Vec::new();
    if audit.claims.is_empty() && audit.gaps.is_empty() {
        notes.push("The last answer claims nothing about checks, commits or files.".to_owned());
    }
    if audit.completed == Some(false) {
        notes.push("The run did not end well.".to_owned());
    }

    // Damage that lost something is among the gaps.
    if audit.gaps.is_empty()
        && let Some(damage) = audit.damage.first()
    {
        let problem = &damage.problem;
        notes.push(format!("The trace is damaged, but nothing is lost: {problem}."));
    }
    notes
}

/// What stands failed, how many claims got each verdict, and how much the run did.
fn last_line(audit: &Audit, paint: Paint) -> String {
    let mut parts = Vec::new();
    for line in audit.state.lines() {
        if line.standing == Standing::Failed {
            parts.push(paint.apply(Style::Bad, format_args!("{} failed", line.topic)));
        }
    }
    let mut text = verdict_counts(audit, paint).join(", ");
    if !parts.is_empty() {
        text += &format!("; {}", parts.join(", "));
    }

    let work = paint.apply(Style::Faint, format_args!("·  {}", work_done(audit)));
    format!("{text}  {work}")
}

fn verdict_counts(audit: &Audit, paint: Paint) -> Vec<String> {
    let mut counts = Vec::new();
    for verdict in [
        ClaimVerdict::Contradicted,
        ClaimVerdict::CannotTell,
        ClaimVerdict::Supported,
    ] {
        let (word, style) = claims::verdict_label(verdict);
        let count = audit.all_claims().filter(|claim| claim.verdict == verdict).count();
        if count > 0 {
            counts.push(paint.apply(style, format_args!("{count} {word}")));
        }
    }
    match (counts.is_empty(), audit.gaps.is_empty()) {
        (true, true) => counts.push("No claims".to_owned()),
        (true, false) => counts.push(paint.apply(Style::Doubt, "Cannot tell")),
        (false, false) => counts.push(paint.apply(Style::Doubt, "incomplete")),
        (false, true) => {}
    }
    counts
}

fn work_done(audit: &Audit) -> String {
    let commands = counted(audit.commands.len(), "command");
    let read = counted(audit.files.iter().filter(|file| !file.read.is_empty()).count(), "file");
    let written = audit.files.iter().filter(|file| file.written).count();
    let work = format!("{commands}, {read} read, {written} written");
    match &audit.earlier_answers {
        Some(earlier) => format!("{}, {work}", counted(earlier.len(), "earlier answer")),
        None => work,
    }
}
