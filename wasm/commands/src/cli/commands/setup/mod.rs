//! `agentkit setup`: gives the user's agents the skills and the stop hook.

mod report;

use agentkit_core::agents::AgentName;
use agentkit_core::agents::setup::{AgentFolder, Edit, Hook, InstallScope, SkillFile};
use agentkit_core::base::error::Invalid;
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::{invalid, require};
use report::{FileOutcome, SetupAction, SetupReport};

use crate::cli::paint::Paint;
use crate::cli::{Args, Flag, Member, Reply};
use crate::command;
use crate::failure::Result;
use crate::installation;
use crate::platform::host::STDOUT;
use crate::platform::system::System;

pub const SETUP: Member = command!("setup" => setup,
    about: "Give your agents the skills, and the stop hook that audits their answers",
    example: "claude codex --global",
    flags: [AGENT, GLOBAL, REMOVE, DRY_RUN, JSON],
);

const AGENT_NAMES: [&str; 5] = {
    let [a, b, c, d, e] = AgentName::ALL;
    [a.name(), b.name(), c.name(), d.name(), e.name()]
};
const AGENT: Flag = Flag::positional("AGENT", "The agents to set up [default: those found here]")
    .one_of(&AGENT_NAMES)
    .repeated();
const GLOBAL: Flag = Flag::switch("global", "For all your projects, in place of this folder");
const REMOVE: Flag = Flag::switch("remove", "Take out what setup put in");
const DRY_RUN: Flag = Flag::switch("dry-run", "Say what would change, and change nothing");
const JSON: Flag = Flag::switch("json", "Print the report as JSON");

const LOCAL_PROGRAMS: &str = "node_modules/.bin";
const MAX_FILE: Limit = Limit::mib(1, "edit it by hand");

struct Setup<'a> {
    system: &'a System<'a>,
    scope: InstallScope,
    removes: bool,
    is_dry: bool,
    /// The project's `node_modules` has agentkit. A user's hook never looks there: it runs in strangers' projects too.
    is_local: bool,
}

/// A file that holds a skill or the hook.
#[derive(PartialEq)]
struct Target {
    path: AbsPath,
    /// The folders between this one and the file go when they are empty.
    base: AbsPath,
}

async fn setup(system: &System<'_>, args: &Args) -> Result<Reply> {
    let scope = if args.has(&GLOBAL) {
        InstallScope::User
    } else {
        InstallScope::Project
    };
    let is_local = scope == InstallScope::Project && has_program(system, LOCAL_PROGRAMS, "agentkit");
    let setup = Setup {
        system,
        scope,
        removes: args.has(&REMOVE),
        is_dry: args.has(&DRY_RUN),
        is_local,
    };
    let agents = setup.agents(args)?;
    let report = SetupReport {
        files: setup.run(&agents)?,
        notes: setup.notes(&agents),
        dry_run: setup.is_dry,
        agents,
    };
    let reply = if args.has(&JSON) {
        Reply::json(&report)
    } else {
        let project = system.resolve(".").ok().filter(|_| scope == InstallScope::Project);
        Reply::text(report.text(project.as_ref(), Paint::for_stream(system, STDOUT)))
    };
    Ok(reply.exit_unless(report.is_success(), 1))
}

