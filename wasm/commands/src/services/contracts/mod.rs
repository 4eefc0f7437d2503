//! Drafts, seals and compares contracts.
