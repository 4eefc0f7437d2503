//! Walks a project for its inventory.

use agentkit_core::base::path::AbsPath;
use agentkit_core::scope::inventory::{Entries, Inventory, InventoryEntry, LineCounter};

use crate::failure::Result;
use crate::platform::system::{System, io_failure};

/// Whether an inventory has each file's number of lines. A comparison needs only the digests.
#[derive(Clone, Copy)]
pub enum LineCounts {
    Included,
    Omitted,
}

/// Lists every file and link below `root`. No link is followed.
pub fn take_inventory(system: &System<'_>, root: &AbsPath, line_counts: LineCounts) -> Result<Entries> {
    let mut entries = Entries::new();
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for name in system.list(&folder)? {
            let path = folder.join(&name);
            let Some(relative_path) = path.below(root).filter(|path| Inventory::includes(path)) else {
                continue;
            };

            let stat = system
                .host
                .stat(&path, false)
                .map_err(|errno| io_failure("read", &path, &errno))?;
            if stat.is_file() {
                let lines = match line_counts {
                    LineCounts::Included => Some(count_lines(system, &path)?),
                    LineCounts::Omitted => None,
                };
                let entry = InventoryEntry::file(system.hash_file(&path)?, stat.mode, lines);
                entries.insert(relative_path.to_owned(), entry);
            } else if stat.is_dir() {
                folders.push(path);
            } else if let Ok(target) = system.host.read_link(&path) {
                entries.insert(relative_path.to_owned(), InventoryEntry::link(target));
            }
        }
    }
    Ok(entries)
}

fn count_lines(system: &System<'_>, path: &AbsPath) -> Result<u32> {
    let mut file = system.open(path)?;
    let mut counter = LineCounter::default();
    while let Some(chunk) = file.chunk()? {
        counter.push(&chunk);
    }
    Ok(counter.count())
}
