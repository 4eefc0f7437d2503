//! Proves the commit of a ledger's node, and records the result there.
