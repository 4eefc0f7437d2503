//! `agentkit trace`: judges a finished run from its trace. It runs nothing and writes nothing.

mod audit;
mod audit_report;
mod check;
mod hook;

use crate::cli::{Group, command, error_format};

pub static TRACE: Group = Group {
    name: "trace",
    about: "Check what an agent read, wrote and ran, from its trace",
    members: &[
        command::<audit::AuditTrace>(),
        command::<hook::StopHook>(),
        command::<check::CheckReads>(),
        command::<check::PrintReviewSchema>(),
        command::<check::CheckCorrectedReport>(),
        command::<check::TakeInventory>(),
        command::<check::CheckNative>(),
        command::<check::CheckExecution>(),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};
