//! Cutting a contract down to the items that one node answers for.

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
    /// An id for a projection that was given none.
    pub fn projection_id(&self, random: &Id) -> String {
        format!("{}--proj-{random:.8}", self.contract_id)
    }

    /// The contract with only these items, in this order, and a note of where it came from.
    pub fn project(&self, item_ids: &[&str], contract_id: &str) -> Result<Self, Invalid> {
        require!(!item_ids.is_empty(), "a projection needs at least one acceptance item");
        if let Some(id) = repeats(item_ids.iter().copied()).next() {
            return Err(invalid!("the item `{id}` is named twice"));
        }
        let ids = || self.acceptance.iter().map(|item| &*item.contract_item_id);
        let written: HashMap<_, _> = ids()
            .zip(self.field("acceptance").as_array().into_iter().flatten())
            .collect();
        let unknown = |id| invalid!("acceptance has no item `{id}`; it has {}", some_of(ids()));
        let item = |id| written.get(id).copied().cloned().ok_or_else(|| unknown(id));
        let acceptance: Value = item_ids.iter().map(item).collect::<Result<_, _>>()?;
        let projection = json!({"parent_contract_digest": self.contract_digest, "projected_item_ids": item_ids});

        let extensions = json::with(self.field("extensions").clone(), json!({"projection": projection}));
        let changes = json!({"contract_id": contract_id, "acceptance": acceptance, "extensions": extensions});
        Self::seal(json::with(self.json().clone(), changes))
    }

    /// Whether this is `parent` with some of its items, and otherwise unchanged.
    pub fn check_narrows(&self, parent: &Self) -> Result<(), Invalid> {
        let lineage = self
            .extensions
            .projection
            .as_ref()
            .ok_or_else(|| invalid!("extensions.projection is missing"))?;
        let mut lineage: Lineage = json::decode(lineage).map_err(|problem| problem.within("extensions.projection"))?;
        require!(
            lineage.parent_contract_digest == parent.contract_digest,
            "extensions.projection.parent_contract_digest must be {}",
            parent.contract_digest
        );
        let mut ids: Vec<_> = self.acceptance.iter().map(|item| &*item.contract_item_id).collect();
        let expected = parent.project(&ids, &self.contract_id)?;
        ids.sort();
        lineage.projected_item_ids.sort();
        require!(
            lineage.projected_item_ids == ids,
            "projected_item_ids must name each item of acceptance once"
        );

        let [own, inherited] = [self, &expected].map(|contract| contract.field("extensions"));
        let in_extensions = diff(own, inherited)
            .changed_fields
            .into_iter()
            .filter(|key| key != "projection");
        let at_the_top = diff(self.json(), expected.json()).changed_fields.into_iter();
        let changed: Vec<_> = (at_the_top.filter(|key| key != "extensions" && key != SEAL.0))
            .chain(in_extensions.map(|key| format!("extensions.{key}")))
            .collect();
        require!(
            changed.is_empty(),
            "it must keep the parent's {}; make it with `contract project`",
            some_of(&changed)
        );
        Ok(())
    }
}

#[derive(Deserialize)]
struct Lineage {
    parent_contract_digest: Digest,
    projected_item_ids: Vec<String>,
}
