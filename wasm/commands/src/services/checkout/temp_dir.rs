//! The private folder that holds a checkout's tree, in a place that lends the commit nothing.

use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::checkout::place::Machine;
use serde::{Deserialize, Serialize};

use crate::failure::{Result, fail};
use crate::platform::system::{Access, System};

const FILE: &str = "site.json";

/// The places to try after `TMPDIR`. `/var/tmp` comes first because it is on a disk and outlasts a restart.
const TEMPORARY_FOLDERS: &[&str] = &["/var/tmp", "/tmp"];

/// A folder that was made for one checkout in a temporary folder. It is recorded in the checkout's own, private folder.
#[derive(Serialize, Deserialize)]
pub struct CheckoutTempDir {
    pub folder: AbsPath,
    /// The random name of an empty file in it, which shows that the folder is still the one that was made.
    ///
    /// No other user can learn the name, and so put a folder of theirs in its place. It is also the oldest file there,
    /// and so the first to go when the system clears out old ones.
    marker: String,
}

impl CheckoutTempDir {
    /// Finds the best place for a commit with these files, and makes a folder there unless it is `dir` itself.
    pub fn create_if_needed(
        system: &System<'_>,
        dir: &AbsPath,
        worktrees: &[AbsPath],
        paths: &[&str],
    ) -> Result<Option<Self>> {
        let place = best_place(system, dir, worktrees, paths)?;
        if place == *dir {
            return Ok(None);
        }
        let temp_dir = Self {
            folder: place.join(&folder_name(dir)),
            marker: format!("marker-{}", system.new_id()),
        };
        // The record comes first, so that `verify clean` finds whatever a crash leaves.
        system.write(&dir.join(FILE), json::pretty(&temp_dir).as_bytes())?;
        // This fails if the name is taken, by a link too. So the folder is ours, and its mode is 0700.
        system.make_dir(&temp_dir.folder)?;
        system.create(&temp_dir.folder.join(&temp_dir.marker), b"")?;
        Ok(Some(temp_dir))
    }

    /// The temporary folder of the checkout whose own folder is `dir`, if it has one.
    pub fn recorded_in(system: &System<'_>, dir: &AbsPath) -> Option<Self> {
        let temp_dir: Self = serde_json::from_slice(&system.read(&dir.join(FILE)).ok()?).ok()?;
        // The folder will be removed, so a damaged record must not name any other.
        (temp_dir.folder.name() == folder_name(dir)).then_some(temp_dir)
    }

    /// Whether it is still the folder that was made, and the system has not begun to clear it out.
    pub fn is_intact(&self, system: &System<'_>) -> bool {
        !system.is_link(&self.folder) && system.exists(&self.folder.join(&self.marker))
    }

    /// Removes it, and returns whether it is gone for good, so that its record may go too.
    pub fn remove(&self, system: &System<'_>) -> bool {
        system.remove_all(&self.folder);
        if system.exists(&self.folder) {
            return false;
        }
        let place = self.folder.join("..");
        !system.exists(&place) || system.sync(&place).is_ok()
    }
}

/// The name is short because the commands' own temporary folder may lie in it, and the path of a socket has little room.
fn folder_name(dir: &AbsPath) -> String {
    format!("agentkit-{:.8}", dir.name())
}

/// The first place that nothing speaks against, or else the first that will do.
fn best_place(system: &System<'_>, dir: &AbsPath, worktrees: &[AbsPath], paths: &[&str]) -> Result<AbsPath> {
    let mounts = system
        .read(&AbsPath::root().join("proc/self/mounts"))
        .unwrap_or_default();
    let machine = Machine {
        worktrees,
        mounts: &String::from_utf8_lossy(&mounts),
        exists: &|path| system.exists(path),
    };
    let mut candidates: Vec<&str> = vec![dir];
    // The usual `TMPDIR` of macOS has so long a name that no path of a socket would fit below a checkout there.
    candidates.extend(
        system
            .variable("TMPDIR")
            .filter(|name| !name.starts_with("/var/folders/")),
    );
    candidates.extend(TEMPORARY_FOLDERS);

    let mut second_best = None;
    let mut reasons = String::new();
    for name in candidates {
        let place = system.real_path_so_far(&system.resolve(name)?);
        if !system.is_dir(&place) || !system.can_access(Access::Write, &place) {
            reasons += &format!("\n  {name}: it is no folder that you can write in");
            continue;
        }
        let drawbacks = machine.drawbacks_to(&place);
        match drawbacks.iter().find(|drawback| drawback.rules_out(paths)) {
            Some(drawback) => reasons += &format!("\n  {name}: {drawback}"),
            None if drawbacks.is_empty() => return Ok(place),
            None => second_best = second_best.or(Some(place)),
        }
    }
    let Some(place) = second_best else {
        fail!(
            RuntimeError,
            "there is no clean place for the checkout",
            hint = "set TMPDIR to another folder, or mend one of these:{reasons}"
        );
    };
    Ok(place)
}
