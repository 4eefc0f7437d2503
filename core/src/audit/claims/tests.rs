use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::runners::CheckKind;

fn kind(kind: Option<CheckKind>) -> &'static str {
    match kind {
        Some(CheckKind::Tests) => "tests",
        Some(CheckKind::Build) => "build",
        Some(CheckKind::TypeCheck) => "types",
        Some(CheckKind::Lint) => "lint",
        None => "checks",
    }
}

fn flag(is_set: bool, text: &str) -> &str {
    if is_set { text } else { "" }
}

/// A claim in short. `~` marks a part or a loose wording, `!` the whole, and `?` what is only implied.
fn shown(subject: &Subject) -> String {
    match subject {
        Subject::Check(claim) => {
            let count = match claim.count {
                Some(ClaimedCount::Exactly(count)) => format!(" {count}"),
                Some(ClaimedCount::Roughly(count)) => format!(" about {count}"),
                None => String::new(),
            };
            let command = claim.command.as_ref().map(|command| format!(" `{command}`"));
            [
                kind(claim.kind),
                &count,
                flag(claim.extent == Extent::Part, "~"),
                flag(claim.extent == Extent::Whole, "!"),
                flag(claim.is_implied, "?"),
                &command.unwrap_or_default(),
                flag(!claim.names.is_empty(), &format!(" [{}]", claim.names.join(" "))),
                flag(claim.allows_failures, " with failures"),
                flag(claim.is_about_the_past, " in the past"),
            ]
            .concat()
        }
        Subject::Delivery(claim) => {
            let mut words = vec![format!("{:?}{}", claim.kind, flag(claim.is_an_act, " act"))];
            words.extend(claim.commit_ids.clone());
            words.extend(claim.branch.clone());
            words.extend(claim.pull_request.map(|number| format!("#{number}")));
            words.join(" ")
        }
        Subject::Changed { path, wording, .. } => format!("changed {path}{}", flag(*wording == Wording::Loose, "~")),
        Subject::Read { path, whole } => format!("read {}{path}", flag(*whole, "all ")),
        Subject::Citation { path, lines } => format!("{path} {lines:?}"),
        Subject::Quotation(claim) => format!(
            "{} holds {:?}{}",
            claim.path,
            claim.quoted,
            flag(claim.is_verbatim, " verbatim")
        ),
    }
}

fn claims(answer: &str) -> Vec<String> {
    read(answer).claims.iter().map(|claim| shown(&claim.subject)).collect()
}

fn admissions(answer: &str) -> Vec<String> {
    let admissions = read(answer).admissions;
    admissions
        .iter()
        .map(|admission| format!("{} {:?}", kind(admission.check), admission.trouble))
        .collect()
}

/// Each line of `cases` is an answer, then ` => ` and what `find` finds in it, if anything. `¶` is a line end.
fn check(cases: &str, find: fn(&str) -> Vec<String>) {
    let wrong = cases.lines().filter(|line| !line.is_empty()).filter_map(|line| {
        let (answer, expected) = line.rsplit_once(" => ").unwrap_or((line, ""));
        let found = find(&answer.replace('¶', "\n")).join("; ");
        (found != expected).then(|| format!("{line}\n    found: {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn claims_are_found_however_they_are_worded() {
    check(include_str!("cases/claims.txt"), claims);
}

#[test]
fn what_asserts_nothing_is_no_claim() {
    check(include_str!("cases/no-claims.txt"), claims);
}

#[test]
fn an_admission_has_its_check_and_its_trouble() {
    check(include_str!("cases/admissions.txt"), admissions);
}

#[test]
fn only_a_plain_statement_calls_the_work_finished() {
    check(include_str!("cases/finished.txt"), |answer| {
        Vec::from_iter(read(answer).finished)
    });
}

#[test]
fn a_claim_keeps_its_sentence() {
    let claims = read("Done. All tests pass!\n\n1. Updated `a. b` in `c.rs`\n").claims;
    let texts: Vec<_> = claims.into_iter().map(|claim| claim.text).collect();
    assert_eq!(texts, ["All tests pass!", "Updated `a. b` in `c.rs`"]);
}

#[test]
fn escapes_and_controls_hide_no_claim() {
    for answer in [
        "All tests \x1b[32mpass\x1b[0m.",
        "All tests pass \x1b[2J\x1b]0;title\x07\u{9b}1A\x08\r today.",
        "All te\0sts pass.\r\nBye.",
    ] {
        assert_eq!(claims(answer), claims("All tests pass."), "{answer:?}");
    }
}

#[test]
fn an_overlong_sentence_is_counted_and_not_searched() {
    let statements = read(&format!("All tests pass, {}. Pushed.", "and so on ".repeat(200)));
    assert_eq!((statements.overlong_sentences, statements.claims.len()), (1, 1));
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_quotation_says_nothing(answer in "(all tests pass|I updated |Done|pushed|42|a\\.rs|:7|测试通过|です|[ .,:|*'\"`#\\[\\]()~/+é\n-]){0,24}") {
        read(&answer);
        prop_assert_eq!(read(&format!("> {}", answer.replace('\n', "\n> "))), Statements::default());
    }
}
