//! Ties each output to the runs that it tells of: its own command's, or an earlier one's whose log it shows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::printout::Printout;
use crate::base::blocks::has;
use crate::runners::{RunnerSummary, Sign};
use crate::shell::{Effect, LineSelection, Read, Script, Shape, ShellStep, ShownOutput, StatusSource};
use crate::trace::{Call, CallAction, Project, ProjectPath, ResultText, TextLayout, Trace};

/// Opaque programs that print what was run somewhere else, if they print a summary at all.
const MESSENGERS: &[&str] = &["git", "gh", "glab", "curl", "wget", "awk", "journalctl"];

/// What the shell and its tools say when they cannot write.
const COMPLAINTS: &[&str] = &[
    "No such file or directory",
    "Permission denied",
    "Read-only file system",
    "Operation not permitted",
    "sed: ",
];

/// A longer line is no `echo` of an exit status.
const MAX_ECHO_BYTES: usize = 80;

#[derive(Default)]
pub struct CommandObserver {
    /// By call.
    pub seen: BTreeMap<usize, Box<ObservedCommand>>,
    /// The names of the files in which an output pointed at a line.
    pub mentioned: BTreeSet<String>,
    /// The names of the files of which git showed some text, each with the last call that did.
    pub shown_by_git: BTreeMap<String, usize>,
    /// The files that hold a run's output, each with that run's call.
    logs: BTreeMap<ProjectPath, usize>,
}

/// What is known of one command and its output.
pub struct ObservedCommand {
    pub script: Rc<Script>,
    own: Printout,
    view: OutputVisibility,
    /// The latest look at its log that held a summary.
    log: Option<(Rc<Printout>, OutputVisibility)>,
    /// The short lines, among which is any status that the command echoes.
    pub echoes: String,
    pub has_complaint: bool,
}

/// How much of a run's output was seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputVisibility {
    Whole,
    /// Not all, but any failure would have shown.
    Telling,
    /// A failure could be hidden.
    Doubtful,
}

impl ObservedCommand {
    fn new(command: &str) -> Self {
        let (script, own) = (Rc::new(Script::parse(command)), Printout::default());
        Self {
            script,
            own,
            view: OutputVisibility::Whole,
            log: None,
            echoes: String::new(),
            has_complaint: false,
        }
    }

    /// The output that says most about how the run went.
    pub fn best(&self) -> (&Printout, OutputVisibility) {
        let own = self.own.summary();
        let is_decisive = own.is_total || own.shows(Sign::Failed) || own.shows(Sign::CompileError);
        self.log
            .as_ref()
            .filter(|_| !is_decisive)
            .map_or((&self.own, self.view), |(log, view)| (log, *view))
    }

    /// Keeps what could tell how a step ended, where the command's own status does not.
    fn note_statuses(&mut self, printed: &str) {
        if self.script.steps.iter().any(|step| !step.writes.is_empty()) {
            self.has_complaint |= COMPLAINTS.iter().any(|complaint| has(printed, complaint));
        }
        if self
            .script
            .steps
            .iter()
            .any(|step| matches!(step.status_source, StatusSource::Echo { .. }))
        {
            let is_status = |line: &&str| line.len() < MAX_ECHO_BYTES && line.contains(|c: char| c.is_ascii_digit());
            self.echoes
                .extend(printed.lines().filter(is_status).flat_map(|line| [line, "\n"]));
        }
    }

    /// How much of its runners' output has come through its filters and the vendor's cut.
    fn view_in(&self, output: &ResultText<'_>) -> OutputVisibility {
        let is_cut = output.cut && !output.shown.is_empty() && output.printed.len() <= output.shown.len();
        let view = |step: &ShellStep| match step.output.may_hide_failure_from {
            Some(lines) if self.own.line_count >= lines => OutputVisibility::Doubtful,
            _ if step.output.shown == ShownOutput::All => OutputVisibility::Whole,
            _ => OutputVisibility::Telling,
        };
        let runners = self.script.steps.iter().filter(|step| may_run_checks(step));
        runners.map(view).fold(
            if is_cut {
                OutputVisibility::Doubtful
            } else {
                OutputVisibility::Whole
            },
            OutputVisibility::max,
        )
    }
}

impl CommandObserver {
    pub fn output(&mut self, project: &Project<'_>, trace: &Trace, index: usize, output: &ResultText<'_>) {
        let Some(call) = trace.calls.get(index) else { return };
        match &call.action {
            CallAction::Shell { command } => {
                let script = Rc::clone(
                    &self
                        .seen
                        .entry(index)
                        .or_insert_with(|| ObservedCommand::new(command).into())
                        .script,
                );
                self.command(project, call, index, &script, output);
            }
            CallAction::Read { path: Some(path) } if !self.logs.is_empty() => {
                let view = if output.cut {
                    OutputVisibility::Doubtful
                } else {
                    OutputVisibility::Telling
                };
                let runs = self.logs.get(&project.path_of(call, path)).map(|run| (*run, view));
                self.look_at_logs(runs.as_slice(), output);
            }
            CallAction::Write { paths } if !self.logs.is_empty() => {
                for path in paths {
                    self.logs.remove(&project.path_of(call, path));
                }
            }
            _ => {}
        }
    }

