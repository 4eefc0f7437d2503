//! What an audit finds in a ledger that was damaged, or that another program wrote.

use super::check;

const PLAN: &str = "nodes = [
    {id = 'a', objective = 'Build'},
    {id = 'b', objective = 'Build', verification = 'independent_evidence', after = ['a']},
]";

#[test]
fn honest_work_has_no_finding() {
    check(
        PLAN,
        &[
            ("audit", ""),
            (
                "fail a; retry a; done a.2; artifact b 1; evidence b 1; done b; reflect; close; audit",
                "",
            ),
        ],
    );
}

#[test]
fn an_altered_file_is_named() {
    check(
        PLAN,
        &[
            ("alter contract.json; audit", "contract_invalid"),
            ("done a; alter report; audit", "attachment_invalid:id1"),
            ("reflect; alter reflection; audit", "reflection_invalid:id1"),
            (
                "done a; artifact b 1; evidence b 1; done b; alter evidence; audit",
                "verification_gate_invalid:b, attachment_invalid:id3",
            ),
        ],
    );
}

#[test]
fn a_pass_with_no_proof_is_named() {
    check(
        PLAN,
        &[
            (
                "forge /nodes/a {'state': 'passed'}; audit",
                "verification_gate_invalid:a",
            ),
            (
                "artifact b 1; evidence b 1; forge /nodes/b {'state': 'passed'}; audit",
                "verification_gate_invalid:b",
            ),
            (
                "done a; forge /nodes/a {'verification_assurance': 'independent_evidence'}; audit",
                "verification_assurance_mismatch:a",
            ),
        ],
    );
}

#[test]
fn a_value_that_breaks_the_rules_is_read_and_named() {
    check(
        PLAN,
        &[
            ("forge /nodes/a {'state': 'running'}; audit", "missing_dispatch:a"),
            ("forge /nodes/a {'dispatch': {}}; audit", "dispatch_invalid:a"),
            (
                "start a; forge /nodes/a/dispatch {'attempt': 9}; audit",
                "dispatch_invalid:a",
            ),
            (
                "forge /nodes/a {'verification': 1}; audit",
                "verification_policy_invalid:a",
            ),
            (
                "forge /nodes/a/verification {'requirement': 'not_applicable'}; audit",
                "verification_policy_invalid:a",
            ),
            (
                "forge /nodes/a {'tokens': -1, 'duration_ms': 'long'}; audit",
                "tokens_invalid:a, duration_invalid:a",
            ),
            (
                "edge a b; forge /edges/1 {'from': 'b', 'to': 'a'}; audit",
                "graph_cycle",
            ),
        ],
    );
}
