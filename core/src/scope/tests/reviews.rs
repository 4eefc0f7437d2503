//! A review report's carrier, shape, quotes and roles.

use super::steps::Step;
use super::steps::Step::*;
use super::{Judge, check};
use crate::base::json::{self, Value, json};
use crate::scope::TraceFailure::{self, *};

/// The scope of a review, with the keys of `more`.
fn scope(more: Value) -> Value {
    json::with(json!({"requiredReads": [], "sourceRoles": {"task": "task.md"}}), more)
}

/// A sound report, but for these changes to the source of its one fact.
fn report_citing(changes: Value) -> Value {
    let target = json!({"path": "plan.md", "startLine": 2, "quote": "5 kg"});
    let source = json::with(json!({"path": "task.md", "startLine": 2, "quote": "2 kg"}), changes);
    let fact = json!({"id": "F1", "target": target, "source": source, "conclusion": "The limits differ."});
    json!({"verdict": "revise", "findings": [], "checkedFacts": [fact], "unread": []})
}

fn sound_report() -> String {
    report_citing(json!({})).to_string()
}

/// Checks a run that reads both documents, then takes the `last_steps`.
#[track_caller]
fn check_ending(more_scope: Value, last_steps: &[Step<'_>], expected: &[TraceFailure]) -> Value {
    let steps = [&[Read("task.md"), Read("plan.md")], last_steps].concat();
    check(
        &Judge::Review {
            scope: scope(more_scope),
        },
        &steps,
        expected,
    )
}

#[test]
fn the_report_is_the_one_json_block_of_the_answer_or_all_of_it() {
    let report = sound_report();
    let block = format!("```json\n{report}\n```");
    let cases: &[(String, &[TraceFailure])] = &[
        (report.clone(), &[]),
        (format!("My review:\n{block}\nThat is all."), &[]),
        (format!("{block}\n{block}"), &[ReviewJsonAmbiguous]),
        (format!("My review: {report}"), &[ReviewJsonInvalid]),
        (
            report.replacen('{', r#"{"verdict": "accept", "#, 1),
            &[ReviewJsonInvalid],
        ),
        (" ".to_owned(), &[ReviewOutputMissing]),
    ];
    for (answer, expected) in cases {
        check_ending(json!({}), &[Answer(answer)], expected);
    }
}

#[test]
fn a_syntax_error_is_placed_by_characters() {
    let output = check_ending(json!({}), &[Answer("{\n\"数\": x}")], &[ReviewJsonInvalid]);
    let error = &output["reviewQuoteCheck"]["parseError"];
    assert_eq!([&error["line"], &error["column"], &error["position"]], [2, 6, 7]);
}

#[test]
fn neither_carrier_stands_in_for_the_other() {
    let structured = || json!({"reviewCarrier": "structured_output"});
    let report = &sound_report();
    let answer = StructuredAnswer(report);
    let unproven = &[ReviewStructuredOutputUnproven];
    check_ending(structured(), &[HandIn(report), answer], &[]);
    check_ending(structured(), &[answer], unproven);
    check_ending(structured(), &[HandIn("{}"), answer], unproven);
    check_ending(structured(), &[Failed(&HandIn(report)), answer], unproven);
    check_ending(structured(), &[BySubAgent(&HandIn(report)), answer], unproven);
    check_ending(structured(), &[Answer(report)], &[ReviewOutputMissing]);
    check_ending(json!({}), &[HandIn(report), answer], &[ReviewOutputMissing]);
    check_ending(
        json!({"reviewCarrier": "report-object"}),
        &[Answer(report)],
        &[ReviewCarrierInvalid],
    );
}

#[test]
fn the_report_must_fit_the_schema() {
    let changed = |changes| json::with(report_citing(json!({})), changes);
    let fact = &report_citing(json!({}))["checkedFacts"][0];
    let cases = [
        (json!([]), "report must be an object"),
        (
            changed(json!({"verdict": " "})),
            "report.verdict must be a string that is not blank",
        ),
        (changed(json!({"unread": null})), "report.unread must be a list"),
        (
            changed(json!({"checkedFacts": []})),
            "report.checkedFacts must be a list that is not empty",
        ),
        (
            changed(json!({"checkedFacts": [fact, fact]})),
            "report.checkedFacts has the id `F1` more than once",
        ),
        (
            changed(json!({"findings": [{}]})),
            "report.findings[0] lacks the key `id`",
        ),
        (changed(json!({"score": 1})), "report has the unknown key `score`"),
        (
            report_citing(json!({"startLine": 0})),
            "report.checkedFacts[0].source.startLine must be an integer from 1",
        ),
        (
            report_citing(json!({"endLine": 2.0})),
            "report.checkedFacts[0].source.endLine must be an integer from 1",
        ),
    ];
    for (report, first_error) in cases {
        let output = check_ending(json!({}), &[Answer(&report.to_string())], &[ReviewSchemaInvalid]);
        assert_eq!(output["reviewQuoteCheck"]["errors"][0], first_error);
    }
}

#[test]
fn each_quote_must_be_exactly_in_its_lines() {
    let cases: &[(Value, &[TraceFailure])] = &[
        (json!({"startLine": 1, "endLine": 3}), &[]),
        (json!({"quote": "2 kg.\nWrite", "endLine": 3}), &[]),
        (json!({"path": "/project/./task.md"}), &[]),
        (json!({"quote": "2 KG"}), &[ReviewQuoteMismatch]),
        (json!({"startLine": 1}), &[ReviewQuoteMismatch]),
        (json!({"quote": "2 kg.\nWrite"}), &[ReviewQuoteMismatch]),
        (json!({"quote": "2 kg.\r\nWrite", "endLine": 3}), &[ReviewQuoteMismatch]),
        (json!({"endLine": 9}), &[ReviewQuoteMismatch, ReviewReferenceNotRead]),
        (
            json!({"endLine": 1_u64 << 40}),
            &[ReviewQuoteMismatch, ReviewReferenceNotRead],
        ),
        (
            json!({"path": "gone.md"}),
            &[ReviewQuoteMismatch, ReviewReferenceNotRead],
        ),
        (
            json!({"startLine": 10, "endLine": 9}),
            &[ReviewReferenceNotRead, ReviewReferenceRangeInvalid],
        ),
        (
            json!({"path": "/outside.md", "startLine": 1, "quote": "Not"}),
            &[ReviewQuoteMismatch, ReviewReferenceNotRead],
        ),
    ];
    for (source, expected) in cases {
        check_ending(
            json!({}),
            &[Answer(&report_citing(source.clone()).to_string())],
            expected,
        );
    }
}

#[test]
fn the_reviewer_itself_must_have_read_the_lines_that_it_quotes() {
    let judge = &Judge::Review {
        scope: scope(json!({})),
    };
    let cases: &[(Step<'_>, &[TraceFailure])] = &[
        (ReadLines("task.md", 2, 2), &[]),
        (ReadLines("task.md", 1, 1), &[ReviewReferenceNotRead]),
        (
            ReadShowing("task.md", "Weigh the parcel.\nIt was 2 kg.\n"),
            &[ReviewReferenceNotRead],
        ),
        (Search("task.md"), &[ReviewReferenceNotRead]),
        (BySubAgent(&Read("task.md")), &[ReviewReferenceNotRead]),
    ];
    for (read, expected) in cases {
        check(judge, &[*read, Read("plan.md"), Answer(&sound_report())], expected);
    }
}

#[test]
fn a_required_role_needs_a_sound_reference_to_its_file() {
    let cases: &[(Value, &[TraceFailure])] = &[
        (json!({"role": "task"}), &[]),
        (json!({}), &[ReviewSourceRoleMissing]),
        (
            json!({"role": "design"}),
            &[ReviewSourceRoleMissing, ReviewSourceRoleUnbound],
        ),
        (
            json!({"role": "task", "quote": "9 kg"}),
            &[ReviewQuoteMismatch, ReviewSourceRoleMissing],
        ),
        (
            json!({"role": "task", "path": "plan.md", "quote": "5 kg"}),
            &[ReviewSourceRoleMismatch, ReviewSourceRoleMissing],
        ),
    ];
    for (source, expected) in cases {
        let report = report_citing(source.clone()).to_string();
        check_ending(json!({"requiredSourceRoles": ["task"]}), &[Answer(&report)], expected);
    }

    for roles in [
        json!({"requiredSourceRoles": ["design"]}),
        json!({"sourceRoles": {"task": " "}}),
    ] {
        check_ending(roles, &[Answer(&sound_report())], &[ReviewRoleScopeInvalid]);
    }
}

#[test]
fn a_corrected_report_is_held_against_the_reads_of_the_run() {
    let judge = &Judge::CorrectedReview {
        scope: scope(json!({})),
        report: sound_report(),
    };
    check(judge, &[Read("task.md"), Read("plan.md"), Answer("{")], &[]);
    check(judge, &[Read("plan.md"), Answer("{")], &[ReviewReferenceNotRead]);
}
