//! The grammar of lists, pipelines and commands. Throughout, `None` means that the text is not understood.

mod compound;
mod cursor;
mod here_document;
mod redirections;
mod words;

use std::mem;

use cursor::CommandCursor;
pub use here_document::HereDocument;

use super::syntax::{Chain, ChainOperator, CommandBody, CommandList, Pipeline, ShellCommand};

/// How deeply commands may nest. Like the other limits it is far above real use, and keeps the stack and the work small.
pub const MAX_DEPTH: usize = 24;
const MAX_COMMANDS: usize = 2000;
const MAX_STAGES: usize = 32;

/// The keywords that end a list.
const CLOSING_KEYWORDS: &[&str] = &["}", "then", "elif", "else", "fi", "do", "done", "esac"];

/// The keywords of the commands that are not followed.
const UNSUPPORTED_KEYWORDS: &[&str] = &["select", "coproc"];

/// The tree of a text, and the here-documents that its redirections point to.
pub struct ParsedCommand {
    pub list: CommandList,
    pub here_documents: Vec<HereDocument>,
}

/// Parses a text that already stands `depth` lists deep.
pub fn parse(text: &str, depth: usize) -> Option<ParsedCommand> {
    let mut parser = Parser {
        input: CommandCursor::new(text),
        depth,
        ..Parser::default()
    };
    let list = parser.list()?;
    if !parser.input.is_at_end() {
        return None;
    }
    Some(ParsedCommand {
        list,
        here_documents: parser.here_documents,
    })
}

#[derive(Default)]
struct Parser<'a> {
    input: CommandCursor<'a>,
    depth: usize,
    commands_read: usize,
    /// The substitutions in the words of the command that is being read.
    substitutions: Vec<CommandList>,
    here_documents: Vec<HereDocument>,
    /// How many here-documents have their text. The others get it at the next line end.
    here_documents_read: usize,
}

impl Parser<'_> {
    fn list(&mut self) -> Option<CommandList> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;

        let mut list = CommandList::new();
        self.skip_lines();
        while !self.is_at_end_of_list() {
            let pipelines = self.chain()?;
            let background = if self.is_at_end_of_case_item() || self.input.eat(";") {
                false
            } else {
                self.input.eat("&")
            };
            list.push(Chain { pipelines, background });
            self.skip_lines();
        }

        self.depth -= 1;
        Some(list)
    }

    fn is_at_end_of_list(&self) -> bool {
        self.input.is_at_end()
            || self.input.is_at(")")
            || self.is_at_end_of_case_item()
            || self.input.is_at_any_keyword(CLOSING_KEYWORDS)
    }

    fn chain(&mut self) -> Option<Vec<Pipeline>> {
        let mut pipelines = vec![self.pipeline(ChainOperator::First)?];
        loop {
            let operator = if self.input.eat("&&") {
                ChainOperator::And
            } else if self.input.eat("||") {
                ChainOperator::Or
            } else {
                return Some(pipelines);
            };
            self.skip_lines();
            pipelines.push(self.pipeline(operator)?);
        }
    }

    fn pipeline(&mut self, operator: ChainOperator) -> Option<Pipeline> {
        self.input.eat_keyword("time");
        let negated = self.input.eat_keyword("!");

        let mut stages = vec![self.command()?];
        while !self.input.is_at("||") && (self.input.eat("|&") || self.input.eat("|")) {
            self.skip_lines();
            stages.push(self.command()?);
        }
        (stages.len() <= MAX_STAGES).then_some(Pipeline {
            operator,
            negated,
            stages,
        })
    }

    fn command(&mut self) -> Option<ShellCommand> {
        self.commands_read += 1;
        if self.commands_read > MAX_COMMANDS || self.input.is_at_any_keyword(UNSUPPORTED_KEYWORDS) {
            return None;
        }

        let outer_substitutions = mem::take(&mut self.substitutions);
        let mut body = self.start_of_command()?;
        let mut redirections = Vec::new();
        loop {
            self.input.skip_blanks();
            if let Some(operator) = self.redirection_operator() {
                self.redirection(operator, &mut redirections)?;
            } else if let CommandBody::Simple(words) = &mut body
                && self.input.is_at_word()
            {
                words.push(self.word_or_array()?);
            } else {
                break;
            }
        }

        if let CommandBody::Simple(words) = &body {
            if words.len() == 1 && self.input.eat("()") {
                body = self.function_body()?;
            } else if self.input.is_at("(") || (words.is_empty() && redirections.is_empty()) {
                return None;
            }
        }
        let substitutions = mem::replace(&mut self.substitutions, outer_substitutions);
        Some(ShellCommand {
            body,
            redirections,
            substitutions,
        })
    }

    /// Passes over blank lines and comments, and reads the here-documents that were waiting for a line end.
    fn skip_lines(&mut self) {
        self.input.skip_blanks();
        while self.input.eat("\n") {
            for document in self.here_documents.iter_mut().skip(self.here_documents_read) {
                document.read_text(&mut self.input);
            }
            self.here_documents_read = self.here_documents.len();
            self.input.skip_blanks();
        }
    }
}
