//! The tree that the parser builds.

/// Commands that `;`, `&` or line ends separate.
pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub background: bool,
}

pub struct Pipeline {
    pub link: Link,
    pub negated: bool,
    pub stages: Vec<Command>,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    First,
    And,
    Or,
}

pub struct Command {
    pub body: Body,
    pub redirections: Vec<Redirection>,
    /// The commands inside its words: `$(…)`, `` `…` `` and `<(…)`.
    pub substitutions: Vec<List>,
}

pub enum Body {
    Simple(Vec<Word>),
    Subshell(List),
    Group(List),
    /// The conditions and bodies of an `if` or a loop, each of which may or may not run.
    Branches(List),
}

pub enum Redirection {
    Stdin(Word),
    /// The index of a here-document's text.
    HereDocument(usize),
    Stdout(Word),
    /// Output of another descriptor than 1.
    Other(Word),
}

/// A word, unquoted.
#[derive(Clone, Default)]
pub struct Word {
    /// Expansions stay as they were written.
    pub text: String,
    /// Whether the shell would expand a variable, a pattern or a command in it.
    pub expands: bool,
}

impl Word {
    pub fn literal(&self) -> Option<&str> {
        (!self.expands).then_some(&self.text)
    }

    pub fn is_assignment(&self) -> bool {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.text.split_once('=').is_some_and(|(name, _)| is_name(name))
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            expands: false,
        }
    }
}
