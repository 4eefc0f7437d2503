use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::runners::{TestName, TestOutcome, TestResult};
use crate::verify::change::FileChange;
use crate::verify::experiments::CheckOutcome;
use crate::verify::files::LoadedFiles;

/// Each mutant of a new file, as the lines that it rewrites.
fn mutated(path: &str, text: &str) -> Vec<String> {
    let changes = [FileChange::of_texts(path, "", text)];
    mutants(&changes)
        .iter()
        .map(|mutant| mutant.notice().after.unwrap())
        .collect()
}

#[test]
fn each_kind_of_fault_is_made() {
    #[rustfmt::skip]
    let cases: [(&str, &str, &[&str]); 9] = [
        ("a.js", "if (a > b) c = d * 2;", &["if (a > b) c = d / 2;", "if (!(a > b)) c = d * 2;", "if (a >= b) c = d * 2;", "if (a > b) c = d * 3;"]),
        ("a.ts", "function f(): string {\n  return a || b;\n}", &["return a && b;", "return '';"]),
        ("a.py", "def f():\n    save(a)", &["False and save(a)"]),
        ("a.py", "a = b not in c and not d", &["a = b not in c or not d", "a = b  in c and not d", "a = b not in c and  d"]),
        ("a.rs", "fn f(a: Vec<u8>) -> Option<u8> {\n    g(&a)?;\n    h(255u8)\n}", &["if false { g(&a)?; };", "h(254u8)", "None"]),
        ("a.rs", "const A: [bool; 1] = [true];", &["const A: [bool; 1] = [false];"]),
        ("a.go", "func f(a *T) (int, error) {\n\tif err != nil {\n\t\treturn a, err\n\t}\n}", &["if err == nil {", "return a, nil"]),
        ("A.java", "class A { List<B> f() {\n  i++;\n  return b;\n} }", &["i--;", "return null;"]),
        ("a.js", "\u{feff}a = 'é' + b\r\nc -= 0.5\r\n", &["c += 0.5", "c -= 1.5"]),
    ];
    for (path, text, expected) in cases {
        assert_eq!(mutated(path, text), expected);
    }
}

#[test]
fn what_cannot_build_or_cannot_matter_is_left_alone() {
    #[rustfmt::skip]
    let cases = [
        ("a.ts", "import * as a from 'a';\ntype B = 1 | true;\ninterface C { d: 1 }\nconst e = new Map<F, G<H>>();"),
        ("a.tsx", "const a = <B c={d} />;\nconst e = <p>f</p>;"),
        ("a.js", "function f() { console.log(a + 1); throw new E(a - 1); } // 1 + 1"),
        ("a.py", "from a import *\ndef f(*b, **c):\n    logger.info(d + 1)\nif __name__ == '__main__':\n    f(1)"),
        ("a.rs", "fn f<T: A + B>() { let c = d.0; let e = || *g; let h: Box<dyn I + Send> = Vec::with_capacity(8); }"),
        ("a.rs", "fn f() { if let Some(a) = b && c {} }\n#[cfg(test)]\nmod t { fn g() { h(1 + 1); } }"),
        ("a.go", "var a []*B\nvar c [4]byte\nfunc f(d *E) { g := <-h }"),
        ("a.test.js", "a = 1 + 1"),
        ("examples/a.py", "a = 1 + 1"),
    ];
    for (path, text) in cases {
        assert_eq!(mutated(path, text), [""; 0], "{text}");
    }
}

#[test]
fn only_new_lines_are_mutated_and_each_has_its_turn() {
    let changes = [
        FileChange::of_texts("a.py", "z = 0\n", &format!("z = 0\n{}", "a = b + 1\n".repeat(4))),
        FileChange::of_texts("b.py", "", "c = 1\n"),
    ];
    let places: Vec<_> = mutants(&changes)
        .iter()
        .map(|it| format!("{}:{}", it.path, it.line))
        .collect();
    assert_eq!(
        places.join(" "),
        "a.py:2 b.py:1 a.py:4 a.py:3 a.py:5 a.py:2 a.py:4 a.py:3 a.py:5"
    );
}

