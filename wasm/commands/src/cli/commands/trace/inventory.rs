//! Walks a project for its inventory.

use agentkit_core::base::path::AbsPath;
use agentkit_core::scope::inventory::{Entries, Inventory, InventoryEntry, LineCounter};

use crate::failure::Result;
use crate::platform::system::{System, io_failure};

/// A comparison needs only the digests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CountsLines {
    Count,
    Skip,
}

/// Every file and link below `root`. No link is followed.
pub fn take(system: &System<'_>, root: &AbsPath, lines: CountsLines) -> Result<Entries> {
    let (mut entries, mut folders) = (Entries::new(), vec![root.clone()]);
    while let Some(folder) = folders.pop() {
        for path in system.list(&folder)?.iter().map(|name| folder.join(name)) {
            let Some(name) = path.below(root).filter(|name| Inventory::includes(name)) else {
                continue;
            };
            let stat = system
                .host
                .stat(&path, false)
                .map_err(|errno| io_failure("read", &path, &errno))?;
            if stat.is_file() {
                let lines = (lines == CountsLines::Count)
                    .then(|| count_lines(system, &path))
                    .transpose()?;
                entries.insert(
                    name.to_owned(),
                    InventoryEntry::file(system.hash_file(&path)?, stat.mode, lines),
                );
            } else if stat.is_dir() {
                folders.push(path);
            } else if let Ok(target) = system.host.read_link(&path) {
                entries.insert(name.to_owned(), InventoryEntry::link(target));
            }
        }
    }
    Ok(entries)
}

fn count_lines(system: &System<'_>, path: &AbsPath) -> Result<u32> {
    let (mut source, mut counter) = (system.open(path)?, LineCounter::default());
    while let Some(chunk) = source.chunk()? {
        counter.push(&chunk);
    }
    Ok(counter.count())
}
