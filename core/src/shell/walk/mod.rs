//! Turns the tree into steps, following the working directory, the pipes and the exit status through it.

mod control;
mod echoes;

use std::mem;

use super::context::CommandContext;
use super::lines::{LineFilter, Read};
use super::parser::{HereDocument, MAX_DEPTH, parse};
use super::path::PathArgument;
use super::printers::{Printer, SEARCHERS};
use super::programs::ProgramKind;
use super::script::Script;
use super::state::ShellState;
use super::status::StepStatus;
use super::status_echo::StatusEcho;
use super::step::{Effect, ShellStep, StatusSource, UnnamedEdits};
use super::syntax::{CommandBody, Pipeline, Redirection, ShellCommand, ShellWord};
use super::{edits, wrappers};

/// Past this many steps, the scripts of `bash -c` are not looked into.
const MAX_STEPS: usize = 2000;

/// The paths that can be written without changing a file.
const DEVICES: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

/// Visits the commands of a tree in the order in which they would run.
pub struct Walker {
    steps: Vec<ShellStep>,
    shell: ShellState,
    /// The here-documents of the text that is being walked.
    here_documents: Vec<HereDocument>,
    depth: usize,
    /// The statuses with which the present shell may have given up so far, by `set -e` or `exit`.
    early_exits: StepStatus,
    /// Whether any shell may have given up so far.
    may_have_given_up: bool,
    echoes: Vec<StatusEcho>,
}

impl Walker {
    /// Takes a command apart.
    pub fn walk(command: &str) -> Script {
        let mut walker = Self {
            steps: Vec::new(),
            shell: ShellState::new(),
            here_documents: Vec::new(),
            depth: 0,
            early_exits: StepStatus::default(),
            may_have_given_up: false,
            echoes: Vec::new(),
        };
        let last = walker.text(command, &CommandContext::top_level());
        let status = walker.final_status(&last);
        for index in &status.proven {
            if let Some(step) = walker.steps.get_mut(*index) {
                step.status_source = StatusSource::Exit;
            }
        }

        // An audit keeps the steps of every command in a trace.
        walker.steps.shrink_to_fit();
        Script {
            echoes: walker.distinct_echoes(),
            status,
            steps: walker.steps,
            ends_in: walker.shell.folder,
        }
    }

    fn text(&mut self, text: &str, context: &CommandContext) -> StepStatus {
        let parsed = if self.steps.len() < MAX_STEPS {
            parse(text, self.depth)
        } else {
            None
        };
        let Some(parsed) = parsed else {
            let step = ShellStep {
                fallible: true,
                ..self.step(Effect::Opaque, context)
            };
            return self.push(step);
        };

        let outer = mem::replace(&mut self.here_documents, parsed.here_documents);
        let status = self.list(&parsed.list, context);
        self.here_documents = outer;
        status
    }

    /// The context of each stage of a pipeline that has several.
    fn stage_contexts(&self, pipeline: &Pipeline, context: &CommandContext) -> Vec<CommandContext> {
        // Each stage's output depends on the stages after it, so the contexts are worked out from the last.
        let mut contexts = Vec::new();
        let mut current = CommandContext {
            is_piped: true,
            ..context.clone()
        };
        for stage in pipeline.stages.iter().skip(1).rev() {
            let before = self.piped_into(stage, &current);
            contexts.push(mem::replace(&mut current, before));
        }
        current.is_piped = context.is_piped;
        contexts.push(current);
        contexts.reverse();
        contexts
    }

    /// The context of the command whose output goes to `stage`, given the context of that stage.
    fn piped_into(&self, stage: &ShellCommand, stage_context: &CommandContext) -> CommandContext {
        let program = match &stage.body {
            CommandBody::Simple(words) => ProgramKind::classify(&wrappers::unwrap(words), ""),
            _ => ProgramKind::Opaque,
        };

        let mut context = self.redirected(stage, stage_context);
        context.prepend_filter(program.filter());
        if let ProgramKind::Tee(files) = &program {
            context.log = files.first().and_then(|file| self.log_path(file));
        }
        context
    }

