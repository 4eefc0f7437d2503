//! How a node's state may change, and how a failed one is retried.

use super::check;

const PLAN: &str = "nodes = [
    {id = 'a', objective = 'Build', max_attempts = 2},
    {id = 'b', objective = 'Build', required = false},
]";

#[test]
fn only_a_pending_node_starts() {
    check(
        PLAN,
        &[
            ("start a", "a started by agent"),
            ("start a; show /nodes/a/state", "'running'"),
            (
                "start a; start a",
                "refused: `a` is running (agent was sent to it); only a pending node can start",
            ),
            (
                "set a blocked; start a",
                "refused: `a` is blocked; only a pending node can start",
            ),
            ("set a blocked; set a pending; start a", "a started by agent"),
            ("done a; start a", "refused: `a` is passed, and that is final"),
            ("start c", "refused: the ledger has no node `c`; it has a, b"),
        ],
    );
}

#[test]
fn a_state_must_fit_the_dispatch() {
    check(
        PLAN,
        &[
            (
                "set a running",
                "refused: state cannot be running until `a` is dispatched",
            ),
            (
                "start a; set a pending",
                "refused: state cannot be pending: `a` was dispatched",
            ),
            ("start a; set a blocked; set a running", "a running"),
            ("start a; set a awaiting_verification", "a awaiting verification"),
        ],
    );
}

#[test]
fn an_ended_node_keeps_its_state() {
    check(
        PLAN,
        &[
            (
                "done a; set a failed",
                "refused: `a` is passed, and that state is final; further work needs a new node",
            ),
            (
                "fail a; pass a",
                "refused: `a` is failed, and that state is final; further work needs a new node",
            ),
            (
                "set a cancelled; set a pending",
                "refused: `a` is cancelled, and that state is final; further work needs a new node",
            ),
            (
                "fail a; set a failed {'reason': 'More is known'}; show /nodes/a/reason",
                "'More is known'",
            ),
        ],
    );
}

#[test]
fn costs_are_kept_until_they_are_replaced() {
    check(
        PLAN,
        &[
            ("set a blocked {'tokens': 5}; set a pending; show /nodes/a/tokens", "5"),
            (
                "set a blocked {'tokens': 5}; set a pending {'tokens': null}; show /nodes/a/tokens",
                "null",
            ),
            ("start a; done a; show /nodes/a/duration_ms", "1000"),
            // The time of its start is lost with an update.
            ("start a; set a running; done a; show /nodes/a/duration_ms", "null"),
            (
                "set a blocked {'tokens': 9007199254740991}; set b blocked {'tokens': 1}",
                "refused: tokens would take the ledger's total past 9007199254740991",
            ),
            (
                "set a blocked {'tokens': {'input_tokens': 1, 'output_tokens': 2, 'total_tokens': 4}}",
                "refused: tokens must have input_tokens + output_tokens, 3, as total_tokens",
            ),
        ],
    );
}

#[test]
fn a_dispatch_record_must_agree_with_itself() {
    check(
        PLAN,
        &[
            ("dispatch a", "a started by agent"),
            (
                "dispatch a {'attempt': 4}",
                "refused: attempt is 4, but max_attempts is 3",
            ),
            (
                "dispatch a {'attempt': 2}",
                "refused: adjustment_action must be initial in attempt 1, and in no other",
            ),
            (
                "dispatch a {'previous_attempt_id': 'x'}",
                "refused: previous_attempt_id must be null in attempt 1, and in no other",
            ),
            (
                "dispatch a {'failure_kind': 'context_gap'}",
                "refused: failure_kind must be null in attempt 1, and in no other",
            ),
            (
                "dispatch a {'orchestration_mode': 'full'}",
                "refused: capability_fingerprint can be null only if orchestration_mode is lightweight",
            ),
            (
                "dispatch a {'model_resolution_state': 'user-explicit-unverifiable'}",
                "refused: configuration_state must be user-explicit with that model_resolution_state",
            ),
            (
                "dispatch a {'model_resolution_state': 'host-default-unexposed'}",
                "refused: model, configuration_state and dispatch_provenance must be host-default with that \
                 model_resolution_state",
            ),
        ],
    );
}

