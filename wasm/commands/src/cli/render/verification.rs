//! The shared printed forms of a verification.
