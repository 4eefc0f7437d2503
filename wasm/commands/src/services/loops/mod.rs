//! Runs a bounded loop of attempts and verifications.
