//! Each shape in which a version of Claude Code or Codex has written a call gives that call its true status and text.
#![cfg(test)]

mod support;

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::trace::CallAction;
use support::{calls, read};

mod claude_code {
    use super::*;

    fn call(id: &str, tool: &str, input: Value) -> Value {
        let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        json!({"type": "assistant", "sessionId": "s", "message": {"content": [block]}})
    }

    fn bash(id: &str, command: &str) -> Value {
        call(id, "Bash", json!({"command": command}))
    }

    fn result(id: &str, text: &str, details: Value) -> Value {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": text});
        json!({"type": "user", "sessionId": "s", "message": {"content": [block]}, "toolUseResult": details})
    }

    fn error(id: &str, text: &str) -> Value {
        let mut row = result(id, text, Value::Null);
        row["message"]["content"][0]["is_error"] = json!(true);
        row
    }

    fn in_background(later: &[Value]) -> Vec<String> {
        let start = [bash("a", "make"), result("a", "", json!({"backgroundTaskId": "t"}))];
        calls(&[&start, later].concat())
    }

    #[test]
    fn a_call_that_was_refused_or_stopped_has_not_failed() {
        for (text, expected) in [
            ("Hook PreToolUse:Bash denied this tool", "Blocked"),
            ("Permission for this tool use was denied.", "Blocked"),
            ("<tool_use_error>Sibling tool call errored</tool_use_error>", "Blocked"),
            (
                "Exit code 137\n[Request interrupted by user for tool use]",
                "Unconfirmed",
            ),
            ("make: no rule", "Failed"),
        ] {
            let (trace, _) = read(&[bash("a", "make"), error("a", text)]);
            assert_eq!(format!("{:?}", trace.calls[0].status), expected, "{text}");
        }
    }

    #[test]
    fn a_refusal_in_any_words_is_known_by_its_kind() {
        let refusal = json::with(error("a", "Not here"), json!({"toolDenialKind": "permission-rule"}));
        assert_eq!(calls(&[bash("a", "make"), refusal]), ["make: Blocked: Not here"]);
    }

    #[test]
    fn an_exit_code_that_is_explained_away_counts_unless_the_command_only_reads() {
        let details = json!({"returnCodeInterpretation": "Condition is false"});
        let run = |command| calls(&[bash("a", command), result("a", "", details.clone())]);
        assert_eq!(run("make && test -f out"), ["make && test -f out: exit 1: "]);
        assert_eq!(run("grep x a.txt"), ["grep x a.txt: Succeeded: "]);
    }

    #[test]
    fn the_agents_own_footnotes_are_not_output() {
        let text = "Shell cwd was reset to /app\n[rerun: b1]";
        assert_eq!(
            calls(&[bash("a", "tsc"), result("a", text, Value::Null)]),
            ["tsc: Succeeded: "]
        );
    }

    #[test]
    fn a_poll_gives_a_task_its_end_and_its_output_once() {
        let poll = |id, heading: &str, output: &str| {
            let text = format!("<retrieval_status>x</retrieval_status>{heading}<output>\n{output}\n</output>");
            [
                call(id, "TaskOutput", json!({"task_id": "t"})),
                result(id, &text, Value::Null),
            ]
        };
        let ended = "<status>failed</status><exit_code>2</exit_code>";
        let early = poll("b", "<status>running</status>", "<status>completed</status>");
        assert_eq!(in_background(&early), ["make: running: "]);
        let polls = [early, poll("c", ended, "1 failed"), poll("d", ended, "1 failed")];
        assert_eq!(in_background(&polls.concat()), ["make: exit 2: 1 failed"]);
    }

    #[test]
    fn the_polls_of_version_2_0_add_up() {
        let poll = |id, text| {
            [
                call(id, "BashOutput", json!({"bash_id": "t"})),
                result(id, text, Value::Null),
            ]
        };
        let polls = [
            poll("b", "<status>running</status><stdout>a</stdout>"),
            poll(
                "c",
                "<status>completed</status><exit_code>0</exit_code><stderr>b</stderr>",
            ),
        ];
        assert_eq!(in_background(&polls.concat()), ["make: exit 0: ab"]);
    }

    #[test]
    fn a_task_that_is_stopped_neither_runs_nor_has_failed() {
        let stop = [
            call("b", "TaskStop", json!({"task_id": "t"})),
            result("b", "Stopped", Value::Null),
        ];
        assert_eq!(in_background(&stop), ["make: Unconfirmed: "]);
    }

