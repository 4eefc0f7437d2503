use super::*;
use crate::base::digest::Digest;
use crate::base::json::{self, json};
use crate::base::time::Timestamp;
use crate::protocol::samples::{self, LOG, REMOVED, SampleFolder, assert_answer, changed};

fn folder_with_log() -> SampleFolder {
    SampleFolder([("test.log".to_owned(), LOG.to_vec())].into())
}

/// Makes a reflection that cites `test.log`, from an input with these changes.
fn reflect(unknown_keys: UnknownKeys, changes: Value) -> Result<Reflection, Invalid> {
    let input = json!({
        "trigger": "workaround", "classification": "tool_gap", "observation": "The check is slow",
        "evidence_refs": [{"type": "diagnostic", "id": "test.log", "digest": Digest::of_bytes(LOG)}],
        "impact": "low", "confidence": "high", "recommended_disposition": "continue",
    });
    let author = ReflectionAuthor {
        folder: &folder_with_log(),
        skill: &samples::skill(),
        unknown_keys,
    };
    let scope = ReflectionScope::contract(Digest::PENDING);
    author.reflect(
        &changed(input, changes),
        scope,
        &"one".parse()?,
        Timestamp::from_millis(0),
    )
}

/// Makes a proposal that rests on `source`, from an input with these changes.
fn propose(source: Reflection, changes: Value) -> Result<Proposal, Invalid> {
    let input = json!({
        "problem_type": "inefficiency", "proposed_change": "Cache the build",
        "validation_plan": {"replay_cases": [], "regression_suites": [], "independent_review": "required"},
    });
    let author = ReflectionAuthor {
        folder: &folder_with_log(),
        skill: &samples::skill(),
        unknown_keys: UnknownKeys::Refused,
    };
    author.propose(&changed(input, changes), source, &"two".parse()?)
}

#[track_caller]
fn check(changes: Value, expected: Result<(), &str>) {
    assert_answer(reflect(UnknownKeys::Dropped, changes), expected);
}

#[test]
fn a_reflection_rests_on_evidence_that_holds() {
    check(json!({}), Ok(()));
    check(json!({"/evidence_refs": REMOVED, "/confidence": "low"}), Ok(()));
    check(
        json!({"/evidence_refs": []}),
        Err("confidence can only be `low` without evidence_refs"),
    );
    check(
        json!({"/evidence_refs/0/id": "gone.log"}),
        Err("evidence_refs: gone.log is missing"),
    );
    check(
        json!({"/evidence_refs/0/id": "../test.log"}),
        Err(
            "evidence_refs: an id must be a relative path with no `\\` that stays inside its folder, not `../test.log`",
        ),
    );

    let refusal = format!(
        "evidence_refs: test.log has the digest {}, not {}",
        Digest::of_bytes(LOG),
        Digest::PENDING
    );
    check(json!({"/evidence_refs/0/digest": Digest::PENDING}), Err(&refusal));
}

#[test]
fn reasoning_is_refused_even_where_unknown_keys_are_dropped() {
    check(json!({"/mood": "fine"}), Ok(()));
    check(
        json!({"/reasoning": "First I"}),
        Err("reasoning is never stored; state what was observed in `observation`"),
    );
}

#[test]
fn only_an_event_has_a_revision() {
    for (kind, id, revision) in [
        ("event", "events.ndjson#revision=12", Some(12)),
        ("event", "events.ndjson#revision=+12", None),
        ("event", "events.ndjson", None),
        ("evidence", "events.ndjson#revision=12", None),
    ] {
        let cited: EvidenceRef = json::decode(&json!({"type": kind, "id": id, "digest": Digest::PENDING})).unwrap();
        assert_eq!(cited.revision(), revision, "{kind} {id}");
    }
}

/// Changes the sample reflection and the input of a proposal that rests on it.
#[track_caller]
fn check_proposal(source_changes: Value, changes: Value, expected: Result<(), &str>) {
    let source = json::to_value(&reflect(UnknownKeys::Refused, json!({})).unwrap());
    let source = json::decode(&changed(source, source_changes)).unwrap();
    assert_answer(propose(source, changes), expected);
}

#[test]
fn a_proposal_needs_evidence_about_its_skill_and_stays_a_proposal() {
    check_proposal(json!({}), json!({}), Ok(()));
    check_proposal(
        json!({"/affected_skill/name": "other"}),
        json!({}),
        Err("the reflection's affected_skill is not verifier"),
    );
    check_proposal(
        json!({"/evidence_refs": []}),
        json!({}),
        Err("the reflection has no evidence_refs, and a proposal needs some"),
    );
    check_proposal(
        json!({"/evidence_refs/0/id": "gone.log"}),
        json!({}),
        Err("evidence_refs: gone.log is missing"),
    );
    check_proposal(
        json!({}),
        json!({"/lifecycle": "accepted"}),
        Err("lifecycle must be `proposed`, not `accepted`"),
    );
    check_proposal(
        json!({}),
        json!({"/validation_plan/skip": true}),
        Err("validation_plan: skip is not a known key \
             (the keys are replay_cases, regression_suites, independent_review, canary)"),
    );
}

#[test]
fn an_audit_finds_lost_evidence_and_a_proposal_for_another_skill() {
    let reflection = reflect(UnknownKeys::Refused, json!({})).unwrap();
    let proposal = propose(reflection.clone(), json!({})).unwrap();
    let mut folder = folder_with_log();
    folder.put_json("reflections/one.json", &reflection);
    folder.put_json("proposals/two.json", &proposal);
    let audit_for = |folder: &SampleFolder, skill| audit(folder, skill, &[reflection.to_ref()], &[proposal.to_ref()]);

    assert_answer(audit_for(&folder, "verifier"), Ok(()));
    assert_answer(
        audit_for(&folder, "other"),
        Err("proposals/two.json is not aimed at other"),
    );
    folder.0.remove("test.log");
    assert_answer(
        audit_for(&folder, "verifier"),
        Err("reflections/one.json: evidence_refs: test.log is missing"),
    );
}
