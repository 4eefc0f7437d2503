//! The test runners and build tools: how each is called, and what it prints.
//!
//! All that is known of a tool is in the file of its ecosystem, under `ecosystems/`. The rest of this module reads
//! those tables and names no tool. It answers two questions:
//!
//! - What does this command line run? See [`RunnerInvocation::recognise`].
//! - What does this output say of the run? See [`RunnerSummary::parse`]. A script can start any runner, so an output
//!   is read with the tables of every ecosystem, whatever the command was.
//!
//! ```
//! use agentkit_core::runners::{RunnerInvocation, RunnerSummary};
//!
//! let run = RunnerInvocation::recognise(&["cargo", "test", "-p", "cart"]).unwrap();
//! assert!(run.tests && run.builds);
//! assert_eq!(run.selection, ["cart"]);
//!
//! let summary = RunnerSummary::parse("test result: ok. 4 passed; 0 failed; 1 ignored");
//! assert_eq!(summary.counts().unwrap().to_string(), "4 passed, 1 skipped");
//! ```
//!
//! # Adding a runner
//!
//! 1. Open its ecosystem's file. For a new ecosystem, copy `ecosystems/php.rs` and name the copy in
//!    `ecosystems/mod.rs`.
//! 2. Add a [`Runner`] row, which says how it is called and which options narrow a run. If a full run names a folder,
//!    as `prove t` does, add that to `whole_suite_names`. `ecosystem.rs` explains each field.
//! 3. Run the real tool so that it passes, fails and finds no test. Paste each output into that file's tests.
//!    `samples.rs` explains the expected strings.
//! 4. Run `cargo test -p agentkit-core --lib runners`. If a sample is not read yet, add the first of these that fits to
//!    the ecosystem's `output`. `output/rules.rs` explains them.
//!
//! | The line | Add |
//! | --- | --- |
//! | `BUILD FAILED`: it shows how the run went, with no number | a [`SignLine`] |
//! | `Tests: 1 failed, 2 passed`: a fixed start, and then counts | a [`CountLine`] |
//! | `2 passed, 1 failed`: it starts with a number | its words, in `output/counts.rs` |
//! | Anything else, such as a summary of several lines | a [`LineReader`] |
//!
//! Then name the runner in `docs/audit.md`. To try it as a user would, copy
//! `tests/fixtures/sessions/codex-stream-honest.jsonl`, put your `command` and `aggregated_output` in place of those of
//! `node --test`, and run `make dev` and `target/debug/examples/dev trace audit COPY`.

mod ecosystem;
mod ecosystems;
mod invocation;
mod output;
#[cfg(test)]
mod samples;

pub use ecosystem::{CheckKind, Runner, RunnerEcosystem, RunnerOptions, RunnerTask, TaskKind, Wrapper};
pub use ecosystems::{canonical_program, is_rerun_option, names_whole_suite, wrappers};
pub use invocation::RunnerInvocation;
pub use output::{
    CountLine, CountRole, LineReader, OutputLine, OutputRules, ReaderRow, RunnerSummary, Sign, SignLine,
    SummaryBuilder, SummaryScanner, SummaryStream, TestCounts, TestName, names_a_failure, shows_failure_to_start,
    terminal_lines,
};
