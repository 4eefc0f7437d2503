//! Reflections and proposals, of which a ledger fills in all that it knows itself.

use super::LedgerDraft;
use super::change::LedgerChange;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::invalid;
use crate::protocol::reflection::{EvidenceRef, ReflectionAuthor, ReflectionScope, UnknownKeys};

impl LedgerDraft<'_> {
    /// Records an observation, with the ledger's last event as its evidence.
    pub fn reflect(&mut self, input: Value) -> Result<(), Invalid> {
        let defaults =
            json!({"trigger": "unexpected_outcome", "impact": "medium", "recommended_disposition": "continue"});
        let last_event = EvidenceRef::to_event(&self.files, self.ledger.revision)?;
        let input = json::with(
            over(defaults, input),
            json!({"confidence": "high", "evidence_refs": [last_event]}),
        );
        let scope = ReflectionScope::contract(self.ledger.contract_digest);
        let reflection = self.author().reflect(&input, scope, &(self.new_id)(), self.now)?;
        let listed = reflection.to_ref();
        self.files.add(&listed.path, &reflection);
        self.make(LedgerChange::ReflectionRecorded(listed))
    }

    pub fn propose(&mut self, reflection_id: &str, input: Value) -> Result<(), Invalid> {
        let listed = self
            .ledger
            .reflection_refs
            .iter()
            .find(|listed| listed.reflection_id == reflection_id);
        let listed = listed.ok_or_else(|| invalid!("reflection_refs has no reflection_id `{reflection_id}`"))?;
        let source = listed.load(&self.files)?;

        let mut input = over(
            json!({"problem_type": "skill_gap", "validation_plan": {}, "lifecycle": "proposed"}),
            input,
        );
        if let Some(plan) = input.get_mut("validation_plan").filter(|plan| plan.is_object()) {
            let list = |key| {
                plan.get(key)
                    .filter(|list| !list.is_null())
                    .cloned()
                    .unwrap_or_else(|| json!([]))
            };
            let (cases, suites) = (list("replay_cases"), list("regression_suites"));
            *plan = json!({"replay_cases": cases, "regression_suites": suites, "independent_review": "required"});
        }
        let proposal = self.author().propose(&input, source, &(self.new_id)())?;
        let listed = proposal.to_ref();
        self.files.add(&listed.path, &proposal);
        self.make(LedgerChange::ImprovementProposed(listed))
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
fn over(defaults: Value, mut input: Value) -> Value {
    if let Some(input) = input.as_object_mut() {
        input.retain(|key, value| !value.is_null() || defaults.get(key).is_none());
    }
    json::with(defaults, input)
}
