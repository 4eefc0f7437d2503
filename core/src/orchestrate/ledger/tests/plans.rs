//! What follows from a plan: its contract, its graph and its dispatches.

use super::check;

const TEAM: &str = "
    dispatch = {tier = 'small', effort = 'low', token_budget = 100}
    tiers = {small = {model = 's'}, top = {model = 't', effort = 'high'}}
    nodes = [
        {id = 'look', objective = 'Look', role = 'scout'},
        {id = 'api', objective = 'Build'},
        {id = 'docs', objective = 'Write', writes = ['docs'], tier = 'top', max_attempts = 5, token_budget = 7},
        {id = 'all', objective = 'Merge', after = ['api', 'docs'], verification = 'independent_evidence'},
    ]";

#[test]
fn a_plan_gives_the_contract_and_the_nodes() {
    check(
        TEAM,
        &[
            ("contract /permissions/mode writable_paths", "'write', ['docs','src']"),
            (
                "contract /skill_set/1/name /extensions/verification/provider",
                "'verify-agent-output', 'verify-agent-output'",
            ),
            (
                "show /nodes/look/permissions/mode /nodes/look/verification/requirement",
                "'read_only', 'not_applicable'",
            ),
            (
                "show /nodes/api/permissions/writable_paths /nodes/api/verification/requirement",
                "['src'], 'worker_self_check'",
            ),
            (
                "show /nodes/all/dependencies /nodes/all/verification/artifact_scope",
                "['api','docs'], 'integration_candidate'",
            ),
        ],
    );
    check(
        "nodes = [{id = 'look', objective = 'Look', role = 'scout'}]",
        &[
            (
                "contract /permissions/mode /extensions/verification",
                "'read_only', absent",
            ),
            (
                "start look; show /nodes/look/dispatch/model dispatch_provenance max_attempts",
                "'host-default', 'host-default', 3",
            ),
        ],
    );
}

#[test]
fn a_dispatch_takes_what_was_not_asked_from_the_plan() {
    check(
        TEAM,
        &[
            (
                "start api; show /nodes/api/dispatch/tier model reasoning_effort",
                "'small', 's', 'low'",
            ),
            (
                "start api; show /nodes/api/dispatch/token_budget config_source",
                "100, ['plan']",
            ),
            (
                "start docs; show /nodes/docs/dispatch/model reasoning_effort max_attempts token_budget",
                "'t', 'high', 5, 7",
            ),
            (
                "start api {'tier': 'top'}; show /nodes/api/dispatch/model config_source",
                "'t', ['controller']",
            ),
            (
                "start api {'model': 'x'}; show /nodes/api/dispatch/tier model",
                "'small', 'x'",
            ),
            (
                "start api {'tier': 'huge'}",
                "refused: the tier names `huge`, but tiers has only small, top",
            ),
        ],
    );
}

#[test]
fn a_retry_records_what_it_does_differently() {
    check(
        TEAM,
        &[
            (
                "fail api; retry api; start api.2; show /nodes/api.2/dispatch/attempt adjustment_action",
                "2, 'retry_same'",
            ),
            (
                "fail api; retry api context_gap; start api.2; show /nodes/api.2/dispatch/adjustment_action",
                "'fresh_context'",
            ),
            (
                "fail api; retry api strategy_gap; start api.2; show /nodes/api.2/dispatch/adjustment_action",
                "'change_strategy'",
            ),
            (
                "fail api; retry api; start api.2 {'tier': 'top'}; show /nodes/api.2/dispatch/adjustment_action",
                "'promote_tier'",
            ),
            (
                "fail api; retry api; start api.2 {'model': 'x'}; show /nodes/api.2/dispatch/adjustment_action",
                "'switch_model'",
            ),
            (
                "fail api; retry api; start api.2 {'effort': 'x'}; show /nodes/api.2/dispatch/adjustment_action",
                "'raise_effort'",
            ),
            (
                "fail docs; retry docs; start docs.2; show /nodes/docs.2/dispatch/tier max_attempts token_budget",
                "'top', 5, 7",
            ),
        ],
    );
}

#[test]
fn a_plan_that_disagrees_with_itself_is_refused() {
    let cases = [
        (
            "nodes = [{id = 'a', objective = 'A'}, {id = 'a', objective = 'B'}]",
            "node `a`: node_id `a` is taken; choose another",
        ),
        (
            "nodes = [{id = 'a', objective = 'A', after = ['b']}]",
            "node `a`: after: the ledger has no node `b`; it has a",
        ),
        (
            "nodes = [{id = 'a', objective = 'A', after = ['b']}, {id = 'b', objective = 'B', after = ['a']}]",
            "node `b`: after: `b` cannot wait for `a`, which waits for it: that is a cycle",
        ),
        (
            "nodes = [{id = 'a', objective = 'A', items = ['three']}]",
            "node `a`: items has `three`, but acceptance has only one, two",
        ),
        (
            "nodes = [{id = 'a', objective = 'A', role = 'critic', writes = ['src'], verification = \
                 'not_applicable'}]",
            "node `a`: verification.requirement cannot be not_applicable for a node that may write",
        ),
        (
            "tiers.small = {}\n\
                 nodes = [{id = 'a', objective = 'A', tier = 'top'}]",
            "node `a`: tier names `top`, but tiers has only small",
        ),
        (
            "tiers.small = {}\n\
                 budgets.by_tier.top = 1\n\
                 nodes = [{id = 'a', objective = 'A'}]",
            "budgets.by_tier names `top`, but tiers has only small",
        ),
        (
            "tiers.small.price = -1\n\
                 nodes = [{id = 'a', objective = 'A'}]",
            "tiers.small.price must not be negative",
        ),
    ];
    for (plan, why) in cases {
        check(plan, &[("next", &format!("plan refused: {why}"))]);
    }
}
