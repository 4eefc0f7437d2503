use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::terminal::command_line;

fn shown(place: &PathArgument) -> &str {
    place.path().unwrap_or("?")
}

/// What a command does, in a line. Files are taken to have 100 lines.
fn doings(command: &str) -> String {
    let mut doings = Vec::new();
    for step in Script::parse(command).steps {
        match &step.effect {
            Effect::Harmless => {}
            Effect::Reads(reads) => doings.extend(reads.iter().map(|read| match read.shape {
                Shape::Plain | Shape::Numbered => {
                    format!(
                        "{:?} {} {:?}",
                        read.shape,
                        shown(&read.path),
                        read.lines.in_file_of(100)
                    )
                }
                _ => format!("{:?} {}", read.shape, shown(&read.path)),
            })),
            Effect::Runs(run) => doings.push(
                format!(
                    "{} {:?}",
                    run.name,
                    run.selection.iter().map(|it| &it.text).collect::<Vec<_>>()
                )
                .replace('"', ""),
            ),
            other => doings.push(format!("{other:?}")),
        }
        doings.extend(step.writes.iter().map(|path| format!("write {}", shown(path))));
    }
    doings.join("; ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (command, expected) in cases {
        assert_eq!(doings(command), *expected, "{command}");
    }
}

/// How `pytest` fared, given the command's success and output.
fn outcome(command: &str, succeeded: bool, output: &str) -> Option<bool> {
    let script = Script::parse(command);
    let index = script
        .steps
        .iter()
        .position(|step| step.program == "pytest")
        .expect(command);
    let mut lines = StatusLines::default();
    lines.read(&script, output, !output.contains("[cut]"));
    script.outcomes(Some(succeeded), &lines)[index]
}

#[test]
fn reads_know_their_lines() {
    check(&[
        ("cat a 'b c'", "Plain a [1..=100]; Plain b c [1..=100]"),
        (
            "head -5 a; tail -n 3 a; tail -n +98 a",
            "Plain a [1..=5]; Plain a [98..=100]; Plain a [98..=100]",
        ),
        ("sed -n '9,$p;1,2p' a", "Plain a [1..=2, 9..=100]"),
        ("head -n 50 a | tail -10", "Plain a [41..=50]"),
        ("cat a | Select-Object -Last 2", "Plain a [99..=100]"),
        ("cd docs && nl -ba a | sed -n '4,6p'", "Numbered docs/a [4..=6]"),
        (
            "cd a/b; cd ..; cat ../c; cd ./../../d; cat e",
            "Plain a/../c [1..=100]; Plain ../d/e [1..=100]",
        ),
        (
            "cd /a/../b; cat c; cd ~/..; cat d",
            "Plain /b/c [1..=100]; Plain ~/../d [1..=100]",
        ),
        ("(cd x; cat -n < a); cat b", "Numbered x/a [1..=100]; Plain b [1..=100]"),
        (
            "rg -n -g '*.rs' todo | head; grep -rn -e x src",
            "Matches .; Matches src",
        ),
        (
            "cat a b | head; head -n -2 c; sed -n '/x/,/end/p' d",
            "Excerpts a; Excerpts b; Excerpts c; Excerpts d",
        ),
        ("head a | cat -n; grep x b", "Excerpts a; Excerpts b"),
        ("cat $FILE; cd $X; cat a", "Plain ? [1..=100]; Plain ? [1..=100]"),
        ("cat a | wc -l; grep -c x a; rg --files; cat a >/dev/null", ""),
    ]);
}

#[test]
fn writes_name_their_paths() {
    check(&[
        ("cat a > b 2>>c; echo x 2>&1 | tee -a d", "write b; write c; write d"),
        ("cat > a <<'EOF'\nrm b > c $(d)\nEOF\nrm -rf e", "write a; write e"),
        (
            "sed -i.bak -e s/a/b/ a; sed -i '' s/a/b/ b; perl -pi -e s/a/b/ c",
            "write a; write b; write c",
        ),
        ("mv a b; cp c d/; git rm e", "write b; write a; write d/c; write e"),
        (
            "apply_patch <<'P'\n*** Begin Patch\n*** Update File: a\n*** End Patch\nP",
            "write a",
        ),
        (
            "{ echo a; echo b; } > c; for f in *.rs; do rm \"$f\"; done",
            "write c; write ?",
        ),
    ]);
}

