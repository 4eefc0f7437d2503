//! The proof on which a node may pass.

use super::check;

const PLAN: &str = "nodes = [
    {id = 'scout', objective = 'Look', role = 'scout'},
    {id = 'self', objective = 'Build', verification = 'worker_self_check'},
    {id = 'checked', objective = 'Build', verification = 'controller_recheck'},
    {id = 'a', objective = 'Build', verification = 'independent_evidence'},
    {id = 'b', objective = 'Build', verification = 'independent_evidence', items = ['two']},
]";

#[test]
fn a_node_with_nothing_to_verify_needs_a_report() {
    check(
        PLAN,
        &[
            ("attach scout report; pass scout", "scout passed"),
            (
                "attach scout report; pass scout; show /nodes/scout/verification_assurance",
                "'not_applicable'",
            ),
            ("pass scout", "refused: `scout` needs a report attached to pass"),
            (
                "attach scout loop; pass scout",
                "refused: `scout` needs a report attached to pass",
            ),
        ],
    );
}

#[test]
fn a_self_check_needs_any_output() {
    check(
        PLAN,
        &[
            ("attach self report; pass self", "self passed"),
            ("attach self loop; pass self", "self passed"),
            ("artifact self 1; pass self on artifact", "self passed"),
            (
                "pass self",
                "refused: `self` needs a report, artifact, loop or evidence to pass",
            ),
            (
                "attach self worktree; pass self",
                "refused: `self` needs a report, artifact, loop or evidence to pass",
            ),
            (
                "attach self report; attach scout loop {'other': 1}; pass self on loop",
                "refused: verification_ref must be left out, or be the digest of an attachment of `self`",
            ),
        ],
    );
}

#[test]
fn a_recheck_needs_a_record_of_exactly_the_present_outputs() {
    check(
        PLAN,
        &[
            (
                "attach checked report; recheck-record checked; pass checked on report",
                "checked passed",
            ),
            (
                "done checked",
                "report attached to checked, checked awaiting verification",
            ),
            (
                "done checked; recheck checked",
                "report attached to checked, checked passed",
            ),
            (
                "done checked; recheck checked; show /nodes/checked/verification_assurance",
                "'controller_recheck'",
            ),
            ("recheck checked", "refused: `checked` has no output to recheck yet"),
            (
                "attach checked report; recheck-record checked; pass checked",
                "refused: `checked` needs controller_recheck: verification_ref must be the digest of a Controller \
                 Recheck Record attached to it",
            ),
            (
                "attach checked report; pass checked on report",
                "refused: the recheck record: it lacks the key `schema_version`",
            ),
            (
                "attach checked report; recheck-record checked; attach checked loop {'later': 1}; pass checked on \
                 report",
                "refused: the recheck record's stable_output_digests must name each present output of `checked` \
                 once: {sha256:DIGEST, sha256:DIGEST}",
            ),
        ],
    );
}

#[test]
fn independent_evidence_must_be_attached_and_cited() {
    check(
        PLAN,
        &[
            ("artifact a 1; evidence a 1; pass a on evidence", "a passed"),
            (
                "artifact a 1; evidence a 1; done a; show /nodes/a/state verification_assurance",
                "'passed', 'independent_evidence'",
            ),
            (
                "project a one; artifact a 1; projected-evidence a 1; pass a on evidence",
                "a passed",
            ),
            ("done a", "report attached to a, a awaiting verification"),
            (
                "done a; recheck a",
                "refused: `a` needs independent_evidence, for which a recheck is no substitute; use `verify run`",
            ),
            (
                "artifact a 1; evidence a 1; pass a",
                "refused: `a` needs independent_evidence: verification_ref must be the digest of Evidence attached \
                 to it",
            ),
            (
                "artifact a 1; pass a on artifact",
                "refused: `a` needs independent_evidence: verification_ref must be the digest of Evidence attached \
                 to it",
            ),
            (
                "artifact a 1; artifact b 1; evidence b 1; pass a on evidence",
                "refused: `a` needs independent_evidence: verification_ref must be the digest of Evidence attached \
                 to it",
            ),
        ],
    );
}

#[test]
fn evidence_must_show_a_pass_that_needs_no_person() {
    check(
        PLAN,
        &[
            (
                "artifact a 1; evidence a 1 {'terminal_outcome': 'fail'}; pass a on evidence",
                "refused: that Evidence's terminal_outcome is fail, not pass",
            ),
            (
                "artifact a 1; evidence a 1 {'terminal_outcome': 'undecidable'}; done a",
                "report attached to a, a awaiting verification",
            ),
            (
                "artifact a 1; evidence a 1 {'final_l0': {'passed': false}}; pass a on evidence",
                "refused: that Evidence says `pass`, but does not show it (terminal_outcome is not what its stages \
                 give: fail); verify the commit again",
            ),
            (
                "artifact a 1; evidence a 1 {'l1_review': {'status': 'not_run'}}; pass a on evidence",
                "refused: that Evidence says `pass`, but does not show it (terminal_outcome is not what its stages \
                 give: the checks or the review did not run); verify the commit again",
            ),
            (
                "artifact a 1; evidence a 1 {'human_gate_required': true}; pass a on evidence",
                "refused: that Evidence has human_gate_required: a person must decide",
            ),
        ],
    );
}

