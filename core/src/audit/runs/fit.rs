//! How well a line of output suits a step, by what the line itself says.

use super::OutputView;
use super::subjects::{is_log, may_run_hooks, relays_text, suggested_kinds};
use crate::runners::{CheckKinds, Fact, Finding, SelectorKind, Sign};
use crate::shell::{Effect, ShellStep};

/// How well a finding suits a step. It goes to the steps that it suits best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The step is a tool that does other work.
    Unlikely,
    /// The step may print anything.
    Possible,
    /// The step makes that kind of check.
    Likely,
    /// The finding names a script that is called like the step's: `lint:go` under `lint`.
    NamedAlike,
    /// The finding names the step's script.
    Named,
}

/// How well `finding`, which is about the checks `kinds`, suits `step`.
pub fn fit(view: &OutputView<'_>, finding: &Finding, kinds: CheckKinds, step: &ShellStep) -> Fit {
    if let Effect::Reads(reads) = &step.effect {
        let mut paths = reads.iter().filter_map(|read| read.path.path());
        let is_written_here = |path| {
            view.script
                .steps
                .iter()
                .any(|it| it.output.log.as_deref() == Some(path))
        };
        return match paths.next() {
            Some(path) if is_written_here(path) => Fit::Unlikely,
            Some(path) if is_log(path) => Fit::Likely,
            _ => Fit::Possible,
        };
    }
    if relays_text(step) {
        return Fit::Possible;
    }

    let tool = step.run().filter(|run| !run.is_script);
    if tool.is_none()
        && let Some(script) = finding.script_name().filter(|name| !name.is_empty())
    {
        let family = script.trim_start_matches("pre").split(':').next();
        if step.arguments.iter().any(|word| word == script) {
            return Fit::Named;
        } else if step.arguments.iter().any(|word| Some(word.as_str()) == family) {
            return Fit::NamedAlike;
        }
    }

    let is_about_a_script = finding.script_name().is_some()
        || matches!(
            finding.fact,
            Fact::Command(_) | Fact::Sign(Sign::ScriptFailed | Sign::ScriptPassed, _)
        );
    // An error that does not say what it is about is seldom a test runner's.
    let kinds = if kinds.is_empty() && !is_about_a_script {
        CheckKinds::ALL.without(CheckKinds::TESTS)
    } else {
        kinds
    };
    match (tool, step.run()) {
        (Some(tool), _) => match finding.tool {
            _ if is_about_a_script && !tool.runner.ends_with_build_result => Fit::Unlikely,
            // `dotnet build` is the same program as `dotnet test`, and prints no summary of tests.
            Some(name) if tool.name.starts_with(name) || step.program.ends_with(name) => {
                let can_test = tool.tests() || tool.runner.may_test_in_any_task;
                if kinds == CheckKinds::TESTS && !can_test {
                    Fit::Possible
                } else {
                    Fit::Likely
                }
            }
            Some(name) if name.starts_with(tool.tool()) && tool.kinds == kinds => Fit::Likely,
            None if tool.kinds.overlaps(kinds) => Fit::Likely,
            Some(_) if tool.kinds.overlaps(kinds) => Fit::Possible,
            _ => Fit::Unlikely,
        },
        (None, Some(script))
            if (script.may_make_any_check && script.selection.is_empty())
                || script.kinds.overlaps(kinds)
                || kinds.is_empty() =>
        {
            Fit::Likely
        }
        (None, None) if may_run_hooks(step) && finding.sign().is_some() && is_about_a_script => Fit::Likely,
        (None, None)
            if (step.starts_a_shell() || step.program.contains('/')) && suggested_kinds(step).overlaps(kinds) =>
        {
            Fit::Likely
        }
        (None, _) => Fit::Possible,
    }
}

/// Whether the file or package that a finding names may be among the paths that a step is limited to.
pub fn may_take_in(step: &ShellStep, finding: &Finding) -> bool {
    let (Some(run), Some(place)) = (step.run(), finding.name().and_then(|name| name.place.as_deref())) else {
        return true;
    };
    let is_a_path = |kind| matches!(kind, SelectorKind::Path | SelectorKind::Folder);
    let mut paths = run
        .selection
        .iter()
        .filter(|it| is_a_path(it.kind) && it.text != ".")
        .peekable();
    paths.peek().is_none()
        || paths.any(|path| match path.kind {
            SelectorKind::Folder if finding.tool.is_some() => place.ends_with(&path.text),
            _ => place.contains(&path.text),
        })
}

/// Whether a finding proves that its step started. An error may be that of a like tool in an earlier script.
pub fn shows_start(finding: &Finding, fit: Fit, step: &ShellStep) -> bool {
    let is_of_its_tool = step.run().is_some_and(|run| !run.is_script) && finding.tool.is_some();
    let is_of_tests = matches!(
        finding.fact,
        Fact::Counts { is_total: true, .. } | Fact::Sign(Sign::Failed, _)
    );
    match fit {
        Fit::Named | Fit::NamedAlike => true,
        Fit::Likely => {
            let has_passes = matches!(finding.fact, Fact::Counts { counts, .. } if counts.passed > 0);
            let is_a_remark = matches!(finding.sign(), Some(Sign::Noise | Sign::Warning));
            is_of_its_tool || is_of_tests || has_passes || !(finding.is_failure() || is_a_remark)
        }
        Fit::Possible | Fit::Unlikely => false,
    }
}