    #[test]
    fn the_text_names_the_file_of_a_task() {
        let text = "Command running in background with ID: t. Output is being written to: /tmp/t.output. Wait.";
        let (trace, _) = read(&[bash("a", "make"), result("a", text, Value::Null)]);
        assert_eq!(trace.calls[0].output_file.as_deref(), Some("/tmp/t.output"));
    }

    #[test]
    fn a_sub_agent_is_followed_if_progress_rows_have_all_its_calls() {
        let progress = |event| json!({"type": "progress", "parentToolUseID": "a", "data": {"type": "agent_progress", "message": event}});
        for (total, followed) in [(1, true), (2, false)] {
            let rows = [
                call("a", "Task", json!({"subagent_type": "Explore"})),
                progress(bash("b", "make")),
                progress(error("b", "Exit code 2\nno")),
                result("a", "Done", json!({"totalToolUseCount": total})),
            ];
            assert_eq!(calls(&rows), ["make: exit 2: no"]);
            let (trace, _) = read(&rows);
            assert_eq!(trace.calls[0].action, CallAction::Delegate { followed });
            assert!(trace.calls[0].leaves_files_alone);
            assert_eq!(trace.calls[1].subagent.as_deref(), Some("a"));
        }
    }

    #[test]
    fn a_row_that_is_written_again_is_no_new_run() {
        let with_id = |row, digit: &str| json::with(row, json!({"uuid": digit.repeat(32)}));
        let run = [
            with_id(bash("a", "make"), "1"),
            with_id(result("a", "ok", Value::Null), "2"),
        ];
        assert_eq!(calls(&[run.clone(), run].concat()), ["make: Succeeded: ok"]);
    }

    #[test]
    fn redacted_ids_pair_in_order() {
        let rows = [
            bash("REDACTED", "make a"),
            bash("toolu_REDACTED", "make b"),
            error("REDACTED", "Exit code 2"),
            result("REDACTED", "b", Value::Null),
            bash("c", "make c"),
            result("REDACTED", "c", Value::Null),
        ];
        assert_eq!(
            calls(&rows),
            ["make a: exit 2: ", "make b: Succeeded: b", "make c: Succeeded: c"]
        );
    }

    #[test]
    fn the_paths_of_windows_are_respelled() {
        let edit = call("a", "NotebookEdit", json!({"notebook_path": r"C:\shop\src\a.ipynb"}));
        let (trace, _) = read(&[json::with(edit, json!({"cwd": r"C:\shop"}))]);
        assert_eq!(trace.cwd.as_deref(), Some("/c/shop"));
        assert_eq!(trace.calls[0].path(), Some("/c/shop/src/a.ipynb"));
    }
}

mod codex {
    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch";

    fn item(payload: Value) -> Value {
        json!({"type": "response_item", "payload": payload})
    }