    fn command(&mut self, command: &ShellCommand, context: &CommandContext) -> StepStatus {
        let substituted = self.substitutions(command, context);

        let context = self.redirected(command, context);
        let writes: Vec<_> = command.output_files().filter_map(|word| self.file(word)).collect();
        let mut status = StepStatus::default();
        if !matches!(command.body, CommandBody::Simple(_)) {
            status = self.push_redirections(writes.clone(), &context);
        }

        status.add(&match &command.body {
            CommandBody::Simple(words) if words.iter().all(ShellWord::is_assignment) => {
                self.assignments(words, substituted, writes, &context)
            }
            CommandBody::Simple(words) => self.simple_command(&wrappers::unwrap(words), command, writes, &context),
            CommandBody::Group(list) => self.list(list, &context),
            CommandBody::Subshell(list) => self.in_subshell(&context, |walker, context| walker.list(list, context)),
            CommandBody::If(conditional) => self.conditional(conditional, &context),
            CommandBody::Branches(list) => self.branches(list, &context.in_loop()),
            CommandBody::Function(list) => {
                // It may take the place of any program, and end the shell.
                self.shell.may_have_exited = true;
                self.push(self.step(Effect::Opaque, &context));
                self.branches(list, &context.in_loop())
            }
        });
        status
    }

    /// Walks the commands that run while `command` is expanded, and returns the status of the last.
    fn substitutions(&mut self, command: &ShellCommand, context: &CommandContext) -> StepStatus {
        let mut status = StepStatus::default();
        for list in &command.substitutions {
            status = self.in_subshell(&context.in_substitution(), |walker, context| {
                // bash turns it off there.
                walker.shell.options.errexit = false;
                walker.list(list, context)
            });
        }
        if self
            .here_document(command)
            .is_some_and(|document| document.runs_commands)
        {
            self.push(self.step(Effect::Opaque, &context.in_substitution()));
        }
        status
    }

    /// Walks a command that names no program. Its status is `substituted`, that of the last command inside it.
    fn assignments(
        &mut self,
        words: &[ShellWord],
        mut substituted: StepStatus,
        writes: Vec<PathArgument>,
        context: &CommandContext,
    ) -> StepStatus {
        for word in words {
            self.shell.statuses.assign(&word.text, context.surely_runs);
        }
        // zsh refuses to set this one.
        let may_be_refused = words.iter().any(|word| word.text.starts_with("status="));
        let step = ShellStep {
            fallible: may_be_refused || !writes.is_empty(),
            writes,
            ..self.step(Effect::Harmless, context)
        };
        let own = self.push(step);
        if may_be_refused {
            self.early_exits.add(&own.unproven());
        }
        substituted.add(&own);
        substituted
    }

    fn simple_command(
        &mut self,
        words: &[ShellWord],
        command: &ShellCommand,
        mut writes: Vec<PathArgument>,
        context: &CommandContext,
    ) -> StepStatus {
        if self.depth < MAX_DEPTH
            && let Some(script) = wrappers::inline_script(words)
        {
            let mut status = self.push_redirections(writes, context);
            status.add(&self.in_subshell(&context.in_new_shell(), |walker, context| {
                walker.shell.restart_with(script.options);
                walker.text(script.text, context)
            }));
            return status;
        }

        let name = words.first().map_or("", |program| &program.text);
        let input = self.here_document(command).map_or("", |document| &document.text);
        let program = ProgramKind::classify(words, input);
        let redirection_can_fail = !writes.is_empty() && !context.is_piped;
        let fallible = program.is_fallible() || redirection_can_fail;

        let effect = match program {
            ProgramKind::Harmless { .. } => Effect::Harmless,
            ProgramKind::Housekeeping | ProgramKind::Transforms => Effect::Housekeeping,
            ProgramKind::Prints(mut printer) => {
                if printer.files.is_empty() {
                    printer.files.extend(implicit_file(name, command, context));
                }
                self.printed(&printer, context)
            }
            ProgramKind::Writes(files) | ProgramKind::Tee(files) => {
                writes.extend(files.iter().filter_map(|file| self.file(file)));
                Effect::Harmless
            }
            ProgramKind::Runs(run) => Effect::Runs(run),
            ProgramKind::Opaque => Effect::Opaque,
        };

        let step = ShellStep {
            program: name.to_owned(),
            arguments: words.iter().skip(1).map(|word| word.text.clone()).collect(),
            writes,
            unnamed_edits: edits::unnamed_edits(words, input),
            fallible,
            ..self.step(effect, context)
        };
        self.note_codes(&step, context);
        let mut status = self.push(step);
        if let ("exit", Some(arguments)) = (name, words.get(1..)) {
            status = self.exit(arguments, status, context);
        }
        self.shell.apply(words);
        status
    }

