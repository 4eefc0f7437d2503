//! Values whose names say that they are secret: in settings, headers, queries, flags and source code.

use super::cursor::{Cursor, is_in_a_name, is_unquoted};
use super::literal::{Literal, Strength, Syntax, jumble_fills_the_line, seed_phrase};
use super::shapes::FoundSecret;
use super::web;
use super::words::{is_among, words};

/// A word that makes a name that of a secret.
pub struct Keyword {
    pub word: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Password,
    /// A short form of `password` that has other meanings too.
    Abbreviation,
    Token,
    /// What it is depends on the word before it.
    Key,
    /// It is only a secret in a URL's query.
    Signature,
    Authorization,
    Cookie,
    SeedPhrase,
}

pub const KEYWORDS: &[Keyword] = &[
    Keyword {
        word: "password",
        kind: Kind::Password,
    },
    Keyword {
        word: "passwd",
        kind: Kind::Password,
    },
    Keyword {
        word: "passphrase",
        kind: Kind::Password,
    },
    Keyword {
        word: "storepass",
        kind: Kind::Password,
    },
    Keyword {
        word: "keypass",
        kind: Kind::Password,
    },
    Keyword {
        word: "requirepass",
        kind: Kind::Password,
    },
    Keyword {
        word: "sshpass",
        kind: Kind::Abbreviation,
    },
    Keyword {
        word: "pass",
        kind: Kind::Abbreviation,
    },
    Keyword {
        word: "pwd",
        kind: Kind::Abbreviation,
    },
    Keyword {
        word: "_pw",
        kind: Kind::Abbreviation,
    },
    Keyword {
        word: "psk",
        kind: Kind::Abbreviation,
    },
    Keyword {
        word: "secret",
        kind: Kind::Token,
    },
    Keyword {
        word: "token",
        kind: Kind::Token,
    },
    Keyword {
        word: "credential",
        kind: Kind::Token,
    },
    Keyword {
        word: "auth",
        kind: Kind::Token,
    },
    Keyword {
        word: "_pat",
        kind: Kind::Token,
    },
    Keyword {
        word: "key",
        kind: Kind::Key,
    },
    Keyword {
        word: "sig",
        kind: Kind::Signature,
    },
    Keyword {
        word: "signature",
        kind: Kind::Signature,
    },
    Keyword {
        word: "authorization",
        kind: Kind::Authorization,
    },
    Keyword {
        word: "cookie",
        kind: Kind::Cookie,
    },
    Keyword {
        word: "mnemonic",
        kind: Kind::SeedPhrase,
    },
    Keyword {
        word: "phrase",
        kind: Kind::SeedPhrase,
    },
];

/// The words before `key` that make it a credential.
#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "access", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "deploy", "encryption",
    "license", "master", "preshared", "priv", "private", "secret", "service", "shared", "signing", "subscription",
    "unseal",
];

/// The words before `key` or `token` that make it no secret.
#[rustfmt::skip]
const HARMLESS_QUALIFIERS: &[&str] = &[
    "cache", "cancellation", "continuation", "foreign", "gpg", "host", "idempotency", "next", "object", "page",
    "partition", "primary", "pub", "public", "publishable", "restore", "row", "site", "sort", "verifying",
];

/// The words after a keyword that leave its meaning as it is, as in `SECRET_KEY_BASE`.
#[rustfmt::skip]
const NEUTRAL_ENDINGS: &[&str] = &[
    "b", "base", "confirmation", "data", "dev", "hex", "live", "new", "old", "plain", "prod", "production", "raw",
    "staging", "str", "string", "test", "value",
];

/// The last words of names whose values tell something about a secret, and are none.
#[rustfmt::skip]
const HARMLESS_ENDINGS: &[&str] = &[
    "addr", "address", "algorithm", "arn", "at", "chars", "checksum", "commit", "digest", "dir", "endpoint", "file",
    "fingerprint", "format", "hash", "id", "ids", "name", "oid", "path", "pattern", "prefix", "re", "ref", "regex",
    "sha", "source", "type", "uri", "url", "uuid", "version",
];

