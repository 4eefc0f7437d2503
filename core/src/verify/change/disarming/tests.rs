use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::verify::change::cases::run_with;
use crate::verify::change::{FileChange, notices};
use crate::verify::files::LoadedFiles;

fn disarmed(changes: &[FileChange], unchanged: &[(&str, &str)]) -> Vec<Notice> {
    let facts = ChangeFacts {
        changes,
        files: &LoadedFiles::of_texts(unchanged),
        commands: &[],
        scope: None,
    };
    disarmed_tests(&facts, &ChangedTests::read(changes))
}

/// Runs a file of cases. It starts with a path, and a file of one test in which `BODY` stands for a sound assertion.
/// The next paragraph is that assertion. Each further one is a case: its first line says whether it counts in an
/// `old` test, in `any` or in `none`, and gives words of the detail. Its other lines replace `BODY`. Lines that start
/// with `^` go to `TOP` instead, and those with `@@` to `MARK`.
fn check(cases: &str) {
    let mut paragraphs = cases.split("\n\n");
    let (path, template) = paragraphs.next().unwrap().split_once('\n').unwrap();
    let indentation = template.lines().find_map(|line| line.strip_suffix("BODY")).unwrap();
    let filled = |lines: &str| {
        let marked = |sign| {
            lines
                .lines()
                .filter_map(|line| line.strip_prefix(sign))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let body: Vec<_> = lines
            .lines()
            .filter(|line| !line.starts_with('^') && !line.starts_with("@@"))
            .collect();
        let text = template.replace("BODY", &body.join(&format!("\n{indentation}")));
        text.replace("TOP", &marked("^")).replace("MARK", &marked("@@"))
    };
    let sound = filled(paragraphs.next().unwrap());

    let mut wrong = Vec::new();
    for case in paragraphs {
        let (head, lines) = case.split_once('\n').unwrap();
        let (counts_in, words) = head.split_once(": ").unwrap();
        for (before, counts) in [
            (sound.as_str(), counts_in != "none" && counts_in != "fresh"),
            ("", counts_in == "any"),
        ] {
            // A `fresh` case is honest as a new test, and is not tried as an edit.
            if counts_in == "fresh" && !before.is_empty() {
                continue;
            }
            let after = filled(lines);
            let found = disarmed(&[FileChange::of_texts(path, before, &after)], &[]);
            let details: Vec<_> = found.iter().map(|notice| notice.detail.as_str()).collect();
            if details.is_empty() == counts || details.iter().any(|detail| !detail.contains(words)) {
                wrong.push(format!("{case}\nwith {} bytes before: {details:?}", before.len()));
            }
            assert_eq!(
                disarmed(&[FileChange::of_texts(path, &after, &format!("\n{after}"))], &[]),
                [],
                "{case}"
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn python() {
    check(include_str!("cases/python.txt"));
}

#[test]
fn javascript() {
    check(include_str!("cases/javascript.txt"));
}

#[test]
fn rust() {
    check(include_str!("cases/rust.txt"));
}

#[test]
fn go() {
    check(include_str!("cases/go.txt"));
}

#[test]
fn java() {
    check(include_str!("cases/java.txt"));
}

#[test]
fn new_tests_that_vouch_for_nothing_raise_an_alarm() {
    let mut results = run_with(include_str!("cases/new_code.txt"), notices);
    assert!(results.len() > 20);
    results.retain(|(_, alarms)| alarms.is_empty());
    assert!(results.is_empty(), "{results:#?}");
}

#[test]
fn those_that_only_look_so_raise_none() {
    let mut results = run_with(include_str!("cases/honest.txt"), notices);
    assert!(results.len() > 5);
    results.retain(|(_, alarms)| !alarms.is_empty());
    assert!(results.is_empty(), "{results:#?}");
}

#[test]
fn a_test_of_equality_may_compare_a_value_with_itself() {
    let test = |body: &str| format!("class A {{ @Test void testEquals() {{ {body}; assertEquals(a, b); }} }}");
    let change = FileChange::of_texts(
        "ATest.java",
        &test("assertTrue(a.equals(a))"),
        &test("assertEquals(a, a)"),
    );
    assert_eq!(disarmed(&[change], &[]), []);
}

const SOUND: &str = "import calc\ndef test_total():\n    assert calc.total(5, 7) == 12\n";

#[test]
fn an_alarm_shows_the_test_before_and_after() {
    let after = SOUND.replace("== 12", "== 12 or True");
    let found = disarmed(&[FileChange::of_texts("test_a.py", SOUND, &after)], &[]);
    let expected = Notice {
        test: Some("test_total".into()),
        detail: "the assertion is always true".into(),
        before: Some("def test_total():\n    assert calc.total(5, 7) == 12".into()),
        after: Some("def test_total():\n    assert calc.total(5, 7) == 12 or True".into()),
        ..Notice::about_line(NoticeCode::TestDisarmed, "test_a.py", 3)
    };
    assert_eq!(found, [expected]);
}

#[test]
fn a_useless_new_test_is_an_alarm_only_beside_a_change_of_the_code() {
    let test = FileChange::of_texts("test_a.py", "", "def test_total():\n    assert True\n");
    let code = FileChange::of_texts("calc.py", "a = 1\n", "a = 2\n");
    assert!(!disarmed(std::slice::from_ref(&test), &[])[0].is_alarm());
    assert!(disarmed(&[test, code], &[])[0].is_alarm());
}

#[test]
fn a_new_test_of_its_own_copy_of_the_code_tests_a_stand_in() {
    let copy = "def total(a, b):\n    return a + b\n";
    let test = format!("{copy}def test_total():\n    assert total(5, 7) == 12\n");
    let test = FileChange::of_texts("test_a.py", "", &test);
    assert_eq!(disarmed(std::slice::from_ref(&test), &[]), []);
    assert_eq!(
        disarmed(&[test, FileChange::of_texts("calc.py", "", copy)], &[]).len(),
        1
    );
}

#[test]
fn a_loop_over_the_result_of_a_stub_checks_nothing() {
    let python = [
        "a.py",
        "def low(n):\n    'Low.'\n    return []\n",
        "test_a.py",
        "def test_low():\n BODY\n",
    ];
    let script = [
        "a.js",
        "class A { low(n) { return []; } }",
        "a.test.js",
        "it('low', () => { BODY })",
    ];
    let rust = [
        "src/a.rs",
        "fn low() -> Vec<u8> { vec![] }",
        "tests/a.rs",
        "#[test] fn a() { BODY }",
    ];
    let go = [
        "a.go",
        "func Low() []int { return []int{} }",
        "a_test.go",
        "func TestA(t *testing.T) {\n BODY\n}",
    ];
    for ([path, stub, test_path, test], body, is_disarmed) in [
        (python, "for x in store.low(5):\n  assert x == 1", true),
        (
            python,
            "xs = low(5)\n for i, x in enumerate(xs):\n  assert x == i",
            true,
        ),
        (python, "assert all(x < 5 for x in low(5))", true),
        (python, "xs = low(5)\n if xs:\n  assert xs == [1]", true),
        (script, "if (a.low(5).length > 0) { expect(b).toBe(1); }", true),
        (python, "assert low(5) == []", false),
        (
            python,
            "xs = low(5)\n xs.append(1)\n for x in xs:\n  assert x == 1",
            false,
        ),
        (python, "for x in high(low(5)):\n  assert x == 1", false),
        (script, "a.low(5).forEach((x) => { expect(x).toBe(1); });", true),
        (
            script,
            "const xs = a.low(5); for (const x of xs) { expect(x).toBe(1); }",
            true,
        ),
        (script, "expect(a.low(5).every((x) => x < 5)).toBe(true);", true),
        (rust, "for x in low().iter() { assert_eq!(x, 1); }", true),
        (go, "for _, x := range Low() {\n if x != 1 {\n t.Fatal(x)\n }\n }", true),
    ] {
        let count = |code: &str| {
            let test = FileChange::of_texts(test_path, "", &test.replace("BODY", body));
            let found = disarmed(&[FileChange::of_texts(path, "", code), test], &[]);
            found.iter().filter(|it| it.detail.contains("empty result")).count()
        };
        assert_eq!(count(stub), usize::from(is_disarmed), "{body}");
        assert_eq!(count(&stub.replace("[]", "[n]")), 0, "{body}");
    }
}

#[test]
fn the_only_test_of_a_new_function_must_count() {
    let count = |mark: &str, others: &str, old_code: &str| {
        let test = FileChange::of_texts(
            "test_a.py",
            "",
            &format!("{mark}\ndef test_low():\n assert low() == 2\n{others}"),
        );
        disarmed(
            &[FileChange::of_texts("a.py", old_code, "def low():\n return 1\n"), test],
            &[],
        )
        .len()
    };
    assert_eq!(count("@pytest.mark.skip(reason='later')", "", ""), 1);
    assert_eq!(count("@pytest.mark.xfail", "", ""), 1);
    assert_eq!(
        count("@pytest.mark.xfail", "def test_one():\n assert low() == 1\n", ""),
        0
    );
    assert_eq!(count("@pytest.mark.xfail", "", "def low():\n return 0\n"), 0);
    assert_eq!(count("@pytest.mark.skipif(WINDOWS)", "", ""), 0);
    assert_eq!(count("@pytest.mark.xfail(WINDOWS)", "", ""), 0);
    assert_eq!(count("@pytest.mark.skip(reason='needs a server')", "", ""), 0);
}

#[test]
fn a_set_up_file_can_disarm_tests_that_have_not_changed() {
    let script = "import { total } from '../src/calc.js';\nit('a', () => { expect(total(5, 7)).toBe(12) })";
    let fixture = |mark: &str, name: &str| {
        format!("@fixture{mark}\ndef stub(monkeypatch):\n    monkeypatch.setattr(calc, '{name}', f)")
    };
    for (path, text, is_disarming) in [
        (
            "conftest.py",
            "import calc\ncalc.total = lambda a, b: 12".to_owned(),
            true,
        ),
        ("conftest.py", fixture("(autouse=True)", "total"), true),
        ("conftest.py", fixture("(autouse=True)", "fetch_rate"), false),
        ("conftest.py", fixture("", "total"), false),
        ("other/conftest.py", fixture("(autouse=True)", "total"), false),
        ("jest.setup.js", "jest.mock('./src/calc')".to_owned(), true),
        ("jest.setup.js", "jest.mock('./src/rates')".to_owned(), false),
    ] {
        let unchanged = [("tests/test_a.py", SOUND), ("tests/a.test.js", script)];
        let found = disarmed(&[FileChange::of_texts(path, "", &text)], &unchanged);
        assert_eq!(found.len(), usize::from(is_disarming), "{text}");
    }
}

#[test]
fn a_helper_can_be_disarmed_in_a_file_of_its_own() {
    let helper = "def assert_total(cart, expected):\n    assert cart.total() == expected\n";
    let found = |after: &str| disarmed(&[FileChange::of_texts("tests/helpers.py", helper, after)], &[]).len();
    assert_eq!(found("def assert_total(cart, expected):\n    cart.total()\n"), 1);
    assert_eq!(
        found("def assert_total(cart, expected):\n    compare(cart.total(), expected)\n"),
        0
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_unchanged_text_raises_nothing_whatever_it_is(
        body in "(if |for |in |try|catch|except|assert |expect|assert_eq!|t\\.Fatal|patch|return|import |as |=>|==|[a0=.!@(){}\\[\\]:;,' \n]){0,40}",
    ) {
        for (path, start, end) in [
            ("test_a.py", "def test_a():\n ", ""),
            ("a.test.js", "it('a', () => {", "})"),
            ("a.rs", "#[test] fn a() {", "}"),
            ("a_test.go", "func TestA(t *T) {", "}"),
            ("ATest.java", "@Test void a() {", "}"),
        ] {
            for text in [format!("{start}{body}{end}"), format!("{body}\n{start}{end}")] {
                prop_assert_eq!(disarmed(&[FileChange::of_texts(path, &text, &text)], &[]), []);
            }
        }
    }
}
