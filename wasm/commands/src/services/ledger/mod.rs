//! Ledgers on disk: beginning one, finding it again, reading it, and the one way to write to it.
//!
//! Where a function takes `named`, that is the ledger's folder as the user wrote it. `None` means the usual ledger.

mod create;
mod locate;
mod pointers;
mod read;
mod tokens;
mod write;

pub use create::{
    CreatedLedger, DefaultObstacle, InitRequest, NewLedgerOptions, PlanReport, PlanRequest, init, make_default, plan,
};
pub use read::{batch, doctor, read, read_to_continue, report, status};
pub use tokens::tokens_in_trace;
pub use write::{WriteReport, WriteTarget, abandon, rebuild, rehearse, write};

/// The folder, in a state root, that holds the ledgers.
const LEDGERS_FOLDER: &str = "ledgers";

/// The variable that names the usual ledger.
const LEDGER_VARIABLE: &str = "AGENTKIT_LEDGER";

/// How long a writer waits for the others.
const LOCK_WAIT_MS: u64 = 60_000;