/// What a debug print or a constructor puts before a string.
const WRAPPERS: &[&str] = &[
    "Some(",
    "Ok(",
    "String(",
    "String::from(",
    "Secret(",
    "SecretStr(",
    "[]string{",
    "[]byte(",
];

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `name=value`
    TightEquals,
    /// `name = value`, `name := value` or `name => value`
    Equals,
    /// `name: value`
    Colon,
    /// `{Name:value Next:1}`, as Go prints a struct.
    GoField,
    /// `<name>value</name>`
    Tag,
    /// `name value` or `name is value`
    Space,
    /// `"name", "value"`, `name("value")` or `name:value`, which all have other meanings too.
    Loose,
}

impl Keyword {
    /// Adds the value of the name that has this keyword between `start` and `end`, if it is a secret.
    pub fn find(&self, start: Cursor<'_>, end: Cursor<'_>, found: &mut Vec<FoundSecret>) {
        let Some(name) = Name::around(self, start, end) else {
            return;
        };
        let Some((link, value)) = link(name.end) else { return };
        if link == Link::TightEquals && repeats_its_name(value) {
            return;
        }
        let (link, value) = unwrapped(link, value);
        let link = if link == Link::Loose && name.is_a_go_field(value) {
            Link::GoField
        } else {
            link
        };
        match self.kind {
            Kind::Authorization if link != Link::Space => {
                found.extend(web::after_scheme(value).or_else(|| name.secret(link, value)));
            }
            Kind::Cookie if matches!(link, Link::Colon | Link::Loose) => web::cookies(value, found),
            Kind::SeedPhrase if link != Link::Space => found.extend(seed_phrase(value)),
            _ => found.extend(name.secret(link, value)),
        }
    }
}

/// A name that holds a keyword.
struct Name<'a> {
    kind: Kind,
    keyword: Cursor<'a>,
    end: Cursor<'a>,
    /// The word before the keyword.
    qualifier: &'a [u8],
    is_in_capitals: bool,
    /// Whether other words follow the keyword, as in `API_KEY_OF_THE_SHOP`.
    goes_on: bool,
}

