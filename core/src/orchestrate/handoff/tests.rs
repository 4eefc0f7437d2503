//! Scripted sessions on one small project, with what must come of them.

use std::collections::BTreeMap;

use super::*;
use crate::base::digest::Digest;
use crate::base::field::word;
use crate::base::json;
use crate::scope::NATIVE_MARKER;
use crate::scope::inventory::InventoryEntry;

/// A file of one line is quoted by its name.
const FILES: [(&str, &str); 6] = [
    ("design.md", "design.md\n"),
    ("plan.md", "plan.md\n"),
    ("rules.md", "rules.md\n"),
    ("secret/key.md", "secret/key.md\n"),
    ("selected.json", r#"{"design": "design.md", "rules": "rules.md"}"#),
    ("todo.md", "Follow design.md\n- [x] one\n- [ ] two\n"),
];

const BOTH: &str = "design.md rules.md";

struct World {
    root: AbsPath,
    files: BTreeMap<AbsPath, Vec<u8>>,
    entries: Entries,
    task: HandoffTask,
}

impl World {
    /// With these changes to the task.
    fn new(changes: Value) -> Self {
        let task =
            json!({"objective": "o", "targets": ["design.md"], "sources": ["rules.md"], "forbidden": ["secret"]});
        let task = json::decode(&json::with(task, changes)).unwrap();
        let empty = Self {
            root: "/p".parse().unwrap(),
            files: BTreeMap::new(),
            entries: Entries::new(),
            task,
        };
        FILES
            .into_iter()
            .fold(empty, |world, (path, text)| world.with(path, text))
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(self.root.join(path), text.into());
        self.entries.insert(
            path.to_owned(),
            InventoryEntry::file(Digest::of_bytes(text.as_bytes()), 0o644, None),
        );
        self
    }

    /// A session that reads these files whole, then answers.
    fn trace(&self, session: &str, reads: &str, answer: &str) -> String {
        let message = |role, content| json!({"type": role, "message": {"content": [content]}});
        let init = json!({"type": "system", "subtype": "init", "cwd": "/p", "claude_code_version": "2"});
        let mut events = vec![json::with(init, json!({"session_id": session}))];
        for path in reads.split_whitespace().map(|path| self.root.join(path)) {
            let (input, text) = (
                json!({"file_path": path}),
                format!("1\t{}2\t", json::utf8(&self.files[&path]).unwrap()),
            );
            events.push(message(
                "assistant",
                json!({"type": "tool_use", "id": path, "name": "Read", "input": input}),
            ));
            events.push(message(
                "user",
                json!({"type": "tool_result", "tool_use_id": path, "content": text}),
            ));
        }
        events.push(json!({"type": "result", "subtype": "success", "result": answer}));
        events.iter().map(|event| format!("{event}\n")).collect()
    }

    fn session<'a>(&'a self, trace: &'a str) -> SessionRecord<'a> {
        SessionRecord {
            trace,
            failure: None,
            files: &self.files,
            after: &self.entries,
        }
    }

    fn review(&self, previous: Option<&HandoffReport>) -> Result<HandoffReview<'_>, Invalid> {
        HandoffReview::new(
            &self.task,
            &self.root,
            &self.entries,
            previous.map(HandoffReport::sealed).as_ref(),
        )
    }

    fn judge(&self, previous: Option<&HandoffReport>, session: &SessionRecord<'_>) -> HandoffReport {
        let review = self.review(previous).unwrap();
        let brief = review.brief(false).unwrap();
        review.judge(&brief, session, Vec::new()).0
    }

    fn round(&self, previous: Option<&HandoffReport>, session: &str, reads: &str, answer: &str) -> HandoffReport {
        self.judge(
            previous,
            &self.session(&self.trace(session, reads, &format!("```json\n{answer}\n```"))),
        )
    }

    /// What comes of correcting the round in which a session read these files, and gave that answer.
    fn correct(&self, previous: Option<&HandoffReport>, reads: &str, given: &str, corrected: &str) -> String {
        let scope = self.review(previous).unwrap().brief(false).unwrap().scope;
        let trace = self.trace("corrected", reads, &format!("```json\n{given}\n```"));
        let report = self.judge(previous, &self.session(&trace)).sealed();
        let records = Records {
            report: &report,
            scope: &scope,
            trace: trace.as_bytes(),
        };
        told(
            &Correction::new(&records, corrected, &self.root, &self.files)
                .unwrap()
                .report(),
        )
    }

    fn grant(&self) -> Grant {
        Grant::to_act(
            &self.task,
            self.task.action.as_ref().unwrap(),
            &self.root,
            &self.entries,
            &BTreeMap::new(),
        )
    }
}

