//! Batches count the outcomes of several loops, and blow a fuse when too many fail.

use serde::{Deserialize, Serialize};

use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, word};
use crate::base::json::Value;
use crate::base::lists::distinct;
use crate::base::terminal::some_of;
use crate::base::time::Timestamp;
use crate::require;

/// How many failures with the same key, in a row, blow the fuse by default.
const DEFAULT_IDENTICAL_FAILURES: u64 = 3;

/// Several loops whose outcomes are counted together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Batch {
    pub batch_id: String,
    pub loop_ids: Vec<String>,
    /// A label for how the loops are run. No order is enforced.
    pub mode: String,
    pub limits: BatchLimits,
    pub records: Vec<BatchRecord>,
    pub state: BatchState,
    pub fuse: Option<Fuse>,
    pub created_at: Timestamp,
}

/// How many failures, in all or alike in a row, blow a batch's fuse.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Limits"))]
pub struct BatchLimits {
    pub max_failures: u64,
    pub consecutive_identical_signature: u64,
}

/// How one loop of a batch ended.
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

/// The limit on failures that a batch has reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Fuse {
    MaxFailures { failures: u64 },
    IdenticalFailureFuse { failure_key: String, consecutive: u64 },
}

crate::words! {
    /// Where a batch stands.
    pub enum BatchState { Active, Fused, Completed }

    /// Whether a loop of a batch succeeded. `stopped` counts as a failure.
    pub enum LoopEnd { Completed, Stopped }
}

/// A request for a batch: the input of `batch-init`.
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

/// How a loop ended: the input of `batch-record`.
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
                consecutive_identical_signature: limits
                    .consecutive_identical_signature
                    .map_or(DEFAULT_IDENTICAL_FAILURES, AtLeast::get),
            },
            loop_ids,
            records: Vec::new(),
            state: BatchState::Active,
            fuse: None,
            created_at: at,
        }
    }

    /// Checks that the batch can take `result`.
    pub(super) fn check(&self, result: &LoopResult) -> Result<(), Invalid> {
        let loop_id = &result.loop_id;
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
            self.records.iter().all(|record| record.loop_id != *loop_id),
            "loop_id `{loop_id}` is recorded already"
        );
        Ok(())
    }

    /// Adds `result`, and ends the batch if that blows its fuse or is its last loop.
    pub(super) fn record(&mut self, result: LoopResult, at: Timestamp) {
        let failure_key = match result.state {
            LoopEnd::Stopped => result.failure_key,
            LoopEnd::Completed => None,
        };
        self.records.push(BatchRecord {
            loop_id: result.loop_id,
            state: result.state,
            failure_key,
            result_ref: result.result_ref.unwrap_or_default(),
            recorded_at: at,
        });

        self.fuse = self.blown_fuse();
        if self.fuse.is_some() {
            self.state = BatchState::Fused;
        } else if self.records.len() == self.loop_ids.len() {
            self.state = BatchState::Completed;
        }
    }

    /// The fuse that the batch's records blow, if any.
    pub fn blown_fuse(&self) -> Option<Fuse> {
        let stopped = self.records.iter().filter(|record| record.state == LoopEnd::Stopped);
        let failures = stopped.count() as u64;
        if failures >= self.limits.max_failures {
            return Some(Fuse::MaxFailures { failures });
        }

        let last_key = self.records.last()?.failure_key.as_ref()?;
        if last_key.is_empty() {
            return None;
        }
        let latest_first = self.records.iter().rev();
        let alike = latest_first.take_while(|record| record.failure_key.as_ref() == Some(last_key));
        let consecutive = alike.count() as u64;
        if consecutive < self.limits.consecutive_identical_signature {
            return None;
        }
        Some(Fuse::IdenticalFailureFuse {
            failure_key: last_key.clone(),
            consecutive,
        })
    }
}