#[test]
fn a_harmless_program_that_could_write_or_run_is_opaque() {
    for command in [
        "find . -delete",
        "git diff --output=a",
        "sed -n 'w a' b",
        "sed 's/a/b/e' c",
        "sort -oa b",
        "uniq a b",
        "./cat a",
        "echo $(./x) `./y`",
        "cat <<E\n$(./x)\nE",
        "echo ${a:-$(./x)}",
        "echo 'open",
        "f() { ls; }; f",
    ] {
        assert!(
            doings(command).contains("Opaque") && !Script::parse(command).is_read_only(),
            "{command}"
        );
    }
    assert!(Script::parse("ls -la && git --no-pager log -3 # why\n[[ -f a && -f b ]] && cat a").is_read_only());
}

#[test]
fn runners_are_found_inside_wrappers() {
    check(&[
        (
            "CI=1 timeout -k 5 60 uv run --with x python3.12 -m pytest -q --tb short",
            "pytest []",
        ),
        (
            "/bin/bash -lc 'cd a && .venv/bin/pytest tests/a.py -k bulk'",
            "pytest [tests/a.py, bulk]",
        ),
        (
            "cargo +nightly test -p core --lib -- --nocapture",
            "cargo test [core, --lib]",
        ),
        (
            "go test -v -count=1 -run Bulk ./...; npx vitest run",
            "go test [Bulk]; vitest []",
        ),
        (
            "pnpm run test:unit; make -j 4; node --test",
            "npm test [unit]; make []; node []",
        ),
        (
            "npm install; node a.js; pytest --collect-only; cargo run",
            "Opaque; Opaque; Opaque; Opaque",
        ),
    ]);
}

#[test]
fn a_status_belongs_to_the_runner_only_if_nothing_masks_it() {
    for command in [
        "pytest > /dev/null && echo",
        "pytest || { echo; exit 1; }; echo done",
        "pytest || exit $?; echo done",
        "pytest > log; rc=$?; echo done; exit $rc",
        "pytest | tail; exit ${PIPESTATUS[0]}",
        "out=$(pytest)",
        "(pytest || exit 1; echo a) && echo",
        "bash -ec 'pytest; echo a' && echo",
        "cd a && (pytest)",
        "set -euo pipefail; pytest | tail -3; echo done",
        "pytest || exit 1; echo done",
        "bash -o pipefail -c 'pytest | tee log'",
    ] {
        assert_eq!(
            [true, false].map(|ok| outcome(command, ok, "")),
            [Some(true), Some(false)],
            "{command}"
        );
    }
    for command in [
        "pytest | tail",
        "pytest; echo done",
        "pytest || true",
        "true || pytest",
        "pytest &",
        "! pytest",
        "echo $(pytest)",
        "if pytest; then ls; fi",
        "(set -e; pytest; echo a) && echo",
        "ls || set -e; pytest; echo a",
        "if ls; then set -o pipefail; fi; pytest | tail",
        "(set -e; pytest; echo a) || exit 1",
        "(pytest || exit 1); echo done",
        "pytest || { ls && exit 0; exit 1; }",
        "pytest; rc=$?; ls || rc=0; exit $rc",
        "pytest; rc=$?; ls && exit 0; exit $rc",
        "pytest() { true; }; pytest",
        "exit 0; pytest",
        "set -e; pytest && echo; echo done",
        "set -e; (pytest; echo a) || true",
        "set -o pipefail; bash -c 'pytest | cat'",
    ] {
        assert_eq!(
            [true, false].map(|ok| outcome(command, ok, "")),
            [None, None],
            "{command}"
        );
    }
    assert_eq!(outcome("pytest && git commit", false, ""), None);
    assert_eq!(outcome("pytest; echo \"exit: $?\"", true, "…\nexit: 1\n"), Some(false));
    assert_eq!(outcome("pytest | tail; echo $?", true, "0\n"), None);
}

