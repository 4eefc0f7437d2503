//! The files that were handed over, and what they turn out to be.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::limit::Limit;
use crate::base::path::SafePath;
use crate::base::{journal, json};
use crate::{invalid, require};

/// The most that is held of one file that is no trace.
const MAX_FILE: Limit = Limit::mib(512, "choose a proof, a trace, or the folder of a run or a ledger");

/// Parsed, JSON takes many times its size.
const MAX_EVIDENCE: Limit = Limit::mib(
    16,
    "choose an Evidence Package, or a trace with one record on each line",
);

/// How much of a file's start decides what it is.
const HEAD_BYTES: usize = 1 << 20;

/// Named files: on a disk, in a page, or dropped on one. A name is a relative path.
pub trait FileSource {
    fn names(&self) -> Vec<String>;

    /// Its size in bytes, or 0 if it is missing.
    fn size(&self, name: &str) -> u64;

    /// Hands a file to `feed` in chunks, for as long as that asks for more.
    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid>;
}

/// What the files are, by their content.
#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    Proof(String),
    Evidence(String),
    Trace(String),
    /// A run or a ledger, whose files' names have this prefix.
    Folder(String),
}

impl Input {
    /// Of several files, the first of the least deep is the one meant. The rest can only support it.
    pub fn of(source: &dyn FileSource) -> Result<Self, Invalid> {
        let names = source.names();
        let prefixes = names.iter().filter_map(|name| name.strip_suffix(journal::FILE));
        match prefixes
            .filter(|prefix| prefix.is_empty() || prefix.ends_with('/'))
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => {}
            [prefix] => return Ok(Self::Folder((*prefix).to_owned())),
            several => {
                return Err(invalid!(
                    "it holds {} runs or ledgers; choose the folder of one",
                    several.len()
                ));
            }
        }
        let name = names.into_iter().min_by_key(|name| name.matches('/').count());
        let name = name.ok_or_else(|| invalid!("it holds no file"))?;
        let mut head = Vec::new();
        source.stream(&name, &mut |chunk| {
            head.extend_from_slice(chunk);
            head.len() < HEAD_BYTES
        })?;
        require!(!head.is_empty(), "{name} is empty");
        let first_line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let is_indented_json = json::utf8(first_line).is_ok_and(|line| line.trim() == "{");
        Ok(if head.starts_with(b"PK") {
            Self::Proof(name)
        } else if is_indented_json || json::parse(&head).is_ok_and(|json| json.get("terminal_outcome").is_some()) {
            MAX_EVIDENCE.admit(&name, source.size(&name))?;
            Self::Evidence(name)
        } else {
            Self::Trace(name)
        })
    }
}

/// The files under a prefix. It keeps each that is read, so what is shown is what was checked.
pub(super) struct TrackedFolder<'a> {
    source: &'a dyn FileSource,
    prefix: &'a str,
    files: RefCell<BTreeMap<String, Vec<u8>>>,
}

impl<'a> TrackedFolder<'a> {
    pub fn new(source: &'a dyn FileSource, prefix: &'a str) -> Self {
        Self {
            source,
            prefix,
            files: RefCell::default(),
        }
    }

    pub fn file(&self, name: &str) -> Result<Vec<u8>, Invalid> {
        if let Some(bytes) = self.files.borrow().get(name) {
            return Ok(bytes.clone());
        }
        let (path, mut bytes) = (format!("{}{name}", self.prefix), Vec::new());
        MAX_FILE.admit(name, self.source.size(&path))?;
        self.source.stream(&path, &mut |chunk| {
            bytes.extend_from_slice(chunk);
            bytes.len() <= MAX_FILE.bytes
        })?;
        MAX_FILE.admit(name, bytes.len() as u64)?;
        self.files.borrow_mut().insert(name.to_owned(), bytes.clone());
        Ok(bytes)
    }

    pub fn into_files(self) -> BTreeMap<String, Vec<u8>> {
        self.files.into_inner()
    }
}

impl Folder for TrackedFolder<'_> {
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.file(path)
    }
}

impl FileSource for BTreeMap<String, Vec<u8>> {
    fn names(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn size(&self, name: &str) -> u64 {
        self.get(name).map_or(0, |bytes| bytes.len() as u64)
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        feed(self.get(name).ok_or_else(|| invalid!("{name} is missing"))?);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(files: &[(&str, &str)]) -> Result<Input, Invalid> {
        Input::of(
            &files
                .iter()
                .map(|(name, text)| ((*name).to_owned(), text.as_bytes().to_vec()))
                .collect::<BTreeMap<_, _>>(),
        )
    }

    #[test]
    fn content_decides_and_a_name_does_not() {
        assert_eq!(input(&[("a.jsonl", "PK\x03\x04")]), Ok(Input::Proof("a.jsonl".into())));
        assert_eq!(
            input(&[("a.zip", "\u{feff}{\r\n\"run_id\"")]),
            Ok(Input::Evidence("a.zip".into()))
        );
        assert_eq!(
            input(&[("a", r#"{"terminal_outcome": "pass"}"#)]),
            Ok(Input::Evidence("a".into()))
        );
        assert_eq!(
            input(&[("s/subagents/b.jsonl", "{}"), ("t.json", "{}\n{}")]),
            Ok(Input::Trace("t.json".into()))
        );
    }

    #[test]
    fn a_journal_marks_a_folder() {
        assert_eq!(
            input(&[("r/evidence.json", "{"), ("r/events.ndjson", "")]),
            Ok(Input::Folder("r/".into()))
        );
        assert!(
            input(&[("a/events.ndjson", ""), ("b/events.ndjson", "")])
                .unwrap_err()
                .to_string()
                .contains("2 runs")
        );
    }
}
