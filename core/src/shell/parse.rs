//! The grammar of lists, pipelines and commands. `None` means that the text is not understood.

use std::mem;

use super::syntax::{Chain, ChainOperator, CommandBody, CommandList, Pipeline, Redirection, ShellCommand, ShellWord};
use super::words::{ends_a_word, since};

/// Limits far above real use, which keep the stack and the work small.
pub const MAX_DEPTH: usize = 24;
const MAX_COMMANDS: usize = 2000;
const MAX_STAGES: usize = 32;

/// The words that end a list.
const CLOSERS: &[&str] = &["}", "then", "elif", "else", "fi", "do", "done"];

pub struct Parsed {
    pub list: CommandList,
    pub here_documents: Vec<HereDocument>,
}

#[derive(Default)]
pub struct HereDocument {
    pub text: String,
    /// Whether the shell would run a command that stands in the text.
    pub runs_commands: bool,
    delimiter: String,
    quoted: bool,
    strips_tabs: bool,
}

pub fn parse(text: &str, depth: usize) -> Option<Parsed> {
    let mut parser = Parser {
        rest: text,
        depth,
        ..Parser::default()
    };
    let list = parser.list()?;
    parser.rest.is_empty().then_some(Parsed {
        list,
        here_documents: parser.here_documents,
    })
}

#[derive(Default)]
pub struct Parser<'a> {
    pub rest: &'a str,
    /// Those met in the words of the command being read.
    pub substitutions: Vec<CommandList>,
    depth: usize,
    commands: usize,
    here_documents: Vec<HereDocument>,
    /// How many here-documents have their text. The others get it at the next line end.
    filled: usize,
}

