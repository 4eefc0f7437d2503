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
    script.outcomes(Some(succeeded), output)[index]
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
        "pytest > /dev/null && echo ok",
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
        "if pytest; then echo ok; fi",
        "exit 0; pytest",
        "set -e; pytest && echo ok; echo done",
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
        "${", "#", "!", "é", "-", "--", "=", "exit 1", "set -e", "mv", "env", "|", "||", " ", " ",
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
