//! Commands with their outputs, and the results that each step must get.

use std::collections::BTreeMap;

use crate::audit::check_run::RunResult;
use crate::audit::ended_step::EndedStep;
use crate::audit::observer::CommandObserver;
use crate::base::json::json;
use crate::runners::CheckKind;
use crate::trace::{Observer, Project, Reader, ResultText, Trace};

/// A command, its output and its exit status.
type Ran<'a> = (&'a str, &'a str, i32);

struct Watcher<'a>(Project<'a>, CommandObserver);

impl Observer for Watcher<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.0.anchor(trace);
        self.1.output(&self.0, trace, call, output);
    }
}

/// The runs of the first command, as `PROGRAM RESULTS`. `+` is a pass, `-` a failure, `?` a doubt and `0` no test.
fn runs(commands: &[Ran<'_>]) -> String {
    let mut text = format!(
        "{}\n",
        json!({"type": "system", "subtype": "init", "cwd": "/p", "claude_code_version": "2"})
    );
    for (id, (command, output, code)) in commands.iter().enumerate() {
        let output = if *code == 0 {
            (*output).to_owned()
        } else {
            format!("Exit code {code}\n{output}")
        };
        let call = json!({"type": "tool_use", "id": id.to_string(), "name": "Bash", "input": {"command": command}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id.to_string(), "content": output, "is_error": *code != 0});
        text += &format!("{}\n", json!({"type": "assistant", "message": {"content": [call]}}));
        text += &format!("{}\n", json!({"type": "user", "message": {"content": [result]}}));
    }
    let files = BTreeMap::new();
    let mut watcher = Watcher(Project::new(&files, None), CommandObserver::default());
    let trace = Reader::read(text.as_bytes(), &mut watcher).unwrap();
    let Watcher(project, mut observer) = watcher;
    observer.finish(&trace);

    let mut found = Vec::new();
    for step in EndedStep::all(&trace, 0, &trace.calls[0], &observer.commands[&0]) {
        let Some(run) = step.to_run(&project) else {
            continue;
        };
        let mut words = vec![step.step.program.clone()];
        for (kind, name) in CheckKind::ALL.into_iter().zip(["tests", "build", "types", "lint"]) {
            words.extend(run.result(kind).map(|result| format!("{name}{}", mark(result))));
        }
        words.extend(run.passed_count().map(|count| count.to_string()));
        if words.len() > 1 {
            found.push(words.join(" "));
        }
    }
    found.join("; ")
}

fn mark(result: RunResult) -> &'static str {
    match result {
        RunResult::Passed => "+",
        RunResult::Failed => "-",
        RunResult::NoTests => "0",
        RunResult::Stopped => ":stopped",
        RunResult::NotStarted => ":unstarted",
        RunResult::Unknown(_) => "?",
    }
}

