//! The keys that are trusted to sign proofs, from an OpenSSH `allowed_signers` file.

use ed25519_dalek::VerifyingKey;
use ssh_key::{HashAlg, PublicKey};

use super::envelope::Envelope;
use super::keys::trimmed_lines;
use super::verdict::{ProofFinding, ProofProblem};
use crate::base::error::Invalid;
use crate::require;

const NAMESPACE: &str = "agentkit";

/// How many of a proof's signatures are tried. Each costs a verification for each trusted key.
const MAX_SIGNATURES: usize = 100;

/// The keys that an `allowed_signers` file trusts for agentkit.
pub struct Signers(Vec<Signer>);

struct Signer {
    principal: String,
    key: PublicKey,
}

/// One line of the file: `PRINCIPALS [OPTIONS] TYPE KEY [COMMENT]`.
struct SignerLine<'a> {
    signer: Signer,
    options: &'a str,
}

impl Signers {
    /// Reads the file. Like OpenSSH, it passes over lines that it cannot read, but it refuses a file with only those.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let text = String::from_utf8_lossy(bytes);
        let lines: Vec<&str> = trimmed_lines(&text).filter(|line| !line.starts_with('#')).collect();
        let readable: Vec<_> = lines.iter().filter_map(|line| SignerLine::parse(line)).collect();
        require!(
            lines.is_empty() || !readable.is_empty(),
            "it is no allowed_signers file, in UTF-8, with lines such as `ci@example.com ssh-ed25519 AAAA…`"
        );

        let trusted = readable.into_iter().filter(|line| permit(line.options));
        Ok(Self(trusted.map(|line| line.signer).collect()))
    }

    /// The principal of a listed key that verifies one of the signatures.
    pub(super) fn vouching_for(&self, envelope: &Envelope) -> Result<&str, ProofFinding> {
        let message = envelope.signed_bytes();
        let tried = envelope.signatures.iter().take(MAX_SIGNATURES);
        let signatures: Vec<[u8; 64]> = tried.filter_map(|signature| signature.bytes()).collect();

        for signer in &self.0 {
            if signatures.iter().any(|signature| signer.verifies(&message, signature)) {
                return Ok(&signer.principal);
            }
        }
        Err(self.why_none_vouches(envelope))
    }

    fn why_none_vouches(&self, envelope: &Envelope) -> ProofFinding {
        if envelope.signatures.is_empty() {
            return ProofProblem::Unsigned.because("nobody has signed it");
        }
        if self.0.is_empty() {
            return ProofProblem::UntrustedSigner.because("the signers file trusts no key for agentkit");
        }
        match self.0.iter().find(|signer| signer.is_named_in(envelope)) {
            Some(signer) => {
                ProofProblem::BadSignature.because(format_args!("it is not what {} signed", signer.principal))
            }
            None => ProofProblem::UntrustedSigner.because("none of the listed keys has signed it"),
        }
    }
}

impl Signer {
    fn verifies(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        let Some(key) = self.key.key_data().ed25519() else {
            return false;
        };
        VerifyingKey::from_bytes(&key.0).is_ok_and(|key| key.verify_strict(message, &signature.into()).is_ok())
    }

    /// Whether one of the signatures says that it is from this key.
    fn is_named_in(&self, envelope: &Envelope) -> bool {
        let fingerprint = Some(self.key.fingerprint(HashAlg::Sha256).to_string());
        envelope
            .signatures
            .iter()
            .any(|signature| signature.keyid == fingerprint)
    }
}

impl<'a> SignerLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let fields = split_fields(line);
        let key_at = |index: usize| {
            let type_and_key = fields.get(index..index + 2)?.join(" ");
            PublicKey::from_openssh(&type_and_key).ok()
        };
        let (options, key) = match key_at(1) {
            Some(key) => ("", key),
            None => (*fields.get(1)?, key_at(2)?),
        };

        let principal = fields.first()?.trim_matches('"').to_owned();
        let signer = Signer { principal, key };
        Some(Self { signer, options })
    }
}

/// Splits a line at the white space outside double quotes.
fn split_fields(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let is_separator = |character: char| {
        if character == '"' {
            is_quoted = !is_quoted;
        }
        character.is_whitespace() && !is_quoted
    };
    line.split(is_separator).filter(|field| !field.is_empty()).collect()
}

/// Whether a line's options let its key sign proofs.
///
/// An option that agentkit does not enforce, such as `valid-before`, must not be taken as met.
fn permit(options: &str) -> bool {
    let Some((name, quoted)) = options.split_once('=') else {
        return options.is_empty();
    };
    let Some(list) = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return false;
    };
    // A further quote belongs to another option, and `!` excludes a namespace.
    if !name.eq_ignore_ascii_case("namespaces") || list.contains(['"', '!']) {
        return false;
    }
    list.split(',').any(|namespace| namespace == NAMESPACE)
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
