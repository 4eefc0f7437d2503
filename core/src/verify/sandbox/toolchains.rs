//! Where tools keep their toolchains, caches and settings, and how each is lent.
//!
//! Only the parts that are listed are lent. So the files that hold tokens beside them, such as Cargo's
//! `credentials.toml`, stay hidden without being named.

use super::settings_files::SettingsFormat::{self, Lines, LinesStartingWith, MavenXml};
use crate::base::path::AbsPath;
use crate::languages::{GO, JAVA, JAVASCRIPT, Language, RUST};

/// One tool's folder.
pub(super) struct ToolFolder {
    /// The places where it may be. Each that exists is lent.
    pub places: &'static [Place],
    pub parts: &'static [Part],
}

/// A path from the folder that a variable names.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub variable: &'static str,
    path: &'static str,
}

/// A file or a folder in a tool's folder.
pub(super) struct Part {
    /// Its path from there, which is empty for the folder itself.
    pub path: &'static str,
    pub kind: PartKind,
}

#[derive(Clone, Copy)]
pub(super) enum PartKind {
    /// Commands read it, and cannot change it.
    Installed,
    /// Commands use it, and their changes stay in the run. With no overlay they get an empty one, with links to `stores`.
    Cache { stores: &'static [Store] },
    /// Commands get a copy with no secrets. `refusals` are what the tool says when a registry wants the missing login.
    Settings {
        format: SettingsFormat,
        refusals: &'static [&'static str],
    },
    /// It lies in a part that is lent, and may hold a token.
    Secret,
}

/// A folder of a cache whose entries never change once they are written, so that a link to each can stand for it.
pub(super) struct Store {
    pub path: &'static str,
    /// How many folders down the entries lie. At 0, the folder itself is the entry.
    pub depth: u8,
    /// The language without which the links would be made in vain. A small store needs none.
    pub language: Option<&'static Language>,
}

impl Place {
    /// Where it is for a command with these variables.
    pub fn locate(self, variables: &[(String, String)]) -> Option<AbsPath> {
        Some(folder_in(variables, self.variable)?.join(self.path))
    }
}

impl PartKind {
    /// Whether commands write in or beside such a part, so that they need a private folder for it.
    pub fn needs_private_folder(self) -> bool {
        matches!(self, Self::Cache { .. } | Self::Settings { .. })
    }
}

/// The absolute path that a variable holds, or the first of a list.
pub fn folder_in(variables: &[(String, String)], name: &str) -> Option<AbsPath> {
    let (_, value) = variables.iter().find(|(known, _)| known == name)?;
    let first = value.split(':').next()?;
    first.starts_with('/').then(|| AbsPath::root().join(first))
}

/// Each part of each tool, at each path where these variables put it. It need not exist.
pub(super) fn parts_for(variables: &[(String, String)]) -> Vec<(AbsPath, PartKind)> {
    let mut parts = Vec::new();
    for tool in TOOLS {
        for folder in tool.places.iter().filter_map(|place| place.locate(variables)) {
            parts.extend(tool.parts.iter().map(|part| (folder.join(part.path), part.kind)));
        }
    }
    parts
}

const fn under(variable: &'static str, path: &'static str) -> Place {
    Place { variable, path }
}

const fn named_by(variable: &'static str) -> Place {
    under(variable, "")
}

const fn in_home(path: &'static str) -> Place {
    under("HOME", path)
}

const fn in_cache_home(path: &'static str) -> Place {
    under("XDG_CACHE_HOME", path)
}

const fn in_config_home(path: &'static str) -> Place {
    under("XDG_CONFIG_HOME", path)
}

const fn in_data_home(path: &'static str) -> Place {
    under("XDG_DATA_HOME", path)
}

const fn installed(path: &'static str) -> Part {
    let kind = PartKind::Installed;
    Part { path, kind }
}

const fn cache(path: &'static str, stores: &'static [Store]) -> Part {
    let kind = PartKind::Cache { stores };
    Part { path, kind }
}

