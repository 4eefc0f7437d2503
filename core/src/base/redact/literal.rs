//! Whether what follows a secret's name is a secret, or is code, a placeholder or a word about one.

use memchr::memmem;

use super::cursor::{TextCursor, TextSpan, is_in_a_name, is_unquoted};
use super::found::FoundSecret;
use super::symbol_passwords::is_symbol_password;
use super::words::{has_common_word, is_among, is_common, is_number, is_random, parts, words};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameStrength {
    /// A person may have chosen it, so it can look like anything.
    Password,
    /// It has digits and letters, or looks generated.
    Token,
    /// Only a long value that looks generated is a secret.
    Weak,
}

/// Where a value stands. That tells where it ends, and whether a word without quotes could be code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueSyntax {
    /// After `NAME=`, as in a shell or a dotenv file.
    Variable,
    /// In a command line.
    Argument,
    /// After `name=`, as in a query, a connection string, a properties file or a call.
    Parameter,
    /// After `name: `, as in YAML, a header, an object or a declaration.
    Field,
    /// Between two tags.
    Element,
    /// Anywhere else.
    Expression,
}

/// The value after a name, without its quotes.
pub struct NamedValue<'a> {
    word: TextSpan<'a>,
    syntax: ValueSyntax,
    is_quoted: bool,
}

/// What stands in for a value that is filled in later, or was left out.
const PLACEHOLDER_MARKS: &[&str] = &["${", "{{", "...", "…", "***", "xxxxx", "XXXXX"];

/// Marks that stand in for a value too, but that a generated password holds now and then.
const FORMAT_MARKS: &[&str] = &["$(", "#{", "{}", "%s", "%("];

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "crt", "go", "html", "java", "jks", "js", "json", "key", "md", "p12", "pem", "py", "rb", "rs", "toml", "ts", "txt",
    "xml", "yaml", "yml",
];

impl<'a> NamedValue<'a> {
    /// The value that starts here, unless something else does.
    pub fn read(start: TextCursor<'a>, syntax: ValueSyntax) -> Option<Self> {
        // A string of bytes has a `b` in front.
        match start.skip("b").after_quote() {
            Some((inside, quote)) => Self::read_quoted(inside, quote, syntax),
            None => Self::read_bare(start, syntax),
        }
    }

    fn read_quoted(inside: TextCursor<'a>, quote: u8, syntax: ValueSyntax) -> Option<Self> {
        let word = match quote {
            b'"' => inside.word(|byte| byte >= b' ' && !b"\\\"".contains(&byte)),
            b'\'' => inside.word(|byte| b" `".contains(&byte) || is_unquoted(byte)),
            _ => inside.word(|byte| byte == b' ' || is_unquoted(byte)),
        };
        let literal = Self::quoted(word, syntax);

        // The quote may instead have closed a string, as in `{"prompt": "password:", "next": 1}`.
        let follows_a_string = inside.is_at(b" ,:;)]}>") || (inside.is_at(b"+.") && !is_random(word.bytes));
        if follows_a_string && !is_like_a_managed_password(word.bytes) && !literal.is_a_whole_symbol_password() {
            return None;
        }
        Some(literal)
    }

    fn read_bare(start: TextCursor<'a>, syntax: ValueSyntax) -> Option<Self> {
        let word = match syntax {
            ValueSyntax::Element => {
                let word = start.word(|byte| is_unquoted(byte) && byte != b'<');
                // Tags hold a value as quotes do.
                return word.end().after("</").map(|_| Self::quoted(word, syntax));
            }
            ValueSyntax::Variable | ValueSyntax::Parameter if symbol_password_fills_the_line(start) => {
                return Some(Self::bare(start.word(is_unquoted), syntax));
            }
            ValueSyntax::Variable | ValueSyntax::Argument | ValueSyntax::Field => {
                before_next_setting(start.word(is_unquoted))
            }
            ValueSyntax::Parameter | ValueSyntax::Expression => {
                start.word(|byte| is_unquoted(byte) && !b",;&".contains(&byte))
            }
        };

        let word = word.without_last(b".,;:)]}>");
        let is_a_flag_or_an_operator = start.is_at(b"-:=") && !is_random(word.bytes);
        (!is_a_flag_or_an_operator).then(|| Self::bare(word, syntax))
    }

    fn quoted(word: TextSpan<'a>, syntax: ValueSyntax) -> Self {
        Self {
            word,
            syntax,
            is_quoted: true,
        }
    }

