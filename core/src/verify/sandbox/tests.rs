use super::*;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::FakeFiles;

const MACHINE: FakeFiles<'_> = FakeFiles {
    files: &[
        ("/usr/bin/sh", ""),
        ("/usr/src/app/.env", ""),
        ("/usr/src/app/.git/objects/pack/a", ""),
        ("/usr/src/other", ""),
        ("/etc/hosts", ""),
        ("/etc/shadow", ""),
        ("/etc/passwd", ""),
        ("/dev/shm/keys/signing", ""),
        ("/opt/keys/signing", ""),
        ("/opt/keys/readme", ""),
        ("/srv/my data/rates.csv", ""),
        ("/run/agent.sock", ""),
        ("/home/me/.ssh/id", ""),
        ("/home/me/.npmrc", "//npm.example/:_authToken=made-up"),
        ("/home/me/.cargo/credentials.toml", ""),
        ("/home/me/.cargo/registry/index/a", ""),
        ("/home/me/.local/state/agentkit/runs/a", ""),
        ("/home/me/review.sh", ""),
        ("/var/tmp/run/tree/a.js", ""),
        ("/var/tmp/run/tree-git/a/config", ""),
    ],
    links: &[("/bin", "/usr/bin"), ("/var/tmp/run/tree/leak", "/home/me/.ssh/id")],
};

fn path(text: &str) -> AbsPath {
    text.parse().unwrap()
}

fn bubblewrap() -> Engine {
    Engine::Bubblewrap {
        program: path("/usr/bin/bwrap"),
        has_overlays: true,
    }
}

fn sandbox(engine: Engine, role: Role) -> Sandbox {
    let settings = SandboxSettings {
        repository: vec![path("/usr/src/app")],
        sockets: vec![path("/run/agent.sock")],
        secrets: vec![
            path("/opt/keys/signing"),
            path("/dev/shm/keys/signing"),
            path("/home/me/.local/state/agentkit"),
        ],
        ..SandboxSettings::new(engine, Some(path("/home/me")))
    };
    Sandbox {
        settings,
        role,
        tree: path("/var/tmp/run/tree"),
        inputs: vec![path("/usr/src/app/.git/objects")],
        outputs: Vec::new(),
    }
}

