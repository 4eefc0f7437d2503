//! `agentkit log`: lists agents' sessions and agentkit's runs.

mod table;

use agentkit_core::log::Since;
use table::LogTable;

use crate::cli::flags::proofs::JsonResultFlag;
use crate::cli::paint::Paint;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::log::{self, LogRequest, LogScope};

/// How many entries a terminal is shown, unless `--since` says how far to go back.
const SCREENFUL: usize = 20;

/// List agents' sessions and agentkit's runs, newest first, with what did not hold.
#[derive(clap::Args)]
pub struct ListLog {
    /// Go back only this far: 30m, 12h, 7d, 2w, or a date.
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,

    /// List those of every folder, not only of this project.
    #[arg(long)]
    all_projects: bool,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for ListLog {
    const NAME: &str = "log";
    const EXAMPLE: &str = "--since 7d";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let scope = if self.all_projects {
            LogScope::AllProjects
        } else {
            LogScope::here(system)?
        };
        let request = LogRequest {
            scope,
            since: self.since,
        };
        let log = log::list(system, &request);
        if self.json.is_given {
            return Ok(Reply::json(&log));
        }
        if log.entries.is_empty() {
            return Ok(Reply::text(table::nothing_found(&request)));
        }

        let fits_a_screen = self.since.is_none() && system.host.is_terminal(STDOUT);
        let table = LogTable {
            now: system.now(),
            shows_projects: self.all_projects,
            max_entries: if fits_a_screen { SCREENFUL } else { usize::MAX },
            paint: Paint::for_stream(system, STDOUT),
        };
        Ok(Reply::text(table.render(&log.entries)))
    }
}
