//! The library's exports that take a trace or a proof, as bytes.

use agentkit_core::audit::Auditor;
use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::present;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::require;
use agentkit_core::trace::{MAX_FILE, Project, ProjectFiles, Reader, SubAgents, Trace};
use agentkit_core::verify::proof::{self, Expectations, ProofProblem, Signers};
use js_sys::Uint8Array;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::convert::{JsResult, decode_argument, to_json};

/// How much of a trace is copied in at a time, so that memory follows the findings and not the file.
const CHUNK_BYTES: u32 = 256 * 1024;

/// The options of `auditTrace`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct AuditOptions {
    #[serde(default, deserialize_with = "present")]
    project_root: Option<AbsPath>,
}

/// The options of `verifyProof`. An unknown key is refused, so that a misspelt one cannot leave a proof unchecked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ProofOptions {
    #[serde(default)]
    allow_unsigned: bool,
    #[serde(default, deserialize_with = "present")]
    commit: Option<ObjectId>,
    #[serde(default, deserialize_with = "present")]
    contract_digest: Option<Digest>,
}

/// The verdict on a proof.
#[wasm_bindgen(js_name = verifyProof)]
pub fn verify_proof(bytes: &Uint8Array, signers: Option<Vec<u8>>, options: &[u8]) -> JsResult<String> {
    let ProofOptions {
        allow_unsigned,
        commit,
        contract_digest,
    } = decode_argument("options", options)?;
    require!(
        signers.is_some() != allow_unsigned,
        "say whom to trust: give either signers or allowUnsigned"
    );
    let signers = match signers {
        Some(file) => Some(Signers::parse(&file).map_err(|invalid| invalid.within("signers"))?),
        None => None,
    };

    let expected = Expectations {
        signers: signers.as_ref(),
        commit: commit.as_ref(),
        contract_digest,
    };
    let verified = match proof::MAX_SIZE.admit("it", bytes.length().into()) {
        Ok(()) => proof::verify(&bytes.to_vec(), &expected),
        Err(oversized) => ProofProblem::NotAProof.because(oversized).into(),
    };
    to_json(&verified.verdict)
}

/// The audit of a trace.
#[wasm_bindgen(js_name = auditTrace)]
pub fn audit_trace(
    trace: &Uint8Array,
    #[wasm_bindgen(unchecked_param_type = "object")] readers: &FileReaders,
    options: &[u8],
) -> JsResult<String> {
    let AuditOptions { project_root } = decode_argument("options", options)?;
    let root = project_root.map(|written| AbsPath::root().join(&written));
    let mut auditor = Auditor::new(Project::new(readers, root.as_ref()));
    let mut reader = Reader::new(&mut auditor, readers);
    for chunk in chunks(trace) {
        reader.push(&chunk)?;
    }
    let trace = reader.finish()?;
    to_json(&auditor.finish(&trace, &(), &Redactor::default()))
}

fn chunks(bytes: &Uint8Array) -> impl Iterator<Item = Vec<u8>> {
    let starts = (0..bytes.length()).step_by(CHUNK_BYTES as usize);
    starts.map(|start| bytes.subarray(start, start.saturating_add(CHUNK_BYTES)).to_vec())
}

#[wasm_bindgen]
extern "C" {
    /// The caller's functions that read the project's files and the subagents' transcripts.
    pub type FileReaders;

    #[wasm_bindgen(method)]
    fn file(this: &FileReaders, path: &str) -> Option<Uint8Array>;
    #[wasm_bindgen(method)]
    fn subagent(this: &FileReaders, id: &str) -> Option<Uint8Array>;
}

impl ProjectFiles for FileReaders {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        let bytes = self.file(path)?;
        if bytes.length() as usize > MAX_FILE.bytes {
            return None;
        }
        Some(bytes.to_vec())
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.file(path).is_some()
    }
}

impl SubAgents for FileReaders {
    fn transcript(&self, _: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let Some(bytes) = self.subagent(agent) else {
            return false;
        };
        for chunk in chunks(&bytes) {
            feed(&chunk);
        }
        true
    }
}