    fn bare(word: TextSpan<'a>, syntax: ValueSyntax) -> Self {
        Self {
            word,
            syntax,
            is_quoted: false,
        }
    }

    /// Where this value is, if it is a secret after a name of that strength.
    pub fn as_secret(&self, strength: NameStrength) -> Option<FoundSecret> {
        self.is_secret(strength).then(|| FoundSecret::likely(self.word.range()))
    }

    fn is_secret(&self, strength: NameStrength) -> bool {
        let value = self.word.bytes;

        // A generated password can look like code or like a placeholder, so it is ruled in before they are ruled out.
        if strength != NameStrength::Weak {
            if self.is_a_whole_symbol_password() {
                return true;
            }
            let is_data = !self.could_be_a_name() || (strength == NameStrength::Password && self.ends_a_field());
            if is_data && is_like_a_managed_password(value) && !has_a_placeholder(value) {
                return !is_a_locator(value);
            }
        }

        if value.len() < 4 || is_placeholder(value) || is_a_locator(value) || self.is_code() {
            return false;
        }
        match strength {
            NameStrength::Password => self.is_a_password(),
            NameStrength::Token => self.is_a_token(),
            NameStrength::Weak => self.is_a_long_token(),
        }
    }

    /// Whether it is a generated password that fills a closed string, or all the rest of a `NAME=` line.
    fn is_a_whole_symbol_password(&self) -> bool {
        if self.is_quoted {
            return self.word.end().after_quote().is_some() && is_generated_with_symbols(self.word.bytes);
        }
        matches!(self.syntax, ValueSyntax::Variable | ValueSyntax::Parameter)
            && symbol_password_fills_the_line(self.word.start)
    }

    fn is_code(&self) -> bool {
        let value = self.word.bytes;
        // A password in a dotenv file may have dots and brackets.
        let could_be_code =
            self.could_be_a_name() || has_common_word(value) || value.ends_with(b"(") || value.ends_with(b"[");
        !self.is_quoted && could_be_code && is_code(value)
    }

    /// Whether a word in this place could be the name of a variable or a type.
    fn could_be_a_name(&self) -> bool {
        if self.is_quoted {
            return false;
        }
        match self.syntax {
            ValueSyntax::Variable | ValueSyntax::Parameter => self.word.end().is_at(b",)"),
            ValueSyntax::Argument | ValueSyntax::Element => false,
            ValueSyntax::Field | ValueSyntax::Expression => true,
        }
    }

    fn is_a_password(&self) -> bool {
        let value = self.word.bytes;
        let is_a_setting =
            matches!(self.syntax, ValueSyntax::Variable | ValueSyntax::Argument) && !self.could_be_a_name();
        let has_a_common_word = has_common_word(value);
        if value.contains(&b' ') {
            return is_a_setting && !has_a_common_word;
        }
        if is_number(value) {
            let is_text = self.is_quoted || (self.syntax != ValueSyntax::Field && !self.could_be_a_name());
            return is_text && value.len() >= 6;
        }
        if !value.iter().any(u8::is_ascii_alphabetic) {
            return false;
        }
        if is_generated(value) {
            return true;
        }

        let is_ordinary = |part: &[u8]| is_common(part) || (is_number(part) && part.len() <= 2);
        let has_symbols = value.iter().any(|byte| b"!@#$%^&*+~?".contains(byte));
        let is_mixed = has_symbols || value.iter().any(u8::is_ascii_digit);
        if parts(value).all(is_ordinary) && !has_symbols {
            return false;
        }
        if self.could_be_a_name() {
            let is_an_odd_word = !has_a_common_word && (is_mixed || self.is_a_word_in_yaml());
            return value.len() >= 6 && (has_symbols || is_an_odd_word);
        }
        if is_mixed || is_a_setting {
            return true;
        }
        let is_one_long_word = value.len() >= 6 && !value.contains(&b'_');
        value.is_ascii() && !has_a_common_word && (self.is_quoted || is_one_long_word)
    }

    /// Whether it is a plain word of YAML. In code, a comma or a semicolon would follow, or it would have capitals, as a
    /// type has.
    fn is_a_word_in_yaml(&self) -> bool {
        let is_lower_case = self
            .word
            .bytes
            .iter()
            .all(|byte| byte.is_ascii_lowercase() || *byte == b'-');
        self.word.bytes.len() >= 8 && is_lower_case && self.ends_a_field()
    }

