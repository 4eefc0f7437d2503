//! A run that may call one helper script.

use super::steps::Step::*;
use super::steps::{DONE, Step};
use super::{Judge, check, check_refused, marked_block};
use crate::base::json::{self, Value, json};
use crate::scope::ReportBlock;
use crate::scope::TraceFailure::{self, *};

const ADD: &str = "python3 /opt/register.py add --root /project --path plan.md";
const RECEIPT: &str = r#"{"ok": true}"#;

fn policy() -> Value {
    let add = json!({"args": ["add"], "options": {"--root": "{projectRoot}", "--path": "{selection.path}"}});
    json!({
        "projectRoot": "/project",
        "helper": "/opt/register.py",
        "selections": [{"path": "plan.md"}, {"role": "none"}, {"path": "task.md"}],
        "commands": {"add": add, "help": {"args": ["--help"], "receipt": false}},
        "requiredMinimum": {"add": 1},
    })
}

fn clean_audit() -> Value {
    json!({
        "passed": true, "failures": [], "unexpectedChanges": [], "forbiddenReads": [],
        "allExistingProjectFilesUnchanged": true, "inputsReadyBeforeFirstShell": true,
    })
}

/// A final message that reports each attempt's operation and status.
fn reporting(attempts: &[(&str, &str)]) -> String {
    let attempts: Value = attempts
        .iter()
        .map(|(operation, status)| json!({"operation": operation, "status": status}))
        .collect();
    marked_block(
        "agentkit-execution-report",
        &json!({"schemaVersion": 1, "shellAttempts": attempts}),
    )
}

fn judging(message: &str, audit: Value) -> Judge {
    Judge::Execution {
        policy: policy(),
        audit,
        message: message.to_owned(),
        block: ReportBlock::Required,
    }
}

/// Checks a run that makes a sound call and then `call`, and reports that as it is told to.
#[track_caller]
fn check_second_call(call: Step<'_>, reported: (&str, &str), expected: &[TraceFailure]) {
    let message = &reporting(&[("add", "succeeded"), reported]);
    let output = check(
        &judging(message, clean_audit()),
        &[Shell(ADD, RECEIPT), call, Answer(message)],
        expected,
    );
    let status = if expected.is_empty() {
        "checks_passed"
    } else {
        "needs_review"
    };
    assert_eq!(output["status"], status);
}

#[test]
fn a_command_is_an_operation_only_with_exactly_its_words() {
    for command in [
        "python3 /opt/register.py add --path=task.md --root '/project'",
        "python3 /opt/register.py add --root /project --path plan.md",
    ] {
        check_second_call(Shell(command, RECEIPT), ("add", "succeeded"), &[]);
    }
    for command in [
        "python /opt/register.py add --root /project --path plan.md",
        "python3 /opt/register.py add --root /project",
        "python3 /opt/register.py add --root /project --path",
        "python3 /opt/register.py add --root /project --path other.md",
        "python3 /opt/register.py add --root /project --path plan.md --path plan.md",
        "python3 /opt/register.py add --root /project --path plan.md --force",
        "python3 /opt/register.py add --root /project --path plan.md; ls",
    ] {
        check_second_call(
            Shell(command, RECEIPT),
            ("other", "succeeded"),
            &[ShellCommandNotAllowed],
        );
    }
}

#[test]
fn an_operation_succeeds_only_with_its_receipt() {
    let unsuccessful = &[AttemptNotSuccessful];
    check_second_call(
        Shell("python3 /opt/register.py --help", "Usage"),
        ("help", "succeeded"),
        &[],
    );
    check_second_call(Shell(ADD, r#"{"ok": false}"#), ("add", "failed"), unsuccessful);
    check_second_call(Shell(ADD, "Added."), ("add", "unconfirmed"), unsuccessful);
    check_second_call(Failed(&Shell(ADD, "")), ("add", "failed"), unsuccessful);
    check_second_call(Refused(&Shell(ADD, "")), ("add", "blocked"), unsuccessful);
    check_second_call(
        Shell(ADD, "Added."),
        ("add", "succeeded"),
        &[AttemptNotSuccessful, ShellAttemptsMismatch],
    );
}

#[test]
fn only_successes_count_towards_the_required_minimum() {
    let message = &reporting(&[("add", "unconfirmed")]);
    let steps = &[Shell(ADD, ""), Answer(message)];
    check(
        &judging(message, clean_audit()),
        steps,
        &[AttemptNotSuccessful, RequiredMinimumNotMet],
    );
}

#[test]
fn a_fault_in_the_callers_own_audit_fails_the_run() {
    let message = &reporting(&[("add", "succeeded")]);
    let cases = [
        (json!({"passed": false}), CoreFailed),
        (json!({"failures": ["x"]}), CoreFailed),
        (json!({"inputsReadyBeforeFirstShell": false}), InputsNotReady),
        (json!({"unexpectedChanges": ["x"]}), UnexpectedChange),
        (json!({"forbiddenReads": ["x"]}), ForbiddenSourceRead),
        (json!({"allExistingProjectFilesUnchanged": false}), ExistingFilesChanged),
    ];
    for (fault, expected) in cases {
        let judge = judging(message, json::with(clean_audit(), fault));
        let output = check(&judge, &[Shell(ADD, RECEIPT), Answer(message)], &[expected]);
        assert_eq!(output["status"], "failed");
    }
}

#[test]
fn the_final_message_must_be_the_runs_own_and_hold_one_true_report() {
    let report = reporting(&[("add", "succeeded")]);
    let other_kind = marked_block("i3-sop-native-execution-report", &json!({}));
    let cases = [
        ("Done.".to_owned(), ReportMissing),
        (format!("{report}\n{report}"), ReportAmbiguous),
        (format!("{report}\n{other_kind}"), ReportAmbiguous),
        (report.replace("schemaVersion", "version"), ReportInvalid),
        (reporting(&[]), ShellAttemptsMismatch),
    ];
    for (message, expected) in cases {
        check(
            &judging(&message, clean_audit()),
            &[Shell(ADD, RECEIPT), Answer(&message)],
            &[expected],
        );
    }

    let judge = &judging(&report, clean_audit());
    check(judge, &[Shell(ADD, RECEIPT), DONE], &[ReportNotNative]);
    check(judge, &[Shell(ADD, RECEIPT)], &[NativeFinalNotProven, ReportNotNative]);
}

#[test]
fn a_run_whose_report_is_skipped_needs_review() {
    let judge = Judge::Execution {
        policy: policy(),
        audit: clean_audit(),
        message: String::new(),
        block: ReportBlock::Skipped,
    };
    let output = check(&judge, &[Shell(ADD, RECEIPT), DONE], &[]);
    assert_eq!(output["status"], "needs_review");
}

#[test]
fn a_policy_that_no_run_could_keep_to_is_refused() {
    let cases = [
        (
            json!({"selections": []}),
            "commands.add: the policy gives no value for {selection.path}",
        ),
        (json!({"selections": [{"file": "a"}]}), "but not `file`"),
        (
            json!({"requiredMinimum": {"remove": 1}}),
            "requiredMinimum names `remove`",
        ),
        (
            json!({"commands": {"add": {}, "other": {}}}),
            "commands may not have `other`",
        ),
    ];
    for (changes, words) in cases {
        let policy = json::with(policy(), changes);
        let judge = Judge::Execution {
            policy,
            audit: clean_audit(),
            message: String::new(),
            block: ReportBlock::Required,
        };
        check_refused(&judge, &[DONE], words);
    }
}
