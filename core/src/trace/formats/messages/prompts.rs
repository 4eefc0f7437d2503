//! Telling prompts from all else that Claude Code and CodeBuddy file as a message of the user.

use crate::trace::PromptSource;
use crate::trace::formats::text::{after_elements, between};
use crate::trace::recorder::Recorder;

/// The elements that the agent, or the program around it, puts before a person's words.
const WRAPPERS: &[&str] = &[
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "ide_opened_file",
    "ide_selection",
];

/// How the messages begin that tell of a command which the agent's program carried out itself, such as `/model`.
const LOCAL_COMMANDS: &[&str] = &["<command-name>", "<local-command-", "<user-memory-input>"];

/// The elements that hold a message from another agent, or from a program that watches something.
const MESSAGES_OF_PROGRAMS: &[&str] = &["teammate-message", "agent-message", "ci-monitor-event"];

/// How the summary of a compaction begins. Not every version flags it.
const SUMMARY: &str = "This session is being continued from a previous conversation";

/// How a session begins that takes over the plan of another.
const HANDED_OVER_PLAN: &str = "Implement the following plan:";

/// How a message of the user reached the agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// The agent was waiting for it.
    Sent,
    /// The agent's program wrote it, and hides it from the user.
    Hidden,
    /// It was slipped in while the agent was at work.
    Queued,
}

/// Records what a message of the user means for the turns of the session.
pub fn read(text: &str, arrival: Arrival, recorder: &mut Recorder<'_>) {
    let words = after_elements(text, WRAPPERS);
    let has_only_wrappers = words.is_empty() && !text.is_empty();
    let is_local_command = LOCAL_COMMANDS.iter().any(|start| words.starts_with(start));

    if words.starts_with("[Request interrupted by user") {
        recorder.note_interruption();
    } else if words.starts_with(SUMMARY) {
        recorder.note_compaction();
    } else if let Some(feedback) = words.strip_prefix("Stop hook feedback:") {
        recorder.add_prompt(PromptSource::Hook, feedback);
    } else if let Some(news) = notification(words) {
        match arrival {
            Arrival::Sent | Arrival::Hidden => recorder.add_prompt(PromptSource::Notification, news),
            Arrival::Queued => recorder.note_user_action(),
        }
    } else if arrival == Arrival::Hidden || has_only_wrappers || is_local_command {
        recorder.note_user_action();
    } else if let Some(command) = slash_command(words) {
        recorder.add_prompt(PromptSource::Person, &command);
    } else {
        if words.starts_with(HANDED_OVER_PLAN) {
            recorder.note_compaction();
        }
        recorder.add_prompt(PromptSource::Person, words);
    }
}

/// The news in a message from a task or from another agent, if `text` is one.
fn notification(text: &str) -> Option<&str> {
    if text.starts_with("<task-notification>") {
        return Some(between(text, "<summary>", "</summary>").unwrap_or_default());
    }
    let tag = text.strip_prefix('<')?;
    let name = MESSAGES_OF_PROGRAMS.iter().find(|name| tag.starts_with(**name))?;
    let (_, message) = tag.split_once('>')?;
    Some(message.trim_end().trim_end_matches(&format!("</{name}>")))
}

/// The command that the user typed, such as `/review 12`, if `text` tells of one that the model is to carry out.
fn slash_command(text: &str) -> Option<String> {
    let text = text.strip_prefix("<command-message>")?;
    let name = between(text, "<command-name>", "</command-name>")?;
    let arguments = between(text, "<command-args>", "</command-args>").unwrap_or_default();
    Some(format!("{name} {arguments}"))
}
