use Step::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::field::Text;
use crate::base::journal::Journal;
use crate::base::json::{self, json};
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::check::CheckResult;
use crate::protocol::profile::Stage;
use crate::protocol::review::IsolationAssurance;
use crate::protocol::samples::{self, assert_answer, finding};

/// What can happen to a loop that takes its verdicts from Evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Open,
    /// Opens an iteration whose base is this hex digit, repeated.
    OpenOn(char),
    Pass,
    /// A failure whose signature is the digest of this byte.
    Fail(u8),
    Unsafe,
    Unsure,
    AbortRun,
    Resume,
    Next,
    Stop,
    Approve,
    Reject,
}

const FAIL_A: Step = Fail(b'a');
const FAIL_B: Step = Fail(b'b');

/// A loop on its journal, which takes steps as a service does.
struct Trial {
    inputs: Inputs,
    lines: Vec<u8>,
    journal: Journal<Loop>,
    report: Option<LoopReport>,
}

fn limits(max_iterations: u64, identical_failures: u64) -> LoopLimits {
    LoopLimits {
        max_iterations: AtLeast::new(max_iterations).unwrap(),
        consecutive_identical_signature: AtLeast::new(identical_failures).unwrap(),
    }
}

impl Trial {
    fn new(limits: LoopLimits, on_failure: OnFailure, human_gate: &str) -> Self {
        let inputs = samples::inputs(json!({"/human_gate": human_gate}));
        let start = LoopStart {
            loop_id: "one".parse().unwrap(),
            goal_ref: None,
            skill: samples::skill(),
            provider: VerdictProvider::VerifyAgentOutput,
            limits,
            on_failure,
            workdir: None,
            network: NetworkAssurance::NotRequired,
            executables: Identities::new(),
            argument_files: Identities::new(),
        };
        let at = Timestamp::from_millis(0);
        let lines = Journal::begin(&Loop::begin(&inputs, start, at).unwrap(), at);
        Self {
            inputs,
            journal: Journal::read(&lines).unwrap(),
            lines,
            report: None,
        }
    }

    fn usual() -> Self {
        Self::new(LoopLimits::DEFAULT, OnFailure::Retry, "none")
    }

    fn state(&self) -> &Loop {
        &self.journal.state
    }

    fn after(mut self, steps: &[Step]) -> Self {
        for step in steps {
            self.take(*step).unwrap();
        }
        self
    }

    fn take(&mut self, step: Step) -> Result<(), Invalid> {
        let at = Timestamp::from_millis(1);
        let step = self.loop_step(step)?;
        let (update, report) = self
            .state()
            .advance(step, &self.inputs.contract, "report".parse()?, at)?;
        if report.is_some() {
            self.report = report;
        }
        self.lines.extend(self.journal.record(&update, at)?);
        Ok(())
    }

    fn loop_step(&self, step: Step) -> Result<LoopStep, Invalid> {
        let new_run: Text = format!("run-{}", self.state().revision).parse()?;
        let open_iteration = self.state().current_iteration.as_ref();
        let open_run = open_iteration.and_then(|open| open.verification_run_id.clone());
        let judge = |outcome, what_failed: u8| {
            let signature = Digest::of_bytes(&[what_failed]);
            LoopStep::Judge(IterationVerdict::new(outcome, Some(signature), Digest::PENDING))
        };
        Ok(match step {
            Open => self.loop_step(OpenOn('a'))?,
            OpenOn(base) => LoopStep::Open {
                artifact: Box::new(artifact_on(base)),
                run_id: Some(new_run),
                nonce: "nonce".parse()?,
                repository_identity: None,
            },
            Pass => judge(Outcome::Pass, 0),
            Fail(what_failed) => judge(Outcome::Fail, what_failed),
            Unsafe => judge(Outcome::BlockedSafety, 0),
            Unsure => judge(Outcome::Undecidable, 0),
            AbortRun => LoopStep::AbortVerification(VerificationAbort {
                run_id: open_run.unwrap_or(new_run),
                code: "stale_precondition".parse()?,
                diagnostics_ref: "see the run".parse()?,
            }),
            Resume => LoopStep::Resume(new_run),
            Next => LoopStep::Next,
            Stop => LoopStep::Stop(String::new()),
            Approve => LoopStep::Decide(HumanDecision::Approved),
            Reject => LoopStep::Decide(HumanDecision::Rejected),
        })
    }
}

