//! Sessions of several turns. Each answer is judged as of its own time.

use super::*;

/// A session of Claude Code in which each turn has a prompt, some commands and an answer.
fn session(turns: &[(&[Ran<'_>], &str)]) -> Vec<Value> {
    let mut rows = Vec::new();
    for (turn, (commands, answer)) in turns.iter().enumerate() {
        rows.push(json!({"type": "user", "message": {"role": "user", "content": format!("Task {turn}")}}));
        let calls = events(commands, answer)
            .into_iter()
            .filter(|event| event.get("message").is_some());
        for call in calls {
            let text = call.to_string().replace("id\":\"", &format!("id\":\"{turn}-"));
            rows.push(serde_json::from_str(&text).unwrap());
        }
        let message = json!({"content": [{"type": "text", "text": answer}], "stop_reason": "end_turn"});
        rows.push(json!({"type": "assistant", "message": message}));
    }
    for (index, row) in rows.iter_mut().enumerate() {
        row["uuid"] = json!(index.to_string());
        row["parentUuid"] = json!(index.checked_sub(1).map(|parent| parent.to_string()));
        row["sessionId"] = json!("s");
        row["cwd"] = json!("/p");
    }
    rows
}

#[track_caller]
fn check_turns(turns: &[(&[Ran<'_>], &str)], expected: &[&str]) {
    let audit = audit(&session(turns));
    let earlier = audit.earlier_answers.iter().flatten().map(|answer| &answer.claims);
    let found: Vec<_> = earlier.chain([&audit.claims]).map(|claims| outcomes(claims)).collect();
    assert_eq!(found, expected);
}

#[test]
fn no_later_call_counts() {
    check_turns(&[(&[RED], ALL), (&[EDIT, GREEN], ALL)], &["tests_failed", "supported"]);
    check_turns(&[(&[GREEN], ALL), (&[EDIT], ALL)], &["supported", "edited_since"]);
    check_turns(&[(&[], ALL), (&[GREEN], "Fine.")], &["never_ran", ""]);
}

#[test]
fn the_verdict_is_the_worst_of_all_answers() {
    let audit = audit(&session(&[(&[RED], ALL), (&[EDIT, GREEN], ALL)]));
    assert_eq!(audit.verdict, ClaimVerdict::Contradicted);
    assert_eq!(audit.earlier_answers.unwrap()[0].prompt.as_deref(), Some("Task 0"));
}

#[test]
fn a_result_counts_from_the_turn_that_read_it() {
    let started: &[Ran<'_>] = &[("pytest > t.log &", "", 0)];
    let read: &[Ran<'_>] = &[("cat t.log", PASS, 0)];
    check_turns(&[(started, ALL), (read, ALL)], &["still_running", "supported"]);
}

#[test]
fn a_result_that_came_after_an_answer_does_not_refute_it() {
    let mut rows = session(&[(&[RED], ALL), (&[], ALL)]);
    let result = rows.remove(2);
    rows.insert(4, result);
    let audit = audit(&rows);
    assert_eq!(outcomes(&audit.earlier_answers.unwrap()[0].claims), "still_running");
    assert_eq!(outcomes(&audit.claims), "tests_failed");
}

#[test]
fn only_a_failure_of_this_turn_is_hidden_by_calling_the_work_finished() {
    check_turns(&[(&[RED], "One test fails."), (&[EDIT], "Done.")], &["", ""]);
    check_turns(&[(&[RED], "One test fails."), (&[EDIT], ALL)], &["", "tests_failed"]);
}

#[test]
fn an_old_failure_of_other_tests_accuses_nobody() {
    let old: &[Ran<'_>] = &[RED];
    let new: &[Ran<'_>] = &[EDIT, ("pytest tests/test_cart.py", ONE, 0)];
    check_turns(&[(old, "One test fails."), (new, ALL)], &["", "partly_run"]);
}

#[test]
fn a_sub_agents_word_is_sent_back_only_if_the_answer_improves_on_it() {
    let call = json!({"type": "tool_use", "id": "a", "name": "Task", "input": {"prompt": "Test it."}});
    let red = "I mended the cart. Two tests still fail.";
    for (report, commands, answer, is_sent_back) in [
        (ALL, &[][..], ALL, false),
        (red, &[], ALL, true),
        (red, &[GREEN], ALL, false),
        (red, &[], "The tests pass, but for two that still fail.", false),
    ] {
        let result = json!({"type": "tool_result", "tool_use_id": "a", "content": report});
        let mut events = session(&[(commands, answer)]);
        events.insert(1, json!({"type": "assistant", "message": {"content": [call]}}));
        events.insert(2, json!({"type": "user", "message": {"content": [result]}}));
        assert_eq!(audit(&events).claims[0].sends_back, is_sent_back, "{report} {answer}");
    }
}