fn with_command<T>(words: &[&str], test: impl FnOnce(&CommandToConfine<'_>) -> T) -> T {
    test(&CommandToConfine {
        words: &words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>(),
        variables: &[
            ("HOME".into(), "/home/me".into()),
            ("PATH".into(), "/bin:/home/me".into()),
        ],
    })
}

fn policy_of(sandbox: &Sandbox, words: &[&str]) -> Policy {
    with_command(words, |command| sandbox.confine(&MACHINE, command).policy)
}

/// Holds a policy to what a command can do with the real files: `-`, `r` or `w`.
#[track_caller]
fn check(policy: &Policy, expected: &[(&str, char)]) {
    for (file, rights) in expected {
        let found = match policy.access(&path(file)) {
            Access::Hidden | Access::Replaced(_) => '-',
            Access::Read | Access::CopyOnWrite { .. } => 'r',
            Access::Write => 'w',
        };
        assert_eq!(found, *rights, "{file}");
    }
}

#[test]
fn a_check_has_the_system_the_caches_and_its_checkout() {
    for engine in [bubblewrap(), Engine::Landlock { version: 9 }, Engine::Seatbelt] {
        check(
            &policy_of(&sandbox(engine, Role::Check), &["/bin/sh"]),
            &[
                ("/usr/bin/sh", 'r'),
                ("/home/me/.cargo/registry/index/a", 'r'),
                ("/usr/src/app/.git/objects/pack/a", 'r'),
                ("/var/tmp/run/tree/a.js", 'w'),
                ("/var/tmp/run/tree-git/a/config", '-'),
                ("/usr/src/app/.env", '-'),
                ("/etc/shadow", '-'),
                ("/opt/keys/signing", '-'),
                ("/srv/my data/rates.csv", '-'),
                ("/run/agent.sock", '-'),
                ("/dev/shm/keys/signing", '-'),
                ("/home/me/.ssh/id", '-'),
                ("/home/me/.npmrc", '-'),
                ("/home/me/.cargo/credentials.toml", '-'),
            ],
        );
    }
}

#[test]
fn a_command_has_the_files_that_it_names_but_not_through_the_commits_links() {
    let words = [
        "/var/tmp/run/tree/leak",
        "/home/me/review.sh",
        "/var/tmp/run/tree/leak",
        "/opt/keys/signing",
    ];
    check(
        &policy_of(&sandbox(bubblewrap(), Role::Check), &words),
        &[
            ("/home/me/review.sh", 'r'),
            ("/home/me/.ssh/id", '-'),
            ("/opt/keys/signing", '-'),
        ],
    );
}

#[test]
fn what_is_lent_never_holds_the_key_the_state_or_the_runs_own_files() {
    let mut sandbox = sandbox(bubblewrap(), Role::Check);
    sandbox.settings.read = vec![path("/home/me")];
    sandbox.settings.write = vec![path("/opt/keys"), path("/var/tmp")];
    check(
        &policy_of(&sandbox, &["/bin/sh"]),
        &[
            ("/home/me/.ssh/id", 'r'),
            ("/opt/keys/readme", 'w'),
            ("/opt/keys/signing", '-'),
            ("/home/me/.local/state/agentkit/runs/a", '-'),
            ("/var/tmp/run/tree-git/a/config", 'r'),
        ],
    );
}

#[test]
fn a_named_agent_has_its_login_and_cannot_change_the_work() {
    check(
        &policy_of(&sandbox(bubblewrap(), Role::Agent), &["/bin/sh"]),
        &[
            ("/home/me/.npmrc", 'w'),
            ("/usr/src/app/.env", 'r'),
            ("/var/tmp/run/tree/a.js", 'r'),
            ("/var/tmp/run/tree-git/a/config", 'r'),
            ("/opt/keys/signing", '-'),
            ("/run/agent.sock", '-'),
        ],
    );
}

#[test]
fn only_checks_lose_the_network() {
    for (role, expected) in [
        (Role::Check, Network::Denied),
        (Role::SetUp, Network::Allowed),
        (Role::ReviewerCommand, Network::Allowed),
        (Role::Agent, Network::Allowed),
    ] {
        let mut sandbox = sandbox(bubblewrap(), role);
        sandbox.settings.network = Network::Denied;
        assert_eq!(policy_of(&sandbox, &["/bin/sh"]).network, expected);
    }
}

#[test]
fn a_trial_needs_an_overlay_and_no_folder_that_is_missing() {
    let command = CommandToConfine {
        words: &[],
        variables: &[("RUSTUP_HOME".into(), "/opt/rustup".into())],
    };
    let policy = sandbox(bubblewrap(), Role::Trial).confine(&MACHINE, &command).policy;
    assert!(matches!(
        policy.access(&path("/var/tmp/run/tree")),
        Access::CopyOnWrite { .. }
    ));
    assert_eq!(*policy.access(&path("/opt/rustup")), Access::Read);
}

#[test]
fn each_step_to_a_mount_in_a_private_folder_is_watched_for_links() {
    let points = policy_of(&sandbox(bubblewrap(), Role::Check), &["/bin/sh"]).mount_points();
    let home = path("/var/tmp/run/tree-run/home");
    assert_eq!(points, [home.join(".cargo"), home.join(".cargo/registry")]);
}

#[test]
fn bubblewrap_mounts_a_folder_before_what_it_holds() {
    let policy = policy_of(&sandbox(bubblewrap(), Role::Check), &["/bin/sh"]);
    let line = bubblewrap()
        .arguments(&MACHINE, &policy, "/here", &["x".into()])
        .join(" ");
    let usr = "--ro-bind /usr /usr --tmpfs /usr/src/app --ro-bind /usr/src/app/.git/objects /usr/src/app/.git/objects";
    assert!(line.contains(usr), "{line}");
    assert!(
        line.contains("--ro-bind /etc /etc --ro-bind /dev/null /etc/shadow"),
        "{line}"
    );
    assert!(line.ends_with("--symlink /usr/bin /bin --chdir /here -- x"), "{line}");
}

#[test]
fn landlock_goes_around_what_is_hidden() {
    let engine = Engine::Landlock { version: 9 };
    let policy = policy_of(&sandbox(engine.clone(), Role::Check), &["/bin/sh"]);
    let line = engine.arguments(&MACHINE, &policy, "/here", &[]).join(" ");
    let usr = "--list /usr --read /usr/bin --list /usr/src --read /usr/src/other --read /usr/src/app/.git/objects";
    assert!(line.contains(usr), "{line}");
    assert!(
        line.contains("--list /etc --read /etc/hosts --read /etc/passwd --"),
        "{line}"
    );
    assert!(!line.contains("shadow") && !line.contains("signing"), "{line}");
}

#[test]
fn an_older_landlock_is_not_said_to_enforce_what_it_cannot() {
    use SandboxGap::{FileModes, Signals, Sockets};
    let gaps = |version| Engine::Landlock { version }.gaps();
    assert_eq!(gaps(5), [FileModes, Signals, Sockets]);
    assert_eq!(gaps(8), [FileModes, Sockets]);
    assert_eq!(gaps(9), [FileModes]);
}

#[test]
fn the_sandbox_is_blamed_only_for_what_would_be_there_without_it() {
    let hidden = |text: &str| Some(Obstacle::Hidden(text.into()));
    let mut sandbox = sandbox(bubblewrap(), Role::Check);
    sandbox.settings.network = Network::Denied;
    for (output, expected) in [
        (
            "Error: ENOENT: no such file or directory, open '/home/me/.ssh/id'",
            hidden("~/.ssh/id"),
        ),
        (
            "cat: /srv/my data/rates.csv: No such file or directory",
            hidden("/srv/my data/rates.csv"),
        ),
        (
            "open /srv/my data/new.csv: no such file or directory",
            hidden("/srv/my data"),
        ),
        (
            "touch: cannot touch '/usr/src/new': Read-only file system",
            Some(Obstacle::ReadOnly("/usr/src".into())),
        ),
        (
            "cat: /opt/keys/signing: Permission denied",
            Some(Obstacle::Secret(path("/opt/keys/signing"))),
        ),
        ("getaddrinfo EAI_AGAIN npm.example", Some(Obstacle::Network)),
        ("connect ECONNREFUSED 127.0.0.1:5432", Some(Obstacle::Network)),
        (
            "FileNotFoundError: [Errno 2] No such file or directory: '/home/me/.ssh/id'",
            hidden("~/.ssh/id"),
        ),
        ("ModuleNotFoundError: No module named 'cart'", None),
        ("npm error code E401", Some(Obstacle::Login("~/.npmrc".into()))),
        ("ENOENT: open '/var/tmp/run/tree/fixture.json'", None),
        ("ENOENT: open '/home/me/never-there'", None),
        ("ENOENT: open '/etc/never-there'", None),
        ("ENOENT: open '/never/there'", None),
        ("GET /api: not found", None),
        ("Not Found: /srv/logo.png", None),
        (
            "/usr/bin/sh: cannot create /usr/src/new: Permission denied",
            Some(Obstacle::ReadOnly("/usr/src".into())),
        ),
        (
            "tar: a: Cannot change ownership to uid 1000",
            Some(Obstacle::RootsPowers),
        ),
        ("OSError: AF_UNIX path too long", None),
        ("warning: unable to access '/home/me/.ssh/id': Permission denied", None),
        ("expected /home/me/.ssh/id to be 3", None),
    ] {
        let found = with_command(&["/bin/sh"], |command| sandbox.obstacle(&MACHINE, command, output));
        assert_eq!(found, expected, "{output}");
    }
}

#[test]
fn a_path_in_the_private_home_is_named_as_the_users() {
    let sandbox = sandbox(Engine::Seatbelt, Role::Check);
    let output = "cat: /var/tmp/run/tree-run/home/.ssh/id: No such file or directory\nNetwork is unreachable";
    let found = with_command(&["/bin/sh"], |command| sandbox.obstacle(&MACHINE, command, output));
    assert_eq!(
        found.unwrap().to_string(),
        "the sandbox hides ~/.ssh/id. If it should have that, add `read = [\"~/.ssh/id\"]` under [sandbox] in the \
         base's agentkit.toml"
    );
}
