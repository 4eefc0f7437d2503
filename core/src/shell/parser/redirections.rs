//! Redirections.

use super::Parser;
use super::here_document::HereDocument;
use crate::shell::syntax::Redirection;

/// Each operator stands before those that it starts with.
const OPERATORS: &[&str] = &["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", ">>", ">&", ">|", "<", ">"];

/// An operator such as `2>>`.
#[derive(Clone, Copy)]
pub(super) struct RedirectionOperator {
    text: &'static str,
    /// Whether it names no descriptor, or that of the standard output.
    is_for_stdout: bool,
}

impl Parser<'_> {
    /// Reads the operator of a redirection, if one comes next.
    pub(super) fn redirection_operator(&mut self) -> Option<RedirectionOperator> {
        if self.input.is_at_process_substitution() {
            return None;
        }

        let mut ahead = self.input;
        let descriptor = ahead.take_while(|character| character.is_ascii_digit());
        let text = OPERATORS.iter().find(|operator| ahead.is_at(operator))?;
        ahead.eat(text);

        self.input = ahead;
        Some(RedirectionOperator {
            text,
            is_for_stdout: matches!(descriptor, "" | "1"),
        })
    }

    /// Reads the word after an operator. Adds the redirection to `found` if it involves a file or a here-document.
    pub(super) fn redirection(&mut self, operator: RedirectionOperator, found: &mut Vec<Redirection>) -> Option<()> {
        self.input.skip_blanks();
        if !self.input.is_at_word() {
            return None;
        }
        let start = self.input;
        let word = self.word()?;
        let is_descriptor = word.text.chars().all(|c| c.is_ascii_digit() || c == '-');

        match operator.text {
            "<<" | "<<-" => {
                found.push(Redirection::HereDocument(self.here_documents.len()));
                self.here_documents.push(HereDocument {
                    delimiter: word.text,
                    is_quoted: self.input.read_since(start).contains(['\'', '"', '\\']),
                    strips_tabs: operator.text == "<<-",
                    ..HereDocument::default()
                });
            }
            "<<<" | "<&" => {}
            ">&" if is_descriptor => {}
            "<" => found.push(Redirection::Stdin(word)),
            "<>" => found.push(Redirection::Other(word)),
            _ if operator.is_for_stdout => found.push(Redirection::Stdout(word)),
            _ => found.push(Redirection::Other(word)),
        }
        Some(())
    }
}
