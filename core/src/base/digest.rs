//! SHA-256 digests of bytes, of JSON values and of sealed envelopes.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest as _, Sha256};

use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::{invalid, json_string};

/// A SHA-256 digest. It is written as `sha256:` and 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(type = "string"))]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// A placeholder for the seal of a typed envelope whose real digest is not known yet.
    pub const PENDING: Self = Self([0; 32]);

    /// The digest of these bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::of_parts(&[bytes])
    }

    /// The digest of `parts`, one after the other.
    pub fn of_parts(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha256::new();
        // Node swaps in optimised code only between calls, so one long call would stay slow to its end.
        for part in parts {
            for chunk in part.chunks(16 * 1024) {
                hasher.update(chunk);
            }
        }
        Self(hasher.finalize().into())
    }

    /// The digest of a value's canonical form.
    ///
    /// ```
    /// use agentkit_core::base::digest::Digest;
    /// use agentkit_core::base::json::json;
    ///
    /// // The digest of JSON depends on its value, and not on the order of its keys.
    /// let digest = Digest::of_json(&json!({"b": 1, "a": 2}));
    /// assert_eq!(digest, Digest::of_bytes(br#"{"a":2,"b":1}"#));
    /// assert_eq!(digest.to_string().parse(), Ok(digest));
    /// ```
    pub fn of_json(value: &Value) -> Self {
        Self::of_bytes(&json::canonical(value))
    }

    /// The 64 hex digits, without `sha256:`.
    pub fn hex(&self) -> String {
        hex::encode(self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A ledger's state holds thousands of these, so it is spelled in place and written at once.
        let mut text = *b"sha256:0000000000000000000000000000000000000000000000000000000000000000";
        let digits = text.last_chunk_mut::<64>().ok_or(fmt::Error)?;
        hex::encode_to_slice(self.0, digits).map_err(|_| fmt::Error)?;
        formatter.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Digest {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut bytes = [0; 32];
        if let Some(digits) = text.strip_prefix("sha256:")
            && is_lower_hex(digits)
            && hex::decode_to_slice(digits, &mut bytes).is_ok()
        {
            return Ok(Self(bytes));
        }
        Err(invalid!("must be `sha256:` and 64 lower-case hex digits"))
    }
}

json_string!(Digest, { "pattern": "^sha256:[0-9a-f]{64}$" });

/// Whether `text` holds nothing but `0` to `9` and `a` to `f`.
pub fn is_lower_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// The key under which a JSON object, the *envelope*, holds the digest of all its other keys.
///
/// ```
/// use agentkit_core::base::digest::Seal;
/// use agentkit_core::base::json::json;
///
/// let seal = Seal("report_digest");
/// let mut report = seal.applied(json!({"passed": false}));
/// assert!(seal.check(&report).is_ok());
///
/// report["passed"] = json!(true);
/// assert!(seal.check(&report).is_err());
/// ```
#[derive(Clone, Copy)]
pub struct Seal(pub &'static str);

impl Seal {
    /// The envelope digest: that of the object without this key.
    pub fn digest(self, envelope: &Value) -> Digest {
        Digest::of_bytes(&json::canonical_without(envelope, self.0))
    }

    /// Sets the key, and returns its digest.
    pub fn apply(self, envelope: &mut Value) -> Digest {
        let digest = self.digest(envelope);
        if let Some(object) = envelope.as_object_mut() {
            object.insert(self.0.to_owned(), digest.to_string().into());
        }
        digest
    }

    /// The envelope with the key set.
    pub fn applied(self, mut envelope: Value) -> Value {
        self.apply(&mut envelope);
        envelope
    }

    /// The envelope's digest, if the key holds the right one.
    pub fn check(self, envelope: &Value) -> Result<Digest, Invalid> {
        let key = self.0;
        let digest = self.digest(envelope);
        match envelope.get(key) {
            Some(Value::String(written)) if *written == digest.to_string() => Ok(digest),
            Some(_) => Err(invalid!(
                "{key} does not match the content: it was changed after it was sealed"
            )),
            None => Err(invalid!("{key} is missing: it has not been sealed")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const OF_EMPTY_OBJECT: &str = "sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";

    #[test]
    fn a_seal_covers_everything_but_itself() {
        let seal = Seal("digest");
        assert_eq!(
            seal.applied(json!({"digest": "stale"})),
            json!({"digest": OF_EMPTY_OBJECT})
        );
        let mut sealed = seal.applied(json!({"inner": {"digest": 1}}));
        assert!(seal.check(&sealed).is_ok());
        sealed["inner"]["digest"] = json!(2);
        assert!(
            seal.check(&sealed)
                .unwrap_err()
                .to_string()
                .contains("changed after it was sealed")
        );
    }

    #[test]
    fn a_digest_has_one_spelling() {
        assert_eq!(OF_EMPTY_OBJECT.parse::<Digest>().unwrap().to_string(), OF_EMPTY_OBJECT);
        for text in [
            OF_EMPTY_OBJECT.replace('f', "F"),
            format!("{OF_EMPTY_OBJECT}\n"),
            "sha256:abc".into(),
        ] {
            assert!(text.parse::<Digest>().is_err(), "{text}");
        }
    }
}
