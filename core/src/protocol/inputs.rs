//! The contract and profile of a verification, judged together before anything starts.

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json::Value;
use crate::protocol::contract::Contract;
use crate::protocol::profile::{Profile, ProfileOutline};
use crate::protocol::skill::Skill;
use crate::{invalid, require};

/// How the scaffold's texts begin.
pub const PLACEHOLDER: &str = "TODO:";

pub const CONTRACT_FILE: &str = "contract.json";
pub const PROFILE_FILE: &str = "profile.json";

#[derive(Clone, Debug)]
pub struct Inputs {
    pub contract: Contract,
    pub profile: Profile,
}

/// Where the inputs are to be used.
pub struct InputContext<'a> {
    pub skill: &'a Skill,
    /// Whether the caller says that checks cannot reach the network, or else how to say so.
    pub network_isolation: Result<(), &'a str>,
    pub is_file: &'a dyn Fn(&str) -> bool,
}

impl Inputs {
    /// Names every breach in whichever inputs could be read.
    pub fn examine(
        contract: Option<&Value>,
        profile: Option<&Value>,
        setting: &InputContext<'_>,
    ) -> Result<Self, Vec<Invalid>> {
        let mut breaches = Vec::new();
        let mut note = |input: &str, found: Vec<Invalid>| breaches.extend(found.into_iter().map(|it| it.within(input)));
        let contract = contract.and_then(|json| {
            Contract::examine(json.clone())
                .map_err(|all| note("contract", all))
                .ok()
        });
        if let Some(contract) = &contract {
            note(
                "contract",
                placeholders(contract)
                    .chain(contract.binds(setting.skill).err())
                    .collect(),
            );
        }
        let profile = profile.and_then(|json| {
            let profile = Profile::examine(json.clone()).map_err(|all| note("profile", all)).ok();
            note(
                "profile",
                misfits(&ProfileOutline::new(json), contract.as_ref(), setting),
            );
            profile
        });
        match (contract, profile) {
            (Some(contract), Some(profile)) if breaches.is_empty() => Ok(Self { contract, profile }),
            _ => Err(breaches),
        }
    }

    /// The copies in a run's or a loop's folder.
    pub fn stored_in(folder: &dyn Folder, frozen: [Digest; 2]) -> Result<Self, Damage> {
        Ok(Self::stored(
            folder.json(CONTRACT_FILE)?,
            folder.json(PROFILE_FILE)?,
            frozen,
        )?)
    }

    /// Reads stored copies, which must be the ones that were frozen under these digests.
    pub fn stored(contract: Value, profile: Value, frozen: [Digest; 2]) -> Result<Self, Invalid> {
        let contract = Contract::parse(contract).map_err(|problem| problem.within(CONTRACT_FILE))?;
        let profile = Profile::stored(profile).map_err(|problem| problem.within(PROFILE_FILE))?;
        let found = [
            (CONTRACT_FILE, contract.contract_digest),
            (PROFILE_FILE, profile.verification_profile_digest),
        ];
        for ((file, found), frozen) in found.into_iter().zip(frozen) {
            require!(
                found == frozen,
                "{file} is not the one that was frozen; restore it, or start anew"
            );
        }
        Ok(Self { contract, profile })
    }
}

fn placeholders(contract: &Contract) -> impl Iterator<Item = Invalid> {
    let requirements = contract.acceptance.iter();
    let requirements = requirements.map(|item| {
        (
            format!("the requirement of `{}`", item.contract_item_id),
            &item.requirement,
        )
    });
    (std::iter::once(("objective".to_owned(), &contract.objective)).chain(requirements))
        .filter(|(_, text)| text.starts_with(PLACEHOLDER))
        .map(|(name, _)| invalid!("{name} is still a placeholder; replace its `{PLACEHOLDER}` text"))
}

/// Where a profile does not fit its contract or its setting.
fn misfits(profile: &ProfileOutline<'_>, contract: Option<&Contract>, setting: &InputContext<'_>) -> Vec<Invalid> {
    let unknown = profile
        .reviewed_items
        .iter()
        .filter(|id| contract.is_some_and(|contract| contract.item(id).is_none()));
    let absent = profile
        .executables
        .iter()
        .filter(|(_, path)| path.starts_with('/') && !(setting.is_file)(path));
    let unassured = setting.network_isolation.err().filter(|_| profile.denies_network);
    (unknown.map(|id| invalid!("l1_review names `{id}`, which is no acceptance item of the contract")))
        .chain(absent.map(|(name, path)| invalid!("runtime.executable_paths.{name} is no file: {path}")))
        .chain(unassured.map(|how| invalid!("runtime.network_policy is `denied`, which needs {how}")))
        .collect()
}