const fn settings(path: &'static str, format: SettingsFormat, refusals: &'static [&'static str]) -> Part {
    let kind = PartKind::Settings { format, refusals };
    Part { path, kind }
}

const fn secret(path: &'static str) -> Part {
    let kind = PartKind::Secret;
    Part { path, kind }
}

const fn store(path: &'static str, depth: u8, language: &'static Language) -> Store {
    let language = Some(language);
    Store { path, depth, language }
}

const fn small_store(path: &'static str, depth: u8) -> Store {
    let language = None;
    Store { path, depth, language }
}

const fn tool(places: &'static [Place], parts: &'static [Part]) -> ToolFolder {
    ToolFolder { places, parts }
}

const NPM_REFUSALS: &[&str] = &[
    "code E401",
    "code E403",
    "code ENEEDAUTH",
    "ERR_PNPM_FETCH_401",
    "ERR_PNPM_FETCH_403",
];
const CARGO_REFUSALS: &[&str] = &[
    "no token found for",
    "authenticated registries require a credential-provider",
];
const PIP_REFUSALS: &[&str] = &["401 Client Error", "401 Error, Credentials not correct", "User for "];
const UV_REFUSALS: &[&str] = &[
    "lack of valid authentication credentials",
    "HTTP status client error (401",
];
const MAVEN_REFUSALS: &[&str] = &["status code: 401", "status: 401 Unauthorized"];
const GRADLE_REFUSALS: &[&str] = &["Received status code 401"];

const GIT_SETTINGS: SettingsFormat = LinesStartingWith(&["[", "name", "email", "defaultbranch", "proxy", "sslcainfo"]);
const GRADLE_SETTINGS: SettingsFormat = LinesStartingWith(&["org.gradle.", "systemprop.http"]);

#[rustfmt::skip]
pub(super) static TOOLS: &[ToolFolder] = &[
    // Git, for tests that make commits.
    tool(&[in_home(".gitconfig"), in_home(".config/git/config"), in_config_home("git/config")], &[settings("", GIT_SETTINGS, &[])]),

    // Certificates that a variable names.
    tool(
        &[
            named_by("SSL_CERT_FILE"), named_by("SSL_CERT_DIR"), named_by("NIX_SSL_CERT_FILE"), named_by("CURL_CA_BUNDLE"),
            named_by("REQUESTS_CA_BUNDLE"), named_by("PIP_CERT"), named_by("NODE_EXTRA_CA_CERTS"), named_by("DENO_CERT"),
            named_by("NPM_CONFIG_CAFILE"), named_by("npm_config_cafile"), named_by("CARGO_HTTP_CAINFO"),
            named_by("GIT_SSL_CAINFO"), named_by("GIT_SSL_CAPATH"),
        ],
        &[installed("")],
    ),

    // Version managers for many languages.
    tool(&[named_by("MISE_DATA_DIR"), in_data_home("mise"), in_home(".local/share/mise")], &[cache("", &[small_store("installs", 2), small_store("plugins", 1), small_store("shims", 0)])]),
    tool(&[in_config_home("mise"), in_home(".config/mise")], &[settings("config.toml", Lines, &[])]),
    tool(&[named_by("ASDF_DIR"), named_by("ASDF_DATA_DIR"), in_home(".asdf"), in_home(".tool-versions")], &[installed("")]),
    tool(&[in_home(".sdkman/candidates"), in_home(".nix-profile")], &[installed("")]),

    // Rust.
    tool(
        &[named_by("RUSTUP_HOME"), in_home(".rustup")],
        &[cache("", &[small_store("toolchains", 1)]), settings("settings.toml", Lines, &[])],
    ),
    tool(
        &[named_by("CARGO_HOME"), in_home(".cargo")],
        &[
            installed("bin"),
            cache("registry", &[store("index", 2, &RUST), store("cache", 2, &RUST), store("src", 2, &RUST)]),
            cache("git", &[]),
            settings("config.toml", Lines, CARGO_REFUSALS),
            secret("credentials.toml"),
            secret("credentials"),
        ],
    ),

    // Go.
    tool(&[named_by("GOROOT"), in_home("sdk")], &[installed("")]),
    tool(&[named_by("GOMODCACHE"), under("GOPATH", "pkg/mod"), in_home("go/pkg/mod")], &[cache("", &[])]),
    tool(&[under("GOPATH", "pkg/sumdb"), in_home("go/pkg/sumdb")], &[cache("", &[])]),
    tool(
        &[named_by("GOCACHE"), in_cache_home("go-build"), in_home(".cache/go-build"), in_home("Library/Caches/go-build")],
        &[cache("", &[store("", 2, &GO)])],
    ),
    tool(&[in_config_home("go"), in_home(".config/go"), in_home("Library/Application Support/go")], &[settings("env", Lines, &[])]),

    // Python.
    tool(&[named_by("PYENV_ROOT"), in_home(".pyenv")], &[installed("")]),
    tool(&[in_home(".local/lib"), in_home(".local/pipx/venvs"), in_home(".local/pipx/shared"), in_home(".local/share/pipx/shared")], &[installed("")]),
    tool(
        &[in_home("miniconda3"), in_home("anaconda3"), in_home("miniforge3"), in_home("micromamba"), in_home(".conda")],
        &[installed(""), secret("pkgs/urls.txt"), secret("pkgs/urls"), secret(".condarc")],
    ),
    tool(&[in_cache_home("pip"), in_home(".cache/pip"), in_home("Library/Caches/pip")], &[cache("", &[])]),
    tool(&[in_config_home("pip"), in_home(".config/pip"), in_home(".pip")], &[settings("pip.conf", Lines, PIP_REFUSALS)]),
    tool(&[named_by("UV_CACHE_DIR"), in_cache_home("uv"), in_home(".cache/uv")], &[cache("", &[])]),
    tool(&[named_by("UV_PYTHON_INSTALL_DIR"), in_data_home("uv/python"), in_home(".local/share/uv/python")], &[cache("", &[small_store("", 1)])]),
    tool(&[in_config_home("uv"), in_home(".config/uv")], &[settings("uv.toml", Lines, UV_REFUSALS)]),
    tool(&[in_cache_home("pypoetry"), in_home(".cache/pypoetry")], &[cache("cache", &[]), cache("artifacts", &[])]),

    // JavaScript.
    tool(&[named_by("NVM_DIR"), in_home(".nvm"), named_by("VOLTA_HOME"), in_home(".volta"), in_home(".nodenv")], &[installed("")]),
    tool(&[in_home(".npmrc")], &[settings("", Lines, NPM_REFUSALS)]),
    tool(&[in_home(".npm")], &[cache("_cacache", &[store("content-v2", 4, &JAVASCRIPT)])]),
    tool(&[named_by("PNPM_HOME"), in_data_home("pnpm"), in_home(".local/share/pnpm"), in_home("Library/pnpm")], &[cache("", &[])]),
    tool(&[in_cache_home("pnpm"), in_home(".cache/pnpm")], &[cache("", &[])]),
    tool(&[named_by("COREPACK_HOME"), in_cache_home("node/corepack"), in_home(".cache/node/corepack")], &[cache("", &[small_store("v1", 2)])]),
    tool(&[in_cache_home("yarn"), in_home(".cache/yarn"), in_home(".yarn/berry/cache")], &[cache("", &[])]),
    tool(&[named_by("BUN_INSTALL"), in_home(".bun")], &[installed("bin"), cache("install/cache", &[])]),
    tool(&[in_home(".bunfig.toml"), in_home(".yarnrc.yml"), in_home(".yarnrc")], &[settings("", Lines, &[])]),
    tool(
        &[named_by("PLAYWRIGHT_BROWSERS_PATH"), in_cache_home("ms-playwright"), in_home(".cache/ms-playwright")],
        &[cache("", &[small_store("", 1)])],
    ),

    // The JVM.
    tool(&[named_by("JAVA_HOME"), named_by("MAVEN_HOME"), named_by("ANDROID_HOME"), named_by("ANDROID_SDK_ROOT"), in_home(".jdks")], &[installed("")]),
    tool(
        &[in_home(".m2")],
        &[cache("repository", &[]), cache("wrapper", &[store("dists", 2, &JAVA)]), settings("settings.xml", MavenXml, MAVEN_REFUSALS)],
    ),
    tool(
        &[named_by("GRADLE_USER_HOME"), in_home(".gradle")],
        &[cache("caches", &[]), cache("wrapper", &[]), cache("jdks", &[]), settings("gradle.properties", GRADLE_SETTINGS, GRADLE_REFUSALS)],
    ),

    // Other languages.
    tool(&[named_by("RBENV_ROOT"), in_home(".rbenv"), in_home(".rvm"), named_by("DOTNET_ROOT")], &[installed("")]),
    tool(&[named_by("DEVELOPER_DIR"), named_by("SDKROOT"), named_by("LOCALE_ARCHIVE")], &[installed("")]),
    tool(&[in_home(".nuget/packages")], &[cache("", &[])]),
];
