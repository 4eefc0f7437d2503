//! Reads, signs, stores and judges proofs.
