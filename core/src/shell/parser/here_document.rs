//! Here-documents: the lines between `<<END` and `END`.

use super::cursor::CommandCursor;
use crate::shell::syntax::has_command_substitution;

/// A here-document. Its text is empty until the line that announces it has ended.
#[derive(Default)]
pub struct HereDocument {
    pub text: String,
    /// Whether the shell would run a command that stands in the text.
    pub runs_commands: bool,
    pub(super) delimiter: String,
    /// Whether the delimiter is quoted, so that nothing in the text is expanded.
    pub(super) is_quoted: bool,
    pub(super) strips_tabs: bool,
}

impl HereDocument {
    /// Reads the text and the line that ends it.
    pub(super) fn read_text(&mut self, input: &mut CommandCursor<'_>) {
        while !input.is_at_end() {
            let mut line = input.take_line();
            if self.strips_tabs {
                line = line.trim_start_matches('\t');
            }
            if line == self.delimiter {
                break;
            }
            self.text.extend([line, "\n"]);
        }
        self.runs_commands = !self.is_quoted && has_command_substitution(&self.text);
    }
}
