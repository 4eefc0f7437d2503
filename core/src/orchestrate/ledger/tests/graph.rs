//! Which nodes may be added, who waits for whom, and what is to be done next.

use super::check;

const CHAIN: &str = "nodes = [
    {id = 'a', objective = 'First'},
    {id = 'b', objective = 'Second', after = ['a']},
    {id = 'c', objective = 'Third', after = ['b']},
]";

#[test]
fn an_edge_joins_two_nodes_and_closes_no_cycle() {
    check(
        CHAIN,
        &[
            ("edge a c", "c waits for a"),
            ("edge a b; show /nodes/b/dependencies", "['a']"),
            (
                "edge a a",
                "refused: from and to are both `a`, but a node cannot wait for itself",
            ),
            (
                "edge b a",
                "refused: `a` cannot wait for `b`, which waits for it: that is a cycle",
            ),
            (
                "edge c a",
                "refused: `a` cannot wait for `c`, which waits for it: that is a cycle",
            ),
            ("edge x a", "refused: from: the ledger has no node `x`; it has a, b, c"),
            ("edge a x", "refused: to: the ledger has no node `x`; it has a, b, c"),
            (
                "done a; add; edge new a",
                "refused: to: `a` has passed, so it cannot wait for `new`, which has not",
            ),
            ("done a; add; done new; edge new a", "a waits for new"),
        ],
    );
}

#[test]
fn a_node_neither_starts_nor_passes_before_its_dependencies() {
    check(
        CHAIN,
        &[
            ("start b", "refused: `b` waits for dependencies that have not passed: a"),
            (
                "attach b report; pass b",
                "refused: `b` waits for dependencies that have not passed: a",
            ),
            (
                "fail a; start b",
                "refused: `b` waits for dependencies that have not passed: a",
            ),
            (
                "set a cancelled; done b",
                "refused: `b` waits for dependencies that have not passed: a",
            ),
            ("done a; start b", "b started by agent"),
        ],
    );
}

#[test]
fn a_retry_takes_the_place_of_its_failure() {
    check(
        CHAIN,
        &[
            ("done a; fail b; retry b", "b.2 added, b.2 waits for a, c waits for b.2"),
            (
                "fail a; retry a; start b",
                "refused: `b` waits for dependencies that have not passed: a, a.2",
            ),
            ("fail a; retry a; done a.2; start b", "b started by agent"),
            (
                "fail a; retry a; fail a.2; retry a.2; done a.3; next",
                "start b, c waits for b",
            ),
            (
                "fail a; retry a; done a.2; done b; done c; summary /completion_ready",
                "true",
            ),
        ],
    );
}

#[test]
fn a_retry_on_other_proof_makes_nothing_good() {
    check(
        "nodes = [{id = 'a', objective = 'First', verification = 'controller_recheck'}, {id = 'b', objective \
                 = 'Second', after = ['a']}]",
        &[
            (
                "dispatch a; fail a; add; redispatch new; done new; next",
                "new passed on less, b waits for a",
            ),
            (
                "dispatch a; fail a; add {'requirement': 'controller_recheck'}; redispatch new; done new; recheck \
                 new; next",
                "start b",
            ),
        ],
    );
}

#[test]
fn each_task_has_one_next_step() {
    check(
        CHAIN,
        &[
            ("next", "start a, b waits for a, c waits for b"),
            ("done a; start b; next", "deliver b, c waits for b"),
            ("done a; done b; fail c; next", "retry c"),
            ("done a; done b; fail c; retry c; next", "start c.2"),
            ("done a; done b; set c failed; next", "escalate c"),
            ("done a; done b; set c cancelled; next", "escalate c"),
            ("done a; done b; set c awaiting_verification; next", "deliver c"),
            ("done a; done b; done c; next", ""),
            ("abandon; next", ""),
        ],
    );
    check(
        "nodes = [{id = 'a', objective = 'Build', verification = 'controller_recheck'}]",
        &[("done a; next", "recheck a")],
    );
    check(
        "nodes = [{id = 'a', objective = 'Build', verification = 'independent_evidence'}]",
        &[("done a; next", "verify a")],
    );
}

#[test]
fn a_new_node_stays_within_the_contract() {
    check(
        CHAIN,
        &[
            (
                "add; show /nodes/new/role required permissions",
                "'worker', true, {'mode':'read_only','writable_paths':[]}",
            ),
            ("add {'node_id': 'a'}", "refused: node_id `a` is taken; choose another"),
            (
                "add {'permissions': {'mode': 'write', 'writable_paths': ['src/api']}}",
                "new added",
            ),
            (
                "add {'permissions': {'mode': 'write', 'writable_paths': ['src2']}}",
                "refused: permissions.writable_paths has `src2`, which is outside the contract's: src",
            ),
            (
                "add {'permissions': {'mode': 'write', 'writable_paths': ['src/../x']}}",
                "refused: permissions.writable_paths must be relative and have no `..`, unlike `src/../x`",
            ),
        ],
    );
    check(
        "nodes = [{id = 'a', objective = 'Look', role = 'scout'}]",
        &[(
            "add {'permissions': {'mode': 'write', 'writable_paths': ['src']}}",
            "refused: permissions.mode cannot be write: the contract is read_only",
        )],
    );
}

#[test]
fn a_new_node_is_promised_only_proof_that_fits_it() {
    check(
        CHAIN,
        &[
            (
                "add {'provider': 'verify-agent-output'}",
                "refused: verification.provider must be none for worker_self_check",
            ),
            (
                "add {'requirement': 'not_applicable', 'artifact_scope': 'not_applicable', 'role': 'critic'}",
                "new added",
            ),
            (
                "add {'requirement': 'not_applicable', 'role': 'critic'}",
                "refused: verification.artifact_scope must be not_applicable for not_applicable",
            ),
            (
                "add {'requirement': 'not_applicable', 'artifact_scope': 'not_applicable'}",
                "refused: verification.requirement can be not_applicable only for a critic or a scout, not a worker",
            ),
            (
                "add {'requirement': 'independent_evidence', 'provider': 'verify-agent-output'}",
                "refused: verification.requirement can be independent_evidence only if the contract has \
                 verify-agent-output as extensions.verification.provider and in its skill_set",
            ),
        ],
    );
}
