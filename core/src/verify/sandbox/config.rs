//! What a user can say of the sandbox: the `[sandbox]` of `agentkit.toml`, and which engine to use.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::record::EngineName;
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::{checked_string, invalid, require};

/// What commands may reach besides their checkout, the system and the toolchains.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// Whether checks may reach the network, as they may by default. Set-up always may.
    pub network: Option<bool>,
    /// The further files and folders that commands may read.
    pub read: Vec<LentPath>,
    /// The further files, folders and sockets that commands may read and change.
    pub write: Vec<LentPath>,
}

checked_string!(
    /// A path that is absolute, or starts in the home folder with `~/`.
    LentPath, is_anchored, { "pattern": "^(/|~/|~$)" }
);

fn is_anchored(text: &str) -> Result<(), Invalid> {
    require!(
        text.starts_with('/') || text.starts_with("~/") || text == "~",
        "must start with `/` or `~/`, and `{text}` does not"
    );
    Ok(())
}

impl LentPath {
    /// Where it leads for a user with that `home`. Without one, a path from `~` leads nowhere.
    pub fn resolve(&self, home: Option<&AbsPath>) -> Option<AbsPath> {
        match self.strip_prefix('~') {
            Some(rest) => Some(home?.join(rest.trim_start_matches('/'))),
            None => Some(AbsPath::root().join(self)),
        }
    }
}

/// The engine that a user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum SandboxChoice {
    /// The best one that works.
    Any,
    Only(EngineName),
    Off,
}

impl SandboxChoice {
    /// The variable that holds the choice.
    pub const VARIABLE: &str = "AGENTKIT_SANDBOX";
}

impl FromStr for SandboxChoice {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text {
            "off" => Ok(Self::Off),
            "bubblewrap" => Ok(Self::Only(EngineName::Bubblewrap)),
            "landlock" => Ok(Self::Only(EngineName::Landlock)),
            "seatbelt" => Ok(Self::Only(EngineName::Seatbelt)),
            _ => Err(invalid!(
                "AGENTKIT_SANDBOX is `{text}`",
                hint = "unset it, or set it to bubblewrap, landlock, seatbelt or off"
            )),
        }
    }
}
