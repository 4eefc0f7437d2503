//! What the files that were handed over turn out to be.

use super::source::FileSource;
use super::trace::read_trace;
use crate::base::error::Invalid;
use crate::base::limit::Limit;
use crate::base::{journal, json};
use crate::{invalid, require};

/// The most that an Evidence Package may weigh. Parsed, JSON takes many times its size.
const MAX_EVIDENCE: Limit = Limit::mib(16, "choose an Evidence Package, or an agent's trace");

/// How much of a file's start decides what it is.
const HEAD_BYTES: usize = 1 << 20;

/// How a zip archive begins.
const ZIP_SIGNATURE: &[u8] = b"PK";

/// What some files are, by their content, with the name of the one that is meant.
#[derive(Debug, PartialEq, Eq)]
pub enum InputKind {
    Proof(String),
    Evidence(String),
    Trace(String),
    /// A run or a ledger, whose files' names have this prefix.
    Folder {
        prefix: String,
    },
}

impl InputKind {
    /// Tells what the files are. Without a journal, the first of the least deep is meant, and the rest only support it.
    pub fn detect(source: &dyn FileSource) -> Result<Self, Invalid> {
        let names = source.names();
        let folders: Vec<&str> = names.iter().filter_map(|name| folder_of_journal(name)).collect();
        let count = folders.len();
        require!(
            count <= 1,
            "it holds {count} runs or ledgers",
            hint = "choose the folder of one"
        );
        if let Some(&prefix) = folders.first() {
            return Ok(Self::Folder {
                prefix: prefix.to_owned(),
            });
        }

        let name = names.into_iter().min_by_key(|name| name.matches('/').count());
        let name = name.ok_or_else(|| invalid!("it holds no file"))?;
        let head = read_head(source, &name)?;
        require!(!head.is_empty(), "{name} is empty");

        if head.starts_with(ZIP_SIGNATURE) {
            Ok(Self::Proof(name))
        } else if looks_like_evidence(&head) && !is_a_trace(source, &name) {
            MAX_EVIDENCE.admit(&name, source.size(&name))?;
            Ok(Self::Evidence(name))
        } else {
            Ok(Self::Trace(name))
        }
    }

    /// What the names of the input's files begin with.
    pub(super) fn prefix(&self) -> &str {
        match self {
            Self::Folder { prefix } => prefix,
            Self::Proof(_) | Self::Evidence(_) | Self::Trace(_) => "",
        }
    }
}

/// The folder of a file, with its final slash, if the file is a journal.
fn folder_of_journal(name: &str) -> Option<&str> {
    let prefix = name.strip_suffix(journal::FILE)?;
    (prefix.is_empty() || prefix.ends_with('/')).then_some(prefix)
}

fn read_head(source: &dyn FileSource, name: &str) -> Result<Vec<u8>, Invalid> {
    let mut head = Vec::new();
    source.stream(name, &mut |chunk| {
        head.extend_from_slice(chunk);
        head.len() < HEAD_BYTES
    })?;
    Ok(head)
}

/// Some agents keep a session as one indented document, which only a reader of traces can tell from any other.
fn is_a_trace(source: &dyn FileSource, name: &str) -> bool {
    read_trace(source, name, None, &mut ()).is_ok()
}

/// Whether a file is indented JSON, or is JSON with the outcome of a verification.
fn looks_like_evidence(head: &[u8]) -> bool {
    let first_line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_indented_json = json::utf8(first_line).is_ok_and(|line| line.trim() == "{");
    is_indented_json || json::parse(head).is_ok_and(|json| json.get("terminal_outcome").is_some())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn detect(files: &[(&str, &str)]) -> Result<InputKind, Invalid> {
        let files: BTreeMap<String, Vec<u8>> = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        InputKind::detect(&files)
    }

    #[test]
    fn content_decides_and_a_name_does_not() {
        let cases: &[(&[(&str, &str)], InputKind)] = &[
            (&[("a.jsonl", "PK\x03\x04")], InputKind::Proof("a.jsonl".into())),
            (
                &[("a.zip", "\u{feff}{\r\n\"run_id\"")],
                InputKind::Evidence("a.zip".into()),
            ),
            (
                &[("a", r#"{"terminal_outcome": "pass"}"#)],
                InputKind::Evidence("a".into()),
            ),
            (
                &[("s/subagents/b.jsonl", "{}"), ("t.json", "{}\n{}")],
                InputKind::Trace("t.json".into()),
            ),
        ];
        for (files, expected) in cases {
            assert_eq!(detect(files).as_ref(), Ok(expected));
        }
    }

    #[test]
    fn a_journal_marks_a_folder() {
        let kind = detect(&[("r/evidence.json", "{"), ("r/events.ndjson", "")]);
        assert_eq!(kind, Ok(InputKind::Folder { prefix: "r/".into() }));

        let refusal = detect(&[("a/events.ndjson", ""), ("b/events.ndjson", "")]).unwrap_err();
        assert_eq!(refusal.message(), "it holds 2 runs or ledgers");
    }
}
