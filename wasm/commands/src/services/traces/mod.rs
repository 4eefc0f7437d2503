//! Finds, reads and audits an agent's trace.
