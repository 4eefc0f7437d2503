//! Reads each output once, and keeps what it says of commits, pushes, pull requests and CI.

use std::collections::BTreeMap;

use super::action::{CiScope, DeliveryAction};
use super::commit_ids::{CommitIds, IdSource, is_commit_id};
use super::forge_actions;
use super::signs::{CheckSigns, GitSigns, PullRequestSigns, json_documents, logged_commit, logged_merge};
use super::silence::sounds_like_trouble;
use crate::audit::claims::DeliveryKind;
use crate::audit::observer::without_line_number;
use crate::base::path::file_name;
use crate::runners::terminal_lines;
use crate::shell::{Script, ShellStep};
use crate::trace::{Call, CallAction, ResultText, Trace};

/// The programs that show only ids that are real.
const VERSION_CONTROL: &[&str] = &["git", "gh", "glab", "gt", "jj", "hg"];

/// A script with one of these in its first words is taken to commit or push the project, and not a test's fixture.
const SCRIPT_HINTS: &[&str] = &["commit", "push", "release", "ship"];

/// The branches into which pull requests are usually merged.
const TRUNKS: &[&str] = &["main", "master", "origin/main", "origin/master"];

/// A longer line is none of git's own.
const MAX_LINE_BYTES: usize = 1000;

/// Keeps the signs of deliveries while a trace is read.
#[derive(Default)]
pub struct DeliveryObserver {
    /// The signs in the output of each call that has to do with delivering.
    pub(super) signs: BTreeMap<usize, CallSigns>,
    pub(super) ids: CommitIds,
    /// The last call that set out to commit, if its output named no commit.
    quiet_commit: Option<usize>,
    /// The commands in the background, by the name of the file that takes their output.
    in_background: BTreeMap<String, (usize, WantedSigns)>,
}

/// What the output of one call showed.
#[derive(Default)]
pub(super) struct CallSigns {
    pub git: GitSigns,
    pub pull_requests: PullRequestSigns,
    pub checks: CheckSigns,
    /// The commit that this call or an earlier one made in silence, and that a log of git's showed here.
    pub logged_commit: Option<String>,
    pub line_count: usize,
    /// Whether a part of the output is missing.
    pub is_cut: bool,
    /// Whether some line could be the message of a failure.
    pub has_trouble: bool,
}

/// Which signs an output can be trusted for. Any other text of the kind is that of a file or a comment.
#[derive(Clone, Copy, Default)]
struct WantedSigns {
    git: bool,
    pull_requests: bool,
    checks: Option<CiScope>,
    /// Whether `--jq` or the like may have set out the checks.
    is_free_text: bool,
    /// Whether it has an `echo MERGED`, which says so whatever happened.
    echoes_a_state: bool,
}

impl DeliveryObserver {
    /// Takes an output of the call with that `index`. `script` is its command, if it has one.
    pub fn output(&mut self, trace: &Trace, index: usize, script: Option<&Script>, output: &ResultText<'_>) {
        let Some(call) = trace.calls.get(index) else {
            return;
        };
        let steps = script.map_or(&[][..], |script| &script.steps);
        let mut wanted = WantedSigns::default();
        for step in steps {
            wanted.add_step(step, command_of(call));
        }
        if let CallAction::Other { .. } = call.action {
            wanted.add_tool(&call.tool);
        }

        if let Some(file) = call.output_file.as_deref().filter(|_| wanted.is_any()) {
            self.in_background.insert(file_name(file).to_owned(), (index, wanted));
        }
        let origin = self.origin_of_shown_file(call, script).filter(|_| !wanted.is_any());
        let (owner, wanted) = origin.unwrap_or((index, wanted));

        let runs_git = steps
            .iter()
            .any(|step| VERSION_CONTROL.contains(&step.program.as_str()));
        let is_of_a_forge = call.tool.contains("git");
        let source = if runs_git || is_of_a_forge || wanted.is_any() {
            IdSource::Repository
        } else {
            IdSource::Hearsay
        };
        // The log of a check is long and full of numbers, and no agent learns of a commit from it.
        let is_log_of_a_check = source == IdSource::Hearsay && steps.iter().any(|step| step.run().is_some());
        if !is_log_of_a_check {
            self.ids.read(output.printed, source, index);
        }

        if wanted.is_any() {
            self.signs
                .entry(owner)
                .or_default()
                .read(&wanted, trace.calls.get(owner).map_or("", command_of), output);
        }
        if runs_git {
            self.follow_quiet_commit(trace, index, steps, output.printed);
            self.note_logged_merges(index, steps, output.printed);
        }
    }

    /// The command in the background whose output a call shows, if it shows no other file.
    fn origin_of_shown_file(&self, call: &Call, script: Option<&Script>) -> Option<(usize, WantedSigns)> {
        let path = match script {
            Some(script) if script.reads().count() == 1 => script.reads().next()?.path.path()?,
            _ => call.path()?,
        };
        self.in_background.get(file_name(path)).copied()
    }

    /// Notes the merges of pull requests that `git log` shows.
    fn note_logged_merges(&mut self, index: usize, steps: &[ShellStep], output: &str) {
        let commands: Vec<_> = steps.iter().filter_map(ShellStep::git).collect();
        if !commands.iter().any(|git| git.subcommand == "log") {
            return;
        }
        // On a branch, a number at the end of a subject only refers to a pull request.
        let mut moves = commands
            .iter()
            .filter(|git| ["log", "checkout", "switch"].contains(&git.subcommand));
        let is_of_trunk = moves.any(|git| git.arguments.iter().any(|word| TRUNKS.contains(&word.as_str())));

        for number in output.lines().filter_map(|line| logged_merge(line, is_of_trunk)) {
            self.signs.entry(index).or_default().pull_requests.add_merged(number);
        }
    }

