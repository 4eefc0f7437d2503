//! The variables that commands get without being named: those that describe the machine, and not the work.
//!
//! Left out on purpose is whatever changes what is tested or imported, such as `PYTHONPATH`, `NODE_PATH`,
//! `NODE_OPTIONS`, `PYTEST_ADDOPTS`, `GOFLAGS`, `RUSTFLAGS` and `VIRTUAL_ENV`, and whatever overrides a project's choice
//! of toolchain, such as `RUSTUP_TOOLCHAIN` and `PYENV_VERSION`.

use base64ct::{Base64, Encoding};

use super::url::UrlWithLogin;
use crate::base::path::AbsPath;

/// The variables that every command is given.
const ALWAYS: &[&str] = &["PATH", "HOME", "LANG", "TMPDIR"];

/// Why honest commands need a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// Behind a company's proxy, and on Nix, no download works without its certificates.
    Certificates,
    /// It may be the only way to the network, so it is passed even with a password.
    Proxy,
    /// A mirror may be the only registry in reach. One with a login holds a token, and is not passed.
    Mirror,
    /// A launcher on `PATH` finds its toolchain, its settings or its downloads there.
    Toolchain,
    /// It decides how text is encoded, and how times are shown.
    Locale,
    /// Tools ask for the user's name, and in a container it may be nowhere else.
    User,
}

const NEEDED: &[(Need, &[&str])] = &[
    (
        Need::Certificates,
        &[
            "SSL_CERT_FILE",
            "SSL_CERT_DIR",
            "NIX_SSL_CERT_FILE",
            "CURL_CA_BUNDLE",
            "REQUESTS_CA_BUNDLE",
            "PIP_CERT",
            "UV_NATIVE_TLS",
            "UV_SYSTEM_CERTS",
            "NODE_EXTRA_CA_CERTS",
            "NODE_USE_SYSTEM_CA",
            "NPM_CONFIG_CAFILE",
            "npm_config_cafile",
            "DENO_CERT",
            "CARGO_HTTP_CAINFO",
            "GIT_SSL_CAINFO",
            "GIT_SSL_CAPATH",
        ],
    ),
    (
        Need::Proxy,
        &[
            "HTTP_PROXY",
            "HTTPS_PROXY",
            "ALL_PROXY",
            "NO_PROXY",
            "http_proxy",
            "https_proxy",
            "all_proxy",
            "no_proxy",
            "NODE_USE_ENV_PROXY",
        ],
    ),
    (
        Need::Mirror,
        &[
            "PIP_INDEX_URL",
            "UV_DEFAULT_INDEX",
            "UV_INDEX_URL",
            "NPM_CONFIG_REGISTRY",
            "npm_config_registry",
            "COREPACK_NPM_REGISTRY",
            "COREPACK_INTEGRITY_KEYS",
            "GOPROXY",
            "GOPRIVATE",
            "GONOPROXY",
            "GONOSUMDB",
            "GOSUMDB",
            "RUSTUP_DIST_SERVER",
        ],
    ),
    (
        Need::Toolchain,
        &[
            "CARGO_HOME",
            "RUSTUP_HOME",
            "GOROOT",
            "GOPATH",
            "GOMODCACHE",
            "GOCACHE",
            "JAVA_HOME",
            "MAVEN_HOME",
            "GRADLE_USER_HOME",
            "ANDROID_HOME",
            "ANDROID_SDK_ROOT",
            "DOTNET_ROOT",
            "PYENV_ROOT",
            "UV_CACHE_DIR",
            "UV_PYTHON_INSTALL_DIR",
            "NVM_DIR",
            "VOLTA_HOME",
            "PNPM_HOME",
            "COREPACK_HOME",
            "BUN_INSTALL",
            "PLAYWRIGHT_BROWSERS_PATH",
            "RBENV_ROOT",
            "ASDF_DIR",
            "ASDF_DATA_DIR",
            "MISE_DATA_DIR",
            "DEVELOPER_DIR",
            "SDKROOT",
            "XDG_CACHE_HOME",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
        ],
    ),
    (
        Need::Locale,
        &[
            "LANGUAGE",
            "LC_ALL",
            "LC_COLLATE",
            "LC_CTYPE",
            "LC_MESSAGES",
            "LC_MONETARY",
            "LC_NUMERIC",
            "LC_TIME",
            "LOCALE_ARCHIVE",
            "TZ",
        ],
    ),
    (Need::User, &["USER", "LOGNAME"]),
];

