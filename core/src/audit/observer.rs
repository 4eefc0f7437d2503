//! Ties each output to the runs that it tells of: its own command's, or an earlier one's whose log it shows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::output::{OutputVisibility, RunOutput, note_cited_files};
use crate::base::blocks::has;
use crate::runners::{RunnerSummary, Sign};
use crate::shell::{Effect, LineSelection, Read, Script, Shape, ShellStep, ShownOutput, StatusLines};
use crate::trace::{Call, CallAction, Project, ProjectPath, ResultText, TextLayout, Trace};

/// Opaque programs that print what was run somewhere else, if they print a summary at all.
const RELAYING_PROGRAMS: &[&str] = &["git", "gh", "glab", "curl", "wget", "awk", "journalctl"];

/// The commands of git that print text of the files that they are given.
const GIT_SHOWS_OPERANDS: &[&str] = &["show", "blame", "grep", "cat-file"];

const LOG_EXTENSIONS: &[&str] = &["log", "out", "output", "txt", "tap"];

/// What the shell and its tools say when they cannot write.
const WRITE_ERRORS: &[&str] = &[
    "No such file or directory",
    "Permission denied",
    "Read-only file system",
    "Operation not permitted",
    "sed: ",
];

/// Keeps what the outputs of a trace's commands show, while the trace is read.
#[derive(Default)]
pub struct CommandObserver {
    /// The commands, by the index of their call.
    pub commands: BTreeMap<usize, Box<ObservedCommand>>,
    /// The names of the files in which an output pointed at a line.
    pub cited_files: BTreeSet<String>,
    /// The names of the files of which git showed some text, each with the last call that did.
    pub shown_by_git: BTreeMap<String, usize>,
    /// The files that hold a run's output, each with that run's call.
    logs: BTreeMap<ProjectPath, usize>,
}

/// What is known of one command and its output.
pub struct ObservedCommand {
    pub script: Rc<Script>,
    output: RunOutput,
    visibility: OutputVisibility,
    /// The latest look at its log that held a summary.
    log: Option<(Rc<RunOutput>, OutputVisibility)>,
    /// The lines of its output that tell how its steps ended.
    pub status_lines: StatusLines,
    /// Whether its output says that a file could not be written.
    pub shows_write_error: bool,
}

/// A look at the log of an earlier command.
struct ShownLog {
    /// The call that wrote the log.
    call: usize,
    visibility: OutputVisibility,
}

impl CommandObserver {
    /// Takes an output of the call with that `index`.
    pub fn output(&mut self, project: &Project<'_>, trace: &Trace, index: usize, output: &ResultText<'_>) {
        let Some(call) = trace.calls.get(index) else {
            return;
        };
        match &call.action {
            CallAction::Shell { command } => {
                let script = Rc::clone(&self.command(index, command).script);
                self.command_output(project, call, index, &script, output);
            }
            CallAction::Read { path: Some(path) } if !self.logs.is_empty() => {
                if let Some(&call) = self.logs.get(&project.path_of(call, path)) {
                    let visibility = if output.cut {
                        OutputVisibility::Doubtful
                    } else {
                        OutputVisibility::FailuresVisible
                    };
                    self.read_logs(&[ShownLog { call, visibility }], output);
                }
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
                self.command(index, command);
            }
        }
    }

    /// The command of the call with that `index`, which is parsed when it is first met.
    fn command(&mut self, index: usize, text: &str) -> &ObservedCommand {
        self.commands
            .entry(index)
            .or_insert_with(|| Box::new(ObservedCommand::new(text)))
    }

    fn command_output(
        &mut self,
        project: &Project<'_>,
        call: &Call,
        index: usize,
        script: &Script,
        output: &ResultText<'_>,
    ) {
        self.note_logs(project, call, index, script);
        for git in script.steps.iter().filter(|step| step.program == "git") {
            self.note_shown_by_git(index, git, output.printed);
        }
        if script.is_read_only() && self.logs.is_empty() {
            return;
        }

        // An old log or an `echo` can imitate a summary.
        let mut may_be_imitated = script.steps.iter().any(echoes_a_summary);
        let mut shown_logs = Vec::new();
        for read in script.reads() {
            let Some(path) = read.path.path() else {
                continue;
            };
            match self.logs.get(&project.path_of(call, path)) {
                Some(&call) => shown_logs.push(ShownLog {
                    call,
                    visibility: visibility_of_read(read),
                }),
                None => may_be_imitated |= is_log(path),
            }
        }

        let has_runner = script.steps.iter().any(may_run_checks);
        if !may_be_imitated && !has_runner {
            self.read_logs(&shown_logs, output);
        }

        let Some(command) = self.commands.get_mut(&index) else {
            return;
        };
        if !script.is_read_only() {
            command.note_statuses(call, output);
        }
        if !may_be_imitated && has_runner {
            command.read_output(output, &shown_logs);
            note_cited_files(output.printed, &mut self.cited_files);
        }
    }

    /// A file is a run's log until something else writes it.
    fn note_logs(&mut self, project: &Project<'_>, call: &Call, index: usize, script: &Script) {
        let runners = script.steps.iter().filter(|step| may_run_checks(step));
        let piped_logs: Vec<_> = runners.filter_map(|step| step.output.log.as_deref()).collect();

        for step in &script.steps {
            for written in step.writes.iter().filter_map(|place| place.path()) {
                let path = project.path_of(call, written);
                if may_run_checks(step) || piped_logs.contains(&written) {
                    self.logs.insert(path, index);
                } else {
                    self.logs.remove(&path);
                }
            }
        }
        if let Some(file) = &call.output_file {
            self.logs.insert(project.path_of(call, file), index);
        }
    }