    /// `git commit -q` prints nothing, so a log that shows its subject is what names its commit.
    fn follow_quiet_commit(&mut self, trace: &Trace, index: usize, steps: &[ShellStep], output: &str) {
        let subcommands = || steps.iter().filter_map(|step| Some(step.git()?.subcommand));
        if subcommands().any(|name| name == "commit") {
            let is_quiet = self.signs.get(&index).is_none_or(|signs| signs.git.commits.is_empty());
            self.quiet_commit = is_quiet.then_some(index);
        }
        let Some(commit) = self.quiet_commit.and_then(|call| trace.calls.get(call)) else {
            return;
        };
        // An amended commit had that subject before.
        if !subcommands().any(|name| name == "log" || name == "show") || command_of(commit).contains("--amend") {
            return;
        }

        let mut logged = output
            .lines()
            .filter(|line| line.split(' ').next().is_some_and(is_commit_id));
        if let Some(id) = logged.next().and_then(|line| logged_commit(line, command_of(commit))) {
            self.signs.entry(index).or_default().logged_commit = Some(id.to_owned());
            self.quiet_commit = None;
        }
    }
}

impl CallSigns {
    /// Whether it shows nothing that needs no action to go with it.
    pub fn is_empty(&self) -> bool {
        self.logged_commit.is_none() && self.pull_requests.shown.is_empty()
    }

    fn read(&mut self, wanted: &WantedSigns, command: &str, output: &ResultText<'_>) {
        self.is_cut |= output.cut && output.printed.len() <= output.shown.len();

        for line in terminal_lines(output.printed.trim_end()) {
            self.line_count += 1;
            let line = without_line_number(&line, output.layout);
            if line.len() > MAX_LINE_BYTES {
                continue;
            }
            self.has_trouble = self.has_trouble || sounds_like_trouble(line);
            if wanted.git {
                self.git.read_line(line);
            }
            if wanted.pull_requests && !(wanted.echoes_a_state && line.contains("MERGED")) {
                self.pull_requests.read_line(line);
            }
            if let Some(scope) = wanted.checks {
                let is_echoed = || line.contains(' ') && command.contains(line.trim());
                self.checks.read_line(line, scope, wanted.is_free_text && !is_echoed());
            }
        }

        if !wanted.pull_requests && wanted.checks.is_none() {
            return;
        }
        for document in json_documents(output.printed) {
            if wanted.pull_requests {
                self.pull_requests.read_json(&document);
            }
            if let Some(scope) = wanted.checks {
                self.checks.read_json(&document, scope);
            }
        }
    }
}

impl WantedSigns {
    fn add_step(&mut self, step: &ShellStep, command: &str) {
        self.echoes_a_state |= step.program == "echo" && step.arguments.iter().any(|word| word.contains("MERGED"));
        match DeliveryAction::of_step(step) {
            Some(DeliveryAction::Attempt(DeliveryKind::Committed | DeliveryKind::Pushed, _)) => {
                self.git = true;
                // Graphite opens pull requests as it pushes.
                self.pull_requests |= step.program == "gt";
            }
            Some(DeliveryAction::Rewrite | DeliveryAction::Status) => self.git = true,
            Some(DeliveryAction::Attempt(DeliveryKind::Deployed, _)) => {}
            Some(DeliveryAction::Attempt(..) | DeliveryAction::Request(..)) => self.pull_requests = true,
            Some(DeliveryAction::ViewPullRequest(_)) => {
                self.pull_requests = true;
                if shows_rollup(step) {
                    self.add_checks(CiScope::AllChecks, command);
                }
            }
            Some(DeliveryAction::ViewCi(view)) => self.add_checks(view.scope, command),
            Some(DeliveryAction::Unseen) if is_delivering_script(step, command) => {
                self.git = true;
                self.pull_requests = true;
            }
            Some(DeliveryAction::Unseen | DeliveryAction::Undo) | None => {}
        }
    }

    fn add_tool(&mut self, name: &str) {
        match DeliveryAction::of_tool(name) {
            DeliveryAction::Unseen => {}
            DeliveryAction::ViewPullRequest(_) => {
                self.pull_requests = true;
                self.checks = Some(CiScope::AllChecks);
            }
            _ => self.pull_requests = true,
        }
    }

    fn add_checks(&mut self, scope: CiScope, command: &str) {
        self.checks = self.checks.or(Some(scope));
        self.is_free_text = ["jq ", " -q ", "--template", "awk ", "cut "]
            .iter()
            .any(|it| command.contains(it));
    }

    fn is_any(&self) -> bool {
        self.git || self.pull_requests || self.checks.is_some()
    }
}

/// Whether a step asks for the checks of one pull request along with its other fields.
pub(super) fn shows_rollup(step: &ShellStep) -> bool {
    let has = |part: &str| step.arguments.iter().any(|word| word.contains(part));
    forge_actions::is_client(step) && has("statusCheckRollup") && !step.arguments.iter().any(|word| word == "list")
}

/// Whether an opaque step is like `./release.sh`, an alias of git's, or a command too intricate to parse.
fn is_delivering_script(step: &ShellStep, command: &str) -> bool {
    if step.program.is_empty() {
        return ["git commit", "git push", "gh pr create"]
            .iter()
            .any(|it| command.contains(it));
    }
    let words = std::iter::once(&step.program).chain(step.arguments.iter().take(2));
    let mut parts = words
        .filter(|word| !word.contains(' '))
        .flat_map(|word| word.split(['/', '.', ':', '-', '_']));
    step.git().is_some() || parts.any(|part| SCRIPT_HINTS.contains(&part))
}

fn command_of(call: &Call) -> &str {
    match &call.action {
        CallAction::Shell { command } => command,
        _ => "",
    }
}
