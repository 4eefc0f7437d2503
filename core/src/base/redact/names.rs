//! Values whose names say that they are secret: in settings, headers, queries, flags and source code.

use super::cursor::{TextCursor, is_in_a_name, is_unquoted};
use super::found::FoundSecret;
use super::keywords::{
    HARMLESS_ENDINGS, HARMLESS_QUALIFIERS, Keyword, KeywordKind, LOGIN_QUALIFIERS, NEUTRAL_ENDINGS, SECRET_KEYS,
};
use super::literal::{NameStrength, NamedValue, ValueSyntax, seed_phrase};
use super::separators::{self, Separator, opens_a_string};
use super::web;
use super::words::{is_among, words};

/// Adds to `found` the value of the name that has `keyword` between `start` and `end`, if that value is a secret.
pub fn find(keyword: &Keyword, start: TextCursor<'_>, end: TextCursor<'_>, found: &mut Vec<FoundSecret>) {
    let Some(name) = SecretName::around(keyword, start, end) else {
        return;
    };
    let Some((separator, value)) = separators::after_name(name.end) else {
        return;
    };
    if separator == Separator::TightEquals && separators::repeats_its_name(value) {
        return;
    }

    let (mut separator, value) = separators::unwrap_value(separator, value);
    if separator == Separator::Loose && name.is_a_go_field(value) {
        separator = Separator::GoField;
    }

    match keyword.kind {
        KeywordKind::Authorization if separator != Separator::Space => {
            found.extend(web::after_scheme(value).or_else(|| name.secret(separator, value)));
        }
        KeywordKind::Cookie if matches!(separator, Separator::Colon | Separator::Loose) => web::cookies(value, found),
        KeywordKind::SeedPhrase if separator != Separator::Space => found.extend(seed_phrase(value)),
        _ => found.extend(name.secret(separator, value)),
    }
}

/// A name that holds a keyword.
struct SecretName<'a> {
    kind: KeywordKind,
    /// Where the keyword starts.
    keyword: TextCursor<'a>,
    /// Where the whole name ends.
    end: TextCursor<'a>,
    /// The word before the keyword.
    qualifier: &'a [u8],
    is_in_capitals: bool,
    /// Whether other words follow the keyword, as in `API_KEY_OF_THE_SHOP`.
    goes_on: bool,
}

impl<'a> SecretName<'a> {
    /// The name around a keyword, unless the keyword is only a part of another word, or its neighbours undo it.
    fn around(keyword: &Keyword, start: TextCursor<'a>, end: TextCursor<'a>) -> Option<Self> {
        let is_in_capitals = end.before().last().is_some_and(u8::is_ascii_uppercase);
        let is_same_case = |byte: u8| byte.is_ascii_lowercase() || (is_in_capitals && byte.is_ascii_uppercase());

        let mut word_end = end;
        if matches!(keyword.kind, KeywordKind::Token | KeywordKind::Key)
            && let Some(plural_end) = end.after_any_case("s")
            && !plural_end.peek().is_some_and(is_same_case)
        {
            word_end = plural_end;
        }
        if word_end.peek().is_some_and(is_same_case) {
            return None;
        }

        let tail = word_end.word(|byte| is_in_a_name(byte) || byte == b'-');
        let last_word = words(tail.bytes).last();
        if last_word.is_some_and(|last| is_among(last, HARMLESS_ENDINGS)) {
            return None;
        }

        let has_a_gap = start.before().last().is_some_and(|byte| b"_- ".contains(byte));
        let letters = start.back(usize::from(has_a_gap))?.letters_before();
        let qualifier = words(letters).last().unwrap_or_default();
        // A short keyword also ends other words, such as `monkey` and `bypass`.
        let is_joined = !has_a_gap && !letters.is_empty() && start.peek().is_some_and(is_same_case);
        let needs_its_own_word = matches!(
            keyword.kind,
            KeywordKind::Abbreviation | KeywordKind::Key | KeywordKind::Signature
        );
        if is_joined && needs_its_own_word && !is_among(qualifier, SECRET_KEYS) && !is_among(qualifier, &["db"]) {
            return None;
        }
        if keyword.kind != KeywordKind::Password && is_among(qualifier, HARMLESS_QUALIFIERS) {
            return None;
        }

        let goes_on = !words(tail.bytes).all(|word| is_among(word, NEUTRAL_ENDINGS));
        Some(Self {
            kind: keyword.kind,
            keyword: start,
            end: tail.end(),
            qualifier,
            is_in_capitals,
            goes_on,
        })
    }

    /// The value of this name, if it is a secret.
    fn secret(&self, separator: Separator, value: TextCursor<'_>) -> Option<FoundSecret> {
        // A number in JSON cannot be replaced by a word.
        let is_a_json_number = self.end.after_quote().is_some() && value.is_at(b"-0123456789");
        if is_a_json_number || (separator == Separator::Colon && self.is_a_type()) {
            return None;
        }

        let is_quoted = opens_a_string(value);
        let is_doubtful = self.may_not_be_assigned(separator, value);
        let mut strength = self.strength(separator, is_quoted)?;
        if strength == NameStrength::Weak {
            let is_a_constant = is_quoted && self.is_in_capitals;
            if self.goes_on || (is_doubtful && !is_a_constant) {
                return None;
            }
        } else if self.goes_on || is_doubtful {
            strength = NameStrength::Weak;
        }
        NamedValue::read(value, self.syntax(separator))?.as_secret(strength)
    }

