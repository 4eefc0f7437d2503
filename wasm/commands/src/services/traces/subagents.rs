//! Finds and reads the transcripts of a session's sub-agents.

use agentkit_core::base::path::AbsPath;
use agentkit_core::trace::{SubAgents, Trace, is_transcript_of, transcript_folders};

use crate::platform::system::System;

/// The transcripts of sub-agents that lie near a session's file.
pub struct SubagentFiles<'a> {
    system: &'a System<'a>,
    /// A trace that comes from stdin has no file, and so no transcripts near it.
    session_file: Option<AbsPath>,
}

impl<'a> SubagentFiles<'a> {
    pub fn new(system: &'a System<'a>, session_file: Option<AbsPath>) -> Self {
        Self { system, session_file }
    }

    fn find(&self, trace: &Trace, agent: &str) -> Option<AbsPath> {
        let session_file = self.session_file.as_ref()?;
        for folder in transcript_folders(session_file, trace) {
            let names = self.system.list(&folder).unwrap_or_default();
            let Some(name) = names.iter().find(|name| is_transcript_of(name, agent)) else {
                continue;
            };
            let path = folder.join(name);
            if path != *session_file && self.system.is_file(&path) {
                return Some(path);
            }
        }
        None
    }
}

impl SubAgents for SubagentFiles<'_> {
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let Some(path) = self.find(trace, agent) else {
            return false;
        };
        let Ok(mut source) = self.system.open(&path) else {
            return false;
        };
        loop {
            match source.chunk() {
                Ok(Some(chunk)) => feed(&chunk),
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}
