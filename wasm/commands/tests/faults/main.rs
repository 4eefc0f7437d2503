//! Crashes, failing writes, power cuts and tampering, tried exhaustively on a host in memory.
//!
//! With `--nocapture`, each case prints one line.
#![cfg(test)]

mod children;
mod disk;
mod documents;
mod files;
mod handoffs;
mod ledgers;
mod loops;
mod nodes;
mod process;
mod proofs;
mod runs;
mod tamper;
mod world;
