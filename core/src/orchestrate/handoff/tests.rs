//! Scripted sessions on one small project, with what must come of them.

use std::collections::BTreeMap;

use super::*;
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::scope::NATIVE_MARKER;
use crate::scope::inventory::{Entries, InventoryEntry};

/// The project. A file that holds its own name can be quoted by that.
const FILES: [(&str, &str); 6] = [
    (DESIGN, "design.md\n"),
    (PLAN, "plan.md\n"),
    (RULES, "rules.md\n"),
    (KEY, "secret/key.md\n"),
    ("selected.json", r#"{"design": "design.md", "rules": "rules.md"}"#),
    ("todo.md", "Follow design.md\n- [x] one\n- [ ] two\n"),
];

const DESIGN: &str = "design.md";
const PLAN: &str = "plan.md";
const RULES: &str = "rules.md";
const KEY: &str = "secret/key.md";

const BOTH: &[&str] = &[DESIGN, RULES];
const ALL_THREE: &[&str] = &[DESIGN, RULES, PLAN];

const NOT_JSON: &str = "{";

struct World {
    frozen: FrozenTask,
    files: BTreeMap<AbsPath, Vec<u8>>,
}

impl World {
    /// The project, and a task that holds the design against the rules but for these changes.
    fn new(changes: Value) -> Self {
        let task = json!({"objective": "o", "targets": [DESIGN], "sources": [RULES], "forbidden": ["secret"]});
        let frozen = FrozenTask {
            task: json::decode(&json::with(task, changes)).unwrap(),
            root: "/p".parse().unwrap(),
            inventory: Entries::new(),
        };
        let mut world = Self {
            frozen,
            files: BTreeMap::new(),
        };
        for (path, text) in FILES {
            world = world.with_file(path, text);
        }
        world
    }

    fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(self.frozen.root.join(path), text.into());
        let entry = InventoryEntry::file(Digest::of_bytes(text.as_bytes()), 0o644, None);
        self.frozen.inventory.insert(path.to_owned(), entry);
        self
    }

    /// A session that reads these files whole, changes nothing, and ends with `last_message`.
    fn session(&self, id: &str, reads: &[&str], last_message: &str) -> HandoffSession {
        let message = |role, content| json!({"type": role, "message": {"content": [content]}});
        let start =
            json!({"type": "system", "subtype": "init", "cwd": "/p", "claude_code_version": "2", "session_id": id});

        let mut events = vec![start];
        for path in reads.iter().map(|path| self.frozen.root.join(path)) {
            let shown = format!("1\t{}2\t", json::utf8(&self.files[&path]).unwrap());
            let call = json!({"type": "tool_use", "id": path, "name": "Read", "input": {"file_path": path}});
            let result = json!({"type": "tool_result", "tool_use_id": path, "content": shown});
            events.push(message("assistant", call));
            events.push(message("user", result));
        }
        events.push(json!({"type": "result", "subtype": "success", "result": last_message}));

        HandoffSession {
            trace: events.iter().map(|event| format!("{event}\n")).collect(),
            failure: None,
            inventory: self.frozen.inventory.clone(),
            changed_inputs: Vec::new(),
        }
    }

    fn review(&self, previous: Option<&HandoffReport>) -> Result<HandoffReview<'_>, Invalid> {
        HandoffReview::new(&self.frozen, previous.map(HandoffReport::sealed).as_ref())
    }

    fn judge(&self, previous: Option<&HandoffReport>, session: &HandoffSession) -> HandoffReport {
        let review = self.review(previous).unwrap();
        let brief = review.brief(false).unwrap();
        review.judge(&brief, session, &self.files).report
    }

    fn round(&self, previous: Option<&HandoffReport>, id: &str, reads: &[&str], answer: &str) -> HandoffReport {
        self.judge(previous, &self.session(id, reads, &in_block(answer)))
    }

    /// What comes of correcting the round in which a session read these files, and gave that answer.
    fn correct(&self, previous: Option<&HandoffReport>, reads: &[&str], given: &str, corrected: &str) -> String {
        let session = self.session("corrected", reads, &in_block(given));
        let records = RoundRecords {
            report: self.judge(previous, &session).sealed(),
            scope: self.review(previous).unwrap().brief(false).unwrap().scope,
            trace: session.trace.into_bytes(),
        };
        let correction = Correction::new(&records, corrected, &self.frozen.root, &self.files).unwrap();
        let authorized = consent_to(&correction.authorization);
        summary(&correction.into_report(authorized))
    }

    fn action(&self) -> &HandoffAction {
        self.frozen.task.action.as_ref().unwrap()
    }

    fn action_authorization(&self) -> PendingAuthorization {
        PendingAuthorization::for_action(&self.frozen, self.action(), &BTreeMap::new())
    }
}