impl<'a> Name<'a> {
    fn around(keyword: &Keyword, start: Cursor<'a>, end: Cursor<'a>) -> Option<Self> {
        let is_in_capitals = end.before().last().is_some_and(u8::is_ascii_uppercase);
        let is_same_case = |byte: u8| byte.is_ascii_lowercase() || is_in_capitals && byte.is_ascii_uppercase();
        let plural = end
            .after_any_case("s")
            .filter(|_| matches!(keyword.kind, Kind::Token | Kind::Key));
        let word_end = plural
            .filter(|after| !after.peek().is_some_and(is_same_case))
            .unwrap_or(end);
        if word_end.peek().is_some_and(is_same_case) {
            return None;
        }
        let tail = word_end.word(|byte| is_in_a_name(byte) || byte == b'-');
        if words(tail.bytes)
            .last()
            .is_some_and(|last| is_among(last, HARMLESS_ENDINGS))
        {
            return None;
        }
        let separator = start.before().last().is_some_and(|byte| b"_- ".contains(byte));
        let letters = start.back(usize::from(separator))?.letters_before();
        let qualifier = words(letters).last().unwrap_or_default();
        // Such as `monkey` and `bypass`.
        let is_joined = !separator && !letters.is_empty() && start.peek().is_some_and(is_same_case);
        let needs_its_own_word = matches!(keyword.kind, Kind::Abbreviation | Kind::Key | Kind::Signature);
        if is_joined && needs_its_own_word && !is_among(qualifier, SECRET_KEYS) && !is_among(qualifier, &["db"]) {
            return None;
        }
        if keyword.kind != Kind::Password && is_among(qualifier, HARMLESS_QUALIFIERS) {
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

    fn secret(&self, link: Link, value: Cursor<'_>) -> Option<FoundSecret> {
        let is_quoted = opens_a_string(value);
        let is_loose = match link {
            // As in SQL, Gradle and netrc files. In a sentence, more words would follow.
            Link::Space
                if self.kind == Kind::Password && (is_quoted || value.word(is_unquoted).end().ends_a_line()) =>
            {
                false
            }
            Link::Space | Link::Loose => !self.is_a_flag() && !self.is_in_netrc(),
            Link::TightEquals | Link::Equals | Link::Colon | Link::GoField | Link::Tag => false,
        };
        // A number in JSON cannot be replaced by a word.
        let is_a_json_number = self.end.after_quote().is_some() && value.is_at(b"-0123456789");
        if is_a_json_number || link == Link::Colon && self.is_a_type() {
            return None;
        }
        let strength = match self.strength(link, is_quoted)? {
            Strength::Faint if is_loose && !(is_quoted && self.is_in_capitals) || self.goes_on => return None,
            _ if is_loose || self.goes_on => Strength::Faint,
            strength => strength,
        };
        let syntax = match link {
            Link::TightEquals if self.is_in_capitals => Syntax::Variable,
            Link::TightEquals => Syntax::Parameter,
            Link::Colon => Syntax::Field,
            Link::GoField => Syntax::Argument,
            Link::Tag => Syntax::Element,
            Link::Space if self.is_in_netrc() => Syntax::Argument,
            Link::Equals | Link::Space | Link::Loose => Syntax::Expression,
        };
        Literal::read(value, syntax)?.as_secret(strength)
    }

    fn strength(&self, link: Link, is_quoted: bool) -> Option<Strength> {
        let is_in_a_query = link == Link::TightEquals && matches!(self.keyword.before(), [.., b'?' | b'&' | b'-']);
        let is_a_compound = self.keyword.is_at(b"_") || self.keyword.before().ends_with(b"_") || self.is_camel_case();
        match self.kind {
            Kind::Password => Some(Strength::Password),
            // A test runner prints `PASS: name`.
            Kind::Abbreviation if !is_a_compound && !is_quoted && link != Link::TightEquals => None,
            Kind::Abbreviation if self.is_of_a_login(link) => Some(Strength::Password),
            // By itself, `auth` often names a method.
            Kind::Token if !is_a_compound && self.keyword.after_any_case("auth").is_some() => Some(Strength::Faint),
            Kind::Abbreviation | Kind::Token | Kind::Authorization => Some(Strength::Token),
            Kind::Key if is_among(self.qualifier, SECRET_KEYS) => Some(Strength::Token),
            // A bare `key` is that of a map or a cache.
            Kind::Key if is_a_compound || is_in_a_query || self.is_in_capitals => Some(Strength::Faint),
            Kind::Signature if is_in_a_query => Some(Strength::Faint),
            Kind::Cookie if link == Link::TightEquals => Some(Strength::Faint),
            Kind::Key | Kind::Signature | Kind::Cookie | Kind::SeedPhrase => None,
        }
    }

    /// Whether it ends a path such as `Vault::ApiKey`.
    fn is_a_type(&self) -> bool {
        let start = self.keyword.back(self.keyword.letters_before().len());
        start.is_some_and(|start| start.before().ends_with(b"::"))
    }

    /// Whether it is an exported field, and the struct's end or its next field follows the value.
    fn is_a_go_field(&self, value: Cursor<'_>) -> bool {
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
        !is_a_pointer && !value.is_at(b":") && !word.bytes.contains(&b',') && (has_next || word.bytes.ends_with(b"}"))
    }

    fn is_camel_case(&self) -> bool {
        !self.keyword.starts_a_word() && self.keyword.peek().is_some_and(|first| first.is_ascii_uppercase())
    }

    /// Whether an abbreviation surely stands for `password`, as in `db_pass` or a connection string's `;Pwd=`.
    fn is_of_a_login(&self, link: Link) -> bool {
        let logins = [
            "admin", "db", "ftp", "mail", "mysql", "proxy", "redis", "root", "smtp", "ssh", "user",
        ];
        is_among(self.qualifier, &logins) || link == Link::TightEquals && self.keyword.before().ends_with(b";")
    }

    /// Whether it is `--name`, or one of the words that some tools take a password after.
    fn is_a_flag(&self) -> bool {
        let before = self.keyword.before();
        let length = before
            .iter()
            .rev()
            .take(32)
            .take_while(|byte| byte.is_ascii_lowercase() || **byte == b'-')
            .count();
        let opening = before.get(before.len() - length..).unwrap_or_default();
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
        self.kind == Kind::Password && follows_a_login
    }
}

/// The link after a name, and where the value begins.
fn link(name_end: Cursor<'_>) -> Option<(Link, Cursor<'_>)> {
    let closed = name_end.skip_quote();
    let is_quoted = closed.at > name_end.at;
    let end = closed.skip("[").skip("]").skip_colours();
    let sign = after_a_number(end).unwrap_or(end.skip_blanks());
    if is_quoted && let Some(value) = value_of_a_pair(sign) {
        return Some((Link::Equals, value));
    }
    // A generated password can begin with the `>` or `=` of an operator.
    if let Some(value) = name_end.after("=")
        && value.is_at(b">=")
        && jumble_fills_the_line(value)
    {
        return Some((Link::TightEquals, value));
    }
    if let Some(after) = ["=>", ":=", "?=", "===", "==", "!==", "!="]
        .iter()
        .find_map(|operator| sign.after(operator))
    {
        return Some((Link::Equals, after.skip_blanks()));
    }
    if let Some(after) = sign.after("=") {
        let is_tight = sign.at == end.at && !is_quoted;
        // A variable that is set to nothing does not take the next word.
        return Some(if is_tight {
            (Link::TightEquals, after.skip_colours())
        } else {
            (Link::Equals, after.skip_blanks())
        });
    }
    if let Some(after) = sign.after(":") {
        let value = after.skip_blanks();
        if let Some(value) = after_a_type(value) {
            return Some((Link::Equals, value));
        }
        let is_tight = value.at == after.at && value.after_quote().is_none();
        return Some((if is_tight { Link::Loose } else { Link::Colon }, value));
    }
    if let Some(after) = name_end.after(">") {
        return Some((Link::Tag, after));
    }
    let argument = if is_quoted { sign.after(",") } else { sign.after("(") };
    if let Some(value) = argument.map(Cursor::skip_blanks) {
        return opens_a_string(value).then_some((Link::Loose, value));
    }
    if sign.at == end.at {
        return None;
    }
    Some((Link::Space, sign.skip("is ")))
}

/// The colon in `Unseal Key 1: …`.
fn after_a_number(name_end: Cursor<'_>) -> Option<Cursor<'_>> {
    let number = name_end.after(" ")?.word(|byte| byte.is_ascii_digit());
    (number.bytes.len() == 1 && number.end().after(": ").is_some()).then(|| number.end())
}

/// Whether a value opens with its own `name=`. It is then passed over, since the last such name has the true value.
fn repeats_its_name(value: Cursor<'_>) -> bool {
    let name = value.word(is_in_a_name).bytes;
    let Some(earlier) = value.back(name.len() + 1) else {
        return false;
    };
    !name.is_empty()
        && value.forward(name.len()).is_at(b"=")
        && earlier.word(is_in_a_name).bytes == name
        && earlier.starts_a_word()
}

fn opens_a_string(start: Cursor<'_>) -> bool {
    start.skip("b").after_quote().is_some()
}

/// Steps into `Some("…")` and its like, or into a list. A list is often one of messages or rules, so it says less.
fn unwrapped(link: Link, value: Cursor<'_>) -> (Link, Cursor<'_>) {
    let mut inside = value;
    while let Some(next) = WRAPPERS.iter().find_map(|wrapper| inside.after(wrapper)) {
        inside = next;
    }
    if opens_a_string(inside) {
        return (link, inside);
    }
    match value.after("[") {
        Some(item) if link == Link::Loose || link == Link::Colon && opens_a_string(item) => (Link::Loose, item),
        _ => (link, value),
    }
}

/// The value in `name="password" value="…"` or `"name": "PASSWORD", "value": "…"`.
fn value_of_a_pair(after_name: Cursor<'_>) -> Option<Cursor<'_>> {
    let label = after_name
        .skip(",")
        .skip_blanks()
        .skip_quote()
        .after_any_case("value")?
        .skip_quote()
        .skip_blanks();
    Some(label.after("=").or(label.after(":"))?.skip_blanks())
}

/// The value in `name: &str = "…"`.
fn after_a_type(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let end = start.word(|byte| is_in_a_name(byte) || b"&[]<>?".contains(&byte)).end();
    end.after(" = ")
}
