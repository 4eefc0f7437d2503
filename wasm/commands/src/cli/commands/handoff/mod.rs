//! `agentkit handoff`: one checked, read-only agent session on some documents, and what may follow from it.

mod act;
mod claim;
mod correct;
mod job;
mod reselect;
mod review;
mod show;

use crate::cli::{Flag, Group, error_format};
use crate::command;

const TASK: Flag = Flag::positional("TASK", "The task file, in TOML or JSON").required();
const OUT_DIR: Flag = Flag::value(
    "out-dir",
    "DIR",
    "Where traces and reports are kept, outside the project",
)
.required();
const AGENT: Flag = Flag::value("agent", "NAME", "claude, codex, codebuddy, gemini or opencode");
const AGENT_COMMAND: Flag = Flag::value(
    "agent-command",
    "CMD",
    "A command that takes the prompt on stdin, and prints a trace",
);
const AGENT_ENV: Flag =
    Flag::value("agent-env", "NAME", "A variable for the agent, besides its usual login").repeated();
const PREVIOUS: Flag = Flag::value("previous", "REPORT", "The report.json of the round before").required();
const ANSWER: Flag = Flag::value("answer", "FILE", "The corrected copy of the reviewer's answer").required();
const AUTHORIZE: Flag = Flag::value(
    "authorize",
    "DIGEST",
    "The user's consent: the digest that is printed without it",
);
const JSON: Flag = Flag::switch("json", "Print the report as JSON");

pub static HANDOFF: Group = Group {
    name: "handoff",
    about: "Hand documents to a fresh read-only agent, and check what it read and quoted",
    members: &[
        command!("review" => review::review,
            about: "Have documents reviewed; with no agent, write task.md for one",
            example: "task.toml --out-dir ../reviews --agent claude",
            flags: [TASK, OUT_DIR, AGENT, AGENT_COMMAND, AGENT_ENV, JSON],
        ),
        command!("recheck" => review::review,
            about: "Have a new session answer each finding of the round before",
            example: "task.toml --out-dir ../reviews --previous ../reviews/round-1/report.json --agent claude",
            flags: [TASK, OUT_DIR, PREVIOUS, AGENT, AGENT_COMMAND, AGENT_ENV, JSON],
        ),
        command!("correct" => correct::correct,
            about: "Show how a corrected answer differs from the reviewer's; once authorised, check and deliver it",
            example: "task.toml --out-dir ../reviews --previous ../reviews/round-1/report.json --answer fixed.json",
            flags: [TASK, OUT_DIR, PREVIOUS, ANSWER, AUTHORIZE, JSON],
        ),
        command!("act" => act::act,
            about: "Once authorised, and after a read-only preflight, run the task's command and check its diff",
            example: "task.toml --out-dir ../acts --agent claude --authorize sha256:…",
            flags: [TASK, OUT_DIR, AUTHORIZE, AGENT, AGENT_COMMAND, AGENT_ENV, JSON],
        ),
        command!("reselect" => reselect::reselect,
            about: "Preview a new selection of documents; once authorised, and after a preflight, record it",
            example: "task.toml --out-dir ../acts",
            flags: [TASK, OUT_DIR, AUTHORIZE, AGENT, AGENT_COMMAND, AGENT_ENV, JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};
