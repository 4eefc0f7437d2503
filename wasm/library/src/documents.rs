//! The library's exports that take documents. `npm/lib/signatures.d.ts` describes each.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::field::Text;
use agentkit_core::base::id::Id;
use agentkit_core::base::json;
use agentkit_core::base::time::Timestamp;
use agentkit_core::orchestrate::ledger::Batch;
use agentkit_core::orchestrate::loops;
use agentkit_core::orchestrate::worker::descriptor::Descriptor;
use agentkit_core::orchestrate::worker::preflight::{CapabilityRequirements, EffectiveCapabilities};
use agentkit_core::protocol::check::CheckResult;
use agentkit_core::protocol::contract::{self, Contract, ReviewPolicy};
use agentkit_core::protocol::review::ReviewFinding;
use agentkit_core::protocol::review_budget::{self, PastReview};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::convert::{JsResult, decode_argument, to_json};

#[wasm_bindgen(js_name = digestBytes)]
pub fn digest_bytes(bytes: &[u8]) -> String {
    Digest::of_bytes(bytes).to_string()
}

#[wasm_bindgen]
pub fn canonical(text: &[u8], left_out: Option<String>) -> JsResult<Vec<u8>> {
    Ok(json::canonical_of_text(text, left_out.as_deref())?)
}

#[wasm_bindgen(js_name = checkContract)]
pub fn check_contract(contract: &[u8]) -> JsResult<()> {
    Contract::parse(json::parse_object(contract)?)?;
    Ok(())
}

#[wasm_bindgen(js_name = normalizeContract)]
pub fn normalize_contract(draft: &[u8]) -> JsResult<String> {
    to_json(Contract::seal(json::parse_object(draft)?)?.json())
}

#[wasm_bindgen(js_name = projectContract)]
pub fn project_contract(parent: &[u8], item_ids: &[u8], contract_id: &[u8], random: &[u8]) -> JsResult<String> {
    let parent = Contract::parse(json::parse_object(parent)?)?;
    let item_ids: Vec<Text> = decode_argument("itemIds", item_ids)?;
    let item_ids: Vec<&str> = item_ids.iter().map(|id| &**id).collect();
    let contract_id = match decode_argument::<Option<String>>("contractId", contract_id)? {
        Some(given) => given,
        None => parent.projection_id(&Id::uuid(random.try_into().unwrap_or_default())),
    };
    let projection = parent.project(&item_ids, &contract_id)?;
    to_json(projection.json())
}

#[wasm_bindgen(js_name = contractDiff)]
pub fn contract_diff(left: &[u8], right: &[u8]) -> JsResult<String> {
    to_json(&contract::diff(&json::parse_object(left)?, &json::parse_object(right)?))
}

#[wasm_bindgen(js_name = validateReviewPolicy)]
pub fn validate_review_policy(policy: &[u8]) -> JsResult<String> {
    to_json(&decode_argument::<ReviewPolicy>("policy", policy)?)
}

#[wasm_bindgen(js_name = evaluateReviewBudget)]
pub fn evaluate_review_budget(policy: &[u8], history: &[u8], request: &[u8]) -> JsResult<String> {
    let history: Vec<PastReview> = decode_argument("history", history)?;
    let policy: ReviewPolicy = decode_argument("policy", policy)?;
    let request = decode_argument("request", request)?;
    to_json(&review_budget::evaluate(&policy, &history, &request)?)
}

#[wasm_bindgen(js_name = normalizeEffective)]
pub fn normalize_effective(effective: &[u8]) -> JsResult<String> {
    to_json(&EffectiveCapabilities::parse(&json::parse(effective)?)?)
}

#[wasm_bindgen(js_name = normalizeRequirements)]
pub fn normalize_requirements(requirements: &[u8]) -> JsResult<String> {
    to_json(&decode_argument::<CapabilityRequirements>(
        "requirements",
        requirements,
    )?)
}

#[wasm_bindgen(js_name = checkCapabilities)]
pub fn check_capabilities(effective: &[u8], requirements: &[u8], now: &[u8]) -> JsResult<String> {
    let requirements: CapabilityRequirements = decode_argument("requirements", requirements)?;
    let effective = json::parse(effective)?;
    let now = decode_argument("now", now)?;
    let decision = requirements.check(Some(&effective), now);
    to_json(&decision.map_err(|invalid| invalid.within("effective"))?)
}

#[wasm_bindgen(js_name = normalizeObserved)]
pub fn normalize_observed(observed: &[u8], host: &[u8]) -> JsResult<String> {
    to_json(&Descriptor::parse(
        &json::parse(observed)?,
        &decode_argument("host", host)?,
    )?)
}

#[wasm_bindgen(js_name = capabilityFingerprint)]
pub fn capability_fingerprint(observed: &[u8]) -> JsResult<String> {
    let Descriptor { host, .. } = decode_argument("observed", observed)?;
    to_json(&Descriptor::parse(&json::parse(observed)?, &host)?.fingerprint())
}

#[wasm_bindgen(js_name = parseTime)]
pub fn parse_time(time: &[u8], label: &str) -> JsResult<f64> {
    Ok(decode_argument::<Timestamp>(label, time)?.millis() as f64)
}

#[wasm_bindgen(js_name = evaluateBatchFuse)]
pub fn evaluate_batch_fuse(batch: &[u8]) -> JsResult<String> {
    to_json(&decode_argument::<Batch>("batch", batch)?.blown_fuse())
}

#[wasm_bindgen(js_name = failureSignature)]
pub fn failure_signature(l0_result: &[u8], review_result: &[u8]) -> JsResult<String> {
    #[derive(Default, Deserialize)]
    struct L0Result {
        checks: Vec<CheckResult>,
    }

    #[derive(Default, Deserialize)]
    struct ReviewFindings {
        findings: Vec<ReviewFinding>,
    }

    let L0Result { checks } = decode_argument::<Option<_>>("l0Result", l0_result)?.unwrap_or_default();
    let ReviewFindings { findings } = decode_argument::<Option<_>>("reviewResult", review_result)?.unwrap_or_default();
    to_json(&loops::failure_signature(&checks, &findings))
}
