//! Prints a document that grows with a trace, without holding its text.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::cli::Reply;
use crate::platform::host::STDOUT;
use crate::platform::system::System;

const CHUNK_BYTES: usize = 256 * 1024;

/// Prints what [`Reply::json`] would, and returns the rest of the reply: exit 1 unless it `passed`.
pub fn verdict(system: &System<'_>, document: &impl Serialize, passed: bool) -> Reply {
    let mut stdout = BufWriter::with_capacity(CHUNK_BYTES, Stdout(system));
    let written = serde_json::to_writer_pretty(&mut stdout, document).map_err(io::Error::from);
    match written
        .and_then(|()| stdout.write_all(b"\n"))
        .and_then(|()| stdout.flush())
    {
        Ok(()) => Reply::default().exit_unless(passed, 1),
        Err(error) => Reply::error(&format!("error: {error}"), 3),
    }
}

struct Stdout<'a>(&'a System<'a>);

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .print_bytes(STDOUT, bytes)
            .map(|()| bytes.len())
            .map_err(|failure| io::Error::other(failure.to_string()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
