//! What Cursor's stream and its session share: the shape of a message.

pub mod session;
pub mod stream;

use serde::Deserialize;

use super::messages::events::Block;
use crate::trace::event::EventPart;

/// A row's `message`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    content: EventPart<'a, Block<'a>>,
}
