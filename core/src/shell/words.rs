//! Words: quotes, escapes and expansions.

use std::mem;

use super::parse::Parser;
use super::syntax::ShellWord;

pub fn ends_a_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

/// The part of `start` that was read when `rest` is left.
pub fn since<'a>(start: &'a str, rest: &str) -> &'a str {
    start.get(..start.len() - rest.len()).unwrap_or_default()
}

impl Parser<'_> {
    pub fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    pub fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    pub fn at_word(&self) -> bool {
        self.rest.starts_with(|character| !ends_a_word(character)) || self.at_process_substitution()
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    pub fn word(&mut self) -> Option<ShellWord> {
        let mut word = ShellWord::default();
        while self.at_word() {
            match self.next()? {
                '\'' => word.text.push_str(self.until("'")?),
                '"' => self.double_quoted(&mut word)?,
                '\\' => word.text.extend(self.next().filter(|escaped| *escaped != '\n')),
                '$' if self.eat("'") => self.ansi_quoted(&mut word)?,
                sign @ ('$' | '`' | '<' | '>') => self.expansion(sign, &mut word)?,
                character => {
                    word.expands |= matches!(character, '*' | '?') || matches!(character, '[' | '{') && self.at_word();
                    word.text.push(character);
                }
            }
        }
        Some(word)
    }

    fn double_quoted(&mut self, word: &mut ShellWord) -> Option<()> {
        loop {
            match self.next()? {
                '"' => return Some(()),
                '\\' if self.eat("\n") => {}
                '\\' if self.rest.starts_with(['"', '\\', '$', '`']) => word.text.extend(self.next()),
                sign @ ('$' | '`') => self.expansion(sign, word)?,
                character => word.text.push(character),
            }
        }
    }

    /// Escapes are left undecoded, so a word with one is not known.
    fn ansi_quoted(&mut self, word: &mut ShellWord) -> Option<()> {
        loop {
            match self.next()? {
                '\'' => return Some(()),
                '\\' => {
                    word.expands = true;
                    word.text.extend(['\\', self.next()?]);
                }
                character => word.text.push(character),
            }
        }
    }

    fn expansion(&mut self, sign: char, word: &mut ShellWord) -> Option<()> {
        word.text.push(sign);
        if sign == '`' {
            let (inside, after) = self.rest.split_once('`')?;
            self.rest = inside;
            self.substitution()?;
            mem::replace(&mut self.rest, after).is_empty().then_some(())?;
        } else if sign == '$' && (self.rest.starts_with("((") || self.rest.starts_with('{')) {
            let inside = self.until(if self.rest.starts_with('{') { "}" } else { "))" })?;
            (!inside.contains("$(") && !inside.contains('`')).then_some(())?;
        } else if self.eat("(") {
            self.substitution()?;
            self.eat(")").then_some(())?;
        } else if !self
            .rest
            .starts_with(|c: char| c.is_ascii_alphanumeric() || "_?@*#$!-".contains(c))
        {
            return Some(());
        }
        word.expands = true;
        Some(())
    }

    fn substitution(&mut self) -> Option<()> {
        let list = self.list()?;
        self.substitutions.push(list);
        Some(())
    }

    fn until(&mut self, end: &str) -> Option<&str> {
        let (inside, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(inside)
    }
}
