//! The builtins that change the shell itself, or pass on a status.

use super::syntax::{Chain, CommandBody, Pipeline, ShellCommand, ShellWord};
use super::{PathArgument, StatusSource};

/// What a subshell inherits, and cannot change for its parent.
#[derive(Clone)]
pub struct Shell {
    pub folder: PathArgument,
    pub pipefail: bool,
    pub errexit: bool,
    /// After an `exit 0` or a `trap`, success no longer shows that the rest ran.
    pub may_have_left: bool,
}

impl Shell {
    pub fn new() -> Self {
        Self {
            folder: PathArgument::Path(".".into()),
            pipefail: false,
            errexit: false,
            may_have_left: false,
        }
    }

    /// Follows a builtin that changes the shell itself.
    pub fn obey(&mut self, words: &[ShellWord]) {
        let Some((program, arguments)) = words.split_first() else {
            return;
        };
        match (program.text.as_str(), arguments) {
            ("cd" | "pushd", [folder]) if !folder.text.starts_with('-') => {
                self.folder = logical(self.folder.join(folder))
            }
            ("cd" | "pushd" | "popd", _) => self.folder = PathArgument::Unknown,
            ("set", _) => self.set(arguments),
            ("exit", [status]) if is_failure(status) => {}
            ("exit" | "exec" | "trap" | "return" | "alias", _) => self.may_have_left = true,
            _ => {}
        }
    }

    pub fn set(&mut self, options: &[ShellWord]) {
        let mut on = true;
        for option in options.iter().map(|option| option.text.as_str()) {
            let is_letters = option.starts_with(['-', '+']) && !option.starts_with("--");
            if is_letters {
                on = option.starts_with('-');
            }
            if option == "pipefail" {
                self.pipefail = on;
            } else if option == "errexit" || is_letters && option.contains('e') {
                self.errexit = on;
            }
        }
    }
}

/// `cd` strikes out each `..` with the name before it, even that of a link.
fn logical(folder: PathArgument) -> PathArgument {
    let Some(path) = folder.path().filter(|path| path.contains("..")) else {
        return folder;
    };
    let mut steps = Vec::new();
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        let is_name = |last: &mut &str| *last != ".." && !last.starts_with('~');
        if step != ".." || steps.pop_if(is_name).is_none() {
            steps.push(step);
        }
    }
    PathArgument::Path(match steps.join("/") {
        rest if path.starts_with('/') => format!("/{rest}"),
        rest if rest.is_empty() => ".".to_owned(),
        rest if path.starts_with('.') && rest.starts_with('~') => format!("./{rest}"),
        rest => rest,
    })
}

fn simple_words(pipeline: &Pipeline) -> Option<&[ShellWord]> {
    match pipeline.stages.as_slice() {
        [
            ShellCommand {
                body: CommandBody::Simple(words),
                redirections,
                ..
            },
        ] if redirections.is_empty() => Some(words),
        _ => None,
    }
}

fn is_failure(status: &ShellWord) -> bool {
    status.text.parse::<u8>().is_ok_and(|status| status != 0)
}

pub fn exits_with_failure(pipeline: &Pipeline) -> bool {
    matches!(simple_words(pipeline), Some([program, status]) if program.text == "exit" && is_failure(status))
}

/// The status_source that `chain` is, if it starts with an `echo` of `$?` and fixed text.
pub fn echoed_status(chain: &Chain) -> Option<StatusSource> {
    let (program, words) = simple_words(chain.pipelines.first()?)?.split_first()?;
    let line = words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    let (before, after) = line
        .split_once("$?")
        .filter(|_| program.text == "echo" && line.matches('$').count() == 1)?;
    Some(StatusSource::Echo {
        before: before.trim().to_owned(),
        after: after.trim().to_owned(),
    })
}
