//! BRIDGE: the old-style flags that other tools still take from `agentkit verify`.

use agentkit_core::base::path::AbsPath;

use crate::cli::{Args, Flag};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::session;

pub const STATE_ROOT: Flag = Flag::value(
    "state-root",
    "DIR",
    "Where runs are kept [default: ~/.local/state/agentkit/verify]",
);
pub const NETWORK_ISOLATED: Flag = Flag::switch("network-isolated", "You vouch that checks cannot reach the network");
pub const RUN: Flag = Flag::value("run", "DIR", "The run's folder, as `init` printed it").required();

pub fn state_root(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    session::state_root(system, args.get(&STATE_ROOT))
}
