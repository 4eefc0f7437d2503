//! Brings a trace, the transcripts of its sub-agents and the project's files to the core.

use agentkit_core::base::path::{AbsPath, PATH_MAX};
use agentkit_core::trace::{
    MAX_FILE, Observer, ProjectFiles, Reader, SubAgents, Trace, is_transcript_of, transcript_folders,
};

use crate::failure::Result;
use crate::platform::system::System;

/// Streams the trace that the user named, where `-` is stdin, past `observer`.
pub fn load(system: &System<'_>, name: &str, observer: &mut dyn Observer) -> Result<Trace> {
    let mut source = system.open_input(name)?;
    let subagents = Beside {
        system,
        trace: (name != "-").then(|| system.resolve(name)).transpose()?,
    };
    let mut reader = Reader::new(observer, &subagents);
    while let Some(chunk) = source.chunk()? {
        reader.push(&chunk).map_err(|problem| problem.within(name))?;
    }
    Ok(reader.finish().map_err(|problem| problem.within(name))?)
}

/// The transcripts that lie near a session's file.
pub struct Beside<'a> {
    pub system: &'a System<'a>,
    pub trace: Option<AbsPath>,
}

impl SubAgents for Beside<'_> {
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
                end => return end.is_ok(),
            }
        }
    }
}

impl Beside<'_> {
    fn find(&self, trace: &Trace, agent: &str) -> Option<AbsPath> {
        let file = self.trace.as_ref()?;
        transcript_folders(file, trace).into_iter().find_map(|folder| {
            let name = self
                .system
                .list(&folder)
                .ok()?
                .into_iter()
                .find(|name| is_transcript_of(name, agent))?;
            Some(folder.join(&name)).filter(|path| path != file && self.system.is_file(path))
        })
    }
}

impl ProjectFiles for System<'_> {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        // Opening a pipe or a device could wait for ever.
        let stat = self
            .stat(path)
            .filter(|stat| stat.is_file() && stat.size <= MAX_FILE.bytes as u64)?;
        self.open(path).ok()?.expecting(stat.size).read_to_end(MAX_FILE).ok()
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        System::is_file(self, path)
    }

    fn is_folder(&self, path: &AbsPath) -> bool {
        self.is_dir(path)
    }

    fn is_link(&self, path: &AbsPath) -> bool {
        self.host
            .stat(path, false)
            .is_ok_and(|stat| !stat.is_file() && !stat.is_dir())
    }

    fn real_path(&self, path: &AbsPath) -> AbsPath {
        if path.len() < PATH_MAX {
            self.real_path_so_far(path)
        } else {
            path.clone()
        }
    }
}
