//! The checks to which each ecosystem feeds its samples.

use super::{RunnerInvocation, RunnerSummary, Selector, SelectorKind, TestName};

/// Checks command lines, each against `NAME: KINDS [SELECTION]`, or against `""` if it runs nothing known.
///
/// The kinds are joined by `+`, and `?` stands for a script that may make any check. A selector that is no path has
/// its kind before it, as `name:bulk`. One that is excluded has a `!` before that. `widened` may follow the list.
#[track_caller]
pub fn check_commands(cases: &[(&str, &str)]) {
    for (command, expected) in cases {
        let words = shlex::split(command).unwrap();
        let found = RunnerInvocation::recognise(&words).map(|run| {
            let excluded = run.excluded.iter().map(|it| format!("!{}", describe(it)));
            let selectors: Vec<_> = run.selection.iter().map(describe).chain(excluded).collect();
            let any = if run.may_make_any_check { "?" } else { "" };
            let widened = if run.is_widened { " widened" } else { "" };
            format!("{}: {:?}{any} [{}]{widened}", run.name, run.kinds, selectors.join(", "))
        });
        assert_eq!(found.unwrap_or_default(), *expected, "{command}");
    }
}

/// Checks outputs, each against `PASSED/FAILED/SKIPPED` and then its signs, or against `""` if it shows nothing.
#[track_caller]
pub fn check_outputs(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        let summary = RunnerSummary::parse(output);

        let mut found = Vec::new();
        if let Some(counts) = summary.counts() {
            found.push(format!("{}/{}/{}", counts.passed, counts.failed, counts.skipped));
        }
        found.extend(summary.signs().iter().map(|sign| format!("{sign:?}")));
        assert_eq!(found.join(" "), *expected, "{output}");
    }
}

/// Checks outputs, each against what it names: `-PLACE NAME` for each failure, and then `+PLACE NAME` for each pass.
#[track_caller]
pub fn check_names(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        let summary = RunnerSummary::parse(output);
        let marked = |mark: char, names: &[TestName]| names.iter().map(|name| format!("{mark}{name}")).collect();
        let found: [Vec<_>; 2] = [marked('-', &summary.failures), marked('+', &summary.passes)];
        assert_eq!(found.concat().join(", "), *expected, "{output}");
    }
}

fn describe(selector: &Selector) -> String {
    match selector.kind {
        SelectorKind::Path => selector.text.clone(),
        kind => format!("{}:{selector}", format!("{kind:?}").to_lowercase()),
    }
}
