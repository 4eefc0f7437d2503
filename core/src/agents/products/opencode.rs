//! opencode. It starts in the scratch folder, as an agent whose last rules are ours.
//!
//! The last rule that matches a call decides, and an agent's rules come after all of the user's. The user's plugins
//! are loaded, since they can hold the login. Versions 1 and 2 share the command's name, but few flags or settings.

use crate::agents::folders::{DataFolder, SettingsFolder, SkillsFolder};
use crate::agents::launch::environment::{BEDROCK, OPENAI, VERTEX, VariableSet};
use crate::agents::launch::{Launch, LaunchRequest, LaunchStep, Logins};
use crate::agents::spec::AgentSpec;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::{invalid, require};

/// The description of opencode.
pub static SPEC: AgentSpec = AgentSpec {
    name: "opencode",
    title: "opencode",

    next_step: Some(next_step),
    logins: Logins::Fixed(LOGINS),
    has_structured_output: false,
    needs_session_file: false,
    has_own_sandbox: false,
    error_pointer: Some("/error/data/message"),

    settings_folder: SettingsFolder {
        in_project: ".opencode",
        in_home: ".config/opencode",
        override_variable: "XDG_CONFIG_HOME",
        in_override: "opencode",
    },
    data_folders: &[
        DataFolder {
            in_home: ".local/share/opencode",
            override_variable: "XDG_DATA_HOME",
            in_override: "opencode",
        },
        DataFolder {
            in_home: ".local/state/opencode",
            override_variable: "XDG_STATE_HOME",
            in_override: "opencode",
        },
        DataFolder {
            in_home: ".cache/opencode",
            override_variable: "XDG_CACHE_HOME",
            in_override: "opencode",
        },
    ],
    skills_folder: SkillsFolder::Shared,
    stop_hook: None,
    setup_note: Some("opencode gets the skills only: it hands no transcript to a hook."),

    sessions: None,
};

#[rustfmt::skip]
const OPENCODE: VariableSet = VariableSet {
    exact: &[
        "OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT", "OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR",
        "OPENCODE_DB", "OPENCODE_MODELS_PATH", "OPENCODE_MODELS_URL", "OPENCODE_ENABLE_EXPERIMENTAL_MODELS",
        "OPENCODE_PURE",
        // It installs providers and plugins from npm.
        "NPM_CONFIG_REGISTRY", "npm_config_registry",
    ],
    prefixes: &["OPENCODE_DISABLE_"],
};

/// The better-known providers of opencode's catalogue. Those whose token opens more than a model, such as GitHub's,
/// GitLab's, Cloudflare's and Hugging Face's, are left for the user to name.
#[rustfmt::skip]
const PROVIDERS: VariableSet = VariableSet {
    exact: &[
        "AI_GATEWAY_API_KEY", "ALIBABA_CODING_PLAN_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ARK_API_KEY",
        "AZURE_API_KEY", "AZURE_RESOURCE_NAME", "BASETEN_API_KEY", "CEREBRAS_API_KEY", "CHUTES_API_KEY",
        "COHERE_API_KEY", "DASHSCOPE_API_KEY", "DEEPINFRA_API_KEY", "DEEPSEEK_API_KEY", "FIREWORKS_API_KEY",
        "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GROQ_API_KEY", "HELICONE_API_KEY",
        "KIMI_API_KEY", "LMSTUDIO_API_KEY", "MINIMAX_API_KEY", "MISTRAL_API_KEY", "MODELSCOPE_API_KEY",
        "MOONSHOT_API_KEY", "NEBIUS_API_KEY", "NOVITA_API_KEY", "NVIDIA_API_KEY", "OLLAMA_API_KEY",
        "OPENROUTER_API_KEY", "PERPLEXITY_API_KEY", "REQUESTY_API_KEY", "SAMBANOVA_API_KEY", "SILICONFLOW_API_KEY",
        "TOGETHER_API_KEY", "VENICE_API_KEY", "VERTEX_LOCATION", "XAI_API_KEY", "ZENMUX_API_KEY", "ZHIPU_API_KEY",
    ],
    prefixes: &["AZURE_COGNITIVE_SERVICES_", "GOOGLE_VERTEX_"],
};

const LOGINS: &[&VariableSet] = &[&OPENCODE, &PROVIDERS, &OPENAI, &BEDROCK, &VERTEX];

/// The agent that version 1 runs. It is our own, since our rules would be merged into the user's, in their order.
const OWN_AGENT: &str = "agentkit-reader";

/// The agent that version 2 runs, with the model that the user gave it. That version puts our rules after the user's.
const USUAL_AGENT: &str = "build";

/// The permissions that the agent has. The project lies outside the folder where it starts.
const ALLOWED: &[&str] = &["read", "grep", "glob", "external_directory"];

/// The variable that holds settings which outrank the user's files.
const INLINE_SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";