#[test]
fn a_safety_stop_holds_for_its_commit_on_every_node() {
    check(
        PLAN,
        &[
            (
                "artifact b 1; evidence b 1 {'terminal_outcome': 'blocked_safety'}; artifact a 1; evidence a 1; pass \
                 a on evidence",
                "refused: Evidence of `b` stops commit 111111111111 for safety; no pass offsets that",
            ),
            (
                "artifact b 2; evidence b 2 {'terminal_outcome': 'blocked_safety'}; artifact a 1; evidence a 1; pass \
                 a on evidence",
                "a passed",
            ),
            // Evidence that cannot be read might hold such a stop.
            (
                "artifact b 2; evidence b 2; alter evidence; artifact a 1; evidence a 1; pass a on evidence",
                "refused: attachments/DIGEST.json was changed after it was attached to `b`; restore it",
            ),
        ],
    );
}

#[test]
fn no_node_passes_with_an_altered_attachment() {
    check(
        PLAN,
        &[
            (
                "attach self report; alter report; pass self",
                "refused: attachments/DIGEST.json was changed after it was attached to `self`; restore it",
            ),
            (
                "artifact a 1; evidence a 1; alter artifact; pass a on evidence",
                "refused: attachments/DIGEST.json was changed after it was attached to `a`; restore it",
            ),
        ],
    );
}

#[test]
fn a_verification_is_held_to_the_items_of_its_node() {
    check(
        PLAN,
        &[
            ("held-to a", "one, two"),
            ("held-to b", "two"),
            ("project a one; held-to a", "one"),
            ("fail b; retry b; held-to b.2", "two"),
            (
                "held-to self",
                "refused: `self` was not promised independent_evidence; finish it with `ledger done` or `ledger \
                 recheck`",
            ),
            (
                "edge self a; held-to a",
                "refused: `a` waits for dependencies that have not passed: self",
            ),
        ],
    );
}

#[test]
fn a_run_passes_or_fails_its_node() {
    check(
        PLAN,
        &[
            ("record a 1", "artifact attached to a, evidence attached to a, a passed"),
            (
                "record b 1",
                "contract attached to b, artifact attached to b, evidence attached to b, b passed",
            ),
            ("artifact a 1; record a 1", "evidence attached to a, a passed"),
            (
                "record a 1 {'exit_code': 1}; show /nodes/a/state reason",
                "'failed', 'independent verification ended in fail (unit)'",
            ),
            (
                "artifact a 2; record a 1",
                "refused: `a` has its artifact already; another commit needs a retry on a new node",
            ),
            (
                "record a 1 {'reviewed': ['one']}",
                "refused: the profile's l1_review leaves out `two`, which `a` answers for",
            ),
            (
                "record a 1 {'human_gate': 'release'}",
                "refused: the profile has a human_gate, and such Evidence passes no node; give that decision a node \
                 of its own",
            ),
            // A commit that failed gets no second review to pass on.
            (
                "record a 1 {'exit_code': 1}; retry a; record a.2 1",
                "refused: the review budget says DUPLICATE_REVIEW_LENS \
                 (reuse_existing_review_or_choose_decision_changing_lens). Commit 111111111111 has had 1 of 1 \
                 reviews, and each may take 200000 input tokens",
            ),
            (
                "record a 1 {'exit_code': 1}; retry a; record a.2 2; show /nodes/a.2/state",
                "'passed'",
            ),
        ],
    );
}

#[test]
fn a_commit_is_reviewed_once() {
    check(
        PLAN,
        &[
            ("may-review a 1", "yes"),
            ("artifact b 1; evidence b 1; may-review a 2", "yes"),
            (
                "artifact b 1; evidence b 1 {'l1_review': {'status': 'not_run'}}; may-review a 1",
                "yes",
            ),
            (
                "artifact b 1; evidence b 1; may-review a 1",
                "refused: the review budget says DUPLICATE_REVIEW_LENS \
                 (reuse_existing_review_or_choose_decision_changing_lens). Commit 111111111111 has had 1 of 1 \
                 reviews, and each may take 200000 input tokens",
            ),
            (
                "may-review a 1 {'tokens': 200001}",
                "refused: the review budget says REVIEW_INPUT_BUDGET_EXCEEDED (project_contract_or_reduce_scope). \
                 Commit 111111111111 has had 0 of 1 reviews, and each may take 200000 input tokens; this one would \
                 take about 200001",
            ),
        ],
    );
}
