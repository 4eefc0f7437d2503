//! What an agent run did, read from its trace.
//!
//! A [`Reader`] takes the bytes of any supported format and builds one [`Trace`]. The text of each result goes by an
//! [`Observer`] and is then dropped. Nothing outside `formats` knows how a vendor writes its events.

mod event;
mod formats;
mod model;
mod reader;
mod recorder;
mod salvage;

pub use formats::Format;
pub use model::{Action, Answer, Call, Damage, Fault, Layout, Output, Place, Status, Trace, Usage};
pub use reader::{MAX_LINE_BYTES, Observer, Reader, SubAgents};
