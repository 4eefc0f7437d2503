//! An in-toto Statement in a DSSE envelope: the one member of a proof that is signed.

use std::collections::BTreeMap;

use base64ct::{Base64, Base64Unpadded, Encoding};
use serde::{Deserialize, Serialize};

use super::versions::too_new;
use super::{ATTESTATION, Key, ProofFinding, ProofProblem};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::protocol::artifact::ObjectId;
use crate::{invalid, require};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:agentkit:proof:v1";
/// What comes before the version in a proof's predicate type.
const PREDICATE_FAMILY: &str = "urn:agentkit:proof:v";

/// A DSSE envelope: a payload in Base64, and the signatures of it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    pub signatures: Vec<Signature>,
}

/// One signature of an envelope.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// The fingerprint of the key. It is only a hint, since nothing signs it.
    #[serde(default)]
    pub keyid: Option<String>,
    sig: String,
}

/// What a proof's signer vouches for: a commit, and the digest of every other member.
#[derive(Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Proof Statement v1")
)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    #[serde(rename = "_type")]
    #[cfg_attr(feature = "schema", schemars(extend("const" = STATEMENT_TYPE)))]
    statement_type: String,
    subject: Vec<Subject>,
    #[cfg_attr(feature = "schema", schemars(extend("const" = PREDICATE_TYPE)))]
    predicate_type: String,
    predicate: Predicate,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Subject {
    #[serde(default)]
    name: String,
    digest: CommitDigest,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct CommitDigest {
    git_commit: ObjectId,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Predicate {
    members: BTreeMap<String, Digest>,
}

impl Statement {
    pub(super) fn new(commit: ObjectId, members: BTreeMap<String, Digest>) -> Self {
        Self {
            statement_type: STATEMENT_TYPE.into(),
            subject: vec![Subject {
                name: "commit".into(),
                digest: CommitDigest { git_commit: commit },
            }],
            predicate_type: PREDICATE_TYPE.into(),
            predicate: Predicate { members },
        }
    }

    /// The commit that it is about, if it has exactly one subject.
    pub fn commit(&self) -> Option<&ObjectId> {
        if let [subject] = self.subject.as_slice() {
            Some(&subject.digest.git_commit)
        } else {
            None
        }
    }

    /// The digest of each member, by its name.
    pub fn members(&self) -> &BTreeMap<String, Digest> {
        &self.predicate.members
    }
}

impl Envelope {
    /// An envelope that holds the statement, and that nobody has signed.
    pub fn around(statement: &Statement) -> Self {
        let payload = Base64::encode_string(&json::canonical(&json::to_value(statement)));
        Self {
            payload_type: PAYLOAD_TYPE.into(),
            payload,
            signatures: Vec::new(),
        }
    }

    /// The statement inside, if it is that of a proof which this release can read.
    pub fn statement(&self) -> Result<Statement, ProofFinding> {
        let not_a_proof = |problem: Invalid| ProofProblem::NotAProof.because(problem.within(ATTESTATION));
        let payload = self.payload().map_err(not_a_proof)?;
        let predicate_type = payload.get("predicateType").and_then(Value::as_str).unwrap_or_default();
        if let Some(Ok(version @ 2..)) = predicate_type.strip_prefix(PREDICATE_FAMILY).map(str::parse::<u32>) {
            return Err(ProofProblem::NeedsUpgrade.because(too_new(format_args!("the proof format {version}"))));
        }
        for (key, ours) in [("_type", STATEMENT_TYPE), ("predicateType", PREDICATE_TYPE)] {
            if payload.get(key).is_none_or(|found| found != ours) {
                return Err(not_a_proof(invalid!("its {key} is not {ours}")));
            }
        }
        json::decode(&payload).map_err(not_a_proof)
    }

    fn payload(&self) -> Result<Value, Invalid> {
        require!(
            self.payload_type == PAYLOAD_TYPE,
            "its payloadType is not {PAYLOAD_TYPE}"
        );
        json::parse(&decode_base64(&self.payload).ok_or_else(|| invalid!("its payload is not Base64"))?)
    }

    /// Adds a signature. Ed25519 is deterministic, so signing twice with one key adds nothing.
    pub fn sign(&mut self, key: &Key) {
        let sig = Base64::encode_string(&key.sign(&self.signed_bytes()));
        let signature = Signature {
            keyid: Some(key.fingerprint().to_owned()),
            sig,
        };
        if !self.signatures.contains(&signature) {
            self.signatures.push(signature);
        }
    }

    /// The bytes that are signed, in DSSE's pre-authentication encoding.
    pub fn signed_bytes(&self) -> Vec<u8> {
        let kind = &self.payload_type;
        let payload = decode_base64(&self.payload).unwrap_or_default();
        let mut bytes = format!("DSSEv1 {} {kind} {} ", kind.len(), payload.len()).into_bytes();
        bytes.extend(payload);
        bytes
    }
}

impl Signature {
    /// The Ed25519 signature, if it has the form of one.
    pub fn bytes(&self) -> Option<[u8; 64]> {
        decode_base64(&self.sig)?.try_into().ok()
    }
}

/// Decodes either of Base64's alphabets, since DSSE allows both.
fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let standard = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
    Base64Unpadded::decode_vec(&standard).ok()
}
