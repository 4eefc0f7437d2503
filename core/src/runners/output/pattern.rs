//! The patterns in which the tables describe a line. `rules.rs` explains how to write one.

/// A pattern, taken apart.
pub struct LinePattern {
    /// What the line starts with.
    start: Vec<Token>,
    /// Each gap, and what follows it.
    rest: Vec<(Gap, Vec<Token>)>,
}

/// What the fields of a pattern took from a line.
#[derive(Clone, Copy, Default)]
pub struct Captures<'a> {
    pub place: Option<&'a str>,
    pub name: Option<&'a str>,
    pub passed: Option<u64>,
    pub failed: Option<u64>,
    pub skipped: Option<u64>,
    pub total: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Text(&'static str),
    Spaces,
    Number(NumberField),
}

#[derive(Clone, Copy, PartialEq)]
enum NumberField {
    Any,
    Positive,
    Passed,
    Failed,
    Skipped,
    Total,
}

/// Text of any length. It ends where the tokens after it first fit.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Any,
    Word,
    File,
    Place,
    Name,
}

const NUMBER_FIELDS: &[(&str, NumberField)] = &[
    ("{n}", NumberField::Any),
    ("{1+}", NumberField::Positive),
    ("{passed}", NumberField::Passed),
    ("{failed}", NumberField::Failed),
    ("{skipped}", NumberField::Skipped),
    ("{total}", NumberField::Total),
];

const GAPS: &[(&str, Gap)] = &[
    ("*", Gap::Any),
    ("{word}", Gap::Word),
    ("{file}", Gap::File),
    ("{place}", Gap::Place),
    ("{name}", Gap::Name),
];

impl LinePattern {
    pub fn parse(pattern: &'static str) -> Self {
        let mut parsed = Self {
            start: Vec::new(),
            rest: Vec::new(),
        };
        let mut rest = pattern;
        while !rest.is_empty() {
            if let Some((gap, after)) = strip_field(rest, GAPS) {
                parsed.rest.push((gap, Vec::new()));
                rest = after;
                continue;
            }
            let (token, after) = next_token(rest);
            match parsed.rest.last_mut() {
                Some((_, tokens)) => tokens.push(token),
                None => parsed.start.push(token),
            }
            rest = after;
        }
        parsed
    }

    /// What its fields take from `line`, if all of the line fits.
    pub fn captures<'a>(&self, line: &'a str) -> Option<Captures<'a>> {
        let mut captures = Captures::default();
        let mut rest = strip_tokens(line, &self.start, &mut captures)?;
        for (index, (gap, tokens)) in self.rest.iter().enumerate() {
            let is_last = index + 1 == self.rest.len();
            let (taken, after) = gap.split(rest, tokens, is_last, &mut captures)?;
            match gap {
                Gap::File if !is_file_name(taken) => return None,
                Gap::File | Gap::Place => captures.place = Some(taken),
                Gap::Name => captures.name = Some(taken),
                Gap::Any | Gap::Word => {}
            }
            rest = after;
        }
        rest.is_empty().then_some(captures)
    }
}

impl Gap {
    /// The shortest text after which `tokens` fit, and what follows them.
    fn split<'a>(
        self,
        text: &'a str,
        tokens: &[Token],
        must_end: bool,
        captures: &mut Captures<'a>,
    ) -> Option<(&'a str, &'a str)> {
        let longest = match self {
            Self::Any | Self::Name => text.len(),
            Self::Word | Self::File | Self::Place => text.bytes().position(is_space).unwrap_or(text.len()),
        };
        let first_byte = match tokens.first() {
            Some(Token::Text(text)) => text.as_bytes().first(),
            _ => None,
        };
        let shortest = if tokens.is_empty() { longest } else { 0 };
        for length in shortest.max(usize::from(self != Self::Any))..=longest {
            if first_byte.is_none_or(|byte| text.as_bytes().get(length) == Some(byte))
                && let Some((taken, rest)) = text.split_at_checked(length)
                && !is_inside_a_run(taken, rest)
                && let Some(after) = strip_tokens(rest, tokens, captures)
                && (after.is_empty() || !must_end)
            {
                return Some((taken, after));
            }
        }
        None
    }
}

