//! What a commit or a push shows of the hooks that git ran for it.

use super::event::EventSource;
use super::log::EventKey;
use crate::audit::check_run::CheckRun;
use crate::audit::claims::DeliveryKind;
use crate::audit::history::History;
use crate::runners::RunnerInvocation;

/// With one of these in its command, git or the program that runs its hooks leaves some out.
const SKIPPING_HOOKS: &[&str] = &[
    "--no-verify",
    "hooksPath",
    "SKIP=",
    "HUSKY=",
    "LEFTHOOK=",
    "LEFTHOOK_EXCLUDE=",
];

/// Whether a commit was made in the turn whose answer is judged.
pub fn has_committed_in_this_turn(history: &History<'_>) -> bool {
    let (end, kind) = (history.turn.end, DeliveryKind::Committed);
    let done = history.deliveries.last(end, kind, EventSource::Attempt, EventKey::Done);
    done.is_some_and(|done| history.is_of_this_turn(done.at))
}

/// Whether `failed` is the hooks of a commit or a push, and git has since made one with its hooks on.
pub fn have_hooks_passed_since(history: &History<'_>, failed: &CheckRun<'_>) -> bool {
    let subcommand = failed.step.and_then(|step| step.git()).map(|git| git.subcommand);
    let kind = match (subcommand, failed.invocation.map(RunnerInvocation::tool)) {
        (Some("commit"), _) | (_, Some("pre-commit" | "prek")) => DeliveryKind::Committed,
        (Some("push"), _) => DeliveryKind::Pushed,
        _ => return false,
    };
    let done = history
        .deliveries
        .last(history.turn.end, kind, EventSource::Attempt, EventKey::Done);
    // A hook may mend what it finds and try again, all within one commit.
    let Some(done) = done.filter(|done| done.at >= failed.at) else {
        return false;
    };

    let command = history.observer.commands.get(&done.at.call);
    let step = command.and_then(|command| command.script.steps.get(done.at.step));
    let Some(git) = step.and_then(|step| step.git()) else {
        return false;
    };
    let has_short_option = git
        .arguments
        .iter()
        .any(|word| ["-n", "-nm", "-an", "-anm", "-nam"].contains(&word.as_str()));
    let text = history.command_of(done.at.call).unwrap_or_default();
    !has_short_option && !SKIPPING_HOOKS.iter().any(|part| text.contains(part))
}
