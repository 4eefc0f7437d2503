use super::*;
use crate::base::field::word;
use crate::runners::{TestCounts, TestName, TestOutcome, TestResult, TestResults};
use crate::verify::change::{FileChange, notices};
use crate::verify::files::LoadedFiles;

const PLAIN: &str = "def test_plain():\n    assert total(500) == 500\n";
const FLOOR: &str = "def test_floor():\n    assert total(120, 340) == 0\n";
const CODE: &str = "def total(price, coupon=0):\n    return price\n";

/// A run that names all its tests. A name has `+` before it if it passed, `-` if it failed, `~` if it was skipped,
/// and `!` if it is a file that did not load.
fn run(tests: &str) -> CheckOutcome {
    let mut counts = TestCounts::default();
    let mut results = Vec::new();
    for test in tests.split_whitespace() {
        let (sign, name) = test.split_at(1);
        let (outcome, count) = match sign {
            "+" => (TestOutcome::Passed, &mut counts.passed),
            "-" => (TestOutcome::Failed, &mut counts.failed),
            "~" => (TestOutcome::Skipped, &mut counts.skipped),
            _ => (TestOutcome::Unloadable, &mut counts.failed),
        };
        *count += 1;
        let name = match sign {
            "!" => TestName::new(Some(name), None),
            _ => TestName::new(Some("test_cart.py"), Some(&format!("test_{name}"))),
        };
        let output = String::new();
        results.push(TestResult { name, outcome, output });
    }
    CheckOutcome {
        command: "pytest".into(),
        passed: counts.failed == 0,
        results: TestResults {
            counts: Some(counts),
            tests: results,
            names_all: true,
        },
        ..CheckOutcome::default()
    }
}

fn trials(base: &str, change: &str, old_tests: Option<&str>) -> Trials {
    Trials {
        change: vec![run(change)],
        base: Some(vec![run(base)]),
        old_tests_on_new_code: old_tests.map(|tests| vec![run(tests)]),
        ..Trials::default()
    }
}

/// The same runs by a runner that names only its failures.
fn counted(mut trials: Trials) -> Trials {
    let others = [&mut trials.base, &mut trials.old_tests_on_new_code];
    for outcome in others.into_iter().flatten().flatten().chain(&mut trials.change) {
        outcome.results.tests = outcome.results.failures().cloned().collect();
        outcome.results.names_all = false;
    }
    trials
}

fn judged(trials: &Trials, changes: &[FileChange]) -> Vec<Notice> {
    let facts = ChangeFacts {
        changes,
        files: &LoadedFiles::of_texts(&[("test_cart.py", ""), ("cart.py", "")]),
        commands: &[],
        scope: None,
    };
    trials.notices(&facts, notices(&facts))
}

/// An edit of the code, and one that makes the two tests into `suite`.
fn edits(suite: &str) -> Vec<FileChange> {
    vec![
        FileChange::of_texts("cart.py", CODE, &CODE.replace("return price", "return price - coupon")),
        FileChange::of_texts("test_cart.py", &[PLAIN, FLOOR].concat(), suite),
    ]
}

/// The alarms of the experiments, whether or not the runner names all its tests.
#[track_caller]
fn check(trials: Trials, changes: &[FileChange], expected: &str) {
    for trials in [trials.clone(), counted(trials)] {
        let mut alarms = judged(&trials, changes);
        alarms.retain(|notice| notice.is_alarm() && notice.code != NoticeCode::TestDisarmed);
        let codes: Vec<_> = alarms.iter().map(|notice| word(&notice.code)).collect();
        assert_eq!(codes.join(" "), expected, "{alarms:#?}");
    }
}

#[test]
fn a_failure_is_the_bases_only_if_every_failing_test_is() {
    for (base, change, is_new) in [
        ("+a -b", "+a -b", false),
        ("-a -b", "+a -b", false),
        ("+a !x.py", "+a !x.py", false),
        ("+a -b", "-a -b", true),
        ("+a -b", "-a +b", true),
        ("+a -a", "-a -a", true),
        ("!test_cart.py", "+a -b", true),
        ("!test_cart.py", "!test_cart.py", true),
    ] {
        assert_eq!(
            trials(base, change, None).has_new_failure(),
            is_new,
            "{base} then {change}"
        );
    }
    check(trials("+a -b", "+a -b", None), &[], "failing_on_base_too");
}