    fn ends_a_field(&self) -> bool {
        self.syntax == ValueSyntax::Field && self.word.end().ends_a_line()
    }

    fn is_a_long_token(&self) -> bool {
        let value = self.word.bytes;
        let is_a_setting = self.word.without_last(b"=").bytes.contains(&b'=');
        value.len() >= 16 && value.iter().all(is_in_a_token) && !is_a_setting && is_generated(value)
    }

    fn is_a_token(&self) -> bool {
        let value = self.word.bytes;
        if value.len() < 8 || value.contains(&b' ') || !value.iter().any(u8::is_ascii_alphabetic) {
            return false;
        }
        if is_generated(value) {
            return !self.could_be_a_name() || value.len() >= 16 || !value.iter().copied().all(is_in_a_name);
        }
        if self.could_be_a_name() {
            return is_opaque(value);
        }
        if self.syntax == ValueSyntax::Variable && !self.is_quoted {
            return self.is_a_password();
        }
        value.iter().any(u8::is_ascii_digit) && !value.contains(&b':') && !has_common_word(value)
    }
}

/// Whether a generated password is all that follows a `NAME=` on its line.
pub fn symbol_password_fills_the_line(value: TextCursor<'_>) -> bool {
    let word = value.word(is_unquoted);
    word.end().ends_a_line() && follows_a_lone_name(value) && is_generated_with_symbols(word.bytes)
}

fn is_generated_with_symbols(value: &[u8]) -> bool {
    // It may begin like a path or a version by chance, but then has symbols that those have not.
    let has_odd_symbols = value.iter().any(|byte| b"!#&();?[]".contains(byte));
    let is_a_url = memmem::find(value, b"://").is_some();
    is_symbol_password(value) && !is_a_url && (has_odd_symbols || !is_a_locator(value))
}

/// Whether the `NAME=` before a value opens a word, and so is not in a query, a connection string or a call.
fn follows_a_lone_name(value: TextCursor<'_>) -> bool {
    let mut earlier = value.before().iter().rev().skip(1).take(80);
    let before_the_name = earlier.find(|byte| !is_in_a_name(**byte) && !b".-".contains(byte));
    !before_the_name.is_some_and(|byte| b"?&;,(){}=".contains(byte))
}

/// Twelve or more short words, from which a wallet makes its keys.
pub fn seed_phrase(value: TextCursor<'_>) -> Option<FoundSecret> {
    let phrase = value
        .skip_quote()
        .word(|byte| byte.is_ascii_lowercase() || byte == b' ')
        .without_last(b" ");
    let first_words = phrase.bytes.split(|byte| *byte == b' ').take(12);
    let is_a_phrase = first_words.filter(|word| (3..=8).contains(&word.len())).count() == 12;
    is_a_phrase.then(|| FoundSecret::likely(phrase.range()))
}

/// Cuts `a;b=c`, `a&b=c` and `a,b=c` after `a`. Elsewhere these marks can be a part of a password.
fn before_next_setting(word: TextSpan<'_>) -> TextSpan<'_> {
    let opens_a_setting = |at: &usize| {
        let mark = word.start.forward(*at);
        let name = mark.forward(1).word(is_in_a_name);
        mark.is_at(b";&,") && name.bytes.len() >= 2 && name.end().is_at(b"=:") && !is_random(name.bytes)
    };
    (0..word.bytes.len())
        .find(opens_a_setting)
        .map_or(word, |length| word.shortened(length))
}

fn is_in_a_token(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=_-.~%:".contains(byte)
}

/// Whether a value that stands beside a secret's name looks generated.
pub fn is_generated(value: &[u8]) -> bool {
    let has = |kind: fn(&u8) -> bool| value.iter().any(kind);
    let is_mixed = has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));

    // Beside a secret's name, less is enough: parts of three characters or fewer, on average, and no common word.
    let has_short_parts = value.len() >= 12 && parts(value).count() * 3 >= value.len();
    if is_mixed && has_short_parts && value.iter().all(u8::is_ascii_alphanumeric) && !has_common_word(value) {
        return true;
    }

    // A name of many short words, such as `TK_LT_EQ_GT`, is hard to pronounce too, but has one case and no digit.
    let is_a_name = !is_mixed && value.contains(&b'_');
    !is_a_name && is_random(value)
}