    /// Adds the commands that printed nothing.
    pub fn finish(&mut self, trace: &Trace) {
        for (index, call) in trace.calls.iter().enumerate() {
            if let CallAction::Shell { command } = &call.action {
                self.seen
                    .entry(index)
                    .or_insert_with(|| ObservedCommand::new(command).into());
            }
        }
    }

    fn command(&mut self, project: &Project<'_>, call: &Call, index: usize, script: &Script, output: &ResultText<'_>) {
        self.note_logs(project, call, index, script);
        for git in script.steps.iter().filter(|step| step.program == "git") {
            self.git(index, git, output.printed);
        }
        if script.is_read_only() && self.logs.is_empty() {
            return;
        }
        let log_of = |read: &Read| {
            Some((
                *self.logs.get(&project.path_of(call, read.path.path()?))?,
                view_of(read),
            ))
        };
        let shown_logs: Vec<_> = script.reads().filter_map(log_of).collect();
        // An old log or an `echo` can imitate a summary.
        let has_imitation = script
            .reads()
            .any(|read| read.path.path().is_some_and(is_log) && log_of(read).is_none())
            || script
                .steps
                .iter()
                .any(|step| ["echo", "printf"].contains(&step.program.as_str()) && imitates(step));
        let has_runner = script.steps.iter().any(may_run_checks);
        if !has_imitation && !has_runner {
            self.look_at_logs(&shown_logs, output);
        }
        let Some(seen) = self.seen.get_mut(&index).filter(|_| !script.is_read_only()) else {
            return;
        };
        seen.note_statuses(output.printed);
        if !has_imitation && has_runner {
            seen.own.read(output.printed, &mut self.mentioned);
            seen.view = shown_logs
                .iter()
                .map(|(_, view)| *view)
                .fold(seen.view.max(seen.view_in(output)), OutputVisibility::max);
        }
    }

    /// A file is a run's log until something else writes it.
    fn note_logs(&mut self, project: &Project<'_>, call: &Call, index: usize, script: &Script) {
        let runners = script.steps.iter().filter(|step| may_run_checks(step));
        let logs: Vec<_> = runners.filter_map(|step| step.output.log.as_deref()).collect();
        for step in &script.steps {
            for written in step.writes.iter().filter_map(|place| place.path()) {
                let path = project.path_of(call, written);
                if may_run_checks(step) || logs.contains(&written) {
                    self.logs.insert(path, index);
                } else {
                    self.logs.remove(&path);
                }
            }
        }
        self.logs.extend(
            call.output_file
                .as_ref()
                .map(|file| (project.path_of(call, file), index)),
        );
    }

    fn git(&mut self, index: usize, step: &ShellStep, output: &str) {
        let is_one_of = |commands: &[&str]| step.arguments.iter().any(|word| commands.contains(&word.as_str()));
        let asked = step
            .arguments
            .iter()
            .map(String::as_str)
            .filter(|_| is_one_of(&["show", "blame", "grep", "cat-file"]));
        let paths = output
            .lines()
            .filter(|line| line.starts_with("diff --git "))
            .chain(asked);
        self.shown_by_git
            .extend(paths.filter_map(|path| Some((path.rsplit(['/', ':']).next()?.to_owned(), index))));
    }

    fn look_at_logs(&mut self, runs: &[(usize, OutputVisibility)], output: &ResultText<'_>) {
        if runs.is_empty() {
            return;
        }
        let mut printout = Printout::default();
        let lines: Vec<_> = output
            .printed
            .lines()
            .map(|line| unnumbered(line, output.layout))
            .collect();
        printout.read(&lines.join("\n"), &mut self.mentioned);
        let printout = Rc::new(printout);
        for (run, view) in runs.iter().filter(|_| !printout.summary().is_empty()) {
            let Some(seen) = self.seen.get_mut(run) else { continue };
            if !seen
                .log
                .as_ref()
                .is_some_and(|(earlier, _)| earlier.summary().shows(Sign::Failed))
            {
                seen.log = Some((Rc::clone(&printout), *view));
            }
        }
    }
}

pub fn may_run_checks(step: &ShellStep) -> bool {
    matches!(step.effect, Effect::Runs(_))
        || step.effect == Effect::Opaque && !MESSENGERS.contains(&step.program.as_str())
}

pub fn is_log(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| ["log", "out", "output", "txt", "tap"].contains(&extension))
}

fn imitates(echo: &ShellStep) -> bool {
    !RunnerSummary::parse(&echo.arguments.join(" ").replace("\\n", "\n")).is_empty()
}

fn view_of(read: &Read) -> OutputVisibility {
    match read.shape {
        Shape::Plain if read.lines == LineSelection::default() => OutputVisibility::Whole,
        Shape::Plain if read.lines.counts_from_the_end() => OutputVisibility::Telling,
        _ => OutputVisibility::Doubtful,
    }
}

fn unnumbered(line: &str, layout: TextLayout) -> &str {
    let TextLayout::Numbered { separators, .. } = layout else {
        return line;
    };
    let rest = line.trim_ascii_start().trim_start_matches(|c: char| c.is_ascii_digit());
    separators
        .iter()
        .find_map(|separator| rest.strip_prefix(separator))
        .unwrap_or(line)
}
