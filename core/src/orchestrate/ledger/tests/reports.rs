//! What a person is told, and what keeps a ledger from being closed.

use super::check;

const PLAN: &str = "
    dispatch.tier = 'small'
    tiers = {small = {price = 1000}, top = {model = 't', price = 4000}}
    budgets = {tokens = 5000, by_tier = {top = 500}}
    nodes = [
        {id = 'a', objective = 'Build', items = ['one'], token_budget = 2000},
        {id = 'b', objective = 'Check', items = ['one', 'two'], tier = 'top', verification = 'independent_evidence'},
    ]";

#[test]
fn the_headline_says_where_the_job_stands() {
    check(
        PLAN,
        &[
            (
                "done a; headline",
                "Not finished. Tasks done: 1 of 2. Requirements covered: 0 of 2.",
            ),
            (
                "done a; artifact b 1; evidence b 1; done b; headline",
                "All required work is done. Tasks done: 2 of 2. Requirements covered: 2 of 2.",
            ),
            (
                "done a; artifact b 1; evidence b 1; done b; close; headline",
                "Finished. Tasks done: 2 of 2. Requirements covered: 2 of 2.",
            ),
            (
                "done a; alter report; headline",
                "In doubt. Tasks done: 1 of 2. Requirements covered: 0 of 2.",
            ),
            (
                "abandon; headline",
                "Given up (No time). Tasks done: 0 of 2. Requirements covered: 0 of 2.",
            ),
        ],
    );
}

#[test]
fn the_tables_say_who_did_what_at_which_cost() {
    check(
        PLAN,
        &[
            (
                "done a; table Requirements",
                "one | The first item | the author's word (a); still due from b\n\
                 two | The second item | NOTHING YET; still due from b\n\
                 \"the author's word\": only whoever did the work says that it is right.",
            ),
            (
                "fail a; retry a; start b; table Progress",
                "a | implementation | - | can start (attempt 2) | Build\n\
                 b | implementation | agent | under way | Check",
            ),
            (
                "start b {'effort': 'high'}; table Active",
                "b | agent | top, t, high effort | src | under way",
            ),
            (
                "fail a {'tokens': 1234}; artifact b 1; evidence b 1; done b; table Finished",
                "a | coordinator | small | 1 | 1,234 | failed: It broke\n\
                 b | coordinator | - | 3 | - | accepted on independent evidence, at commit 111111111111",
            ),
            (
                "start a; done a {'tokens': 3000}; fail b {'tokens': 1000}; table Tokens",
                "all | 4,000 | 5,000\n\
                 kind: implementation | 4,000 | -\n\
                 model tier: top | 1,000 | 500 EXCEEDED\n\
                 model tier: small | 3,000 | -\n\
                 attempt: a | 3,000 | 2,000 EXCEEDED\n\
                 The 4,000 tokens with a price cost 7.00; all on the tier \"top\", 16.00. That saves 56%.",
            ),
        ],
    );
}

#[test]
fn a_ledger_closes_only_on_proof_that_holds_and_covers_its_items() {
    check(
        PLAN,
        &[
            (
                "done a; artifact b 1; evidence b 1; done b; alter artifact; close",
                "refused: the pass of `b` no longer holds: attachments/DIGEST.json was changed after it was attached \
                 to `b`; restore it",
            ),
            (
                "done a; project b one; artifact b 1; projected-evidence b 1; done b; close",
                "refused: no node has passed for these acceptance items: two",
            ),
            // The weaker proof of `a` does not make up for what `b` left out.
            (
                "done a; project b two; artifact b 1; projected-evidence b 1; done b; close",
                "refused: the plan gave `one` to `b`, but its Evidence leaves that item out",
            ),
        ],
    );
}
