//! Finding a ledger, and the one way to write to it.

use agentkit_core::ledger::{Draft, Ledger};
use agentkit_core::path::AbsPath;
use agentkit_core::terminal::some_of;

use super::flags::LEDGER;
use crate::cli::{Args, Reply};
use crate::commands::EXPECTED_REVISION;
use crate::failure::{Code, Result, fail};
use crate::installation;
use crate::store::{self, Stored, Writer};
use crate::system::System;

/// The folder, in a state root, that holds the ledgers.
pub const LEDGERS: &str = "ledgers";

/// How long a writer waits for the others.
pub const PATIENCE_MS: u64 = 60_000;

pub fn read<'a>(system: &'a System<'a>, args: &Args) -> Result<Stored<'a, Ledger>> {
    Stored::read_even_if_shortened(system, &locate(system, args)?, "ledger")
}

pub async fn lock<'a>(system: &'a System<'a>, args: &Args) -> Result<Writer<'a, Ledger>> {
    let expected = args.number(&EXPECTED_REVISION)?;
    let writer = Writer::open(system, &locate(system, args)?, "ledger", PATIENCE_MS).await?;
    writer.expect_revision(expected)?;
    Ok(writer)
}

pub async fn write(
    system: &System<'_>,
    args: &Args,
    work: impl FnOnce(&mut Draft<'_>) -> Result<(), agentkit_core::invalid::Invalid>,
) -> Result<Reply> {
    let writer = lock(system, args).await?;
    installation::expect_installed(&writer.state().skill_provenance)
        .map_err(|it| Code::InvalidInput.because(it.message))?;
    let (now, new_id) = (system.now(), || system.new_id());
    let mut draft = Draft::open(writer.state(), &writer.folder, now, &new_id)?;
    work(&mut draft)?;
    let drafted = draft.finish();
    drafted.files.iter().try_for_each(|(path, text)| writer.folder.put(path, text.as_bytes()))?;
    Ok(Reply::text(writer.commit_and_show(&drafted.update, now)?))
}

fn locate(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    let dir = system.resolve(args.text(&LEDGER)?)?;
    if store::exists(system, &dir) {
        return Ok(dir);
    }
    system.real_path(&dir)?;
    let ledgers = dir.join(LEDGERS);
    let Ok(mut ids) = system.list(&ledgers) else { fail!(RuntimeError, "{dir} is no ledger: it has no journal") };
    ids.retain(|id| store::exists(system, &ledgers.join(id)));
    match ids.as_slice() {
        [] => fail!(InvalidInput, "{dir} is a state root, and holds no ledger yet"),
        [id] => fail!(InvalidInput, "{dir} is a state root; give {LEDGER} {}", ledgers.join(id)),
        _ => fail!(InvalidInput, "{dir} is a state root; give {LEDGER} {ledgers}/ID, with one of {}", some_of(&ids)),
    }
}
