use Step::*;

use super::*;
use crate::base::journal::{Journal, Journaled};
use crate::base::json::{self, Value, json};
use crate::protocol::check::log_ref;
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use crate::protocol::profile::Stage;
use crate::protocol::samples::{self, LOG, SampleFolder, assert_answer, changed, finding};

/// What can happen to a run.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    SmokePasses,
    SmokeFails,
    ReviewIsClean,
    ReviewFails,
    ReviewIsUnsure,
    ReviewFindsDanger,
    FinalPasses,
    FinalFails,
    Aborts,
}

const PASSING: &[Step] = &[SmokePasses, ReviewIsClean, FinalPasses];

/// A run with its journal and its folder, which takes steps as a service does.
struct Trial {
    inputs: Inputs,
    is_shallow: bool,
    is_by_another_build: bool,
    journal: Journal<Run>,
    folder: SampleFolder,
    /// The kind of each event so far.
    events: Vec<String>,
}

impl Trial {
    fn new(profile_changes: Value) -> Self {
        let inputs = samples::inputs(profile_changes);
        let start = RunStart {
            run_id: "one".parse().unwrap(),
            nonce: "nonce".parse().unwrap(),
            skill: samples::skill(),
            artifact: samples::artifact(json!({})),
            workdir: "/repo".parse().unwrap(),
            checkout: None,
            repository_identity: "shop".to_owned(),
            is_shallow: false,
            executables: Identities::new(),
            argument_files: Identities::new(),
            network: NetworkAssurance::NotRequired,
            assurance: IsolationAssurance::UserRelayed,
        };
        let run = Run::begin(&inputs, start, Timestamp::from_millis(0));

        let mut folder = SampleFolder::default();
        folder.put_json(CONTRACT_FILE, inputs.contract.json());
        folder.put_json(PROFILE_FILE, inputs.profile.json());
        folder.put_json(ARTIFACT_FILE, &run.artifact_ref);
        folder.0.insert(log_ref(Digest::of_bytes(LOG)), LOG.to_vec());
        Self {
            inputs,
            is_shallow: false,
            is_by_another_build: false,
            journal: Journal::read(&Journal::begin(&run, run.created_at)).unwrap(),
            folder,
            events: Vec::new(),
        }
    }

    fn after(mut self, steps: &[Step]) -> Self {
        for step in steps {
            self.take(*step).unwrap();
        }
        self
    }

    fn run(&self) -> &Run {
        &self.journal.state
    }

    fn take(&mut self, step: Step) -> Result<(), Invalid> {
        let with_finding = |verdict: &str, class| json!({"/verdict": verdict, "/findings": [finding(class)]});
        let update = match step {
            SmokePasses => self.run_checks(Stage::Smoke, 0)?,
            SmokeFails => self.run_checks(Stage::Smoke, 1)?,
            ReviewIsClean => self.review(json!({}))?,
            ReviewFails => self.review(with_finding("fail", "functional"))?,
            ReviewIsUnsure => self.review(with_finding("undecidable", "scope"))?,
            ReviewFindsDanger => self.review(with_finding("fail", "safety"))?,
            FinalPasses => self.run_checks(Stage::Final, 0)?,
            FinalFails => self.run_checks(Stage::Final, 1)?,
            Aborts => RunUpdate::Aborted(Abort {
                code: "stale_precondition".to_owned(),
                diagnostics: "HEAD has moved".to_owned(),
            }),
        };
        self.events.push(self.run().kind(&update));
        self.journal.record(&update, Timestamp::from_millis(1))?;
        Ok(())
    }

    fn run_checks(&mut self, stage: Stage, exit_code: i64) -> Result<RunUpdate, Invalid> {
        self.advance(RunStep::checks(samples::stage_result(
            &self.inputs.profile,
            stage,
            exit_code,
        )))
    }

    fn review(&mut self, changes: Value) -> Result<RunUpdate, Invalid> {
        let review = samples::review_json(&self.inputs, changes);
        let accepted = Review::accept(&review, &self.run().bindings(), &self.inputs.contract)?;
        let provenance = self
            .run()
            .admit_reviewer("reviewer".parse()?, IsolationAssurance::UserRelayed)?;
        let update = self.advance(RunStep::review(accepted, provenance))?;
        self.folder.put_json(REVIEW_FILE, &review);
        Ok(update)
    }

