//! The checks of a run against a scope or a policy. Each prints one JSON document, even for input that it cannot use.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use agentkit_core::scope::execution::ExecutionCheck;
use agentkit_core::scope::inventory::Inventory;
use agentkit_core::scope::native::NativeCheck;
use agentkit_core::scope::reads::ReadEvidence;
use agentkit_core::scope::review::{ReviewCheck, Roles};
use agentkit_core::scope::{ExecutionPolicy, IssueCode, ReadScope, TracedRun, UnusableInput, refuse_damage};
use agentkit_core::trace::{FileText, Observer, Trace};
use serde::de::DeserializeOwned;

use super::inventory::{self, CountsLines};
use crate::cli::render::traces::print_verdict as verdict;
use crate::cli::{Args, Flag, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::traces::load;

pub const PROJECT_ROOT: Flag = Flag::value("project-root", "DIR", "The project that the run worked in").required();
pub const SCOPE: Flag = Flag::value("scope", "FILE", "What the run was to read and might write").required();
pub const TRACE: Flag = Flag::value("trace", "FILE", "The run's trace; `-` is stdin").required();
pub const REVIEW_QUOTES: Flag = Flag::switch("review-quotes", "Also check the review report in the run's answer");
pub const REPORT: Flag = Flag::value("report", "FILE", "The corrected review report").required();
pub const PROCESS: Flag = Flag::value("process", "FILE", "How the agent's process ended").required();
pub const POLICY: Flag = Flag::value("policy", "FILE", "The commands that the run might give").required();
pub const CORE: Flag = Flag::value("core", "FILE", "Your own audit of the run").required();
pub const MESSAGE: Flag = Flag::value("report", "FILE", "The run's final message").required();
pub const LEGACY_REPORT: Flag = Flag::switch("legacy-report", "Skip the report block; the result is then no pass");

pub async fn check_reads(system: &System<'_>, args: &Args) -> Result<Reply> {
    judging(system, args, &|run, scope| {
        let review = args.has(&REVIEW_QUOTES).then(|| ReviewCheck::of_answer(run, scope));
        let evidence = ReadEvidence::of(run, review)?;
        Ok(verdict(system, &evidence, evidence.passed))
    })
}

pub async fn check_report(system: &System<'_>, args: &Args) -> Result<Reply> {
    judging(system, args, &|run, scope| {
        let check = ReviewCheck::of_file(run, scope, &system.input(args.text(&REPORT)?, text)?);
        Ok(verdict(system, &check, check.passed))
    })
}

pub async fn review_schema(system: &System<'_>, args: &Args) -> Result<Reply> {
    in_json(system, &|| {
        Ok(match Roles::of(&system.input_object(args.text(&SCOPE)?)?) {
            Ok(roles) => Reply::json(&roles.schema()),
            Err(detail) => verdict(
                system,
                &UnusableInput::new(IssueCode::ReviewRoleScopeInvalid, detail.to_string()),
                false,
            ),
        })
    })
}

pub async fn inventory(system: &System<'_>, args: &Args) -> Result<Reply> {
    in_json(system, &|| {
        Ok(Reply::json(&Inventory::new(inventory::take(
            system,
            &project_root(system, args)?,
            CountsLines::Count,
        )?)))
    })
}

pub async fn check_native(system: &System<'_>, args: &Args) -> Result<Reply> {
    in_json(system, &|| {
        let (root, scope) = (project_root(system, args)?, Input::read(system, args, &SCOPE)?);
        let (scope, native, process) = (
            scope.scope()?,
            scope.decode()?,
            Input::read(system, args, &PROCESS)?.decode()?,
        );
        let mut check = NativeCheck::new(&scope, &native, system, &root);
        let trace = whole_trace(system, args, &mut check)?;
        let after = inventory::take(system, &root, CountsLines::Skip)?;
        let execution = check.judge(&trace, &process, &after, args.has(&LEGACY_REPORT))?;
        Ok(verdict(system, &execution, execution.judgement.passed))
    })
}

pub async fn check_execution(system: &System<'_>, args: &Args) -> Result<Reply> {
    in_json(system, &|| {
        let policy = system.input(args.text(&POLICY)?, |bytes| {
            ExecutionPolicy::parse(&json::parse_object(bytes)?)
        })?;
        let core = Input::read(system, args, &CORE)?.decode()?;
        let message = FileText::new(system.input(args.text(&MESSAGE)?, text)?.into());
        let mut check = ExecutionCheck::new(&policy);
        let trace = whole_trace(system, args, &mut check)?;
        let judgement = check.judge(&trace, &core, &message, args.has(&LEGACY_REPORT));
        Ok(verdict(system, &judgement, judgement.passed))
    })
}

/// Hands `judge` the run as its scope sees it, and that scope's JSON.
fn judging(system: &System<'_>, args: &Args, judge: &dyn Fn(&TracedRun<'_>, &Value) -> Result<Reply>) -> Result<Reply> {
    in_json(system, &|| {
        let input = Input::read(system, args, &SCOPE)?;
        let scope = input.scope()?;
        let mut coverage = scope.coverage(system, &project_root(system, args)?);
        let trace = whole_trace(system, args, &mut coverage)?;
        judge(&TracedRun::new(&scope, &trace, &mut coverage), &input.json)
    })
}

fn in_json(system: &System<'_>, work: &dyn Fn() -> Result<Reply>) -> Result<Reply> {
    work().or_else(|failure| {
        Ok(verdict(
            system,
            &UnusableInput::new(IssueCode::InvalidOrUnsupportedEvidence, failure.to_string()),
            false,
        ))
    })
}

fn project_root(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    let root = system.resolve(args.text(&PROJECT_ROOT)?)?;
    require!(
        system.is_dir(&root),
        "{PROJECT_ROOT} must name a folder, and {root} is none"
    );
    Ok(root)
}

fn whole_trace(system: &System<'_>, args: &Args, observer: &mut dyn Observer) -> Result<Trace> {
    let name = args.text(&TRACE)?;
    let trace = load(system, name, observer)?;
    refuse_damage(&trace).map_err(|problem| problem.within(name))?;
    Ok(trace)
}

fn text(bytes: &[u8]) -> Result<String, Invalid> {
    json::utf8(bytes).map(str::to_owned)
}

/// A JSON file, which more than one type may be decoded from.
struct Input<'a> {
    name: &'a str,
    json: Value,
}

impl<'a> Input<'a> {
    fn read(system: &System<'_>, args: &'a Args, flag: &Flag) -> Result<Self> {
        let name = args.text(flag)?;
        Ok(Self {
            name,
            json: system.input_object(name)?,
        })
    }

    fn scope(&self) -> Result<ReadScope, Invalid> {
        ReadScope::parse(&self.json).map_err(|problem| problem.within(self.name))
    }

    fn decode<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        json::decode(&self.json).map_err(|problem| problem.within(self.name))
    }
}
