//! Ties each output to the runs that it tells of: its own command's, or an earlier one's whose log it shows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::output::{OutputVisibility, RunOutput, note_cited_files};
use super::runs::{is_log, may_print_a_summary, may_run_checks, may_run_hooks};
use crate::base::blocks::has;
use crate::runners::{Finding, RunnerSummary, TestCounts};
use crate::shell::{Script, ShellStep, StatusLines};
use crate::trace::{Call, CallAction, Project, ProjectPath, ResultText, TextLayout, Trace};

/// The commands of git that print text of the files that they are given.
const GIT_SHOWS_OPERANDS: &[&str] = &["show", "blame", "grep", "cat-file"];

/// How many looks at the logs of one command are kept.
const MAX_LOOKS: usize = 6;

/// How much of a sub-agent's report is kept.
const MAX_REPORT_BYTES: usize = 4096;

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
    /// How the report of each sub-agent starts, by the index of the call that started it.
    pub reports: BTreeMap<usize, String>,
    /// The files that hold a run's output.
    logs: BTreeMap<ProjectPath, LogSource>,
}

/// What is known of one command and its output.
pub struct ObservedCommand {
    pub script: Rc<Script>,
    pub output: RunOutput,
    /// How much of its output the agent's program let through.
    pub visibility: OutputVisibility,
    /// The later looks at its logs that showed something, in order.
    pub looks: Vec<LogLook>,
    /// Whether it went on in the background after its call had returned.
    pub was_left_running: bool,
    /// The lines of its output that tell how its steps ended.
    pub status_lines: StatusLines,
    /// Whether its output says that a file could not be written.
    pub shows_write_error: bool,
}

/// What a later call showed of a command's log.
pub struct LogLook {
    /// The index of that later call.
    pub call: usize,
    /// The file, as the command names it. `None` if it holds the output of the whole command.
    pub log: Option<String>,
    pub output: RunOutput,
    pub visibility: OutputVisibility,
}

/// Whose output a log holds.
#[derive(Clone)]
struct LogSource {
    /// The index of the call that wrote it.
    call: usize,
    /// As in [`LogLook::log`].
    log: Option<String>,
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
                self.command_output(project, trace, index, &script, output);
            }
            CallAction::Read { path: Some(path) } if !self.logs.is_empty() => {
                if let Some(source) = self.logs.get(&project.path_of(call, path)).cloned() {
                    self.read_log(trace, index, source, visibility_of_file(output), output);
                }
            }
            CallAction::Write { paths } if !self.logs.is_empty() => {
                for path in paths {
                    self.logs.remove(&project.path_of(call, path));
                }
            }
            CallAction::Delegate { .. } => {
                let start = output
                    .printed
                    .get(..output.printed.floor_char_boundary(MAX_REPORT_BYTES));
                self.reports.insert(index, start.unwrap_or_default().to_owned());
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
        trace: &Trace,
        index: usize,
        script: &Script,
        output: &ResultText<'_>,
    ) {
        let Some(call) = trace.calls.get(index) else {
            return;
        };
        self.note_logs(project, call, index, script);
        for git in script.steps.iter().filter(|step| step.program == "git") {
            self.note_shown_by_git(index, git, output.printed);
        }
        if script.is_read_only() && self.logs.is_empty() {
            return;
        }

        let may_be_imitated = script.steps.iter().any(may_print_a_summary);
        if !may_be_imitated && script.steps.iter().all(|step| step.run().is_none()) {
            self.read_shown_logs(project, trace, index, script, output);
        }

        let Some(command) = self.commands.get_mut(&index) else {
            return;
        };
        if !script.is_read_only() {
            command.note_statuses(call, output);
        }
        command.was_left_running |= call.running;
        if may_be_imitated {
            command.visibility = OutputVisibility::Doubtful;
        } else if script
            .steps
            .iter()
            .any(|step| may_run_checks(step) || may_run_hooks(step))
        {
            command.read_output(call, output);
            note_cited_files(output.printed, &mut self.cited_files);
        }
    }

    /// Hands the output of a command that prints logs to the commands that wrote them.
    fn read_shown_logs(
        &mut self,
        project: &Project<'_>,
        trace: &Trace,
        index: usize,
        script: &Script,
        output: &ResultText<'_>,
    ) {
        let Some(call) = trace.calls.get(index) else {
            return;
        };
        let mut shown: Option<(LogSource, OutputVisibility)> = None;
        for read in script.reads() {
            let Some(path) = read.path.path() else {
                continue;
            };
            let visibility = OutputVisibility::of_read(script, read);
            match (self.logs.get(&project.path_of(call, path)), &mut shown) {
                (Some(source), _) if source.call == index => {}
                (Some(source), None) => shown = Some((source.clone(), visibility)),
                // Of two looks at one log, the one that would show a failure counts.
                (Some(source), Some((first, known))) if source.call == first.call && source.log == first.log => {
                    if *known == OutputVisibility::Doubtful {
                        *known = visibility;
                    }
                }
                // Nothing says which lines are from which log.
                (Some(_), Some(_)) => return,
                (None, _) if is_log(path) => return,
                (None, _) => {}
            }
        }
        if let Some((source, visibility)) = shown {
            let visibility = if output.cut {
                OutputVisibility::Doubtful
            } else {
                visibility
            };
            self.read_log(trace, index, source, visibility, output);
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
                    let log = Some(written.to_owned());
                    self.logs.insert(path, LogSource { call: index, log });
                } else {
                    self.logs.remove(&path);
                }
            }
        }
        if let Some(file) = &call.output_file {
            self.logs
                .insert(project.path_of(call, file), LogSource { call: index, log: None });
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

    /// Hands what the call with that `index` showed of a log to the command that wrote it.
    fn read_log(
        &mut self,
        trace: &Trace,
        index: usize,
        source: LogSource,
        visibility: OutputVisibility,
        output: &ResultText<'_>,
    ) {
        let lines: Vec<_> = output
            .printed
            .lines()
            .map(|line| without_line_number(line, output.layout))
            .collect();
        let text = lines.join("\n");
        note_cited_files(&text, &mut self.cited_files);

        let Some(command) = self.commands.get_mut(&source.call) else {
            return;
        };
        // A failure may be yet to come.
        let is_unfinished = trace.calls.get(source.call).is_some_and(|call| call.running);
        let mut look = LogLook {
            call: index,
            log: source.log,
            output: RunOutput::new(&command.script),
            visibility: if is_unfinished {
                OutputVisibility::Doubtful
            } else {
                visibility
            },
        };
        look.output.read(&text);
        command.add_look(look);
    }
}