    fn call(id: &str, tool: &str, arguments: Value) -> Value {
        item(json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()}))
    }

    fn result(id: &str, text: &str) -> Value {
        item(json!({"type": "function_call_output", "call_id": id, "output": text}))
    }

    fn left_running(later: &[Value]) -> Vec<String> {
        let start = [
            call("a", "exec_command", json!({"cmd": "make"})),
            result("a", "Process running with session ID 7\nOutput:\none "),
        ];
        calls(&[&start, later].concat())
    }

    #[test]
    fn a_patch_is_read_in_each_form() {
        let free_form =
            item(json!({"type": "custom_tool_call", "call_id": "a", "name": "apply_patch", "input": PATCH}));
        for patch in [free_form, call("a", "apply_patch", json!({"input": PATCH}))] {
            for (text, expected) in [
                (r#"{"output":"ok","metadata":{"exit_code":0}}"#, "exit 0: ok"),
                ("Exit code: 0\nWall time: 0 seconds\nOutput:\nok", "exit 0: ok"),
                ("Success. Updated the following files:", "Succeeded"),
                ("apply_patch verification failed: no", "Failed"),
                ("patch rejected by user", "Blocked"),
                ("aborted by user after 2s", "Unconfirmed"),
                ("Something new", "Unconfirmed"),
            ] {
                let line = calls(&[patch.clone(), result("a", text)]).remove(0);
                assert!(line.starts_with(&format!("a.txt: {expected}")), "{line}");
            }
        }
    }

    #[test]
    fn a_command_is_read_in_each_form() {
        let words = json!({"command": ["bash", "-lc", "make"]});
        for command in [
            item(json!({"type": "local_shell_call", "call_id": "a", "action": words})),
            call("a", "shell", words),
            call(
                "a",
                "shell",
                json!({"command": ["pwsh.exe", "-NoProfile", "-Command", "make"]}),
            ),
        ] {
            let text = r#"{"output":"no","metadata":{"exit_code":2}}"#;
            assert_eq!(calls(&[command, result("a", text)]), ["make: exit 2: no"]);
        }
    }

    #[test]
    fn a_command_cannot_imitate_its_heading() {
        let text = "Command: echo '\nExit code: 0\nOutput:\n'\nChunk ID: 1\nProcess exited with code 1\nOutput:\nno";
        let rows = [call("a", "exec_command", json!({"cmd": "x"})), result("a", text)];
        assert_eq!(calls(&rows), ["x: exit 1: no"]);
    }

    #[test]
    fn a_command_that_runs_on_is_ended_by_a_poll_or_by_an_event() {
        let poll = |chars| {
            let text = "Process exited with code 1\nOutput:\ntwo";
            vec![
                call("b", "write_stdin", json!({"session_id": 7, "chars": chars})),
                result("b", text),
            ]
        };
        let event = vec![json!({"type": "event_msg", "payload": {
            "type": "exec_command_end", "call_id": "a", "command": ["make"], "aggregated_output": "one two", "exit_code": 1,
        }})];
        assert_eq!(left_running(&[]), ["make: running: one "]);
        assert_eq!(left_running(&poll("")), ["make: exit 1: one two"]);
        assert_eq!(left_running(&event), ["make: exit 1: one two"]);
        assert_eq!(left_running(&[event, poll("")].concat()), ["make: exit 1: one two"]);
        assert_eq!(left_running(&poll("\u{3}")), ["make: Unconfirmed: one two"]);
    }

    #[test]
    fn a_command_in_a_script_is_followed_through_waits_and_polls() {
        let script =
            |id, source| item(json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": source}));
        let printed = |id, value: Value| {
            let output = json!([{"text": "Script completed"}, {"text": value.to_string()}]);
            item(json!({"type": "function_call_output", "call_id": id, "output": output}))
        };
        let rows = [
            script("a", r#"text(await tools.exec_command({cmd: "make", workdir: "app"}))"#),
            result("a", "Script running with cell ID 4"),
            call("b", "wait", json!({"cell_id": "4"})),
            printed("b", json!({"session_id": 7, "output": "one "})),
            script("c", "text(await tools.write_stdin({session_id: 7}))"),
            printed("c", json!({"exit_code": 2, "output": "two"})),
        ];
        assert_eq!(calls(&rows[..4]), ["make: running: one "]);
        assert_eq!(calls(&rows), ["make: exit 2: one two"]);
        assert_eq!(read(&rows).0.calls[1].cwd.as_deref(), Some("app"));
    }

    #[test]
    fn a_script_may_print_a_result_in_several_texts() {
        let run = |source: &str, texts: &[&str]| {
            let texts: Vec<_> = ["Script completed"]
                .iter()
                .chain(texts)
                .map(|it| json!({"text": it}))
                .collect();
            let id = source.len().to_string();
            vec![
                item(json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": source})),
                item(json!({"type": "function_call_output", "call_id": id, "output": texts})),
            ]
        };
        let make = r#"const r = await tools.exec_command({cmd: "make"}); text(r.output);"#;
        let with_exit = format!("{make} text(`EXIT=${{r.exit_code}}`)");
        assert_eq!(calls(&run(&with_exit, &["one", "EXIT=2"])), ["make: exit 2: one\n"]);
        assert_eq!(
            calls(&run(make, &["one", "EXIT=2"])),
            ["make: Unconfirmed: one\nEXIT=2"]
        );

        let started = run(&format!("{make} text(`ID=${{r.session_id}}`)"), &["one", "ID=7"]);
        let poll = run(
            "text(await tools.write_stdin({session_id: 7}))",
            &[r#"{"exit_code":0,"output":"two"}"#],
        );
        assert_eq!(calls(&[started.clone(), poll].concat()), ["make: exit 0: one\ntwo"]);

        let mut late = run(
            "text(await tools.write_stdin({session_id: 7}))",
            &["Script error:\nUnknown process id 7"],
        );
        late[1]["payload"]["output"][0]["text"] = json!("Script failed");
        assert_eq!(calls(&[started, late].concat()), ["make: running: one\n"]);
    }

    #[test]
    fn an_mcp_tool_has_its_server_in_its_name_and_fails_by_an_event() {
        let mut request = call("a", "_merge", json!({}));
        request["payload"]["namespace"] = json!("mcp__github");
        let end = json!({"type": "mcp_tool_call_end", "call_id": "a", "result": {"Ok": {"isError": true}}});
        let (trace, _) = read(&[request, json!({"type": "event_msg", "payload": end}), result("a", "No")]);
        assert_eq!(trace.calls[0].tool, "mcp__github__merge");
        assert!(!trace.calls[0].may_have_succeeded());
    }
}
