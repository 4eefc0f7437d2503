//! What a node may be given.

use super::check;

const PLAN: &str = "nodes = [
    {id = 'self', objective = 'Build'},
    {id = 'a', objective = 'Build', verification = 'independent_evidence'},
]";

#[test]
fn an_attachment_is_stored_under_its_digest() {
    check(
        PLAN,
        &[
            (
                "attach self report; show /attachments/0/type ref",
                "'report', 'attachments/DIGEST.json'",
            ),
            ("attach self report; show /nodes/self/stable_outputs/0/type", "'report'"),
            ("attach self worktree; show /nodes/self/stable_outputs", "[]"),
            (
                "artifact a 1; evidence a 1; show /nodes/a/evidence/0/type",
                "'evidence'",
            ),
            (
                "attach self report null",
                "refused: an attachment can be any JSON but null",
            ),
        ],
    );
}

#[test]
fn an_ended_node_takes_only_the_missing_report_of_its_failure() {
    check(
        PLAN,
        &[
            (
                "done self; attach self report",
                "refused: `self` is passed, and takes no more attachments",
            ),
            (
                "start self; set self failed; attach self report",
                "report attached to self",
            ),
            (
                "start self; set self failed; attach self loop",
                "refused: `self` is failed, and takes no more attachments",
            ),
            (
                "fail self; attach self report",
                "refused: `self` is failed, and takes no more attachments",
            ),
            (
                "set self failed; attach self report",
                "refused: `self` is failed, and takes no more attachments",
            ),
        ],
    );
}

#[test]
fn an_artifact_must_be_a_sound_reference() {
    check(
        PLAN,
        &[
            ("artifact self 1; artifact self 2", "artifact attached to self"),
            (
                "artifact a 1; artifact a 2",
                "refused: `a` has its artifact already; another commit needs a retry on a new node",
            ),
            (
                "artifact a 1 {'object_format': 'sha256'}",
                "refused: the Artifact Ref: base_sha must have the 64 hex digits of sha256",
            ),
            (
                "artifact a 1 {'target_sha': 'main'}",
                "refused: the Artifact Ref: target_sha must have the 40 hex digits of sha1",
            ),
            (
                "artifact a 1 {'ordered_input_shas': ['main']}",
                "refused: the Artifact Ref: ordered_input_shas must have the 40 hex digits of sha1",
            ),
        ],
    );
}

#[test]
fn evidence_must_be_about_the_contract_and_an_artifact_of_its_node() {
    check(
        PLAN,
        &[
            ("artifact a 1; evidence a 1", "evidence attached to a"),
            (
                "artifact a 1; evidence a 2",
                "refused: the Evidence's artifact_ref (commit 222222222222) is no artifact of `a`; attach that very \
                 one first",
            ),
            (
                "artifact a 1 {'branch_hint': 'x'}; evidence a 1",
                "refused: the Evidence's artifact_ref (commit 111111111111) is no artifact of `a`; attach that very \
                 one first",
            ),
            (
                "project a one; artifact self 1; projected-evidence self 1",
                "refused: the Evidence's contract_digest is neither the ledger's nor that of a projection attached \
                 to `self`",
            ),
            (
                "artifact a 1; evidence a 1 {'smoke_l0': true}",
                "refused: the Evidence's stages.smoke_l0 must be an object or a list",
            ),
            (
                "artifact a 1; unsealed-evidence a 1 {'run_id': 'other'}",
                "refused: the Evidence: evidence_digest does not match the content: it was changed after it was sealed",
            ),
        ],
    );
}

#[test]
fn a_node_that_needs_evidence_takes_one_projected_contract() {
    check(
        PLAN,
        &[
            ("project a one", "contract attached to a"),
            (
                "project a one; project a two",
                "refused: `a` has its projected contract already",
            ),
            (
                "project self one",
                "refused: only a node that needs independent_evidence takes a contract, unlike `self`",
            ),
        ],
    );
}

#[test]
fn a_recheck_record_is_checked_when_it_is_attached() {
    check(
        PLAN,
        &[
            ("attach self report; recheck-record self", "report attached to self"),
            (
                "attach self report; recheck-record self {'outcome': 'fail'}",
                "refused: the recheck record: outcome must be `pass`, not `fail`",
            ),
            (
                "attach self report; recheck-record self {'contract_digest': \
                 'sha256:0000000000000000000000000000000000000000000000000000000000000000'}",
                "refused: the recheck record's contract_digest must be sha256:DIGEST",
            ),
            (
                "attach self report; recheck-record self {'stable_output_digests': \
                 ['sha256:0000000000000000000000000000000000000000000000000000000000000000']}",
                "refused: the recheck record's stable_output_digests must name each present output of `self` once: \
                 {sha256:DIGEST}",
            ),
        ],
    );
}
