//! Batches count the outcomes of several loops, and blow a fuse when too many fail.

use serde::{Deserialize, Serialize};

use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, word};
use crate::base::json::Value;
use crate::base::lists::distinct;
use crate::base::terminal::some_of;
use crate::base::time::Timestamp;
use crate::require;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Batch {
    pub batch_id: String,
    pub loop_ids: Vec<String>,
    /// A label: no order is enforced.
    pub mode: String,
    pub limits: BatchLimits,
    pub records: Vec<BatchRecord>,
    pub state: BatchState,
    pub fuse: Option<Fuse>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Limits"))]
pub struct BatchLimits {
    pub max_failures: u64,
    pub consecutive_identical_signature: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "LoopRecord"))]
pub struct BatchRecord {
    pub loop_id: String,
    pub state: LoopEnd,
    pub failure_key: Option<String>,
    pub result_ref: Value,
    pub recorded_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Fuse {
    MaxFailures { failures: u64 },
    IdenticalFailureFuse { failure_key: String, consecutive: u64 },
}

crate::words! {
    pub enum BatchState { Active, Fused, Completed }

    pub enum LoopEnd { Completed, Stopped }
}

/// The input of `batch-init`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewBatch {
    pub(super) batch_id: Text,
    loop_ids: NonEmpty<Text>,
    mode: Option<String>,
    limits: Option<NewLimits>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct NewLimits {
    max_failures: Option<AtLeast<1>>,
    consecutive_identical_signature: Option<AtLeast<1>>,
}

/// The input of `batch-record`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoopResult {
    pub(super) loop_id: String,
    state: LoopEnd,
    failure_key: Option<String>,
    result_ref: Option<Value>,
}

impl Batch {
    pub(super) fn new(new: NewBatch, at: Timestamp) -> Self {
        let loop_ids = distinct(new.loop_ids.iter().map(Text::to_string));
        let limits = new.limits.unwrap_or_default();
        Self {
            batch_id: new.batch_id.to_string(),
            mode: new.mode.unwrap_or_else(|| "ordered".to_owned()),
            limits: BatchLimits {
                max_failures: limits.max_failures.map_or(loop_ids.len() as u64, AtLeast::get),
                consecutive_identical_signature: limits.consecutive_identical_signature.map_or(3, AtLeast::get),
            },
            loop_ids,
            records: Vec::new(),
            state: BatchState::Active,
            fuse: None,
            created_at: at,
        }
    }

    pub(super) fn check(&self, LoopResult { loop_id, .. }: &LoopResult) -> Result<(), Invalid> {
        let batch = &self.batch_id;
        require!(
            self.state == BatchState::Active,
            "the batch `{batch}` is {}, and takes no record",
            word(&self.state)
        );
        require!(
            self.loop_ids.contains(loop_id),
            "loop_id `{loop_id}` is not in the batch `{batch}`, which has {}",
            some_of(&self.loop_ids)
        );
        require!(
            self.records.iter().all(|it| it.loop_id != *loop_id),
            "loop_id `{loop_id}` is recorded already"
        );
        Ok(())
    }

    pub(super) fn record(
        &mut self,
        LoopResult {
            loop_id,
            state,
            failure_key,
            result_ref,
        }: LoopResult,
        at: Timestamp,
    ) {
        let failure_key = failure_key.filter(|_| state == LoopEnd::Stopped);
        self.records.push(BatchRecord {
            loop_id,
            state,
            failure_key,
            result_ref: result_ref.unwrap_or_default(),
            recorded_at: at,
        });
        self.fuse = self.blown_fuse();
        if self.fuse.is_some() {
            self.state = BatchState::Fused;
        } else if self.records.len() == self.loop_ids.len() {
            self.state = BatchState::Completed;
        }
    }

    /// The fuse that its records blow, if any.
    pub fn blown_fuse(&self) -> Option<Fuse> {
        let failures = self
            .records
            .iter()
            .filter(|record| record.state == LoopEnd::Stopped)
            .count() as u64;
        if failures >= self.limits.max_failures {
            return Some(Fuse::MaxFailures { failures });
        }
        let key = self
            .records
            .last()?
            .failure_key
            .as_ref()
            .filter(|key| !key.is_empty())?;
        let alike = self
            .records
            .iter()
            .rev()
            .take_while(|record| record.failure_key.as_ref() == Some(key));
        let consecutive = alike.count() as u64;
        (consecutive >= self.limits.consecutive_identical_signature).then(|| Fuse::IdenticalFailureFuse {
            failure_key: key.clone(),
            consecutive,
        })
    }
}