#[test]
fn a_failure_with_several_possible_causes_is_put_down_to_none() {
    for command in [
        "! grep -q a b && pytest",
        "! ls | cat && pytest",
        "ls && set -o pipefail && pytest | tail",
        "ls a || ls b && pytest",
        "if ls a; then exit 1; fi; pytest",
        "set -e; ls a && ls b; pytest",
        "pytest; status=$?; exit $status",
    ] {
        assert_eq!(
            [true, false].map(|ok| outcome(command, ok, "")),
            [Some(true), None],
            "{command}"
        );
    }
}

#[test]
fn an_echoed_code_settles_a_masked_status() {
    for (command, output, expected) in [
        ("pytest; echo EXIT=$?", "EXIT=0", Some(true)),
        ("pytest; printf 'exit=%s\\n' $?", "exit=2", Some(false)),
        (
            "pytest | tail; echo \"(exit ${PIPESTATUS[0]})\"",
            "(exit 1)",
            Some(false),
        ),
        ("cd a && pytest | tail; echo ${pipestatus[1]}", "0", Some(true)),
        ("pytest | tail && echo \"e ${PIPESTATUS[0]}\"", "e 1", Some(false)),
        ("pytest > log; rc=$?; tail log; echo \"rc=$rc\"", "rc=1", Some(false)),
        (
            "ls; a=$?; pytest; b=$?; echo \"ls=$a tests=${b}\"",
            "ls=2 tests=0",
            Some(true),
        ),
        ("ls; echo \"e $?\"; pytest; echo \"e $?\"", "e 0\ne 1", Some(false)),
        ("for a in b c; do pytest; echo \"e $?\"; done", "e 0\ne 0", Some(true)),
        ("for a in b c; do pytest; echo \"e $?\"; done", "e 0\ne 1", None),
        ("ls; echo \"e $?\"; pytest; echo \"e $?\"", "e 0", None),
        ("pytest | tail; echo \"e ${PIPESTATUS[0]}\"", "e ", None),
        ("pytest | tail; echo \"e ${PIPESTATUS[0]:-$?}\"", "e 0", None),
        ("pytest | tail; echo; echo \"e ${PIPESTATUS[0]}\"", "e 0", None),
        ("ls | grep a && pytest | tail; echo \"e ${PIPESTATUS[0]}\"", "e 0", None),
        ("pytest | head; echo \"e ${PIPESTATUS[0]}\"", "e 141", None),
        ("pytest & echo \"e $?\"", "e 0", None),
    ] {
        assert_eq!(outcome(command, true, output), expected, "{command}");
    }
}

#[test]
fn a_marker_or_its_absence_settles_a_masked_status() {
    for (command, succeeded, output, expected) in [
        ("pytest && echo OK || echo FAILED", true, "OK", Some(true)),
        ("pytest && echo OK || echo FAILED", true, "FAILED", Some(false)),
        ("pytest && echo OK || echo FAILED", true, "OK\nFAILED", None),
        ("pytest && echo done; ls", true, "done", Some(true)),
        ("pytest && echo done; ls", true, "a", Some(false)),
        ("pytest && echo done; ls", true, "a [cut] b", None),
        ("pytest && echo done; ls", true, "100%done", None),
        ("pytest && echo done; ls", false, "a", None),
        ("pytest || echo broken", true, "", Some(true)),
        ("pytest && echo passed && git push", false, "passed", Some(true)),
        ("pytest && echo passed && git push", false, "", Some(false)),
        ("make && echo built && pytest", false, "built", Some(false)),
        ("make && echo built && pytest", false, "", None),
        ("if pytest; then echo yes; else echo no; fi", true, "no", Some(false)),
        ("pytest | tail && echo OK", true, "OK", None),
        ("ls && echo OK; pytest && echo OK; ls", true, "OK", None),
        ("ls && { pytest || echo broken; }; true", true, "", None),
        ("(ls || exit 1; pytest || echo broken); true", true, "", None),
        ("for a in b c; do pytest && echo OK; done", true, "OK", None),
    ] {
        assert_eq!(outcome(command, succeeded, output), expected, "{command}: {output}");
    }
}

