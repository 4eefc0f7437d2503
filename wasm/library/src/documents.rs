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

use crate::crossing::{Answer, answer, argument};

#[wasm_bindgen(js_name = digestBytes)]
pub fn digest_bytes(bytes: &[u8]) -> String {
    Digest::of_bytes(bytes).to_string()
}

#[wasm_bindgen]
pub fn canonical(text: &[u8], left_out: Option<String>) -> Answer<Vec<u8>> {
    Ok(json::canonical_of_text(text, left_out.as_deref())?)
}

#[wasm_bindgen(js_name = checkContract)]
pub fn check_contract(contract: &[u8]) -> Answer<()> {
    Ok(Contract::parse(json::parse_object(contract)?).map(drop)?)
}

#[wasm_bindgen(js_name = normalizeContract)]
pub fn normalize_contract(draft: &[u8]) -> Answer {
    answer(Contract::seal(json::parse_object(draft)?)?.json())
}

#[wasm_bindgen(js_name = projectContract)]
pub fn project_contract(parent: &[u8], item_ids: &[u8], contract_id: &[u8], random: &[u8]) -> Answer {
    let parent = Contract::parse(json::parse_object(parent)?)?;
    let item_ids: Vec<Text> = argument("itemIds", item_ids)?;
    let fresh_id = || parent.projection_id(&Id::uuid(random.try_into().unwrap_or_default()));
    let contract_id = argument::<Option<String>>("contractId", contract_id)?.unwrap_or_else(fresh_id);
    answer(
        parent
            .project(&item_ids.iter().map(|id| &**id).collect::<Vec<_>>(), &contract_id)?
            .json(),
    )
}

#[wasm_bindgen(js_name = contractDiff)]
pub fn contract_diff(left: &[u8], right: &[u8]) -> Answer {
    answer(&contract::diff(&json::parse_object(left)?, &json::parse_object(right)?))
}

#[wasm_bindgen(js_name = validateReviewPolicy)]
pub fn validate_review_policy(policy: &[u8]) -> Answer {
    answer(&argument::<ReviewPolicy>("policy", policy)?)
}

#[wasm_bindgen(js_name = evaluateReviewBudget)]
pub fn evaluate_review_budget(policy: &[u8], history: &[u8], request: &[u8]) -> Answer {
    let history: Vec<PastReview> = argument("history", history)?;
    answer(&review_budget::evaluate(
        &argument("policy", policy)?,
        &history,
        &argument("request", request)?,
    )?)
}

#[wasm_bindgen(js_name = normalizeEffective)]
pub fn normalize_effective(effective: &[u8]) -> Answer {
    answer(&EffectiveCapabilities::parse(&json::parse(effective)?)?)
}

#[wasm_bindgen(js_name = normalizeRequirements)]
pub fn normalize_requirements(requirements: &[u8]) -> Answer {
    answer(&argument::<CapabilityRequirements>("requirements", requirements)?)
}

#[wasm_bindgen(js_name = checkCapabilities)]
pub fn check_capabilities(effective: &[u8], requirements: &[u8], now: &[u8]) -> Answer {
    let requirements: CapabilityRequirements = argument("requirements", requirements)?;
    let decision = requirements.check(Some(&json::parse(effective)?), argument("now", now)?);
    answer(&decision.map_err(|why| why.within("effective"))?)
}

#[wasm_bindgen(js_name = normalizeObserved)]
pub fn normalize_observed(observed: &[u8], host: &[u8]) -> Answer {
    answer(&Descriptor::parse(&json::parse(observed)?, &argument("host", host)?)?)
}

#[wasm_bindgen(js_name = capabilityFingerprint)]
pub fn capability_fingerprint(observed: &[u8]) -> Answer {
    let Descriptor { host, .. } = argument("observed", observed)?;
    answer(&Descriptor::parse(&json::parse(observed)?, &host)?.fingerprint())
}

#[wasm_bindgen(js_name = parseTime)]
pub fn parse_time(time: &[u8], label: &str) -> Answer<f64> {
    Ok(argument::<Timestamp>(label, time)?.millis() as f64)
}

#[wasm_bindgen(js_name = evaluateBatchFuse)]
pub fn evaluate_batch_fuse(batch: &[u8]) -> Answer {
    answer(&argument::<Batch>("batch", batch)?.blown_fuse())
}

#[wasm_bindgen(js_name = failureSignature)]
pub fn failure_signature(l0_result: &[u8], review_result: &[u8]) -> Answer {
    #[derive(Default, Deserialize)]
    struct Checked {
        checks: Vec<CheckResult>,
    }

    #[derive(Default, Deserialize)]
    struct Reviewed {
        findings: Vec<ReviewFinding>,
    }

    let Checked { checks } = argument::<Option<_>>("l0Result", l0_result)?.unwrap_or_default();
    let Reviewed { findings } = argument::<Option<_>>("reviewResult", review_result)?.unwrap_or_default();
    answer(&loops::failure_signature(&checks, &findings))
}