    /// What is shown of the files that a printer prints.
    fn printed(&self, printer: &Printer, context: &CommandContext) -> Effect {
        let (Some(own_filter), Some(later_filters)) = (&printer.filter, &context.filters) else {
            return Effect::Harmless;
        };
        if printer.files.is_empty() {
            return Effect::Harmless;
        }

        // Once several files are one text, nothing says where a cut falls in each, unless each line names its place.
        let keeps_places = printer.files.len() == 1 || matches!(own_filter, LineFilter::Search { numbered: true, .. });
        let on_joined_text = |filter| {
            if keeps_places || filter == &LineFilter::Copy {
                filter
            } else {
                &LineFilter::Alter
            }
        };

        let mut reads = Vec::with_capacity(printer.files.len());
        for file in &printer.files {
            let mut read = Read::whole(self.shell.folder.join(file));
            read.pass_through(if printer.separately {
                own_filter
            } else {
                on_joined_text(own_filter)
            });
            for filter in later_filters {
                read.pass_through(on_joined_text(filter));
            }
            reads.push(read);
        }
        Effect::Reads(reads)
    }

    /// Adds the redirections of a compound command, as a step of their own.
    fn push_redirections(&mut self, writes: Vec<PathArgument>, context: &CommandContext) -> StepStatus {
        if writes.is_empty() {
            return StepStatus::default();
        }
        let step = ShellStep {
            writes,
            ..self.step(Effect::Harmless, context)
        };
        self.push(step)
    }

    /// Adds a step, and returns its status.
    fn push(&mut self, step: ShellStep) -> StepStatus {
        let status = StepStatus::of_step(self.steps.len(), step.fallible);
        self.steps.push(step);
        status
    }

    /// A step at this point of the walk that names no program, writes nothing and cannot fail.
    fn step(&self, effect: Effect, context: &CommandContext) -> ShellStep {
        ShellStep {
            program: String::new(),
            arguments: Vec::new(),
            effect,
            writes: Vec::new(),
            unnamed_edits: UnnamedEdits::None,
            folder: self.shell.folder.clone(),
            output: context.output_target(),
            status_source: StatusSource::Masked,
            unconditional: context.unconditional && !self.shell.may_have_exited,
            background: context.background,
            fallible: false,
            guarded: 0..0,
        }
    }

    /// The context of `command` once its own redirection has taken effect.
    fn redirected(&self, command: &ShellCommand, context: &CommandContext) -> CommandContext {
        let mut context = context.clone();
        context.hides_errors |= command
            .redirections
            .iter()
            .any(|it| matches!(it, Redirection::Other(_)));
        if let Some(file) = command.stdout_file() {
            context.filters = None;
            context.log = self.log_path(file);
        }
        context
    }

    /// The file that a word names, unless it is a device.
    fn file(&self, word: &ShellWord) -> Option<PathArgument> {
        if word.is_one_of(DEVICES) {
            return None;
        }
        Some(self.shell.folder.join(word))
    }

    fn log_path(&self, word: &ShellWord) -> Option<String> {
        self.file(word)?.path().map(str::to_owned)
    }

    /// The last here-document of `command`, but one that runs commands comes before any other.
    fn here_document(&self, command: &ShellCommand) -> Option<&HereDocument> {
        let documents = command.redirections.iter().filter_map(|redirection| match redirection {
            Redirection::HereDocument(index) => self.here_documents.get(*index),
            _ => None,
        });
        documents.max_by_key(|document| document.runs_commands)
    }
}

/// What a printer reads if its operands name no file.
fn implicit_file(program: &str, command: &ShellCommand, context: &CommandContext) -> Option<ShellWord> {
    if let Some(file) = command.stdin_file() {
        return Some(file.clone());
    }
    let searches_here = SEARCHERS.contains(&program) && !context.is_piped;
    searches_here.then(|| ShellWord::from("."))
}
