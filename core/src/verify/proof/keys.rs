//! The OpenSSH Ed25519 key that signs a proof, and what would give it away.

use ed25519_dalek::{Signer as _, SigningKey};
use ssh_key::{HashAlg, PrivateKey, PublicKey};

use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::{invalid, require};

/// A private key that signs proofs.
pub struct Key {
    secret: SigningKey,
    fingerprint: String,
}

/// The file that a [`Key`] was read from.
pub struct KeyFile {
    /// Its name, as the user wrote it.
    pub name: String,
    pub path: AbsPath,
}

impl Key {
    /// Reads an OpenSSH private key. A refusal never quotes the file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let text = String::from_utf8_lossy(bytes);
        let lines: Vec<&str> = trimmed_lines(&text).collect();
        let text = lines.join("\n");
        require!(
            PublicKey::from_openssh(&text).is_err(),
            "it is a public key",
            hint = "name the private one, without `.pub`"
        );

        let key = PrivateKey::from_openssh(text).map_err(|_| unusable("it is no OpenSSH Ed25519 private key"))?;
        if key.is_encrypted() {
            return Err(unusable("it has a passphrase, which agentkit cannot ask for"));
        }
        let Some(pair) = key.key_data().ed25519() else {
            return Err(unusable("it is no Ed25519 key"));
        };
        let secret = SigningKey::from_bytes(&pair.private.to_bytes());
        if secret.verifying_key().to_bytes() != pair.public.0 {
            return Err(unusable("its two halves do not match"));
        }

        let fingerprint = key.fingerprint(HashAlg::Sha256).to_string();
        Ok(Self { secret, fingerprint })
    }

    /// The key's fingerprint, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Whether a variable with this value would give the key away: it is the key, or names the key's `file`.
    pub fn is_given_away_by(&self, value: &str, file: Option<&KeyFile>) -> bool {
        self.is_spelled_by(value) || file.is_some_and(|file| file.is_named_by(value))
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.secret.sign(message).to_bytes()
    }

    fn is_spelled_by(&self, text: &str) -> bool {
        if !text.contains("PRIVATE KEY") {
            return false;
        }
        Self::parse(text.as_bytes()).is_ok_and(|key| key.fingerprint == self.fingerprint)
    }
}

impl KeyFile {
    fn is_named_by(&self, value: &str) -> bool {
        // A bare word, such as `ci`, is the value of other variables by chance.
        let looks_like_a_path = self.name.contains(['/', '.']);
        value.contains(&*self.path) || (looks_like_a_path && value == self.name)
    }
}

fn unusable(reason: &str) -> Invalid {
    invalid!(
        "{reason}",
        hint = "make a key with `ssh-keygen -t ed25519 -N '' -f FILE`"
    )
}

/// The lines of a text that are not blank, without a byte order mark or the white space around each.
pub(super) fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.map(str::trim).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use ssh_key::LineEnding;
    use ssh_key::private::{Ed25519Keypair, Ed25519PrivateKey, KeypairData};
    use ssh_key::public::Ed25519PublicKey;

    use super::*;

    /// The text of the key file whose seed repeats that byte.
    fn key_text(seed: u8) -> String {
        let pair = Ed25519Keypair {
            public: Ed25519PublicKey(SigningKey::from_bytes(&[seed; 32]).verifying_key().to_bytes()),
            private: Ed25519PrivateKey::from_bytes(&[seed; 32]),
        };
        let key = PrivateKey::new(KeypairData::Ed25519(pair), "").unwrap();
        key.to_openssh(LineEnding::LF).unwrap().to_string()
    }

    #[test]
    fn a_key_is_given_away_by_its_text_or_its_path() {
        let key = Key::parse(key_text(1).as_bytes()).unwrap();
        for (name, value, expected) in [
            ("keys/ci", key_text(1), true),
            ("keys/ci", key_text(1).replace('\n', "\r\n  "), true),
            ("keys/ci", key_text(2), false),
            ("keys/ci", "ssh -i /me/keys/ci".into(), true),
            ("keys/ci", "keys/ci".into(), true),
            ("keys/ci", "/me/keys".into(), false),
            ("ci", "ci".into(), false),
        ] {
            let file = KeyFile {
                name: name.into(),
                path: "/me/keys/ci".parse().unwrap(),
            };
            assert_eq!(key.is_given_away_by(&value, Some(&file)), expected, "{name}: {value}");
        }
        assert!(key.is_given_away_by(&key_text(1), None));
    }
}
