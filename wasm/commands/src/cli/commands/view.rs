//! `agentkit view`: writes the viewer's page, and opens it if a person is there.

use agentkit_core::base::terminal::printable;

use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::log;
use crate::services::view::{self, PageRequest};

/// Write one offline page that shows a proof, run, ledger or trace, and checks it.
#[derive(clap::Args)]
pub struct WritePage {
    /// A proof, Evidence Package or trace, the folder of a run or ledger, or an id in `agentkit log` [default: none].
    #[arg(value_name = "PATH")]
    path: Option<String>,

    /// Where to write the page [default: a temporary file, opened on a terminal].
    #[arg(long, value_name = "FILE")]
    out: Option<String>,
}

impl Command for WritePage {
    const NAME: &str = "view";
    const EXAMPLE: &str = "proof.zip --out proof.html";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let input = match &self.path {
            Some(word) => Some(log::find(system, word)?.into_path()),
            None => None,
        };
        let request = PageRequest {
            input: input.as_deref(),
            out: self.out.as_deref(),
            out_option: "--out",
        };
        let page = view::write_page(system, &request)?;
        // The path is printed at once, since starting a browser takes a while.
        system.print(STDOUT, &format!("{}\n", printable(&page)))?;

        let is_for_a_person = self.out.is_none() && system.host.is_terminal(STDOUT);
        if is_for_a_person && !view::open_in_browser(system, &page).await {
            return Ok(Reply::error("No browser could be started; open that file in one.", 0));
        }
        Ok(Reply::default())
    }
}
