//! The file that `--out` names. It may take the place of an earlier output of its kind, and of nothing else.

use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::proof;
use agentkit_core::verify::review;
use agentkit_core::{require, view};

use crate::failure::Result;
use crate::platform::system::{Access, System};

/// The most that is read to tell whether a file is a bundle. No bundle comes near this size.
const MAX_BUNDLE: Limit = Limit::mib(64, "name another --out");

/// What a command writes to the file that the user names.
#[derive(Clone, Copy)]
pub enum OutputKind {
    Proof,
    /// A page of the viewer.
    Page,
    /// What a reviewer is given.
    Bundle,
}

impl OutputKind {
    /// Refuses a place that cannot be written, or that holds something of the user's.
    pub fn admit(self, system: &System<'_>, out: &AbsPath) -> Result<()> {
        let folder = out.join("..");
        let is_writable = system.is_dir(&folder) && system.can_access(Access::Write, &folder) && !system.is_dir(out);
        require!(
            is_writable,
            "--out must name a file in a folder that exists and is writable, not {out}"
        );

        // A link is looked at itself, because the new file would take the link's place.
        let Some(found) = system.stat_no_follow(out) else {
            return Ok(());
        };
        let is_of_this_kind = || self.is_at(system, out).unwrap_or(false);
        let is_replaceable = found.is_file() && (found.size == 0 || is_of_this_kind());
        let kind = self.name();
        require!(
            is_replaceable,
            "--out would overwrite {out}, which is no {kind}",
            hint = "name another file"
        );
        Ok(())
    }

    /// Whether the file at `path` is an output of this kind.
    fn is_at(self, system: &System<'_>, path: &AbsPath) -> Result<bool> {
        let mut file = system.open(path)?;
        Ok(match self {
            Self::Proof => proof::is_a_proof(&file.read_to_end(proof::MAX_SIZE)?),
            Self::Page => view::is_a_page(&file.chunk()?.unwrap_or_default()),
            Self::Bundle => review::is_a_bundle(&file.read_to_end(MAX_BUNDLE)?),
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Proof => "proof",
            Self::Page => "page of agentkit's",
            Self::Bundle => "review bundle",
        }
    }
}
