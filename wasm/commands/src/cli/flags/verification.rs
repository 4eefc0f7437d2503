//! The shared flags about a verification.
