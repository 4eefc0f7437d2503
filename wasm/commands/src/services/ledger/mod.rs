//! Keeps a ledger of work.
