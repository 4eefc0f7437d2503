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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::protocol::samples::{self, SampleFolder, assert_answer};
    use crate::protocol::scaffold;

    /// Judges two inputs on a machine that has only `/bin/sh`.
    fn examine(
        contract: Option<Value>,
        profile: Option<Value>,
        network: Result<(), &str>,
    ) -> Result<Inputs, Vec<Invalid>> {
        let context = InputContext {
            skill: &samples::skill(),
            network_isolation: network,
            is_file: &|path| path == "/bin/sh",
        };
        Inputs::examine(contract.as_ref(), profile.as_ref(), &context)
    }

    /// Changes the sample contract and profile, and expects exactly these breaches. Nobody vouches for the network.
    #[track_caller]
    fn check(contract_changes: Value, profile_changes: Value, expected: &[&str]) {
        let contract = samples::contract_json(contract_changes);
        let profile = samples::profile_json(profile_changes);
        let examined = examine(Some(contract), Some(profile), Err("your word"));
        assert_eq!(examined.is_ok(), expected.is_empty());
        assert_eq!(samples::breaches(examined), expected);
    }

    #[test]
    fn the_profile_fits_the_contract_and_the_machine() {
        check(json!({}), json!({}), &[]);
        check(
            json!({}),
            json!({"/l1_review/0/contract_item_id": "fast"}),
            &["profile: l1_review names `fast`, which is no acceptance item of the contract"],
        );
        check(
            json!({}),
            json!({"/runtime/executable_paths/make": "/bin/make"}),
            &["profile: runtime.executable_paths.make is no file: /bin/make"],
        );
        check(
            json!({}),
            json!({"/runtime/network_policy": "denied"}),
            &["profile: runtime.network_policy is `denied`, which needs your word"],
        );
    }

    #[test]
    fn a_denied_network_can_be_vouched_for() {
        let profile = samples::profile_json(json!({"/runtime/network_policy": "denied"}));
        assert!(examine(Some(samples::contract_json(json!({}))), Some(profile), Ok(())).is_ok());
    }

    #[test]
    fn the_contract_is_sealed_for_the_installed_skill() {
        let refusal = samples::contract(json!({"/skill_set": []}))
            .binds(&samples::skill())
            .unwrap_err();
        check(json!({"/skill_set": []}), json!({}), &[&format!("contract: {refusal}")]);
    }

    #[test]
    fn a_fault_is_named_once_and_hides_no_other() {
        check(
            json!({"/objective": ""}),
            json!({"/l1_review/0/contract_item_id": "fast", "/runtime/executable_paths": {"sh": "sh", "cc": "/bin/cc"}}),
            &[
                "contract: objective must not be empty",
                "profile: runtime.executable_paths.sh must be an absolute path, not `sh`",
                "profile: runtime.executable_paths.cc is no file: /bin/cc",
            ],
        );
    }

    #[test]
    fn an_input_that_could_not_be_read_is_never_accepted() {
        let contract = samples::contract_json(json!({}));
        let profile = samples::profile_json(json!({}));
        assert_eq!(examine(Some(contract), None, Ok(())).unwrap_err(), []);
        assert_eq!(examine(None, Some(profile), Ok(())).unwrap_err(), []);
    }

    #[test]
    fn a_scaffold_is_refused_for_its_placeholders_and_nothing_else() {
        let id = "draft".parse().unwrap();
        let contract = scaffold::contract(&id, "/repo", &samples::skill());
        assert_eq!(
            samples::breaches(examine(Some(contract), Some(scaffold::profile(&id)), Err("your word"))),
            [
                "contract: objective is still a placeholder; replace its `TODO:` text",
                "contract: the requirement of `acceptance-1` is still a placeholder; replace its `TODO:` text",
                "profile: l0_checks still holds the placeholder `replace-with-real-check`; put in the project's real checks",
            ]
        );
    }

    /// Stores the samples, sealed after these changes, and reads them as the frozen ones.
    #[track_caller]
    fn check_stored(contract_changes: Value, profile_changes: Value, expected: Result<(), &str>) {
        let mut folder = SampleFolder::default();
        folder.put_json(CONTRACT_FILE, &samples::contract_json(contract_changes));
        folder.put_json(PROFILE_FILE, &samples::profile_json(profile_changes));
        let Inputs { contract, profile } = samples::inputs(json!({}));
        let frozen = [contract.contract_digest, profile.verification_profile_digest];
        assert_answer(Inputs::stored_in(&folder, frozen), expected);
    }

    #[test]
    fn stored_inputs_must_be_the_frozen_ones_even_if_they_are_sealed() {
        check_stored(json!({}), json!({}), Ok(()));
        check_stored(
            json!({"/objective": "Less"}),
            json!({}),
            Err("contract.json is not the one that was frozen; restore it, or start anew"),
        );
        check_stored(
            json!({}),
            json!({"/l0_checks/1/argv/1": "true"}),
            Err("profile.json is not the one that was frozen; restore it, or start anew"),
        );
    }
}
