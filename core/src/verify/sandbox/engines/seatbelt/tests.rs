use super::*;
use crate::verify::checkout::files::FakeFiles;
use crate::verify::sandbox::{CommandToConfine, Confinement, Engine, Role, Sandbox, SandboxSettings};

const MAC: FakeFiles<'_> = FakeFiles {
    files: &[
        ("/bin/sh", ""),
        ("/private/etc/hosts", ""),
        ("/private/etc/master.passwd", ""),
        ("/private/tmp/launchd/Listeners", ""),
        ("/private/tmp/run/tree/a.js", ""),
        ("/Users/me/keys/signing", ""),
        ("/Users/me/src/app/.git/objects/a", ""),
        ("/Users/me/\"))\n(allow default);=/a", ""),
    ],
    links: &[("/etc", "/private/etc"), ("/tmp", "/private/tmp")],
};

fn path(text: &str) -> AbsPath {
    AbsPath::root().join(text)
}

fn policy_with(rules: &[(&str, Access)]) -> Policy {
    let mut policy = Policy::default();
    for (text, access) in rules {
        policy.set(&MAC, &path(text), access.clone());
    }
    policy
}

fn settings(network: Network) -> SandboxSettings {
    SandboxSettings {
        network,
        repository: vec![path("/Users/me/src/app")],
        sockets: vec![path("/tmp/launchd/Listeners")],
        secrets: vec![path("/Users/me/keys/signing")],
        ..SandboxSettings::new(Engine::Seatbelt, Some(path("/Users/me")))
    }
}

fn confine(role: Role, network: Network) -> Confinement {
    confine_in("/private/tmp/run/tree", role, network)
}

fn confine_in(tree: &str, role: Role, network: Network) -> Confinement {
    let sandbox = Sandbox {
        settings: settings(network),
        role,
        tree: path(tree),
        inputs: vec![path("/Users/me/src/app/.git/objects")],
        outputs: Vec::new(),
    };
    let command = CommandToConfine {
        words: &["/bin/sh".to_owned()],
        variables: &[],
    };
    sandbox.confine(&MAC, &command)
}

/// A policy's profile, and the definitions of its parameters.
fn profile_of(policy: &Policy) -> (String, Vec<String>) {
    let options = options(policy);
    assert_eq!(options[0], "-p");
    (options[1].clone(), options[2..].to_vec())
}

/// The rules that follow the fixed ones, with each parameter's path in its place.
fn rules_of(policy: &Policy) -> String {
    let (mut text, definitions) = profile_of(policy);
    for fixed in [BASE, NETWORK, LOOPBACK, LOGIN] {
        text = text.replace(fixed, "");
    }
    for definition in definitions {
        let (name, value) = definition.strip_prefix("-D").unwrap().split_once('=').unwrap();
        text = text.replace(&format!("(param \"{name}\")"), value);
    }
    text
}

fn without_comments(profile: &str) -> String {
    let lines = profile.lines().filter(|line| !line.starts_with(';'));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_check_reaches_what_is_lent_and_looks_at_the_way_there() {
    let policy = policy_with(&[
        ("/etc", Access::Read),
        ("/etc/master.passwd", Access::Hidden),
        ("/tmp/run/tree", Access::Write),
    ]);
    let expected = "\
(allow file-read* (require-all (subpath /private/etc)
  (require-not (subpath /private/etc/master.passwd))))
(allow file-read* (subpath /private/tmp/run/tree))
(allow file-write* network-bind network-inbound network-outbound (subpath /private/tmp/run/tree))
(allow file-read-metadata (literal /))
(allow file-read-metadata (literal /etc))
(allow file-read-metadata (literal /private))
(allow file-read-metadata (literal /private/tmp))
(allow file-read-metadata (literal /private/tmp/run))
(allow file-read-metadata (literal /tmp))
(deny file-write-unlink (literal /private/tmp/run/tree))
(deny file-clone (literal /private/etc))
";
    assert_eq!(rules_of(&policy), expected);
}

#[test]
fn the_nearest_rule_decides_and_no_folder_can_be_moved_from_under_one() {
    let policy = policy_with(&[
        ("/Users/me", Access::Write),
        ("/Users/me/src/app", Access::Hidden),
        ("/Users/me/src/app/.git/objects", Access::Read),
    ]);
    let expected = "\
(allow file-read* (require-all (subpath /Users/me)
  (require-not (subpath /Users/me/src/app))))
(allow file-read* (subpath /Users/me/src/app/.git/objects))
(allow file-write* network-bind network-inbound network-outbound (require-all (subpath /Users/me)
  (require-not (subpath /Users/me/src/app))
  (require-not (subpath /Users/me/src/app/.git/objects))))
