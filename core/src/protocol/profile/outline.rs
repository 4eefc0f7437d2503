//! What can be made out of a profile, however broken the rest of it is.
//!
//! Readiness does not judge a profile, and preflight lists all its breaches at once, so both work from this.

use super::{PLACEHOLDER_CHECK, Stage, When};
use crate::base::error::Invalid;
use crate::base::field::{repeats, word};
use crate::base::json::{self, Value};
use crate::invalid;

/// The parts of a profile that could be made out. A part that is missing or malformed is empty.
pub struct ProfileOutline<'a> {
    pub checks: Vec<CheckOutline<'a>>,
    /// Each program's name and path, as written.
    pub executables: Vec<(&'a str, &'a str)>,
    pub env_allowlist: Vec<&'a str>,
    pub reviewed_items: Vec<&'a str>,
    pub denies_network: bool,
}

/// The parts of one check that could be made out.
pub struct CheckOutline<'a> {
    pub id: &'a str,
    pub argv: Vec<&'a str>,
    pub directory: &'a str,
    when: Option<When>,
}

impl<'a> ProfileOutline<'a> {
    /// Reads what it can of any JSON value.
    pub fn new(profile: &'a Value) -> Self {
        let mut executables = Vec::new();
        if let Some(Value::Object(paths)) = profile.pointer("/runtime/executable_paths") {
            for (name, path) in paths {
                executables.push((name.as_str(), path.as_str().unwrap_or_default()));
            }
        }
        let variables = items(profile, "/runtime/env_allowlist");
        let reviewed = items(profile, "/l1_review");
        Self {
            checks: items(profile, "/l0_checks").map(CheckOutline::new).collect(),
            executables,
            env_allowlist: variables.filter_map(Value::as_str).collect(),
            reviewed_items: reviewed
                .filter_map(|item| item.get("contract_item_id")?.as_str())
                .collect(),
            denies_network: text(profile, "/runtime/network_policy") == "denied",
        }
    }

    /// The breaches of the rules that span several fields.
    pub(super) fn breaches(&self) -> Vec<Invalid> {
        let mut breaches = Vec::new();
        for id in repeats(self.checks.iter().map(|check| check.id)) {
            breaches.push(invalid!("l0_checks has two checks with the id `{id}`"));
        }
        for stage in Stage::BOTH {
            // Having no check at all is a fault of the shape, and is named there.
            if !self.checks.is_empty() && !self.checks.iter().any(|check| check.may_run_at(stage)) {
                let stage = word(&stage);
                breaches.push(invalid!("l0_checks needs a check whose stage is `{stage}` or `both`"));
            }
        }
        for CheckOutline { id, argv, .. } in &self.checks {
            if *id == PLACEHOLDER_CHECK {
                breaches.push(invalid!(
                    "l0_checks still holds the placeholder `{id}`",
                    hint = "put in the project's real checks"
                ));
            }
            if let Some(program) = argv.first()
                && !self.has_executable(program)
            {
                breaches.push(invalid!(
                    "the check `{id}` runs `{program}`, which runtime.executable_paths lacks"
                ));
            }
        }
        breaches
    }

    fn has_executable(&self, program: &str) -> bool {
        self.executables.iter().any(|(name, _)| *name == program)
    }
}

impl<'a> CheckOutline<'a> {
    fn new(check: &'a Value) -> Self {
        let words = items(check, "/argv");
        Self {
            id: text(check, "/check_id"),
            argv: words.map(|word| word.as_str().unwrap_or_default()).collect(),
            directory: text(check, "/cwd_rel"),
            when: check.get("stage").and_then(|stage| json::decode(stage).ok()),
        }
    }

    /// A check whose stage cannot be made out may be meant for either.
    fn may_run_at(&self, stage: Stage) -> bool {
        self.when.is_none_or(|when| when.includes(stage))
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn items<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> {
    value.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}
