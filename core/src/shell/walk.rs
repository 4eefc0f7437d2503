//! Turns the tree into steps, following the working directory, the pipes and the exit status through it.

use super::arguments::listed;
use super::parse::{HereDocument, MAX_DEPTH, parse};
use super::programs::ProgramKind;
use super::reads::{LineFilter, Printer, Read};
use super::state::{Shell, echoed_status, exits_with_failure};
use super::syntax::{Chain, ChainOperator, CommandBody, Pipeline, Redirection, ShellCommand, ShellWord};
use super::{Effect, OutputTarget, PathArgument, Script, ShellStep, ShownOutput, StatusSource, wrappers, writes};

/// Past this many steps, the scripts of `bash -c` are not looked into.
const MAX_STEPS: usize = 2000;

pub fn script(command: &str) -> Script {
    let mut walk = Walk {
        steps: Vec::new(),
        shell: Shell::new(),
        here_documents: Vec::new(),
        depth: 0,
    };
    let around = Around {
        filters: Some(Vec::new()),
        log: None,
        piped: false,
        status_source: StatusSource::Exit,
        on_error: StatusSource::Exit,
        unconditional: true,
        background: false,
    };
    walk.text(command, &around);
    walk.steps.shrink_to_fit();
    Script {
        steps: walk.steps,
        ends_in: walk.shell.folder,
    }
}

struct Walk {
    steps: Vec<ShellStep>,
    shell: Shell,
    here_documents: Vec<HereDocument>,
    depth: usize,
}

/// What the enclosing commands do with a command's output and status.
#[derive(Clone)]
struct Around {
    /// What its output passes through to be shown, or `None` if it is not.
    filters: Option<Vec<LineFilter>>,
    log: Option<String>,
    piped: bool,
    status_source: StatusSource,
    /// What would show that the shell gave up here, by `set -e` or `|| exit 1`.
    on_error: StatusSource,
    unconditional: bool,
    background: bool,
}

impl Around {
    fn masked(&self) -> Self {
        Self {
            status_source: StatusSource::Masked,
            on_error: StatusSource::Masked,
            ..self.clone()
        }
    }
}

impl Walk {
    fn text(&mut self, text: &str, around: &Around) {
        let Some(parsed) = parse(text, self.depth).filter(|_| self.steps.len() < MAX_STEPS) else {
            self.push(&[], Effect::Opaque, Vec::new(), true, around);
            return;
        };
        let outer = std::mem::replace(&mut self.here_documents, parsed.here_documents);
        self.list(&parsed.list, around);
        self.here_documents = outer;
    }

    fn list(&mut self, list: &[Chain], around: &Around) {
        self.depth += 1;
        for (index, chain) in list.iter().enumerate() {
            let next = list.get(index + 1);
            if chain.background {
                self.subshell(|walk| {
                    walk.chain(
                        chain,
                        &Around {
                            background: true,
                            ..around.masked()
                        },
                    )
                });
            } else if let Some(next) = next {
                let status_source = echoed_status(next)
                    .filter(|_| around.filters.is_some())
                    .unwrap_or(StatusSource::Masked);
                self.chain(
                    chain,
                    &Around {
                        status_source,
                        ..around.clone()
                    },
                );
            } else {
                self.chain(chain, around);
            }
        }
        self.depth -= 1;
    }

