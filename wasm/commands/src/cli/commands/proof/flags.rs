//! The flags of `agentkit proof`. `verify run` shares some.

use crate::cli::Flag;

pub const PROOF: Flag = Flag::positional("PROOF", "The proof's zip file").required();
pub const REVISION: Flag = Flag::positional("REV", "The commit [default: HEAD]");
pub const WORKDIR: Flag = Flag::value("workdir", "DIR", "A folder of the repository [default: here]");
pub const BASE: Flag = Flag::value(
    "base",
    "REV",
    "The branch to merge into [default: origin/HEAD, main or master]",
);
pub const OUT: Flag = Flag::value("out", "FILE", "Where the proof goes").required();
pub const KEY: Flag = Flag::value(
    "key",
    "FILE",
    "Sign with this OpenSSH Ed25519 private key; `-` is stdin",
);
pub const TRACE: Flag = Flag::value("trace", "FILE", "A trace of the implementer, to be audited").repeated();
pub const INCLUDE_TRACES: Flag = Flag::switch(
    "include-traces",
    "Put those traces into the proof, not only their audits",
);
pub const SIGNERS: Flag = Flag::value(
    "signers",
    "FILE",
    "The keys to trust, as an OpenSSH allowed_signers file",
);
pub const ALLOW_UNSIGNED: Flag = Flag::switch(
    "allow-unsigned",
    "Disregard signatures, and so trust whoever made the file",
);
pub const COMMIT: Flag = Flag::value("commit", "SHA", "The full id of the commit that it must be about");
pub const CONTRACT_DIGEST: Flag = Flag::value("contract-digest", "DIGEST", "The contract that it must be about");
pub const REPLACE: Flag = Flag::switch(
    "replace",
    "Even in place of a signed proof that says more than this one",
);
pub const MARKDOWN: Flag = Flag::switch("markdown", "For a pull request");
pub const JSON: Flag = Flag::switch("json", "Print the result as JSON");
