//! A ledger's reflections and proposals. The ledger fills in all that it knows itself.

use super::LedgerDraft;
use super::change::LedgerChange;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::invalid;
use crate::protocol::reflection::{EvidenceRef, ReflectionAuthor, ReflectionScope, UnknownKeys};

impl LedgerDraft<'_> {
    /// Records an observation, with the ledger's last event as its evidence.
    pub fn reflect(&mut self, input: Value) -> Result<(), Invalid> {
        let last_event = EvidenceRef::to_event(&self.files, self.ledger.revision)?;
        let defaults =
            json!({"trigger": "unexpected_outcome", "impact": "medium", "recommended_disposition": "continue"});
        let fixed = json!({"confidence": "high", "evidence_refs": [last_event]});
        let input = json::with(with_defaults(input, defaults), fixed);

        let scope = ReflectionScope::contract(self.ledger.contract_digest);
        let reflection = self.author().reflect(&input, scope, &self.new_id(), self.now)?;
        let listed = reflection.to_ref();
        self.files.add(&listed.path, &reflection);
        self.apply(LedgerChange::ReflectionRecorded(listed))
    }

    /// Records a proposal that rests on one of the ledger's reflections.
    pub fn propose(&mut self, reflection_id: &str, input: Value) -> Result<(), Invalid> {
        let mut reflections = self.ledger.reflection_refs.iter();
        let Some(source) = reflections.find(|listed| listed.reflection_id == reflection_id) else {
            return Err(invalid!("reflection_refs has no reflection_id `{reflection_id}`"));
        };
        let source = source.load(&self.files)?;

        let defaults = json!({"problem_type": "skill_gap", "validation_plan": {}, "lifecycle": "proposed"});
        let mut input = with_defaults(input, defaults);
        if let Some(plan) = input.get_mut("validation_plan")
            && plan.is_object()
        {
            *plan = json!({
                "replay_cases": list_or_empty(plan, "replay_cases"),
                "regression_suites": list_or_empty(plan, "regression_suites"),
                "independent_review": "required",
            });
        }

        let proposal = self.author().propose(&input, source, &self.new_id())?;
        let listed = proposal.to_ref();
        self.files.add(&listed.path, &proposal);
        self.apply(LedgerChange::ImprovementProposed(listed))
    }

    fn author(&self) -> ReflectionAuthor<'_> {
        ReflectionAuthor {
            folder: &self.files,
            skill: &self.ledger.skill_provenance,
            unknown_keys: UnknownKeys::Refused,
        }
    }
}

/// `input`, with the `defaults` for the keys that it lacks or has as `null`.
fn with_defaults(mut input: Value, defaults: Value) -> Value {
    if let Some(input) = input.as_object_mut() {
        input.retain(|key, value| !value.is_null() || defaults.get(key).is_none());
    }
    json::with(defaults, input)
}

/// The value at `key`, or an empty list if that is absent or `null`.
fn list_or_empty(object: &Value, key: &str) -> Value {
    match object.get(key) {
        None | Some(Value::Null) => json!([]),
        Some(list) => list.clone(),
    }
}
