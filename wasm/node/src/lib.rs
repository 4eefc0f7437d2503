//! The commands as wasm-bindgen modules, one for each file of `parts/`. This face only converts.

mod host;

use std::task::{Context, Poll, Waker};

use agentkit_commands::Part;
use agentkit_commands::host::Pending;
pub use host::JsHost;
use host::Node;
use wasm_bindgen::prelude::*;

/// A command line that is being run. JavaScript drives it, so that even a trap reaches the caller as an exception.
#[wasm_bindgen]
pub struct Command(Pending<'static, u8>);

/// Makes a file of `parts/` the module of one [`Part`].
#[macro_export]
macro_rules! export {
    ($part:ident) => {
        /// Begins a command line, if this module holds its command.
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub fn start(
            #[wasm_bindgen(unchecked_param_type = "object")] host: $crate::JsHost,
            words: Vec<String>,
        ) -> Option<$crate::Command> {
            $crate::Command::start(agentkit_commands::Part::$part, host, words)
        }
    };
}

impl Command {
    pub fn start(part: Part, host: JsHost, words: Vec<String>) -> Option<Self> {
        part.holds(&words)
            .then(|| Self(Box::pin(async move { part.run(&Node(host), &words).await })))
    }
}

#[wasm_bindgen]
impl Command {
    /// Runs on to the end and returns the exit code, or until the host's latest promise must be awaited.
    pub fn resume(&mut self) -> Option<u8> {
        match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(exit) => Some(exit),
            Poll::Pending => None,
        }
    }
}
