//! The results of Copilot CLI, pi, Cursor and ATIF give each call its true status and text.
#![cfg(test)]

mod support;

use agentkit_core::base::json::{Value, json};
use agentkit_core::trace::PromptSource;
use support::{calls, read};

fn copilot(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn copilot_call(tool: &str, text: &str) -> Vec<Value> {
    let start = json!({"toolCallId": "c", "toolName": tool, "arguments": {"command": "make"}});
    let end = json!({"toolCallId": "c", "success": true, "result": {"content": text}});
    vec![
        copilot("tool.execution_start", start),
        copilot("tool.execution_complete", end),
    ]
}

#[test]
fn copilot_tells_how_a_command_ended_only_in_its_last_line() {
    for (text, expected) in [
        ("no\n<shellId: 0 completed with exit code 2>", "make: exit 2: no"),
        ("ok\n<exited with exit code 0>", "make: exit 0: ok"),
        ("<command started in background with shellId: s>", "make: running: "),
        ("ok", "make: Unconfirmed: ok"),
    ] {
        assert_eq!(calls(&copilot_call("bash", text)), [expected]);
    }
}

#[test]
fn copilot_repeats_the_output_in_each_poll() {
    let started = copilot_call("bash", "a\n<command with shellId: s is still running after 9 seconds.>");
    for (tool, text, expected) in [
        (
            "read_bash",
            "a b\n<shellId: s completed with exit code 3>",
            "make: exit 3: a b",
        ),
        (
            "read_bash",
            "<shellId: t completed with exit code 0>",
            "make: running: ",
        ),
        ("stop_bash", "<command with id: s stopped>", "make: Unconfirmed: "),
    ] {
        assert_eq!(calls(&[started.clone(), copilot_call(tool, text)].concat()), [expected]);
    }
}

#[test]
fn copilot_files_a_hooks_objection_as_a_message_of_the_user() {
    let message = copilot("user.message", json!({"content": "Go"}));
    let objection = copilot(
        "hook.end",
        json!({"hookType": "agentStop", "output": {"decision": "block"}}),
    );
    let (trace, _) = read(&[message.clone(), objection, message.clone(), message]);
    let sources: Vec<_> = trace.prompts.iter().map(|prompt| prompt.source).collect();
    assert_eq!(
        sources,
        [PromptSource::Person, PromptSource::Hook, PromptSource::Person]
    );
}

#[test]
fn pi_tells_of_a_failure_after_the_output() {
    let row = |message| json!({"type": "message", "message": message});
    let block = json!({"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "make"}});
    for (is_error, text, expected) in [
        (false, "(no output)", "make: Succeeded: "),
        (true, "no\n\nCommand exited with code 2", "make: exit 2: no"),
        (true, "so far\n\nCommand aborted", "make: Unconfirmed: so far"),
        (true, "Tool bash not found", "make: Blocked: Tool bash not found"),
    ] {
        let rows = [
            row(json!({"role": "assistant", "content": [block]})),
            row(json!({"role": "toolResult", "toolCallId": "c", "content": text, "isError": is_error})),
        ];
        assert_eq!(calls(&rows), [expected]);
    }

    let broken_off = row(json!({"role": "assistant", "content": [block], "stopReason": "aborted"}));
    assert_eq!(read(&[broken_off]).0.calls, []);
}

#[test]
fn cursor_names_the_outcome_by_a_key() {
    for (result, expected) in [
        (json!({"success": {"exitCode": 0, "stdout": "ok"}}), "make: exit 0: ok"),
        (json!({"success": {}}), "make: Unconfirmed: "),
        (
            json!({"success": {"exitCode": 0}, "isBackground": true}),
            "make: running: ",
        ),
        (json!({"failure": {"exitCode": 2, "stderr": "no"}}), "make: exit 2: no"),
        (json!({"rejected": {}}), "make: Blocked: "),
    ] {
        let call = json!({"shellToolCall": {"args": {"command": "make"}, "result": result}});
        let event = json!({"type": "tool_call", "subtype": "completed", "tool_call": call});
        assert_eq!(calls(&[event]), [expected]);
    }
}

#[test]
fn a_trajectory_proves_only_the_outcome_that_its_converter_kept() {
    let failure = "Exit code 2\n\n[error] tool reported failure";
    for (agent, content, extra, expected) in [
        ("mine", "ok", json!({}), "make: Unconfirmed: ok"),
        ("mine", "ok", json!({"is_error": false}), "make: Unconfirmed: ok"),
        ("mine", "no", json!({"exit_code": 2}), "make: exit 2: no"),
        ("codex", "Exit code: 2\nOutput:\nno", json!({}), "make: exit 2: no"),
        ("claude-code", "ok\n\n[stdout]\nok", json!({}), "make: Succeeded: ok"),
        (
            "claude-code",
            "[metadata] {\"backgroundTaskId\": \"t\"}",
            json!({}),
            "make: Unconfirmed: ",
        ),
        ("claude-code", failure, json!({}), "make: exit 2: Exit code 2"),
    ] {
        let step = json!({
            "source": "agent",
            "tool_calls": [{"tool_call_id": "c", "function_name": "shell", "arguments": {"command": "make"}}],
            "observation": {"results": [{"content": content, "extra": extra}]},
        });
        let trajectory = json!({"schema_version": "ATIF-v1.7", "agent": {"name": agent}, "steps": [step]});
        assert_eq!(calls(&[trajectory]), [expected]);
    }
}
