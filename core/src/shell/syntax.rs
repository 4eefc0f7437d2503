//! The tree that the parser builds.

use crate::base::arguments::is_assignment;

/// Commands that `;`, `&` or line ends separate.
pub type CommandList = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub background: bool,
}

pub struct Pipeline {
    pub link: ChainOperator,
    pub negated: bool,
    pub stages: Vec<ShellCommand>,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, PartialEq)]
pub enum ChainOperator {
    First,
    And,
    Or,
}

pub struct ShellCommand {
    pub body: CommandBody,
    pub redirections: Vec<Redirection>,
    /// The commands inside its words: `$(…)`, `` `…` `` and `<(…)`.
    pub substitutions: Vec<CommandList>,
}

pub enum CommandBody {
    Simple(Vec<ShellWord>),
    Subshell(CommandList),
    Group(CommandList),
    /// The conditions and bodies of an `if` or a loop, each of which may or may not run.
    Branches(CommandList),
}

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
    /// Expansions stay as they were written.
    pub text: String,
    /// Whether the shell would expand a variable, a pattern or a command in it.
    pub expands: bool,
}

impl ShellWord {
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
}

/// What follows `prefix`, if `words` start with it.
pub fn strip_words<'a>(words: &'a [ShellWord], prefix: &[&str]) -> Option<&'a [ShellWord]> {
    let (start, rest) = words.split_at_checked(prefix.len())?;
    start.iter().map(|word| &word.text).eq(prefix).then_some(rest)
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