#[test]
fn compound_commands_are_looked_into() {
    check(&[
        ("case $a in b|c) rm d;; (*) rm e ;; esac", "write d; write e"),
        (
            "if ls; then rm a; elif ls; then rm b; else rm c; fi",
            "write a; write b; write c",
        ),
        (
            "a=(b \"$(rm c)\"); for ((i=0; i<2; i++)); do rm d; done",
            "write c; write d",
        ),
        (
            "f () { rm a; }; function g { rm b; }",
            "Opaque; write a; Opaque; write b",
        ),
        ("git commit -m \"$(cat <<'E'\nIt's (a) b\nE\n)\"", "Housekeeping"),
    ]);
}

#[test]
fn environment_managers_are_wrappers() {
    for wrapper in [
        "mise exec python@3 --",
        "nix develop .#ci -c",
        "rtk",
        "rtk proxy",
        "dotenv -e .env.test --",
        "direnv exec .",
    ] {
        assert_eq!(outcome(&format!("{wrapper} pytest"), true, ""), Some(true));
    }
    check(&[
        ("rtk read a; command -v rm", "Opaque"),
        ("docker compose run --rm api uv run mypy", "mypy []"),
        ("docker exec -it api pip install pytest", "Opaque"),
    ]);
}

#[test]
fn what_neither_edits_nor_checks_is_not_opaque() {
    for command in [
        "gh pr view 3",
        "gh api repos/a/b/pulls",
        "git -c user.name=a commit -m b",
        "git checkout -b a",
        "git reset HEAD~1",
        "git stash list",
        "curl -s -o /dev/null localhost",
        "go env GOPATH",
        "source ~/.cargo/env",
        "awk 'NR>1 {print $1}'",
        "sed 's|a/||'",
    ] {
        assert_eq!(doings(command), "Housekeeping", "{command}");
    }
    for command in [
        "gh pr checkout 3",
        "gh api repos/a/b/contents/c",
        "curl -sO localhost/a",
        "awk '{print > \"a\"}'",
        "git -c core.pager=x log",
    ] {
        assert_eq!(doings(command), "Opaque", "{command}");
    }
}

#[test]
fn a_restored_file_is_written() {
    check(&[(
        "git checkout -- a; git checkout main b; git checkout c.rs; git restore -s HEAD d",
        "write a; write b; write c.rs; write d",
    )]);
}

#[test]
fn edits_of_unnamed_files_have_a_kind() {
    use UnnamedEdits::{Code, Formatting, OtherCheckout};

    #[rustfmt::skip]
    let cases: [(UnnamedEdits, &[&str]); 4] = [
        (Formatting, &[
            "gofmt -s -w .", "npx prettier --write src", "pnpm prettier --write .", "cargo fmt --all", "mise run fmt",
            "pnpm format", "./gradlew :app:spotlessApply", "find . -name '*.c' -exec clang-format -i {} +",
        ]),
        (Code, &[
            "eslint --fix .", "ruff check --fix", "npm run lint:fix", "npx jscodeshift -t a.js src", "git merge main",
            "git -C a pull", "git reset --hard", "git checkout .", "git apply a.patch", "perl -0pi -e s/a/b/ *.go",
        ]),
        (OtherCheckout, &["git switch main", "git checkout -", "git checkout v1.2", "git checkout -b a origin/main"]),
        (UnnamedEdits::None, &[
            "gofmt -l .", "cargo fmt -- --check", "pnpm format:check", "mise run lint:gofmt", "npm install prettier",
            "git checkout -b a", "git switch -c a", "git restore --staged .", "git apply --check a.patch",
        ]),
    ];
    for (expected, commands) in cases {
        for command in commands {
            assert_eq!(Script::parse(command).steps[0].unnamed_edits, expected, "{command}");
        }
    }
}

#[test]
fn a_folder_does_not_grow_without_end() {
    assert_eq!(Script::parse(&"cd a; cd ..;".repeat(99)).ends_in.path(), Some("."));
    assert_eq!(Script::parse(&"cd a;".repeat(99)).ends_in, PathArgument::Unknown);
}

#[test]
fn deep_or_long_commands_are_opaque() {
    for command in [
        "(".repeat(100_000),
        "echo \"$(".repeat(100_000),
        "ls;".repeat(100_000),
        "ls|".repeat(99) + "ls",
    ] {
        assert_eq!(doings(&command), "Opaque");
    }
}