/// Each finding and fact is `ID`, which holds the design against the rules, or `ID:TARGET:SOURCE`.
fn answer(findings: &str, facts: &str) -> String {
    let cite = |path: &str| json!({"path": path, "startLine": 1, "quote": path});
    let item = |item: &str| {
        let words: Vec<_> = item.split(':').chain(BOTH.split(' ')).collect();
        json!({"id": words[0], "target": cite(words[1]), "source": cite(words[2]), "conclusion": "c"})
    };
    let [findings, facts] = [findings, facts].map(|items| items.split_whitespace().map(item).collect::<Value>());
    json!({"verdict": "v", "findings": findings, "checkedFacts": facts, "unread": []}).to_string()
}

fn codes(problems: &[HandoffProblem]) -> String {
    problems.iter().map(|problem| format!(" {}", problem.code)).collect()
}

/// Its status and problems, then `+ID` for each open finding and `-ID` for each that was resolved.
fn told(report: &HandoffReport) -> String {
    let open = report
        .review
        .iter()
        .flat_map(|round| &round.findings)
        .map(|finding| format!(" +{}", finding.id));
    let resolved = report
        .review
        .iter()
        .flat_map(|round| &round.resolved)
        .map(|id| format!(" -{id}"));
    word(&report.status) + &codes(&report.problems) + &open.chain(resolved).collect::<String>()
}

#[test]
fn a_task_that_no_session_could_keep_to_is_refused() {
    for (changes, refusal) in [
        (
            json!({"targets": []}),
            "the task has no targets, so there is nothing to review",
        ),
        (
            json!({"sources": ["gone.md"]}),
            "gone.md is no file of the project, or is reached through a link",
        ),
        (
            json!({"roles": {"key": "secret/key.md"}}),
            "secret/key.md must be read, but `forbidden` covers it",
        ),
    ] {
        let world = World::new(changes);
        assert_eq!(
            world
                .review(None)
                .and_then(|review| review.brief(false))
                .err()
                .unwrap()
                .to_string(),
            refusal
        );
    }
}

#[test]
fn a_review_passes_on_its_evidence_whatever_it_finds() {
    let world = World::new(json!({"sources": ["rules.md", "plan.md"]}));
    for (reads, answer, expected) in [
        ("design.md rules.md plan.md", answer("a", "b"), "passed +a"),
        ("design.md rules.md", answer("a", "b"), "failed required_read_missing"),
        (
            "design.md rules.md plan.md secret/key.md",
            answer("a", "b"),
            "failed forbidden_source_read",
        ),
        (
            "design.md rules.md plan.md",
            answer("a:plan.md:rules.md", "b"),
            "failed reference_outside_task",
        ),
        (
            "design.md rules.md plan.md",
            "{".to_owned(),
            "failed review_json_invalid",
        ),
    ] {
        assert_eq!(
            told(&world.round(None, "one", reads, &answer)),
            expected,
            "{reads} {answer}"
        );
    }
}

#[test]
fn a_session_must_end_well_and_change_nothing() {
    let (world, changed) = (World::new(json!({})), World::new(json!({})).with("todo.md", ""));
    let block = format!("```json\n{}\n```", answer("", "a"));
    let (trace, nameless) = (world.trace("one", BOTH, &block), world.trace("", BOTH, &block));
    for (session, expected) in [
        (
            SessionRecord {
                failure: Some("it timed out"),
                ..world.session(&trace)
            },
            "failed process_failed",
        ),
        (
            SessionRecord {
                failure: Some("it timed out"),
                ..world.session("")
            },
            "failed process_failed",
        ),
        (
            SessionRecord {
                after: &changed.entries,
                ..world.session(&trace)
            },
            "failed unexpected_change",
        ),
        (world.session(&nameless), "failed session_not_fresh"),
        (world.session("no trace"), "failed invalid_or_unsupported_evidence"),
    ] {
        assert_eq!(told(&world.judge(None, &session)), expected);
    }
}

