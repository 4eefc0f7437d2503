//! The exports that the viewer's worker calls. Their JSON has the types of `npm/viewer/generated/models.ts`.

use agentkit_core::base::error::Invalid;
use agentkit_core::verify::proof::Signers;
use agentkit_core::view::{FileSource, Opened};
use wasm_bindgen::prelude::*;

use crate::crossing::{Answer, answer, argument};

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

#[wasm_bindgen]
pub struct Viewer(Opened);

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "object")] files: &Files,
        signers: Option<Vec<u8>>,
    ) -> Answer<Self> {
        let signers = signers.as_deref().map(Signers::parse).transpose()?;
        Ok(Self(Opened::new(files, signers.as_ref())?))
    }

    /// Throws unless this is an `allowed_signers` file.
    #[wasm_bindgen(js_name = checkSigners)]
    pub fn check_signers(bytes: &[u8]) -> Answer<()> {
        Ok(Signers::parse(bytes).map(drop)?)
    }

    pub fn view(&self) -> Answer {
        answer(&self.0.view)
    }

    pub fn text(&self, name: &str) -> Answer {
        Ok(self.0.text(name)?)
    }

    #[wasm_bindgen(js_name = openTrace)]
    pub fn open_trace(&mut self, name: &str) -> Answer {
        answer(&self.0.open_trace(name)?)
    }

    #[wasm_bindgen(js_name = findCalls)]
    pub fn find_calls(&self, filter: &str) -> Answer<Vec<u32>> {
        Ok(self.0.timeline.find(&argument("filter", filter.as_bytes())?))
    }

    pub fn call(&self, index: usize) -> Answer {
        answer(&self.0.timeline.row(index))
    }

    pub fn output(&self, index: usize) -> String {
        self.0.timeline.output(index).to_owned()
    }
}
