//! Telling a record's format from its keys. The answer does not depend on the order in which the formats are listed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Format;
use crate::trace::RecordFault;
use crate::trace::event::{self, Field};

/// How the records of a format are told from all others.
///
/// It should fit later records as well as the first, which may be damaged.
#[derive(Clone, Copy)]
pub enum Recognition {
    /// They have this key, which no other format uses. It settles the matter, whatever shape the record has.
    ByKey(&'static str),
    /// They are those that this function accepts. It must accept none that another format's does.
    ByShape(fn(&RecordOutline<'_>) -> bool),
}

/// The members at the top of a record, with their values left undecoded.
pub struct RecordOutline<'a> {
    record_type: Cow<'a, str>,
    members: Vec<(Cow<'a, str>, Field<'a>)>,
}

impl<'a> RecordOutline<'a> {
    /// The text of its `type`, which is empty if it has none.
    pub fn record_type(&self) -> &str {
        &self.record_type
    }

    /// The value of `key`.
    pub fn get(&self, key: &str) -> Field<'a> {
        let member = self.members.iter().find(|(name, _)| name == key);
        member.map(|(_, value)| *value).unwrap_or_default()
    }

    /// Whether it has `key`, with a value other than null.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_present()
    }
}

/// The format of a record, if the record shows it.
pub fn recognise(json: &str) -> Result<Option<Format>, RecordFault> {
    let record: RecordOutline = event::read(json).ok_or(RecordFault::Garbled)?;
    if record.get("type").is_unusable_text() {
        return Err(RecordFault::Unusable("type"));
    }

    let by_key = only_format(|recognition| matches!(recognition, Recognition::ByKey(key) if record.has(key)))?;
    if by_key.is_some() {
        return Ok(by_key);
    }
    only_format(|recognition| matches!(recognition, Recognition::ByShape(accepts) if accepts(&record)))
}

/// The one format whose recognition `fits`. A record that two formats claim is damage, since neither can be trusted.
fn only_format(fits: impl Fn(Recognition) -> bool) -> Result<Option<Format>, RecordFault> {
    let mut formats = Format::ALL.into_iter().filter(|format| fits(format.spec().recognition));
    let first = formats.next();
    if formats.next().is_some() {
        return Err(RecordFault::Foreign);
    }
    Ok(first)
}

impl<'a> Deserialize<'a> for RecordOutline<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(OutlineVisitor)
    }
}

struct OutlineVisitor;

impl<'a> Visitor<'a> for OutlineVisitor {
    type Value = RecordOutline<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        const USUAL_MEMBERS: usize = 16;

        let mut members = Vec::with_capacity(USUAL_MEMBERS);
        while let Some((key, value)) = access.next_entry::<Field, Field>()? {
            let key = key.text().ok_or_else(|| de::Error::custom("a key must be a string"))?;
            members.push((key, value));
        }

        // This error has the JSON reader go through the record again, and hand over only the members that count.
        members.sort_unstable_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        if members
            .windows(2)
            .any(|pair| matches!(pair, [(a, _), (b, _)] if a == b))
        {
            return Err(de::Error::duplicate_field("a key"));
        }

        let mut outline = RecordOutline {
            record_type: Cow::default(),
            members,
        };
        outline.record_type = outline.get("type").text_or_empty();
        Ok(outline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_shows_its_format_by_its_keys() {
        for (json, expected) in [
            (
                r#"{"type":"system","subtype":"init","claude_code_version":"2"}"#,
                "claude-code-stream",
            ),
            (r#"{"type":"system","subtype":"init"}"#, "codebuddy-stream"),
            (r#"{"type":"user","message":{}}"#, "claude-code-stream"),
            (r#"{"type":"user","message":{},"__timestamp":1}"#, "codebuddy-stream"),
            (
                r#"{"type":"user","message":{},"__timestamp":1,"sessionId":"s"}"#,
                "claude-code-session",
            ),
            (r#"{"type":"user","message":{},"sessionId":null}"#, "claude-code-stream"),
            (
                r#"{"type":"result","subtype":"success","sessionId":"s"}"#,
                "claude-code-stream",
            ),
            (r#"{"type":"message","sessionId":"s"}"#, "codebuddy-session"),
            (r#"{"type":"turn.started"}"#, "codex-stream"),
            (r#"{"type":"event_msg","payload":{}}"#, "codex-session"),
            (r#"{"type":"tool_use","tool_id":"c"}"#, "gemini-stream"),
            (
                r#"{"type":"tool_use","tool_id":"c","sessionID":"s"}"#,
                "opencode-stream",
            ),
            (r#"{"sessionId":"s","projectHash":"h"}"#, "gemini-session"),
            (r#"{"type":"summary","t\u0079pe":"gemini"}"#, "gemini-session"),
            (r#"{"type":"summary","sessionId":"s"}"#, "none"),
            (r#"{"type":7}"#, "Unusable(\"type\")"),
            (r#"{"type":"gemini","type":null}"#, "Unusable(\"type\")"),
            (r#"{7:"gemini"}"#, "Garbled"),
            ("[]", "Garbled"),
        ] {
            let answer = match recognise(json) {
                Ok(format) => format.map_or("none", Format::name).to_owned(),
                Err(fault) => format!("{fault:?}"),
            };
            assert_eq!(answer, expected, "{json}");
        }
    }

    #[test]
    fn a_record_that_two_formats_claim_belongs_to_neither() {
        assert_eq!(only_format(|_| true), Err(RecordFault::Foreign));
    }
}
