//! The commands as a wasm-bindgen module, for Node. It only converts between JavaScript and Rust.

mod host;

use std::task::{Context, Poll, Waker};

use agentkit_host::Pending;
use host::{JsHost, NodeHost};
use wasm_bindgen::prelude::*;

/// A command line that is being run. JavaScript drives it, so that even a trap reaches the caller as an exception.
#[wasm_bindgen]
pub struct RunningCommand(Pending<'static, u8>);

#[wasm_bindgen]
impl RunningCommand {
    /// Prepares the command line `words`. Nothing runs until the first `resume`.
    #[wasm_bindgen(constructor)]
    pub fn new(#[wasm_bindgen(unchecked_param_type = "object")] host: JsHost, words: Vec<String>) -> Self {
        Self(Box::pin(async move {
            agentkit_commands::run(&NodeHost(host), &words).await
        }))
    }

    /// Runs on to the end and returns the exit code, or until the host's latest promise must be awaited.
    pub fn resume(&mut self) -> Option<u8> {
        match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(exit) => Some(exit),
            Poll::Pending => None,
        }
    }
}
