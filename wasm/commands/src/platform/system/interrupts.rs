//! Lets Ctrl-C end a long computation.
//!
//! Once a child has been started, a signal is only noted, so that the command can tidy up. Node notes it only while the
//! command waits.

use super::System;
use crate::failure::Result;

/// A pause takes Node a millisecond or two.
const INTERVAL_MS: u64 = 50;

/// The pauses of one computation, which asks for one between its steps.
pub struct InterruptPoller<'a> {
    system: &'a System<'a>,
    last_ms: u64,
}

impl<'a> InterruptPoller<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        Self {
            system,
            last_ms: system.host.monotonic_ms(),
        }
    }

    pub async fn stop_if_interrupted(&mut self) -> Result<()> {
        let host = self.system.host;
        if host.monotonic_ms() >= self.last_ms + INTERVAL_MS {
            host.sleep(0).await;
            self.last_ms = host.monotonic_ms();
        }
        self.system.stop_if_interrupted()
    }
}
