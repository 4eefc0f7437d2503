//! The tree that the parser builds.

use crate::base::arguments::{Arguments, is_assignment};

/// Commands that `;`, `&` or line ends separate.
pub type CommandList = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub background: bool,
}

/// Commands joined by `|`.
pub struct Pipeline {
    pub operator: ChainOperator,
    /// Whether a `!` stands before it.
    pub negated: bool,
    pub stages: Vec<ShellCommand>,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, PartialEq)]
pub enum ChainOperator {
    /// There is none, since the pipeline starts its chain.
    First,
    And,
    Or,
}

/// A simple or compound command, with its redirections.
pub struct ShellCommand {
    pub body: CommandBody,
    pub redirections: Vec<Redirection>,
    /// The commands inside its words: `$(…)`, `` `…` `` and `<(…)`.
    pub substitutions: Vec<CommandList>,
}

/// A command without its redirections.
pub enum CommandBody {
    /// A program and its arguments.
    Simple(Vec<ShellWord>),
    /// `( … )`
    Subshell(CommandList),
    /// `{ …; }`
    Group(CommandList),
    If(Conditional),
    /// The conditions and bodies of a loop or a `case`, each of which may run any number of times.
    Branches(CommandList),
    /// The definition of a function, with its body.
    Function(CommandList),
}

/// An `if`. An `elif` is another `if` in `otherwise`.
pub struct Conditional {
    pub condition: CommandList,
    pub then: CommandList,
    pub otherwise: CommandList,
}

/// A redirection from or to a file or a here-document. One between descriptors is left out.
pub enum Redirection {
    Stdin(ShellWord),
    /// The index of a here-document's text.
    HereDocument(usize),
    Stdout(ShellWord),
    /// Output of another descriptor than 1.
    Other(ShellWord),
}

/// A word, unquoted.
#[derive(Clone, Default)]
pub struct ShellWord {
    /// The text, in which expansions stay as they were written.
    pub text: String,
    /// Whether the shell would expand a variable, a pattern or a command in it.
    pub expands: bool,
}

/// The words of a simple command, as options and operands.
pub type ShellArguments<'a> = Arguments<'a, ShellWord>;

impl Pipeline {
    /// Its words, if it is one simple command with no redirection.
    pub fn simple_words(&self) -> Option<&[ShellWord]> {
        let [command] = self.stages.as_slice() else {
            return None;
        };
        match &command.body {
            CommandBody::Simple(words) if command.redirections.is_empty() => Some(words),
            _ => None,
        }
    }

    /// Whether it is like `exit 1`, or a group that ends in that.
    pub fn exits_with_failure(&self) -> bool {
        let [command] = self.stages.as_slice() else {
            return false;
        };
        match &command.body {
            CommandBody::Simple(words) => {
                matches!(words.as_slice(), [program, status] if program.text == "exit" && status.is_failure_status())
            }
            CommandBody::Group(list) => match list.last() {
                Some(Chain {
                    pipelines,
                    background: false,
                }) => matches!(pipelines.as_slice(), [only] if only.exits_with_failure()),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether it is `exit $?`, or a bare `exit`.
    pub fn exits_with_last_status(&self) -> bool {
        let arguments = self.simple_words().and_then(|words| strip_words(words, &["exit"]));
        arguments.is_some_and(|words| words.iter().all(|word| word.text == "$?"))
    }
}

impl ShellCommand {
    /// A list in which a command with this body stands alone.
    pub fn alone(body: CommandBody) -> CommandList {
        let command = Self {
            body,
            redirections: Vec::new(),
            substitutions: Vec::new(),
        };
        command.into_list()
    }

    /// A list in which it stands alone.
    pub fn into_list(self) -> CommandList {
        let pipeline = Pipeline {
            operator: ChainOperator::First,
            negated: false,
            stages: vec![self],
        };
        vec![Chain {
            pipelines: vec![pipeline],
            background: false,
        }]
    }

    /// The file that its input is redirected from.
    pub fn stdin_file(&self) -> Option<&ShellWord> {
        self.redirections.iter().find_map(|redirection| match redirection {
            Redirection::Stdin(file) => Some(file),
            _ => None,
        })
    }

    /// The file that takes its standard output, unless that still reaches the terminal.
    pub fn stdout_file(&self) -> Option<&ShellWord> {
        self.redirections
            .iter()
            .rev()
            .find_map(|redirection| match redirection {
                Redirection::Stdout(file) if !file.is_one_of(&["/dev/stdout", "/dev/stderr"]) => Some(file),
                _ => None,
            })
    }

    /// Every file that a redirection opens for writing.
    pub fn output_files(&self) -> impl Iterator<Item = &ShellWord> {
        self.redirections.iter().filter_map(|redirection| match redirection {
            Redirection::Stdout(file) | Redirection::Other(file) => Some(file),
            Redirection::Stdin(_) | Redirection::HereDocument(_) => None,
        })
    }
}

impl ShellWord {
    /// The text, if the shell would leave it as it is.
    pub fn literal(&self) -> Option<&str> {
        (!self.expands).then_some(&self.text)
    }

    /// Whether the word sets a variable, as `CI=1` does.
    pub fn is_assignment(&self) -> bool {
        is_assignment(&self.text)
    }

    /// Whether the word, as it is written, is one of `texts`.
    pub fn is_one_of(&self, texts: &[&str]) -> bool {
        texts.contains(&self.text.as_str())
    }

    /// Whether the word is an exit status other than 0.
    pub fn is_failure_status(&self) -> bool {
        self.text.parse::<u8>().is_ok_and(|status| status != 0)
    }
}

impl AsRef<str> for ShellWord {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl From<&str> for ShellWord {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            expands: false,
        }
    }
}

/// What follows `prefix`, if `words` start with it.
pub fn strip_words<'a>(words: &'a [ShellWord], prefix: &[&str]) -> Option<&'a [ShellWord]> {
    let (start, rest) = words.split_at_checked(prefix.len())?;
    start.iter().map(|word| &word.text).eq(prefix).then_some(rest)
}

/// Whether the shell would run a command if it expanded `text`.
pub fn has_command_substitution(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}
