//! Telling prompts from all else that Codex sends to its model as a message of the user.

use crate::trace::PromptSource;
use crate::trace::formats::text::{after_elements, between};
use crate::trace::recorder::Recorder;

/// How the messages begin that Codex writes itself.
const CONTEXT: &[&str] = &[
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<recommended_plugins>",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
];

/// The heading after which an editor's extension puts the person's words.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// Records `text` if it is a prompt.
pub fn read(text: &str, recorder: &mut Recorder<'_>) {
    let words = after_elements(text, &["image", "system_instruction"]);
    if text.is_empty() || CONTEXT.iter().any(|start| words.starts_with(start)) {
        return;
    }
    if words.starts_with("<hook_prompt") {
        let feedback = between(words, ">", "</hook_prompt>").unwrap_or_default();
        recorder.add_prompt(PromptSource::Hook, feedback);
        return;
    }
    let request = words.split_once(REQUEST_HEADING).map_or(words, |(_, request)| request);
    recorder.add_prompt(PromptSource::Person, request);
}