fn consent_to(pending: &PendingAuthorization) -> Authorized {
    pending.authorize(pending.report().authorization).unwrap()
}

fn in_block(answer: &str) -> String {
    format!("```json\n{answer}\n```")
}

/// A finding or a checked fact that holds `target` against `source`.
fn citing(id: &str, target: &str, source: &str) -> Value {
    let cite = |path: &str| json!({"path": path, "startLine": 1, "quote": path});
    json!({"id": id, "target": cite(target), "source": cite(source), "conclusion": "c"})
}

fn answer_with(findings: &[Value], facts: &[Value]) -> String {
    json!({"verdict": "v", "findings": findings, "checkedFacts": facts, "unread": []}).to_string()
}

/// An answer whose findings and checked facts have these ids, and hold the design against the rules.
fn answer(findings: &[&str], facts: &[&str]) -> String {
    let items = |ids: &[&str]| -> Vec<Value> { ids.iter().map(|id| citing(id, DESIGN, RULES)).collect() };
    answer_with(&items(findings), &items(facts))
}

/// An answer whose one finding, `a`, holds `target` against `source`.
fn answer_citing(target: &str, source: &str) -> String {
    answer_with(&[citing("a", target, source)], &[citing("x", DESIGN, RULES)])
}

fn codes(problems: &[HandoffProblem]) -> Vec<&str> {
    problems.iter().map(|problem| problem.code.as_str()).collect()
}

/// A report's status and problems, then `+ID` for each open finding and `-ID` for each that was resolved.
fn summary(report: &HandoffReport) -> String {
    let mut words = vec![word(&report.status)];
    words.extend(report.problems.iter().map(|problem| problem.code.clone()));
    if let Some(round) = &report.review {
        words.extend(round.findings.iter().map(|finding| format!("+{}", finding.id)));
        words.extend(round.resolved.iter().map(|id| format!("-{id}")));
    }
    words.join(" ")
}

#[test]
fn a_task_that_no_session_could_keep_to_is_refused() {
    for (changes, expected) in [
        (
            json!({"targets": []}),
            "the task has no targets, so there is nothing to review",
        ),
        (
            json!({"sources": ["gone.md"]}),
            "gone.md is no file of the project, or is reached through a link",
        ),
        (
            json!({"roles": {"key": KEY}}),
            "secret/key.md must be read, but `forbidden` covers it",
        ),
    ] {
        let world = World::new(changes);
        let brief = world.review(None).and_then(|review| review.brief(false));
        assert_eq!(brief.err().unwrap().to_string(), expected);
    }
}

#[test]
fn a_review_passes_on_its_evidence_whatever_it_finds() {
    let world = World::new(json!({"sources": [RULES, PLAN]}));
    for (reads, answer, expected) in [
        (ALL_THREE, answer(&["a"], &["b"]), "passed +a"),
        (BOTH, answer(&["a"], &["b"]), "failed required_read_missing"),
        (
            &[DESIGN, RULES, PLAN, KEY],
            answer(&["a"], &["b"]),
            "failed forbidden_source_read",
        ),
        (ALL_THREE, answer_citing(PLAN, RULES), "failed reference_outside_task"),
        (ALL_THREE, NOT_JSON.to_owned(), "failed review_json_invalid"),
    ] {
        let report = world.round(None, "one", reads, &answer);
        assert_eq!(summary(&report), expected, "{reads:?} {answer}");
    }
}