impl Parser<'_> {
    pub fn list(&mut self) -> Option<CommandList> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let mut list = CommandList::new();
        loop {
            self.skip_lines();
            if self.rest.is_empty() || self.rest.starts_with(')') || CLOSERS.iter().any(|word| self.at_keyword(word)) {
                self.depth -= 1;
                return Some(list);
            }
            let pipelines = self.chain()?;
            list.push(Chain {
                pipelines,
                background: !self.eat(";") && self.eat("&"),
            });
        }
    }

    fn chain(&mut self) -> Option<Vec<Pipeline>> {
        let mut pipelines = vec![self.pipeline(ChainOperator::First)?];
        while let Some((_, link)) = [("&&", ChainOperator::And), ("||", ChainOperator::Or)]
            .into_iter()
            .find(|(sign, _)| self.eat(sign))
        {
            self.skip_lines();
            pipelines.push(self.pipeline(link)?);
        }
        Some(pipelines)
    }

    fn pipeline(&mut self, link: ChainOperator) -> Option<Pipeline> {
        self.keyword("time");
        let negated = self.keyword("!");
        let mut stages = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.command()?);
        }
        (stages.len() <= MAX_STAGES).then_some(Pipeline { link, negated, stages })
    }

    fn command(&mut self) -> Option<ShellCommand> {
        self.commands += 1;
        if self.commands > MAX_COMMANDS || ["case", "function", "select"].iter().any(|word| self.at_keyword(word)) {
            return None;
        }
        let outer = mem::take(&mut self.substitutions);
        let (mut body, mut redirections) = (self.opening()?, Vec::new());
        loop {
            self.skip_blanks();
            if self.redirection(&mut redirections)? {
                continue;
            }
            match &mut body {
                CommandBody::Simple(words) if self.at_word() => words.push(self.word()?),
                CommandBody::Simple(words)
                    if self.rest.starts_with('(') || words.is_empty() && redirections.is_empty() =>
                {
                    return None;
                }
                _ => {
                    return Some(ShellCommand {
                        body,
                        redirections,
                        substitutions: mem::replace(&mut self.substitutions, outer),
                    });
                }
            }
        }
    }

    /// A whole compound command, or the start of a simple one.
    fn opening(&mut self) -> Option<CommandBody> {
        if self.eat("(") {
            let list = self.list()?;
            self.eat(")").then_some(CommandBody::Subshell(list))
        } else if self.keyword("{") {
            let list = self.list()?;
            self.keyword("}").then_some(CommandBody::Group(list))
        } else if self.keyword("if") {
            self.branches(&["then", "elif", "else"], "fi")
        } else if self.keyword("while") || self.keyword("until") {
            self.branches(&["do"], "done")
        } else if self.keyword("for") {
            while self.at_word() {
                self.word()?;
                self.skip_blanks();
            }
            self.eat(";");
            self.branches(&["do"], "done")
        } else if self.keyword("[[") {
            while !self.keyword("]]") {
                if self.at_word() {
                    self.word().map(drop)?
                } else {
                    self.next().map(drop)?
                }
            }
            Some(CommandBody::Simple(vec![ShellWord::from("test")]))
        } else {
            Some(CommandBody::Simple(Vec::new()))
        }
    }

    fn branches(&mut self, between: &[&str], end: &str) -> Option<CommandBody> {
        let mut list = self.list()?;
        while between.iter().any(|word| self.keyword(word)) {
            list.extend(self.list()?);
        }
        self.keyword(end).then_some(CommandBody::Branches(list))
    }

    /// Reads a redirection, if one comes next.
    fn redirection(&mut self, found: &mut Vec<Redirection>) -> Option<bool> {
        const OPERATORS: &[&str] = &["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", ">>", ">&", ">|", "<", ">"];
        let after_descriptor = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let operator = OPERATORS
            .iter()
            .find(|operator| after_descriptor.starts_with(**operator));
        let Some(&operator) = operator.filter(|_| !self.at_process_substitution()) else {
            return Some(false);
        };
        let is_stdout = matches!(since(self.rest, after_descriptor), "" | "1");
        self.rest = after_descriptor;
        self.eat(operator);
        self.skip_blanks();
        let start = self.rest;
        let word = self.at_word().then(|| self.word())??;
        let is_descriptor = word.text.chars().all(|c| c.is_ascii_digit() || c == '-');
        found.extend(match operator {
            "<<" | "<<-" => {
                let quoted = since(start, self.rest).contains(['\'', '"', '\\']);
                let (delimiter, strips_tabs) = (word.text, operator == "<<-");
                self.here_documents.push(HereDocument {
                    delimiter,
                    quoted,
                    strips_tabs,
                    ..HereDocument::default()
                });
                Some(Redirection::HereDocument(self.here_documents.len() - 1))
            }
            "<<<" | "<&" => None,
            ">&" if is_descriptor => None,
            "<" => Some(Redirection::Stdin(word)),
            _ if is_stdout && operator != "<>" => Some(Redirection::Stdout(word)),
            _ => Some(Redirection::Other(word)),
        });
        Some(true)
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            for document in self.here_documents.iter_mut().skip(self.filled) {
                self.rest = document.fill(self.rest);
            }
            self.filled = self.here_documents.len();
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn at_keyword(&self, word: &str) -> bool {
        self.rest
            .strip_prefix(word)
            .is_some_and(|after| after.chars().next().is_none_or(ends_a_word))
    }

    fn keyword(&mut self, word: &str) -> bool {
        let found = self.at_keyword(word) && self.eat(word);
        if found {
            self.skip_blanks();
        }
        found
    }
}

impl HereDocument {
    /// Takes its text from the start of `rest`, and returns what follows.
    fn fill<'a>(&mut self, mut rest: &'a str) -> &'a str {
        while !rest.is_empty() {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            rest = after;
            let line = if self.strips_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            };
            if line == self.delimiter {
                break;
            }
            self.text.extend([line, "\n"]);
        }
        self.runs_commands = !self.quoted && (self.text.contains("$(") || self.text.contains('`'));
        rest
    }
}