    fn chain(&mut self, chain: &Chain, around: &Around) {
        let pipelines = &chain.pipelines;
        let gives_up = pipelines
            .last()
            .is_some_and(|last| last.link == ChainOperator::Or && exits_with_failure(last));
        let deciding = pipelines.len() - usize::from(gives_up);
        // Success shows nothing about either side of an `||`.
        let last_or = pipelines
            .iter()
            .take(deciding)
            .rposition(|pipeline| pipeline.link == ChainOperator::Or);
        for (index, pipeline) in pipelines.iter().enumerate() {
            let is_masked = pipeline.negated || index >= deciding || last_or.is_some_and(|or| index <= or);
            let mut inner = if is_masked { around.masked() } else { around.clone() };
            if gives_up || self.shell.errexit && pipelines.len() == 1 {
                inner.status_source = inner.on_error.clone();
            } else if pipelines.len() > 1 {
                inner.on_error = StatusSource::Masked;
            }
            let mut earlier = self.steps.iter().rev().take(index);
            inner.unconditional &=
                index == 0 || last_or.is_none() && index < deciding && earlier.all(|step| !step.fallible);
            self.pipeline(pipeline, &inner);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, around: &Around) {
        if let [only] = pipeline.stages.as_slice() {
            return self.command(only, around);
        }
        // Each stage's output depends on the stages after it.
        let mut arounds = vec![Around {
            piped: true,
            ..around.clone()
        }];
        for stage in pipeline.stages.iter().skip(1).rev() {
            let Some(after) = arounds.last().map(|after| self.redirected(stage, after)) else {
                break;
            };
            let program = match &stage.body {
                CommandBody::Simple(words) => ProgramKind::of(&wrappers::unwrap(words), ""),
                _ => ProgramKind::Opaque,
            };
            let mut before = if self.shell.pipefail { after } else { after.masked() };
            before.filters = program
                .filter()
                .zip(before.filters)
                .map(|(filter, rest)| [vec![filter], rest].concat());
            if let ProgramKind::Tee(files) = &program {
                before.log = files
                    .first()
                    .and_then(|file| self.file(file)?.path().map(str::to_owned));
            }
            arounds.push(before);
        }
        if let Some(first) = arounds.last_mut() {
            first.piped = around.piped;
        }
        for (stage, around) in pipeline.stages.iter().zip(arounds.iter().rev()) {
            self.subshell(|walk| walk.command(stage, around));
        }
    }

    fn command(&mut self, command: &ShellCommand, around: &Around) {
        let captured = Around {
            filters: Some(vec![LineFilter::Scramble]),
            log: None,
            ..around.masked()
        };
        for list in &command.substitutions {
            self.subshell(|walk| walk.list(list, &captured));
        }
        if self
            .here_document(command)
            .is_some_and(|document| document.runs_commands)
        {
            self.push(&[], Effect::Opaque, Vec::new(), false, &captured);
        }
        let around = self.redirected(command, around);
        let written = command.redirections.iter().filter_map(|redirection| match redirection {
            Redirection::Stdout(word) | Redirection::Other(word) => self.file(word),
            _ => None,
        });
        let writes: Vec<_> = written.collect();
        let inside = match &command.body {
            CommandBody::Simple(words) => return self.simple(&wrappers::unwrap(words), command, writes, &around),
            CommandBody::Subshell(list) | CommandBody::Group(list) | CommandBody::Branches(list) => list,
        };
        self.open(writes, &around);
        match command.body {
            CommandBody::Subshell(_) => self.subshell(|walk| {
                walk.list(
                    inside,
                    &Around {
                        on_error: around.status_source.clone(),
                        ..around
                    },
                )
            }),
            CommandBody::Branches(_) => {
                let before = self.shell.folder.clone();
                self.list(
                    inside,
                    &Around {
                        unconditional: false,
                        ..around.masked()
                    },
                );
                if self.shell.folder != before {
                    self.shell.folder = PathArgument::Unknown;
                }
            }
            _ => self.list(inside, &around),
        }
    }

    fn simple(&mut self, words: &[ShellWord], command: &ShellCommand, mut writes: Vec<PathArgument>, around: &Around) {
        if let Some(wrappers::InlineScript { text: script, options }) =
            wrappers::inline_script(words).filter(|_| self.depth < MAX_DEPTH)
        {
            self.open(writes, around);
            return self.subshell(|walk| {
                (walk.shell.errexit, walk.shell.pipefail) = (false, false);
                walk.shell.set(options);
                walk.text(
                    script,
                    &Around {
                        on_error: around.status_source.clone(),
                        ..around.clone()
                    },
                );
            });
        }
        let name = words.first().map_or("", |program| &program.text);
        let input = self.here_document(command).map_or("", |document| &document.text);
        let (program, edits_unnamed_files) = (ProgramKind::of(words, input), writes::edits_unnamed_files(words, input));
        let fallible = program.is_fallible() || !writes.is_empty() && !around.piped;
        let effect = match program {
            ProgramKind::Harmless { .. } => Effect::Harmless,
            ProgramKind::Housekeeping => Effect::Housekeeping,
            ProgramKind::Prints(printer) => self.reads(name, printer, command, around),
            ProgramKind::Writes(files) | ProgramKind::Tee(files) => {
                writes.extend(files.iter().filter_map(|file| self.file(file)));
                Effect::Harmless
            }
            ProgramKind::Runs(run) => Effect::Runs(run),
            ProgramKind::Opaque => Effect::Opaque,
        };
        self.push(words, effect, writes, fallible, around);
        if let Some(step) = self.steps.last_mut() {
            step.edits_unnamed_files = edits_unnamed_files;
        }
        self.shell.obey(words);
    }

    fn reads(&self, name: &str, mut printer: Printer, command: &ShellCommand, around: &Around) -> Effect {
        let stdin = command.redirections.iter().find_map(|redirection| match redirection {
            Redirection::Stdin(file) => Some(file.clone()),
            _ => None,
        });
        if printer.files.is_empty() {
            let searches_here = !around.piped && listed("grep egrep fgrep rg", name);
            printer
                .files
                .extend(stdin.or_else(|| searches_here.then(|| ShellWord::from("."))));
        }
        let (Some(own), Some(later), false) = (&printer.filter, &around.filters, printer.files.is_empty()) else {
            return Effect::Harmless;
        };
        // Once several files are one text, nothing says where a cut falls in each.
        let joined = |filter| match filter {
            &LineFilter::Copy => filter,
            _ if printer.files.len() == 1 || matches!(own, LineFilter::Search { numbered: true, .. }) => filter,
            _ => &LineFilter::Scramble,
        };
        let read = |file| {
            let mut read = Read::whole(self.shell.folder.join(file));
            read.pass_through(if printer.separately { own } else { joined(own) });
            later.iter().for_each(|filter| read.pass_through(joined(filter)));
            read
        };
        Effect::Reads(printer.files.iter().map(read).collect())
    }

    /// The redirections of a compound command are a step of their own.
    fn open(&mut self, writes: Vec<PathArgument>, around: &Around) {
        if !writes.is_empty() {
            self.push(&[], Effect::Harmless, writes, false, around);
        }
    }

    fn push(
        &mut self,
        words: &[ShellWord],
        effect: Effect,
        writes: Vec<PathArgument>,
        fallible: bool,
        around: &Around,
    ) {
        let shown = match &around.filters {
            None => ShownOutput::Nothing,
            Some(filters) if filters.iter().all(|filter| *filter == LineFilter::Copy) => ShownOutput::All,
            Some(_) => ShownOutput::Part,
        };
        let may_hide_failure_from = around
            .filters
            .iter()
            .flatten()
            .filter_map(LineFilter::may_hide_failure_from)
            .min();
        let mut words = words.iter().map(|word| word.text.clone());
        self.steps.push(ShellStep {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
            effect,
            writes,
            edits_unnamed_files: false,
            folder: self.shell.folder.clone(),
            output: OutputTarget {
                shown,
                log: around.log.clone(),
                may_hide_failure_from,
            },
            status_source: if self.shell.may_have_left {
                StatusSource::Masked
            } else {
                around.status_source.clone()
            },
            unconditional: around.unconditional && !self.shell.may_have_left,
            background: around.background,
            fallible,
        });
    }

    fn redirected(&self, command: &ShellCommand, around: &Around) -> Around {
        let stdout = command
            .redirections
            .iter()
            .rev()
            .find_map(|redirection| match redirection {
                Redirection::Stdout(file) if !listed("/dev/stdout /dev/stderr", &file.text) => Some(file),
                _ => None,
            });
        let log = |file| self.file(file)?.path().map(str::to_owned);
        stdout.map_or_else(
            || around.clone(),
            |file| Around {
                filters: None,
                log: log(file),
                ..around.clone()
            },
        )
    }

    /// The file that a word names, unless it is a device.
    fn file(&self, word: &ShellWord) -> Option<PathArgument> {
        let is_device = listed("/dev/null /dev/stdout /dev/stderr /dev/tty", &word.text);
        (!is_device).then(|| self.shell.folder.join(word))
    }

    fn here_document(&self, command: &ShellCommand) -> Option<&HereDocument> {
        let documents = command.redirections.iter().filter_map(|redirection| match redirection {
            Redirection::HereDocument(index) => self.here_documents.get(*index),
            _ => None,
        });
        documents.max_by_key(|document| document.runs_commands)
    }

    fn subshell(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.shell.clone();
        inside(self);
        self.shell = outer;
    }
}
