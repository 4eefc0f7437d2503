//! What one program does with its arguments.

use super::lines::LineFilter;
use super::printers::Printer;
use super::syntax::{ShellArguments, ShellWord, strip_words};
use super::{git_effects, housekeeping, wrappers, writes};
use crate::base::arguments::option_name;
use crate::runners::RunnerInvocation;

/// The programs that print nothing from a file, and as good as never fail.
const INFALLIBLE: &[&str] = &[
    ":", "true", "echo", "printf", "pwd", "cd", "pushd", "popd", "set", "export", "unset", "sleep", "date", "wc",
];

/// The programs that print nothing from a file and change nothing, but may fail.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "false", "test", "[", "exit", "ls", "tree", "find", "fd", "stat", "file", "du", "df", "which", "type", "whoami",
    "id", "uname", "hostname", "printenv", "env", "ps", "pgrep", "basename", "dirname", "realpath", "readlink", "seq",
    "nproc", "cmp", "md5sum", "sha1sum", "sha256sum", "shasum", "cksum", "wait", "jobs", "read",
];

/// Programs that are otherwise harmless, each with the options that make it write or run something.
#[rustfmt::skip]
const UNSAFE_OPTIONS: &[(&str, &[&str])] = &[
    ("find", &["-delete", "-exec", "-execdir", "-ok", "-okdir", "-fprint", "-fprint0", "-fprintf", "-fls"]),
    ("fd", &["-x", "-X", "--exec", "--exec-batch"]),
    ("tree", &["-o"]),
    ("rg", &["--pre"]),
    ("sort", &["-o", "--output", "--compress-program"]),
    ("yq", &["-i", "--inplace"]),
];

/// The command inside a container is sought among this many words after `run` or `exec`.
const MAX_CONTAINER_WORDS: usize = 32;

/// A runner's name after one of these words is only an operand, as in `pip install pytest`.
const NAMING_PROGRAMS: &[&str] = &["install", "add", "show", "cat", "grep", "echo", "pkill"];

/// What a program does, whatever pipes and redirections surround it.
pub enum ProgramKind {
    Harmless {
        fallible: bool,
    },
    Housekeeping,
    /// Prints its input in another form, and reads no file. It is not vouched for as read-only.
    Transforms,
    Prints(Printer),
    Writes(Vec<ShellWord>),
    /// Writes these files, and passes its input on.
    Tee(Vec<ShellWord>),
    Runs(RunnerInvocation),
    Opaque,
}

impl ProgramKind {
    /// Classifies a simple command that is free of wrappers. `input` is the text of its here-document.
    pub fn classify(words: &[ShellWord], input: &str) -> Self {
        let Some((program, arguments)) = words.split_first() else {
            return Self::Harmless { fallible: false };
        };
        let Some(name) = program.literal() else {
            return Self::Opaque;
        };

        match name {
            _ if has_unsafe_option(name, arguments) => Self::Opaque,
            _ if INFALLIBLE.contains(&name) => Self::Harmless { fallible: false },
            _ if HARMLESS.contains(&name) || only_describes_a_program(words) => Self::Harmless { fallible: true },
            _ if housekeeping::is_housekeeping(name, arguments) => Self::Housekeeping,
            "tee" => Self::Tee(writes::operands(ShellArguments::parse(arguments, &[]))),
            "git" => git_effects::classify(arguments),
            "docker" | "docker-compose" | "podman" => check_in_container(arguments).map_or(Self::Opaque, Self::Runs),
            "source" | "." if activates_an_environment(arguments) => Self::Housekeeping,
            _ => {
                if let Some(files) = writes::written_files(name, arguments, input) {
                    Self::Writes(files)
                } else if let Some(printer) = Printer::recognise(name, arguments) {
                    Self::Prints(printer)
                } else if housekeeping::only_transforms_its_input(name, arguments) {
                    Self::Transforms
                } else if let Some(run) = RunnerInvocation::recognise(words) {
                    Self::Runs(run)
                } else {
                    Self::Opaque
                }
            }
        }
    }

    /// What it does to the text that a pipe brings. `None` if none of that text comes out.
    pub fn filter(&self) -> Option<LineFilter> {
        match self {
            Self::Tee(_) => Some(LineFilter::Copy),
            Self::Prints(printer) if printer.files.is_empty() => printer.filter.clone(),
            Self::Transforms | Self::Opaque => Some(LineFilter::Alter),
            _ => None,
        }
    }

    /// Whether it is at all likely to fail.
    pub fn is_fallible(&self) -> bool {
        match self {
            Self::Harmless { fallible } => *fallible,
            Self::Prints(_) | Self::Tee(_) => !self.filter().is_some_and(|filter| filter.drains()),
            Self::Housekeeping | Self::Transforms | Self::Writes(_) | Self::Runs(_) | Self::Opaque => true,
        }
    }
}

fn has_unsafe_option(name: &str, arguments: &[ShellWord]) -> bool {
    let Some((_, options)) = UNSAFE_OPTIONS.iter().find(|(program, _)| *program == name) else {
        return false;
    };
    arguments.iter().any(|word| options.contains(&option_name(&word.text)))
}

/// Whether the words are like `node --version` or `command -v node`.
fn only_describes_a_program(words: &[ShellWord]) -> bool {
    // A script of the project may do anything, whatever it is asked.
    if let [program, option] = words
        && option.is_one_of(&["--version", "--help"])
        && !program.text.contains('/')
    {
        return true;
    }
    strip_words(words, &["command", "-v"]).is_some()
}

fn activates_an_environment(arguments: &[ShellWord]) -> bool {
    let is_the_users = |file: &str| file.starts_with("~/.") || file.starts_with("$HOME/.");
    let file = arguments.first().map_or("", |file| &file.text);
    file.ends_with("/activate") || is_the_users(file)
}

/// The check in `docker compose run api pytest`. The paths of any other command there are not this machine's.
fn check_in_container(arguments: &[ShellWord]) -> Option<RunnerInvocation> {
    let verb = arguments.iter().position(|word| word.is_one_of(&["run", "exec"]))?;
    let after_verb = arguments.get(verb + 1..)?;

    for (index, word) in after_verb.iter().enumerate().take(MAX_CONTAINER_WORDS) {
        if word.is_one_of(&["-d", "--detach"]) {
            return None;
        }
        // The first word is an option, or names the image or the service.
        if index == 0 {
            continue;
        }
        let command = wrappers::unwrap(after_verb.get(index..)?);
        if command
            .first()
            .is_some_and(|word| word.is_one_of(HARMLESS) || word.is_one_of(NAMING_PROGRAMS))
        {
            return None;
        }
        if let Some(run) = RunnerInvocation::recognise(&command) {
            return Some(run);
        }
    }
    None
}
