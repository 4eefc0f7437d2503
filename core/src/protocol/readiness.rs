//! Whether a machine can run a profile's checks, decided from what was found on it.
//!
//! A blocker is a fault of the machine, and never a defect of the Artifact.

use serde::Serialize;

use crate::base::path::AbsPath;
use crate::protocol::check::argument_key;

/// Whether a run could start on a machine, and what stands in its way.
#[derive(Debug, Serialize)]
pub struct Readiness {
    pub ready: bool,
    workdir: AbsPath,
    state_root: AbsPath,
    pub blockers: Vec<ReadinessBlocker>,
    #[serde(rename = "checks")]
    probes: Vec<ReadinessProbe>,
    /// What may surprise the caller, but blocks nothing.
    notes: Vec<String>,
    blocker_semantics: &'static str,
}

/// One thing that was looked at, and what was found.
#[derive(Debug, Serialize)]
pub struct ReadinessProbe {
    pub check_id: String,
    pub ok: bool,
    pub detail: String,
}

/// One reason why a run cannot start.
#[derive(Debug, Serialize)]
pub struct ReadinessBlocker {
    kind: &'static str,
    check_id: String,
    detail: String,
}

/// What was found on the machine.
pub struct ReadinessFacts<'a> {
    pub workdir: AbsPath,
    pub state_root: AbsPath,
    /// Why the contract could not be read.
    pub contract_problem: Option<String>,
    /// Why the profile could not be read.
    pub profile_problem: Option<String>,
    pub probes: Vec<ReadinessProbe>,
    /// The real path of the repository that the contract names, if both it and the workdir exist.
    pub named_repository: Option<AbsPath>,
    pub env_allowlist: &'a [&'a str],
    pub environment: &'a [(String, String)],
}

impl Readiness {
    /// Each input that could not be read is a blocker, and then each probe that failed.
    pub fn from_facts(facts: ReadinessFacts<'_>) -> Self {
        let mut blockers = Vec::new();
        if let Some(problem) = &facts.contract_problem {
            blockers.push(ReadinessBlocker::new("contract_readable", problem));
        }
        if let Some(problem) = &facts.profile_problem {
            blockers.push(ReadinessBlocker::new("profile_readable", problem));
        }
        for probe in facts.probes.iter().filter(|probe| !probe.ok) {
            blockers.push(ReadinessBlocker::new(&probe.check_id, &probe.detail));
        }

        let mut notes = Vec::new();
        notes.extend(facts.repository_note());
        notes.extend(facts.environment_note());

        Self {
            ready: blockers.is_empty(),
            workdir: facts.workdir,
            state_root: facts.state_root,
            blockers,
            probes: facts.probes,
            notes,
            blocker_semantics: "blocked_precondition_not_artifact_defect",
        }
    }
}

impl ReadinessProbe {
    /// Whether the workdir is the top of a Git worktree. If it is not, `problem` says why.
    pub fn git_root(workdir: &AbsPath, problem: Option<String>) -> Self {
        let mut probe = Self::new(
            "workdir_git_root",
            workdir,
            "the top of a Git worktree",
            problem.is_none(),
        );
        if let Some(problem) = problem {
            probe.detail = problem;
        }
        probe
    }

    /// Whether the state root, or the nearest of its ancestors that exists, can be written.
    pub fn state_root(nearest: &AbsPath, is_writable: bool) -> Self {
        Self::new("state_root_writable", nearest, "a writable folder", is_writable)
    }

    /// Whether one of the profile's executables can be run.
    pub fn executable(name: &str, path: &str, is_executable: bool) -> Self {
        let id = format!("executable:{name}");
        Self::new(&id, path, "the absolute path of an executable file", is_executable)
    }

    /// Whether a check's folder is inside the workdir.
    pub fn check_folder(check_id: &str, folder: &AbsPath, is_inside: bool) -> Self {
        let id = format!("l0_cwd:{check_id}");
        Self::new(&id, folder, "a folder inside the workdir", is_inside)
    }

    /// Whether a file that a check names as an argument can be read.
    pub fn argument_file(check_id: &str, index: usize, path: &AbsPath, is_readable: bool) -> Self {
        let id = format!("argv_file:{}", argument_key(check_id, index));
        Self::new(&id, path, "readable", is_readable)
    }

