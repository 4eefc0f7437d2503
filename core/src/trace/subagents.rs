//! Where a session keeps the transcripts of its sub-agents.

use super::{Format, Trace};
use crate::base::path::AbsPath;

/// Finds the transcripts that a session keeps in files of their own.
pub trait SubAgents {
    /// Hands the transcript of `agent` to `feed`, in chunks, and says whether there is one.
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool;
}

/// For a trace that stands alone.
impl SubAgents for () {
    fn transcript(&self, _: &Trace, _: &str, _: &mut dyn FnMut(&[u8])) -> bool {
        false
    }
}

/// The folders to look in, for the session that is kept in `file`.
pub fn transcript_folders(file: &AbsPath, trace: &Trace) -> Vec<AbsPath> {
    let Some(folder) = file.parent() else { return Vec::new() };
    let own = folder.join(file.name().trim_end_matches(".jsonl")).join("subagents");
    match (trace.format, &trace.session_id) {
        (Format::GeminiSession, Some(session)) if !session.contains('/') => vec![own, folder.join(session)],
        (Format::CodexSession, _) => vec![own, folder],
        _ => vec![own],
    }
}

/// Whether a file of that name is where an agent CLI would keep this sub-agent's transcript.
pub fn is_transcript_of(file_name: &str, agent: &str) -> bool {
    let rest = file_name
        .strip_suffix(".jsonl")
        .and_then(|stem| stem.strip_suffix(agent));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('-'))
}
