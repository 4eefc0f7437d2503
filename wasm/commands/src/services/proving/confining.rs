//! Settles how a run's commands are confined.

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
    /// Refuses a run that would need a sandbox to keep its word, and has none.
    pub(super) fn expect_enforceable(&self) -> Result<()> {
        if self.sandbox_choice == SandboxChoice::Off && self.must_deny_network() {
            fail!(
                InvalidInput,
                "the checks are to have no network, which only the sandbox can enforce",
                hint = "leave out --no-sandbox and AGENTKIT_SANDBOX=off, or allow the network"
            );
        }
        Ok(())
    }

    /// The settings with the best engine that works for the checkout in `tree`, unless the sandbox is turned off.
    pub(super) async fn find_sandbox(
        &self,
        system: &System<'_>,
        tree: &AbsPath,
        options: &ProofOptions,
    ) -> Result<Option<SandboxSettings>> {
        if self.sandbox_choice == SandboxChoice::Off {
            return Ok(None);
        }
        let config = &self.config.sandbox;
        let home = folder_in(&self.state.environment(system), "HOME");
        let resolve = |paths: &[LentPath]| paths.iter().filter_map(|path| path.resolve(home.as_ref())).collect();
        let is_offline = self.must_deny_network() || config.network == Some(false);

        let mut repository = self.state.worktrees.clone();
        repository.push(self.origin.common_dir()?.await?);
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

    /// Whether the profile or the caller insists that checks have no network.
    fn must_deny_network(&self) -> bool {
        self.request.denies_network || self.inputs.profile.runtime.network_policy == NetworkPolicy::Denied
    }
}

impl ProvingJob<'_> {
    /// The reviewer's sandbox, with fresh private folders, if it is to have one.
    pub(super) fn sandbox_for(&mut self, reviewer: &Agent) -> Result<Option<Sandbox>> {
        let Some(settings) = &self.state.sandbox else {
            return Ok(None);
        };
        let role = match reviewer.spec() {
            Some(spec) if spec.has_own_sandbox && !settings.engine.can_nest() => {
                self.observations.sandbox.add_gap(SandboxGap::Reviewer);
                self.writer.folder.put_json(OBSERVATIONS_FILE, &self.observations)?;
                return Ok(None);
            }
            Some(_) => Role::Agent,
            None => Role::ReviewerCommand,
        };

        let mut sandbox = sandbox::around(self.system, settings, &self.checkout.tree(), role);
        sandbox.inputs.push(self.checkout.review_inputs_dir());
        sandbox.outputs.push(self.checkout.agent_scratch_dir());
        sandbox::furnish(self.system, &sandbox, self.system.environment(), &[])?;
        Ok(Some(sandbox))
    }
}