/// Whether commands may get this variable without its being named.
pub fn is_usual(name: &str) -> bool {
    ALWAYS.contains(&name) || need_for(name).is_some()
}

/// The names that commands get from this environment. `is_the_users` tells a path in one of the user's worktrees.
pub fn usual_in<'a>(environment: &'a [(String, String)], is_the_users: &dyn Fn(&AbsPath) -> bool) -> Vec<&'a str> {
    let mut names = ALWAYS.to_vec();
    for (name, value) in environment {
        let is_passed = match need_for(name) {
            Some(Need::Proxy | Need::Locale | Need::User) => true,
            Some(Need::Mirror) if may_hold_a_token(value) => false,
            Some(Need::Certificates | Need::Mirror | Need::Toolchain) => {
                !paths_in(value).any(|path| is_the_users(&path))
            }
            None => false,
        };
        if is_passed {
            names.push(name);
        }
    }
    names
}

/// Whether a variable is a usual one, whose value as a whole is no secret.
pub fn describes_the_machine(name: &str, value: &str) -> bool {
    let is_a_mirror_with_a_token = need_for(name) == Some(Need::Mirror) && may_hold_a_token(value);
    is_usual(name) && !is_a_mirror_with_a_token
}

/// If the variable names a proxy, its password in each form in which a tool may print it.
pub fn proxy_secrets(name: &str, value: &str) -> Vec<String> {
    if need_for(name) != Some(Need::Proxy) {
        return Vec::new();
    }
    let Some(url) = UrlWithLogin::parse(value) else {
        return Vec::new();
    };

    let decoded = |text| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8_lossy()
            .into_owned()
    };
    let password = url
        .password()
        .filter(|password| !password.is_empty())
        .unwrap_or(url.login);
    let in_a_header = Base64::encode_string(decoded(url.login).as_bytes());
    vec![password.to_owned(), decoded(password), in_a_header]
}

fn may_hold_a_token(url: &str) -> bool {
    url.contains(['@', '?'])
}

fn need_for(name: &str) -> Option<Need> {
    NEEDED
        .iter()
        .find(|(_, names)| names.contains(&name))
        .map(|(need, _)| *need)
}

/// The absolute paths in a value, which may be a list, and may hold `file:` URLs.
fn paths_in(value: &str) -> impl Iterator<Item = AbsPath> {
    value
        .split([':', ','])
        .filter(|part| part.starts_with('/'))
        .map(|part| AbsPath::root().join(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_passed(name: &str, value: &str) -> bool {
        let is_the_users = |path: &AbsPath| crate::base::path::below(path, "/repo").is_some();
        usual_in(&[(name.into(), value.into())], &is_the_users).contains(&name)
    }

    #[test]
    fn the_machine_is_described_and_the_work_is_not() {
        assert!(is_passed("SSL_CERT_FILE", "/etc/ca.pem") && is_passed("https_proxy", "http://me:secret@proxy"));
        assert!(is_passed("GOPROXY", "https://mirror.example,direct"));
        assert!(!is_passed("PYTHONPATH", "/lib") && !is_passed("NODE_OPTIONS", "--import=x"));
    }

    #[test]
    fn nothing_leads_to_the_users_tree_or_holds_a_token() {
        assert!(!is_passed("GOPATH", "/go:/repo/go") && !is_passed("GOPROXY", "file:///repo/modules,direct"));
        assert!(!is_passed("PIP_INDEX_URL", "https://token@mirror.example/simple"));
    }

    #[test]
    fn a_proxy_needs_no_scheme_to_have_a_password() {
        let secrets = proxy_secrets("http_proxy", "me:p%40ss@proxy:3128");
        assert_eq!(secrets, ["p%40ss", "p@ss", "bWU6cEBzcw=="]);
    }
}
