//! The contracts that agentkit writes itself: from flags, from a plan, or as a scaffold.

use super::{Isolation, Permissions, ProviderMode, SEAL};
use crate::base::field::Text;
use crate::base::id::Id;
use crate::base::json::{self, Value, json};
use crate::base::state_protocol::StateProtocol;
use crate::protocol::skill::Skill;

/// The parts from which agentkit writes a contract.
pub struct ContractDraft<'a> {
    pub id: &'a Id,
    pub objective: &'a str,
    pub include: Vec<&'a str>,
    pub exclude: &'a [Text],
    /// Each item's id and requirement.
    pub acceptance: Vec<(String, &'a str)>,
    pub permissions: Permissions,
    pub repository: &'a str,
    pub isolation: Isolation,
    pub skills: Vec<&'a Skill>,
    pub stop_conditions: &'a [Text],
    pub extensions: Value,
}

impl ContractDraft<'_> {
    /// The sealed contract. It has not been held to the rules yet.
    pub fn sealed(&self) -> Value {
        let items = self
            .acceptance
            .iter()
            .map(|(id, text)| json!({"contract_item_id": id, "requirement": text}));
        let binding = json!({"state_protocol": StateProtocol::CURRENT, "provider_mode": ProviderMode::Primary});
        let entry = |skill| json::with(json::to_value(skill), binding.clone());

        SEAL.applied(json!({
            "schema_version": 1,
            "contract_id": self.id,
            "objective": self.objective,
            "scope": {"include": self.include, "exclude": self.exclude},
            "acceptance": Value::from_iter(items),
            "permissions": self.permissions,
            "environment": {"repository": self.repository, "isolation": self.isolation},
            "skill_set": Value::from_iter(self.skills.iter().copied().map(entry)),
            "stop_conditions": self.stop_conditions,
            "extensions": self.extensions,
        }))
    }
}
