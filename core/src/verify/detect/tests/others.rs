use super::*;

const GO_TEST: &str = "go test -count=1 -v ./...";
const GO_MODULE: [(&str, &str); 2] = [("go.mod", ""), ("a_test.go", "")];

fn go_with(more: &[(&'static str, &'static str)]) -> Vec<(&'static str, &'static str)> {
    [&GO_MODULE, more].concat()
}

#[test]
fn each_go_module_with_tests_has_a_check() {
    check(
        &go_with(&[
            ("v2/go.mod", ""),
            ("v2/a_test.go", ""),
            ("tools/go.mod", ""),
            ("ui/package.json", r#"{"scripts": {"test": "react-scripts test"}}"#),
            ("testdata/a/go.mod", ""),
            ("testdata/a/a_test.go", ""),
            (
                "package.json",
                r#"{"scripts": {"docs": "vitepress"}, "devDependencies": {"vitepress": "1"}}"#,
            ),
        ]),
        &[GO_TEST, "sh -c 'cd v2 && go test -count=1 -v ./...'"],
    );
    check(&[("go.mod", "")], &[GO_TEST]);
}

#[test]
fn cargo_tests_a_workspace_at_once() {
    check(
        &[
            ("Cargo.toml", "[dependencies]"),
            ("src/lib.rs", ""),
            ("fuzz/Cargo.toml", "[workspace]"),
        ],
        &["setup: cargo generate-lockfile", "cargo test --no-fail-fast"],
    );
    check(
        &[
            (
                "Cargo.toml",
                "[workspace]\nmembers = ['crates/*']\nexclude = ['apart', 'empty']",
            ),
            ("Cargo.lock", ""),
            ("crates/a/Cargo.toml", ""),
            ("crates/a/tests/a.rs", ""),
            ("apart/Cargo.toml", ""),
            ("apart/src/lib.rs", "#[test]"),
            ("empty/Cargo.toml", ""),
            ("empty/src/lib.rs", ""),
        ],
        &[
            "cargo test --no-fail-fast --workspace",
            "sh -c 'cd apart && cargo test --no-fail-fast'",
        ],
    );
}

#[test]
fn a_wrapper_is_used_if_it_is_whole() {
    let test = ("a/src/test/java/com/example/ATest.java", "");
    check(
        &[("pom.xml", ""), ("a/pom.xml", ""), ("mvnw", ""), test],
        &["mvn --batch-mode --fail-at-end test"],
    );
    check(
        &[
            ("settings.gradle", ""),
            ("gradlew", ""),
            ("gradle/wrapper/gradle-wrapper.jar", ""),
            test,
        ],
        &["./gradlew --console=plain --no-build-cache --continue cleanTest test"],
    );
}

#[test]
fn a_task_that_wraps_the_runner_only_lends_its_options() {
    check(
        &go_with(&[(
            "Makefile",
            "test: lint\n\tgo test -race -tags sqlite ./...\nlint:\n\tgolangci-lint run\n",
        )]),
        &["go test -count=1 -v -tags sqlite ./..."],
    );
    check(
        &go_with(&[("justfile", "@test *options:\n  go test {{options}}\n")]),
        &[GO_TEST],
    );
    check(
        &go_with(&[
            (
                "Makefile",
                "test:\n\t$(MAKE) unit\n\t./test.sh\nunit:\n\t$(GO) test ./...\n",
            ),
            ("test.sh", ""),
        ]),
        &[GO_TEST, "left out: Makefile: its test task also runs `./test.sh`"],
    );
}

#[test]
fn a_task_that_only_prints_or_exits_is_no_check() {
    for file in [
        ("Makefile", "test:\n\ttrue\n"),
        ("Makefile", "test: hello\n\t@exit 0\nhello:\n\t@echo no tests yet\n"),
        ("Makefile", "test:\n"),
        ("justfile", "test:\n  echo ok\n"),
        ("Makefile", "test:\n\t./run || true\n"),
        ("package.json", r#"{"scripts": {"test": "node t.js; exit 0"}}"#),
        ("mise.toml", "[tasks.test]\nrun = 'true'"),
    ] {
        assert!(detected_with(EVERYTHING, &[file])[0].starts_with("refused"), "{file:?}");
    }
    check(
        &[("Makefile", "test:\n\trm out || true\n\t./run || exit 1\n")],
        &["make test"],
    );
    check(&[("Makefile", "test: $(CASES)\n\t@echo done\n")], &["make test"]);
}

#[test]
fn a_task_with_tests_of_its_own_is_a_check() {
    check(
        &go_with(&[("Makefile", "test:\n\t./test.sh\n"), ("test.sh", "")]),
        &[GO_TEST, "make test"],
    );
    check(
        &[("Makefile", "test:\n\t./run\n"), ("test/a.c", "")],
        &["make --always-make test"],
    );
    check(
        &[("Makefile", ".PHONY: test\ntest:\n\t./run\n"), ("test/a.c", "")],
        &["make test"],
    );
    check(&[("Justfile", "test:\n  ./run\n")], &["just test"]);
    check(
        &[("mise.toml", "[tasks.test]\nrun = './run'")],
        &["mise --yes run test"],
    );
}

#[test]
fn a_task_gets_the_setup_of_its_language() {
    check(
        &[
            ("Makefile", "test:\n\tpython runtests.py\n"),
            ("runtests.py", ""),
            ("requirements.txt", "six"),
        ],
        &[
            "setup: uv venv",
            "setup: uv pip install -r requirements.txt",
            "sh -c '. .venv/bin/activate && make test'",
        ],
    );
    check(
        &[
            ("Makefile", "test:\n\tnpx tape t.js\n"),
            ("package.json", r#"{"dependencies": {"tape": "1"}}"#),
        ],
        &["setup: npm install --no-save --no-audit --no-fund", "make test"],
    );
}

#[test]
fn installs_of_all_languages_come_before_any_build() {
    let manifest = r#"{"scripts": {"build": "tsc", "test": "node --test dist/"}}"#;
    check(
        &[
            ("web/package.json", manifest),
            ("Cargo.toml", "[dependencies]"),
            ("tests/a.rs", ""),
        ],
        &[
            "setup: cargo generate-lockfile",
            "setup: sh -c 'cd web && npm run build'",
            "sh -c 'cd web && npm test'",
            "cargo test --no-fail-fast",
        ],
    );
}

#[test]
fn tests_that_no_check_runs_are_named_or_refused() {
    check(
        &go_with(&[
            ("e2e/package.json", r#"{"scripts": {"test": "playwright test"}}"#),
            ("e2e/a.spec.ts", ""),
        ]),
        &[
            GO_TEST,
            "left out: e2e: it holds a project with JavaScript tests of its own",
        ],
    );
    check(
        &go_with(&[
            ("b.go", ""),
            ("c.go", ""),
            ("d.go", ""),
            ("scripts/test_release.py", "def test_a(): pass"),
        ]),
        &[GO_TEST, "left out: scripts: nothing says how to run its Python tests"],
    );
    check(
        &go_with(&[("Gemfile", ""), ("spec/a_spec.rb", "")]),
        &[
            "refused: cannot tell how to run the Ruby tests of this project, such as spec/a_spec.rb; \
           name each command with --check; the other tests run with `go test -count=1 -v ./...`",
        ],
    );
    check(
        &[("README.md", "")],
        &[
            "refused: cannot tell how to test this project; name the command that runs its tests, as in --check 'make test'",
        ],
    );
}

#[test]
fn a_check_that_the_change_drops_or_narrows_is_noticed() {
    let dropped = |before: &[(&str, &str)], after: &[(&str, &str)]| {
        let on_base = ask(before, EVERYTHING, |project| project.detect().unwrap());
        let dropped = ask(after, EVERYTHING, |project| {
            project.dropped_checks(&on_base, &project.detect().unwrap())
        });
        dropped.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let with_web = go_with(&[("web/package.json", r#"{"scripts": {"test": "ava"}}"#)]);
    assert_eq!(
        dropped(&with_web, &go_with(&[("web/package.json", "{}")])),
        ["sh -c 'cd web && npm test'"]
    );
    assert_eq!(dropped(&with_web, &GO_MODULE), [""; 0]);
    assert_eq!(
        dropped(&GO_MODULE, &go_with(&[("Makefile", "test:\n\tgo test -short")])),
        [GO_TEST]
    );

    let plain = [("package.json", r#"{"scripts": {"test": "ava"}}"#)];
    assert_eq!(
        dropped(&plain, &[("package.json", r#"{"scripts": {"test": "xo && ava"}}"#)]),
        [""; 0]
    );
    assert_eq!(
        dropped(
            &plain,
            &[("package.json", r#"{"scripts": {"test": "xo && ava -m easy"}}"#)]
        ),
        ["npm test"]
    );

    let unittest = ("test_a.py", "class A(TestCase): pass");
    assert_eq!(
        dropped(&[unittest], &[unittest, ("test_b.py", "def test_b(): pass")]),
        [""; 0]
    );
}

#[test]
fn features_that_are_off_are_listed() {
    let manifest = "[package]\n[features]\ndefault = ['std']\nstd = ['alloc']\nalloc = []\nserde = []\n";
    check(
        &[("Cargo.toml", manifest), ("tests/a.rs", "")],
        &[
            "cargo test --no-fail-fast",
            "left out: Cargo.toml: the code behind features that are off by default: serde",
        ],
    );
}
