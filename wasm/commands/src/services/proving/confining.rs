//! Settles how a run's commands are confined.

use agentkit_core::agents::AgentSpec;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::profile::NetworkPolicy;
use agentkit_core::verify::proof::OBSERVATIONS_FILE;
use agentkit_core::verify::sandbox::{
    Engine, LentPath, Network, Role, Sandbox, SandboxChoice, SandboxGap, SandboxSettings, folder_in,
};

use super::{ProofOptions, ProvingJob, ProvingRequest, RunPlan};
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::agent::Agent;
use crate::services::checkout::{CHECKOUTS, CheckoutIsolation};
use crate::services::sandbox::{self, EngineSearch};
use crate::services::verification::session::RUNS;

/// The variable that names ssh-agent's socket, through which a command could sign.
const AGENT_SOCKET: &str = "SSH_AUTH_SOCK";

/// The engine that a request asks for.
pub(super) fn choice(system: &System<'_>, request: &ProvingRequest) -> Result<SandboxChoice> {
    if request.turns_sandbox_off {
        return Ok(SandboxChoice::Off);
    }
    sandbox::choice(system)
}

impl RunPlan<'_> {
    /// Refuses a run in which the sandbox, or the lack of one, would not keep its word.
    pub(super) async fn expect_enforceable(&self, system: &System<'_>) -> Result<()> {
        if self.sandbox_choice != SandboxChoice::Off {
            return self.expect_unchanged_filters(system).await;
        }
        if self.must_deny_network() {
            fail!(
                InvalidInput,
                "the checks are to have no network, which only the sandbox can enforce",
                hint = "leave out --no-sandbox and AGENTKIT_SANDBOX=off, or allow the network"
            );
        }
        Ok(())
    }

    /// The settings with the best engine that works for the checkout in `tree`, unless the sandbox is turned off.
    pub async fn find_sandbox(
        &self,
        system: &System<'_>,
        tree: &AbsPath,
        options: &ProofOptions,
    ) -> Result<Option<SandboxSettings>> {
        if self.sandbox_choice == SandboxChoice::Off {
            return Ok(None);
        }
        let config = &self.commands.config.sandbox;
        let home = folder_in(&self.state.environment(system), "HOME");
        let resolve = |paths: &[LentPath]| paths.iter().filter_map(|path| path.resolve(home.as_ref())).collect();
        let is_offline = self.must_deny_network() || config.network == Some(false);

        let mut repository = self.state.worktrees.clone();
        repository.push(self.origin.common_dir().await?.clone());
        // A state root that the user chose may hold other things too.
        let mut secrets = vec![self.state_root.join(RUNS), self.state_root.join(CHECKOUTS)];
        secrets.extend(system.state_home().ok());
        secrets.extend(options.key_path(system));

        let settings_with = |engine: Engine| SandboxSettings {
            engine,
            network: if is_offline { Network::Denied } else { Network::Allowed },
            home: home.clone(),
            read: resolve(&config.read),
            write: resolve(&config.write),
            repository: repository.clone(),
            sockets: Vec::from_iter(folder_in(system.environment(), AGENT_SOCKET)),
            secrets: secrets.clone(),
        };
        let environment = CheckoutIsolation::new(system, &self.state, tree).environment(&self.inputs.profile);
        let search = EngineSearch {
            choice: self.sandbox_choice,
            tree,
            variables: &environment.variables,
            worktrees: &self.state.worktrees,
            settings_with: &settings_with,
        };
        Ok(Some(sandbox::try_engines(system, &search).await?))
    }

    /// Refuses a commit that changes the script of one of the user's Git filters. Git runs those outside the sandbox.
    async fn expect_unchanged_filters(&self, system: &System<'_>) -> Result<()> {
        let words = self.origin.settings().await?.filter_words();
        let scripts: Vec<AbsPath> = words.iter().map(|word| self.origin.dir.join(word)).collect();
        if !scripts.iter().any(|script| system.is_file(script)) {
            return Ok(());
        }
        for path in self
            .origin
            .changed_paths(&self.base.commit, &self.revision.commit)
            .await?
        {
            if scripts.contains(&self.origin.dir.join(&path)) {
                fail!(
                    InvalidInput,
                    "the commit changes {path}, which a Git filter of yours runs outside the sandbox",
                    hint = "read that change, and then give --no-sandbox"
                );
            }
        }
        Ok(())
    }

    /// Whether the profile or the caller insists that checks have no network.
    fn must_deny_network(&self) -> bool {
        self.request.denies_network || self.inputs.profile.runtime.network_policy == NetworkPolicy::Denied
    }
}

impl ProvingJob<'_> {
    /// The reviewer's sandbox, with fresh private folders, if it is to have one.
    pub(super) async fn sandbox_for(&mut self, reviewer: &Agent) -> Result<Option<Sandbox>> {
        let Some(settings) = &self.state.sandbox else {
            return Ok(None);
        };
        let role = match reviewer.spec() {
            Some(_) => Role::Agent,
            None => Role::ReviewerCommand,
        };

        let mut sandbox = sandbox::around(self.system, settings, &self.checkout.tree(), role);
        sandbox::furnish(self.system, &sandbox, self.system.environment(), &[])?;

        if let Some(agent) = reviewer.spec() {
            make_own_folders(self.system, agent);
            // Without its own sandbox it could write in the user's home, so that one is kept if only one can be.
            if agent.has_own_sandbox && !sandbox::can_nest(self.system, &sandbox).await? {
                self.observations.sandbox.add_gap(SandboxGap::Reviewer);
                self.writer.folder.put_json(OBSERVATIONS_FILE, &self.observations)?;
                return Ok(None);
            }
        }

        // These come after the trial, since the scratch folder is not made until the reviewer starts.
        sandbox.inputs.push(self.checkout.review_inputs_dir());
        sandbox.outputs.push(self.checkout.agent_scratch_dir());
        Ok(Some(sandbox))
    }
}

/// Makes an agent's folders for it. Under Landlock it can add nothing to a folder that holds the work, as a home may.
fn make_own_folders(system: &System<'_>, agent: &AgentSpec) {
    for folder in agent.own_folders(&|name| system.variable(name)) {
        if let Ok(base) = system.resolve(folder.base) {
            // If this fails, the agent does without the folder, or says what it lacks.
            let _ = system.make_scratch_dirs(&base.join(folder.relative_path));
        }
    }
}
