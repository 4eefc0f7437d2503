//! Settles what a worker needs before its dispatch.
