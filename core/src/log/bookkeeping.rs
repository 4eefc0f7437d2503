//! Files that lie among an agent's sessions, and are none.

use serde::Deserialize;

/// The records that Claude Code writes for a session in which nothing has been said. They bear no sign of its format.
const BOOKKEEPING_TYPES: [&str; 8] = [
    "agent-name",
    "ai-title",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "permission-mode",
    "summary",
    "tag",
];

#[derive(Deserialize)]
struct Record {
    r#type: String,
}

/// Whether a file holds only an agent's notes to itself. Any other file that is no trace may be a session that is lost.
pub fn is_only_bookkeeping(bytes: &[u8]) -> bool {
    let mut records = serde_json::Deserializer::from_slice(bytes).into_iter::<Record>();
    records.all(|record| record.is_ok_and(|record| BOOKKEEPING_TYPES.contains(&record.r#type.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_record_of_another_kind_may_be_a_session() {
        let summary = r#"{"type": "summary", "summary": "Coupons"}"#;
        for (text, expected) in [
            (String::new(), true),
            (format!("{summary}\n{summary}\n"), true),
            (format!("{summary}\n{{\"type\": \"speech\"}}\n"), false),
            (format!("{summary}\n{{\"type\": \"sum"), false),
        ] {
            assert_eq!(is_only_bookkeeping(text.as_bytes()), expected, "{text}");
        }
    }
}
