//! A trace is divided into turns: each has a prompt, and the answer on which the agent stopped.
#![cfg(test)]

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::trace::{Reader, Trace};

fn read(rows: &[Value]) -> Trace {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    Reader::read(text.as_bytes(), &mut ()).unwrap()
}

/// The prompts and the answers, in the order of their lines.
fn turns(rows: &[Value]) -> Vec<String> {
    let trace = read(rows);
    let mut lines = Vec::new();
    for prompt in &trace.prompts {
        lines.push((prompt.place, format!("{:?}: {}", prompt.source, prompt.text)));
    }
    for answer in trace.earlier_answers.iter().chain(&trace.answer) {
        lines.push((answer.place, format!("Agent: {}", answer.text)));
    }
    lines.sort();
    lines.into_iter().map(|(_, line)| line).collect()
}

fn user(text: &str) -> Value {
    json!({"type": "user", "sessionId": "s", "message": {"content": text}})
}

fn hidden(text: &str) -> Value {
    json::with(user(text), json!({"isMeta": true}))
}

fn model(id: &str, block: Value) -> Value {
    json!({"type": "assistant", "sessionId": "s", "message": {"id": id, "content": [block]}})
}

fn says(id: &str, text: &str) -> Value {
    model(id, json!({"type": "text", "text": text}))
}

fn codex(role: &str, text: &str) -> Value {
    let message = json!({"type": "message", "role": role, "content": [{"type": "text", "text": text}]});
    json!({"type": "response_item", "payload": message})
}

#[test]
fn only_what_sets_claude_code_to_work_is_a_prompt() {
    let rows = [
        hidden("<local-command-caveat>Ignore these.</local-command-caveat>"),
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>Set.</local-command-stdout>"),
        user("<command-message>fix</command-message><command-name>/fix</command-name><command-args>7</command-args>"),
        hidden("Fix the issue with that number."),
        says("1", "Fixed."),
        hidden("Stop hook feedback:\nRun the tests."),
        says("2", "They are running."),
        user("<task-notification><summary>The tests ended</summary></task-notification>"),
        says("3", "They pass."),
        user("<agent-message from=\"a\">Reviewed</agent-message>"),
        user("<ide_opened_file>a.rs</ide_opened_file>\nThanks"),
    ];
    let expected = [
        "Person: /fix 7",
        "Agent: Fixed.",
        "Hook: Run the tests.",
        "Agent: They are running.",
        "Notification: The tests ended",
        "Agent: They pass.",
        "Notification: Reviewed",
        "Person: Thanks",
    ];
    assert_eq!(turns(&rows), expected);
}

#[test]
fn words_before_a_call_or_an_interruption_are_no_answer() {
    let rows = [
        says("1", "I will look."),
        model("1", json!({"type": "tool_use", "id": "c", "name": "Glob"})),
        says("2", "Next I"),
        user("[Request interrupted by user]"),
        user("Stop"),
        says("3", "Stopped."),
    ];
    assert_eq!(turns(&rows), ["Person: Stop", "Agent: Stopped."]);
}

#[test]
fn an_answer_that_begins_with_a_thought_does_not_continue_the_last() {
    let thought = model("2", json!({"type": "thinking"}));
    let rows = [says("1", "One."), user("Go"), thought, says("2", "Two.")];
    assert_eq!(turns(&rows), ["Agent: One.", "Person: Go", "Agent: Two."]);
}

#[test]
fn the_context_that_codex_sends_is_no_prompt() {
    let rows = [
        codex("user", "<environment_context></environment_context>"),
        codex("user", "Go"),
        codex("assistant", "One."),
        json!({"type": "event_msg", "payload": {"type": "task_started"}}),
        codex("user", "<hook_prompt id=\"1\">Again</hook_prompt>"),
        codex("assistant", "Two."),
    ];
    assert_eq!(
        turns(&rows),
        ["Person: Go", "Agent: One.", "Hook: Again", "Agent: Two."]
    );
}

#[test]
fn a_session_begins_midway_if_its_first_row_has_a_parent() {
    let mut orphan = says("1", "Done.");
    orphan["parentUuid"] = "0".into();
    assert!(read(&[orphan]).begins_midway);

    let note = json!({"type": "system", "subtype": "turn_duration", "parentUuid": "0", "sessionId": "s"});
    assert!(read(&[note, says("1", "Done.")]).begins_midway);
}

#[test]
fn a_session_begins_midway_if_a_summary_comes_before_the_model() {
    let summary = json::with(user("So far"), json!({"isCompactSummary": true}));
    assert!(read(&[summary.clone(), says("1", "Done.")]).begins_midway);
    assert!(!read(&[says("1", "Done."), summary]).begins_midway);
}

#[test]
fn the_last_branch_and_time_count() {
    let trace = read(&[
        json::with(
            user("Go"),
            json!({"gitBranch": "main", "timestamp": "2026-01-01T08:00:00Z"}),
        ),
        json::with(
            user("On"),
            json!({"gitBranch": "fix", "timestamp": "2026-01-01T09:00:00Z"}),
        ),
        says("1", "Done."),
    ]);
    assert_eq!(trace.branch.unwrap(), "fix");
    assert_eq!(trace.ended_at.unwrap().to_string(), "2026-01-01T09:00:00.000Z");
}