fn failing(place: &str, outcome: TestOutcome) -> CheckOutcome {
    let mut failing = CheckOutcome::default();
    failing.results.tests.push(TestResult {
        name: TestName {
            place: Some(place.to_owned()),
            name: Some("test_a".to_owned()),
        },
        outcome,
        output: String::new(),
    });
    failing
}

#[test]
fn only_a_failed_test_or_the_time_limit_catches_a_mutant() {
    let counted = failing("a", TestOutcome::Passed);
    let silent = CheckOutcome::default();
    let saying = |words: &str| CheckOutcome {
        last_lines: words.to_owned(),
        ..CheckOutcome::default()
    };
    let endless = CheckOutcome {
        timed_out: true,
        ..CheckOutcome::default()
    };
    for (outcome, unmutated, expected) in [
        (failing("a", TestOutcome::Failed), &counted, MutantRun::Failed),
        (failing("a", TestOutcome::Unloadable), &counted, MutantRun::NotBuilt),
        (endless, &counted, MutantRun::TimedOut),
        (saying("no-constant-condition"), &counted, MutantRun::NotBuilt),
        (saying("wrong sum"), &silent, MutantRun::Failed),
        (saying("SyntaxError: invalid syntax"), &silent, MutantRun::NotBuilt),
    ] {
        assert_eq!(MutantRun::judge(&outcome, unmutated, true), expected, "{outcome:?}");
    }
    assert_eq!(MutantRun::judge(&saying("unused"), &silent, false), MutantRun::NotBuilt);
}

#[test]
fn the_tests_that_caught_a_neighbour_come_first() {
    let changes = [FileChange::of_texts("cart.py", "", "def total():\n    return a + 1\n")];
    let files = LoadedFiles::of_texts(&[("tests/test_cart.py", "total()"), ("tests/test_shop.py", "")]);
    let mut campaign = Campaign::new(&changes, &files);
    let first = campaign.take().unwrap();
    assert_eq!(campaign.likely_tests(&first), ["tests/test_cart.py"]);

    campaign.learn(&first, &failing("tests/test_shop.py", TestOutcome::Failed));
    campaign.record(&first, MutantFate::Caught);
    let second = campaign.take().unwrap();
    assert_eq!(campaign.likely_tests(&second), ["tests/test_shop.py"]);

    campaign.record(&second, MutantFate::Survived);
    let summary = campaign.summary();
    assert_eq!((summary.caught, summary.survived, summary.not_tried), (1, 1, 1));
    assert_eq!(campaign.into_notices()[0].detail, "no test fails when `1` becomes `2`");
}

#[test]
fn a_test_that_is_named_without_its_file_is_looked_for() {
    let changes = [FileChange::of_texts("src/lib.rs", "", "fn total() -> u8 { a + 1 }\n")];
    let files = LoadedFiles::of_texts(&[("tests/a.rs", "fn adds_up() {}"), ("tests/b.rs", "fn adds() {}")]);
    let mut campaign = Campaign::new(&changes, &files);
    let mutant = campaign.take().unwrap();
    let mut outcome = failing("", TestOutcome::Failed);
    outcome.results.tests[0].name = crate::runners::TestName::new(None, Some("sums::adds"));

    campaign.learn(&mutant, &outcome);
    assert_eq!(campaign.likely_tests(&mutant), ["tests/b.rs"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_mutant_of_any_text_differs_from_it(
        text in "(if |return |def |fn |func |while|not |=>|->|==|&&|true|[a1é+*<!?(){}\\[\\]:;,.' \n]){1,50}",
    ) {
        for extension in ["py", "js", "rs", "go", "java"] {
            let changes = [FileChange::of_texts(&format!("a.{extension}"), "", &text)];
            for mutant in mutants(&changes) {
                prop_assert_ne!(&mutant.text(), &text);
            }
        }
    }
}
