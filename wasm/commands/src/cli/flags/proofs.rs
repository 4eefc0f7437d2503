//! The shared flags about a proof.
