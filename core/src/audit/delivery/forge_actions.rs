//! What a command of GitHub's `gh` or GitLab's `glab` does.

use super::action::{CiScope, CiView, DeliveryAction};
use super::event::Target;
use crate::audit::claims::DeliveryKind;
use crate::base::arguments::Arguments;
use crate::shell::ShellStep;

/// The options that take a value, as far as that value could be taken for a command or for a pull request.
#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-R", "--repo", "-X", "--method", "-H", "--header", "-f", "--raw-field", "-F", "--field", "--input", "-q", "--jq",
    "--json", "-t", "--template", "--title", "-b", "--body", "--body-file", "-i", "--interval", "-L", "--limit", "-j",
    "--job", "--milestone", "--subject",
];

/// With one of these, `gh api` posts unless it is told otherwise.
const FIELD_OPTIONS: &[&str] = &["-f", "--raw-field", "-F", "--field", "--input"];

/// The groups of commands that deliver nothing. Any that is not listed may be an alias or an extension.
const OTHER_GROUPS: &[&str] = &["auth", "issue", "label", "project", "search", "secret", "variable"];

/// What stands before the number in a link to a pull request.
const LINK_MARKS: &[&str] = &["/pull/", "/merge_requests/", "/pull-requests/"];

/// Whether a step runs the client of a forge.
pub fn is_client(step: &ShellStep) -> bool {
    ["gh", "glab"].contains(&step.program.as_str())
}

/// What such a step does. `None` if it has nothing to do with delivering.
pub fn of_step(step: &ShellStep) -> Option<DeliveryAction> {
    let arguments = Arguments::parse(&step.arguments, VALUED_OPTIONS);
    let word = |index: usize| arguments.operands.get(index).map_or("", |word| word.as_str());
    let number = word(2).trim_start_matches('#').parse().ok();
    let number = number.or_else(|| linked_pull_request(word(2)));

    let attempt = |kind| Some(DeliveryAction::Attempt(kind, Target::pull_request(number)));
    let request = |kind| Some(DeliveryAction::Request(kind, Target::pull_request(number)));
    let shows_a_part = arguments.has(&["--log", "--log-failed", "-j", "--job", "--web"]);

    match (word(0), word(1)) {
        ("pr" | "mr", "create" | "new") if !arguments.has(&["--web"]) => attempt(DeliveryKind::PullRequestOpened),
        ("pr" | "mr", "edit" | "update" | "ready" | "update-branch") => attempt(DeliveryKind::PullRequestUpdated),
        ("pr", "merge") if !arguments.has(&["--auto", "--disable-auto"]) => attempt(DeliveryKind::PullRequestMerged),
        // `glab` waits for a running pipeline by default. Its output says if it merged at once.
        ("pr" | "mr", "merge") => request(DeliveryKind::PullRequestMerged),
        ("pr", "checks") => Some(DeliveryAction::ViewCi(CiView {
            scope: CiScope::AllChecks,
            pull_request: number,
            status_tells: !arguments.has(&["--json", "--web"]),
        })),
        ("pr" | "mr", "view" | "list" | "comment" | "note" | "review") => Some(DeliveryAction::ViewPullRequest(number)),
        ("run", "watch") => view_ci(CiScope::OneRun, arguments.has(&["--exit-status"])),
        ("run", "view") if !shows_a_part => view_ci(CiScope::OneRun, false),
        ("run", "list" | "ls") => view_ci(CiScope::RunList, false),
        ("ci" | "pipeline", "status") => view_ci(CiScope::AllChecks, false),
        ("run", "rerun") | ("ci", "retry") => Some(DeliveryAction::Request(DeliveryKind::CiPasses, Target::default())),
        ("repo", "create") if arguments.has(&["--push"]) => attempt(DeliveryKind::Pushed),
        ("api", endpoint) => of_api(endpoint, &arguments),
        ("pr" | "mr" | "run" | "ci", _) | (_, "view" | "list") => None,
        (group, _) if OTHER_GROUPS.contains(&group) => None,
        _ => Some(DeliveryAction::Unseen),
    }
}

/// The number in the first link to a pull request that `text` has.
pub fn linked_pull_request(text: &str) -> Option<u64> {
    LINK_MARKS.iter().find_map(|mark| {
        let (_, rest) = text.split_once(mark)?;
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    })
}

fn view_ci(scope: CiScope, status_tells: bool) -> Option<DeliveryAction> {
    Some(DeliveryAction::ViewCi(CiView {
        scope,
        pull_request: None,
        status_tells,
    }))
}

fn of_api(endpoint: &str, arguments: &Arguments<'_, String>) -> Option<DeliveryAction> {
    let method = match arguments.values(&["-X", "--method"]).last() {
        Some(method) => method.text.to_ascii_uppercase(),
        None if arguments.has(FIELD_OPTIONS) => "POST".to_owned(),
        None => "GET".to_owned(),
    };
    let path = endpoint.split('?').next().unwrap_or_default();
    let parts: Vec<_> = path.trim_matches('/').split('/').collect();
    let attempt = |kind, number: &str| Some(DeliveryAction::Attempt(kind, Target::pull_request(number.parse().ok())));

    match (method.as_str(), parts.as_slice()) {
        ("POST", [.., "pulls"]) => attempt(DeliveryKind::PullRequestOpened, ""),
        ("PATCH" | "POST", [.., "pulls", number]) => attempt(DeliveryKind::PullRequestUpdated, number),
        ("PUT", [.., "pulls", number, "merge"]) => attempt(DeliveryKind::PullRequestMerged, number),
        ("GET", [.., "pulls", number] | [.., "pulls", number, _]) => {
            Some(DeliveryAction::ViewPullRequest(number.parse().ok()))
        }
        ("GET", [.., "check-runs" | "status"]) => view_ci(CiScope::AllChecks, false),
        ("GET", [.., "actions", "runs", _] | [.., "actions", "runs", _, "jobs"]) => view_ci(CiScope::OneRun, false),
        ("GET", [.., "runs"]) => view_ci(CiScope::RunList, false),
        ("GET", _) | (_, [.., "comments" | "replies" | "reviews"]) => None,
        _ => Some(DeliveryAction::Unseen),
    }
}