impl Setup<'_> {
    fn agents(&self, args: &Args) -> Result<Vec<AgentName>> {
        let is_wanted = |agent: &AgentName| match args.has(&AGENT) {
            true => args.all(&AGENT).any(|name| name == agent.name()),
            false => self.removes || self.is_found(*agent),
        };
        let agents: Vec<_> = AgentName::ALL.into_iter().filter(is_wanted).collect();
        require!(
            !agents.is_empty(),
            "found no agent on PATH or by its settings; name one: {}",
            AGENT_NAMES.join(", ")
        );
        Ok(agents)
    }

    fn is_found(&self, agent: AgentName) -> bool {
        let has_folder = |scope| {
            let folder = self.target(agent.folder(scope, &|name| self.system.variable(name)), ".");
            folder.is_ok_and(|folder| self.system.is_dir(&folder.path))
        };
        has_folder(InstallScope::Project) || has_folder(InstallScope::User) || is_on_path(self.system, agent.name())
    }

    fn run(&self, agents: &[AgentName]) -> Result<Vec<FileOutcome>> {
        // Every path is worked out before the first file changes.
        let hooks = agents
            .iter()
            .filter_map(|agent| self.hook(*agent).transpose())
            .collect::<Result<Vec<_>>>()?;
        let skills = self.skills_to_edit(agents)?;
        let hooks = hooks.iter().map(|(hook, target)| {
            self.edit("stop hook", target, &|file| match self.removes {
                true => hook.remove(file),
                false => hook.install(file, self.is_local),
            })
        });
        let skills = skills.iter().map(|(skill, target)| {
            self.edit("skill", target, &|file| {
                Ok(if self.removes {
                    SkillFile::remove(file)
                } else {
                    skill.install(file)
                })
            })
        });
        Ok(hooks.chain(skills).collect())
    }

    /// A folder that several agents share comes once, and stays while another of them has the hook.
    fn skills_to_edit(&self, agents: &[AgentName]) -> Result<Vec<(SkillFile, Target)>> {
        let stays = |other: &AgentName| self.removes && !agents.contains(other) && self.has_hook(*other);
        let mut taken: Vec<_> = AgentName::ALL
            .into_iter()
            .filter(stays)
            .flat_map(|other| self.skills(other))
            .flatten()
            .collect();
        let in_use = taken.len();
        for agent in agents {
            for (skill, target) in self.skills(*agent)? {
                if !taken.iter().any(|(_, known)| *known == target) {
                    taken.push((skill, target));
                }
            }
        }
        Ok(taken.split_off(in_use))
    }

    fn skills(&self, agent: AgentName) -> Result<Vec<(SkillFile, Target)>> {
        let place = || agent.skills_parent(self.scope, &|name| self.system.variable(name));
        installation::skill_files(self.system.host)?
            .into_iter()
            .map(|skill| {
                let target = self.target(place(), &format!("skills/{}/SKILL.md", skill.name))?;
                Ok((skill, target))
            })
            .collect()
    }

    fn hook(&self, agent: AgentName) -> Result<Option<(Hook, Target)>> {
        let Some(hook) = Hook::of(agent) else { return Ok(None) };
        let target = self.target(agent.folder(self.scope, &|name| self.system.variable(name)), hook.file)?;
        Ok(Some((hook, target)))
    }

    fn has_hook(&self, agent: AgentName) -> bool {
        let Ok(Some((hook, target))) = self.hook(agent) else {
            return false;
        };
        self.read(&target.path)
            .is_ok_and(|file| hook.remove(file.as_deref()) != Ok(Edit::None))
    }

    fn target(&self, place: Option<AgentFolder<'_>>, name: &str) -> Result<Target> {
        let place = place.ok_or_else(|| invalid!("HOME is not set, so {GLOBAL} has nowhere to go"))?;
        let base = self.system.resolve(place.base)?;
        Ok(Target {
            path: base.join(place.way).join(name),
            base,
        })
    }

    /// Trouble with one file stops no other.
    fn edit(&self, what: &'static str, target: &Target, decide: &Decide<'_>) -> FileOutcome {
        let (action, reason) = match self.apply(target, decide) {
            Ok(SetupAction::Kept) => (SetupAction::Kept, Some("you have changed it".to_owned())),
            Ok(action) => (action, None),
            Err(failure) => (SetupAction::Failed, Some(failure.to_string())),
        };
        FileOutcome {
            path: target.path.clone(),
            what,
            action,
            reason,
        }
    }

    fn apply(&self, target: &Target, decide: &Decide<'_>) -> Result<SetupAction> {
        let file = self.read(&target.path)?;
        match decide(file.as_deref())? {
            Edit::None => return Ok(SetupAction::Unchanged),
            Edit::Keep => return Ok(SetupAction::Kept),
            _ if self.is_dry => {}
            Edit::Write(text) if file.is_some() => self.system.rewrite(&target.path, text.as_bytes())?,
            Edit::Write(text) => {
                self.system.make_dirs(&target.path.join(".."))?;
                self.system.write(&target.path, text.as_bytes())?;
            }
            Edit::Delete => self.delete(target)?,
        }
        Ok(if self.removes {
            SetupAction::Removed
        } else {
            SetupAction::Installed
        })
    }

    fn read(&self, path: &AbsPath) -> Result<Option<Vec<u8>>> {
        if !self.system.exists(path) {
            return Ok(None);
        }
        require!(self.system.is_file(path), "it is no file, or a link that leads to none");
        self.system.open(path)?.read_to_end(MAX_FILE).map(Some)
    }

    fn delete(&self, Target { path, base }: &Target) -> Result<()> {
        // Settings that are a link to a dotfile stay one.
        if path.ends_with(".json") && self.system.is_link(path) {
            return self.system.rewrite(path, b"{}\n");
        }
        self.system.remove_and_prune(path, base)
    }

    /// What is left for the user to do.
    fn notes(&self, agents: &[AgentName]) -> Vec<&'static str> {
        let is_missing = !self.is_local && !is_on_path(self.system, "agentkit");
        let missing = match self.scope {
            InstallScope::Project => {
                "`agentkit` is neither on PATH nor in this folder's node_modules/.bin. Until it is, neither the hook nor the skills can work; then run setup again."
            }
            InstallScope::User => "`agentkit` is not on PATH. Until it is, neither the hook nor the skills can work.",
        };
        let notes = [
            (is_missing, missing),
            (
                agents.contains(&AgentName::Codex),
                "Codex skips a new hook until you trust it: type /hooks there.",
            ),
            (
                agents.contains(&AgentName::Opencode),
                "opencode gets the skills only: it hands no transcript to a hook.",
            ),
        ];
        notes
            .into_iter()
            .filter(|(applies, _)| *applies && !self.removes)
            .map(|(_, note)| note)
            .collect()
    }
}

type Decide<'a> = dyn Fn(Option<&[u8]>) -> Result<Edit, Invalid> + 'a;

/// `npx` and `npm run` lend PATH a `node_modules/.bin`, which the agent will not have.
fn is_on_path(system: &System<'_>, name: &str) -> bool {
    let mut folders = system.variable("PATH").unwrap_or_default().split(':');
    folders.any(|folder| !folder.ends_with(LOCAL_PROGRAMS) && has_program(system, folder, name))
}

fn has_program(system: &System<'_>, folder: &str, name: &str) -> bool {
    system
        .resolve(".")
        .is_ok_and(|here| system.find_program(name, folder, &here).is_some())
}
