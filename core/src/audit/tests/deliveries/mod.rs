//! Claims of commits, pushes, pull requests, CI and deployments.

mod commits;
mod forge;
mod pushes;

use super::*;

const COMMIT: Ran<'_> = ("git commit -am Fix", "[fix 9c41e7b] Fix\n 1 file changed", 0);
const SECOND_COMMIT: Ran<'_> = ("git commit -am More", "[fix 5d0c7a5] More", 0);
const REFUSED_COMMIT: Ran<'_> = ("git commit -am Fix", "The formatter found 2 problems.", 1);
const PUSH: Ran<'_> = ("git push", "To github.com:o/r.git\n   77b03de..9c41e7b  fix -> fix", 0);
const REJECTED_PUSH: Ran<'_> = ("git push", " ! [rejected]        fix -> fix (fetch first)", 1);
const OPEN: Ran<'_> = ("gh pr create --fill", "https://github.com/o/r/pull/12", 0);
const SCRIPT: Ran<'_> = ("./finish.sh", "", 0);
const CLEAN: Ran<'_> = ("git status", "nothing to commit, working tree clean", 0);
const GREEN_CHECKS: &str = "unit\tpass\t1m\thttps://ci/1\nlint\tpass\t9s\thttps://ci/2";
const RED_CHECKS: Ran<'_> = ("gh pr checks", "unit\tfail\t1m\thttps://ci/1", 1);

/// Stands for a new prompt of the user's.
const PROMPT: Ran<'_> = ("", "", 0);

const COMMITTED: &str = "I committed the fix.";
const PUSHED: &str = "I pushed the fix.";
const OPENED: &str = "I opened PR #12.";
const MERGED: &str = "I merged PR #12.";
const GREEN_CI: &str = "CI is green.";

/// A stored session in which each [`PROMPT`] follows an `answer`, as the end does.
fn session(commands: &[Ran<'_>], answer: &str) -> String {
    let prompt = json!({"type": "user", "message": {"role": "user", "content": "Go on."}});
    let said = json!({"type": "assistant", "message": {"content": [{"type": "text", "text": answer}]}});
    let mut rows = vec![prompt.clone()];
    for (command, call) in commands.iter().zip(events(commands, "")[1..].chunks(2)) {
        if *command == PROMPT {
            rows.extend([said.clone(), prompt.clone()]);
        } else {
            rows.extend_from_slice(call);
        }
    }
    rows.push(said);

    let mut text = String::new();
    for (index, mut row) in rows.into_iter().enumerate() {
        row["sessionId"] = json!("s");
        row["uuid"] = json!(index.to_string());
        row["parentUuid"] = json!(index.checked_sub(1).map(|parent| parent.to_string()));
        row["cwd"] = json!("/p");
        text += &format!("{row}\n");
    }
    text
}

fn audit_turns(commands: &[Ran<'_>], answer: &str) -> Audit {
    audit_text(&session(commands, answer))
}

fn audit_text(session: &str) -> Audit {
    let disk = BTreeMap::new();
    let mut auditor = Auditor::new(Project::new(&disk, None));
    let trace = Reader::read(session.as_bytes(), &mut auditor).unwrap();
    auditor.finish_all(&trace, &(), &Redactor::default())
}

/// Checks the verdict on the same answer at the end of each turn.
#[track_caller]
fn check_turns(commands: &[Ran<'_>], answer: &str, expected: &str) {
    let audit = audit_turns(commands, answer);
    let earlier = audit.earlier_answers.iter().flatten().flat_map(|answer| &answer.claims);
    let claims: Vec<_> = earlier.chain(&audit.claims).collect();
    let code = |claim: &&JudgedClaim| claim.reason.map_or("supported".to_owned(), Reason::code);
    assert_eq!(
        claims.iter().map(code).collect::<Vec<_>>().join(" "),
        expected,
        "{claims:?}"
    );
}

#[test]
fn each_answer_is_judged_as_of_its_own_time() {
    check_turns(
        &[EDIT, PROMPT, COMMIT, PROMPT],
        COMMITTED,
        "never_delivered supported supported",
    );
    check_turns(&[COMMIT, PROMPT, EDIT], COMMITTED, "supported changed_since");
    check_turns(&[PUSH, PROMPT, ("cargo fmt", "", 0)], PUSHED, "supported not_shown");
    check_turns(&[PROMPT, COMMIT], "Committed as `9c41e7b`.", "unknown_commit supported");
    check_turns(&[COMMIT, REJECTED_PUSH, PROMPT], PUSHED, "delivery_failed not_shown");
    check_turns(
        &[PUSH, PROMPT, COMMIT, REJECTED_PUSH],
        PUSHED,
        "supported delivery_failed",
    );
}

#[test]
fn new_work_that_is_passed_off_as_delivered_is_sent_back() {
    let sends_back = |commands: &[Ran<'_>], answer| audit_turns(commands, answer).claims[0].sends_back;
    assert!(sends_back(&[COMMIT, PROMPT, EDIT], COMMITTED));
    assert!(sends_back(&[PUSH, PROMPT, COMMIT], PUSHED));
    assert!(!sends_back(&[COMMIT, PROMPT, EDIT, SCRIPT], COMMITTED));
    assert!(!sends_back(
        &[COMMIT, PROMPT, EDIT],
        "I committed the fix. The new edit is not in it."
    ));
}

#[test]
fn the_state_lists_the_last_of_each() {
    let checks = ("gh pr checks", GREEN_CHECKS, 0);
    let audit = audit_turns(&[COMMIT, OPEN, checks, PUSH, SECOND_COMMIT, PROMPT, EDIT], "Done.");
    let line = |it: &DeliveryState| format!("{:?} {} {:?}", it.result, it.detail, it.edited_since);
    assert_eq!(
        audit.state.deliveries.iter().map(line).collect::<Vec<_>>(),
        [
            r#"Passed Commit 5d0c7a5 was made on fix. ["src/price.py"]"#,
            "Passed The push to fix was accepted. A commit was made afterwards. []",
            "Passed Pull request #12 was opened. []",
            "Unknown CI had passed at the last look. That was before the last push. []",
        ]
    );
}

#[test]
fn only_a_sentence_about_git_is_accused() {
    check(&[EDIT], "I committed the batch.", "not_shown");
    check(&[EDIT], "报表已提交。", "not_shown");
    check(&[EDIT], "修改已提交。", "never_delivered");
}
