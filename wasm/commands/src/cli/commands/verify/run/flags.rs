//! The flags of `verify run`.

use crate::cli::Flag;
pub use crate::cli::commands::ledger::{NODE_TO_VERIFY, USUAL_LEDGER};
pub use crate::cli::commands::proof::flags::{BASE, INCLUDE_TRACES, JSON, KEY, TRACE, WORKDIR};
pub use crate::cli::commands::verify::flags::{NETWORK_ISOLATED, STATE_ROOT};

pub const COMMIT: Flag = Flag::value("commit", "REV", "The commit to verify [default: HEAD]");
pub const CHECK: Flag = Flag::value(
    "check",
    "CMD",
    "Must pass before and after the review. No shell runs it",
)
.repeated();
pub const SETUP: Flag = Flag::value("setup", "CMD", "Run once before the checks, such as `npm ci`").repeated();
pub const ENV: Flag = Flag::value("env", "NAME[=VALUE]", "Passed on besides the usual ones, such as PATH").repeated();
pub const TIMEOUT: Flag = Flag::value(
    "timeout",
    "SECONDS",
    "The limit for each command and the reviewer [default: 1800]",
);
pub const REQUIRE: Flag =
    Flag::value("require", "TEXT", "What must be true of the change, for the reviewer").repeated();
pub const PROTECT: Flag = Flag::value("protect", "PATH", "A file or folder that the commit may not change").repeated();
pub const ALLOW: Flag = Flag::value("allow", "PATH", "A protected path that it may change after all").repeated();
pub const EXPECT_FAIL_ON_BASE: Flag = Flag::switch(
    "expect-fail-on-base",
    "First see whether the commit's tests fail without its change",
);
pub const CONTRACT: Flag = Flag::value("contract", "FILE", "A sealed Task Contract, in place of --require");
pub const PROFILE: Flag = Flag::value(
    "profile",
    "FILE",
    "A sealed profile, in place of --check, --protect and --allow",
);
pub const REVIEWER: Flag = Flag::value("reviewer", "NAME", "claude, codex, codebuddy, gemini or opencode");
pub const REVIEWER_COMMAND: Flag = Flag::value(
    "reviewer-command",
    "CMD",
    "A reviewer that takes the bundle on stdin, and prints its trace",
);
pub const REVIEWER_ENV: Flag = Flag::value(
    "reviewer-env",
    "NAME",
    "A variable for the reviewer alone, besides its usual login",
)
.repeated();
pub const RESUME: Flag = Flag::value("resume", "RUN", "Go on with an unfinished run, by its folder or id");
pub const OUT: Flag = Flag::value("out", "FILE", "Where the proof goes [default: in the run's folder]");

pub const ALL: [Flag; 26] = [
    CHECK,
    REQUIRE,
    REVIEWER,
    REVIEWER_COMMAND,
    REVIEWER_ENV,
    SETUP,
    WORKDIR,
    COMMIT,
    BASE,
    ENV,
    TIMEOUT,
    PROTECT,
    ALLOW,
    EXPECT_FAIL_ON_BASE,
    CONTRACT,
    PROFILE,
    NETWORK_ISOLATED,
    TRACE,
    INCLUDE_TRACES,
    KEY,
    OUT,
    RESUME,
    NODE_TO_VERIFY,
    USUAL_LEDGER,
    STATE_ROOT,
    JSON,
];