/// Whether the lines that fit `pattern` start with a digit.
pub fn starts_with_number(pattern: &'static str) -> bool {
    strip_field(pattern, NUMBER_FIELDS).is_some()
}

/// Whether a cut falls inside a number or a run of spaces. Trying each such place would take quadratic time.
fn is_inside_a_run(before: &str, after: &str) -> bool {
    match (before.as_bytes().last(), after.as_bytes().first()) {
        (Some(&last), Some(&next)) => {
            (last.is_ascii_digit() && next.is_ascii_digit()) || (is_space(last) && is_space(next))
        }
        _ => false,
    }
}

fn strip_tokens<'a>(text: &'a str, tokens: &[Token], captures: &mut Captures<'a>) -> Option<&'a str> {
    let mut rest = text;
    for token in tokens {
        rest = match *token {
            Token::Text(wanted) => rest.strip_prefix(wanted)?,
            Token::Spaces => rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']),
            Token::Number(field) => {
                let (digits, after) = rest.split_at_checked(rest.bytes().take_while(u8::is_ascii_digit).count())?;
                let number = digits.parse().ok()?;
                match field {
                    NumberField::Positive if number == 0 => return None,
                    NumberField::Any | NumberField::Positive => {}
                    NumberField::Passed => captures.passed = Some(number),
                    NumberField::Failed => captures.failed = Some(number),
                    NumberField::Skipped => captures.skipped = Some(number),
                    NumberField::Total => captures.total = Some(number),
                }
                after
            }
        };
    }
    Some(rest)
}

fn next_token(pattern: &'static str) -> (Token, &'static str) {
    if let Some((field, rest)) = strip_field(pattern, NUMBER_FIELDS) {
        return (Token::Number(field), rest);
    }
    if pattern.starts_with(' ') {
        return (Token::Spaces, pattern.trim_start_matches(' '));
    }
    if let Some(rest) = pattern.strip_prefix("{star}") {
        return (Token::Text("*"), rest);
    }
    let mut later = pattern.char_indices().skip(1);
    let end = later.find(|(_, character)| matches!(character, ' ' | '*' | '{'));
    let (text, rest) = end
        .and_then(|(at, _)| pattern.split_at_checked(at))
        .unwrap_or((pattern, ""));
    (Token::Text(text), rest)
}

fn strip_field<Field: Copy>(pattern: &'static str, fields: &[(&str, Field)]) -> Option<(Field, &'static str)> {
    fields
        .iter()
        .find_map(|(text, field)| Some((*field, pattern.strip_prefix(text)?)))
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Whether a word ends in an extension, which the start of a time or of an address does not.
pub fn is_file_name(word: &str) -> bool {
    let Some((_, extension)) = word.rsplit_once('.') else {
        return false;
    };
    let is_extension = extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_extension && !word.contains("://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_a_whole_line() {
        for (pattern, line, fits) in [
            ("FAIL", "FAIL", true),
            ("FAIL", "FAILED", false),
            ("ok {place} *", "ok  \tshop/cart\t0.1s", true),
            ("Found {1+} error*", "Found 10 errors.", true),
            ("Found {1+} error*", "Found 0 errors.", false),
            ("x *0 failed", "x 10 failed", false),
            ("a *s", "a sits", true),
            ("{file}:{n}: *", "src/a.go:7: no", true),
            ("{file}:{n}: *", "12.5:7: no", false),
            ("{file}:{n}: *", "see a.go:7: no", false),
            ("make: {star}{star}{star} *", "make: *** no", true),
        ] {
            assert_eq!(
                LinePattern::parse(pattern).captures(line).is_some(),
                fits,
                "{pattern}: {line}"
            );
        }
    }

    #[test]
    fn fields_take_their_text() {
        let pattern = LinePattern::parse("{place}::{name} ({passed} of {total})");
        let found = pattern.captures("a.py::adds (a) up (2 of 3)").unwrap();
        assert_eq!((found.place, found.name), (Some("a.py"), Some("adds (a) up")));
        assert_eq!((found.passed, found.total), (Some(2), Some(3)));
    }
}
