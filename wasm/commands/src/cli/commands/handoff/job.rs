//! What every handoff does: freeze its task and project, run one session, and keep the records.

use agentkit_core::agents::launch::{LaunchRequest, VariableName};
use agentkit_core::base::digest::Digest;
use agentkit_core::base::field::word;
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::{Redactor, Scrubber};
use agentkit_core::orchestrate::handoff::{
    Authorized, ClearedAction, Grant, HandoffBrief, HandoffProblem, HandoffProblemCode, HandoffReport, HandoffTask,
    Preflight, SessionRecord,
};
use agentkit_core::scope::inventory::{Entries, changes};
use agentkit_core::{invalid, require};

use super::claim::{CHECKS_FILE, REPORT_FILE, ReservedFolder, TRACE_FILE, UNREDACTED_TRACE_FILE};
use super::{AGENT, AGENT_COMMAND, AGENT_ENV, JSON, OUT_DIR, TASK, show};
use crate::cli::commands::trace::inventory::{self, CountsLines};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::agent::{self, Agent, AgentChoice};

pub struct HandoffJob<'a> {
    pub system: &'a System<'a>,
    args: &'a Args,
    pub task: HandoffTask,
    /// A real path.
    pub root: AbsPath,
    /// The project's inventory, before anything ran.
    pub before: Entries,
    /// The files that must stay as they are until the session ends, wherever they lie.
    inputs: Vec<(AbsPath, Digest)>,
    /// The variables that the agent gets besides its usual ones.
    agent_variables: Vec<VariableName>,
}

impl<'a> HandoffJob<'a> {
    pub fn open(system: &'a System<'a>, args: &'a Args) -> Result<Self> {
        let name = args.text(&TASK)?;
        let (task, file) = (system.input(name, HandoffTask::parse)?, system.resolve(name)?);
        let root =
            system.real_path(&system.join_through_links(&file.join(".."), task.project.as_deref().unwrap_or(".")))?;
        require!(system.is_dir(&root), "the project {root} is no folder");
        let agent_variables = crate::cli::flags::agents::extra_variables(args, &AGENT_ENV)?;
        let mut job = Self {
            system,
            args,
            task,
            root,
            before: Entries::new(),
            inputs: Vec::new(),
            agent_variables,
        };
        job.place("")?;
        job.before = job.inventory()?;
        job.pin(name)?;
        Ok(job)
    }

    /// Has a file watched until the session ends, and returns its digest. A pipe has none, and cannot change once read.
    pub fn pin(&mut self, name: &str) -> Result<Option<Digest>> {
        let path = self.system.resolve(name)?;
        let digest = self
            .system
            .is_file(&path)
            .then(|| self.system.hash_file(&path))
            .transpose()?;
        self.inputs.extend(digest.map(|digest| (path, digest)));
        Ok(digest)
    }

    /// The paths of the project that are no longer as they were.
    pub fn changes(&self) -> Result<Vec<String>> {
        Ok(changes(&self.before, &self.inventory()?)
            .into_iter()
            .map(str::to_owned)
            .collect())
    }

    fn inventory(&self) -> Result<Entries> {
        inventory::take(self.system, &self.root, CountsLines::Skip)
    }

    pub fn agent(&self) -> Result<Option<Agent>> {
        let choice = AgentChoice::from_flags(self.args, &AGENT, &AGENT_COMMAND)?;
        choice.map(|choice| Agent::find(self.system, choice)).transpose()
    }

