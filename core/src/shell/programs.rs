//! What one program does with its arguments.

use super::arguments::{Arguments, after, listed};
use super::reads::{self, LineFilter, Printer};
use super::syntax::ShellWord;
use super::{wrappers, writes};
use crate::runners::RunnerInvocation;

/// They print nothing from a file, and as good as never fail.
const INFALLIBLE: &str = ": true echo printf pwd cd pushd popd set export unset sleep date wc";

const HARMLESS: &str = "false test [ exit ls tree stat file du df which type whoami id uname hostname printenv env ps \
    pgrep basename dirname realpath readlink seq nproc cmp md5sum sha1sum sha256sum shasum cksum wait jobs read";

const HOUSEKEEPING: &str = "mkdir rmdir chmod chown mktemp kill pkill";

const GIT_HARMLESS: &str = "status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog \
    merge-base cat-file check-ignore show-ref diff-tree";

const GIT_HOUSEKEEPING: &str = "add branch tag remote fetch config init";

/// The options with which a harmless program writes or runs something.
const ESCAPES: &[(&str, &str)] = &[
    (
        "find",
        "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls",
    ),
    ("fd", "-x -X --exec --exec-batch"),
    ("tree", "-o"),
    ("git", "-c --output --ext-diff -O --open-files-in-pager"),
    ("rg", "--pre"),
    ("sort", "-o --output --compress-program"),
    ("yq", "-i --inplace"),
];

pub enum ProgramKind {
    Harmless {
        fallible: bool,
    },
    Housekeeping,
    Prints(Printer),
    Writes(Vec<ShellWord>),
    /// Writes these files, and passes its input on.
    Tee(Vec<ShellWord>),
    Runs(RunnerInvocation),
    Opaque,
}

impl ProgramKind {
    /// `words` are free of wrappers. `input` is the text of a here-document.
    pub fn of(words: &[ShellWord], input: &str) -> Self {
        let Some((first, arguments)) = words.split_first() else {
            return Self::Harmless { fallible: false };
        };
        let Some(name) = first.literal().filter(|name| !escapes(name, arguments)) else {
            return Self::Opaque;
        };
        if listed(INFALLIBLE, name) {
            Self::Harmless { fallible: false }
        } else if listed(HARMLESS, name) || listed("find fd", name) || asks_about_itself(words) {
            Self::Harmless { fallible: true }
        } else if listed(HOUSEKEEPING, name) {
            Self::Housekeeping
        } else if name == "tee" {
            Self::Tee(Arguments::of(arguments, "").operands.into_iter().cloned().collect())
        } else if name == "git" {
            git(arguments)
        } else if listed("docker docker-compose podman", name) {
            in_a_container(arguments).map_or(Self::Opaque, Self::Runs)
        } else if listed("source .", name) && arguments.first().is_some_and(|file| file.text.ends_with("/activate")) {
            Self::Housekeeping
        } else {
            let writes = || writes::of(name, arguments, input).map(Self::Writes);
            let prints = || reads::of(name, arguments).map(Self::Prints);
            writes()
                .or_else(prints)
                .or_else(|| RunnerInvocation::recognise(words).map(Self::Runs))
                .unwrap_or(Self::Opaque)
        }
    }

    /// What it does to the text that a pipe brings. `None` if none of that text comes out.
    pub fn filter(&self) -> Option<LineFilter> {
        match self {
            Self::Tee(_) => Some(LineFilter::Copy),
            Self::Prints(printer) if printer.files.is_empty() => printer.filter.clone(),
            Self::Opaque => Some(LineFilter::Scramble),
            _ => None,
        }
    }

    pub fn is_fallible(&self) -> bool {
        match self {
            Self::Harmless { fallible } => *fallible,
            Self::Prints(printer) => {
                !printer.files.is_empty() || !printer.filter.as_ref().is_some_and(LineFilter::drains)
            }
            Self::Tee(_) => false,
            _ => true,
        }
    }
}

fn escapes(name: &str, arguments: &[ShellWord]) -> bool {
    let is_one_of = |options: &str, word: &ShellWord| listed(options, word.text.split('=').next().unwrap_or_default());
    ESCAPES
        .iter()
        .any(|(program, options)| *program == name && arguments.iter().any(|word| is_one_of(options, word)))
}

fn asks_about_itself(words: &[ShellWord]) -> bool {
    let is_installed = |program: &ShellWord| !program.text.contains('/');
    matches!(words, [program, only] if is_installed(program) && listed("--version --help", &only.text))
        || after("command -v", words).is_some()
}

/// The tests in `docker compose run api pytest`. The paths of any other command there are not this machine's.
fn in_a_container(arguments: &[ShellWord]) -> Option<RunnerInvocation> {
    const MAX_OWN_WORDS: usize = 32;
    let start = arguments.iter().position(|word| listed("run exec", &word.text))?;
    let waits = |at: &usize| !arguments.get(*at).is_some_and(|word| listed("-d --detach", &word.text));
    let starts = (start + 1..arguments.len())
        .take(MAX_OWN_WORDS)
        .take_while(waits)
        .skip(1);
    starts
        .filter_map(|at| RunnerInvocation::recognise(&wrappers::unwrap(arguments.get(at..)?)))
        .find(|run| run.tests)
}

fn git(arguments: &[ShellWord]) -> ProgramKind {
    let arguments = after("--no-pager", arguments).unwrap_or(arguments);
    let elsewhere = after("-C", arguments).and_then(|rest| rest.get(1..));
    let Some((command, rest)) = elsewhere.unwrap_or(arguments).split_first() else {
        return ProgramKind::Opaque;
    };
    match command.text.as_str() {
        name if listed(GIT_HARMLESS, name) => ProgramKind::Harmless { fallible: true },
        name if listed(GIT_HOUSEKEEPING, name) => ProgramKind::Housekeeping,
        name @ ("mv" | "rm") if elsewhere.is_none() => {
            writes::of(name, rest, "").map_or(ProgramKind::Opaque, ProgramKind::Writes)
        }
        _ => ProgramKind::Opaque,
    }
}
