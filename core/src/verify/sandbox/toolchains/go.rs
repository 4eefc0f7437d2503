//! The folders of Go.

use super::rows::{
    Refusal, ToolFolder, cache, copies, in_cache_home, in_config_home, in_home, installed, links, named_by, secret,
    settings, under,
};
use crate::verify::sandbox::settings_files::SettingsFormat::Lines;

const GO_PROJECT: &[&str] = &["go.mod"];

pub(super) const REFUSALS: &[Refusal] = &[&["/@v/", ": 401 Unauthorized"]];

pub(super) const FOLDERS: &[ToolFolder] = &[
    ToolFolder {
        places: &[named_by("GOROOT")],
        parts: &[installed("")],
    },
    // Go unpacks each module anew from its download. The clones in `cache/vcs` keep the URLs that they came from.
    ToolFolder {
        places: &[
            named_by("GOMODCACHE"),
            under("GOPATH", "pkg/mod"),
            in_home("go/pkg/mod"),
        ],
        parts: &[
            cache("", &[links("cache/download/**", GO_PROJECT)]),
            secret("cache/vcs"),
        ],
    },
    ToolFolder {
        places: &[under("GOPATH", "pkg/sumdb"), in_home("go/pkg/sumdb")],
        parts: &[cache("", &[copies("**", GO_PROJECT)])],
    },
    // Without its build cache Go compiles its whole library, which takes longer than many links do.
    ToolFolder {
        places: &[
            named_by("GOCACHE"),
            in_cache_home("go-build"),
            in_home(".cache/go-build"),
            in_home("Library/Caches/go-build"),
        ],
        parts: &[cache("", &[links("*/*-*", GO_PROJECT).up_to(100_000)])],
    },
    ToolFolder {
        places: &[
            in_config_home("go"),
            in_home(".config/go"),
            in_home("Library/Application Support/go"),
        ],
        parts: &[settings("env", Lines).with_login(REFUSALS)],
    },
];
