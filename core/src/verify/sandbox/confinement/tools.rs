//! The steps of a confinement that go by the tables of tools.

use super::ConfinementBuilder;
use crate::base::path::AbsPath;
use crate::verify::sandbox::engines::Engine;
use crate::verify::sandbox::record::Network;
use crate::verify::sandbox::system_paths::{hide_logins_in, is_too_broad};
use crate::verify::sandbox::toolchains::{Fallback, PartKind, parts_for};

/// The variable from which every Java takes options. Java says so on its standard error, so it is set only where needed.
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

impl ConfinementBuilder<'_> {
    pub(super) fn lend_toolchains(&mut self, variables: &[(String, String)]) {
        for (path, part) in parts_for(variables) {
            if !self.files.exists(&path) || is_too_broad(&self.files.real_path(&path), self.sandbox.home()) {
                continue;
            }
            match part.kind {
                PartKind::Installed => self.confinement.policy.lend(self.files, &path),
                PartKind::Cache(fallback) => self.lend_cache(&path, fallback),
                PartKind::Versions | PartKind::Settings(_) | PartKind::Secret => {}
            }
        }
    }

    pub(super) fn hide_tokens(&mut self, variables: &[(String, String)]) {
        let policy = &mut self.confinement.policy;
        for (path, part) in parts_for(variables) {
            match part.kind {
                PartKind::Secret => policy.hide(self.files, &path),
                PartKind::Installed if self.files.is_folder(&path) => hide_logins_in(policy, self.files, &path),
                PartKind::Versions => {
                    for version in self.files.list(&path) {
                        hide_logins_in(policy, self.files, &path.join(&version));
                    }
                }
                PartKind::Installed | PartKind::Cache(_) | PartKind::Settings(_) => {}
            }
        }
        for socket in &self.sandbox.settings.sockets {
            policy.hide(self.files, socket);
        }
    }

    /// Java takes neither its home nor its temporary folder from the usual variables.
    pub(super) fn redirect_java(&mut self) {
        let temporary = self.variable("TMPDIR").unwrap_or("/tmp").to_owned();
        self.set_java_property("java.io.tmpdir", &temporary);
        self.set_java_property("user.home", &self.private.home());

        // Java would call the loopback `::ffff:127.0.0.1`, which Seatbelt takes for another host.
        let settings = &self.sandbox.settings;
        if settings.engine == Engine::Seatbelt && settings.network == Network::Denied {
            self.set_java_property("java.net.preferIPv4Stack", "true");
        }
    }

    /// Java takes the home from the list of accounts. If that names another, what set-up downloads there would be lost.
    pub(super) fn tell_java_of_the_home(&mut self) {
        let Some(home) = self.sandbox.home() else {
            return;
        };
        let accounts = self.files.read(&AbsPath::root().join("etc/passwd")).unwrap_or_default();
        if !String::from_utf8_lossy(&accounts).contains(&format!(":{home}:")) {
            self.set_java_property("user.home", home);
        }
    }

    fn lend_cache(&mut self, cache: &AbsPath, fallback: Fallback) {
        if self.sandbox.keeps_paths() && self.files.is_folder(cache) {
            return self.add_overlay(cache);
        }

        self.confinement.policy.lend(self.files, cache);
        match fallback {
            Fallback::Variable(name) if self.variable(name).is_none() => self.set_variable(name, cache.to_string()),
            Fallback::JavaProperty(name) => self.set_java_property(name, cache),
            Fallback::Variable(_) | Fallback::Stores(_) => {}
        }
    }

    /// Gives Java a system property, which the user's own options can overrule.
    fn set_java_property(&mut self, name: &str, value: &str) {
        let others = self.variable(JAVA_OPTIONS).unwrap_or_default();
        let options = format!("-D{name}=\"{value}\" {others}");
        self.set_variable(JAVA_OPTIONS, options.trim_end().to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::super::{CommandToConfine, Confinement, Role, Sandbox, SandboxSettings};
    use super::*;
    use crate::verify::checkout::files::FakeFiles;
    use crate::verify::sandbox::policy::Access;

    const MACHINE: FakeFiles<'_> = FakeFiles {
        files: &[
            ("/etc/passwd", "me:x:1:1::/me:/bin/sh"),
            ("/me/.m2/repository/a.jar", ""),
            ("/me/.gradle/caches/modules-2/a", ""),
            ("/me/.gradle/daemon/a.log", ""),
            ("/me/.npm/_cacache/content-v2/a", ""),
            ("/me/.npm/_cacache/index-v5/a", ""),
            ("/me/.nvm/versions/node/v1/etc/npmrc", "_authToken=made-up"),
            ("/me/.nvm/versions/node/v2/etc/npmrc", "fund=false"),
            ("/me/miniconda3/pkgs/urls.txt", ""),
            ("/data/cache/uv/a", ""),
            ("/data/cache/browser/cookies", ""),
        ],
        links: &[("/me/.cache", "/data/cache")],
    };

    fn confine(has_overlays: bool, home: &str) -> Confinement {
        let program = "/usr/bin/bwrap".parse().unwrap();
        let sandbox = Sandbox {
            settings: SandboxSettings::new(Engine::Bubblewrap { program, has_overlays }, home.parse().ok()),
            role: Role::Check,
            tree: "/run/tree".parse().unwrap(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        sandbox.confine(
            &MACHINE,
            &CommandToConfine {
                words: &[],
                variables: &[],
            },
        )
    }

    fn variable(confinement: &Confinement, name: &str) -> Option<String> {
        let (_, value) = confinement.variables.iter().find(|(known, _)| known == name)?;
        Some(value.clone())
    }

    #[test]
    fn tokens_in_and_beside_what_is_lent_stay_hidden() {
        for has_overlays in [true, false] {
            let policy = confine(has_overlays, "/me").policy;
            for (path, is_shown) in [
                ("/me/.gradle/caches/modules-2/a", true),
                ("/me/.gradle/daemon/a.log", false),
                ("/me/.npm/_cacache/content-v2/a", true),
                ("/me/.npm/_cacache/index-v5/a", false),
                ("/me/.nvm/versions/node/v1/etc/npmrc", false),
                ("/me/.nvm/versions/node/v2/etc/npmrc", true),
                ("/me/miniconda3/pkgs/urls.txt", false),
                ("/data/cache/uv/a", true),
                ("/data/cache/browser/cookies", false),
            ] {
                let access = policy.access(&path.parse().unwrap());
                assert_eq!(access.shows_real_files(), is_shown, "{path}");
            }
        }
    }

    #[test]
    fn a_linked_folder_of_caches_takes_writes_in_a_private_one() {
        let policy = confine(true, "/me").policy;
        let access = policy.access(&"/data/cache/pip".parse().unwrap());
        assert!(matches!(access, Access::Replaced(_)), "{access:?}");
    }

    #[test]
    fn java_gets_options_only_where_it_would_go_astray() {
        assert_eq!(variable(&confine(true, "/me"), JAVA_OPTIONS), None);
        assert_eq!(
            variable(&confine(true, "/github/home"), JAVA_OPTIONS).unwrap(),
            "-Duser.home=\"/github/home\""
        );
    }

    #[test]
    fn with_no_overlay_maven_and_gradle_read_the_users_caches() {
        let confinement = confine(false, "/me");
        assert_eq!(
            variable(&confinement, "GRADLE_RO_DEP_CACHE").unwrap(),
            "/me/.gradle/caches"
        );
        assert_eq!(
            variable(&confinement, JAVA_OPTIONS).unwrap(),
            "-Dmaven.repo.local.tail=\"/me/.m2/repository\" -Duser.home=\"/run/tree-run/home\" -Djava.io.tmpdir=\"/tmp\""
        );
    }
}
