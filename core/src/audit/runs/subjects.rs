//! Which kinds of check a step, a script's name or a line of output is about.

use crate::base::path::file_name;
use crate::languages::is_in_folder;
use crate::runners::{CheckKind, CheckKinds, Fact, Finding, RunnerInvocation, RunnerSummary, ScriptName, Sign};
use crate::shell::{Effect, Script, ShellStep, ShownOutput, StatusSource};

/// Programs that print what was run somewhere else, if they print a summary at all.
const RELAYING_PROGRAMS: &[&str] = &["git", "gh", "glab", "curl", "wget", "awk", "journalctl"];

/// The commands of git that print the text of files or of commits.
const GIT_SHOWS_TEXT: &[&str] = &["show", "diff", "log", "grep", "blame", "cat-file"];

const LOG_EXTENSIONS: &[&str] = &["log", "out", "output", "txt", "tap"];

/// Programs whose operand is a script to run.
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "python", "node", "bun", "deno", "tsx", "ts-node", "ruby", "php", "perl", "pwsh", "npm",
    "pnpm", "yarn", "make", "just", "mise", "task",
];

/// How many of an opaque command's words are searched for a hint at what it does.
const OPAQUE_WORDS: usize = 3;

/// Whether a step may make a check on this machine.
pub fn may_run_checks(step: &ShellStep) -> bool {
    match step.effect {
        Effect::Runs(_) => true,
        Effect::Opaque => !RELAYING_PROGRAMS.contains(&step.program.as_str()),
        Effect::Harmless | Effect::Reads(_) | Effect::Housekeeping => false,
    }
}

/// Whether a step may start a test runner of the project's own, by the name or the folder of its script.
pub fn may_start_own_runner(step: &ShellStep) -> bool {
    if let Some(run) = step.run() {
        return run.is_script && run.tests();
    }
    let is_among_tests = |word: &String| is_in_folder(word, &["test", "tests"]);
    let runs_a_file_of_tests =
        INTERPRETERS.contains(&step.program.as_str()) && step.arguments.first().is_some_and(is_among_tests);
    may_run_checks(step) && (runs_a_file_of_tests || suggested_kinds(step).has(CheckKind::Tests))
}

/// Whether a step is a git command whose hooks often make checks.
pub fn may_run_hooks(step: &ShellStep) -> bool {
    step.git()
        .is_some_and(|git| ["commit", "push"].contains(&git.subcommand))
}

/// Whether a step is `git diff --check`. That is no linter of code, so it counts only for a claim that names it.
pub fn checks_whitespace(step: &ShellStep) -> bool {
    step.git()
        .is_some_and(|git| git.subcommand == "diff" && git.arguments.iter().any(|word| word == "--check"))
}

/// Whether a step prints text that was written somewhere else, and that can look like a runner's.
pub fn relays_text(step: &ShellStep) -> bool {
    match step.git() {
        Some(git) => GIT_SHOWS_TEXT.contains(&git.subcommand),
        None => matches!(step.effect, Effect::Reads(_)) || RELAYING_PROGRAMS.contains(&step.program.as_str()),
    }
}

/// Whether a step is an `echo` that can print a summary which is not known word for word.
pub fn may_print_a_summary(step: &ShellStep) -> bool {
    if !["echo", "printf"].contains(&step.program.as_str()) {
        return false;
    }
    let text = step.arguments.join(" ").replace("\\n", "\n");
    let is_plain = step.output.shown == ShownOutput::All && !text.contains(['$', '%', '`', '\\']);
    let with_numbers = step.arguments.join("\n").replace("\\n", "\n") + "\n" + &text;
    let with_numbers = with_numbers.replace("%d", "1").replace("%s", "1");
    let summary = RunnerSummary::parse(&with_numbers);
    !is_plain && (summary.shows(Sign::Passed) || summary.shows(Sign::Built))
}

/// Whether a file is named like a log.
pub fn is_log(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| LOG_EXTENSIONS.contains(&extension))
}

