//! `agentkit handoff`: one checked, read-only agent session on some documents, and what may follow from it.

mod render;

use agentkit_core::base::digest::Digest;

use crate::cli::flags::agents::AgentFlags;
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::handoff::{self, CorrectRequest, HandoffAgent, HandoffOutcome, HandoffRequest};

pub static HANDOFF: Group = Group {
    name: "handoff",
    about: "Hand documents to a fresh read-only agent, and check what it read and quoted",
    members: &[
        command::<ReviewDocuments>(),
        command::<RecheckDocuments>(),
        command::<CorrectAnswer>(),
        command::<RunAction>(),
        command::<ReselectDocuments>(),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};

/// Have documents reviewed; with no agent, write task.md for one.
#[derive(clap::Args)]
struct ReviewDocuments {
    #[command(flatten)]
    task: TaskFlags,

    #[command(flatten)]
    agent: AgentFlags,

    #[command(flatten)]
    output: JsonReportFlag,
}

impl Command for ReviewDocuments {
    const NAME: &str = "review";
    const EXAMPLE: &str = "task.toml --out-dir ../reviews --agent claude";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let agent = handoff_agent(self.agent)?;
        let outcome = handoff::review(system, self.task.request(), &agent, None).await?;
        Ok(self.output.reply(&outcome))
    }
}

/// Have a new session answer each finding of the round before.
#[derive(clap::Args)]
struct RecheckDocuments {
    #[command(flatten)]
    task: TaskFlags,

    #[command(flatten)]
    previous: PreviousReportFlag,

    #[command(flatten)]
    agent: AgentFlags,

    #[command(flatten)]
    output: JsonReportFlag,
}

impl Command for RecheckDocuments {
    const NAME: &str = "recheck";
    const EXAMPLE: &str = "task.toml --out-dir ../reviews --previous ../reviews/round-1/report.json --agent claude";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let agent = handoff_agent(self.agent)?;
        let outcome = handoff::review(system, self.task.request(), &agent, Some(&self.previous.file)).await?;
        Ok(self.output.reply(&outcome))
    }
}

/// Show how a corrected answer differs from the reviewer's; once authorised, check and deliver it.
#[derive(clap::Args)]
struct CorrectAnswer {
    #[command(flatten)]
    task: TaskFlags,

    #[command(flatten)]
    previous: PreviousReportFlag,

    /// The corrected copy of the reviewer's answer.
    #[arg(long, value_name = "FILE")]
    answer: String,

    #[command(flatten)]
    authorize: AuthorizeFlag,

    #[command(flatten)]
    output: JsonReportFlag,
}

impl Command for CorrectAnswer {
    const NAME: &str = "correct";
    const EXAMPLE: &str =
        "task.toml --out-dir ../reviews --previous ../reviews/round-1/report.json --answer fixed.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = CorrectRequest {
            handoff: self.task.request(),
            previous_report_file: &self.previous.file,
            answer_file: &self.answer,
            authorization: self.authorize.digest,
        };
        let outcome = handoff::correct(system, request).await?;
        Ok(self.output.reply(&outcome))
    }
}

/// Once authorised, and after a read-only preflight, run the task's command and check its diff.
#[derive(clap::Args)]
struct RunAction {
    #[command(flatten)]
    task: TaskFlags,

    #[command(flatten)]
    authorize: AuthorizeFlag,

    #[command(flatten)]
    agent: AgentFlags,

    #[command(flatten)]
    output: JsonReportFlag,
}

impl Command for RunAction {
    const NAME: &str = "act";
    const EXAMPLE: &str = "task.toml --out-dir ../acts --agent claude --authorize sha256:…";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let agent = handoff_agent(self.agent)?;
        let outcome = handoff::act(system, self.task.request(), &agent, self.authorize.digest).await?;
        Ok(self.output.reply(&outcome))
    }
}

/// Preview a new selection of documents; once authorised, and after a preflight, record it.
#[derive(clap::Args)]
struct ReselectDocuments {
    #[command(flatten)]
    task: TaskFlags,

    #[command(flatten)]
    authorize: AuthorizeFlag,

    #[command(flatten)]
    agent: AgentFlags,

    #[command(flatten)]
    output: JsonReportFlag,
}

impl Command for ReselectDocuments {
    const NAME: &str = "reselect";
    const EXAMPLE: &str = "task.toml --out-dir ../acts";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let agent = handoff_agent(self.agent)?;
        let outcome = handoff::reselect(system, self.task.request(), &agent, self.authorize.digest).await?;
        Ok(self.output.reply(&outcome))
    }
}

#[derive(clap::Args)]
struct TaskFlags {
    /// The task file, in TOML or JSON.
    #[arg(value_name = "TASK")]
    task: String,

    /// Where traces and reports are kept, outside the project.
    #[arg(long, value_name = "DIR")]
    out_dir: String,
}

impl TaskFlags {
    fn request(&self) -> HandoffRequest<'_> {
        HandoffRequest {
            task_file: &self.task,
            out_dir: &self.out_dir,
            out_dir_option: "--out-dir",
        }
    }
}

#[derive(clap::Args)]
struct PreviousReportFlag {
    /// The report.json of the round before.
    #[arg(id = "previous", long, value_name = "REPORT")]
    file: String,
}

#[derive(clap::Args)]
struct AuthorizeFlag {
    /// The user's consent: the digest that is printed without it.
    #[arg(id = "authorize", long, value_name = "DIGEST")]
    digest: Option<Digest>,
}

#[derive(clap::Args)]
struct JsonReportFlag {
    /// Print the report as JSON.
    #[arg(long)]
    json: bool,
}

impl JsonReportFlag {
    fn reply(&self, HandoffOutcome { report, task }: &HandoffOutcome) -> Reply {
        let mut reply = if self.json {
            Reply::json(&report.sealed())
        } else {
            Reply::text(render::text(report, task))
        };
        reply.exit = render::exit_code(report);
        reply
    }
}

fn handoff_agent(flags: AgentFlags) -> Result<HandoffAgent> {
    Ok(HandoffAgent {
        options: flags.into_options()?,
        choice_options: "--agent or --agent-command",
    })
}
