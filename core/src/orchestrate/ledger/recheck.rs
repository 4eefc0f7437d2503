//! The controller's word that it checked a node's outputs itself.

use serde::{Deserialize, Serialize};

use super::{AttachmentKind, Node};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{NonEmpty, Version};
use crate::base::folder::Folder;
use crate::base::json::{self, Value};
use crate::base::time::Timestamp;
use crate::{invalid, require};

/// The controller's word that it checked exactly these outputs of a node.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Controller Recheck Record v1")
)]
#[serde(deny_unknown_fields)]
pub struct ControllerRecheck {
    schema_version: Version<1>,
    report_type: ReportType,
    contract_digest: Digest,
    stable_output_digests: NonEmpty<Digest>,
    outcome: Passing,
    checked_at: Timestamp,
}

crate::words! {
    enum ReportType { ControllerRecheck }

    enum Passing { Pass }
}

impl ControllerRecheck {
    /// A record of what `node` has produced so far.
    pub fn new(node: &Node, contract_digest: Digest, folder: &dyn Folder, at: Timestamp) -> Result<Self, Invalid> {
        let Some(stable_output_digests) = NonEmpty::new(outputs_to_check(node, folder)?) else {
            return Err(invalid!("`{}` has no output to recheck yet", node.node_id));
        };
        Ok(Self {
            schema_version: Version,
            report_type: ReportType::ControllerRecheck,
            contract_digest,
            stable_output_digests,
            outcome: Passing::Pass,
            checked_at: at,
        })
    }

    /// Whether a report says that it is such a record.
    pub(super) fn is_claimed_by(report: &Value) -> bool {
        report
            .get("report_type")
            .is_some_and(|kind| json::decode::<ReportType>(kind).is_ok())
    }

    /// Checks that `report` is a record of the outputs that `node` has now.
    pub(super) fn check(report: &Value, node: &Node, contract: Digest, folder: &dyn Folder) -> Result<(), Invalid> {
        let record: Self = json::decode(report).map_err(|problem| problem.within("the recheck record"))?;
        require!(
            record.contract_digest == contract,
            "the recheck record's contract_digest must be {contract}"
        );

        let outputs = outputs_to_check(node, folder)?;
        let mut listed = record.stable_output_digests.to_vec();
        listed.sort();
        if listed != outputs {
            let expected: Vec<String> = outputs.iter().map(Digest::to_string).collect();
            return Err(invalid!(
                "the recheck record's stable_output_digests must name each present output of `{}` once: {{{}}}",
                node.node_id,
                expected.join(", ")
            ));
        }
        Ok(())
    }
}

/// The digests of a node's outputs, sorted and without repeats. Recheck records are no outputs to check.
fn outputs_to_check(node: &Node, folder: &dyn Folder) -> Result<Vec<Digest>, Invalid> {
    let mut digests = Vec::new();
    for output in &node.stable_outputs {
        let is_record =
            output.kind == AttachmentKind::Report && ControllerRecheck::is_claimed_by(&output.load(folder)?);
        if !is_record {
            digests.push(output.digest);
        }
    }
    digests.sort();
    digests.dedup();
    Ok(digests)
}
