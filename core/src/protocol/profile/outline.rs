//! What can be made out of a profile, however broken the rest of it is.
//!
//! Readiness does not judge a profile, and preflight lists all its breaches at once, so both work from this.

use super::{PLACEHOLDER_CHECK, When};
use crate::base::error::Invalid;
use crate::base::field::repeats;
use crate::base::json::{self, Value};
use crate::invalid;

pub struct ProfileOutline<'a> {
    pub checks: Vec<CheckOutline<'a>>,
    /// Names and paths, as written.
    pub executables: Vec<(&'a str, &'a str)>,
    pub env_allowlist: Vec<&'a str>,
    pub reviewed_items: Vec<&'a str>,
    pub denies_network: bool,
}

pub struct CheckOutline<'a> {
    pub id: &'a str,
    pub argv: Vec<&'a str>,
    pub directory: &'a str,
    when: Option<When>,
}

impl<'a> ProfileOutline<'a> {
    pub fn new(profile: &'a Value) -> Self {
        let executables = profile
            .pointer("/runtime/executable_paths")
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let check = |check| CheckOutline {
            id: text(check, "/check_id"),
            argv: items(check, "/argv").map(|word| text(word, "")).collect(),
            directory: text(check, "/cwd_rel"),
            when: check.get("stage").and_then(|stage| json::decode(stage).ok()),
        };
        Self {
            checks: items(profile, "/l0_checks").map(check).collect(),
            executables: executables
                .map(|(name, path)| (name.as_str(), text(path, "")))
                .collect(),
            env_allowlist: items(profile, "/runtime/env_allowlist")
                .filter_map(Value::as_str)
                .collect(),
            reviewed_items: items(profile, "/l1_review")
                .filter_map(|item| item.get("contract_item_id")?.as_str())
                .collect(),
            denies_network: text(profile, "/runtime/network_policy") == "denied",
        }
    }

    /// The rules that span several fields.
    pub(super) fn breaches(&self) -> Vec<Invalid> {
        let repeated = repeats(self.checks.iter().map(|check| check.id));
        let mut breaches: Vec<_> = repeated
            .map(|id| invalid!("l0_checks has two checks with the id `{id}`"))
            .collect();
        for (stage, other) in [("smoke", When::Final), ("final", When::Smoke)] {
            if !self.checks.is_empty() && self.checks.iter().all(|check| check.when == Some(other)) {
                breaches.push(invalid!("l0_checks needs a check whose stage is `{stage}` or `both`"));
            }
        }
        for CheckOutline { id, argv, .. } in &self.checks {
            if *id == PLACEHOLDER_CHECK {
                breaches.push(invalid!(
                    "l0_checks still holds the placeholder `{id}`; put in the project's real checks"
                ));
            }
            if let Some(name) = argv
                .first()
                .filter(|name| !self.executables.iter().any(|(known, _)| known == *name))
            {
                breaches.push(invalid!(
                    "the check `{id}` runs `{name}`, which runtime.executable_paths lacks"
                ));
            }
        }
        breaches
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn items<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> {
    value.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}
