//! A position in the text of a command.

/// The text that is still to be read.
#[derive(Clone, Copy, Default)]
pub(super) struct CommandCursor<'a> {
    rest: &'a str,
}

impl<'a> CommandCursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn is_at_char(&self, fits: impl FnMut(char) -> bool) -> bool {
        self.rest.starts_with(fits)
    }

    pub fn is_at_word(&self) -> bool {
        self.is_at_char(|character| !ends_a_word(character)) || self.is_at_process_substitution()
    }

    pub fn is_at_process_substitution(&self) -> bool {
        self.is_at("<(") || self.is_at(">(")
    }

    pub fn is_at_any_keyword(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is_at_keyword(keyword))
    }

    fn is_at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|after| after.chars().next().is_none_or(ends_a_word))
    }

    pub fn next_char(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Reads `text` if it comes next, and says whether it did.
    pub fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Reads a keyword and the blanks after it if it comes next, and says whether it did.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        if !self.is_at_keyword(keyword) {
            return false;
        }
        self.eat(keyword);
        self.skip_blanks();
        true
    }

    /// Reads `text`, which must come next.
    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Reads a keyword, which must come next.
    pub fn expect_keyword(&mut self, keyword: &str) -> Option<()> {
        self.eat_keyword(keyword).then_some(())
    }

    /// Reads up to and including `end`, and returns what stood before it.
    pub fn take_until(&mut self, end: &str) -> Option<&'a str> {
        let (inside, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(inside)
    }

    /// Reads the characters that fit, and returns them.
    pub fn take_while(&mut self, fits: impl FnMut(char) -> bool) -> &'a str {
        let start = *self;
        self.rest = self.rest.trim_start_matches(fits);
        self.read_since(start)
    }

    /// Reads a line and its end, and returns the line.
    pub fn take_line(&mut self) -> &'a str {
        let (line, after) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = after;
        line
    }

    /// Passes over spaces, escaped line ends and a comment, but not over the end of the line.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.is_at("#") {
            self.take_while(|character| character != '\n');
        }
    }

    /// The text that has been read since the cursor stood at `start`.
    pub fn read_since(&self, start: Self) -> &'a str {
        start.rest.get(..start.rest.len() - self.rest.len()).unwrap_or_default()
    }
}

fn ends_a_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}
