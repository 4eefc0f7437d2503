//! The programs that edit no file and make no check, but are not vouched for as read-only.

use super::syntax::{ShellArguments, ShellWord};

/// The programs that are so whatever their arguments.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "mkdir", "rmdir", "chmod", "chown", "mktemp", "kill", "pkill", "killall", "lsof", "ss", "netstat", "ping", "dig",
    "nslookup", "host", "uptime", "free", "top", "vm_stat", "sw_vers", "sysctl", "lscpu", "lsblk", "locale", "tty",
    "uuidgen", "md5", "man", "whereis", "mdfind", "mdls", "otool", "ldd", "nm", "cloc", "tokei", "pbcopy", "clear", "expr",
    "break", "continue", "shift", "local", "declare", "readonly", "shopt", "setopt", "ulimit", "umask", "hash", "disown",
    "nvidia-smi", "pg_isready",
];

/// The programs of which some subcommands are so, each with the words that name those.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&[&str], &[&str])] = &[
    (&["gh"], &["issue", "auth", "search", "label", "project", "secret", "variable", "workflow", "status", "browse", "cache"]),
    (&["gh", "pr"], &["view", "list", "status", "checks", "create", "edit", "comment", "review", "ready", "close", "reopen"]),
    (&["gh", "run"], &["view", "list", "watch", "rerun", "cancel"]),
    (&["gh", "repo"], &["view", "list", "edit"]),
    (&["gh", "release"], &["view", "list", "create", "edit", "upload", "delete"]),
    (&["glab"], &["issue", "auth"]),
    (&["glab", "mr"], &["view", "list", "create", "update", "note"]),
    (&["glab", "ci"], &["status", "list", "view", "trace"]),
    (&["go"], &["version", "env", "list", "doc"]),
    (&["cargo"], &["tree", "metadata", "search", "info", "version"]),
    (&["rustup"], &["show", "which"]),
    (&["npm"], &["view", "info", "ls", "list", "outdated", "whoami", "search", "why", "explain", "root", "prefix"]),
    (&["pnpm"], &["view", "info", "ls", "list", "outdated", "whoami", "why", "root"]),
    (&["yarn"], &["info", "list", "why"]),
    (&["pip"], &["list", "show", "freeze"]),
    (&["pip3"], &["list", "show", "freeze"]),
    (&["uv", "pip"], &["list", "show", "freeze"]),
    (&["bundle"], &["list", "info", "show", "outdated"]),
    (&["composer"], &["show", "outdated"]),
    (&["brew"], &["list", "info", "search", "--prefix"]),
    (&["mise"], &["ls", "list", "which", "where", "current", "trust"]),
    (&["docker"], &["ps", "images", "inspect", "version", "info", "pull", "stop", "rm", "stats", "port"]),
    (&["docker", "compose"], &["ps", "down", "stop", "pull", "config"]),
    (&["kubectl"], &["get", "describe", "version", "top", "config"]),
    (&["simctl"], &["list", "boot", "shutdown"]),
];

/// The options with which `curl` writes or reads a file.
const CURL_FILE_OPTIONS: &[&str] = &[
    "-o",
    "--output",
    "-O",
    "--remote-name",
    "-K",
    "--config",
    "-T",
    "--upload-file",
];

/// What shows that a request is for the text of a repository's file, or changes it.
const FILE_ADDRESSES: &[&str] = &[
    "/contents",
    "/git/",
    "/files",
    "raw.",
    "/raw/",
    "file:",
    "CommitOnBranch",
];

/// What shows that a script of `awk` may do more than print.
const AWK_EFFECTS: &[&str] = &["system", "getline", "|", "@"];

/// Whether `program` with these arguments is such a program.
pub fn is_housekeeping(program: &str, arguments: &[ShellWord]) -> bool {
    let asks_for_files = || {
        let mut words = arguments.iter();
        words.any(|word| FILE_ADDRESSES.iter().any(|address| word.text.contains(address)))
    };
    match (program, arguments) {
        _ if PROGRAMS.contains(&program) => true,
        ("gh", [command, ..]) if command.text == "api" => !asks_for_files(),
        ("curl", _) => !asks_for_files() && !curl_uses_files(arguments),
        _ => has_listed_subcommand(program, arguments),
    }
}

/// Whether the program prints what a pipe brings in another form, and touches no file.
pub fn only_transforms_its_input(program: &str, words: &[ShellWord]) -> bool {
    match program {
        "base64" | "xxd" | "col" | "bc" | "fmt" | "json.tool" => ShellArguments::parse(words, &[]).operands.is_empty(),
        "awk" => {
            let arguments = ShellArguments::parse(words, &["-F", "-v"]);
            matches!(arguments.operands.as_slice(), [script] if arguments.has_only(&["-F", "-v"]) && awk_only_prints(&script.text))
        }
        "sed" => {
            let arguments = ShellArguments::parse(words, &[]);
            matches!(arguments.operands.as_slice(), [script] if arguments.has_only(&["-E", "-r", "-n", "-e"]) && is_one_substitution(&script.text))
        }
        _ => false,
    }
}

fn has_listed_subcommand(program: &str, arguments: &[ShellWord]) -> bool {
    SUBCOMMANDS.iter().any(|(start, subcommands)| {
        let mut words = std::iter::once(program).chain(arguments.iter().map(|word| word.text.as_str()));
        start.iter().all(|word| words.next() == Some(word))
            && words.next().is_some_and(|word| subcommands.contains(&word))
    })
}

fn curl_uses_files(words: &[ShellWord]) -> bool {
    let arguments = ShellArguments::parse(words, &["-o", "--output", "-H", "-X", "-d", "-w", "-u"]);
    let mut file_options = arguments
        .options
        .iter()
        .filter(|option| CURL_FILE_OPTIONS.contains(&option.name.as_str()));
    file_options.any(|option| option.value.as_ref().is_none_or(|value| value.text != "/dev/null"))
}

fn awk_only_prints(script: &str) -> bool {
    // Before any `print`, a `>` compares.
    let redirects = script.split_once("print").is_some_and(|(_, rest)| rest.contains('>'));
    !redirects && !AWK_EFFECTS.iter().any(|effect| script.contains(effect))
}

/// Whether a script of `sed` is like `s|a|b|g`.
fn is_one_substitution(script: &str) -> bool {
    let Some(delimiter) = script.strip_prefix('s').and_then(|rest| rest.chars().next()) else {
        return false;
    };
    let parts: Vec<_> = script.split(delimiter).collect();
    matches!(parts.as_slice(), ["s", _, _, "" | "g" | "p"])
}
