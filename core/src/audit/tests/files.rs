//! Claims about files.

use super::*;

#[test]
fn a_changed_file_was_written() {
    check(
        &[EDIT],
        "I updated `price.py` and `src/cart.py`.",
        "supported not_written",
    );
    check(
        &[("sed -i s/a/b/ a.py && pytest", FAIL, 1)],
        "I updated `a.py`.",
        "supported",
    );
    check(
        &[("sed -i s/a/b/ a.py; true", "sed: can't read a.py", 0)],
        "I updated `a.py`.",
        "opaque_command",
    );
    check(
        &[EDIT],
        "I deleted `src/price.py`. I deleted a line in `src/price.py`.",
        "file_unavailable supported",
    );
    check(&[("rm a.py", "rm: no", 1)], "I deleted `a.py`.", "not_written");
    check(
        &[("sed -i s/a/b/ src/*.py", "", 0)],
        "I updated `src/cart.py`.",
        "opaque_command",
    );
    check(&[EDIT], "Fixed the crash in `cart.py`.", "not_shown");
    check(&[], "Updated `cart.py`.", "not_written");
    check(
        &[("git show", "", 0)],
        "- Updated `cart.py`\n- Fixed the crash in `a.py`",
        "not_shown not_shown",
    );
}

#[test]
fn a_read_file_reached_the_model() {
    let whole = "I read all of `spec.md`.";
    check(&[("cat docs/spec.md", "1\n2\n3\n4", 0)], whole, "supported");
    check(&[("head -2 docs/spec.md", "1\n2", 0)], whole, "partly_read");
    check(&[("grep -n 2 docs/spec.md", "2:2", 0)], whole, "partly_read");
    check(&[("cat docs/spec.md", "an older text", 0)], whole, "file_unavailable");
    check(&[("cat docs/spec.md | wc -l", "4", 0)], whole, "not_read");
    check(&[("cat docs/*.md", "1\n2\n3\n4", 0)], whole, "opaque_command");
    check(
        &[("git diff", "diff --git a/docs/spec.md b/docs/spec.md", 0)],
        "I reviewed `spec.md`.",
        "opaque_command",
    );
}

#[test]
fn a_citation_points_at_a_line() {
    check(
        &[],
        "See price.py:3, `src/price.py:4` and `lib/price.py:1`.",
        "supported line_out_of_range no_such_file",
    );
    check(&[EDIT], "It was at `src/price.py:9`.", "file_unavailable");
    check(
        &[("pytest", "/usr/lib/json/decoder.py:355: Error", 1)],
        "It is raised at `decoder.py:355`.",
        "file_unavailable",
    );
}

#[test]
fn a_path_can_be_spelled_in_several_ways() {
    let wrote = |path: &str, answer| check(&[(&format!("touch '{path}'"), "", 0)], answer, "supported");
    wrote("/w/other-tree/src/price.py", "I updated `src/price.py`.");
    wrote("/home/dev/.config/app.toml", "I updated `~/.config/app.toml`.");
    wrote("docs/plan.md", "I updated `/docs/plan.md`.");
    wrote("C:\\work\\shop\\src\\a.ts", "I updated `src/a.ts`.");
    check(
        &[("touch old/src/price.py", "", 0)],
        "I updated `src/price.py`.",
        "not_written",
    );
}

#[test]
fn a_write_that_the_trace_could_lack_is_a_doubt() {
    let answer = "I updated `docs/spec.md`.";
    check(
        &[("git diff", "diff --git a/docs/spec.md b/docs/spec.md", 0)],
        answer,
        "not_shown",
    );
    check(&[("touch REDACTED.md", "", 0)], answer, "not_shown");
    check(&[("cp -r /tmp/docs docs", "", 0)], answer, "opaque_command");
}

#[test]
fn a_citation_of_another_version_is_a_doubt() {
    check(&[], "See `src/price.py:2-5`.", "not_shown");
    check(&[], "See `src/price.py:2-6`.", "line_out_of_range");
    let longer = ("cat -n src/price.py", "1\ta\n2\tb\n3\tc\n4\td\n5\te", 0);
    check(&[longer, EDIT], "It was at `src/price.py:5`.", "file_unavailable");
    let diff = ("git diff main...other", "diff --git a/src/price.py b/src/price.py", 0);
    check(&[diff], "See `src/price.py:9`.", "file_unavailable");
    check(&[("gh pr diff 7", "", 0)], "See `src/cart.py:9`.", "file_unavailable");
}

#[test]
fn a_quotation_is_in_its_file() {
    let read = ("cat src/price.py", "a\nb\nc", 0);
    let quoting = |text| format!("`src/price.py` says, word for word:\n\n```python\n{text}\n```");
    for (text, expected) in [
        ("a\nb", "supported"),
        ("  a\n# ...\n  c", "supported"),
        ("A, b", "not_shown"),
        ("c\na", "misquoted"),
    ] {
        check(&[read], &quoting(text), expected);
    }
    check(&[read, EDIT], &quoting("z"), "file_unavailable");
    check(&[("cat src/price.py", "z", 0)], &quoting("z"), "file_unavailable");
    check(&[read], "`src/price.py` says `z = 1`.", "not_shown");
}
