//! Words: quotes, escapes and expansions.

use std::mem;

use super::Parser;
use super::cursor::CommandCursor;
use crate::shell::syntax::{ShellWord, has_command_substitution};

impl<'a> Parser<'a> {
    /// Reads a word, or the assignment of an array such as `files=(a b)`.
    pub(super) fn word_or_array(&mut self) -> Option<ShellWord> {
        let mut word = self.word()?;
        if word.text.ends_with('=') && self.input.eat("(") {
            self.skip_lines();
            while !self.input.eat(")") {
                self.input.is_at_word().then_some(())?;
                self.word()?;
                self.skip_lines();
            }
            word.expands = true;
        }
        Some(word)
    }

    /// Reads a word, and notes the substitutions in it.
    pub(super) fn word(&mut self) -> Option<ShellWord> {
        let mut word = ShellWord::default();
        while self.input.is_at_word() {
            match self.input.next_char()? {
                '\'' => word.text.push_str(self.input.take_until("'")?),
                '"' => self.double_quoted(&mut word)?,
                '\\' => word
                    .text
                    .extend(self.input.next_char().filter(|escaped| *escaped != '\n')),
                '$' if self.input.eat("'") => self.ansi_quoted(&mut word)?,
                sign @ ('$' | '`' | '<' | '>') => self.expansion(sign, &mut word)?,
                character => {
                    // A bracket that ends its word is the program `[`, or a keyword.
                    let opens_pattern = matches!(character, '[' | '{') && self.input.is_at_word();
                    word.expands |= opens_pattern || matches!(character, '*' | '?');
                    word.text.push(character);
                }
            }
        }
        Some(word)
    }

    /// Reads the rest of `"…"`.
    fn double_quoted(&mut self, word: &mut ShellWord) -> Option<()> {
        loop {
            match self.input.next_char()? {
                '"' => return Some(()),
                '\\' if self.input.eat("\n") => {}
                '\\' if self.input.is_at_char(|next| matches!(next, '"' | '\\' | '$' | '`')) => {
                    word.text.extend(self.input.next_char());
                }
                sign @ ('$' | '`') => self.expansion(sign, word)?,
                character => word.text.push(character),
            }
        }
    }

    /// Reads the rest of `$'…'`. Escapes are left undecoded, so a word with one is not known.
    fn ansi_quoted(&mut self, word: &mut ShellWord) -> Option<()> {
        loop {
            match self.input.next_char()? {
                '\'' => return Some(()),
                '\\' => {
                    word.expands = true;
                    word.text.extend(['\\', self.input.next_char()?]);
                }
                character => word.text.push(character),
            }
        }
    }

    /// Reads what follows the `sign` of an expansion. The name of a variable is left to be read as text.
    fn expansion(&mut self, sign: char, word: &mut ShellWord) -> Option<()> {
        word.text.push(sign);
        if sign == '`' {
            self.backquoted()?;
        } else if sign == '$' && self.input.is_at("{") {
            let inside = self.skip_without_commands("}")?;
            // A plain name, or an element of an array, is kept.
            if inside.chars().all(|c| c.is_ascii_alphanumeric() || "{_?[]".contains(c)) {
                word.text.extend([inside, "}"]);
            }
        } else if sign == '$' && self.input.is_at("((") {
            self.skip_without_commands("))")?;
        } else if self.input.eat("(") {
            self.substitution()?;
            self.input.expect(")")?;
        } else if !self.input.is_at_char(starts_a_parameter) {
            // The sign is only a character.
            return Some(());
        }
        word.expands = true;
        Some(())
    }

    fn backquoted(&mut self) -> Option<()> {
        let inside = self.input.take_until("`")?;
        let after = mem::replace(&mut self.input, CommandCursor::new(inside));
        self.substitution()?;
        if !self.input.is_at_end() {
            return None;
        }
        self.input = after;
        Some(())
    }

    /// Passes over the text up to `end`. A command in that text would go unseen, so there must be none.
    pub(super) fn skip_without_commands(&mut self, end: &str) -> Option<&'a str> {
        let inside = self.input.take_until(end)?;
        if has_command_substitution(inside) {
            return None;
        }
        Some(inside)
    }

    fn substitution(&mut self) -> Option<()> {
        let list = self.list()?;
        self.substitutions.push(list);
        Some(())
    }
}

fn starts_a_parameter(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_?@*#$!-".contains(character)
}