#[test]
fn a_session_must_end_well_and_change_nothing() {
    let world = World::new(json!({}));
    let check = |spoil: fn(&mut HandoffSession), expected: &str| {
        let mut session = world.session("one", BOTH, &in_block(&answer(&[], &["a"])));
        spoil(&mut session);
        assert_eq!(summary(&world.judge(None, &session)), expected);
    };
    check(|_| {}, "passed");
    check(
        |session| session.failure = Some("it timed out".into()),
        "failed process_failed",
    );
    check(
        |session| {
            session.failure = Some("it timed out".into());
            session.trace.clear();
        },
        "failed process_failed",
    );
    check(
        |session| session.inventory = World::new(json!({})).with_file("todo.md", "").frozen.inventory,
        "failed unexpected_change",
    );
    check(
        |session| session.changed_inputs.push("/task.toml".parse().unwrap()),
        "failed input_changed",
    );
    check(
        |session| session.trace = session.trace.replace(r#""one""#, r#""""#),
        "failed session_not_fresh",
    );
    check(
        |session| session.trace = "no trace".into(),
        "failed invalid_or_unsupported_evidence",
    );
}

#[test]
fn a_recheck_answers_each_earlier_finding_once_in_a_new_session() {
    let world = World::new(json!({}));
    let first = world.round(None, "one", BOTH, &answer(&["a", "b"], &["x"]));
    for (session, answer, expected) in [
        ("two", answer(&["b", "c"], &["a"]), "passed +b +c -a"),
        (
            "one",
            answer(&[], &["a", "b"]),
            "needs-human-review session_not_fresh +a +b",
        ),
        (
            "two",
            answer(&[], &["a"]),
            "needs-human-review earlier_finding_mismatch +a +b",
        ),
        (
            "two",
            answer(&["a", "b"], &["a"]),
            "needs-human-review earlier_finding_mismatch +a +b",
        ),
    ] {
        let report = world.round(Some(&first), session, BOTH, &answer);
        assert_eq!(summary(&report), expected, "{answer}");
    }
}

#[test]
fn a_recheck_of_other_targets_closes_nothing() {
    let first = World::new(json!({})).round(None, "one", BOTH, &answer(&["a"], &["x"]));
    let other = World::new(json!({"targets": [PLAN]}));
    let recheck_with_fact = |id| {
        let answer = answer_with(&[], &[citing(id, PLAN, RULES)]);
        summary(&other.round(Some(&first), "two", &[PLAN, RULES], &answer))
    };
    assert_eq!(recheck_with_fact("y"), "passed +a");
    assert_eq!(recheck_with_fact("a"), "needs-human-review earlier_finding_mismatch +a");

    let without_the_source = World::new(json!({"sources": [PLAN]}));
    let refusal = without_the_source.review(Some(&first)).err().unwrap();
    assert!(
        refusal.message().starts_with("the earlier finding a rests on rules.md"),
        "{refusal}"
    );
}

#[test]
fn neither_a_later_task_nor_an_edited_report_adds_a_round() {
    let first = World::new(json!({"rounds": 1})).round(None, "one", BOTH, &answer(&["a"], &["x"]));
    let world = World::new(json!({"rounds": 9}));
    let report = world.review(Some(&first)).unwrap().refusal().unwrap();
    assert_eq!(summary(&report), "needs-human-review rounds_exhausted +a");

    let mut edited = first.sealed();
    edited["review"]["of"] = json!(9);
    let refusal = HandoffReview::new(&world.frozen, Some(&edited)).err().unwrap();
    assert!(
        refusal.to_string().ends_with("it was changed after it was sealed"),
        "{refusal}"
    );
}

#[test]
fn a_correction_mends_an_answer_but_no_missing_read() {
    let world = World::new(json!({"sources": [RULES, PLAN]}));
    let sound = &*answer(&["a"], &["b"]);
    for (reads, corrected, expected) in [
        (ALL_THREE, sound, "passed"),
        (ALL_THREE, NOT_JSON, "failed review_json_invalid"),
        (BOTH, sound, "failed required_read_missing"),
    ] {
        assert_eq!(world.correct(None, reads, NOT_JSON, corrected), expected);
    }
}

#[test]
fn a_correction_keeps_to_the_task_and_to_the_earlier_findings() {
    let world = World::new(json!({}));
    let finds_a = &*answer(&["a"], &["x"]);
    let omits_a = &*answer(&[], &["x"]);
    let resolves_a = &*answer(&[], &["a"]);
    let stray_target = &*answer_citing(PLAN, RULES);
    let stray_source = &*answer_citing(DESIGN, PLAN);

    let first = world.round(None, "one", BOTH, finds_a);
    for (previous, given, corrected, expected) in [
        (None, NOT_JSON, stray_target, "failed reference_outside_task"),
        (None, NOT_JSON, stray_source, "failed reference_outside_task"),
        (None, stray_target, finds_a, "passed"),
        (None, finds_a, omits_a, "passed"),
        (Some(&first), NOT_JSON, omits_a, "failed earlier_finding_mismatch"),
        (Some(&first), resolves_a, omits_a, "failed earlier_finding_mismatch"),
        (Some(&first), omits_a, finds_a, "passed"),
    ] {
        assert_eq!(
            world.correct(previous, ALL_THREE, given, corrected),
            expected,
            "{given} {corrected}"
        );
    }
}

fn with_action() -> World {
    World::new(json!({"action": {"command": "make", "writes": ["out/", PLAN]}}))
}

#[test]
fn an_authorisation_is_spent_once_what_it_rests_on_or_changes_has_changed() {
    let digest = with_action().action_authorization().report().authorization;
    let verdict = |world: World, given| match world.action_authorization().authorize(given) {
        Ok(_) => "authorised".to_owned(),
        Err(report) => summary(&report),
    };
    assert_eq!(verdict(with_action(), None), "awaiting-authorization");
    assert_eq!(verdict(with_action().with_file("todo.md", ""), digest), "authorised");
    for path in [DESIGN, RULES, PLAN, "out/new"] {
        let changed = with_action().with_file(path, "");
        assert_eq!(
            verdict(changed, digest),
            "awaiting-authorization authorization_stale",
            "{path}"
        );
    }
}

#[test]
fn an_action_may_change_only_what_it_says() {
    let world = with_action();
    let overreach = |paths: [&str; 2]| world.action().overreach(&paths.map(str::to_owned));
    assert!(overreach(["out/a/b", PLAN]).is_none());
    assert_eq!(
        overreach(["outer", PLAN]).unwrap().detail,
        "changed outer, which the action may not change"
    );
}

#[test]
fn a_preflight_clears_only_after_every_read_and_an_open_gate() {
    let world = with_action();
    let preflight = Preflight::for_action(&world.frozen, world.action()).unwrap();
    let problems = |reads, gate| {
        let inputs: Value = BOTH
            .iter()
            .map(|path| json!({"path": path, "status": "full"}))
            .collect();
        let gates = json!([{"id": "sources-allow-it", "status": gate}]);
        let report = json!({"schemaVersion": 1, "failedAttempts": [], "inputChecks": inputs, "gates": gates});
        let block = in_block(&report.to_string());
        let message = format!("Rule 1 speaks of it.\n<!-- {NATIVE_MARKER} -->\n{block}\n<!-- /{NATIVE_MARKER} -->");

        let authorized = consent_to(&world.action_authorization());
        let outcome = preflight.judge(authorized, &world.session("one", reads, &message), &world.files);
        outcome.clearance.err().unwrap_or_default()
    };
    assert!(problems(BOTH, "satisfied").is_empty());
    assert_eq!(
        codes(&problems(&[DESIGN], "satisfied")),
        ["required_read_missing", "input_checks_mismatch"]
    );

    let blocked = problems(BOTH, "blocked");
    assert_eq!(codes(&blocked), ["gates_mismatch"]);
    assert_eq!(blocked[0].detail, "the agent says: Rule 1 speaks of it.");
}

#[test]
fn a_new_selection_must_be_whole_and_shows_what_it_touches() {
    let report = |documents: Value| -> Result<HandoffReport, Invalid> {
        let task = json!({"selection": {"file": "selected.json", "documents": documents}});
        let world = World::new(task).with_file(KEY, "design.md");
        let preview = SelectionPreview::new(&world.frozen, &world.files)?;
        Ok(match PendingAuthorization::for_selection(&world.frozen, &preview) {
            Ok(pending) => pending.report(),
            Err(report) => *report,
        })
    };

    let whole = report(json!({"design": PLAN, "rules": RULES})).unwrap();
    assert_eq!(summary(&whole), "awaiting-authorization");
    assert_eq!(
        json!(whole.preview.unwrap().mentions),
        json!([{"path": DESIGN, "lines": [1], "ticked": 0}, {"path": "todo.md", "lines": [1], "ticked": 1}])
    );

    for documents in [json!({"design": PLAN}), json!({"design": "gone.md", "rules": RULES})] {
        assert_eq!(summary(&report(documents).unwrap()), "failed companion_unknown");
    }

    let refusal = report(json!({"design": DESIGN, "rules": RULES})).unwrap_err();
    assert_eq!(refusal.to_string(), "selected.json selects these documents already");
}