fn artifact_on(base: char) -> ArtifactRef {
    samples::artifact(json!({"/base_sha": base.to_string().repeat(40)}))
}

/// Takes the steps, and expects the kind of the loop's ending, if it has one.
#[track_caller]
fn check(limits: LoopLimits, on_failure: OnFailure, steps: &[Step], expected: Option<&str>) {
    let trial = Trial::new(limits, on_failure, "none").after(steps);
    let ending = json::to_value(&trial.state().terminal);
    assert_eq!(ending["kind"].as_str(), expected);
}

#[test]
fn the_first_limit_that_is_reached_names_the_ending() {
    let retry = OnFailure::Retry;
    let stop = OnFailure::Stop;
    let too_many = Some("max_iterations");
    let fuse = Some("identical_failure_fuse");
    check(limits(3, 2), retry, &[Open, FAIL_A, Open, FAIL_B], None);
    check(
        limits(3, 2),
        retry,
        &[Open, FAIL_A, Open, FAIL_B, Open, FAIL_A],
        too_many,
    );
    check(
        limits(9, 2),
        retry,
        &[Open, FAIL_A, Open, FAIL_B, Open, FAIL_A, Open, FAIL_A],
        fuse,
    );
    check(
        limits(9, 2),
        retry,
        &[Open, FAIL_A, Open, AbortRun, Resume, FAIL_A],
        fuse,
    );
    check(limits(1, 1), stop, &[Open, FAIL_A], too_many);
    check(limits(2, 1), stop, &[Open, FAIL_A], fuse);
    check(limits(2, 2), stop, &[Open, FAIL_A], Some("policy_stop"));
    check(limits(1, 1), stop, &[Open, AbortRun, Resume, Pass], Some("completed"));
    check(limits(9, 9), retry, &[Open, Unsafe], Some("blocked_safety"));
    check(limits(9, 9), retry, &[Open, Unsure], Some("undecidable"));
}

#[test]
fn a_step_out_of_turn_is_refused() {
    for (steps, next, refusal) in [
        (&[][..], Pass, "loop one has no open iteration; record an Artifact"),
        (&[], Next, "no iteration has failed yet; record an Artifact"),
        (&[Open], Open, "iteration 1 has no verdict yet"),
        (&[Open], Approve, "loop one is active, not waiting_human"),
        (&[Open, Pass], Open, "loop one is completed, not active"),
        (&[Open, Pass], Stop, "loop one is completed already"),
        (
            &[Open, Stop],
            Resume,
            "loop one was not stopped by a verification abort, so it cannot resume",
        ),
    ] {
        assert_answer(Trial::usual().after(steps).take(next), Err(refusal));
    }
}

#[test]
fn the_report_tells_the_whole_story() {
    let steps = [Open, FAIL_A, Open, AbortRun, Resume, FAIL_B, Open, FAIL_B];
    let report = Trial::new(limits(9, 2), OnFailure::Rollback, "none")
        .after(&steps)
        .report
        .unwrap();
    let rolled_back: Vec<u64> = report.strategy_changes.iter().map(|change| change.iteration).collect();
    assert_eq!(
        report.failure_signatures,
        [Digest::of_bytes(b"a"), Digest::of_bytes(b"b")]
    );
    assert_eq!(rolled_back, [1, 2]);
    assert_eq!(report.iterations, 3);
    assert_eq!(report.verification_aborts.len(), 1);
}

