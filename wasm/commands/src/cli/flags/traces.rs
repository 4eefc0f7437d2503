//! The shared flags about a trace.
