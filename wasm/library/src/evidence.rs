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

use crate::crossing::{Answer, answer, argument};

/// A trace is copied in by parts, so that memory follows the findings and not the file.
const CHUNK_BYTES: u32 = 256 * 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct AuditOptions {
    #[serde(default, deserialize_with = "present")]
    project_root: Option<AbsPath>,
}

/// A misspelt key must not leave a proof unchecked.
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

#[wasm_bindgen(js_name = verifyProof)]
pub fn verify_proof(bytes: &Uint8Array, signers: Option<Vec<u8>>, options: &[u8]) -> Answer {
    let ProofOptions {
        allow_unsigned,
        commit,
        contract_digest,
    } = argument("options", options)?;
    require!(
        signers.is_some() != allow_unsigned,
        "say whom to trust: give either signers or allowUnsigned"
    );
    let signers = signers
        .as_deref()
        .map(Signers::parse)
        .transpose()
        .map_err(|why| why.within("signers"))?;
    let expected = Expectations {
        signers: signers.as_ref(),
        commit: commit.as_ref(),
        contract_digest,
    };
    let verified = match proof::MAX_SIZE.admit("it", bytes.length().into()) {
        Ok(()) => proof::verify(&bytes.to_vec(), &expected),
        Err(oversized) => ProofProblem::NotAProof.because(oversized).into(),
    };
    answer(&verified.verdict)
}

#[wasm_bindgen(js_name = auditTrace)]
pub fn audit_trace(
    trace: &Uint8Array,
    #[wasm_bindgen(unchecked_param_type = "object")] around: &Surroundings,
    options: &[u8],
) -> Answer {
    let AuditOptions { project_root } = argument("options", options)?;
    let root = project_root.map(|written| AbsPath::root().join(&written));
    let mut auditor = Auditor::new(Project::new(around, root.as_ref()));
    let mut reader = Reader::new(&mut auditor, around);
    chunks(trace).try_for_each(|chunk| reader.push(&chunk))?;
    let trace = reader.finish()?;
    answer(&auditor.finish(&trace, &(), &Redactor::default()))
}

fn chunks(bytes: &Uint8Array) -> impl Iterator<Item = Vec<u8>> {
    let starts = (0..bytes.length()).step_by(CHUNK_BYTES as usize);
    starts.map(|start| bytes.subarray(start, start.saturating_add(CHUNK_BYTES)).to_vec())
}

#[wasm_bindgen]
extern "C" {
    /// What the caller has besides the trace.
    pub type Surroundings;

    #[wasm_bindgen(method)]
    fn file(this: &Surroundings, path: &str) -> Option<Uint8Array>;
    #[wasm_bindgen(method)]
    fn subagent(this: &Surroundings, id: &str) -> Option<Uint8Array>;
}

impl ProjectFiles for Surroundings {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        self.file(path)
            .filter(|bytes| bytes.length() as usize <= MAX_FILE.bytes)
            .map(|bytes| bytes.to_vec())
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.file(path).is_some()
    }
}

impl SubAgents for Surroundings {
    fn transcript(&self, _: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        self.subagent(agent)
            .inspect(|bytes| chunks(bytes).for_each(|chunk| feed(&chunk)))
            .is_some()
    }
}
