//! Prints a verdict on a trace. Such a document grows with the trace, so its text is never held whole.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::cli::Reply;
use crate::platform::host::STDOUT;
use crate::platform::system::System;

const CHUNK_BYTES: usize = 256 * 1024;

/// Prints what [`Reply::json`] would, and returns the rest of the reply: exit 1 unless it `passed`.
pub fn print_verdict(system: &System<'_>, document: &impl Serialize, passed: bool) -> Reply {
    match print_json(system, document) {
        Ok(()) => Reply::default().exit_unless(passed, 1),
        Err(error) => Reply::error(&format!("error: {error}"), 3),
    }
}

fn print_json(system: &System<'_>, document: &impl Serialize) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(CHUNK_BYTES, Stdout(system));
    serde_json::to_writer_pretty(&mut stdout, document)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}

/// The host's standard output, as a writer.
struct Stdout<'a>(&'a System<'a>);

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.print_bytes(STDOUT, bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(failure) => Err(io::Error::other(failure.to_string())),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
