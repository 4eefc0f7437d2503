//! The shared printed forms of a trace.
