//! The parts of a machine that every command may read, and the secrets among them.

use super::policy::Policy;
use super::settings_files::may_hold_a_login;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// The folders of programs, libraries and their settings. Those that hold people's data, such as `/srv`, are left out.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys",
    // Other package managers.
    "/nix/store", "/nix/var/nix/profiles", "/run/current-system", "/gnu/store", "/snap", "/home/linuxbrew/.linuxbrew",
    // What some systems keep outside `/etc`. The first two are often links.
    "/etc/resolv.conf", "/etc/localtime", "/var/lib/ca-certificates", "/var/cache/fontconfig", "/var/lib/dpkg",
    // macOS.
    "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library", "/Applications",
    "/private/var/db/timezone", "/private/var/db/dyld", "/private/var/db/xcode_select_link", "/private/var/select",
    "/System/iOSSupport", "/private/var/db/oah", "/private/var/db/mds/system", "/private/var/db/DarwinDirectory",
];

/// What only root can read there, and commands must not even then.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/master.passwd", "/etc/krb5.keytab",
    "/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key",
    "/etc/ssl/private", "/etc/pki/tls/private", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d",
];

/// The settings of package managers for all users, from the folder that they are installed in.
const SHARED_SETTINGS: &[&str] = &[
    "etc/npmrc",
    "etc/pip.conf",
    "pip.conf",
    ".condarc",
    "etc/maven/settings.xml",
    "conf/settings.xml",
];

/// The folders that programs of all kinds are installed in.
const SHARED_PREFIXES: &[&str] = &["/", "/usr", "/usr/local", "/opt/homebrew"];

/// The folders that hold all sorts of things, and so are never taken for one tool's own.
const SHARED_FOLDERS: &[&str] = &[
    "/usr/local/bin",
    "/usr/bin",
    "/opt",
    "/tmp",
    "/var/tmp",
    "/run",
    "/home",
    "/Users",
    "/private/tmp",
    "/private/var/tmp",
];

/// Lends the system, without its secrets.
pub(super) fn lend(policy: &mut Policy, files: &dyn MachineFiles) {
    let root = AbsPath::root();
    for path in SYSTEM {
        policy.lend(files, &root.join(path));
    }
    for path in SECRETS.iter().map(|path| root.join(path)) {
        if files.is_readable(&path) {
            policy.hide(files, &path);
        }
    }
    for prefix in SHARED_PREFIXES {
        hide_logins_in(policy, files, &root.join(prefix));
    }
}

/// Hides each settings file of the installation in `prefix` that may hold a login.
pub(super) fn hide_logins_in(policy: &mut Policy, files: &dyn MachineFiles, prefix: &AbsPath) {
    for path in SHARED_SETTINGS.iter().map(|path| prefix.join(path)) {
        if may_hold_a_login(files, &path) {
            policy.hide(files, &path);
        }
    }
    // conda's downloads keep the URLs that they came from, with any token.
    let downloads = prefix.join("pkgs");
    if files.exists(&downloads.join("urls.txt")) {
        policy.hide(files, &downloads);
    }
}

/// Whether `folder` is or holds a shared folder or the `home`, so that no variable or `PATH` entry may stand for it.
pub(super) fn is_too_broad(folder: &AbsPath, home: Option<&AbsPath>) -> bool {
    let holds = |path: &AbsPath| path.below(folder).is_some();
    let holds_the_home = home.is_some_and(|home| holds(home) || home.join(".local") == *folder);
    holds_the_home || SHARED_FOLDERS.iter().any(|path| holds(&AbsPath::root().join(path)))
}
