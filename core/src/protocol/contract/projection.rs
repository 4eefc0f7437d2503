//! Cuts a contract down to the items that one node answers for.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Contract, SEAL, diff};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::repeats;
use crate::base::id::Id;
use crate::base::json::{self, Value, json};
use crate::base::terminal::some_of;
use crate::{invalid, require};

impl Contract {
    /// Makes an id for a projection of this contract from a random one.
    pub fn projection_id(&self, random: &Id) -> String {
        format!("{}--proj-{random:.8}", self.contract_id)
    }

    /// The contract with only these items, in this order, and a note of where it came from.
    pub fn project(&self, item_ids: &[&str], contract_id: &str) -> Result<Self, Invalid> {
        require!(!item_ids.is_empty(), "a projection needs at least one acceptance item");
        if let Some(id) = repeats(item_ids.iter().copied()).next() {
            return Err(invalid!("the item `{id}` is named twice"));
        }
        let acceptance = self.items_as_written(item_ids)?;

        let lineage = json!({"parent_contract_digest": self.contract_digest, "projected_item_ids": item_ids});
        let extensions = json::with(self.field("extensions").clone(), json!({"projection": lineage}));
        let changes = json!({"contract_id": contract_id, "acceptance": acceptance, "extensions": extensions});
        Self::seal(json::with(self.json().clone(), changes))
    }

    /// Refuses a contract that is not `parent` with some of its items, and otherwise unchanged.
    pub fn check_narrows(&self, parent: &Self) -> Result<(), Invalid> {
        let Some(lineage) = &self.extensions.projection else {
            return Err(invalid!("extensions.projection is missing"));
        };
        let mut lineage: Lineage = json::decode(lineage).map_err(|problem| problem.within("extensions.projection"))?;
        require!(
            lineage.parent_contract_digest == parent.contract_digest,
            "extensions.projection.parent_contract_digest must be {}",
            parent.contract_digest
        );

        let mut ids: Vec<&str> = self.item_ids().collect();
        let expected = parent.project(&ids, &self.contract_id)?;
        ids.sort();
        lineage.projected_item_ids.sort();
        require!(
            lineage.projected_item_ids == ids,
            "projected_item_ids must name each item of acceptance once"
        );

        let changed = self.fields_changed_from(&expected);
        require!(
            changed.is_empty(),
            "it must keep the parent's {}; make it with `contract project`",
            some_of(&changed)
        );
        Ok(())
    }

    fn item_ids(&self) -> impl Iterator<Item = &str> {
        self.acceptance.iter().map(|item| &*item.contract_item_id)
    }

    /// The JSON of the items with these ids, unknown keys included.
    fn items_as_written(&self, item_ids: &[&str]) -> Result<Vec<&Value>, Invalid> {
        let written = self.field("acceptance").as_array().into_iter().flatten();
        let by_id: HashMap<&str, &Value> = self.item_ids().zip(written).collect();

        let mut items = Vec::new();
        for id in item_ids {
            let Some(item) = by_id.get(id) else {
                let known = some_of(self.item_ids());
                return Err(invalid!("acceptance has no item `{id}`; it has {known}"));
            };
            items.push(*item);
        }
        Ok(items)
    }

    /// The fields and the extensions in which two projections differ, but for their digests and their lineage.
    fn fields_changed_from(&self, expected: &Self) -> Vec<String> {
        let mut changed = diff(self.json(), expected.json()).changed_fields;
        changed.retain(|key| key != "extensions" && key != SEAL.0);

        for key in diff(self.field("extensions"), expected.field("extensions")).changed_fields {
            if key != "projection" {
                changed.push(format!("extensions.{key}"));
            }
        }
        changed
    }
}

/// What `extensions.projection` says of where a contract came from.
#[derive(Deserialize)]
struct Lineage {
    parent_contract_digest: Digest,
    projected_item_ids: Vec<String>,
}