    /// Whether the value may only happen to follow the name, as the next word of a sentence does.
    fn may_not_be_assigned(&self, separator: Separator, value: TextCursor<'_>) -> bool {
        // SQL, Gradle and netrc files give a password after a space. In a sentence, more words would follow.
        let stands_alone = || opens_a_string(value) || value.word(is_unquoted).end().ends_a_line();
        match separator {
            Separator::Space if self.kind == KeywordKind::Password && stands_alone() => false,
            Separator::Space | Separator::Loose => !self.is_a_flag() && !self.is_in_netrc(),
            Separator::TightEquals | Separator::Equals | Separator::Colon | Separator::GoField | Separator::Tag => {
                false
            }
        }
    }

    fn syntax(&self, separator: Separator) -> ValueSyntax {
        match separator {
            Separator::TightEquals if self.is_in_capitals => ValueSyntax::Variable,
            Separator::TightEquals => ValueSyntax::Parameter,
            Separator::Colon => ValueSyntax::Field,
            Separator::GoField => ValueSyntax::Argument,
            Separator::Tag => ValueSyntax::Element,
            Separator::Space if self.is_in_netrc() => ValueSyntax::Argument,
            Separator::Equals | Separator::Space | Separator::Loose => ValueSyntax::Expression,
        }
    }

    /// How much the name itself says about its value, or `None` if it says nothing.
    fn strength(&self, separator: Separator, is_quoted: bool) -> Option<NameStrength> {
        let is_in_a_query =
            separator == Separator::TightEquals && matches!(self.keyword.before(), [.., b'?' | b'&' | b'-']);
        let is_a_compound = self.keyword.is_at(b"_") || self.keyword.before().ends_with(b"_") || self.is_camel_case();
        match self.kind {
            KeywordKind::Password => Some(NameStrength::Password),
            // A test runner prints `PASS: name`.
            KeywordKind::Abbreviation if !is_a_compound && !is_quoted && separator != Separator::TightEquals => None,
            KeywordKind::Abbreviation if self.is_of_a_login(separator) => Some(NameStrength::Password),
            // By itself, `auth` often names a method.
            KeywordKind::Token if !is_a_compound && self.keyword.after_any_case("auth").is_some() => {
                Some(NameStrength::Weak)
            }
            KeywordKind::Abbreviation | KeywordKind::Token | KeywordKind::Authorization => Some(NameStrength::Token),
            KeywordKind::Key if is_among(self.qualifier, SECRET_KEYS) => Some(NameStrength::Token),
            // A bare `key` is that of a map or a cache.
            KeywordKind::Key if is_a_compound || is_in_a_query || self.is_in_capitals => Some(NameStrength::Weak),
            KeywordKind::Signature if is_in_a_query => Some(NameStrength::Weak),
            KeywordKind::Cookie if separator == Separator::TightEquals => Some(NameStrength::Weak),
            KeywordKind::Key | KeywordKind::Signature | KeywordKind::Cookie | KeywordKind::SeedPhrase => None,
        }
    }

    /// Whether it ends a path such as `Vault::ApiKey`.
    fn is_a_type(&self) -> bool {
        let start = self.keyword.back(self.keyword.letters_before().len());
        start.is_some_and(|start| start.before().ends_with(b"::"))
    }

    /// Whether it is an exported field, and the struct's end or its next field follows the value.
    fn is_a_go_field(&self, value: TextCursor<'_>) -> bool {
        let Some(start) = self.keyword.back(self.keyword.letters_before().len()) else {
            return false;
        };
        let is_exported = start.peek().is_some_and(|first| first.is_ascii_uppercase());
        if !is_exported || !matches!(start.before(), [.., b'{' | b' ']) || value.at != self.end.at + 1 {
            return false;
        }

        let word = value.word(is_unquoted);
        let has_next = word
            .end()
            .after(" ")
            .is_some_and(|next| next.word(is_in_a_name).end().is_at(b":"));
        let is_a_pointer = word.bytes.starts_with(b"0x") && word.bytes.len() < 20;
        // In source code, a comma would divide the fields.
        let is_source_code = value.is_at(b":") || word.bytes.contains(&b',');
        !is_a_pointer && !is_source_code && (has_next || word.bytes.ends_with(b"}"))
    }

    fn is_camel_case(&self) -> bool {
        !self.keyword.starts_a_word() && self.keyword.peek().is_some_and(|first| first.is_ascii_uppercase())
    }

    /// Whether an abbreviation surely stands for `password`, as in `db_pass` or a connection string's `;Pwd=`.
    fn is_of_a_login(&self, separator: Separator) -> bool {
        let is_in_a_connection_string = separator == Separator::TightEquals && self.keyword.before().ends_with(b";");
        is_in_a_connection_string || is_among(self.qualifier, LOGIN_QUALIFIERS)
    }

    /// Whether it is `--name`, or one of the words that some tools take a password after.
    fn is_a_flag(&self) -> bool {
        let before = self.keyword.before();
        let opening = self
            .keyword
            .run_before(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let is_a_command = ["storepass", "keypass", "requirepass"]
            .iter()
            .any(|word| self.keyword.after(word).is_some());
        // After another word, a single dash cannot be a diff's mark.
        let has_one_dash = matches!(before, [.., last, b' ', b'-'] if last.is_ascii_graphic());
        is_a_command || has_one_dash || opening.windows(2).any(|pair| pair == b"--")
    }

    /// Whether it is the `password` of `login NAME password`.
    fn is_in_netrc(&self) -> bool {
        let before = self.keyword.before();
        let mut earlier = before
            .get(before.len().saturating_sub(80)..)
            .unwrap_or_default()
            .rsplit(|byte| *byte == b' ');
        let follows_a_login =
            earlier.nth(2) == Some(b"login") && earlier.nth(1).is_some_and(|word| word.ends_with(b"machine"));
        self.kind == KeywordKind::Password && follows_a_login
    }
}