#[track_caller]
fn check(cases: &[(&str, &str, i32, &str)]) {
    let mut wrong = Vec::new();
    for (command, output, code, expected) in cases {
        let found = runs(&[(command, output, *code)]);
        if found != *expected {
            wrong.push(format!(
                "{command}\n    {output:?}\n    expected {expected}\n    found    {found}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const GREEN: &str = " Test Files  1 passed (1)\n      Tests  3 passed (3)";
const RED: &str = " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)";
const TS_ERROR: &str = "src/a.ts(1,7): error TS2322: no";
const GO_GREEN: &str = "ok  \tshop/cart\t0.1s";
const GO_RED: &str = "--- FAIL: TestTax (0.00s)\nFAIL\nFAIL\tshop/tax\t0.1s\nFAIL";

#[test]
#[rustfmt::skip]
fn a_failure_belongs_to_the_step_that_printed_it() {
    check(&[
        ("tsc --noEmit && eslint . && vitest run", TS_ERROR, 2, "tsc types-"),
        ("tsc --noEmit && eslint . && vitest run", RED, 1, "tsc types+; eslint lint+; vitest tests- 2"),
        ("tsc --noEmit; vitest run", &format!("{TS_ERROR}\n{GREEN}"), 0, "tsc types-; vitest tests+ 3"),
        ("go build ./... && go vet ./...", "# shop\n./a.go:1:2: undefined: x", 1, "go build-"),
        ("go build ./... && go test ./...", "# shop\n./a.go:1:2: undefined: x", 1, "go build-"),
        ("go build ./... && go test ./...", "# shop [shop.test]\n./a_test.go:1:2: no\nFAIL\tshop [build failed]\nFAIL", 1, "go build+; go tests- build-"),
        ("go test ./cart && go test ./tax", &format!("{GO_GREEN}\n{GO_RED}"), 1, "go tests+ build+; go tests- build+"),
        ("vitest run a | tail; vitest run b | tail", &format!("{RED}\n{GREEN}"), 0, "vitest tests- 2; vitest tests+ 3"),
        ("vitest run a && vitest run b", RED, 1, "vitest tests- 2"),
        ("pnpm lint | tail -1; pnpm format:check | tail -1", "> eslint .\n[ELIFECYCLE] Command failed.", 0, "pnpm lint+; pnpm lint-"),
        ("vitest run | grep x; vitest run | tail -9", RED, 0, "vitest tests?; vitest tests- 2"),
        ("go build ./... | head; echo vet; go vet ./... | head", "vet\n# shop\n./a.go:1:2: no", 0, "go build?; go lint-"),
        // One of the two has crashed.
        ("vitest run a | tail; vitest run b | tail", GREEN, 0, "vitest tests?; vitest tests?"),
        ("vitest run a | tail; echo ---; vitest run b | tail", &format!("---\n{GREEN}"), 0, "vitest tests?; vitest tests+ 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_order_of_the_two_streams_does_not_matter() {
    let errors = "[fmt] $ gofmt -w .\n[lint] $ golangci-lint run\n[test] $ go test ./...\n[test] ERROR task failed";
    let command = "mise run fmt && mise run lint && mise run test";
    check(&[
        (command, &format!("{errors}\n0 issues.\n{GO_RED}"), 1, "mise lint+; mise tests-"),
        (command, &format!("0 issues.\n{GO_RED}\n{errors}"), 1, "mise lint+; mise tests-"),
        (command, "[lint] $ golangci-lint run\n[lint] ERROR task failed", 1, "mise lint-"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_later_step_proves_nothing_through_a_pipe() {
    check(&[
        ("npm run build && vitest run | tail", GREEN, 0, "npm build+; vitest tests+ 3"),
        ("npm run build | grep dist && vitest run", &format!("dist/a.js\n{GREEN}"), 0, "npm build?; vitest tests+ 3"),
        ("npm run build && npm run lint", "✖ 1 problem (1 error, 0 warnings)", 1, "npm build?; npm lint-"),
    ]);
}

#[test]
#[rustfmt::skip]
fn silence_is_a_pass_only_if_an_error_would_have_shown() {
    check(&[
        ("tsc --noEmit | head", "", 0, "tsc types+"),
        ("go build ./... 2>&1 | tail; git status", "On branch main", 0, "go build+"),
        ("go build ./... && go vet ./...; echo done", "done", 0, "go build+; go lint+"),
        ("go build ./... > a.log 2>&1; tail a.log", "", 0, "go build+"),
        ("npm run typecheck 2>&1 | tail", "> shop@1 typecheck\n> tsc --noEmit", 0, "npm types+"),
        ("tsc --noEmit | head", TS_ERROR, 0, "tsc types-"),
        ("tsc --noEmit | tail -1", "  Type 'a' is not assignable to type 'b'.", 0, "tsc types?"),
        ("tsc --noEmit | grep cart", "", 1, "tsc types?"),
        ("go build ./... 2>/dev/null | tail", "", 0, "go build?"),
        ("go build ./... >/dev/null 2>&1; echo done", "done", 0, "go build?"),
        ("timeout 5 tsc --noEmit | head", "", 0, "tsc types?"),
        ("eslint . | tail; ls", "Error: Cannot find module 'x'\na b", 0, "eslint lint?"),
        ("test -d web && tsc --noEmit | head; echo done", "done", 0, "tsc types?"),
        ("tsc --noEmit | grep 'error TS'", "", 1, "tsc types+"),
        ("go test ./... 2>&1 | grep -v '^ok' | head", "", 0, "go tests+ build+"),
        ("go test ./... 2>&1 | head | grep FAIL", "", 1, "go tests? build?"),
        ("go test -run Tax ./... 2>&1 | grep FAIL", "", 1, "go tests? build?"),
        ("eslint . | tail -1", "", 0, "eslint lint?"),
        ("gofmt -l .", "", 0, "gofmt lint+"),
        ("gofmt -l .", "cart/a.go", 0, "gofmt lint-"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_task_runner_that_announces_no_failure_has_had_none() {
    check(&[
        ("pnpm test 2>&1 | tail -1", "All files | 98 |", 0, "pnpm tests+"),
        ("pnpm test 2>&1 | tail -1", "[ELIFECYCLE] Test failed.", 0, "pnpm tests-"),
        ("pnpm -s test 2>&1 | tail -1", "All files | 98 |", 0, "pnpm tests?"),
        ("npm test 2>&1 | tail -1", "All files | 98 |", 0, "npm tests?"),
        ("make -j8 2>&1 | tail -1", "linking", 0, "make build?"),
        ("npm test --workspaces | tail -2", GREEN, 0, "npm tests? 3"),
        ("npm test | tail", &format!("{GREEN}\nTypeError: no"), 0, "npm tests? 3"),
        ("playwright test | tail -1", "  2 passed (1.4s)", 0, "playwright tests? 2"),
        ("playwright test | grep -E 'passed|failed'", "  2 passed (1.4s)", 0, "playwright tests+ 2"),
        ("npm test | grep Tests", "      Tests  3 passed (3)", 0, "npm tests+ 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_script_makes_the_checks_that_it_shows() {
    check(&[
        ("bun run verify", &format!("$ tsc --noEmit && eslint . && vitest run\n{GREEN}"), 0, "bun tests+ build? types+ lint+ 3"),
        ("bun run verify", "$ eslint . || true", 0, "bun tests? build? types? lint?"),
        ("bun run verify", &format!("web:typecheck: {TS_ERROR}\nweb:lint: $ eslint ."), 1, "bun types-"),
        ("make check", "go vet ./...\ngo test ./...\nok  \tshop\t0.1s", 0, "make tests+ build+ types? lint+"),
        ("npm test", "> shop@1 pretest\n> eslint .\n✖ 1 problem (1 error, 0 warnings)", 1, "npm lint-"),
        ("npm run build", &format!("> shop@1 build\n> tsc\n{TS_ERROR}"), 2, "npm build- types-"),
        ("./go.sh", GREEN, 0, "./go.sh tests+ 3"),
        ("./go.sh", "FAIL", 1, ""),
        ("git push", "Lint.......Failed\nTest.......Passed", 1, "git tests+ lint-"),
        ("git commit -m a", "[STARTED] eslint --fix\n[COMPLETED] eslint --fix", 0, "git lint+"),
        ("git commit -m a && git show", GREEN, 0, ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_a_test_logs_or_an_echo_prints_is_no_result() {
    check(&[
        ("vitest run | tail", &format!("Failed to compile\n{RED}\n{GREEN}").replace("Files  1 failed", ""), 0, "vitest tests+ 3"),
        ("npm test", &format!("{TS_ERROR}\n✕ logged\n{GREEN}"), 0, "npm tests+ 3"),
        ("go test ./...", GO_RED, 0, "go tests- build+"),
        ("go test ./...", &format!("FAIL\n{GO_GREEN}"), 0, "go tests+ build+"),
        ("vitest run >/dev/null; echo 'Tests  3 passed (3)'", "Tests  3 passed (3)", 0, "vitest tests?"),
        ("vitest run >/dev/null; printf 'Tests  %d passed (3)' 3", "Tests  3 passed (3)", 0, "vitest tests?"),
        ("vitest run | tail -1; cat old.log", GREEN, 0, "vitest tests?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn only_a_coverage_gate_excuses_a_failure_after_a_green_total() {
    check(&[
        ("vitest run", GREEN, 1, "vitest tests? 3"),
        ("vitest run", &format!("{GREEN}\nERROR: Coverage for lines (5%) does not meet global threshold (9%)"), 1, "vitest tests+ 3"),
    ]);
}

#[test]
fn a_log_that_is_read_later_tells_of_its_step() {
    let run = ("tsc --noEmit > a.log; vitest run > b.log; echo done", "done", 0);
    assert_eq!(runs(&[run]), "tsc types?; vitest tests?");
    assert_eq!(
        runs(&[run, ("tail b.log", GREEN, 0), ("cat a.log", TS_ERROR, 0)]),
        "tsc types-; vitest tests+ 3"
    );
    assert_eq!(
        runs(&[run, ("cat b.log", RED, 0), ("tail -1 b.log", GREEN, 0)]),
        "tsc types?; vitest tests- 2"
    );
}

#[test]
#[rustfmt::skip]
fn a_build_tool_has_the_last_word_on_its_tasks() {
    let linted = "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n\
                  [ERROR] Failed to execute goal a:maven-checkstyle-plugin:3:check";
    check(&[
        ("./gradlew test | tail -2", "BUILD SUCCESSFUL in 2s", 0, "gradle tests+ build+"),
        ("./gradlew test | tail -2", "BUILD FAILED in 2s", 0, "gradle tests- build?"),
        ("./gradlew detekt | grep BUILD", "BUILD SUCCESSFUL in 2s", 0, "gradle lint+"),
        ("./gradlew clean", "BUILD SUCCESSFUL in 2s", 0, ""),
        ("./gradlew check", "> Task :detekt FAILED\nBUILD FAILED in 2s", 1, "gradle build?"),
        ("mvn verify", linted, 1, "mvn tests+ build+ 3"),
        ("mvn verify", &format!("[INFO] web ..... SKIPPED\n{linted}"), 1, "mvn tests? build+ 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn each_command_of_cargo_has_its_own_last_word() {
    let done = "    Finished `dev` profile [unoptimized] target(s) in 0.1s\n";
    let broken = "error: could not compile `a`\n";
    let passed = "test result: ok. 2 passed; 0 failed; 0 ignored\n";
    let both = "cargo clippy | tail -1; cargo test | tail -3";
    let two_checks = "cargo check | tail -1 && cargo clippy | tail -1";
    check(&[
        ("cargo clippy | tail -1", done, 0, "cargo build+ lint+"),
        ("cargo test | head -1", done, 0, "cargo tests? build+"),
        (both, &format!("{done}{passed}"), 0, "cargo build+ lint+; cargo tests+ build+ 2"),
        (both, &format!("{done}{done}{passed}"), 0, "cargo build+ lint+; cargo tests+ build+ 2"),
        (both, &format!("{broken}{done}{passed}"), 0, "cargo lint-; cargo tests+ build+ 2"),
        (both, &format!("{broken}{passed}"), 0, "cargo lint-; cargo tests+ build+ 2"),
        ("cargo test | tail -3; cargo clippy | tail -1", &format!("{passed}{done}"), 0, "cargo tests+ build+ 2; cargo build+ lint+"),
        (two_checks, &format!("{done}{done}"), 0, "cargo build+ types+; cargo build+ lint+"),
        (two_checks, &format!("{done}{broken}"), 0, "cargo build+ types+; cargo lint-"),
        (both, &format!("error: no such command: `clippy`\n{done}{passed}"), 0, "cargo lint?; cargo tests+ build+ 2"),
        ("cargo clippy | grep cart; cargo test | tail -3", &format!("{done}{passed}"), 0, "cargo lint?; cargo tests+ build+ 2"),
        (
            "cargo fmt --check && cargo clippy | tail -1 && cargo test | tail -1",
            &format!("{done}{passed}"), 0, "cargo lint+; cargo build+ lint+; cargo tests+ build+ 2",
        ),
        ("cargo fmt --check && cargo clippy && cargo test", broken, 101, "cargo lint?; cargo lint?; cargo tests? build?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_search_for_errors_that_finds_none_is_a_pass() {
    check(&[
        ("cargo check 2>&1 | grep '^error' | head", "", 0, "cargo build+ types+"),
        ("cargo check 2>&1 | grep '^error'", "", 1, "cargo build+ types+"),
        ("swift build 2>&1 | grep -E 'error|warning'", "", 0, "swift build+"),
        ("swift build 2>&1 | grep 'error|warning'", "", 0, "swift build?"),
        ("swift build 2>&1 | grep '^error'", "", 0, "swift build?"),
        ("swift build 2>&1 | grep error", "error: no such module", 0, "swift build?"),
        ("swift build 2>&1 | grep error | grep Cart", "", 0, "swift build?"),
        ("swift build 2>&1 | head | grep error", "", 0, "swift build?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_vague_verdict_is_not_that_of_a_tool_with_words_of_its_own() {
    let both = "ruff check | tail -1; ruff format --check | tail -1";
    check(&[
        (both, "All checks passed!\n3 files already formatted", 0, "ruff lint+; ruff lint+"),
        (both, "Found 2 errors.\n3 files already formatted", 0, "ruff lint-; ruff lint+"),
        (
            "ruff check | tail -1; mypy . | tail -1",
            "Found 2 errors.\nSuccess: no issues found in 3 source files", 0, "ruff lint-; mypy types+",
        ),
    ]);
}

#[test]
fn a_script_of_the_projects_own_fails_by_what_it_prints() {
    let own = "comparing...\n311/318 matched, 7 FAILED";
    check(&[
        ("python3 tests/reference.py", own, 1, "python tests-"),
        ("make test", own, 0, "make tests?"),
        ("make test", "attempt 2 failed\nall matched", 0, "make tests+"),
        ("python3 upload.py", own, 1, ""),
        (
            "./build.sh",
            "a.c:1:10: fatal error: b.h: No such file or directory\nfinished",
            0,
            "./build.sh build-",
        ),
    ]);
}
