//! What every handoff does first and last: freeze its task and project, and keep its report.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::handoff::records::REPORT_FILE;
use agentkit_core::orchestrate::handoff::{FrozenTask, HandoffReport, HandoffTask};
use agentkit_core::require;
use agentkit_core::scope::inventory::{Entries, changed_paths};

use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::scope::{LineCounts, take_inventory};

/// What every handoff is given.
#[derive(Clone, Copy)]
pub struct HandoffRequest<'a> {
    pub task_file: &'a str,
    /// Where the records are kept, outside the project.
    pub out_dir: &'a str,
    /// What the user calls the option for that folder. Messages name it.
    pub out_dir_option: &'a str,
}

/// How a handoff ended, and the task that it had.
pub struct HandoffOutcome {
    pub report: HandoffReport,
    pub task: HandoffTask,
}

/// A handoff under way.
pub struct HandoffJob<'a> {
    pub system: &'a System<'a>,
    pub request: HandoffRequest<'a>,
    pub frozen: FrozenTask,
    /// The files that must stay as they are until the session ends, wherever they lie, with their digests.
    watched_inputs: Vec<(AbsPath, Digest)>,
}

impl<'a> HandoffJob<'a> {
    /// Reads the task, and takes the inventory of its project.
    pub fn open(system: &'a System<'a>, request: HandoffRequest<'a>) -> Result<Self> {
        let task = system.input(request.task_file, HandoffTask::parse)?;
        let task_folder = system.resolve(request.task_file)?.join("..");
        let project = system.join_through_links(&task_folder, task.project.as_deref().unwrap_or("."));
        let root = system.real_path(&project)?;
        require!(system.is_dir(&root), "the project {root} is no folder");

        // An inventory can take long, so a wrong place for the records is refused first.
        request.path_outside(system, &root, "")?;
        let inventory = take_inventory(system, &root, LineCounts::Omitted)?;

        let mut job = Self {
            system,
            request,
            frozen: FrozenTask { task, root, inventory },
            watched_inputs: Vec::new(),
        };
        job.watch_input(request.task_file)?;
        Ok(job)
    }

    /// Has a file watched until the session ends, and returns its digest. A pipe has none, and cannot change once read.
    pub fn watch_input(&mut self, name: &str) -> Result<Option<Digest>> {
        let path = self.system.resolve(name)?;
        if !self.system.is_file(&path) {
            return Ok(None);
        }
        let digest = self.system.hash_file(&path)?;
        self.watched_inputs.push((path, digest));
        Ok(Some(digest))
    }

    /// The watched files that are no longer as they were.
    pub fn changed_inputs(&self) -> Vec<AbsPath> {
        let mut changed = Vec::new();
        for (path, digest) in &self.watched_inputs {
            if self.system.hash_file(path).ok() != Some(*digest) {
                changed.push(path.clone());
            }
        }
        changed
    }

    /// The project's inventory now.
    pub fn current_inventory(&self) -> Result<Entries> {
        take_inventory(self.system, &self.frozen.root, LineCounts::Omitted)
    }

    /// The paths of the project that are no longer as they were.
    pub fn changed_paths(&self) -> Result<Vec<String>> {
        Ok(changed_paths(&self.frozen.inventory, &self.current_inventory()?))
    }

    /// The folder of that name among the records. It need not exist.
    pub fn folder(&self, name: &str) -> Result<StateFolder<'a>> {
        let path = self.request.path_outside(self.system, &self.frozen.root, name)?;
        Ok(StateFolder {
            system: self.system,
            path,
        })
    }

    /// Ends the handoff, and keeps its report in `folder`.
    pub fn finish_in(&self, folder: &StateFolder<'_>, mut report: HandoffReport) -> Result<HandoffOutcome> {
        report.folder = Some(folder.path.clone());
        folder.put_json(REPORT_FILE, &report.sealed())?;
        Ok(self.finish_unrecorded(report))
    }

    /// Ends a handoff that leaves no records.
    pub fn finish_unrecorded(&self, report: HandoffReport) -> HandoffOutcome {
        HandoffOutcome {
            report,
            task: self.frozen.task.clone(),
        }
    }
}

impl HandoffRequest<'_> {
    /// The real path of `name` in the folder for records. A link could lead even that into the project.
    fn path_outside(&self, system: &System<'_>, project: &AbsPath, name: &str) -> Result<AbsPath> {
        let path = system.real_path_so_far(&system.resolve(self.out_dir)?.join(name));
        require!(
            path.below(project).is_none(),
            "{} must lie outside the project, {project}",
            self.out_dir_option
        );
        Ok(path)
    }
}