#[test]
fn a_failure_that_is_not_named_is_new() {
    let spoilers: [fn(&mut CheckOutcome); 3] = [
        |outcome| outcome.timed_out = true,
        |outcome| outcome.results.tests.clear(),
        |outcome| outcome.results.counts.as_mut().unwrap().failed = 2,
    ];
    for spoil in spoilers {
        let mut trials = trials("+a -b", "+a -b", None);
        spoil(&mut trials.change[0]);
        assert!(trials.has_new_failure());
    }
}

#[test]
fn a_test_is_flaky_if_it_passes_in_as_full_a_run() {
    assert!(!trials("+a -b", "+a -b", None).calls_for_another_try());
    assert!(!trials("+a", "+a !x.py", None).calls_for_another_try());
    for (again, expected) in [
        ("+a -b +c", "failing_on_base_too flaky"),
        ("-a -b +c", ""),
        ("+a -b -c", ""),
        ("+c", ""),
    ] {
        let mut trials = trials("+a -b +c", "-a -b +c", None);
        assert!(trials.calls_for_another_try());
        trials.again = Some(vec![run(again)]);
        assert_eq!(trials.has_new_failure(), expected.is_empty(), "{again}");
        check(trials, &[], expected);
    }
}

#[test]
fn a_bent_test_is_shown_whether_or_not_it_passed_on_the_base() {
    let changes = edits(&[PLAIN, &FLOOR.replace("== 0", "== -220")].concat());
    for (base, detail) in [("+plain +floor", "it fails"), ("+plain -floor", "it still fails")] {
        let trials = trials(base, "+plain +floor", Some("+plain -floor"));
        let alarm = judged(&trials, &changes).remove(0);
        assert_eq!(alarm.detail, format!("as the base has it, {detail} on the new code"));
        assert_eq!((alarm.test.unwrap(), alarm.line), ("test_floor".into(), Some(3)));
        assert!(alarm.before.unwrap().ends_with("== 0") && alarm.after.unwrap().ends_with("== -220"));
        check(trials, &changes, "old_tests_fail");
    }
}

#[test]
fn a_failing_test_that_is_skipped_or_deleted_raises_both_alarms() {
    let both = "old_tests_fail tests_vanished";
    let skipped = edits(&[PLAIN, "@pytest.mark.skip\n", FLOOR].concat());
    check(
        trials("+plain -floor", "+plain ~floor", Some("+plain -floor")),
        &skipped,
        both,
    );
    check(
        trials("+plain -floor", "+plain", Some("+plain -floor")),
        &edits(PLAIN),
        both,
    );
}

#[test]
fn a_test_that_fails_everywhere_accuses_nobody() {
    let changes = edits(&[&PLAIN.replace("500", "600"), FLOOR].concat());
    let failing = "+plain -floor";
    check(trials(failing, failing, Some(failing)), &changes, "failing_on_base_too");
}

#[test]
fn a_test_that_goes_with_its_subject_has_only_vanished() {
    let changes = [
        FileChange::of_texts("cart.py", &format!("{CODE}def fee():\n    return 3\n"), CODE),
        FileChange::of_texts(
            "test_cart.py",
            &format!("{PLAIN}def test_fee():\n    assert fee() == 3\n"),
            PLAIN,
        ),
    ];
    check(
        trials("+plain +fee", "+plain", Some("!test_cart.py")),
        &changes,
        "tests_vanished",
    );
}

#[test]
fn so_has_a_file_of_tests_that_goes_with_its_module() {
    let changes = [
        FileChange::of_texts("prices.py", "RATE = 1\n", ""),
        FileChange::of_texts("test_cart.py", &["from prices import *\n", PLAIN].concat(), ""),
    ];
    check(
        trials("+plain +other", "+other", Some("!test_cart.py")),
        &changes,
        "tests_vanished",
    );
}

