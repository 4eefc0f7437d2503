//! Finding the transcripts that a session keeps of its sub-agents, in files of their own.

use super::Trace;
use crate::base::path::AbsPath;

/// A source of sub-agents' transcripts.
pub trait SubAgents {
    /// Hands the transcript of `agent` to `feed`, in chunks, and says whether there is one.
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool;
}

/// The source for a trace that stands alone.
impl SubAgents for () {
    fn transcript(&self, _: &Trace, _: &str, _: &mut dyn FnMut(&[u8])) -> bool {
        false
    }
}

/// The folders to look in for the sub-agents of the session that is kept in `file`.
///
/// For a file `NAME.jsonl` of any format, the first is `NAME/subagents`. The format may add one of its own.
pub fn transcript_folders(file: &AbsPath, trace: &Trace) -> Vec<AbsPath> {
    let Some(parent) = file.parent() else {
        return Vec::new();
    };
    let name = file.name().trim_end_matches(".jsonl");

    let mut folders = vec![parent.join(name).join("subagents")];
    if let Some(locate) = trace.format.spec().subagent_folder {
        folders.extend(locate(&parent, trace));
    }
    folders
}

/// Whether a file of that name holds this sub-agent's transcript: it is `AGENT.jsonl`, or ends in `-AGENT.jsonl`.
pub fn is_transcript_of(file_name: &str, agent: &str) -> bool {
    let Some(stem) = file_name.strip_suffix(".jsonl") else {
        return false;
    };
    stem.strip_suffix(agent)
        .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Format;

    #[test]
    fn a_format_may_add_a_folder_of_its_own() {
        for (format, session_id, expected) in [
            (Format::ClaudeCodeSession, "id", "/chats/main/subagents"),
            (Format::CodexSession, "id", "/chats/main/subagents /chats"),
            (Format::GeminiSession, "id", "/chats/main/subagents /chats/id"),
            (Format::GeminiSession, "../id", "/chats/main/subagents"),
        ] {
            let trace = Trace {
                format,
                session_id: Some(session_id.to_owned()),
                ..Trace::default()
            };
            let folders = transcript_folders(&AbsPath::root().join("chats/main.jsonl"), &trace);
            let folders: Vec<_> = folders.iter().map(AbsPath::to_string).collect();
            assert_eq!(folders.join(" "), expected);
        }
    }
}