/// The checks that the words of an opaque command suggest, as those of `./ci.sh` and `python run_tests.py` do.
pub fn suggested_kinds(step: &ShellStep) -> CheckKinds {
    let only_asks = step
        .arguments
        .iter()
        .any(|word| ["--help", "--version", "--collect-only"].contains(&word.as_str()));
    let installs_packages = step.program.ends_with("npm") && step.arguments.first().is_some_and(|word| word == "ci");
    if only_asks || installs_packages {
        return CheckKinds::NONE;
    }

    // What most programs are given is what they work on, unless it is a plain word.
    let runs_its_operand = INTERPRETERS.contains(&step.program.as_str());
    let is_a_name = |word: &&String| {
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || c == ':');
        is_plain || (runs_its_operand && !word.contains(char::is_whitespace))
    };
    let arguments = step.arguments.iter().take(OPAQUE_WORDS - 1).filter(is_a_name);
    let program = Some(&step.program).filter(|_| step.program.contains(['/', '.']) || step.arguments.len() != 1);

    let mut kinds = CheckKinds::NONE;
    for name in program
        .into_iter()
        .chain(arguments)
        .filter_map(|word| ScriptName::parse(file_name(word)))
    {
        // `check.sh` may make any check, and `check-links-of-docs.sh` is unlikely to.
        let is_general = name.part.is_none_or(|part| part.matches(':').count() < 2);
        kinds = kinds.and(if name.kinds.is_empty() && is_general {
            CheckKinds::ALL
        } else {
            name.kinds
        });
    }
    kinds
}

/// The checks that a sign is about, by its own meaning.
pub fn kinds_of_sign(sign: Sign) -> CheckKinds {
    match sign {
        Sign::Passed
        | Sign::Failed
        | Sign::NoTests
        | Sign::Interrupted
        | Sign::FailuresMayPrecede
        | Sign::CoverageTooLow
        | Sign::OneFailed
        | Sign::OnePassed
        | Sign::OneSkipped => CheckKinds::TESTS,
        Sign::Built | Sign::CompileError => CheckKinds::BUILD,
        Sign::TypesPassed | Sign::TypeError => CheckKinds::TYPE_CHECK,
        Sign::LintPassed | Sign::LintError => CheckKinds::LINT,
        Sign::Problem | Sign::Warning | Sign::Clean | Sign::ScriptFailed | Sign::ScriptPassed | Sign::Noise => {
            CheckKinds::NONE
        }
    }
}

/// The checks that a finding is about. Where its own words do not say, the name of its script may.
pub fn kinds_of_finding(finding: &Finding) -> CheckKinds {
    let own = match &finding.fact {
        Fact::Sign(sign, _) => kinds_of_sign(*sign),
        Fact::Counts { .. } => CheckKinds::TESTS,
        Fact::Command(text) => echoed_runs(text)
            .iter()
            .fold(CheckKinds::NONE, |kinds, run| kinds.and(run.kinds)),
        Fact::Script(_) | Fact::Known(_) | Fact::Other(_) => CheckKinds::NONE,
    };
    match (finding.tool, finding.script_name()) {
        _ if !own.is_empty() => own,
        (Some(tool), _) if finding.sign() == Some(Sign::Clean) => kinds_of_script(tool),
        (_, Some(name)) => kinds_of_script(name),
        (_, None) => own,
    }
}

/// The checks that a script or a hook makes, by its name: `test:unit`, `Run tests`, `eslint --fix`.
pub fn kinds_of_script(name: &str) -> CheckKinds {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(' ').collect();
    if let Some(run) = RunnerInvocation::recognise(&words) {
        return run.kinds;
    }
    // lint-staged also names its lists of files, such as `*.test.js`.
    if name.contains(['*', '/']) {
        return CheckKinds::NONE;
    }
    ScriptName::parse(&words.join("-")).map_or(CheckKinds::NONE, |script| script.kinds)
}

/// The checks in a command that a script has echoed. One whose failure the command would hide is left out.
pub fn echoed_runs(command: &str) -> Vec<RunnerInvocation> {
    let steps = Script::parse(command).steps.into_iter();
    let deciding = steps.filter(|step| step.status_source == StatusSource::Exit);
    deciding
        .filter_map(|step| match step.effect {
            Effect::Runs(run) if !run.always_succeeds => Some(run),
            _ => None,
        })
        .collect()
}