#[test]
fn a_second_attempt_must_answer_a_recorded_failure() {
    check(
        PLAN,
        &[
            ("dispatch a; fail a; redispatch b", "b started by agent"),
            (
                "dispatch a; dispatch b",
                "refused: attempt_id `first` is that of `a`; choose a new one",
            ),
            (
                "dispatch a; done a; redispatch b",
                "refused: previous_attempt_id is that of `a`, which is passed; only a failed node is retried",
            ),
            (
                "dispatch a; fail a; redispatch b {'previous_attempt_id': 'x'}",
                "refused: previous_attempt_id `x` is the attempt_id of no dispatch",
            ),
            (
                "dispatch a; fail a; redispatch b {'attempt': 3}",
                "refused: attempt must be 2, one more than that of `a`",
            ),
            (
                "dispatch a; fail a; attach b report; redispatch b",
                "refused: failure_ref must be the digest of a report or evidence attachment of `a`",
            ),
        ],
    );
}

#[test]
fn a_failed_node_is_retried_until_its_attempts_run_out() {
    check(
        PLAN,
        &[
            ("fail a", "a started by controller, report attached to a, a failed"),
            ("fail a; retry a", "a.2 added"),
            ("fail a; add {'node_id': 'a.2'}; retry a", "a.2_ added"),
            ("start a; set a failed; retry a", "report attached to a, a.2 added"),
            (
                "fail a; retry a; done a.2",
                "report attached to a.2, a.2 started by controller, a.2 passed",
            ),
            (
                "start a; retry a",
                "refused: `a` is running; only a failed node is retried",
            ),
            (
                "set a failed; retry a",
                "refused: `a` was never started, so it has no attempt to retry",
            ),
            ("fail a; retry a; retry a", "refused: `a` was retried already, as `a.2`"),
            (
                "fail a; retry a; start a",
                "refused: `a` is failed, and that is final; its retry is `a.2`",
            ),
            (
                "fail a; retry a; fail a.2; retry a.2",
                "refused: `a.2` was attempt 2 of max_attempts 2; a person must decide what follows",
            ),
        ],
    );
}

#[test]
fn adopted_work_passes_the_same_gates() {
    check(
        PLAN,
        &[
            (
                "adopt {'id': 'a', 'dispatch': {'worker_id': 'w'}, 'outputs': ['Done'], 'state': 'passed'}",
                "a started by w, report attached to a, a passed",
            ),
            (
                "adopt {'id': 'a', 'state': 'passed'}",
                "refused: node `a`: `a` needs a report, artifact, loop or evidence to pass",
            ),
            (
                "adopt {'id': 'a', 'outputs': [' ']}",
                "refused: node `a`: outputs has an empty report",
            ),
            (
                "adopt {'id': 'a', 'state': 'failed'}",
                "a started by controller, a failed",
            ),
            (
                "adopt {'id': 'c'}",
                "refused: node `c`: it is new, so it needs an objective",
            ),
            (
                "adopt {'id': 'c', 'objective': 'Look', 'verification': 'controller_recheck', 'outputs': ['Done'], \
                 'state': 'passed'}",
                "c added, report attached to c, c awaiting verification",
            ),
        ],
    );
}

#[test]
fn an_ended_ledger_takes_no_write() {
    check(
        PLAN,
        &[
            ("done a; close", "closed"),
            ("done b; close", "refused: these required nodes have not passed: a"),
            (
                "done a; close; start b",
                "refused: this ledger is closed; new work needs a new one",
            ),
            (
                "abandon; abandon",
                "refused: this ledger is abandoned; new work needs a new one",
            ),
            ("alter contract.json; abandon", "abandoned"),
        ],
    );
    check(
        "nodes = [{id = 'a', objective = 'Build', required = false}]",
        &[(
            "done a; close",
            "refused: the ledger has no required node, so nothing is complete",
        )],
    );
}
