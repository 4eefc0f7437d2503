//! The fields of the events that Claude Code and CodeBuddy share.

use serde::Deserialize;

use crate::trace::TokenUsage;
use crate::trace::event::{Content, EventPart, Field};
use crate::trace::recorder::Recorder;

/// A stream's event, or a session's row. The `camel_` fields are a session's spellings, and a row can have both.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event<'a> {
    #[serde(borrow)]
    pub r#type: Field<'a>,
    pub subtype: Field<'a>,
    session_id: Field<'a>,
    #[serde(rename = "sessionId")]
    camel_session_id: Field<'a>,
    pub cwd: Field<'a>,
    pub message: EventPart<'a, Message<'a>>,
    #[serde(rename = "_messageId")]
    pub turn_id: Field<'a>,
    pub parent_tool_use_id: Field<'a>,
    #[serde(rename = "isSidechain")]
    pub is_sidechain: Field<'a>,
    tool_use_result: Field<'a>,
    #[serde(rename = "toolUseResult")]
    camel_tool_use_result: Field<'a>,
    is_api_error_message: Field<'a>,
    #[serde(rename = "isApiErrorMessage")]
    camel_is_api_error_message: Field<'a>,
    #[serde(rename = "isCompactSummary")]
    pub is_compact_summary: Field<'a>,
    #[serde(rename = "isMeta")]
    is_meta: Field<'a>,
    #[serde(rename = "isSynthetic")]
    is_synthetic: Field<'a>,
    #[serde(rename = "gitBranch")]
    pub git_branch: Field<'a>,
    timestamp: Field<'a>,
    #[serde(rename = "__timestamp")]
    codebuddy_timestamp: Field<'a>,
    #[serde(rename = "forkedFrom")]
    forked_from: Field<'a>,
    /// Why the call whose result it holds was refused, in later versions.
    #[serde(rename = "toolDenialKind")]
    denial: Field<'a>,
    pub uuid: Field<'a>,
    /// The row before it in its session.
    #[serde(rename = "parentUuid")]
    pub parent_uuid: Field<'a>,
    pub data: EventPart<'a, Progress<'a>>,
    #[serde(rename = "parentToolUseID")]
    pub progress_of: Field<'a>,
    pub attachment: Field<'a>,
    pub task_id: Field<'a>,
    pub status: Field<'a>,
    pub summary: Field<'a>,
    pub is_error: Field<'a>,
    pub result: Field<'a>,
    pub structured_output: Field<'a>,
    pub usage: Field<'a>,
}

impl<'a> Event<'a> {
    /// The session's id, in either spelling.
    pub fn session_id(&self) -> Field<'a> {
        self.camel_session_id.or(self.session_id)
    }

    /// When it happened.
    pub fn time(&self) -> Field<'a> {
        self.timestamp.or(self.codebuddy_timestamp)
    }

    /// Whether the agent's program wrote this message of the user.
    pub fn is_hidden(&self) -> bool {
        self.is_meta.or(self.is_synthetic).is_true()
    }

    /// Whether it is a copy of a row of another session.
    pub fn is_forked(&self) -> bool {
        self.forked_from.is_present()
    }

    /// What the event notes of its result besides the text.
    pub fn result_notes(&self) -> ResultNotes<'a> {
        ResultNotes {
            details: self.camel_tool_use_result.or(self.tool_use_result),
            is_denied: self.denial.is_present(),
        }
    }

    /// Whether its message is an error of the model's API, which is worded as if the model had said it.
    pub fn is_api_error(&self) -> bool {
        self.camel_is_api_error_message.or(self.is_api_error_message).is_true()
    }

    /// Whether it holds a message of the model.
    pub fn has_assistant_message(&self) -> bool {
        matches!(&self.message, EventPart::Object(message) if message.role.text_or_empty() == "assistant")
    }
}

/// What an event notes of its result besides the text.
#[derive(Clone, Copy)]
pub(super) struct ResultNotes<'a> {
    pub details: Field<'a>,
    pub is_denied: bool,
}

/// The `data` of a `progress` row.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Progress<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    message: EventPart<'a, RelayedEvent<'a>>,
}

