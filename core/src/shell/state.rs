//! The state of the shell itself, and the builtins that change it.

use super::path::PathArgument;
use super::status::StatusParameters;
use super::syntax::ShellWord;

/// What a subshell inherits, and cannot change for its parent.
#[derive(Clone)]
pub struct ShellState {
    pub folder: PathArgument,
    pub options: ShellOptions,
    /// Whether the shell may have ended early. After an `exit 0` or a `trap`, success does not show that the rest ran.
    pub may_have_exited: bool,
    pub statuses: StatusParameters,
}

/// The options that make more failures count.
#[derive(Clone, Copy, Default)]
pub struct ShellOptions {
    pub pipefail: bool,
    pub errexit: bool,
}

impl ShellOptions {
    /// Turns off those that are off in `sure`, since the command that turned them on may not have run.
    pub fn keep_only(&mut self, sure: Self) {
        self.pipefail &= sure.pipefail;
        self.errexit &= sure.errexit;
    }
}

impl ShellState {
    /// The state at the start of a command.
    pub fn new() -> Self {
        Self {
            folder: PathArgument::Path(".".into()),
            options: ShellOptions::default(),
            may_have_exited: false,
            statuses: StatusParameters::default(),
        }
    }

    /// Follows a simple command, in case it is a builtin that changes the shell.
    pub fn apply(&mut self, words: &[ShellWord]) {
        let Some((program, arguments)) = words.split_first() else {
            return;
        };
        match (program.text.as_str(), arguments) {
            ("cd" | "pushd", [folder]) if !folder.text.starts_with('-') => {
                self.folder = match folder.literal() {
                    Some(destination) => self.folder.after_cd(destination),
                    None => PathArgument::Unknown,
                };
            }
            ("cd" | "pushd" | "popd", _) => self.folder = PathArgument::Unknown,
            ("set", _) => self.set_options(arguments),
            ("setopt", [option]) if option.is_one_of(&["pipefail", "pipe_fail", "PIPE_FAIL"]) => {
                self.options.pipefail = true
            }
            ("export" | "local" | "declare", _) => {
                for assignment in arguments {
                    self.statuses.assign(&assignment.text, false);
                }
            }
            ("exit", [status]) if status.is_failure_status() => {}
            ("exit" | "exec" | "trap" | "return" | "alias", _) => self.may_have_exited = true,
            _ => {}
        }
    }

    /// Takes on the options of a new shell, which does not inherit those of its parent.
    pub fn restart_with(&mut self, options: &[ShellWord]) {
        self.options = ShellOptions::default();
        self.statuses = StatusParameters::default();
        self.set_options(options);
    }

    fn set_options(&mut self, options: &[ShellWord]) {
        let mut turns_on = true;
        for option in options.iter().map(|option| option.text.as_str()) {
            let is_letters = option.starts_with(['-', '+']) && !option.starts_with("--");
            if is_letters {
                turns_on = option.starts_with('-');
            }

            if option == "pipefail" {
                self.options.pipefail = turns_on;
            } else if option == "errexit" || (is_letters && option.contains('e')) {
                self.options.errexit = turns_on;
            }
        }
    }
}
