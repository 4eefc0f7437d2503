//! Stores reflections and proposals, for whichever tool records them.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::Value;
use agentkit_core::protocol::reflection::{
    ProposalRef, Reflection, ReflectionAuthor, ReflectionRef, ReflectionScope, UnknownKeys,
};
use agentkit_core::protocol::skill::Skill;

use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::platform::store::StateFolder;

/// The reflections and proposals in one folder.
pub struct ReflectionStore<'n> {
    folder: &'n StateFolder<'n>,
    author: ReflectionAuthor<'n>,
}

impl<'n> ReflectionStore<'n> {
    /// The records will be about `skill`, and the evidence that they cite must be in `folder`.
    pub fn new(folder: &'n StateFolder<'n>, skill: &'n Skill, unknown_keys: UnknownKeys) -> Self {
        Self {
            folder,
            author: ReflectionAuthor {
                folder,
                skill,
                unknown_keys,
            },
        }
    }

    /// Makes a reflection from a caller's input and writes it. The caller is to list the ref that is returned.
    pub fn reflect(&self, input: &Value, scope: ReflectionScope) -> Result<ReflectionRef> {
        let id = self.folder.system.new_id();
        let now = self.folder.system.now();
        let reflection = self
            .author
            .reflect(input, scope, &id, now)
            .map_err(|breach| self.refusal(breach))?;
        let listed = reflection.to_ref();
        self.folder.put_json(&listed.path, &reflection)?;
        Ok(listed)
    }

    /// Makes a proposal that rests on `source` and writes it. The caller is to list the ref that is returned.
    pub fn propose(&self, input: &Value, source: Reflection) -> Result<ProposalRef> {
        let id = self.folder.system.new_id();
        let proposal = self
            .author
            .propose(input, source, &id)
            .map_err(|breach| self.refusal(breach))?;
        let listed = proposal.to_ref();
        self.folder.put_json(&listed.path, &proposal)?;
        Ok(listed)
    }

    /// Loads the one of the `listed` reflections whose file is at `path`, which is absolute or starts at the folder.
    pub fn listed_at(&self, path: &str, listed: &[ReflectionRef]) -> Result<Reflection> {
        let root = &self.folder.path;
        let wanted = root.join(path);
        match listed.iter().find(|listed| root.join(&listed.path) == wanted) {
            Some(found) => Ok(found.load(self.folder)?),
            None => fail!(
                InvalidInput,
                "--reflection must be the `ref` of one of the reflection_refs, not {path}"
            ),
        }
    }

    /// The protocol gives a breach one code in the lenient tools and another in the strict ones.
    fn refusal(&self, breach: Invalid) -> Failure {
        match self.author.unknown_keys {
            UnknownKeys::Dropped => ErrorKind::RuntimeError.because(breach),
            UnknownKeys::Refused => breach.into(),
        }
    }
}
