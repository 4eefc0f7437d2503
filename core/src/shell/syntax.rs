//! The tree that the parser builds.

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

    pub fn is_assignment(&self) -> bool {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.text.split_once('=').is_some_and(|(name, _)| is_name(name))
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