    /// The folder of that name in the out-dir, which need not exist.
    pub fn place(&self, name: &str) -> Result<StateFolder<'a>> {
        let path = self
            .system
            .real_path_so_far(&self.system.resolve(self.args.text(&OUT_DIR)?)?.join(name));
        require!(
            path.below(&self.root).is_none(),
            "{OUT_DIR} must lie outside the project, {}",
            self.root
        );
        Ok(StateFolder {
            system: self.system,
            path,
        })
    }

    /// Runs the agent, keeps its trace, and hands `judge` the session and the inputs that have changed.
    pub async fn session<T>(
        &self,
        agent: &Agent,
        brief: &HandoffBrief,
        folder: &StateFolder<'_>,
        judge: impl FnOnce(&SessionRecord<'_>, Vec<HandoffProblem>) -> T,
    ) -> Result<T> {
        keep_brief(folder, brief)?;
        // The agent gets no look at the records, and leaves nothing among them.
        let (system, scratch) = (self.system, self.place(&format!(".{}.tmp", self.system.new_id()))?.path);
        let (papers, desk) = (&scratch.join("papers"), &scratch.join("desk"));
        system.make_dirs(papers)?;
        let request = LaunchRequest {
            project: &self.root,
            inputs_dir: papers,
            scratch_dir: desk,
            answer_schema: brief.answer_schema.as_ref(),
            prompt: &brief.prompt,
            environment: system.environment(),
            extra_variables: &self.agent_variables,
        };
        let task = agent::AgentRequest {
            launch: request,
            variable_option: "--agent-env",
            timeout_ms: self.task.timeout_ms(),
            lock: None,
        };
        let transcript = agent.run(system, &task).await;
        system.remove_all(&scratch);
        let transcript = transcript.inspect_err(|_| system.remove_all(&folder.path))?;
        self.keep_trace(folder, &transcript.trace)?;

        let failure = transcript
            .failure
            .map(|failure| self.redactor().text(&failure).into_owned());
        let session = SessionRecord {
            trace: &transcript.trace,
            failure: failure.as_deref(),
            files: system,
            after: &self.inventory()?,
        };
        folder.put_json("process.json", &session.process())?;
        let changed = self
            .inputs
            .iter()
            .filter(|(path, digest)| system.hash_file(path).ok() != Some(*digest));
        let changed = changed.map(|(path, _)| {
            HandoffProblem::new(
                HandoffProblemCode::InputChanged,
                format!("{path} changed while the agent ran"),
            )
        });
        Ok(judge(&session, changed.collect()))
    }

    /// Keeps the trace without its secrets. If a document has one, the redacted trace cannot show that it was read.
    /// Only then is the original kept too, so that the reads can be checked again.
    fn keep_trace(&self, folder: &StateFolder<'_>, trace: &str) -> Result<()> {
        let passed = VariableName::select(&self.agent_variables, self.system.environment());
        let mut scrubber = Scrubber::for_environment(self.system.environment()).with_passed(&passed);
        let mut is_original_needed = false;
        for document in self.task.documents() {
            let bytes = self.system.read(&self.root.join(document)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            scrubber.learn(&text);
            is_original_needed |= scrubber.text(&text) != text;
        }
        if is_original_needed {
            folder.put(UNREDACTED_TRACE_FILE, trace.as_bytes())?;
        }
        folder.put(TRACE_FILE, scrubber.json(trace).as_bytes())
    }

    /// Runs the preflight of an authorised deed, and notes it in the report.
    pub async fn clear(
        &self,
        preflight: &Preflight<'_>,
        grant: &Grant,
        authorized: Authorized,
        report: &mut HandoffReport,
    ) -> Result<(ReservedFolder<'a>, Result<ClearedAction, Vec<HandoffProblem>>)> {
        let agent = self
            .agent()?
            .ok_or_else(|| invalid!("the preflight needs {AGENT} or {AGENT_COMMAND}"))?;
        let name = format!("{}-{:.12}", word(&report.handoff), grant.digest.hex());
        let advice = "show its report to the user, who may allow another in a new --out-dir";
        let folder = ReservedFolder::take(self.place(&name)?, report.handoff, advice).await?;
        let judge = |session: &SessionRecord<'_>, seen| preflight.judge(authorized, session, seen);
        let outcome = self.session(&agent, &preflight.brief, &folder, judge).await?;
        keep_checks(&folder, outcome.checks)?;
        report.session_id = outcome.session_id;
        Ok((folder, outcome.clearance))
    }

    pub fn redactor(&self) -> Redactor {
        let environment = self.system.environment();
        Redactor::for_environment(environment).with_passed(&VariableName::select(&self.agent_variables, environment))
    }

    /// Keeps the report in `folder`, if there is one, and prints it.
    pub fn conclude(&self, report: HandoffReport, folder: Option<&StateFolder<'_>>) -> Result<Reply> {
        let report = HandoffReport {
            folder: folder.map(|folder| folder.path.clone()),
            ..report
        };
        folder.map_or(Ok(()), |folder| folder.put_json(REPORT_FILE, &report.sealed()))?;
        let reply = if self.args.has(&JSON) {
            Reply::json(&report.sealed())
        } else {
            Reply::text(show::text(&report, &self.task))
        };
        Ok(Reply {
            exit: show::exit_code(&report),
            ..reply
        })
    }
}

pub fn keep_brief(folder: &StateFolder<'_>, brief: &HandoffBrief) -> Result<()> {
    folder.put("task.md", brief.prompt.as_bytes())?;
    folder.put_json("scope.json", &brief.scope)
}

pub fn keep_checks(folder: &StateFolder<'_>, checks: Option<Value>) -> Result<()> {
    checks.map_or(Ok(()), |checks| folder.put_json(CHECKS_FILE, &checks))
}
