//! Takes what an attempt cost from its worker's trace.

use agentkit_core::orchestrate::ledger::Tokens;

use crate::failure::Result;
use crate::platform::system::System;
use crate::services::traces;

/// The tokens that the trace in the file `name` has used, if it holds a count.
pub fn tokens_in_trace(system: &System<'_>, name: &str) -> Result<Option<Tokens>> {
    let usage = traces::load(system, name, &mut ())?.usage;
    if usage.input == 0 && usage.output == 0 {
        return Ok(None);
    }
    let tokens = Tokens::split(usage.input, usage.output).map_err(|problem| problem.within(name))?;
    Ok(Some(tokens))
}
