use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::journal::Journal;
use crate::base::json::{self, json};
use crate::protocol::check::CheckResult;
use crate::protocol::contract::Contract;
use crate::protocol::profile::{self, Profile};

fn inputs(human_gate: &str) -> Inputs {
    let skill = Skill {
        name: "loop".into(),
        version: "1".into(),
        content_digest: Digest::PENDING,
    };
    let mut draft = crate::protocol::scaffold::contract(&"id".parse().unwrap(), "none", &skill);
    draft["acceptance"][0]["contract_item_id"] = json!("item");
    let profile = json!({
        "schema_version": 1, "profile_id": "p", "human_gate": human_gate,
        "l0_checks": [
            {"check_id": "unit", "argv": ["sh"], "cwd_rel": ".", "stage": "both", "timeout_ms": 1, "expected_exit_codes": [0]},
        ],
        "l1_review": [{"contract_item_id": "item", "lenses": []}],
        "protected_verifier_paths": [], "allowed_validation_changes": [],
        "runtime": {
            "env_allowlist": [], "executable_paths": {}, "cache_policy": "disabled", "network_policy": "denied",
            "max_log_bytes": 1,
        },
    });
    Inputs {
        contract: Contract::seal(draft).unwrap(),
        profile: Profile::stored(profile::SEAL.applied(profile)).unwrap(),
    }
}

/// An Evidence loop on its journal, which takes steps by their words.
struct Trial {
    inputs: Inputs,
    lines: Vec<u8>,
    journal: Journal<Loop>,
    report: Option<LoopReport>,
}

impl Trial {
    fn new([max, fuse]: [u64; 2], on_failure: OnFailure, human_gate: &str) -> Self {
        let (inputs, at) = (inputs(human_gate), Timestamp::from_millis(0));
        let [max_iterations, consecutive_identical_signature] = [max, fuse].map(|it| AtLeast::new(it).unwrap());
        let start = LoopStart {
            loop_id: "id".parse().unwrap(),
            goal_ref: None,
            skill: Skill {
                name: "loop".into(),
                version: "1".into(),
                content_digest: Digest::PENDING,
            },
            provider: VerdictProvider::VerifyAgentOutput,
            limits: LoopLimits {
                max_iterations,
                consecutive_identical_signature,
            },
            on_failure,
            workdir: None,
            network: NetworkAssurance::NotRequired,
            executables: Identities::new(),
            argument_files: Identities::new(),
        };
        let lines = Journal::begin(&Loop::begin(&inputs, start, at).unwrap(), at);
        Self {
            inputs,
            journal: Journal::read(&lines).unwrap(),
            lines,
            report: None,
        }
    }

    /// A word that names no other step is a failure, with that word for its signature.
    fn take(&mut self, word: &str) -> Result<(), Invalid> {
        let (state, id) = (&self.journal.state, "id".parse::<Id>()?);
        let new_run: crate::base::field::Text = format!("run-{}", state.revision).parse()?;
        let open_run = state
            .current_iteration
            .as_ref()
            .and_then(|open| open.verification_run_id.clone());
        let judge = |outcome| {
            LoopStep::Judge(IterationVerdict::new(
                outcome,
                Some(Digest::of_bytes(word.as_bytes())),
                Digest::PENDING,
            ))
        };
        let artifact = json!({
            "schema_version": 1, "provider": "caller-supplied", "repository_id": "r", "object_format": "sha1",
            "base_sha": "a".repeat(40), "artifact_sha": "b".repeat(40),
        });
        let step = match word {
            "open" => {
                let (artifact, run_id) = (json::decode(&artifact)?, Some(new_run));
                LoopStep::Open {
                    artifact,
                    run_id,
                    nonce: id.clone(),
                    repository_identity: None,
                }
            }
            "abort" => {
                let (code, diagnostics_ref) = (new_run.clone(), new_run.clone());
                LoopStep::AbortVerification(VerificationAbort {
                    run_id: open_run.unwrap_or(new_run),
                    code,
                    diagnostics_ref,
                })
            }
            "resume" => LoopStep::Resume(new_run),
            "next" => LoopStep::Next,
            "stop" => LoopStep::Stop(String::new()),
            "approve" => LoopStep::Decide(HumanDecision::Approved),
            "reject" => LoopStep::Decide(HumanDecision::Rejected),
            "pass" => judge(Outcome::Pass),
            "unsafe" => judge(Outcome::BlockedSafety),
            "unsure" => judge(Outcome::Undecidable),
            _ => judge(Outcome::Fail),
        };
        let at = Timestamp::from_millis(1);
        let (update, report) = state.advance(step, &self.inputs.contract, id, at)?;
        self.report = report.or(self.report.take());
        self.lines.extend(self.journal.record(&update, at)?);
        Ok(())
    }