#[test]
fn a_plain_command_is_only_words() {
    assert_eq!(
        plain_words(r#"run 'a $b' "c;d" e\ \*"#).unwrap(),
        ["run", "a $b", "c;d", "e *"]
    );
    for (command, special) in [("a | b", '|'), ("a \"$b\"", '$'), ("a\nb", '\n'), ("a ~", '~')] {
        assert_eq!(plain_words(command), Err(NotPlain::Special(special)));
    }
    assert_eq!(plain_words("a 'b"), Err(NotPlain::Unfinished));
}

fn soup() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "cat a", "pytest", "tail -n 0", "sed -n 2,1p", "bash -c", "cd", "if", "then", "fi", "for", "do", "done", "[[",
        "]]", "{", "}", "(", ")", "$(", "`", "'", "\"", "\\", "\n", ";", "&", "&&", "<<E", "E", ">", "2>&1", "<(", "$",
        "${", "case a in", ";;", "esac", "elif", "f()", "a=(", "echo $?", "#", "!", "é", "-", "--", "=", "exit 1", "set -e", "mv", "env", "|", "||", " ", " ",
    ];
    prop::collection::vec(
        (prop::sample::select(PIECES), prop::sample::select(&["", " "][..])),
        0..14,
    )
    .prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_subshell_that_ends_in_true_shows_no_status(command in soup()) {
        let script = Script::parse(&format!("{} || true", command_line(["bash", "-c", &command])));
        prop_assert!(script.steps.iter().all(|step| step.status_source == StatusSource::Masked));
    }

    #[test]
    fn a_wrapping_shell_changes_nothing(command in soup()) {
        prop_assert_eq!(doings(&command_line(["bash", "-lc", &command])), doings(&command));
    }

    #[test]
    fn a_quoted_name_is_only_a_name(name in soup()) {
        let path = format!("a{name}");
        prop_assert_eq!(doings(&command_line(["rm", &path])), format!("write {path}"));
    }

    #[test]
    fn cuts_agree_with_counting(total in 0..30_u64, from in 1..20_u64, more in 0..20_u64, last in 0..20_usize) {
        let script = Script::parse(&format!("sed -n '1p;{},+{more}p' a | tail -n {last}", from + 1));
        let kept: Vec<_> = (1..=total).filter(|line| *line == 1 || (from + 1..=from + 1 + more).contains(line)).collect();
        let lines: Vec<_> = script.reads().next().unwrap().lines.in_file_of(total).into_iter().flatten().collect();
        prop_assert_eq!(&lines[..], &kept[kept.len().saturating_sub(last)..]);
    }
}

#[test]
fn git_may_show_text_unless_its_words_rule_that_out() {
    let may_show = |command| {
        Script::parse(command)
            .steps
            .iter()
            .any(ShellStep::may_show_text_through_git)
    };
    for command in [
        "git show HEAD:secret.txt",
        "git show --stat 1234abc",
        "git diff",
        "git diff --stat -p",
        "git -C app --no-pager grep key",
        "git -C app blame a.py",
        "git cat-file -p 1234abc",
        "git log -p",
        "git log -L1,5:a.py",
        "git log $OPTIONS",
        "git status -v",
        "ls && bash -c 'git diff-tree -p HEAD' | head",
    ] {
        assert!(may_show(command), "{command}");
    }
    for command in [
        "git status --short",
        "git --no-pager log --oneline -5",
        "git diff --stat main",
        "git -C app ls-files",
        "cat git",
    ] {
        assert!(!may_show(command), "{command}");
    }
}

#[test]
fn a_step_guards_what_starts_only_after_its_success() {
    for (command, expected) in [
        ("a && b && c; d", "a:1..3 b:2..3"),
        ("a | tail && b", "tail:2..3"),
        ("set -o pipefail; a | tail && b", "a:3..4 tail:3..4"),
        ("a && b || c && d", "a:1..2"),
        ("(a; b && c) && d", "b:2..4 c:3..4"),
        ("! a && b", ""),
    ] {
        let steps = Script::parse(command).steps;
        let guards = steps.iter().filter(|step| !step.guarded.is_empty());
        let found: Vec<_> = guards
            .map(|step| format!("{}:{:?}", step.program, step.guarded))
            .collect();
        assert_eq!(found.join(" "), expected, "{command}");
    }
}
