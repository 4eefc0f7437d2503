//! Verifies one commit, step by step.