#[test]
fn a_signature_is_of_what_failed_and_nothing_else() {
    let profile = samples::profile(json!({}));
    let result = |exit_code, log| CheckResult::new(profile.l0_checks.head(), exit_code, Digest::of_bytes(log));
    let signature = failure_signature(&[result(Some(1), b"one"), result(None, b"two")], []).unwrap();
    assert_eq!(signature, Digest::of_bytes(br#"[{"check_id":"lint","kind":"l0"}]"#));
    assert_eq!(failure_signature(&[result(Some(0), b"")], []), None);
}

/// Offers the sample Evidence, sealed after the changes, to `state`. Expects the verdict's outcome or a refusal.
#[track_caller]
fn check_evidence(state: &Loop, changes: Value, expected: Result<Outcome, &str>) {
    let inputs = samples::inputs(json!({}));
    assert_verdict(
        state.judge_evidence(samples::evidence_json(&inputs, changes), &inputs),
        expected,
    );
}

#[track_caller]
fn assert_verdict(judged: Result<BackedVerdict, Invalid>, expected: Result<Outcome, &str>) {
    match judged {
        Ok(BackedVerdict { verdict, .. }) => {
            assert_eq!(Ok(verdict.outcome), expected);
            assert_eq!(verdict.failure_signature.is_some(), verdict.outcome == Outcome::Fail);
        }
        Err(problem) => assert_eq!(Err(&*problem.to_string()), expected),
    }
}

#[test]
fn evidence_must_be_of_the_awaited_run_and_artifact_and_be_sound() {
    let trial = Trial::usual().after(&[Open]);
    let state = trial.state();
    let failed = samples::stage_result(&trial.inputs.profile, Stage::Final, 1);
    check_evidence(state, json!({}), Ok(Outcome::Pass));
    check_evidence(
        state,
        json!({"/stages/final_l0": failed, "/terminal_outcome": "fail"}),
        Ok(Outcome::Fail),
    );
    check_evidence(
        state,
        json!({"/stages/final_l0": failed}),
        Err("the Evidence: terminal_outcome is not what its stages give: fail"),
    );
    check_evidence(
        state,
        json!({"/run_id": "other"}),
        Err("the Evidence: run_id `other` is not the open iteration's"),
    );
    check_evidence(
        state,
        json!({"/artifact_ref/artifact_sha": "c".repeat(40)}),
        Err("the Evidence: artifact_ref is not the open iteration's"),
    );
}

#[test]
fn a_run_gives_its_verdict_only_once() {
    let mut state = Trial::usual().after(&[Open, FAIL_A, Open]).journal.state;
    state.current_iteration.as_mut().unwrap().verification_run_id = "run-0".parse().ok();
    check_evidence(
        &state,
        json!({}),
        Err("the Evidence: run `run-0` has given its verdict on an earlier iteration"),
    );
}

/// Offers the sample review, sealed after the changes, to an embedded loop whose checks ended with `exit_code`.
#[track_caller]
fn check_review(exit_code: Option<i64>, reviewer: &str, changes: Value, expected: Result<Outcome, &str>) {
    let Trial { inputs, journal, .. } = Trial::usual().after(&[Open]);
    let run_checks = |code| CheckedOnce::new(samples::stage_result(&inputs.profile, Stage::Smoke, code).checks);
    let mut state = journal.state;
    state.provider = VerdictProvider::Embedded;
    state.current_iteration.as_mut().unwrap().embedded_l0 = exit_code.map(run_checks);

    let review = samples::review_json(&inputs, changes);
    let reviewer = Reviewer {
        assurance: IsolationAssurance::UserRelayed,
        reviewer_run_id: reviewer.parse().unwrap(),
    };
    assert_verdict(
        state.judge_review(&review, reviewer, &inputs.contract, "record".parse().unwrap()),
        expected,
    );
}

#[test]
fn an_embedded_pass_needs_green_checks_and_a_clean_review_by_someone_else() {
    let dangerous = json!({"/verdict": "fail", "/findings": [finding("safety")]});
    check_review(Some(0), "reviewer", json!({}), Ok(Outcome::Pass));
    check_review(Some(1), "reviewer", json!({}), Ok(Outcome::Fail));
    check_review(Some(0), "reviewer", dangerous, Ok(Outcome::BlockedSafety));
    check_review(
        None,
        "reviewer",
        json!({}),
        Err("the checks of iteration 1 come before its review"),
    );
    check_review(
        Some(0),
        "one",
        json!({}),
        Err("reviewer-run-id must name the reviewer, not the loop"),
    );
    check_review(
        Some(0),
        "reviewer",
        json!({"/challenge_nonce": "earlier"}),
        Err("the review: challenge_nonce is not this run's; copy it unchanged from the review input"),
    );
}

#[test]
fn a_later_base_cannot_hide_a_change_to_a_protected_path() {
    for (steps, base, guarded) in [
        (&[][..], 'c', "c"),
        (&[OpenOn('c'), FAIL_A], 'c', "c"),
        (&[OpenOn('c'), FAIL_A], 'd', "dc"),
        (&[OpenOn('c'), FAIL_A, OpenOn('d'), FAIL_B], 'e', "ec"),
    ] {
        let bases = Trial::usual()
            .after(steps)
            .state()
            .guarded_bases(&artifact_on(base))
            .unwrap();
        let digits: String = bases.iter().filter_map(|base| base.chars().next()).collect();
        assert_eq!(digits, guarded, "{steps:?}");
    }
}

#[test]
fn an_argument_file_may_change_only_if_it_is_allowed_and_no_link_leads_to_it() {
    let profile = samples::profile(json!({"/allowed_validation_changes": ["tests/new/", "run.sh"]}));
    let workdir: AbsPath = "/repo".parse().unwrap();
    for (named, real, expected) in [
        ("run.sh", "run.sh", Some("run.sh")),
        ("tests/new/a.sh", "tests/new/a.sh", Some("tests/new/a.sh")),
        ("tests/old.sh", "tests/old.sh", None),
        ("run.sh", "/elsewhere/run.sh", None),
        ("run.sh", "tests/new/a.sh", None),
        ("/elsewhere/run.sh", "/elsewhere/run.sh", None),
    ] {
        let named = workdir.join(named);
        let real = workdir.join(real);
        assert_eq!(
            changeable_argument(&named, &real, &workdir, &profile),
            expected,
            "{named} -> {real}"
        );
    }
}

#[test]
fn evidence_counts_for_one_loop_and_not_for_a_later_one_of_the_same_id() {
    let trial = Trial::usual();
    let used_by = |loops: &str| format!("the Evidence of run `run-1` has been used by the loop {loops}");
    for (consumers, expected) in [
        (&["one@0"][..], Ok(())),
        (&["two@0"], Err(&*used_by("two@0"))),
        (&["one@5"], Err(&*used_by("one@5"))),
        (&["one@0", "two@0"], Err(&*used_by("one@0, two@0"))),
    ] {
        let consumers: Vec<String> = consumers.iter().map(ToString::to_string).collect();
        assert_answer(trial.state().expect_sole_consumer("run-1", &consumers), expected);
    }
}

#[test]
fn a_state_root_is_valid_only_where_it_got_its_identity() {
    let here: AbsPath = "/state".parse().unwrap();
    let copy: AbsPath = "/copy".parse().unwrap();
    let identity = json::to_value(&RootIdentity::new("root".parse().unwrap(), &here));
    assert_answer(RootIdentity::check(&identity, &here), Ok(()));
    assert_answer(
        RootIdentity::check(&identity, &copy),
        Err("it was copied or moved from /state"),
    );

    let edited = samples::changed(identity, json!({"/canonical_path": copy}));
    let refusal = "identity_digest does not match the content: it was changed after it was sealed";
    assert_answer(RootIdentity::check(&edited, &copy), Err(refusal));
}

/// Some steps are there several times, so that a random series gets further.
const STEPS: &[Step] = &[
    Open, Open, Open, FAIL_A, FAIL_A, FAIL_B, Pass, Unsafe, Unsure, AbortRun, Resume, Next, Stop, Approve, Reject,
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() })]

    #[test]
    fn no_order_of_steps_completes_without_a_pass_or_outruns_the_limit(
        steps in prop::collection::vec(prop::sample::select(STEPS), 0..30),
        is_gated: bool,
    ) {
        let human_gate = if is_gated { "release" } else { "none" };
        let finish: &[Step] = if is_gated { &[Pass, Approve] } else { &[Pass] };
        let mut trial = Trial::new(limits(3, 2), OnFailure::Retry, human_gate);
        let mut taken = Vec::new();
        for step in steps {
            if trial.take(step).is_ok() {
                taken.push(step);
            }
        }

        let state = trial.state();
        prop_assert_eq!(state.state == LoopState::Completed, taken.ends_with(finish));
        prop_assert!(state.iterations.len() <= 3);
        prop_assert_eq!(state.terminal.is_some(), state.convergence_report_ref.is_some());
        prop_assert!(!Journal::<Loop>::read(&trial.lines).unwrap().needs_recovery(json::pretty(state).as_bytes()));
    }
}
