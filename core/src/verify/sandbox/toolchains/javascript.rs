//! The folders of Node, its package managers, and Bun.

use super::rows::{
    ALWAYS, Place, Refusal, ToolFolder, cache, copies, in_cache_home, in_config_home, in_data_home, in_home, installed,
    links, named_by, secret, settings, versions,
};
use crate::verify::sandbox::settings_files::SettingsFormat::Lines;

const NPM_PROJECT: &[&str] = &["package-lock.json", "npm-shrinkwrap.json"];
const BUN_PROJECT: &[&str] = &["bun.lock", "bun.lockb"];

const REFUSALS: &[Refusal] = &[
    &["npm ", "code E401"],
    &["npm ", "code E403"],
    &["ERR_PNPM_FETCH_401"],
    &["ERR_PNPM_FETCH_403"],
    &["error: GET ", " - 401"],
];

/// The places where pnpm keeps its store.
pub const PNPM_HOMES: &[Place] = &[
    named_by("PNPM_HOME"),
    in_data_home("pnpm"),
    in_home(".local/share/pnpm"),
    in_home("Library/pnpm"),
];

/// The places where it keeps its own settings.
pub const PNPM_SETTINGS_FOLDERS: &[Place] = &[
    in_config_home("pnpm"),
    in_home(".config/pnpm"),
    in_home("Library/Preferences/pnpm"),
];

pub(super) const FOLDERS: &[ToolFolder] = &[
    ToolFolder {
        places: &[named_by("NVM_DIR"), in_home(".nvm")],
        parts: &[installed(""), versions("versions/node")],
    },
    ToolFolder {
        places: &[in_home(".nodenv")],
        parts: &[installed(""), versions("versions")],
    },
    ToolFolder {
        places: &[named_by("VOLTA_HOME"), in_home(".volta")],
        parts: &[cache(
            "",
            &[
                links("bin", ALWAYS),
                links("tools/image/*/*", ALWAYS),
                copies("tools/user/**", ALWAYS),
            ],
        )],
    },
    ToolFolder {
        places: &[
            in_home(".npmrc"),
            in_home(".bunfig.toml"),
            in_config_home(".bunfig.toml"),
        ],
        parts: &[settings("", Lines).with_login(REFUSALS)],
    },
    // The index keeps each URL with its login. npm finds what a lock file names without it.
    ToolFolder {
        places: &[in_home(".npm")],
        parts: &[
            cache("_cacache", &[links("content-v2/**", NPM_PROJECT)]),
            secret("_cacache/index-v5"),
        ],
    },
    // pnpm would put a link from its store into `node_modules` as it is, so only its own versions are linked.
    ToolFolder {
        places: PNPM_HOMES,
        parts: &[cache("", &[links(".tools/*/*", ALWAYS)])],
    },
    ToolFolder {
        places: PNPM_SETTINGS_FOLDERS,
        parts: &[
            settings("rc", Lines).with_login(REFUSALS),
            settings("auth.ini", Lines).with_login(REFUSALS),
            settings("config.yaml", Lines),
        ],
    },
    ToolFolder {
        places: &[in_cache_home("pnpm"), in_home(".cache/pnpm")],
        parts: &[cache("", &[])],
    },
    ToolFolder {
        places: &[
            named_by("COREPACK_HOME"),
            in_cache_home("node/corepack"),
            in_home(".cache/node/corepack"),
        ],
        parts: &[cache(
            "",
            &[links("v1/*/*", ALWAYS), copies("lastKnownGood.json", ALWAYS)],
        )],
    },
    ToolFolder {
        places: &[
            in_cache_home("yarn"),
            in_home(".cache/yarn"),
            in_home(".yarn/berry/cache"),
        ],
        parts: &[cache("", &[])],
    },
    ToolFolder {
        places: &[in_home(".yarnrc.yml"), in_home(".yarnrc")],
        parts: &[settings("", Lines)],
    },
    ToolFolder {
        places: &[named_by("BUN_INSTALL"), in_home(".bun"), in_cache_home(".bun")],
        parts: &[
            installed("bin"),
            cache(
                "install/cache",
                &[links("*@@@*", BUN_PROJECT), links("@*/*@@@*", BUN_PROJECT)],
            ),
        ],
    },
    ToolFolder {
        places: &[
            named_by("PLAYWRIGHT_BROWSERS_PATH"),
            in_cache_home("ms-playwright"),
            in_home(".cache/ms-playwright"),
            in_home("Library/Caches/ms-playwright"),
        ],
        parts: &[cache("", &[links("*-*", ALWAYS)])],
    },
];