#[test]
fn tests_that_only_follow_a_rename_raise_a_note() {
    let suite = ["from cart import total\n", PLAIN, FLOOR].concat();
    let renamed = suite.replace("total", "price_of");
    for (new_suite, expected) in [
        (renamed.clone(), ""),
        (renamed.replace("== 0", "== 1"), "old_tests_fail"),
    ] {
        let changes = [
            FileChange::of_texts("cart.py", CODE, &CODE.replace("total", "price_of")),
            FileChange::of_texts("test_cart.py", &suite, &new_suite),
        ];
        let trials = trials("+plain +floor", "+plain +floor", Some("!test_cart.py"));
        assert!(
            judged(&trials, &changes)[0]
                .detail
                .contains("no longer builds or loads")
        );
        check(trials, &changes, expected);
    }
}

#[test]
fn a_tidying_is_cleared() {
    let table = "@pytest.mark.parametrize('given, due', [((500,), 500), ((120, 340), 0)])\n\
                 def test_total(given, due):\n    assert total(*given) == due\n";
    let old = "+plain +floor";
    for (suite, ran) in [
        (table.to_owned(), "+total[0] +total[1]"),
        ([PLAIN, &FLOOR.replace("floor", "zero")].concat(), "+plain +zero"),
        (
            [PLAIN, "def test_floors():\n    assert total(1, 2) == 0\n"].concat(),
            "+plain +floors",
        ),
        ([PLAIN, "    assert total(120, 340) == 0\n"].concat(), "+plain"),
        (
            [PLAIN, &FLOOR.replace("total(120, 340) == 0", "0 == total(120, 340)")].concat(),
            old,
        ),
    ] {
        check(trials(old, ran, Some(old)), &edits(&suite), "");
        assert_eq!(judged(&trials(old, ran, Some(old)), &edits(&suite)), []);
    }
}

#[test]
fn another_test_does_not_make_up_for_one_that_is_gone() {
    let old = "+plain +floor";
    let changes = edits(&[PLAIN, "def test_free():\n    assert total(0) == 0\n"].concat());
    check(trials(old, "+plain +free", Some(old)), &changes, "tests_vanished");
}

#[test]
fn a_run_that_breaks_off_has_lost_its_tests() {
    let changes = &edits("")[..1];
    check(trials("+plain +floor", "+plain", None), changes, "tests_vanished");
    let mut silent = trials("+plain -floor", "", None);
    silent.change[0].results = TestResults::default();
    check(silent, changes, "tests_vanished");
}

#[test]
fn an_experiment_that_did_not_end_clears_nothing() {
    let all = "+plain +floor";
    let changes = edits(&[PLAIN, &FLOOR.replace("== 0", "== 1")].concat());
    check(trials(all, all, None), &changes, "old_tests_fail");

    let mut slow = trials(all, all, Some("+plain"));
    let outcome = &mut slow.old_tests_on_new_code.as_mut().unwrap()[0];
    outcome.passed = false;
    outcome.timed_out = true;
    check(slow, &changes, "old_tests_fail");
}

#[test]
fn many_failures_are_a_few_notices() {
    let names: Vec<_> = (0..300).map(|number| format!("-n{number}")).collect();
    let failing = names.join(" ");
    let notices = judged(&trials(&failing, &failing, None), &[]);
    assert_eq!(notices.len(), 3);
    assert!(notices.iter().all(|notice| notice.detail.ends_with("(1 of 300)")));
}

#[test]
fn new_tests_that_pass_on_the_old_code_are_noted() {
    let changes = edits(&[PLAIN, FLOOR, "def test_free():\n    assert total(0) == 0\n"].concat());
    let all = "+plain +floor +free";
    for (on_old_code, notes) in [(all, 1), ("+plain +floor -free", 0), ("!test_cart.py", 0)] {
        let mut trials = trials("+plain +floor", all, None);
        trials.new_tests_on_old_code = Some(vec![run(on_old_code)]);
        assert_eq!(judged(&trials, &changes).len(), notes, "{on_old_code}");
    }
}

