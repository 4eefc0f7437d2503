//! Runs the one agent session of a handoff, and keeps its records.

use agentkit_core::agents::launch::{LaunchRequest, VariableName};
use agentkit_core::base::redact::{Redactor, Scrubber};
use agentkit_core::invalid;
use agentkit_core::orchestrate::handoff::records::{
    CHECKS_FILE, KeptTrace, PROCESS_FILE, PROMPT_FILE, SCOPE_FILE, TRACE_FILE, UNREDACTED_TRACE_FILE,
};
use agentkit_core::orchestrate::handoff::{
    Authorized, ClearedAction, HandoffBrief, HandoffProblem, HandoffReport, HandoffSession, PendingAuthorization,
    Preflight,
};

use super::attempt::ReservedAttempt;
use super::job::HandoffJob;
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::agent::{Agent, AgentOptions, AgentRequest};

/// What the user said of the agent for a handoff.
pub struct HandoffAgent {
    pub options: AgentOptions,
    /// What the user calls the options that choose an agent. A message names them if none is chosen.
    pub choice_options: &'static str,
}

/// A preflight that has run, whose folder is still reserved for the step that may follow.
pub struct FinishedPreflight<'a> {
    pub attempt: ReservedAttempt<'a>,
    /// The report of the handoff so far.
    pub report: HandoffReport,
    pub clearance: Result<ClearedAction, Vec<HandoffProblem>>,
}

impl HandoffAgent {
    /// Finds the program of the chosen agent, if one is chosen.
    pub(super) fn find(&self, system: &System<'_>) -> Result<Option<Agent>> {
        match &self.options.choice {
            Some(choice) => Ok(Some(Agent::find(system, choice.clone())?)),
            None => Ok(None),
        }
    }

    /// A redactor that also knows the values of the variables that the agent gets.
    pub(super) fn redactor(&self, system: &System<'_>) -> Redactor {
        let passed = VariableName::select(&self.options.extra_variables, system.environment());
        Redactor::for_environment(system.environment()).with_passed(&passed)
    }

    fn scrubber(&self, system: &System<'_>) -> Scrubber {
        let passed = VariableName::select(&self.options.extra_variables, system.environment());
        Scrubber::for_environment(system.environment()).with_passed(&passed)
    }
}

/// Runs the preflight of an authorised step, in the folder of that step's one attempt.
pub async fn run_preflight<'a>(
    job: &HandoffJob<'a>,
    agent: &HandoffAgent,
    preflight: &Preflight<'_>,
    pending: &PendingAuthorization,
    authorized: Authorized,
) -> Result<FinishedPreflight<'a>> {
    let Some(program) = agent.find(job.system)? else {
        return Err(invalid!("the preflight needs {}", agent.choice_options).into());
    };
    let mut report = pending.report();
    let attempt = ReservedAttempt::reserve(job, report.handoff, &pending.attempt_folder()).await?;

    let session = run_session(job, agent, &program, &preflight.brief, &attempt.folder).await?;
    let outcome = preflight.judge(authorized, &session, job.system);
    if let Some(checks) = &outcome.checks {
        attempt.folder.put_json(CHECKS_FILE, checks)?;
    }

    report.session_id = outcome.session_id;
    Ok(FinishedPreflight {
        attempt,
        report,
        clearance: outcome.clearance,
    })
}

/// Gives `brief` to the agent whose `program` was found, and keeps the brief and the trace in `folder`.
pub async fn run_session(
    job: &HandoffJob<'_>,
    agent: &HandoffAgent,
    program: &Agent,
    brief: &HandoffBrief,
    folder: &StateFolder<'_>,
) -> Result<HandoffSession> {
    let system = job.system;
    keep_brief(folder, brief)?;

    // The agent gets no look at the records, and leaves nothing among them.
    let temporary = job.folder(&format!(".{}.tmp", system.new_id()))?.path;
    let inputs_dir = temporary.join("inputs");
    system.make_dirs(&inputs_dir)?;
    let request = AgentRequest {
        launch: LaunchRequest {
            project: &job.frozen.root,
            inputs_dir: &inputs_dir,
            scratch_dir: &temporary.join("scratch"),
            answer_schema: brief.answer_schema.as_ref(),
            prompt: &brief.prompt,
            environment: system.environment(),
            extra_variables: &agent.options.extra_variables,
            exposed_secret: None,
        },
        variable_option: agent.options.variable_option,
        timeout_ms: job.frozen.task.timeout_ms(),
        lock: None,
        sandbox: None,
    };
    let ending = program.run(system, &request).await;
    system.remove_all(&temporary);
    if ending.is_err() {
        // There is no session to keep, so the attempt does not count.
        system.remove_all(&folder.path);
    }
    let transcript = ending?;
    keep_trace(job, agent, folder, &transcript.trace)?;

    let failure = transcript
        .failure
        .map(|failure| agent.redactor(system).text(&failure).into_owned());
    let session = HandoffSession {
        trace: transcript.trace,
        failure,
        inventory: job.current_inventory()?,
        changed_inputs: job.changed_inputs(),
    };
    folder.put_json(PROCESS_FILE, &session.process())?;
    Ok(session)
}

/// Keeps the prompt and the scope of a session in `folder`.
pub fn keep_brief(folder: &StateFolder<'_>, brief: &HandoffBrief) -> Result<()> {
    folder.put(PROMPT_FILE, brief.prompt.as_bytes())?;
    folder.put_json(SCOPE_FILE, &brief.scope)
}

fn keep_trace(job: &HandoffJob<'_>, agent: &HandoffAgent, folder: &StateFolder<'_>, trace: &str) -> Result<()> {
    let documents = job.frozen.task.documents().into_iter();
    let contents = documents.map(|document| job.system.read(&job.frozen.root.join(document)).unwrap_or_default());
    let kept = KeptTrace::new(trace, agent.scrubber(job.system), contents);

    if kept.needs_original {
        folder.put(UNREDACTED_TRACE_FILE, trace.as_bytes())?;
    }
    folder.put(TRACE_FILE, kept.redacted.as_bytes())
}