    fn new(id: &str, subject: &str, quality: &str, ok: bool) -> Self {
        let verb = if ok { "is" } else { "is not" };
        Self {
            check_id: id.to_owned(),
            ok,
            detail: format!("{subject} {verb} {quality}"),
        }
    }
}

impl ReadinessBlocker {
    fn new(check_id: &str, detail: &str) -> Self {
        Self {
            kind: "precondition",
            check_id: check_id.to_owned(),
            detail: detail.to_owned(),
        }
    }
}

impl ReadinessFacts<'_> {
    fn repository_note(&self) -> Option<String> {
        let repository = self.named_repository.as_ref()?;
        let workdir = &self.workdir;
        if repository == workdir {
            return None;
        }
        Some(format!(
            "The contract names the repository {repository}, but the workdir is {workdir}."
        ))
    }

    fn environment_note(&self) -> Option<String> {
        if self.env_allowlist.is_empty() {
            return None;
        }
        let mut unset = self.env_allowlist.to_vec();
        unset.retain(|allowed| self.environment.iter().all(|(name, _)| name != allowed));
        let unset = if unset.is_empty() {
            "none".to_owned()
        } else {
            unset.join(", ")
        };
        Some(format!(
            "Checks get only the variables of env_allowlist. Of those, unset now: {unset}."
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> AbsPath {
        text.parse().unwrap()
    }

    /// Changes the facts of a machine on which all is well, and expects these blockers and notes.
    #[track_caller]
    fn check(change: fn(&mut ReadinessFacts<'_>), blockers: &[&str], notes: &[&str]) {
        let environment = [
            ("PATH".to_owned(), "/bin".to_owned()),
            ("EMPTY".to_owned(), String::new()),
        ];
        let mut facts = ReadinessFacts {
            workdir: path("/repo"),
            state_root: path("/state"),
            contract_problem: None,
            profile_problem: None,
            probes: vec![ReadinessProbe::git_root(&path("/repo"), None)],
            named_repository: Some(path("/repo")),
            env_allowlist: &[],
            environment: &environment,
        };
        change(&mut facts);

        let readiness = Readiness::from_facts(facts);
        let describe = |blocker: &ReadinessBlocker| format!("{}: {}", blocker.check_id, blocker.detail);
        assert_eq!(readiness.blockers.iter().map(describe).collect::<Vec<_>>(), blockers);
        assert_eq!(readiness.notes, notes);
        assert_eq!(readiness.ready, blockers.is_empty());
    }

    #[test]
    fn each_failed_probe_is_a_blocker() {
        check(|_| {}, &[], &[]);
        check(
            |facts| {
                facts.probes = vec![
                    ReadinessProbe::git_root(&path("/repo"), Some("it is no worktree".into())),
                    ReadinessProbe::state_root(&path("/"), false),
                    ReadinessProbe::executable("sh", "/bin/sh", true),
                    ReadinessProbe::executable("make", "make", false),
                    ReadinessProbe::check_folder("unit", &path("/repo/gone"), false),
                    ReadinessProbe::argument_file("unit", 1, &path("/repo/test.sh"), false),
                ];
            },
            &[
                "workdir_git_root: it is no worktree",
                "state_root_writable: / is not a writable folder",
                "executable:make: make is not the absolute path of an executable file",
                "l0_cwd:unit: /repo/gone is not a folder inside the workdir",
                "argv_file:unit:1: /repo/test.sh is not readable",
            ],
            &[],
        );
    }

    #[test]
    fn inputs_that_cannot_be_read_come_first() {
        check(
            |facts| {
                facts.probes.push(ReadinessProbe::state_root(&path("/"), false));
                facts.profile_problem = Some("it is no JSON".into());
                facts.contract_problem = Some("it is missing".into());
            },
            &[
                "contract_readable: it is missing",
                "profile_readable: it is no JSON",
                "state_root_writable: / is not a writable folder",
            ],
            &[],
        );
    }

    #[test]
    fn a_note_blocks_nothing() {
        check(
            |facts| facts.named_repository = Some(path("/other")),
            &[],
            &["The contract names the repository /other, but the workdir is /repo."],
        );
        check(
            |facts| facts.env_allowlist = &["PATH", "EMPTY"],
            &[],
            &["Checks get only the variables of env_allowlist. Of those, unset now: none."],
        );
        check(
            |facts| facts.env_allowlist = &["CI", "PATH", "TOKEN"],
            &[],
            &["Checks get only the variables of env_allowlist. Of those, unset now: CI, TOKEN."],
        );
    }
}
