//! The extensions of known languages that one rule or another passes over. A new language needs no entry here.

/// A word such as `self.r` or `args.cmd` is more often code than the name of a file.
pub const NOT_RECOGNISED_IN_PROSE: &[&str] = &[
    "bash", "bat", "cmd", "fish", "groovy", "m", "mk", "mm", "pm", "r", "zsh",
];

/// The review of a change does not treat these files as source code.
pub const NOT_COUNTED_AS_SOURCE: &[&str] = &["clj", "hs", "ml", "nix", "tf", "zig"];
