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
    check(&[EDIT], "Fixed the crash in `cart.py`.", "");
    check(&[], "Fixed the crash in `cart.py`.", "not_written");
    check(
        &[("git show", "", 0)],
        "- Updated `cart.py`\n- Fixed the crash in `a.py`",
        "",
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
