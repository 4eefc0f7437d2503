//! The folders of Git, of version managers for many languages, and of the languages that have no file here.

use super::rows::{
    ALWAYS, ToolFolder, cache, in_config_home, in_data_home, in_home, installed, links, named_by, secret, settings,
    versions,
};
use super::{go, python};
use crate::verify::sandbox::settings_files::SettingsFormat::{self, Lines, LinesStartingWith};

const GIT_SETTINGS: SettingsFormat = LinesStartingWith(&["[", "name", "email", "defaultbranch", "proxy", "sslcainfo"]);

pub(super) const FOLDERS: &[ToolFolder] = &[
    // Git, for tests that make commits.
    ToolFolder {
        places: &[
            in_home(".gitconfig"),
            in_home(".config/git/config"),
            in_config_home("git/config"),
        ],
        parts: &[settings("", GIT_SETTINGS)],
    },
    ToolFolder {
        places: &[in_home(".netrc")],
        parts: &[
            secret("").with_login(go::REFUSALS),
            secret("").with_login(python::PIP_REFUSALS),
            secret("").with_login(python::UV_REFUSALS),
        ],
    },
    ToolFolder {
        places: &[
            named_by("SSL_CERT_FILE"),
            named_by("SSL_CERT_DIR"),
            named_by("NIX_SSL_CERT_FILE"),
            named_by("CURL_CA_BUNDLE"),
            named_by("REQUESTS_CA_BUNDLE"),
            named_by("PIP_CERT"),
            named_by("NODE_EXTRA_CA_CERTS"),
            named_by("DENO_CERT"),
            named_by("NPM_CONFIG_CAFILE"),
            named_by("npm_config_cafile"),
            named_by("CARGO_HTTP_CAINFO"),
            named_by("GIT_SSL_CAINFO"),
            named_by("GIT_SSL_CAPATH"),
        ],
        parts: &[installed("")],
    },
    ToolFolder {
        places: &[
            named_by("MISE_DATA_DIR"),
            in_data_home("mise"),
            in_home(".local/share/mise"),
        ],
        parts: &[
            cache(
                "",
                &[
                    links("installs/*/*", ALWAYS),
                    links("plugins/*", ALWAYS),
                    links("shims/*", ALWAYS),
                ],
            ),
            versions("installs/node"),
            versions("installs/python"),
        ],
    },
    ToolFolder {
        places: &[in_config_home("mise"), in_home(".config/mise")],
        parts: &[settings("config.toml", Lines)],
    },
    ToolFolder {
        places: &[named_by("ASDF_DIR"), named_by("ASDF_DATA_DIR"), in_home(".asdf")],
        parts: &[installed(""), versions("installs/nodejs"), versions("installs/python")],
    },
    ToolFolder {
        places: &[in_home(".tool-versions"), in_home(".nix-profile")],
        parts: &[installed("")],
    },
    ToolFolder {
        places: &[named_by("RBENV_ROOT"), in_home(".rbenv"), named_by("DOTNET_ROOT")],
        parts: &[installed("")],
    },
    ToolFolder {
        places: &[
            named_by("DEVELOPER_DIR"),
            named_by("SDKROOT"),
            named_by("LOCALE_ARCHIVE"),
        ],
        parts: &[installed("")],
    },
    ToolFolder {
        places: &[in_home(".nuget/packages")],
        parts: &[cache("", &[])],
    },
];
