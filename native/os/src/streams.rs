//! Reads and writes that wait. Whoever shares a standard stream may have left it non-blocking.

use std::os::fd::BorrowedFd;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, Result};

/// Waits for at least one byte, and returns at most `limit`. At the end of the stream it returns none.
pub fn read(stream: BorrowedFd<'_>, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit);
    retry_when_ready(stream, PollFlags::IN, || {
        rustix::io::read(stream, spare_capacity(&mut bytes))
    })?;
    Ok(bytes)
}

/// Writes all of `bytes`.
pub fn write_all(stream: BorrowedFd<'_>, bytes: &[u8]) -> Result<()> {
    let mut rest = bytes;
    while !rest.is_empty() {
        let written = retry_when_ready(stream, PollFlags::OUT, || rustix::io::write(stream, rest))?;
        rest = rest.get(written..).unwrap_or_default();
    }
    Ok(())
}

fn retry_when_ready(
    stream: BorrowedFd<'_>,
    readiness: PollFlags,
    mut transfer: impl FnMut() -> Result<usize>,
) -> Result<usize> {
    loop {
        match transfer() {
            Err(Errno::AGAIN | Errno::INTR) => {
                // If the wait fails, the next try shows why.
                let _ = poll(&mut [PollFd::new(&stream, readiness)], None);
            }
            result => return result,
        }
    }
}
