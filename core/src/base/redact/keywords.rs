//! The words that make a name that of a secret, and the words beside them that confirm or undo that.

/// A word that makes a name that of a secret.
pub struct Keyword {
    pub word: &'static str,
    pub kind: KeywordKind,
}

/// What a keyword says of the value after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeywordKind {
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

const fn keyword(word: &'static str, kind: KeywordKind) -> Keyword {
    Keyword { word, kind }
}

/// Every keyword. Each has at least three bytes, and is found in any case.
pub const KEYWORDS: &[Keyword] = &[
    keyword("password", KeywordKind::Password),
    keyword("passwd", KeywordKind::Password),
    keyword("passphrase", KeywordKind::Password),
    keyword("storepass", KeywordKind::Password),
    keyword("keypass", KeywordKind::Password),
    keyword("requirepass", KeywordKind::Password),
    keyword("sshpass", KeywordKind::Abbreviation),
    keyword("pass", KeywordKind::Abbreviation),
    keyword("pwd", KeywordKind::Abbreviation),
    keyword("_pw", KeywordKind::Abbreviation),
    keyword("psk", KeywordKind::Abbreviation),
    keyword("secret", KeywordKind::Token),
    keyword("token", KeywordKind::Token),
    keyword("credential", KeywordKind::Token),
    keyword("auth", KeywordKind::Token),
    keyword("_pat", KeywordKind::Token),
    keyword("key", KeywordKind::Key),
    keyword("sig", KeywordKind::Signature),
    keyword("signature", KeywordKind::Signature),
    keyword("authorization", KeywordKind::Authorization),
    keyword("cookie", KeywordKind::Cookie),
    keyword("mnemonic", KeywordKind::SeedPhrase),
    keyword("phrase", KeywordKind::SeedPhrase),
];

/// The words before `key` that make it a credential.
#[rustfmt::skip]
pub const SECRET_KEYS: &[&str] = &[
    "access", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "deploy", "encryption",
    "license", "master", "preshared", "priv", "private", "secret", "service", "shared", "signing", "subscription",
    "unseal",
];

/// The words before `key` or `token` that make it no secret.
#[rustfmt::skip]
pub const HARMLESS_QUALIFIERS: &[&str] = &[
    "cache", "cancellation", "continuation", "foreign", "gpg", "host", "idempotency", "next", "object", "page",
    "partition", "primary", "pub", "public", "publishable", "restore", "row", "site", "sort", "verifying",
];

/// The words after a keyword that leave its meaning as it is, as in `SECRET_KEY_BASE`.
#[rustfmt::skip]
pub const NEUTRAL_ENDINGS: &[&str] = &[
    "b", "base", "confirmation", "data", "dev", "hex", "live", "new", "old", "plain", "prod", "production", "raw",
    "staging", "str", "string", "test", "value",
];

/// The last words of names whose values tell something about a secret, and are none.
#[rustfmt::skip]
pub const HARMLESS_ENDINGS: &[&str] = &[
    "addr", "address", "algorithm", "arn", "at", "chars", "checksum", "commit", "digest", "dir", "endpoint", "file",
    "fingerprint", "format", "hash", "id", "ids", "name", "oid", "path", "pattern", "prefix", "re", "ref", "regex",
    "sha", "source", "type", "uri", "url", "uuid", "version",
];

/// The words before `pass` or `pwd` that make it stand for `password`.
pub const LOGIN_QUALIFIERS: &[&str] = &[
    "admin", "db", "ftp", "mail", "mysql", "proxy", "redis", "root", "smtp", "ssh", "user",
];