#[test]
fn a_recheck_answers_each_earlier_finding_once_in_a_new_session() {
    let world = World::new(json!({}));
    let first = world.round(None, "one", BOTH, &answer("a b", "x"));
    for (session, answer, expected) in [
        ("two", answer("b c", "a"), "passed +b +c -a"),
        ("one", answer("", "a b"), "needs-human-review session_not_fresh +a +b"),
        (
            "two",
            answer("", "a"),
            "needs-human-review earlier_finding_mismatch +a +b",
        ),
        (
            "two",
            answer("a b", "a"),
            "needs-human-review earlier_finding_mismatch +a +b",
        ),
    ] {
        assert_eq!(
            told(&world.round(Some(&first), session, BOTH, &answer)),
            expected,
            "{answer}"
        );
    }
}

#[test]
fn a_recheck_of_other_targets_closes_nothing() {
    let first = World::new(json!({})).round(None, "one", BOTH, &answer("a", "x"));
    let other = World::new(json!({"targets": ["plan.md"]}));
    let recheck = |fact| told(&other.round(Some(&first), "two", "plan.md rules.md", &answer("", fact)));
    assert_eq!(recheck("y:plan.md:rules.md"), "passed +a");
    assert_eq!(
        recheck("a:plan.md:rules.md"),
        "needs-human-review earlier_finding_mismatch +a"
    );
    let refusal = World::new(json!({"sources": ["plan.md"]}))
        .review(Some(&first))
        .err()
        .unwrap();
    assert!(
        refusal
            .to_string()
            .starts_with("the earlier finding a rests on rules.md"),
        "{refusal}"
    );
}

#[test]
fn neither_a_later_task_nor_an_edited_report_adds_a_round() {
    let first = World::new(json!({"rounds": 1})).round(None, "one", BOTH, &answer("a", "x"));
    let world = World::new(json!({"rounds": 9}));
    assert_eq!(
        told(&world.review(Some(&first)).unwrap().refusal().unwrap()),
        "needs-human-review rounds_exhausted +a"
    );
    let mut edited = first.sealed();
    edited["review"]["of"] = json!(9);
    let refusal = HandoffReview::new(&world.task, &world.root, &world.entries, Some(&edited))
        .err()
        .unwrap();
    assert!(
        refusal.to_string().ends_with("it was changed after it was sealed"),
        "{refusal}"
    );
}

#[test]
fn a_correction_mends_an_answer_but_no_missing_read() {
    let world = World::new(json!({"sources": ["rules.md", "plan.md"]}));
    for (reads, corrected, expected) in [
        ("design.md rules.md plan.md", answer("a", "b"), "passed"),
        (
            "design.md rules.md plan.md",
            "{".to_owned(),
            "failed review_json_invalid",
        ),
        ("design.md rules.md", answer("a", "b"), "failed required_read_missing"),
    ] {
        assert_eq!(world.correct(None, reads, "{", &corrected), expected);
    }
}

#[test]
fn a_correction_keeps_to_the_task_and_to_the_earlier_findings() {
    let (world, reads) = (World::new(json!({})), "design.md rules.md plan.md");
    let first = world.round(None, "one", BOTH, &answer("a", "x"));
    for (previous, given, corrected, expected) in [
        (
            None,
            "{".to_owned(),
            answer("a:plan.md:rules.md", "x"),
            "failed reference_outside_task",
        ),
        (
            None,
            "{".to_owned(),
            answer("a:design.md:plan.md", "x"),
            "failed reference_outside_task",
        ),
        (None, answer("a:plan.md:rules.md", "x"), answer("a", "x"), "passed"),
        (None, answer("a", "x"), answer("", "x"), "passed"),
        (
            Some(&first),
            "{".to_owned(),
            answer("", "x"),
            "failed earlier_finding_mismatch",
        ),
        (
            Some(&first),
            answer("", "a"),
            answer("", "x"),
            "failed earlier_finding_mismatch",
        ),
        (Some(&first), answer("", "x"), answer("a", "x"), "passed"),
    ] {
        assert_eq!(
            world.correct(previous, reads, &given, &corrected),
            expected,
            "{given} {corrected}"
        );
    }
}

