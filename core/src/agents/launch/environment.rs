//! Which of the caller's variables an agent gets. The names that only one agent reads are in its own file.

use std::fmt;
use std::str::FromStr;

use crate::base::error::Invalid;
use crate::base::variable::is_variable_name;
use crate::{json_string, require};

/// The name of a variable that the user passes on to an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableName(String);

/// A set of variables, by their whole names and by how their names start.
pub struct VariableSet {
    pub exact: &'static [&'static str],
    pub prefixes: &'static [&'static str],
}

/// What every agent gets: the user's identity and folders, and the way to the network and the keychain.
#[rustfmt::skip]
const USUAL: VariableSet = VariableSet {
    exact: &[
        "PATH", "HOME", "LANG", "LANGUAGE", "TMPDIR", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "CI", "DO_NOT_TRACK",
        // Settings folders, and the keychain of a Linux desktop.
        "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_STATE_HOME", "XDG_CACHE_HOME",
        "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
        // Proxies and certificates.
        "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
        "SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
        "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "NODE_USE_ENV_PROXY",
        // What the program needs to start at all, if a version manager or Nix installed it.
        "NODE_OPTIONS", "LD_LIBRARY_PATH", "NIX_LD", "NIX_LD_LIBRARY_PATH", "VOLTA_HOME", "NVM_DIR", "NODENV_ROOT",
        "NODENV_VERSION", "ASDF_DIR", "ASDF_DATA_DIR", "ASDF_NODEJS_VERSION", "MISE_DATA_DIR", "MISE_CONFIG_DIR",
    ],
    prefixes: &["LC_"],
};

/// The choice of an AWS profile and region, and the key that is good only for Bedrock.
#[rustfmt::skip]
pub const BEDROCK: VariableSet = VariableSet {
    exact: &[
        "AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE", "AWS_CA_BUNDLE", "AWS_USE_FIPS_ENDPOINT", "AWS_ENDPOINT_URL",
    ],
    prefixes: &["AWS_ENDPOINT_URL_"],
};

/// The choice of a Google Cloud project, and the places of the files that hold its login.
#[rustfmt::skip]
pub const VERTEX: VariableSet = VariableSet {
    exact: &[
        "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_CLOUD_QUOTA_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CONFIG",
    ],
    prefixes: &[],
};

/// OpenAI's own service, and its models on Azure.
#[rustfmt::skip]
pub const OPENAI: VariableSet = VariableSet {
    exact: &[
        "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "OPENAI_FEDERATION_RULE_ID",
        "OPENAI_IDENTITY_TOKEN_FILE", "OPENAI_IDENTITY_TOKEN_SOURCE",
    ],
    prefixes: &["AZURE_OPENAI_"],
};

/// The variables that no agent gets. They would lead an agent's Git to the repository of the hook that started agentkit.
const NEVER: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// Whether an agent with these `logins` gets that variable, if the user has named the `extra` ones.
pub(super) fn is_passed_on(name: &str, logins: &[&VariableSet], extra: &[VariableName]) -> bool {
    if NEVER.contains(&name) {
        return false;
    }
    let is_login = logins.iter().any(|set| set.contains(name));
    let is_named = extra.iter().any(|named| named.0 == name);
    USUAL.contains(name) || is_login || is_named
}

impl VariableSet {
    fn contains(&self, name: &str) -> bool {
        self.exact.contains(&name) || self.prefixes.iter().any(|prefix| name.starts_with(prefix))
    }
}

impl VariableName {
    /// The variables of an environment that have one of these names.
    pub fn select(names: &[Self], environment: &[(String, String)]) -> Vec<(String, String)> {
        environment
            .iter()
            .filter(|(name, _)| names.iter().any(|named| named.0 == *name))
            .cloned()
            .collect()
    }
}

impl FromStr for VariableName {
    type Err = Invalid;

    /// The refusal does not repeat the text, which may be a key that was given in the place of its name.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        require!(
            is_variable_name(text),
            "takes only the name of a variable",
            hint = "export the variable, and give its name"
        );
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for VariableName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

json_string!(VariableName, { "pattern": "^[A-Za-z_][A-Za-z0-9_]*$" });
