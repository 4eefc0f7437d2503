//! Crashes, failing writes, power cuts and tampering, tried exhaustively on a host in memory.
//!
//! To cover a command that writes, give [`world::World::survive`] its command line and a function that audits what it
//! stores. To cover a stored format, call [`tamper::each_field`]. With `--nocapture`, each case prints one line.
#![cfg(test)]

// The simulated machine, and the inputs that tests share.
mod children;
mod disk;
mod documents;
mod process;
mod tamper;
mod world;

// The tests, by subject.
mod files;
mod forgeries;
mod handoffs;
mod ledger_gates;
mod ledgers;
mod loops;
mod nodes;
mod proofs;
mod runs;