    fn advance(&mut self, step: RunStep) -> Result<RunUpdate, Invalid> {
        let context = EvidenceContext {
            is_by_another_build: self.is_by_another_build,
            profile: &self.inputs.profile,
            is_shallow: self.is_shallow,
            untracked: None,
            now: Timestamp::from_millis(1),
        };
        let (update, evidence) = self.run().advance(step, &context)?;
        if let Some(evidence) = evidence {
            self.folder.put_json(evidence::FILE, &evidence);
        }
        Ok(update)
    }

    fn stored(&self, path: &str) -> Value {
        json::parse(&self.folder.0[path]).unwrap()
    }

    fn evidence(&self) -> Evidence {
        Evidence::parse(&self.stored(evidence::FILE)).unwrap()
    }

    /// The outcome if there is one, and otherwise the status.
    fn summary(&self) -> String {
        match &self.run().terminal {
            Some(ending) => word(&ending.outcome),
            None => word(&self.run().status),
        }
    }
}

/// Takes the steps, and expects the last event's kind and the run's summary. It must also pass its audit.
#[track_caller]
fn check(steps: &[Step], last_event: &str, summary: &str) {
    let trial = Trial::new(json!({})).after(steps);
    assert_eq!(trial.events.last().unwrap(), last_event);
    assert_eq!(trial.summary(), summary);
    assert_eq!(trial.run().revision, steps.len() as u64);
    assert_eq!(
        trial.folder.0.contains_key(evidence::FILE),
        trial.run().status == RunState::Terminal
    );
    assert_answer(trial.run().audit(&trial.folder), Ok(()));
}

#[test]
fn a_run_ends_at_the_first_step_that_decides_it() {
    check(&[SmokePasses], "smoke_passed", "smoke_passed");
    check(&[SmokeFails], "smoke_failed", "fail");
    check(&[SmokePasses, ReviewIsClean], "review_recorded", "review_recorded");
    check(&[SmokePasses, ReviewFails], "review_fail", "fail");
    check(&[SmokePasses, ReviewIsUnsure], "review_undecidable", "undecidable");
    check(
        &[SmokePasses, ReviewFindsDanger],
        "review_blocked_safety",
        "blocked_safety",
    );
    check(&[SmokePasses, ReviewIsClean, FinalFails], "final_failed", "fail");
    check(&[SmokePasses, ReviewIsClean, FinalPasses], "final_passed", "pass");
    check(&[SmokePasses, Aborts], "operational_abort", "aborted");
}

/// Takes the steps, and expects `next` to be refused.
#[track_caller]
fn check_refusal(steps: &[Step], next: Step, expected: &str) {
    assert_answer(Trial::new(json!({})).after(steps).take(next), Err(expected));
}

#[test]
fn no_step_is_skipped_or_repeated() {
    check_refusal(
        &[],
        ReviewIsClean,
        "run one is initialized, not smoke_passed: its smoke checks come next",
    );
    check_refusal(
        &[],
        FinalPasses,
        "run one is initialized, not review_recorded: its smoke checks come next",
    );
    check_refusal(
        &[SmokePasses],
        SmokePasses,
        "run one is smoke_passed, not initialized: its review comes next",
    );
    check_refusal(
        &[SmokePasses],
        FinalPasses,
        "run one is smoke_passed, not review_recorded: its review comes next",
    );
    check_refusal(
        &[SmokePasses, ReviewIsClean],
        ReviewIsClean,
        "run one is review_recorded, not smoke_passed: its final checks come next",
    );
}

#[test]
fn a_run_that_is_over_gets_no_second_try() {
    check_refusal(
        &[SmokeFails],
        SmokePasses,
        "run one is terminal, not initialized: it is over, so start a new one",
    );
    check_refusal(
        &[SmokePasses, ReviewFails],
        ReviewIsClean,
        "run one is terminal, not smoke_passed: it is over, so start a new one",
    );
    check_refusal(
        &[SmokePasses, ReviewIsClean, FinalFails],
        FinalPasses,
        "run one is terminal, not review_recorded: it is over, so start a new one",
    );
    check_refusal(
        &[Aborts],
        SmokePasses,
        "run one is aborted, not initialized: it is over, so start a new one",
    );
}

#[test]
fn only_one_order_of_steps_passes() {
    let all = [
        SmokePasses,
        SmokeFails,
        ReviewIsClean,
        ReviewFails,
        ReviewIsUnsure,
        ReviewFindsDanger,
        FinalPasses,
        FinalFails,
    ];
    let mut passing = Vec::new();
    let mut unexplored = vec![Vec::new()];
    while let Some(steps) = unexplored.pop() {
        assert!(steps.len() <= PASSING.len(), "{steps:?}");
        for next in all {
            let mut trial = Trial::new(json!({})).after(&steps);
            if trial.take(next).is_err() {
                continue;
            }
            let longer = [&steps[..], &[next]].concat();
            if trial.summary() == "pass" {
                passing.push(longer.clone());
            }
            unexplored.push(longer);
        }
    }
    assert_eq!(passing, [PASSING]);
}

