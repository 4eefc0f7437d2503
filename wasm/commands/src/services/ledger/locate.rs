//! Finds the folder of the ledger that a user means.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::invalid;

use super::pointers::CurrentProject;
use super::{LEDGER_VARIABLE, LEDGERS_FOLDER};
use crate::failure::{ErrorKind, Failure, Result};
use crate::platform::store;
use crate::platform::system::System;

/// The ledger that was `named`, or else that of the environment, or else the one that was begun in this project.
pub async fn locate(system: &System<'_>, named: Option<&str>) -> Result<AbsPath> {
    let Some(named) = named.or_else(|| system.variable(LEDGER_VARIABLE)) else {
        return CurrentProject::here(system).await?.default_ledger(system);
    };
    let dir = system.resolve(named)?;
    if store::exists(system, &dir) {
        return Ok(dir);
    }
    // A path that leads nowhere is refused in the system's own words.
    system.real_path(&dir)?;
    Err(not_a_ledger(system, &dir))
}

/// The refusal of a folder with no journal. The usual slip is to name the state root.
fn not_a_ledger(system: &System<'_>, dir: &AbsPath) -> Failure {
    let ledgers = dir.join(LEDGERS_FOLDER);
    let Ok(mut ids) = system.list(&ledgers) else {
        return ErrorKind::RuntimeError.because(format_args!("{dir} is no ledger: it has no journal"));
    };
    ids.retain(|id| store::exists(system, &ledgers.join(id)));

    let hint = match ids.as_slice() {
        [] => return invalid!("{dir} is a state root, and holds no ledger yet").into(),
        [id] => format!("give --ledger {}", ledgers.join(id)),
        _ => format!("give --ledger {ledgers}/ID, with one of {}", some_of(&ids)),
    };
    invalid!("{dir} is a state root").with_hint(hint).into()
}
