//! Task Contracts: a task's goal, scope and acceptance items, frozen under a digest.

mod diff;
mod draft;
mod projection;
mod terms;

use std::ops::Deref;

pub use diff::{ContractDiff, diff};
pub use draft::ContractDraft;
pub use terms::*;

use crate::base::digest::Seal;
use crate::base::document::Document;
use crate::base::error::Invalid;
use crate::base::field::repeats;
use crate::base::json::{Value, json};
use crate::base::state_protocol::StateProtocol;
use crate::protocol::skill::Skill;
use crate::{invalid, require};

/// The key under which a contract holds its own digest.
pub const SEAL: Seal = Seal("contract_digest");

/// A contract's top-level keys. No extension may take one of these names.
const FIELDS: [&str; 11] = [
    "schema_version",
    "contract_id",
    "objective",
    "scope",
    "acceptance",
    "permissions",
    "environment",
    "skill_set",
    "stop_conditions",
    "extensions",
    "contract_digest",
];

/// A contract that keeps every rule and is rightly sealed.
#[derive(Clone, Debug)]
pub struct Contract(Document<ContractTerms>);

impl Contract {
    /// Decodes a sealed contract. A refusal names every breach.
    pub fn parse(json: Value) -> Result<Self, Invalid> {
        Self::examine(json).map_err(Invalid::all)
    }

    /// Gives a draft a fresh digest, and changes nothing else.
    pub fn seal(draft: Value) -> Result<Self, Invalid> {
        Self::parse(SEAL.applied(draft))
    }

    /// Like [`Self::parse`], with each breach apart.
    pub fn examine(json: Value) -> Result<Self, Vec<Invalid>> {
        Document::sealed(json, SEAL, breaches, Vec::new()).map(Self)
    }

    /// The acceptance item with that id.
    pub fn item(&self, id: &str) -> Option<&AcceptanceItem> {
        self.acceptance.iter().find(|item| *item.contract_item_id == *id)
    }

    /// Refuses a contract that was not sealed for the `installed` skill, or for a build whose work it continues.
    pub fn binds(&self, installed: &Skill) -> Result<(), Invalid> {
        let entry = self.skill_set.iter().find(|entry| *entry.name == *installed.name);
        let protocol = entry.and_then(|entry| {
            let of_its_build = || installed.protocol_of_build(entry.content_digest);
            entry.state_protocol.or_else(of_its_build)
        });
        require!(
            protocol.is_some_and(StateProtocol::is_supported),
            "skill_set needs an entry for {} with the installed content_digest, {}, or with state_protocol {}",
            installed.name,
            installed.content_digest,
            StateProtocol::CURRENT
        );
        Ok(())
    }

    /// The part of the contract that a reviewer may see.
    pub fn review_view(&self) -> Value {
        json!({
            "schema_version": 1,
            "contract_id": self.contract_id,
            "objective": self.objective,
            "scope": self.field("scope"),
            "acceptance": self.field("acceptance"),
            "contract_permissions": self.field("permissions"),
            "reviewer_permissions": Permissions::READ_ONLY,
            "environment": self.field("environment"),
            "contract_digest": self.contract_digest,
        })
    }
}

impl Deref for Contract {
    type Target = Document<ContractTerms>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The breaches of the rules that span several fields.
fn breaches(contract: &Document<ContractTerms>) -> Vec<Invalid> {
    let mut breaches = Vec::new();
    for id in repeats(contract.acceptance.iter().map(|item| &*item.contract_item_id)) {
        breaches.push(invalid!("acceptance has two items with the id `{id}`"));
    }
    breaches.extend(contract.permissions.check().err());
    for name in repeats(contract.skill_set.iter().map(|skill| &*skill.name)) {
        breaches.push(invalid!("skill_set has two entries named `{name}`"));
    }
    if let Some(extensions) = contract.field("extensions").as_object() {
        for key in extensions.keys().filter(|key| FIELDS.contains(&key.as_str())) {
            breaches.push(invalid!(
                "extensions.{key} has the name of a contract field",
                hint = "choose another"
            ));
        }
    }
    breaches
}

#[cfg(test)]
mod tests;
