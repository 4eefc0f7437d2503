//! The shared printed forms of a proof.
