//! The folders of Python, pip, uv and conda.

use super::rows::{
    ALWAYS, Refusal, ToolFolder, cache, in_cache_home, in_config_home, in_data_home, in_home, installed, links,
    named_by, secret, settings, versions,
};
use crate::verify::sandbox::settings_files::SettingsFormat::Lines;

const PYTHON_PROJECT: &[&str] = &[".py"];

pub(super) const PIP_REFUSALS: &[Refusal] = &[
    &["pip/_internal/network/auth.py", "EOFError"],
    &["401 Error, Credentials not correct"],
];
pub(super) const UV_REFUSALS: &[Refusal] = &[
    &["lack of valid authentication credentials"],
    &["Failed to download", "HTTP status client error (401"],
];

pub(super) const FOLDERS: &[ToolFolder] = &[
    ToolFolder {
        places: &[named_by("PYENV_ROOT"), in_home(".pyenv")],
        parts: &[installed(""), versions("versions")],
    },
    // What `pip install --user` has installed, and the pip that all environments of pipx share.
    ToolFolder {
        places: &[
            in_home(".local/lib"),
            in_home("Library/Python"),
            in_home(".local/pipx/shared"),
            in_home(".local/share/pipx/shared"),
        ],
        parts: &[installed("")],
    },
    ToolFolder {
        places: &[in_home("miniconda3"), in_home("anaconda3"), in_home("miniforge3")],
        parts: &[installed(""), versions("envs")],
    },
    ToolFolder {
        places: &[in_home(".conda"), in_home("micromamba"), in_home(".local/share/mamba")],
        parts: &[cache("envs", &[links("*", ALWAYS)]), versions("envs")],
    },
    ToolFolder {
        places: &[in_home(".condarc")],
        parts: &[settings("", Lines)],
    },
    ToolFolder {
        places: &[
            in_cache_home("pip"),
            in_home(".cache/pip"),
            in_home("Library/Caches/pip"),
        ],
        parts: &[cache(
            "",
            &[links("http*/**", PYTHON_PROJECT), links("wheels/**", PYTHON_PROJECT)],
        )],
    },
    ToolFolder {
        places: &[
            in_config_home("pip"),
            in_home(".config/pip"),
            in_home(".pip"),
            in_home("Library/Application Support/pip"),
        ],
        parts: &[settings("pip.conf", Lines).with_login(PIP_REFUSALS)],
    },
    // uv cannot install a package from a link to its folder.
    ToolFolder {
        places: &[named_by("UV_CACHE_DIR"), in_cache_home("uv"), in_home(".cache/uv")],
        parts: &[cache("", &[])],
    },
    // uv passes over a Python whose folder is a link.
    ToolFolder {
        places: &[
            named_by("UV_PYTHON_INSTALL_DIR"),
            in_data_home("uv/python"),
            in_home(".local/share/uv/python"),
        ],
        parts: &[cache("", &[links("*-*/*", ALWAYS)])],
    },
    ToolFolder {
        places: &[in_config_home("uv"), in_home(".config/uv")],
        parts: &[settings("uv.toml", Lines).with_login(UV_REFUSALS)],
    },
    ToolFolder {
        places: &[in_data_home("uv"), in_home(".local/share/uv")],
        parts: &[secret("credentials/credentials.toml").with_login(UV_REFUSALS)],
    },
    ToolFolder {
        places: &[in_cache_home("pypoetry"), in_home(".cache/pypoetry")],
        parts: &[cache("cache", &[]), cache("artifacts", &[])],
    },
];