    fn after(mut self, words: &str) -> Self {
        words.split(' ').for_each(|word| self.take(word).unwrap());
        self
    }

    fn ending(&self) -> Value {
        json::to_value(&self.journal.state.terminal)["kind"].clone()
    }
}

#[test]
fn the_first_limit_that_is_reached_names_the_ending() {
    for (limits, on_failure, words, ending) in [
        ([3, 2], OnFailure::Retry, "open a open b", json!(null)),
        (
            [3, 2],
            OnFailure::Retry,
            "open a open b open a",
            json!("max_iterations"),
        ),
        (
            [9, 2],
            OnFailure::Retry,
            "open a open b open a open a",
            json!("identical_failure_fuse"),
        ),
        (
            [9, 2],
            OnFailure::Retry,
            "open a open abort resume a",
            json!("identical_failure_fuse"),
        ),
        ([1, 1], OnFailure::Stop, "open a", json!("max_iterations")),
        ([2, 1], OnFailure::Stop, "open a", json!("identical_failure_fuse")),
        ([2, 2], OnFailure::Stop, "open a", json!("policy_stop")),
        ([1, 1], OnFailure::Stop, "open abort resume pass", json!("completed")),
        ([9, 9], OnFailure::Retry, "open unsafe", json!("blocked_safety")),
    ] {
        assert_eq!(
            Trial::new(limits, on_failure, "none").after(words).ending(),
            ending,
            "{words}"
        );
    }
}

#[test]
fn the_report_tells_the_whole_story() {
    let trial = Trial::new([9, 2], OnFailure::Rollback, "none").after("open a open abort resume b open b");
    let report = trial.report.unwrap();
    assert_eq!(
        report.failure_signatures,
        [Digest::of_bytes(b"a"), Digest::of_bytes(b"b")]
    );
    assert_eq!(
        report
            .strategy_changes
            .iter()
            .map(|change| change.iteration)
            .collect::<Vec<_>>(),
        [1, 2]
    );
    assert_eq!((report.iterations, report.verification_aborts.len()), (3, 1));
}

#[test]
fn a_signature_is_of_what_failed_and_nothing_else() {
    let inputs = inputs("none");
    let result = |exit_code, log| CheckResult::new(inputs.profile.l0_checks.head(), exit_code, Digest::of_bytes(log));
    let signature = failure_signature(&[result(Some(1), b"one"), result(None, b"two")], []).unwrap();
    assert_eq!(signature, Digest::of_bytes(br#"[{"check_id":"unit","kind":"l0"}]"#));
    assert_eq!(failure_signature(&[result(Some(0), b"")], []), None);
}

const WORDS: &[&str] = &[
    "open", "open", "open", "a", "a", "b", "pass", "unsafe", "unsure", "abort", "resume", "next", "stop", "approve",
    "reject",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() })]

    #[test]
    fn no_order_of_steps_completes_without_a_pass_or_outruns_the_limit(
        words in prop::collection::vec(prop::sample::select(WORDS), 0..30),
        is_gated: bool,
    ) {
        let mut trial = Trial::new([3, 2], OnFailure::Retry, if is_gated { "release" } else { "none" });
        let taken: Vec<_> = words.into_iter().filter(|word| trial.take(word).is_ok()).collect();
        let state = &trial.journal.state;
        let finish: &[&str] = if is_gated { &["pass", "approve"] } else { &["pass"] };
        prop_assert_eq!(state.state == LoopState::Completed, taken.ends_with(finish));
        prop_assert!(state.iterations.len() <= 3);
        prop_assert_eq!(state.terminal.is_some(), state.convergence_report_ref.is_some());
        prop_assert!(!Journal::<Loop>::read(&trial.lines).unwrap().needs_recovery(json::pretty(state).as_bytes()));
    }
}
