//! The stages of Evidence, as a run writes them.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json::{self, Value, json};
use crate::base::lists::distinct;
use crate::protocol::check::{CheckResult, StageResult};
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::Stage;
use crate::protocol::review::{Review, ReviewFinding, ReviewVerdict};
use crate::{json_schema, require};

/// The three stages of a verification: checks, the review, and the checks again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stages {
    pub smoke_l0: Staged<StageResult>,
    pub l1_review: Staged<Review>,
    pub final_l0: Staged<StageResult>,
}

/// A stage's result, written as `{"status": "not_run"}` if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged<T>(pub Option<T>);

/// Stages from which an outcome can be worked out.
pub trait HasOutcome {
    /// Whether a stage of checks passed, or `None` if it did not run. A stage that contradicts itself is refused.
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid>;

    /// The reviewer's verdict and findings. There is no verdict if the review did not run.
    fn verdict_and_findings(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid>;
}

impl Stages {
    /// The result of a stage of checks, if it ran.
    pub fn result(&self, stage: Stage) -> Option<&StageResult> {
        match stage {
            Stage::Smoke => self.smoke_l0.0.as_ref(),
            Stage::Final => self.final_l0.0.as_ref(),
        }
    }

    /// The result of each check of one stage. There are none if it did not run.
    pub fn checks_of(&self, stage: Stage) -> &[CheckResult] {
        self.result(stage).map_or(&[], |result| &result.checks)
    }

    /// The result of each check of both stages.
    pub fn checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks_of(Stage::Smoke).iter().chain(self.checks_of(Stage::Final))
    }

    /// The review, if it took place.
    pub fn review(&self) -> Option<&Review> {
        self.l1_review.0.as_ref()
    }

    /// The reviewer's findings. There are none if there was no review.
    pub fn findings(&self) -> &[ReviewFinding] {
        self.review().map_or(&[], |review| &review.findings)
    }

    /// The outcome, if the stages so far decide one. It takes each stage's word for whether it passed.
    pub fn outcome(&self) -> Option<Outcome> {
        let passed = Stage::BOTH.map(|stage| self.result(stage).map(|result| result.passed));
        Outcome::decide(&passed, self.verdict(), self.findings())
    }

    /// The ids of the failed checks, then `l1:ITEM` for each finding, without repeats.
    pub fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for check in self.checks().filter(|check| !check.passed) {
            failures.push(check.check_id.to_string());
        }
        for finding in self.findings() {
            failures.push(format!("l1:{}", finding.contract_item_id));
        }
        distinct(failures.into_iter())
    }

    fn verdict(&self) -> Option<ReviewVerdict> {
        self.review().map(|review| review.verdict)
    }
}

impl HasOutcome for Stages {
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid> {
        confirm_passed(stage, self.result(stage))
    }

    fn verdict_and_findings(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid> {
        Ok((self.verdict(), self.findings().to_vec()))
    }
}

/// Whether `stage` passed, or `None` if it did not run. A result that its own checks do not bear out is refused.
pub(super) fn confirm_passed(stage: Stage, result: Option<&StageResult>) -> Result<Option<bool>, Invalid> {
    let Some(result) = result else {
        return Ok(None);
    };
    let name = word(&stage);
    require!(
        result.stage == stage,
        "its {name} stage holds the result of the other stage"
    );
    require!(!result.checks.is_empty(), "its {name} stage ran no check");

    let is_false_pass = |check: &CheckResult| check.passed && !check.ended_as_expected();
    require!(
        result.agrees_with_its_checks() && !result.checks.iter().any(is_false_pass),
        "its {name} stage does not follow from its exit codes"
    );
    Ok(Some(result.passed))
}

/// The JSON of a stage that did not run.
pub(super) fn not_run() -> Value {
    json!({"status": "not_run"})
}

impl<T: Serialize> Serialize for Staged<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(result) => result.serialize(serializer),
            None => not_run().serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Staged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        if json == not_run() {
            return Ok(Self(None));
        }
        let result = json::decode(&json).map_err(D::Error::custom)?;
        Ok(Self(Some(result)))
    }
}

json_schema!([T: schemars::JsonSchema] Staged<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), {"const": not_run()}]
});
