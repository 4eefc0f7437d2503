//! Storing reflections and proposals, for whichever tool records them.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::Value;
use agentkit_core::invalid;
use agentkit_core::protocol::reflection::{
    ProposalRef, Reflection, ReflectionAuthor, ReflectionRef, ReflectionScope, UnknownKeys,
};
use agentkit_core::protocol::skill::Skill;

use crate::failure::{ErrorKind, Failure, Result};
use crate::platform::store::StateFolder;

pub struct ReflectionStore<'n> {
    folder: &'n StateFolder<'n>,
    author: ReflectionAuthor<'n>,
}

impl<'n> ReflectionStore<'n> {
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

    pub fn reflect(&self, input: &Value, scope: ReflectionScope) -> Result<ReflectionRef> {
        let (id, now) = (self.folder.system.new_id(), self.folder.system.now());
        let reflection = self
            .author
            .reflect(input, scope, &id, now)
            .map_err(|breach| self.refusal(breach))?;
        let listed = reflection.to_ref();
        self.folder.put_json(&listed.path, &reflection)?;
        Ok(listed)
    }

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

    /// The listed reflection whose file is at `path`, from the folder.
    pub fn listed_at(&self, path: &str, listed: &[ReflectionRef]) -> Result<Reflection> {
        let root = &self.folder.path;
        let found = listed.iter().find(|listed| root.join(&listed.path) == root.join(path));
        let found = found
            .ok_or_else(|| invalid!("--reflection must be the `ref` of one of the reflection_refs, not {path}"))?;
        Ok(found.load(self.folder)?)
    }

    /// The protocol gives a breach one code in the lenient tools and another in the strict ones.
    fn refusal(&self, breach: Invalid) -> Failure {
        if self.author.unknown_keys == UnknownKeys::Dropped {
            ErrorKind::RuntimeError.because(breach)
        } else {
            breach.into()
        }
    }
}
