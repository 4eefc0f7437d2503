//! The names of hosts, worker profiles and capabilities.

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::id;
use crate::{checked_string, require};

checked_string!(
    /// An agent product, such as `claude-code`.
    HostName, is_a_host, { "pattern": "^[a-z0-9][a-z0-9._-]{0,63}$" }
);

checked_string!(
    /// A kind of worker that a host can start.
    ProfileName, is_a_profile, { "pattern": "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$" }
);

checked_string!(
    /// Something that a worker may be able to do, such as `worker.read.cwd`.
    Capability, is_a_capability, { "pattern": "^worker\\.[a-z][a-z0-9_.-]{0,63}$" }
);

checked_string!(
    /// The session or the configuration for which an observation holds.
    Binding, is_a_binding, { "pattern": "^(session:[A-Za-z0-9._-]{1,128}|config:sha256:[0-9a-f]{64})$" }
);

checked_string!(
    /// The name of a fact about a host, such as `model.discovery`.
    #[cfg_attr(feature = "schema", ts(rename = "Key"))]
    FactName, is_a_fact_name, { "pattern": "^[a-z][a-z0-9_.-]{0,63}$" }
);

impl Binding {
    /// Whether the binding is to one session, and not to a configuration.
    pub fn is_session(&self) -> bool {
        self.starts_with("session:")
    }
}

/// Whether `text` is 1 to `limit` letters, digits, `.`, `_` and `-`, and `first` allows the first.
fn is_name(text: &str, limit: usize, first: fn(&u8) -> bool) -> bool {
    text.len() <= limit && text.as_bytes().first().is_some_and(first) && id::is_plain(text)
}

/// Like [`is_name`], for at most 64 characters and no capital.
fn is_lower_name(text: &str, first: fn(&u8) -> bool) -> bool {
    is_name(text, 64, first) && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_a_host(text: &str) -> Result<(), Invalid> {
    require!(
        is_lower_name(text, u8::is_ascii_alphanumeric),
        "must be at most 64 of a-z, 0-9, `.`, `_` and `-`, starting with a letter or digit, but is `{text}`"
    );
    Ok(())
}

fn is_a_profile(text: &str) -> Result<(), Invalid> {
    require!(
        is_name(text, 128, u8::is_ascii_alphanumeric),
        "must be at most 128 letters, digits, `.`, `_` and `-`, starting with a letter or digit, but is `{text}`"
    );
    Ok(())
}

fn is_a_fact_name(text: &str) -> Result<(), Invalid> {
    require!(
        is_lower_name(text, u8::is_ascii_alphabetic),
        "must be at most 64 of a-z, 0-9, `.`, `_` and `-`, starting with a letter, but is `{text}`"
    );
    Ok(())
}

fn is_a_capability(text: &str) -> Result<(), Invalid> {
    require!(
        text.strip_prefix("worker.")
            .is_some_and(|name| is_a_fact_name(name).is_ok()),
        "must be `worker.` and a lower-case name, such as worker.read.cwd, but is `{text}`"
    );
    Ok(())
}

fn is_a_binding(text: &str) -> Result<(), Invalid> {
    let is_sound = match text.split_once(':') {
        Some(("session", id)) => is_name(id, 128, |_| true),
        Some(("config", digest)) => digest.parse::<Digest>().is_ok(),
        _ => false,
    };
    require!(
        is_sound,
        "must be `session:` and an id, or `config:` and a digest, but is `{text}`"
    );
    Ok(())
}
