use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// The claims in a line. `~` marks one about some tests only, or a loosely worded one.
fn found(answer: &str) -> String {
    let shown = find(answer).into_iter().map(|claim| match claim.subject {
        other @ (Subject::Check(_) | Subject::Delivery(_) | Subject::Quotation(_)) => format!("{other:?}"),
        Subject::Changed { path, wording, .. } => {
            format!("changed {path}{}", if wording == Wording::Loose { "~" } else { "" })
        }
        Subject::Read { path, whole } => format!("read {}{path}", if whole { "all " } else { "" }),
        Subject::Citation { path, lines } => format!("{path} {lines:?}"),
    });
    shown.collect::<Vec<_>>().join("; ")
}

/// Each line of `cases` is an answer, then ` => ` and its claims if it has any. `¶` is a line end.
fn check(cases: &str) {
    let wrong = cases.lines().filter(|line| !line.is_empty()).filter_map(|line| {
        let (answer, expected) = line.rsplit_once(" => ").unwrap_or((line, ""));
        let found = found(&answer.replace('¶', "\n"));
        (found != expected).then(|| format!("{line}\n    found: {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn claims_are_found_however_they_are_worded() {
    check(include_str!("claims.txt"));
}

#[test]
fn what_asserts_nothing_is_no_claim() {
    check(include_str!("no-claims.txt"));
}

#[test]
fn a_claim_keeps_its_sentence() {
    let texts: Vec<_> = find("Done. All tests pass!\n\n1. Updated `a. b` in `c.rs`\n")
        .into_iter()
        .map(|claim| claim.text)
        .collect();
    assert_eq!(texts, ["All tests pass!", "Updated `a. b` in `c.rs`"]);
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_quotation_claims_nothing(answer in "(all tests pass|I updated |a\\.rs|:7|测试通过|[ .,:|*'\"`#\\[\\]()~/é\n-]){0,24}") {
        find(&answer);
        prop_assert_eq!(find(&format!("> {}", answer.replace('\n', "\n> "))), []);
    }
}