#[test]
fn the_reviewer_is_someone_else_and_is_isolated_as_planned() {
    let trial = Trial::new(json!({}));
    for (reviewer, assurance, expected) in [
        ("reviewer", IsolationAssurance::UserRelayed, Ok(())),
        (
            "one",
            IsolationAssurance::UserRelayed,
            Err("verifier-run-id must name the reviewer, not the run itself"),
        ),
        (
            "reviewer",
            IsolationAssurance::HostReported,
            Err("isolation-assurance must be user_relayed, as planned when the run began"),
        ),
    ] {
        assert_answer(
            trial.run().admit_reviewer(reviewer.parse().unwrap(), assurance),
            expected,
        );
    }
}

#[test]
fn evidence_states_what_it_cannot_show() {
    let plain = Trial::new(json!({})).after(PASSING).evidence();
    assert_eq!(&*plain.provenance.verifier_run_id, "reviewer");
    assert!(plain.provenance.limitations.is_empty());
    assert!(!plain.human_gate_required);

    let mut trial = Trial::new(json!({"/runtime/cache_policy": "disabled", "/human_gate": "release"}));
    trial.is_shallow = true;
    trial.is_by_another_build = true;
    let limited = trial.after(&[SmokeFails]).evidence();
    assert_eq!(&*limited.provenance.verifier_run_id, "not_run");
    assert_eq!(
        limited.provenance.limitations,
        [
            "generic_runtime_cannot_prove_all_tool_caches_disabled",
            "l1_not_run",
            "shallow_repository",
            "continued_by_another_build"
        ]
    );
    assert!(limited.human_gate_required);
}

#[test]
fn the_failures_are_the_checks_and_then_the_items() {
    for (steps, failures) in [
        (PASSING, &[][..]),
        (&[SmokeFails], &["lint", "unit"]),
        (&[SmokePasses, ReviewFails], &["l1:adds"]),
        (&[SmokePasses, ReviewIsClean, FinalFails], &["unit"]),
    ] {
        assert_eq!(
            Trial::new(json!({})).after(steps).run().all_stages().failures(),
            failures
        );
    }
}

/// Changes one file of a run whose review failed, and expects the audit's finding. Evidence is sealed again.
#[track_caller]
fn check_audit(file: &str, changes: Value, expected: &str) {
    let mut trial = Trial::new(json!({})).after(&[SmokePasses, ReviewFails]);
    let mut document = changed(trial.stored(file), changes);
    if file == evidence::FILE {
        evidence::SEAL.apply(&mut document);
    }
    trial.folder.put_json(file, &document);
    assert_answer(trial.run().audit(&trial.folder), Err(expected));
}

#[test]
fn an_audit_holds_each_file_against_the_journal() {
    check_audit(
        ARTIFACT_FILE,
        json!({"/artifact_sha": "c".repeat(40)}),
        "artifact.json is not what the journal recorded",
    );
    check_audit(
        REVIEW_FILE,
        json!({"/findings": []}),
        "review-result.json is not what the journal recorded",
    );
    for (changes, field) in [
        (json!({"/terminal_outcome": "pass"}), "terminal_outcome"),
        (json!({"/run_id": "two"}), "run_id"),
        (json!({"/artifact_ref/artifact_sha": "c".repeat(40)}), "artifact_ref"),
        (json!({"/stages/l1_review": {"status": "not_run"}}), "stages"),
        (json!({"/provenance/limitations": ["none"]}), "evidence_digest"),
    ] {
        check_audit(
            evidence::FILE,
            changes,
            &format!("evidence.json: {field} is not what the journal recorded"),
        );
    }
}

#[test]
fn an_audit_finds_a_log_that_was_changed_or_lost() {
    let mut trial = Trial::new(json!({})).after(PASSING);
    let log = log_ref(Digest::of_bytes(LOG));

    trial.folder.0.insert(log.clone(), b"all green".to_vec());
    let refusal = format!("{log}, the log of `lint`, was changed after it was recorded");
    assert_answer(trial.run().audit(&trial.folder), Err(&refusal));

    trial.folder.0.remove(&log);
    let refusal = format!("the log of `lint` is gone: {log} is missing");
    assert_answer(trial.run().audit(&trial.folder), Err(&refusal));
}
