//! The exports that the viewer's worker calls. Their JSON has the types of `npm/viewer/generated/models.ts`.

use agentkit_core::base::error::Invalid;
use agentkit_core::verify::proof::Signers;
use agentkit_core::view::{FileSource, OpenedInput};
use wasm_bindgen::prelude::*;

use crate::convert::{JsResult, decode_argument, to_json};

#[wasm_bindgen]
extern "C" {
    /// Files that can be read without waiting, as they can in a worker.
    pub type Files;

    #[wasm_bindgen(method)]
    fn names(this: &Files) -> Vec<String>;
    #[wasm_bindgen(method)]
    fn size(this: &Files, name: &str) -> f64;
    /// Some of the bytes from `offset` on; none means the end.
    #[wasm_bindgen(method, catch)]
    fn read(this: &Files, name: &str, offset: f64) -> Result<Vec<u8>, js_sys::Error>;
}

impl FileSource for Files {
    fn names(&self) -> Vec<String> {
        Files::names(self)
    }

    fn size(&self, name: &str) -> u64 {
        Files::size(self, name) as u64
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        let mut offset = 0.0;
        loop {
            let chunk = self.read(name, offset).map_err(|error| Invalid::new(error.message()))?;
            if chunk.is_empty() || !feed(&chunk) {
                return Ok(());
            }
            offset += chunk.len() as f64;
        }
    }
}

/// The files that the viewer has opened and checked.
#[wasm_bindgen]
pub struct Viewer(OpenedInput);

#[wasm_bindgen]
impl Viewer {
    /// Opens and checks `files`, trusting `signers` if they are given.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "object")] files: &Files,
        signers: Option<Vec<u8>>,
    ) -> JsResult<Self> {
        let signers = signers.as_deref().map(Signers::parse).transpose()?;
        Ok(Self(OpenedInput::new(files, signers.as_ref())?))
    }

    /// Throws unless this is an `allowed_signers` file.
    #[wasm_bindgen(js_name = checkSigners)]
    pub fn check_signers(bytes: &[u8]) -> JsResult<()> {
        Signers::parse(bytes)?;
        Ok(())
    }

    /// All that the page shows at first.
    pub fn view(&self) -> JsResult<String> {
        to_json(&self.0.view)
    }

    /// The text of a log or an attachment.
    pub fn text(&self, name: &str) -> JsResult<String> {
        Ok(self.0.text(name)?)
    }

    /// The view of a trace inside a proof. The timeline then shows that trace.
    #[wasm_bindgen(js_name = openTrace)]
    pub fn open_trace(&mut self, name: &str) -> JsResult<String> {
        to_json(&self.0.open_trace(name)?)
    }

    /// The indexes of the timeline's calls that match a filter.
    #[wasm_bindgen(js_name = findCalls)]
    pub fn find_calls(&self, filter: &str) -> JsResult<Vec<u32>> {
        Ok(self.0.timeline.find(&decode_argument("filter", filter.as_bytes())?))
    }

    /// One row of the timeline.
    pub fn call(&self, index: usize) -> JsResult<String> {
        to_json(&self.0.timeline.row(index))
    }

    /// What one call of the timeline printed.
    pub fn output(&self, index: usize) -> String {
        self.0.timeline.output(index).to_owned()
    }
}