fn next_step(request: &LaunchRequest<'_>, answers: &[String]) -> Result<LaunchStep, Invalid> {
    let mut launch = Launch::new(SPEC.name, request.scratch_dir, request, LOGINS);
    launch.set_variable("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    launch.set_variable("OPENCODE_DISABLE_CLAUDE_CODE", "1");
    launch.set_variable("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1");

    let [version, later_answers @ ..] = answers else {
        launch.args(&["--version"]);
        return Ok(LaunchStep::Ask(launch));
    };
    let settings = match (major_version(version), later_answers) {
        (Some(1), []) => {
            launch.args(&["debug", "config", "--pure"]);
            return Ok(LaunchStep::Ask(launch));
        }
        (Some(1), [users_settings, ..]) => {
            launch.args(&["run", "--agent", OWN_AGENT]);
            settings_for_version_1(users_settings)?
        }
        (Some(2), _) => {
            // The user's background service would see none of our settings. This server ends with the run.
            launch.args(&["run", "--standalone", "--agent", USUAL_AGENT]);
            settings_for_version_2()
        }
        _ => {
            let version = version.trim();
            return Err(invalid!(
                "only opencode 1 and 2 can be kept to reading, and `opencode --version` printed `{version:.60}`",
                hint = "install one of those, or choose another agent"
            ));
        }
    };

    launch.args(&["--format", "json"]);
    let settings = merge_with_users(request, settings)?;
    launch.set_variable(INLINE_SETTINGS, &settings.to_string());
    launch.stdin = request.prompt.to_owned();
    Ok(LaunchStep::Start(launch))
}

/// The major version in what `--version` printed: `1.19.5` in version 1, and `opencode v2.2.5` in version 2.
fn major_version(printed: &str) -> Option<u32> {
    let version = printed.split_whitespace().next_back()?;
    let (major, _) = version.trim_start_matches('v').split_once('.')?;
    major.parse().ok()
}

/// Our settings for version 1, given what `opencode debug config` printed.
fn settings_for_version_1(printed: &str) -> Result<Value, Invalid> {
    let Ok(users) = json::parse(printed.as_bytes()) else {
        return Err(invalid!(
            "`opencode debug config` printed no settings",
            hint = "run it to see what is wrong"
        ));
    };

    let mut permission = json!({"*": "deny"});
    for name in ALLOWED {
        permission = json::with(permission, json!({*name: "allow"}));
    }
    let mut agent = json!({"mode": "primary", "permission": permission});

    // The user may have chosen a model only for their default agent.
    let default_name = users
        .get("default_agent")
        .and_then(Value::as_str)
        .unwrap_or(USUAL_AGENT);
    let default_agent = users.get("agent").and_then(|agents| agents.get(default_name));
    for key in ["model", "variant"] {
        if let Some(choice) = default_agent.and_then(|settings| settings.get(key)) {
            agent = json::with(agent, json!({key: choice}));
        }
    }

    let servers = users.get("mcp").and_then(Value::as_object).into_iter().flatten();
    let servers_off: Value = servers
        .map(|(name, _)| (name.clone(), json!({"enabled": false})))
        .collect();

    // If a plugin removes our agent, opencode falls back to the default one. So ours is the default too, and it fails.
    Ok(json!({
        "agent": {OWN_AGENT: agent},
        "default_agent": OWN_AGENT,
        "mcp": servers_off,
        "lsp": false,
        "share": "disabled",
    }))
}

fn settings_for_version_2() -> Value {
    let rule = |action: &str, effect: &str| json!({"action": action, "resource": "*", "effect": effect});
    let mut permissions = vec![rule("*", "deny")];
    permissions.extend(ALLOWED.iter().map(|action| rule(action, "allow")));
    json!({
        "agents": {USUAL_AGENT: {"mode": "primary", "permissions": permissions}},
        "default_agent": USUAL_AGENT,
        "policies": [rule("mcp.use", "deny"), rule("skill.use", "deny")],
        "share": "disabled",
    })
}

/// Our settings, laid over those that the user gives in the same variable.
fn merge_with_users(request: &LaunchRequest<'_>, ours: Value) -> Result<Value, Invalid> {
    let Some(text) = request.variable(INLINE_SETTINGS) else {
        return Ok(ours);
    };
    let mut settings = json::parse(text.as_bytes()).unwrap_or_default();
    require!(
        settings.is_object(),
        "{INLINE_SETTINGS} is no plain JSON object, so the rules for reading cannot be added to it",
        hint = "move it to a file, and name that in OPENCODE_CONFIG"
    );
    merge(&mut settings, ours);
    Ok(settings)
}

/// Lays `changes` over `base`. Objects are merged key by key, lists are joined, and any other value is replaced.
fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (Value::Array(base), Value::Array(more)) => base.extend(more),
        (base, change) => *base = change,
    }
}
