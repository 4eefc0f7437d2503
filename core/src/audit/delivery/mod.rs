//! Where the work has gone: commits, pushes, pull requests, CI and deployments.
//!
//! 1. `action` says what a step of a command, or a call of a tool, sets out to do.
//! 2. `observer` reads each output once, and keeps the `signs` of how that went, and the `commit_ids` in it.
//! 3. `events` and `looks` make an `event` of each action, by its signs and its exit status, and `log` indexes them.
//! 4. `judge` holds a claim against the log, and `state` reports the last event of each kind.
//!
//! The user, a sub-agent or a script can commit and push unseen. So the lack of an event is mostly a doubt.

mod action;
mod ci_runs;
mod commit_ids;
mod event;
mod events;
mod forge_actions;
mod hooks;
mod judge;
mod log;
mod looks;
mod observer;
mod signs;
mod silence;
mod state;
mod visibility;

pub use hooks::{has_committed_in_this_turn, have_hooks_passed_since};
pub use judge::judge;
pub use log::DeliveryLog;
pub use observer::DeliveryObserver;
pub use state::state;
