//! `agentkit host model-policy`.

use agentkit_core::base::field::word;
use agentkit_core::base::json;
use agentkit_core::base::terminal::printable;
use agentkit_core::orchestrate::worker::policy::ModelPolicy;
use agentkit_core::orchestrate::worker::routing::{HostOffer, Retry, Routing, RoutingRequest};
use agentkit_core::require;

use super::{CONFIG_DIR, HOST_NAME, expand, user_root};
use crate::cli::{Args, Flag, Member, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::platform::system::System;

const TIER: Flag = Flag::value("tier", "NAME", "A tier of your policy").required();
const REASON: Flag = Flag::value("selection-reason", "TEXT", "Why that tier, in one line").required();
const MODEL: Flag = Flag::value("model", "NAME", "In place of the tier's first available model");
const EFFORT: Flag = Flag::value("effort", "NAME", "In place of the tier's default effort");
const USER_EXPLICIT: Flag = Flag::switch("user-explicit", "The user named the model and the effort just now");
const LIVE_MODEL: Flag = Flag::value("available-model", "NAME", "A model that the host offers now").repeated();
const LIVE_EFFORT: Flag = Flag::value("available-effort", "NAME", "An effort that the host offers now").repeated();
const LIVE_CHANNEL: Flag = Flag::value("available-channel", "NAME", "A channel that the host offers now").repeated();
const ATTEMPT: Flag = Flag::value("attempt", "N", "Which attempt this is [default: 1]");
const ATTEMPT_ID: Flag = Flag::value("attempt-id", "ID", "Its id [default: a UUID]");
const PREVIOUS: Flag = Flag::value(
    "previous-dispatch",
    "FILE",
    "For a retry: what this printed for the last attempt",
);
const ACTION: Flag = Flag::value(
    "action",
    "ACTION",
    "For a retry: retry_same, fresh_context, raise_effort, switch_model, promote_tier or change_strategy",
);
const FAILURE_KIND: Flag = Flag::value(
    "failure-kind",
    "KIND",
    "For a retry: implementation_defect, reasoning_gap, context_gap or strategy_gap",
);
const FAILURE_REF: Flag = Flag::value(
    "failure-ref",
    "DIGEST",
    "For a retry: the digest of the failure's report",
);
const EXPLAIN: Flag = Flag::switch("explain", "Print lines, not JSON");

pub const MODEL_POLICY: Member = command!("model-policy" => resolve,
    about: "Choose a worker's model and effort within your policy, hosts/HOST.json",
    example: "--host claude-code --tier small --selection-reason 'a rename' --available-model m1 --available-effort low",
    flags: [
        HOST_NAME, TIER, REASON, CONFIG_DIR, MODEL, EFFORT, USER_EXPLICIT, LIVE_MODEL, LIVE_EFFORT, LIVE_CHANNEL,
        ATTEMPT, ATTEMPT_ID, PREVIOUS, ACTION, FAILURE_KIND, FAILURE_REF, EXPLAIN,
    ],
    error_format: |failure, _| error_format::line("model policy error", failure, 2),
);

async fn resolve(system: &System<'_>, args: &Args) -> Result<Reply> {
    let host = args.text(&HOST_NAME)?;
    require!(
        !host.contains(['/', '\\']),
        "{HOST_NAME} must be a name, with no `/` or `\\`"
    );
    let path = user_root(system, args)?.join(&format!("hosts/{host}.json"));
    require!(
        system.exists(&path),
        "{path} does not exist; `agentkit docs orchestrate model-routing-config` shows one"
    );
    let policy = ModelPolicy::parse(&system.input(&path, json::parse)?, host).map_err(|why| why.within(&path))?;
    let routing = policy.resolve(&request(system, args)?, &path)?;
    Ok(if args.has(&EXPLAIN) {
        Reply::text(explain(&routing))
    } else {
        Reply::json(&routing)
    })
}

fn request(system: &System<'_>, args: &Args) -> Result<RoutingRequest> {
    let all = |flag| args.all(flag).map(str::to_owned).collect();
    let is_retry = [PREVIOUS, ACTION, FAILURE_KIND, FAILURE_REF]
        .iter()
        .any(|flag| args.has(flag));
    Ok(RoutingRequest {
        tier: args.choice(&TIER)?,
        selection_reason: args.choice(&REASON)?,
        model: args.get(&MODEL).map(str::to_owned),
        effort: args.get(&EFFORT).map(str::to_owned),
        user_explicit: args.has(&USER_EXPLICIT),
        live: HostOffer {
            models: all(&LIVE_MODEL),
            efforts: all(&LIVE_EFFORT),
            channels: all(&LIVE_CHANNEL),
        },
        attempt: args.count(&ATTEMPT, 1)?,
        attempt_id: args.parsed(&ATTEMPT_ID)?.map_or_else(|| system.new_id().parse(), Ok)?,
        retry: is_retry.then(|| retry(system, args)).transpose()?,
    })
}

fn retry(system: &System<'_>, args: &Args) -> Result<Retry> {
    Ok(Retry {
        previous: system.input_as(&expand(system, args.text(&PREVIOUS)?)?)?,
        action: args.choice(&ACTION)?,
        failure_kind: args.choice(&FAILURE_KIND)?,
        failure_ref: args.choice(&FAILURE_REF)?,
    })
}

fn explain(routing: &Routing) -> String {
    let patch = &routing.dispatch_record_patch;
    let lines = [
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
    let lines = lines.map(|(label, value)| format!("{label}: {value}\n")).concat();
    printable(&format!("{lines}source:\n  - {}\n", patch.config_source.concat()))
}
