//! Turns the tree into steps, following the working directory, the pipes and the exit status through it.

use std::mem;
use std::ops::Range;

use super::context::CommandContext;
use super::lines::{LineFilter, Read};
use super::parser::{HereDocument, MAX_DEPTH, parse};
use super::path::PathArgument;
use super::printers::{Printer, SEARCHERS};
use super::programs::ProgramKind;
use super::state::ShellState;
use super::step::{Effect, ShellStep, StatusSource, UnnamedEdits};
use super::syntax::{Chain, ChainOperator, CommandBody, Pipeline, Redirection, ShellCommand, ShellWord};
use super::{wrappers, writes};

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
}

impl Walker {
    /// The steps of a command, and the folder in which it ends.
    pub fn walk(command: &str) -> (Vec<ShellStep>, PathArgument) {
        let mut walker = Self {
            steps: Vec::new(),
            shell: ShellState::new(),
            here_documents: Vec::new(),
            depth: 0,
        };
        walker.text(command, &CommandContext::top_level());

        // An audit keeps the steps of every command in a trace.
        walker.steps.shrink_to_fit();
        (walker.steps, walker.shell.folder)
    }

    fn text(&mut self, text: &str, context: &CommandContext) {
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
            return self.steps.push(step);
        };

        let outer = mem::replace(&mut self.here_documents, parsed.here_documents);
        self.list(&parsed.list, context);
        self.here_documents = outer;
    }

    fn list(&mut self, list: &[Chain], context: &CommandContext) {
        self.depth += 1;
        for (index, chain) in list.iter().enumerate() {
            if chain.background {
                self.in_subshell(|walker| walker.chain(chain, &context.in_background()));
            } else if let Some(next) = list.get(index + 1) {
                self.chain(chain, &context.before(next));
            } else {
                self.chain(chain, context);
            }
        }
        self.depth -= 1;
    }

    fn chain(&mut self, chain: &Chain, context: &CommandContext) {
        let pipelines = &chain.pipelines;
        // A closing `|| exit 1` only passes on the failure of what stands before it.
        let exits_on_failure = pipelines.last().is_some_and(Pipeline::exits_on_failure);
        let deciding = pipelines.len() - usize::from(exits_on_failure);
        let last_or = pipelines
            .iter()
            .take(deciding)
            .rposition(|pipeline| pipeline.operator == ChainOperator::Or);

        // The steps of each pipeline that all later ones depend on, and the masks of that pipeline itself.
        let mut guards = Vec::new();
        let mut is_past_or = false;
        for (index, pipeline) in pipelines.iter().enumerate() {
            if pipeline.operator == ChainOperator::Or {
                self.guard_up_to_here(mem::take(&mut guards));
                is_past_or = true;
            }
            // Success shows nothing about either side of an `||`.
            let is_beside_or = last_or.is_some_and(|or| index <= or);
            let is_masked = pipeline.negated || index >= deciding || is_beside_or;
            let mut inner = if is_masked { context.masked() } else { context.clone() };

            // `set -e` does not act inside a chain.
            if exits_on_failure || (self.shell.errexit && pipelines.len() == 1) {
                inner.status_source = inner.abort_source.clone();
            } else if pipelines.len() > 1 {
                inner.abort_source = StatusSource::Masked;
            }

            if index > 0 {
                let follows_only_ands = last_or.is_none() && index < deciding;
                let mut earlier = self.steps.iter().rev().take(index);
                inner.unconditional &= follows_only_ands && earlier.all(|step| !step.fallible);
            }
            let first = self.steps.len();
            self.pipeline(pipeline, &inner);
            if !is_past_or && !pipeline.negated {
                guards.push((first..self.steps.len(), inner.masks));
            }
        }
        self.guard_up_to_here(guards);
    }

    /// Notes that the steps since each of `pipelines` depend on the steps that give it its status.
    fn guard_up_to_here(&mut self, pipelines: Vec<(Range<usize>, usize)>) {
        let end = self.steps.len();
        for (steps, masks) in pipelines.into_iter().filter(|(steps, _)| steps.end < end) {
            let start = steps.end;
            for step in self.steps.get_mut(steps).unwrap_or_default() {
                if step.masks == masks {
                    step.guarded = if step.guarded.is_empty() {
                        start
                    } else {
                        step.guarded.start
                    }..end;
                }
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, context: &CommandContext) {
        if let [only] = pipeline.stages.as_slice() {
            return self.command(only, context);
        }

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

        for (stage, context) in pipeline.stages.iter().zip(contexts.iter().rev()) {
            self.in_subshell(|walker| walker.command(stage, context));
        }
    }

    /// The context of the command whose output goes to `stage`, given the context of that stage.
    fn piped_into(&self, stage: &ShellCommand, stage_context: &CommandContext) -> CommandContext {
        let program = match &stage.body {
            CommandBody::Simple(words) => ProgramKind::classify(&wrappers::unwrap(words), ""),
            _ => ProgramKind::Opaque,
        };

        let mut context = self.redirected(stage, stage_context);
        if !self.shell.pipefail {
            context = context.masked();
        }
        context.prepend_filter(program.filter());
        if let ProgramKind::Tee(files) = &program {
            context.log = files.first().and_then(|file| self.log_path(file));
        }
        context
    }

    fn command(&mut self, command: &ShellCommand, context: &CommandContext) {
        self.substitutions(command, context);

        let context = self.redirected(command, context);
        let writes: Vec<_> = command.output_files().filter_map(|word| self.file(word)).collect();
        match &command.body {
            CommandBody::Simple(words) => self.simple_command(&wrappers::unwrap(words), command, writes, &context),
            CommandBody::Group(list) => {
                self.push_redirections(writes, &context);
                self.list(list, &context);
            }
            CommandBody::Subshell(list) => {
                self.push_redirections(writes, &context);
                self.in_subshell(|walker| walker.list(list, &context.in_subshell()));
            }
            CommandBody::Branches(list) => {
                self.push_redirections(writes, &context);
                self.branches(list, &context);
            }
        }
    }

    /// Walks the commands that run while the words and here-documents of `command` are expanded.
    fn substitutions(&mut self, command: &ShellCommand, context: &CommandContext) {
        for list in &command.substitutions {
            self.in_subshell(|walker| walker.list(list, &context.in_substitution()));
        }
        if self
            .here_document(command)
            .is_some_and(|document| document.runs_commands)
        {
            let step = self.step(Effect::Opaque, &context.in_substitution());
            self.steps.push(step);
        }
    }

    fn branches(&mut self, list: &[Chain], context: &CommandContext) {
        let folder_before = self.shell.folder.clone();
        self.list(list, &context.in_branch());
        // A `cd` in a branch may or may not have run.
        if self.shell.folder != folder_before {
            self.shell.folder = PathArgument::Unknown;
        }
    }

    fn simple_command(
        &mut self,
        words: &[ShellWord],
        command: &ShellCommand,
        mut writes: Vec<PathArgument>,
        context: &CommandContext,
    ) {
        if self.depth < MAX_DEPTH
            && let Some(script) = wrappers::inline_script(words)
        {
            self.push_redirections(writes, context);
            return self.in_subshell(|walker| {
                walker.shell.restart_with(script.options);
                walker.text(script.text, &context.in_subshell());
            });
        }

        let name = words.first().map_or("", |program| &program.text);
        let input = self.here_document(command).map_or("", |document| &document.text);
        let program = ProgramKind::classify(words, input);
        let redirection_can_fail = !writes.is_empty() && !context.is_piped;
        let fallible = program.is_fallible() || redirection_can_fail;

        let effect = match program {
            ProgramKind::Harmless { .. } => Effect::Harmless,
            ProgramKind::Housekeeping => Effect::Housekeeping,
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
            unnamed_edits: writes::unnamed_edits(words, input),
            fallible,
            ..self.step(effect, context)
        };
        self.steps.push(step);
        self.shell.apply(words);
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
    fn push_redirections(&mut self, writes: Vec<PathArgument>, context: &CommandContext) {
        if !writes.is_empty() {
            let step = ShellStep {
                writes,
                ..self.step(Effect::Harmless, context)
            };
            self.steps.push(step);
        }
    }

    /// A step at this point of the walk that names no program, writes nothing and cannot fail.
    fn step(&self, effect: Effect, context: &CommandContext) -> ShellStep {
        let status_source = if self.shell.may_have_exited {
            StatusSource::Masked
        } else {
            context.status_source.clone()
        };
        ShellStep {
            program: String::new(),
            arguments: Vec::new(),
            effect,
            writes: Vec::new(),
            unnamed_edits: UnnamedEdits::None,
            folder: self.shell.folder.clone(),
            output: context.output_target(),
            status_source,
            unconditional: context.unconditional && !self.shell.may_have_exited,
            background: context.background,
            fallible: false,
            guarded: 0..0,
            masks: context.masks,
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

    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.shell.clone();
        walk(self);
        self.shell = outer;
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