fn acting() -> World {
    World::new(json!({"action": {"command": "make", "writes": ["out/", "plan.md"]}}))
}

#[test]
fn an_authorisation_is_spent_once_what_it_rests_on_or_changes_has_changed() {
    let given = acting().grant().digest;
    let verdict = |world: World, given| {
        world
            .grant()
            .authorize(given)
            .map_or_else(|it| told(&it), |_| "yes".into())
    };
    assert_eq!(verdict(acting(), None), "awaiting-authorization");
    assert_eq!(verdict(acting().with("todo.md", ""), Some(given)), "yes");
    for path in ["design.md", "rules.md", "plan.md", "out/new"] {
        assert_eq!(
            verdict(acting().with(path, ""), Some(given)),
            "awaiting-authorization authorization_stale",
            "{path}"
        );
    }
}

#[test]
fn an_action_may_change_only_what_it_says() {
    let action = acting().task.action.unwrap();
    let overreach = |paths: [&str; 2]| {
        action
            .overreach(&paths.map(str::to_owned))
            .map(|problem| problem.detail)
    };
    assert_eq!(overreach(["out/a/b", "plan.md"]), None);
    assert_eq!(
        overreach(["outer", "plan.md"]).unwrap(),
        "changed outer, which the action may not change"
    );
}

#[test]
fn a_preflight_clears_only_after_every_read_and_an_open_gate() {
    let world = acting();
    let preflight = Preflight::new(
        &world.task,
        &world.root,
        &world.entries,
        &world.task.documents(),
        "deed",
    )
    .unwrap();
    let outcome = |reads, gate| {
        let inputs: Value = BOTH
            .split(' ')
            .map(|path| json!({"path": path, "status": "full"}))
            .collect();
        let gates = json!([{"id": "sources-allow-it", "status": gate}]);
        let block = json!({"schemaVersion": 1, "failedAttempts": [], "inputChecks": inputs, "gates": gates});
        let block = format!("<!-- {NATIVE_MARKER} -->\n```json\n{block}\n```\n<!-- /{NATIVE_MARKER} -->");
        let trace = world.trace("one", reads, &format!("Rule 1 speaks of it.\n{block}"));
        let authorized = world.grant().authorize(Some(world.grant().digest)).unwrap();
        preflight
            .judge(authorized, &world.session(&trace), Vec::new())
            .clearance
            .err()
            .unwrap_or_default()
    };
    assert_eq!(codes(&outcome(BOTH, "satisfied")), "");
    assert!(codes(&outcome("design.md", "satisfied")).starts_with(" required_read_missing"));
    let blocked = outcome(BOTH, "blocked");
    assert_eq!(
        (&*codes(&blocked), &*blocked[0].detail),
        (" gates_mismatch", "the agent says: Rule 1 speaks of it.")
    );
}

#[test]
fn a_new_selection_must_be_whole_and_shows_what_it_touches() {
    let preview = |documents: Value| {
        let world = World::new(json!({"selection": {"file": "selected.json", "documents": documents}}));
        let World {
            task,
            root,
            entries,
            files,
        } = &world.with("secret/key.md", "design.md");
        let preview = Preview::new(task, task.selection.as_ref().unwrap(), root, entries, files)?;
        Ok::<_, Invalid>((
            codes(&preview.unknown_companions(entries)),
            json::to_value(&preview.mentions),
        ))
    };
    let mentions =
        json!([{"path": "design.md", "lines": [1], "ticked": 0}, {"path": "todo.md", "lines": [1], "ticked": 1}]);
    assert_eq!(
        preview(json!({"design": "plan.md", "rules": "rules.md"})),
        Ok((String::new(), mentions))
    );
    assert_eq!(preview(json!({"design": "plan.md"})).unwrap().0, " companion_unknown");
    assert_eq!(
        preview(json!({"design": "gone.md", "rules": "rules.md"})).unwrap().0,
        " companion_unknown"
    );
    let refusal = preview(json!({"design": "design.md", "rules": "rules.md"})).unwrap_err();
    assert_eq!(refusal.to_string(), "selected.json selects these documents already");
}
