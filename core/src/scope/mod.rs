//! Judging a finished run against what was agreed before it.

mod attempts;
mod block;
pub mod execution;
mod forbidden;
pub mod inventory;
pub mod native;
mod policy;
mod read_scope;
pub mod reads;
pub mod review;
mod run;

pub use attempts::ExecutionReport;
pub use block::NATIVE_MARKER;
pub use policy::ExecutionPolicy;
pub use read_scope::ReadScope;
pub use run::{ReadCoverage, TracedRun};
use serde::Serialize;

use crate::base::error::Invalid;
use crate::invalid;
use crate::trace::{RecordFault, Trace};

/// Why a check did not pass. Read evidence lists its failures in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TraceFailure"))]
#[serde(rename_all = "snake_case")]
pub enum IssueCode {
    InvalidOrUnsupportedEvidence,

    NativeFinalNotProven,
    RequiredReadMissing,
    RequiredReadIncomplete,
    ForbiddenSourceRead,
    ToolOrWriteBoundary,
    FinalFullReadIncomplete,
    ReadContentMismatch,
    BeforeLineCountMissing,
    TraceTruncated,
    TraceInconsistent,
    TraceFormatInsufficient,

    ReviewCarrierInvalid,
    ReviewOutputMissing,
    ReviewJsonAmbiguous,
    ReviewStructuredOutputUnproven,
    ReviewJsonInvalid,
    ReviewSchemaInvalid,
    ReviewRoleScopeInvalid,
    ReviewSourceRoleUnbound,
    ReviewSourceRoleMismatch,
    ReviewReferenceRangeInvalid,
    ReviewQuoteMismatch,
    ReviewReferenceNotRead,
    ReviewSourceRoleMissing,

    ProcessFailed,
    RequiredSkillMissing,
    SkillBodyIncomplete,
    WriteOutsideScope,
    UnexpectedChange,
    ToolNotAllowed,
    ShellCommandNotAllowed,
    ForbiddenSkill,
    BlockedCallRepeated,
    ReportMissing,
    ReportAmbiguous,
    ReportInvalid,
    FailedAttemptsMismatch,
    InputChecksMismatch,
    ReportContradictsTrace,
    GatesMismatch,

    CoreFailed,
    InputsNotReady,
    ExistingFilesChanged,
    AttemptNotSuccessful,
    RequiredMinimumNotMet,
    ShellAttemptsMismatch,
    ReportNotNative,
}

/// The answer of any check to input that it cannot judge.
#[derive(Debug, Serialize)]
pub struct UnusableInput {
    format: &'static str,
    passed: bool,
    failures: [IssueCode; 1],
    detail: String,
}

impl UnusableInput {
    pub fn new(code: IssueCode, detail: String) -> Self {
        Self {
            format: reads::FORMAT,
            passed: false,
            failures: [code],
            detail,
        }
    }
}

/// A check takes no damaged trace, except one whose writer was stopped in its last line.
pub fn refuse_damage(trace: &Trace) -> Result<(), Invalid> {
    match trace.damage.iter().find(|damage| damage.fault != RecordFault::Torn) {
        Some(damage) => Err(invalid!(
            "{damage}; a check needs the trace just as the agent wrote it, without its stderr"
        )),
        None => Ok(()),
    }
}

/// The codes whose condition holds.
fn codes(conditions: &[(bool, IssueCode)]) -> Vec<IssueCode> {
    conditions
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|&(_, code)| code)
        .collect()
}

/// What is wrong with the trace itself, whatever the run did.
fn trace_faults(trace: &Trace) -> Vec<IssueCode> {
    codes(&[
        (!trace.damage.is_empty(), IssueCode::TraceTruncated),
        (!trace.unpaired.is_empty(), IssueCode::TraceInconsistent),
        (!trace.format.proves_lines(), IssueCode::TraceFormatInsufficient),
    ])
}

/// What to do about [`IssueCode::TraceFormatInsufficient`].
fn advice(trace: &Trace) -> Option<String> {
    let (format, better) = (trace.format.name(), trace.format.better_source()?);
    Some(format!(
        "a {format} does not show what the model was sent, nor every call; check {better}"
    ))
}

#[cfg(test)]
mod tests;