(allow file-read-metadata (literal /))
(allow file-read-metadata (literal /Users))
(allow file-read-metadata (literal /Users/me/src/app))
(allow file-read-metadata (literal /Users/me/src/app/.git))
(deny file-write-unlink (literal /Users/me))
(deny file-write-unlink (literal /Users/me/src))
(deny file-clone (literal /Users/me))
(deny file-clone (literal /Users/me/src))
";
    assert_eq!(rules_of(&policy), expected);
}

#[test]
fn a_path_is_never_a_part_of_the_profile() {
    let odd = "/Users/me/\"))\n(allow default);=";
    let (profile, definitions) = profile_of(&policy_with(&[(odd, Access::Read)]));
    let (plain_profile, _) = profile_of(&policy_with(&[("/Users/me/keys", Access::Read)]));
    assert_eq!(profile, plain_profile);
    assert_eq!(definitions[0], format!("-DPATH_0={odd}"));
}

#[test]
fn every_profile_is_balanced_and_has_just_its_parameters() {
    for role in [Role::SetUp, Role::Check, Role::ReviewerCommand, Role::Agent] {
        for network in [Network::Allowed, Network::Denied] {
            let (profile, definitions) = profile_of(&confine(role, network).policy);
            let code = without_comments(&profile);
            assert!(code.starts_with("(version 1)\n(deny default)\n"));

            for rule in code.split("\n(").skip(1) {
                assert_eq!(rule.matches('(').count() + 1, rule.matches(')').count(), "{rule}");
                assert_eq!(rule.matches('"').count() % 2, 0, "{rule}");
            }

            let used = code.split("(param \"").skip(1).map(|rest| rest.split('"').next());
            let defined = definitions
                .iter()
                .map(|option| option.trim_start_matches("-D").split('=').next());
            assert_eq!(used.collect::<BTreeSet<_>>(), defined.collect::<BTreeSet<_>>());
        }
    }
}

#[test]
fn only_an_agent_has_the_keychain_and_only_a_check_loses_the_network() {
    let parts = |role, network| {
        let (profile, _) = profile_of(&confine(role, network).policy);
        let all = [("network", NETWORK), ("loopback", LOOPBACK), ("login", LOGIN)];
        let present = all.into_iter().filter(|(_, text)| profile.contains(text));
        present.map(|(name, _)| name).collect::<Vec<_>>()
    };
    assert_eq!(parts(Role::Check, Network::Allowed), ["network"]);
    assert_eq!(parts(Role::Check, Network::Denied), ["loopback"]);
    assert_eq!(parts(Role::SetUp, Network::Denied), ["network"]);
    assert_eq!(parts(Role::ReviewerCommand, Network::Denied), ["network"]);
    assert_eq!(parts(Role::Agent, Network::Denied), ["network", "login"]);
}

#[test]
fn an_agent_writes_all_but_the_work_and_the_secrets() {
    let rules = rules_of(&confine(Role::Agent, Network::Allowed).policy);
    let expected = "\
(allow file-write* network-bind network-inbound network-outbound (require-all (subpath /)
  (require-not (subpath /Users/me/keys/signing))
  (require-not (subpath /Users/me/src/app))
  (require-not (subpath /Users/me/src/app/.git/objects))
  (require-not (subpath /private/tmp/launchd/Listeners))
  (require-not (subpath /private/tmp/run))
  (require-not (subpath /private/tmp/run/tree))))
";
    assert!(rules.contains(expected), "{rules}");
}

#[test]
fn xcrun_has_its_own_cache_and_java_finds_the_loopback() {
    let variable = |network, name: &str| {
        let variables = confine(Role::Check, network).variables;
        variables.into_iter().find(|(known, _)| known == name).unwrap().1
    };
    let temporary = variable(Network::Allowed, "TMPDIR");
    assert_eq!(variable(Network::Allowed, "xcrun_db"), format!("{temporary}/xcrun_db"));
    assert!(variable(Network::Denied, "JAVA_TOOL_OPTIONS").contains("preferIPv4Stack"));
    assert!(!variable(Network::Allowed, "JAVA_TOOL_OPTIONS").contains("preferIPv4Stack"));
}

#[test]
fn the_temporary_folder_goes_by_its_shorter_name() {
    let variables = confine_in("/private/var/tmp/run/tree", Role::Check, Network::Allowed).variables;
    assert!(variables.contains(&("TMPDIR".into(), "/var/tmp/run/tree-run/tmp".into())));
}

#[test]
fn the_shared_loopback_is_recorded_only_if_the_network_is_denied() {
    let gaps = |network| settings(network).record().unenforced;
    assert_eq!(gaps(Network::Allowed), [SandboxGap::Survivors]);
    assert_eq!(gaps(Network::Denied), [SandboxGap::Survivors, SandboxGap::Loopback]);
}
