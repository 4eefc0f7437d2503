//! The rules that keep a fresh checkout, and the machine around it, from deciding the verdict on a commit.

pub mod files;
pub mod git_settings;
pub mod isolation;
pub mod packages;
pub mod place;
pub mod python;
pub mod trouble;
pub mod warm;
