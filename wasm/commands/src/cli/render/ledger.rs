//! The shared printed forms of a ledger.
