//! The contract and profile of a verification, judged together before anything starts.

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json::Value;
use crate::protocol::contract::Contract;
use crate::protocol::profile::{Profile, ProfileOutline};
use crate::protocol::skill::Skill;
use crate::{invalid, require};

/// The start of each text that a scaffold leaves for the caller to write.
pub const PLACEHOLDER: &str = "TODO:";

/// The contract's name in the folder of a run or a loop.
pub const CONTRACT_FILE: &str = "contract.json";
/// The profile's name in the folder of a run or a loop.
pub const PROFILE_FILE: &str = "profile.json";

/// The contract and the profile under which a run or a loop verifies.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub contract: Contract,
    pub profile: Profile,
}

/// The digests under which a contract and a profile were frozen.
#[derive(Clone, Copy)]
pub struct InputDigests {
    pub contract: Digest,
    pub profile: Digest,
}

/// The installation and the machine on which inputs are to be used.
pub struct InputContext<'a> {
    /// The installed skill, for which the contract must be sealed.
    pub skill: &'a Skill,
    /// `Ok` if the caller vouches that checks cannot reach the network, and otherwise the way to do so.
    pub network_isolation: Result<(), &'a str>,
    /// Says whether an absolute path names a regular file.
    pub is_file: &'a dyn Fn(&str) -> bool,
}

impl Inputs {
    /// Decodes both inputs, or names every breach. One that could not be read is `None`, and adds no breach.
    pub fn examine(
        contract: Option<&Value>,
        profile: Option<&Value>,
        context: &InputContext<'_>,
    ) -> Result<Self, Vec<Invalid>> {
        let mut breaches = Vec::new();
        let mut note = |input: &str, found: Vec<Invalid>| {
            breaches.extend(found.into_iter().map(|breach| breach.within(input)));
        };

        let mut decoded_contract = None;
        if let Some(json) = contract {
            match Contract::examine(json.clone()) {
                Ok(contract) => {
                    note("contract", contract_misfits(&contract, context));
                    decoded_contract = Some(contract);
                }
                Err(found) => note("contract", found),
            }
        }

        let mut decoded_profile = None;
        if let Some(json) = profile {
            match Profile::examine(json.clone()) {
                Ok(profile) => decoded_profile = Some(profile),
                Err(found) => note("profile", found),
            }
            let outline = ProfileOutline::new(json);
            note("profile", profile_misfits(&outline, decoded_contract.as_ref(), context));
        }

        match (decoded_contract, decoded_profile) {
            (Some(contract), Some(profile)) if breaches.is_empty() => Ok(Self { contract, profile }),
            _ => Err(breaches),
        }
    }

    /// Reads the copies in the folder of a run or a loop, which must be the frozen ones.
    pub fn stored_in(folder: &dyn Folder, frozen: InputDigests) -> Result<Self, Damage> {
        let contract = folder.json(CONTRACT_FILE)?;
        let profile = folder.json(PROFILE_FILE)?;
        Ok(Self::stored(contract, profile, frozen)?)
    }

    /// Decodes stored copies, which must be the frozen ones.
    pub fn stored(contract: Value, profile: Value, frozen: InputDigests) -> Result<Self, Invalid> {
        let contract = Contract::parse(contract).map_err(|problem| problem.within(CONTRACT_FILE))?;
        let profile = Profile::stored(profile).map_err(|problem| problem.within(PROFILE_FILE))?;
        for (file, is_frozen) in [
            (CONTRACT_FILE, contract.contract_digest == frozen.contract),
            (PROFILE_FILE, profile.verification_profile_digest == frozen.profile),
        ] {
            require!(
                is_frozen,
                "{file} is not the one that was frozen",
                hint = "restore it, or start anew"
            );
        }
        Ok(Self { contract, profile })
    }
}

/// Why a well-formed contract cannot be used here: it still has placeholders, or is sealed for another skill.
fn contract_misfits(contract: &Contract, context: &InputContext<'_>) -> Vec<Invalid> {
    let placeholder = |name: &str| {
        invalid!(
            "{name} is still a placeholder",
            hint = "replace its `{PLACEHOLDER}` text"
        )
    };

    let mut breaches = Vec::new();
    if contract.objective.starts_with(PLACEHOLDER) {
        breaches.push(placeholder("objective"));
    }
    for item in contract.acceptance.iter() {
        if item.requirement.starts_with(PLACEHOLDER) {
            breaches.push(placeholder(&format!("the requirement of `{}`", item.contract_item_id)));
        }
    }
    breaches.extend(contract.binds(context.skill).err());
    breaches
}

/// Where a profile does not fit its contract or this machine.
fn profile_misfits(
    profile: &ProfileOutline<'_>,
    contract: Option<&Contract>,
    context: &InputContext<'_>,
) -> Vec<Invalid> {
    let mut breaches = Vec::new();
    if let Some(contract) = contract {
        for id in &profile.reviewed_items {
            if contract.item(id).is_none() {
                breaches.push(invalid!(
                    "l1_review names `{id}`, which is no acceptance item of the contract"
                ));
            }
        }
    }
    for (name, path) in &profile.executables {
        // A path that is not absolute has been named already, as a fault of the profile's shape.
        if path.starts_with('/') && !(context.is_file)(path) {
            breaches.push(invalid!("runtime.executable_paths.{name} is no file: {path}"));
        }
    }
    if profile.denies_network
        && let Err(how) = context.network_isolation
    {
        breaches.push(invalid!("runtime.network_policy is `denied`, which needs {how}"));
    }
    breaches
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
                "profile: l0_checks still holds the placeholder `replace-with-real-check`; \
                 put in the project's real checks",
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
        let frozen = InputDigests {
            contract: contract.contract_digest,
            profile: profile.verification_profile_digest,
        };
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
