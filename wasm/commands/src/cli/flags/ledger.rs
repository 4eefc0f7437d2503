//! The shared flags about a ledger.
