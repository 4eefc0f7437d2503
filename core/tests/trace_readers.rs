//! Whatever bytes a reader gets, and however they are cut, it answers, and damage never adds to what a trace proves.
#![cfg(test)]

use std::collections::BTreeMap;

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::trace::{
    CallAction, CallStatus, Coverage, Format, LineSet, MAX_LINE_BYTES, Project, Reader, RecordFault, Trace,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const FILE: &str = "één\n\"two\"\nthree\n";

/// A run that reads the first two lines of `a.txt`, and answers.
fn events(format: Format) -> Vec<Value> {
    let (two, command) = ("één\n\"two\"", "head -n 2 a.txt");
    let listing = "1\téén\n2\t\"two\"";
    let call = json!({"content": [{"type": "tool_use", "id": "c", "name": "Read", "input": {"file_path": "a.txt"}}]});
    let result = json!({"content": [{"type": "tool_result", "tool_use_id": "c", "content": listing}]});
    let stream = |init| {
        let end = json!({"type": "result", "subtype": "success", "result": "Done."});
        vec![
            init,
            json!({"type": "assistant", "message": call}),
            json!({"type": "user", "message": result}),
            end,
        ]
    };
    let said = json!([{"type": "text", "text": "Done."}]);
    match format {
        Format::ClaudeCodeStream => stream(json!({"type": "system", "subtype": "init", "claude_code_version": "2"})),
        Format::CodebuddyStream => stream(json!({"type": "system", "subtype": "init"})),
        Format::ClaudeCodeSession => [("assistant", call), ("user", result), ("assistant", json!({"content": said}))]
            .map(|(kind, message)| json!({"type": kind, "sessionId": "s", "message": message}))
            .into(),
        Format::CodebuddySession => vec![
            json!({"type": "function_call", "sessionId": "s", "callId": "c", "name": "Read", "arguments": r#"{"path":"a.txt"}"#}),
            json!({"type": "function_call_result", "sessionId": "s", "callId": "c", "output": {"text": listing}}),
            json!({"type": "message", "sessionId": "s", "role": "assistant", "content": said}),
        ],
        Format::CodexStream => vec![
            json!({"type": "item.completed", "item": {"type": "command_execution", "command": command, "exit_code": 0}}),
            json!({"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}),
            json!({"type": "turn.completed"}),
        ],
        Format::CodexSession => [
            json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": json!({"cmd": command}).to_string()}),
            json!({"type": "function_call_output", "call_id": "c", "output": format!("Process exited with code 0\nOutput:\n{two}\n")}),
            json!({"type": "message", "role": "assistant", "content": said}),
        ]
        .map(|payload| json!({"type": "response_item", "payload": payload}))
        .into(),
        Format::GeminiStream => vec![
            json!({"type": "tool_use", "tool_id": "c", "tool_name": "read_file", "parameters": {"file_path": "a.txt"}}),
            json!({"type": "tool_result", "tool_id": "c", "status": "success"}),
            json!({"type": "message", "role": "assistant", "content": "Done."}),
            json!({"type": "result", "status": "success"}),
        ],
        Format::GeminiSession => vec![
            json!({"type": "gemini", "id": "1", "toolCalls": [{
                "id": "c", "name": "read_file", "args": {"file_path": "a.txt"}, "status": "success",
                "result": [{"functionResponse": {"response": {"output": two}}}],
            }]}),
            json!({"type": "gemini", "id": "2", "content": "Done."}),
        ],
        Format::OpencodeStream => {
            let state = json!({"status": "completed", "input": {"filePath": "a.txt"}, "output": listing.replace('\t', ": ")});
            let (read, text) = (json!({"tool": "read", "state": state}), json!({"text": "Done."}));
            [("tool_use", read), ("step_start", json!({})), ("text", text), ("step_finish", json!({"reason": "stop"}))]
                .map(|(kind, part)| json!({"type": kind, "sessionID": "s", "part": part}))
                .into()
        }
        Format::GeminiChat => vec![json!({"projectHash": "h", "messages": events(Format::GeminiSession)})],
        Format::OpencodeExport => {
            let mut parts = Vec::new();
            for event in events(Format::OpencodeStream) {
                let kind = event["type"].as_str().unwrap().replace("_use", "").replace('_', "-");
                parts.push(json::with(event["part"].clone(), json!({"type": kind})));
            }
            vec![json!({"info": {}, "messages": [{"info": {"role": "assistant"}, "parts": parts}]})]
        }
        Format::CopilotEvents => [
            ("tool.execution_start", json!({"toolCallId": "c", "toolName": "view", "arguments": {"path": "a.txt"}})),
            ("tool.execution_complete", json!({"toolCallId": "c", "success": true, "result": {"content": two}})),
            ("assistant.message", json!({"content": "Done."})),
        ]
        .map(|(kind, data)| json!({"type": kind, "data": data}))
        .into(),
        Format::CursorStream => vec![
            json!({"type": "system", "subtype": "init", "apiKeySource": "login"}),
            json!({"type": "tool_call", "subtype": "completed", "tool_call": {"readToolCall": {
                "args": {"path": "a.txt"}, "result": {"success": {"content": two}},
            }}}),
            json!({"type": "assistant", "message": {"content": said}}),
            json!({"type": "result", "subtype": "success"}),
        ],
        Format::CursorSession => [call, json!({"content": said})]
            .map(|message| json!({"role": "assistant", "message": message}))
            .into(),
        Format::PiEvents => [
            json!({"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": "read", "arguments": {"path": "a.txt"}}]}),
            json!({"role": "toolResult", "toolCallId": "c", "content": two}),
            json!({"role": "assistant", "content": said}),
        ]
        .map(|message| json!({"type": "message", "message": message}))
        .into(),
        Format::Atif => vec![json!({"schema_version": "ATIF-v1.7", "steps": [
            {
                "source": "agent",
                "tool_calls": [{"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}],
                "observation": {"results": [{"source_call_id": "c", "content": two, "extra": {"exit_code": 0}}]},
            },
            {"source": "agent", "message": "Done."},
        ]})],
    }
}

fn bytes(events: &[Value]) -> Vec<u8> {
    events
        .iter()
        .flat_map(|event| format!("{event}\n").into_bytes())
        .collect()
}

/// The trace, and the lines of `a.txt` that reached the model.
fn read<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Option<(Trace, LineSet)> {
    let root = AbsPath::root().join("project");
    let files = BTreeMap::from([(root.join("a.txt"), FILE.into())]);
    let mut coverage = Coverage::new(Project::new(&files, Some(&root)));
    let mut reader = Reader::new(&mut coverage, &());
    chunks.into_iter().try_for_each(|chunk| reader.push(chunk)).ok()?;
    let trace = reader.finish().ok()?;
    let lines = coverage.delivered(&trace, &coverage.project.path("a.txt"), false);
    Some((trace, lines))
}

fn formats() -> impl Strategy<Value = Format> {
    prop::sample::select(&Format::ALL)
}

/// The JSON pointers of all that is inside `value`.
fn pointers(value: &Value, here: &str) -> Vec<String> {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(object) => object.iter().map(|(key, member)| (key.clone(), member)).collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        _ => Vec::new(),
    };
    let with_inner = |(key, member)| {
        [
            pointers(member, &format!("{here}/{key}")),
            vec![format!("{here}/{key}")],
        ]
        .concat()
    };
    members.into_iter().flat_map(with_inner).collect()
}

#[test]
fn every_format_gives_the_same_run() {
    for format in Format::ALL {
        let (trace, lines) = read([&*bytes(&events(format))]).unwrap();
        let statuses: Vec<_> = trace.calls.iter().map(|call| call.status).collect();
        let status = match format {
            Format::CursorSession => CallStatus::Unconfirmed,
            _ => CallStatus::Succeeded,
        };
        assert_eq!(
            (trace.format, &*statuses, &*trace.damage),
            (format, &[status][..], &[][..])
        );
        assert_eq!(trace.final_answer().unwrap().text, "Done.", "{format:?}");
        assert_eq!(
            lines,
            LineSet::first(if format.proves_lines() { 2 } else { 0 }),
            "{format:?}"
        );
        assert_eq!(json!(format), format.name());
    }
}

#[test]
fn a_document_may_span_lines_and_each_call_stands_at_its_own() {
    for format in [Format::GeminiChat, Format::OpencodeExport, Format::Atif] {
        let text = format!("\u{feff}\n{:#}\n", events(format)[0]).replace('\n', "\r\n");
        let (trace, _) = read(text.as_bytes().chunks(1)).unwrap();
        let answer = trace.final_answer().unwrap();
        assert_eq!((trace.format, answer.text.as_str()), (format, "Done."));

        let places = [trace.calls[0].called, answer.place];
        assert!(places[0].line > 2 && places[0].line < places[1].line, "{places:?}");
        for place in places {
            assert_eq!(text.lines().nth(place.line as usize - 1).unwrap().trim(), "{");
        }
    }
}

#[test]
fn a_first_line_that_breaks_off_begins_a_document_only_if_the_rest_completes_it() {
    let document = events(Format::Atif)[0].to_string().replacen('[', "[\n", 1);
    assert_eq!(read([document.as_bytes()]).unwrap().0.damage, []);

    let (trace, lines) = read([b"{\"a\": 1,\n".as_slice(), &bytes(&events(Format::PiEvents))]).unwrap();
    assert_eq!((trace.damage[0].place.line, lines), (1, LineSet::first(2)));
}

#[test]
fn a_document_that_is_cut_short_or_too_large_is_refused() {
    let refusal = |bytes: &[u8]| Reader::read(bytes, &mut ()).unwrap_err().to_string();
    assert!(refusal(b"{\n \"steps\": [").contains("cut short"));
    assert!(refusal(&[b"{\n", &*vec![b' '; MAX_LINE_BYTES]].concat()).contains("limit of 64 MiB"));
}

#[test]
fn a_result_that_no_turn_followed_never_reached_the_model() {
    let mut events = events(Format::ClaudeCodeStream);
    events[3]["subtype"] = json!("error_max_turns");
    let (trace, lines) = read([&*bytes(&events)]).unwrap();
    assert_eq!((trace.completed, lines), (Some(false), LineSet::default()));
}

#[test]
fn a_line_past_the_limit_is_skipped_and_named() {
    let (whole, filler) = (bytes(&events(Format::CodexSession)), vec![b' '; 1 << 20]);
    let long_line = std::iter::repeat_n(&*filler, (MAX_LINE_BYTES >> 20) + 1);
    let (trace, lines) = read(long_line.chain([b"\n".as_slice(), &whole])).unwrap();
    assert_eq!(
        (trace.damage[0].to_string().as_str(), lines),
        ("line 1 is longer than the limit of 64 MiB", LineSet::first(2))
    );
}

#[test]
fn a_large_file_of_something_else_is_refused_before_its_end() {
    let problem = Reader::new(&mut (), &())
        .push("prose\n".repeat(20_000).as_bytes())
        .unwrap_err();
    assert!(problem.to_string().contains("not an agent's trace") && problem.to_string().contains("opencode-stream"));
}

#[test]
fn a_spare_key_in_a_tool_input_does_not_hide_what_was_done() {
    let action = |format, pointer: &str, arguments: &str| {
        let mut events = events(format);
        *events[0].pointer_mut(pointer).unwrap() = json!(arguments);
        read([&*bytes(&events)]).unwrap().0.calls.remove(0).action
    };
    let repeated = action(
        Format::CodebuddySession,
        "/arguments",
        r#"{"path":"a.txt","path":"secret.txt"}"#,
    );
    assert_eq!(
        repeated,
        CallAction::Read {
            path: Some("secret.txt".into())
        }
    );
    let twinned = action(
        Format::CodexSession,
        "/payload/arguments",
        r#"{"command":"ls","cmd":"rm a.txt"}"#,
    );
    assert_eq!(
        twinned,
        CallAction::Shell {
            command: "rm a.txt".into()
        }
    );
    let again = action(
        Format::CodexSession,
        "/payload/arguments",
        r#"{"cmd":"ls","cmd":"rm a.txt"}"#,
    );
    assert_eq!(
        again,
        CallAction::Shell {
            command: "rm a.txt".into()
        }
    );
    for (format, key) in [
        (Format::GeminiSession, "file_path"),
        (Format::GeminiStream, "file_path"),
        (Format::OpencodeStream, "filePath"),
    ] {
        let text = String::from_utf8(bytes(&events(format))).unwrap();
        let text = text.replace(
            &format!(r#""{key}":"a.txt""#),
            &format!(r#""{key}":"a.txt","{key}":"secret.txt""#),
        );
        assert_eq!(
            read([text.as_bytes()]).unwrap().0.calls[0].path(),
            Some("secret.txt"),
            "{format:?}"
        );
    }
}

#[test]
fn a_session_may_have_a_result_before_its_call() {
    let mut events = events(Format::ClaudeCodeSession);
    events.swap(0, 1);
    let (trace, lines) = read([&*bytes(&events)]).unwrap();
    assert_eq!(
        (trace.calls[0].status, trace.unpaired.len(), lines),
        (CallStatus::Succeeded, 0, LineSet::first(2))
    );
    events.remove(1);
    assert_eq!(read([&*bytes(&events)]).unwrap().0.unpaired[0].line, 1);
}

#[test]
fn an_outcome_that_cannot_be_read_is_no_success() {
    let status = |format, from: &str, to: &str| {
        let text = String::from_utf8(bytes(&events(format))).unwrap();
        assert!(text.contains(from), "{from}");
        read([text.replace(from, to).as_bytes()]).unwrap().0.calls[0].status
    };
    let result = r#""type":"tool_result""#;
    for flag in [
        r#""is_error":"true""#,
        r#""is_error":1"#,
        r#""is_error":true,"is_error":false"#,
    ] {
        for format in [
            Format::ClaudeCodeSession,
            Format::ClaudeCodeStream,
            Format::CodebuddyStream,
        ] {
            assert_eq!(
                status(format, result, &format!("{result},{flag}")),
                CallStatus::Unconfirmed,
                "{format:?} {flag}"
            );
        }
    }
    for code in [
        r#""exit_code":"0""#,
        r#""exit_code":false"#,
        r#""exit_code":1,"exit_code":0"#,
    ] {
        assert_eq!(
            status(Format::CodexStream, r#""exit_code":0"#, code),
            CallStatus::Unconfirmed,
            "{code}"
        );
    }
    assert_eq!(
        status(Format::CodebuddySession, r#""output":"#, r#""status":false,"output":"#),
        CallStatus::Unconfirmed
    );
    assert_eq!(
        status(Format::GeminiStream, r#""status":"success""#, r#""status":true"#),
        CallStatus::Unconfirmed
    );
}

#[test]
fn a_harmless_call_can_fail_or_be_refused_by_its_text_alone() {
    for (text, status) in [
        ("a.txt", CallStatus::Succeeded),
        ("Errors.md", CallStatus::Succeeded),
        (" \n Error: no such folder", CallStatus::Failed),
        ("<tool_use_error>No such tool available", CallStatus::Blocked),
    ] {
        let mut events = events(Format::ClaudeCodeStream);
        events[1]["message"]["content"][0]["name"] = json!("Glob");
        events[2]["message"]["content"][0]["content"] = json!(text);
        assert_eq!(read([&*bytes(&events)]).unwrap().0.calls[0].status, status, "{text}");
    }
}

#[test]
fn a_tool_input_may_nest_to_any_depth() {
    let text = String::from_utf8(bytes(&events(Format::ClaudeCodeStream))).unwrap();
    let deep = text.replace(
        r#""input":{"#,
        &format!(r#""input":{{"deep":{}{},"#, "[".repeat(50_000), "]".repeat(50_000)),
    );
    assert_eq!(read([deep.as_bytes()]), read([text.as_bytes()]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, cases: 600, ..ProptestConfig::default() })]

    #[test]
    fn the_size_of_the_chunks_changes_nothing(format in formats(), size in 1..200_usize) {
        let whole = bytes(&events(format));
        prop_assert_eq!(read(whole.chunks(size)), read([&*whole]));
    }

    #[test]
    fn a_trace_that_stops_in_a_line_says_so(format in formats(), end: Index) {
        let whole = bytes(&events(format));
        let (kept, lost) = whole.split_at(end.index(whole.len()));
        prop_assume!(!kept.ends_with(b"\n") && !lost.starts_with(b"\n"));
        if let Some((trace, _)) = read([kept]) {
            let damage: Vec<_> = trace.damage.iter().map(|damage| (damage.fault, damage.place.line as usize)).collect();
            prop_assert_eq!(damage, [(RecordFault::Torn, kept.split(|&byte| byte == b'\n').count())]);
            prop_assert!(trace.final_answer().is_none());
        }
    }

    #[test]
    fn records_that_share_a_line_are_all_read(format in formats(), line: Index) {
        let events = events(format);
        prop_assume!(events.len() > 1);
        let (before, after) = events.split_at(1 + line.index(events.len() - 1));
        let (trace, lines) = read([bytes(before).trim_ascii_end(), &bytes(after)]).unwrap();
        prop_assert_eq!(lines, read([&*bytes(&events)]).unwrap().1);
        prop_assert_eq!((trace.damage[0].fault, trace.damage[0].place.line as usize), (RecordFault::Spliced, before.len()));
    }

    #[test]
    fn stray_bytes_never_prove_an_unread_line(format in formats(), at: Index, dropped in 0..40_usize, stray: Vec<u8>) {
        let whole = bytes(&events(format));
        let (before, after) = whole.split_at(at.index(whole.len()));
        if let Some((_, lines)) = read([before, &stray, after.get(dropped..).unwrap_or_default()]) {
            prop_assert!(lines.without(&LineSet::first(2)).is_empty());
        }
    }

    #[test]
    fn a_value_of_another_type_costs_no_line(
        format in formats(),
        place: Index,
        other in prop::sample::select(vec![json!(null), json!(-1.5), json!(true), json!("\n"), json!([[], 1]), json!({})]),
    ) {
        let mut events = Value::Array(events(format));
        let inner: Vec<_> = pointers(&events, "").into_iter().filter(|pointer| pointer.matches('/').count() > 1).collect();
        *events.pointer_mut(place.get::<String>(&inner)).unwrap() = other;
        let Some((trace, lines)) = read([&*bytes(events.as_array().unwrap())]) else {
            // A document is one record, so nothing else shows its format.
            prop_assert_eq!(events.as_array().unwrap().len(), 1);
            return Ok(());
        };
        prop_assert!(trace.damage.iter().all(|damage| matches!(damage.fault, RecordFault::Foreign | RecordFault::Unusable(_))));
        prop_assert!(lines.without(&LineSet::first(2)).is_empty());
    }
}
