//! `agentkit trace`: judges a finished run from its trace. It runs nothing and writes nothing.

mod audit;
mod audit_report;
mod check;
mod hook;
pub mod inventory;

use crate::cli::{Group, command, error_format};
use crate::command;

pub static TRACE: Group = Group {
    name: "trace",
    about: "Check what an agent read, wrote and ran, from its trace",
    members: &[
        command::<audit::AuditTrace>(),
        command::<hook::StopHook>(),
        command!("check-reads" => check::check_reads,
            about: "Check that a run read what it had to, and wrote only what it might",
            example: "--project-root . --scope scope.json --trace run.jsonl",
            flags: [check::PROJECT_ROOT, check::SCOPE, check::TRACE, check::REVIEW_QUOTES],
        ),
        command!("review-schema" => check::review_schema,
            about: "Print the JSON Schema of the report that a reviewer must give",
            example: "--scope scope.json",
            flags: [check::SCOPE],
        ),
        command!("check-report" => check::check_report,
            about: "Check a corrected review report against what the run read",
            example: "--project-root . --scope scope.json --trace run.jsonl --report report.json",
            flags: [check::PROJECT_ROOT, check::SCOPE, check::TRACE, check::REPORT],
        ),
        command!("inventory" => check::inventory,
            about: "List a project's files with their digests, before a run",
            example: "--project-root . > ../inventory.json",
            flags: [check::PROJECT_ROOT],
        ),
        command!("check-native" => check::check_native,
            about: "Check a run's tools, skills, changes and own report against a scope",
            example: "--project-root . --scope ../scope.json --trace ../run.jsonl --process ../process.json",
            flags: [check::PROJECT_ROOT, check::SCOPE, check::TRACE, check::PROCESS, check::LEGACY_REPORT],
        ),
        command!("check-execution" => check::check_execution,
            about: "Check that a run gave a helper script only the commands of a policy",
            example: "--trace run.jsonl --policy policy.json --core core.json --report final.txt",
            flags: [check::TRACE, check::POLICY, check::CORE, check::MESSAGE, check::LEGACY_REPORT],
        ),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};