    fn note_shown_by_git(&mut self, index: usize, git: &ShellStep, output: &str) {
        let mut paths: Vec<&str> = output.lines().filter(|line| line.starts_with("diff --git ")).collect();
        let words = git.arguments.iter().map(String::as_str);
        if words.clone().any(|word| GIT_SHOWS_OPERANDS.contains(&word)) {
            paths.extend(words);
        }

        for path in paths {
            let name = path.rsplit(['/', ':']).next().unwrap_or_default();
            self.shown_by_git.insert(name.to_owned(), index);
        }
    }

    /// Hands an output that shows logs to the commands that wrote them.
    fn read_logs(&mut self, logs: &[ShownLog], output: &ResultText<'_>) {
        if logs.is_empty() {
            return;
        }
        let lines: Vec<_> = output
            .printed
            .lines()
            .map(|line| without_line_number(line, output.layout))
            .collect();
        let text = lines.join("\n");
        note_cited_files(&text, &mut self.cited_files);

        let mut shown = RunOutput::default();
        shown.read(&text);
        if shown.summary().is_empty() {
            return;
        }

        let shown = Rc::new(shown);
        for log in logs {
            if let Some(command) = self.commands.get_mut(&log.call)
                && !command.log_showed_failure()
            {
                command.log = Some((Rc::clone(&shown), log.visibility));
            }
        }
    }
}

impl ObservedCommand {
    fn new(command: &str) -> Self {
        Self {
            script: Rc::new(Script::parse(command)),
            output: RunOutput::default(),
            visibility: OutputVisibility::Whole,
            log: None,
            status_lines: StatusLines::default(),
            shows_write_error: false,
        }
    }

    /// The output that says most about how the run went: its own, or a later look at its log.
    pub fn best_output(&self) -> &RunOutput {
        match self.better_log() {
            Some((log, _)) => log,
            None => &self.output,
        }
    }

    /// How much of the run's output is in [`Self::best_output`].
    pub fn best_visibility(&self) -> OutputVisibility {
        match self.better_log() {
            Some((_, visibility)) => *visibility,
            None => self.visibility,
        }
    }

    fn better_log(&self) -> Option<&(Rc<RunOutput>, OutputVisibility)> {
        let own = self.output.summary();
        if own.is_total || own.shows(Sign::Failed) || own.shows(Sign::CompileError) {
            return None;
        }
        self.log.as_ref()
    }

    fn log_showed_failure(&self) -> bool {
        self.log
            .as_ref()
            .is_some_and(|(log, _)| log.summary().shows(Sign::Failed))
    }

    /// Keeps what could tell how a step ended, where the command's own status does not.
    fn note_statuses(&mut self, call: &Call, output: &ResultText<'_>) {
        let printed = output.printed;
        let steps = &self.script.steps;
        if steps.iter().any(|step| !step.writes.is_empty()) {
            self.shows_write_error |= WRITE_ERRORS.iter().any(|error| has(printed, error));
        }
        let is_whole = !output.cut && !call.running && call.output_file.is_none();
        self.status_lines.read(&self.script, printed, is_whole);
    }

    /// Reads its output, and notes how much of its runners' text the vendor's cut and its own filters let through.
    fn read_output(&mut self, output: &ResultText<'_>, shown_logs: &[ShownLog]) {
        self.output.read(output.printed);

        let has_whole_copy = output.shown.is_empty() || output.printed.len() > output.shown.len();
        if output.cut && !has_whole_copy {
            self.visibility = OutputVisibility::Doubtful;
        }
        for step in self.script.steps.iter().filter(|step| may_run_checks(step)) {
            self.visibility = self.visibility.least(visibility_of_step(step, self.output.line_count));
        }
        for log in shown_logs {
            self.visibility = self.visibility.least(log.visibility);
        }
    }
}

/// Whether a step may run tests or a build on this machine.
pub fn may_run_checks(step: &ShellStep) -> bool {
    match step.effect {
        Effect::Runs(_) => true,
        Effect::Opaque => !RELAYING_PROGRAMS.contains(&step.program.as_str()),
        Effect::Harmless | Effect::Reads(_) | Effect::Housekeeping => false,
    }
}

/// Whether a file is named like a log.
pub fn is_log(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| LOG_EXTENSIONS.contains(&extension))
}

fn echoes_a_summary(step: &ShellStep) -> bool {
    if !["echo", "printf"].contains(&step.program.as_str()) {
        return false;
    }
    let text = step.arguments.join(" ").replace("\\n", "\n");
    !RunnerSummary::parse(&text).is_empty()
}

/// How much of a step's output is in that of its command, which has `line_count` lines.
fn visibility_of_step(step: &ShellStep, line_count: u64) -> OutputVisibility {
    if step
        .output
        .may_hide_failure_from
        .is_some_and(|limit| line_count >= limit)
    {
        OutputVisibility::Doubtful
    } else if step.output.shown == ShownOutput::All {
        OutputVisibility::Whole
    } else {
        OutputVisibility::FailuresVisible
    }
}

/// How much of a log is shown by `read`.
fn visibility_of_read(read: &Read) -> OutputVisibility {
    match read.shape {
        Shape::Plain if read.lines == LineSelection::default() => OutputVisibility::Whole,
        Shape::Plain if read.lines.counts_from_the_end() => OutputVisibility::FailuresVisible,
        _ => OutputVisibility::Doubtful,
    }
}

pub fn without_line_number(line: &str, layout: TextLayout) -> &str {
    let TextLayout::Numbered { separators, .. } = layout else {
        return line;
    };
    let rest = line.trim_ascii_start().trim_start_matches(|c: char| c.is_ascii_digit());
    separators
        .iter()
        .find_map(|separator| rest.strip_prefix(separator))
        .unwrap_or(line)
}
