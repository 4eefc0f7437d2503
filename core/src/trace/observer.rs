//! The hook through which a check sees the text of results, which a [`Trace`] does not keep.

use super::{ResultText, Trace};

/// Something that sees the text of each result, once, as the trace is read.
pub trait Observer {
    /// Takes the text of one result. `trace` is what has been read so far, and `call` an index into its calls.
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>);

    /// Whether it shows results to a person. Otherwise the text of a harmless call, which proves nothing, may be left out.
    fn displays_results(&self) -> bool {
        false
    }
}

/// The observer for a caller that needs no text.
impl Observer for () {
    fn output(&mut self, _: &Trace, _: usize, _: &ResultText<'_>) {}
}
