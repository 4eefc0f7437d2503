//! OpenSSH Ed25519 keys: the one that signs, and the `allowed_signers` file of those that are trusted.

use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use ssh_key::{HashAlg, PrivateKey, PublicKey};

use super::envelope::Envelope;
use super::{ProofFinding, ProofProblem};
use crate::base::error::Invalid;
use crate::{invalid, require};

const NAMESPACE: &str = "agentkit";

/// Each costs a verification for each trusted key.
const MAX_SIGNATURES: usize = 100;

pub struct Key {
    secret: SigningKey,
    fingerprint: String,
}

impl Key {
    /// The message never quotes the file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let refusal = |what: &str| invalid!("{what}; make a key with `ssh-keygen -t ed25519 -N '' -f FILE`");
        let text = String::from_utf8_lossy(bytes);
        let text = lines(&text)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        require!(
            PublicKey::from_openssh(&text).is_err(),
            "it is a public key; name the private one, without `.pub`"
        );
        let key = PrivateKey::from_openssh(text).map_err(|_| refusal("it is no OpenSSH Ed25519 private key"))?;
        require!(
            !key.is_encrypted(),
            "{}",
            refusal("it has a passphrase, which agentkit cannot ask for")
        );
        let pair = key
            .key_data()
            .ed25519()
            .ok_or_else(|| refusal("it is no Ed25519 key"))?;
        let secret = SigningKey::from_bytes(&pair.private.to_bytes());
        require!(
            secret.verifying_key().to_bytes() == pair.public.0,
            "{}",
            refusal("its two halves do not match")
        );
        Ok(Self {
            secret,
            fingerprint: key.fingerprint(HashAlg::Sha256).to_string(),
        })
    }

    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Whether a text, such as a variable's value, is this key's file.
    pub fn is_in(&self, text: &str) -> bool {
        text.contains("PRIVATE KEY")
            && Self::parse(text.as_bytes()).is_ok_and(|key| key.fingerprint == self.fingerprint)
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.secret.sign(message).to_bytes()
    }
}

/// The keys that an `allowed_signers` file trusts for agentkit.
pub struct Signers(Vec<Signer>);

struct Signer {
    principal: String,
    key: PublicKey,
}

impl Signers {
    /// Like OpenSSH, it passes over lines that it cannot read. A file that has only such lines is a mistake.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let text = String::from_utf8_lossy(bytes);
        let entries: Vec<_> = lines(&text)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(entry)
            .collect();
        require!(
            entries.is_empty() || entries.iter().any(Option::is_some),
            "it is no allowed_signers file, in UTF-8, with lines such as `ci@example.com ssh-ed25519 AAAA…`"
        );
        Ok(Self(
            entries
                .into_iter()
                .flatten()
                .filter(|(options, _)| permit(options))
                .map(|(_, it)| it)
                .collect(),
        ))
    }

    /// The principal of a listed key that verifies one of the signatures.
    pub(super) fn vouching_for(&self, envelope: &Envelope) -> Result<&str, ProofFinding> {
        let (signatures, message) = (&envelope.signatures, envelope.signed_bytes());
        let candidates: Vec<_> = signatures
            .iter()
            .take(MAX_SIGNATURES)
            .filter_map(|it| it.bytes())
            .collect();
        if let Some(signer) = self
            .0
            .iter()
            .find(|signer| candidates.iter().any(|sig| signer.verifies(&message, sig)))
        {
            return Ok(&signer.principal);
        }
        let named: Vec<_> = signatures
            .iter()
            .filter_map(|signature| signature.keyid.clone())
            .collect();
        Err(
            match self
                .0
                .iter()
                .find(|signer| named.contains(&signer.key.fingerprint(HashAlg::Sha256).to_string()))
            {
                _ if signatures.is_empty() => ProofProblem::Unsigned.because("nobody has signed it"),
                _ if self.0.is_empty() => {
                    ProofProblem::UntrustedSigner.because("the signers file trusts no key for agentkit")
                }
                Some(signer) => {
                    ProofProblem::BadSignature.because(format_args!("it is not what {} signed", signer.principal))
                }
                None => ProofProblem::UntrustedSigner.because("none of the listed keys has signed it"),
            },
        )
    }
}

impl Signer {
    fn verifies(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        let key = self
            .key
            .key_data()
            .ed25519()
            .and_then(|key| VerifyingKey::from_bytes(&key.0).ok());
        key.is_some_and(|key| key.verify_strict(message, &signature.into()).is_ok())
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim)
}

/// `PRINCIPALS [OPTIONS] TYPE KEY [COMMENT]`, as its options and its signer.
fn entry(line: &str) -> Option<(&str, Signer)> {
    let mut is_quoted = false;
    let fields = line.split(|character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    });
    let fields: Vec<_> = fields.filter(|field| !field.is_empty()).collect();
    let key_at = |index: usize| PublicKey::from_openssh(&fields.get(index..index + 2)?.join(" ")).ok();
    let (options, key) = key_at(1)
        .map(|key| ("", key))
        .or_else(|| Some((*fields.get(1)?, key_at(2)?)))?;
    Some((
        options,
        Signer {
            principal: fields.first()?.trim_matches('"').to_owned(),
            key,
        },
    ))
}

/// An option that agentkit does not enforce, such as `valid-before`, must not be taken as met.
fn permit(options: &str) -> bool {
    let Some((name, list)) = options.split_once('=') else {
        return options.is_empty();
    };
    let list = list
        .strip_prefix('"')
        .and_then(|list| list.strip_suffix('"'))
        .filter(|it| !it.contains(['"', '!']));
    name.eq_ignore_ascii_case("namespaces") && list.is_some_and(|list| list.split(',').any(|it| it == NAMESPACE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_namespace_list_with_agentkit_is_a_permitted_option() {
        for options in ["", r#"namespaces="agentkit""#, r#"Namespaces="git,agentkit""#] {
            assert!(permit(options), "{options}");
        }
        let expiring = r#"namespaces="agentkit,git",valid-before="20200101""#;
        for options in [
            "cert-authority",
            r#"namespaces="git""#,
            r#"namespaces="agentkit,!agent*""#,
            expiring,
        ] {
            assert!(!permit(options), "{options}");
        }
    }
}
