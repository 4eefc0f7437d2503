//! The folders of rustup and Cargo.

use super::rows::{
    ALWAYS, Refusal, Store, ToolFolder, cache, copies, in_home, installed, links, named_by, secret, settings,
};
use crate::verify::sandbox::settings_files::SettingsFormat::Lines;

const CARGO_PROJECT: &[&str] = &["Cargo.toml"];

const REFUSALS: &[Refusal] = &[&["no token found for `"]];

/// Cargo writes over a file of the index when a crate has a new version.
const REGISTRY: &[Store] = &[
    copies("index/*/config.json", CARGO_PROJECT),
    copies("index/*/.cache/**", CARGO_PROJECT),
    links("cache/*/*.crate", CARGO_PROJECT),
    links("src/*/*", CARGO_PROJECT),
];

pub(super) const FOLDERS: &[ToolFolder] = &[
    ToolFolder {
        places: &[named_by("RUSTUP_HOME"), in_home(".rustup")],
        parts: &[
            cache("", &[links("toolchains/*", ALWAYS)]),
            settings("settings.toml", Lines),
        ],
    },
    ToolFolder {
        places: &[named_by("CARGO_HOME"), in_home(".cargo")],
        parts: &[
            installed("bin"),
            cache("registry", REGISTRY),
            // Cargo can fetch neither into a link to a clone, nor into a clone whose objects are links.
            cache("git", &[]),
            secret("credentials.toml").with_login(REFUSALS),
            secret("credentials").with_login(REFUSALS),
            settings("config.toml", Lines).with_login(REFUSALS),
            settings("config", Lines).with_login(REFUSALS),
        ],
    },
];