/// Whether it is long, has digits, and could hardly be a name in code, even if some of it can be pronounced.
fn is_opaque(value: &[u8]) -> bool {
    let is_no_name = value.len() >= 32 || (value.len() >= 20 && !value.iter().copied().all(is_in_a_name));
    is_no_name && value.iter().all(is_in_a_token) && value.iter().any(u8::is_ascii_digit) && !has_common_word(value)
}

/// Whether it is like a password manager's passwords, whose symbols can spell anything.
fn is_like_a_managed_password(value: &[u8]) -> bool {
    let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let has_every_kind = kinds.iter().all(|kind| value.iter().any(kind));
    has_every_kind && !value.contains(&b' ') && !has_common_word(value) && is_random(value)
}

/// Whether it stands in for a value, as `<token>`, `$TOKEN` and `your_key_here` do.
pub fn is_placeholder(value: &[u8]) -> bool {
    let is_a_name = |name: &[u8]| {
        name.iter()
            .all(|byte| is_in_a_name(*byte) || b".:%->[]()".contains(byte))
    };
    let is_a_reference = match value {
        [b'{' | b'<' | b'[' | b'(', ..] => true,
        [b'$' | b'%' | b'&' | b'*' | b'@' | b':' | b'!' | b'#', name @ ..] => is_a_name(name) && !is_generated(name),
        _ => false,
    };
    let addresses_the_reader = || words(value).any(|word| is_among(word, &["your"])) && !is_random(value);
    is_a_reference || addresses_the_reader() || has_a_placeholder(value)
}

/// Whether a part of it is filled in later, or was left out.
fn has_a_placeholder(value: &[u8]) -> bool {
    let holds = |mark: &&str| memmem::find(value, mark.as_bytes()).is_some();
    if PLACEHOLDER_MARKS.iter().any(holds) {
        return true;
    }
    FORMAT_MARKS.iter().any(holds) && (has_common_word(value) || !is_random(value))
}

/// Whether it tells where or which a thing is: a path, a URL, a version or a digest.
fn is_a_locator(value: &[u8]) -> bool {
    let is_a_digest = ["sha256:", "sha256-", "sha512-", "arn:"]
        .iter()
        .any(|kind| value.starts_with(kind.as_bytes()));
    is_a_digest || is_a_path(value) || is_a_version(value) || memmem::find(value, b"://").is_some()
}

fn is_a_path(value: &[u8]) -> bool {
    let is_in_small_letters = |name: &[u8]| name.len() >= 2 && name.iter().all(u8::is_ascii_lowercase);
    match value {
        [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..] => true,
        // Base64 can begin with a slash too.
        [b'/', rest @ ..] => {
            !is_random(value) || rest.split(|byte| *byte == b'/').next().is_some_and(is_in_small_letters)
        }
        _ => {
            let extension = value.rsplit(|byte| *byte == b'.').next().unwrap_or_default();
            extension.len() < value.len() && is_among(extension, FILE_EXTENSIONS)
        }
    }
}

fn is_a_version(value: &[u8]) -> bool {
    let operator = value.iter().take_while(|byte| b"^~<>=v".contains(byte)).count();
    let mut numbers = value.get(operator..).unwrap_or_default().split(|byte| *byte == b'.');
    numbers.next().is_some_and(|major| is_number(major) && major.len() <= 4) && numbers.next().is_some_and(is_number)
}

/// Whether it begins like `call(`, `table[`, `Type<` or `path::`, or is `owner.member`.
pub fn is_code(value: &[u8]) -> bool {
    let length = value
        .iter()
        .take_while(|byte| is_in_a_name(**byte) || matches!(byte, b'.' | b'$'))
        .count();
    let (path, rest) = value.split_at(length);
    let mut names = path.split(|byte| *byte == b'.');
    let is_no_name = |name: &[u8]| {
        let has_digits_and_letters_only = name.iter().any(u8::is_ascii_digit) && !name.contains(&b'_');
        let is_long = name.len() >= 20 || (name.len() >= 16 && has_digits_and_letters_only);
        let opens_with_a_digit = name.len() > 1 && name.first().is_some_and(u8::is_ascii_digit);
        opens_with_a_digit || (is_long && is_random(name))
    };
    if names.any(is_no_name) {
        return false;
    }

    let operators = ["(", "[", "<", "{", "::", "->", "?.", "!.", "!(", "![", "||", "??"];
    let has_an_operator = operators.iter().any(|operator| rest.starts_with(operator.as_bytes()));
    let is_a_member = path.contains(&b'.') && matches!(rest, b"" | b"!" | b"?" | [b')', ..]);
    has_an_operator || is_a_member
}
