//! How a ledger begins.

use agentkit_core::contract::Contract;
use agentkit_core::inputs::CONTRACT_FILE;
use agentkit_core::json::{self, json};
use agentkit_core::ledger::Ledger;

use super::flags::{CONTRACT, LEDGER_ID, STATE_ROOT};
use super::session::{LEDGERS, PATIENCE_MS};
use crate::cli::{Args, Reply};
use crate::commands::{ALLOW_REPOSITORY_STATE, keep_state_outside};
use crate::failure::Result;
use crate::installation::{VERSION, orchestrate_skill};
use crate::store::Seed;
use crate::system::System;

pub async fn init(system: &System<'_>, args: &Args) -> Result<Reply> {
    let contract = Contract::parse(system.input_object(args.text(&CONTRACT)?)?)?;
    let id = args.parsed(&LEDGER_ID)?.unwrap_or_else(|| system.new_id());
    let ledger = Ledger::begin(id, &contract, orchestrate_skill(), VERSION, system.now())?;
    let root = match args.get(&STATE_ROOT) {
        Some(root) => system.resolve(root)?,
        None => system.state_home()?.join("orchestrate"),
    };
    let repository = system.resolve(&contract.environment.repository)?;
    if *contract.environment.repository != *"none" && system.exists(&repository) && !args.has(&ALLOW_REPOSITORY_STATE) {
        keep_state_outside(system, &root, &repository)?;
    }
    let (dir, files) = (root.join(LEDGERS).join(&ledger.ledger_id), [(CONTRACT_FILE, json::pretty(contract.json()))]);
    Seed::new(&ledger, None, ledger.created_at, &files)?.create_or_take_over(system, &dir, PATIENCE_MS).await?;
    Ok(Reply::json(&json!({
        "ledger_id": ledger.ledger_id, "ledger_dir": dir, "ledger": dir, "state_root": root, "revision": 0,
    })))
}
