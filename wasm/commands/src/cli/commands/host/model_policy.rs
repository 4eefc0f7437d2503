//! `agentkit host model-policy`: chooses a worker's model within the user's policy.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::field::{AtLeast, word};
use agentkit_core::base::terminal::printable;
use agentkit_core::invalid;
use agentkit_core::orchestrate::ledger::{Adjustment, FailureKind, OneLine};
use agentkit_core::orchestrate::worker::routing::{HostOffer, RetryRequest, Routing, RoutingRequest};

use super::ConfigDirFlag;
use crate::cli::error_format::{self, ErrorFormat};
use crate::cli::flags::{count, json_word};
use crate::cli::{Command, Reply};
use crate::failure::{Failure, Result};
use crate::platform::system::System;
use crate::services::worker::{config, model_policy};

/// Choose a worker's model and effort within your policy, hosts/HOST.json.
#[derive(clap::Args)]
pub struct ChooseModel {
    /// The agent product, such as claude-code.
    #[arg(long, value_name = "NAME")]
    host: String,

    /// A tier of your policy.
    #[arg(long, value_name = "NAME")]
    tier: String,

    /// Why that tier, in one line.
    #[arg(long, value_name = "TEXT")]
    selection_reason: OneLine,

    #[command(flatten)]
    config_dir: ConfigDirFlag,

    /// In place of the tier's first available model.
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// In place of the tier's default effort.
    #[arg(long, value_name = "NAME")]
    effort: Option<String>,

    /// The user named the model and the effort just now.
    #[arg(long)]
    user_explicit: bool,

    /// A model that the host offers now.
    #[arg(long, value_name = "NAME")]
    available_model: Vec<String>,

    /// An effort that the host offers now.
    #[arg(long, value_name = "NAME")]
    available_effort: Vec<String>,

    /// A channel that the host offers now.
    #[arg(long, value_name = "NAME")]
    available_channel: Vec<String>,

    /// Which attempt this is [default: 1].
    #[arg(long, value_name = "N", value_parser = count)]
    attempt: Option<AtLeast<1>>,

    /// Its id [default: a UUID].
    #[arg(long, value_name = "ID")]
    attempt_id: Option<OneLine>,

    #[command(flatten)]
    retry: RetryFlags,

    /// Print lines, not JSON.
    #[arg(long)]
    explain: bool,
}

impl Command for ChooseModel {
    const NAME: &str = "model-policy";
    const EXAMPLE: &str =
        "--host claude-code --tier small --selection-reason 'a rename' --available-model m1 --available-effort low";
    const ERROR_FORMAT: Option<ErrorFormat> = Some(as_policy_error);

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let stored = model_policy::load(system, &self.host, self.config_dir.path.as_deref())?;
        let attempt_id = match self.attempt_id {
            Some(id) => id,
            None => system.new_id().parse()?,
        };
        let request = RoutingRequest {
            tier: self.tier,
            selection_reason: self.selection_reason,
            model: self.model,
            effort: self.effort,
            user_explicit: self.user_explicit,
            live: HostOffer {
                models: self.available_model,
                efforts: self.available_effort,
                channels: self.available_channel,
            },
            attempt: self.attempt.unwrap_or(AtLeast::constant::<1>()),
            attempt_id,
            retry: self.retry.into_request(system)?,
        };

        let routing = stored.policy.resolve(&request, &stored.path)?;
        if self.explain {
            return Ok(Reply::text(explain(&routing)));
        }
        Ok(Reply::json(&routing))
    }
}

fn as_policy_error(failure: &Failure, _words: &[String]) -> Reply {
    error_format::line("model policy error", failure, 2)
}

/// The flags of a retry, of which all or none must be given.
#[derive(clap::Args)]
struct RetryFlags {
    /// For a retry: what this printed for the last attempt.
    #[arg(long, value_name = "FILE")]
    previous_dispatch: Option<String>,

    /// For a retry: retry_same, fresh_context, raise_effort, switch_model, promote_tier or change_strategy.
    #[arg(long, value_name = "ACTION", value_parser = json_word::<Adjustment>)]
    action: Option<Adjustment>,

    /// For a retry: implementation_defect, reasoning_gap, context_gap or strategy_gap.
    #[arg(long, value_name = "KIND", value_parser = json_word::<FailureKind>)]
    failure_kind: Option<FailureKind>,

    /// For a retry: the digest of the failure's report.
    #[arg(long, value_name = "DIGEST")]
    failure_ref: Option<Digest>,
}

impl RetryFlags {
    fn into_request(self, system: &System<'_>) -> Result<Option<RetryRequest>> {
        let is_retry = self.previous_dispatch.is_some()
            || self.action.is_some()
            || self.failure_kind.is_some()
            || self.failure_ref.is_some();
        if !is_retry {
            return Ok(None);
        }

        let previous_file = required(self.previous_dispatch, "--previous-dispatch")?;
        Ok(Some(RetryRequest {
            previous: system.input_as(&config::expand_home(system, &previous_file)?)?,
            action: required(self.action, "--action")?,
            failure_kind: required(self.failure_kind, "--failure-kind")?,
            failure_ref: required(self.failure_ref, "--failure-ref")?,
        }))
    }
}

fn required<T>(value: Option<T>, flag: &str) -> Result<T> {
    value.ok_or_else(|| invalid!("{flag} is required").into())
}

fn explain(routing: &Routing) -> String {
    let patch = &routing.dispatch_record_patch;
    let fields = [
        ("attempt", patch.choice.attempt.get().to_string()),
        ("tier", patch.choice.tier.to_string()),
        ("model", patch.choice.model.to_string()),
        ("effort", patch.choice.reasoning_effort.to_string()),
        ("action", word(&patch.adjustment_action)),
        ("channel", routing.channel.clone()),
        ("provenance", word(&patch.dispatch_provenance)),
        ("configuration_state", word(&patch.configuration_state)),
        ("model_resolution_state", word(&patch.model_resolution_state)),
        ("selection_reason", patch.selection_reason.to_string()),
    ];
    let mut text = String::new();
    for (label, value) in fields {
        text += &format!("{label}: {value}\n");
    }
    let [source] = &patch.config_source;
    text += &format!("source:\n  - {source}\n");
    printable(&text)
}