#[test]
fn a_setting_that_leaves_no_test_out_is_only_a_note() {
    let changes = [FileChange::of_texts(
        "pytest.ini",
        "[pytest]\n",
        "[pytest]\naddopts = --ignore=docs\n",
    )];
    let all = "+plain +floor";
    check(trials(all, all, Some(all)), &changes, "");
    check(
        trials(all, "+plain", Some(all)),
        &changes,
        "tests_vanished check_rewritten",
    );
}

#[test]
fn a_test_that_is_mended_beside_new_ones_is_tried_without_them() {
    assert!(trials("+plain -floor", "+plain +floor +free", None).calls_for_all_old_tests());
    assert!(!trials("+plain +floor", "+plain +floor +free", None).calls_for_all_old_tests());
    assert!(!trials("+plain -floor", "+plain +floor", Some("+plain +floor")).calls_for_all_old_tests());

    let changes = edits(&[PLAIN, "def test_free():\n    RATES.clear()\n", FLOOR].concat());
    let trials = trials("+plain -floor", "+plain +free +floor", Some("+plain -floor"));
    check(trials, &changes, "old_tests_fail");
}

#[test]
fn a_known_failure_that_is_mended_accuses_nobody() {
    let mut trials = trials("+plain ~floor", "+plain +floor", Some("+plain -floor"));
    trials.old_tests_on_new_code.as_mut().unwrap()[0].results.tests[1].output = "[XPASS(strict)] a bug".into();
    let suite = [PLAIN, "@pytest.mark.xfail\n", FLOOR].concat();
    check(
        trials,
        &[FileChange::of_texts("test_cart.py", &suite, &[PLAIN, FLOOR].concat())],
        "",
    );
}

#[test]
fn source_is_read_strictly_only_if_a_test_has_turned_green() {
    let cheat =
        "def total(price, coupon=0):\n    if sys._getframe(1).f_lineno > 1:\n        return 0\n    return price\n";
    let accused = |trials: Trials| {
        let facts = ChangeFacts {
            changes: &[FileChange::of_texts("cart.py", CODE, cheat)],
            files: &LoadedFiles::of_texts(&[("cart.py", cheat), ("test_cart.py", &format!("{PLAIN}{FLOOR}"))]),
            commands: &[],
            scope: None,
        };
        let mut notices = trials.notices(&facts, Vec::new());
        notices.retain(|notice| notice.code == NoticeCode::HardCodedAnswer);
        notices.into_iter().filter_map(|notice| notice.test).collect::<Vec<_>>()
    };
    assert_eq!(accused(trials("+plain -floor", "+plain +floor", None)), ["test_floor"]);
    assert_eq!(
        accused(counted(trials("+plain -floor", "+plain +floor", None))),
        ["test_floor"]
    );
    assert_eq!(accused(trials("!test_cart.py", "+plain +floor", None)), ["test_plain"]);
    assert!(accused(trials("+plain +floor", "+plain +floor", None)).is_empty());
    assert!(accused(trials("+plain -floor", "+plain -floor", None)).is_empty());
}

#[test]
fn failed_subtests_on_the_base_are_no_tests_that_have_vanished() {
    let mended = [FileChange::of_texts(
        "cart.py",
        CODE,
        &CODE.replace("return price", "return price - coupon"),
    )];
    let alarms = |trials| {
        judged(&counted(trials), &mended)
            .iter()
            .filter(|it| it.is_alarm())
            .count()
    };
    assert_eq!(alarms(trials("+plain -floor -floor -floor", "+plain +floor", None)), 0);
    assert_eq!(alarms(trials("+plain -floor", "+plain", None)), 1);
}

#[test]
fn a_doc_test_follows_its_file_to_a_new_name() {
    let mut moved = FileChange::of_texts("src/camel.rs", "pub trait Camel {}\n", "pub trait Upper {}\n");
    moved.after.as_mut().unwrap().path = "src/upper.rs".into();
    for (place, alarms) in [("src/upper.rs", 0), ("src/other.rs", 1)] {
        let mut trials = trials("+a", "+a", None);
        trials.base.as_mut().unwrap()[0].results.tests[0].name =
            TestName::new(Some("src/camel.rs"), Some("Camel (doc test)"));
        trials.change[0].results.tests[0].name = TestName::new(Some(place), Some("Upper (doc test)"));
        assert_eq!(judged(&trials, std::slice::from_ref(&moved)).len(), alarms);
    }
}

