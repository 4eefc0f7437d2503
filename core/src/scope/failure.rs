//! The codes of everything that a check can find wrong.

use serde::Serialize;

/// Why a check did not pass. Read evidence lists its failures in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TraceFailure {
    InvalidOrUnsupportedEvidence,

    // Reads, writes and the trace itself.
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

    // A review report.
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

    // A run that used the agent's own tools.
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

    // A run that called a helper script.
    CoreFailed,
    InputsNotReady,
    ExistingFilesChanged,
    AttemptNotSuccessful,
    RequiredMinimumNotMet,
    ShellAttemptsMismatch,
    ReportNotNative,
}
