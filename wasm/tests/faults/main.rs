//! Crashes, failing writes, power cuts and tampering, tried exhaustively on a host in memory.
//!
//! With `--nocapture`, each case prints one line.
#![cfg(test)]

mod disk;
mod documents;
mod ledgers;
mod process;
mod repository;
mod runs;
mod tamper;
mod world;