impl ObservedCommand {
    fn new(command: &str) -> Self {
        let script = Script::parse(command);
        Self {
            output: RunOutput::new(&script),
            script: Rc::new(script),
            visibility: OutputVisibility::Whole,
            looks: Vec::new(),
            was_left_running: false,
            status_lines: StatusLines::default(),
            shows_write_error: false,
        }
    }

    /// The runner's counts in its output, or else in the last look at its log that has any.
    pub fn test_counts(&self) -> Option<TestCounts> {
        let mut outputs = std::iter::once(&self.output).chain(self.looks.iter().rev().map(|look| &look.output));
        outputs.find_map(|output| RunnerSummary::from_findings(output.findings()).counts())
    }

    /// Keeps a look. If there are too many, it replaces the oldest that shows no failure.
    fn add_look(&mut self, look: LogLook) {
        if self.looks.len() == MAX_LOOKS {
            let shows_failure = |look: &LogLook| look.output.findings().iter().any(Finding::is_failure);
            let spare = self.looks.iter().position(|look| !shows_failure(look));
            self.looks.remove(spare.unwrap_or(MAX_LOOKS - 1));
        }
        self.looks.push(look);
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

    /// Reads its output, and notes whether the agent's program cut it.
    fn read_output(&mut self, call: &Call, output: &ResultText<'_>) {
        self.output.read(output.printed);

        let has_whole_copy = output.shown.is_empty() || output.printed.len() > output.shown.len();
        if (output.cut && !has_whole_copy) || call.output_file.is_some() {
            self.visibility = OutputVisibility::Doubtful;
        }
    }
}

/// How much of a log a read tool has shown.
fn visibility_of_file(output: &ResultText<'_>) -> OutputVisibility {
    let (TextLayout::Numbered { total, .. } | TextLayout::Bare { total, .. }) = output.layout else {
        return if output.cut {
            OutputVisibility::Doubtful
        } else {
            OutputVisibility::FailuresVisible
        };
    };
    let is_a_part = total.is_some_and(|total| output.printed.lines().count() + 1 < total as usize);
    if output.cut || is_a_part {
        OutputVisibility::Doubtful
    } else {
        OutputVisibility::FailuresVisible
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