/// A sub-agent's event, as a `progress` row repeats it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RelayedEvent<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    message: EventPart<'a, Message<'a>>,
    tool_use_result: Field<'a>,
}

impl<'a> Progress<'a> {
    /// The sub-agent's event that it repeats, if it tells of a sub-agent. `cwd` is the folder that its row names.
    pub fn into_event(self, cwd: Field<'a>) -> Option<Event<'a>> {
        if !matches!(&*self.r#type.text_or_empty(), "agent_progress" | "skill_progress") {
            return None;
        }
        let relayed = self.message.object();
        Some(Event {
            r#type: relayed.r#type,
            message: relayed.message,
            tool_use_result: relayed.tool_use_result,
            cwd,
            ..Event::default()
        })
    }
}

/// An event's `message`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    #[serde(borrow)]
    pub id: Field<'a>,
    role: Field<'a>,
    pub model: Field<'a>,
    pub content: EventPart<'a, Block<'a>>,
    pub usage: Field<'a>,
}

/// One part of a message: some text, a call or a result.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(borrow)]
    pub r#type: Field<'a>,
    pub text: Field<'a>,
    pub id: Field<'a>,
    pub name: Field<'a>,
    pub input: Field<'a>,
    /// pi's name for the `input`.
    pub arguments: Field<'a>,
    pub tool_use_id: Field<'a>,
    pub content: Content<'a>,
    pub is_error: Field<'a>,
    #[serde(rename = "_meta")]
    pub meta: Field<'a>,
}

impl Block<'_> {
    /// Whether it is a call of a tool.
    pub fn is_call(&self) -> bool {
        self.r#type.text_or_empty() == "tool_use"
    }

    /// Whether it is the result of a call.
    pub fn is_result(&self) -> bool {
        self.r#type.text_or_empty() == "tool_result"
    }

    /// Whether its type or its text cannot be read.
    pub fn is_unusable(&self) -> bool {
        self.r#type.text().is_none() || self.text.is_unusable_text()
    }
}

/// The blocks of a message. A string is one block of text.
pub fn blocks<'a>(content: EventPart<'a, Block<'a>>, recorder: &mut Recorder<'_>) -> Vec<Block<'a>> {
    match content {
        EventPart::Other(text) if !text.is_present() => Vec::new(),
        EventPart::Other(text) if !text.is_unusable_text() => vec![Block {
            text,
            ..Block::default()
        }],
        EventPart::List(blocks) => {
            if blocks.iter().any(Block::is_unusable) {
                recorder.note_unusable("content");
            }
            blocks
        }
        EventPart::Other(_) | EventPart::Object(_) => {
            recorder.note_unusable("content");
            Vec::new()
        }
    }
}

/// A row's `attachment`, which tells of something that happened between two messages.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct AttachmentEvent<'a> {
    #[serde(borrow)]
    pub r#type: Field<'a>,
    pub prompt: Content<'a>,
}

/// How a format counts the tokens that were read from the cache, or written to it.
#[derive(Clone, Copy)]
pub enum CachedTokens {
    /// They are among its `input_tokens`.
    InInput,
    /// They come on top of those.
    BesideInput,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens<'a> {
    #[serde(borrow)]
    input_tokens: Field<'a>,
    cache_read_input_tokens: Field<'a>,
    cache_creation_input_tokens: Field<'a>,
    output_tokens: Field<'a>,
}

/// The tokens that a `usage` field counts.
pub fn usage(field: Field<'_>, cached_tokens: CachedTokens) -> TokenUsage {
    let tokens: Tokens = field.object();
    let cached = tokens.cache_read_input_tokens.count();
    let beside_input = match cached_tokens {
        CachedTokens::InInput => 0,
        CachedTokens::BesideInput => cached.saturating_add(tokens.cache_creation_input_tokens.count()),
    };
    TokenUsage {
        input: tokens.input_tokens.count().saturating_add(beside_input),
        cached,
        output: tokens.output_tokens.count(),
    }
}

/// The tokens that the `usage` in a `message` field counts.
pub fn message_usage(message: Field<'_>, cached_tokens: CachedTokens) -> TokenUsage {
    usage(message.object::<Message>().usage, cached_tokens)
}