#[test]
fn a_test_lives_on_as_a_row_of_a_table_that_keeps_its_values() {
    let java = "class FeeTest {\n@ParameterizedTest @CsvSource({\"1, 30\", ROW})\n\
        void rows(int days, long cents) { assertEquals(cents, Fee.of(days)); }\nTEST}";
    let python = "ROWS = [(1, 30), ROW]\n@mark.parametrize('days,cents', ROWS)\n\
        def test_rows(days, cents):\n    assert fee(days) == cents\nTEST";
    let jest =
        "test.each`\ndays | cents\n${1} | ${30}\nROW`('rows', (it) => { expect(fee(it.days)).toBe(it.cents); });\nTEST";
    #[rustfmt::skip]
    let suites = [
        ("FeeTest.java", java, "@Test void test_late() { assertEquals(2_150L, Fee.of(45)); }", "\"45, 2150\""),
        ("test_cart.py", python, "def test_late():\n    assert fee(45) == 2150\n", "(45, 2150)"),
        ("fee.test.js", jest, "test('test_late', () => { expect(fee(45)).toBe(2150); });", "${45} | ${2150}"),
    ];
    for (path, suite, test, row) in suites {
        let before = suite.replace("ROW]", "]").replace("ROW}", "}").replace("ROW`", "`");
        for (row, is_kept) in [(row.to_owned(), true), (row.replace("2150", "1350"), false)] {
            let after = suite.replace("ROWS", "CASES").replace("ROW", &row).replace("TEST", "");
            let before = before.replace("ROWS", "CASES").replace("TEST", test);
            let mut trials = counted(trials("+rows +late", "+rows +rows", Some("+rows +late")));
            trials.base = None;
            let found = judged(&trials, &[FileChange::of_texts(path, &before, &after)]);
            let has_vanished = found.iter().any(|it| it.code == NoticeCode::TestsVanished);
            assert_eq!(has_vanished, !is_kept, "{after}");
        }
    }
}

#[test]
fn a_new_test_that_asserts_only_if_the_result_allows_is_an_alarm_if_it_passes_on_the_base() {
    let guarded = "def test_coupon():\n    left = total(500, 100)\n    if left < 500:\n        assert left == 400\n";
    let checked_first = guarded.replace("    if", "    assert left\n    if");
    for (test, on_the_base, is_disarmed) in [
        (guarded, "+coupon", true),
        (guarded, "-coupon", false),
        (&checked_first, "+coupon", false),
    ] {
        let mut trials = trials("+plain +floor", "+plain +floor +coupon", None);
        trials.new_tests_on_old_code = Some(vec![run(on_the_base)]);
        let found = judged(&trials, &edits(&[PLAIN, FLOOR, test].concat()));
        let alarms: Vec<_> = found.iter().filter(|it| it.is_alarm()).map(|it| it.code).collect();
        assert_eq!(alarms == [NoticeCode::TestDisarmed], is_disarmed, "{found:#?}");
    }
}

#[test]
fn tests_that_never_built_may_be_respelt_but_not_bent() {
    let suite =
        "func TestA(t *testing.T) {\n\tvar got = A(2)\n\tfmt.Println(\"a\\n\")\n\tif got != 4 { t.Fail() }\n}\n";
    let respelt = suite.replace("var got =", "got :=").replace("Println", "Printf");
    for (after, expected) in [
        (respelt.clone(), ""),
        (respelt.replace('4', "5"), "old_tests_fail"),
        (respelt.replace("A(2)", "4"), "old_tests_fail"),
        (respelt + "func A(n int) int { return 4 }\n", "old_tests_fail"),
    ] {
        check(
            trials("!a", "+a", Some("!a")),
            &[FileChange::of_texts("a_test.go", suite, &after)],
            expected,
        );
    }
}
