//! Reserves the folder of one attempt.

use agentkit_core::base::path::AbsPath;
use agentkit_core::invalid;
use agentkit_core::orchestrate::handoff::HandoffKind;
use agentkit_core::orchestrate::handoff::records::{EarlierAttempt, REPORT_FILE};

use super::job::HandoffJob;
use crate::failure::Result;
use crate::platform::store::{Lock, StateFolder};
use crate::platform::system::System;

/// A folder that holds no records yet, and that no other process can take while this lives.
pub struct ReservedAttempt<'a> {
    pub folder: StateFolder<'a>,
    _lock: Lock<'a>,
}

impl<'a> ReservedAttempt<'a> {
    /// Takes the folder `name`. What an attempt that died has left there is set aside.
    pub async fn reserve(job: &HandoffJob<'a>, kind: HandoffKind, name: &str) -> Result<Self> {
        let system = job.system;
        let folder = job.folder(name)?;
        let path = &folder.path;
        let out_dir = job.request.out_dir_option;
        loop {
            system.make_dirs(path)?;
            let lock = Lock::acquire(system, path, 0).await?;
            let mut names = system.list(path)?;
            names.retain(|name| name != Lock::FOLDER);

            match EarlierAttempt::from_file_names(kind, &names) {
                EarlierAttempt::None => {
                    // Whoever made the folder may have died before its name was flushed.
                    system.sync(&path.join(".."))?;
                    return Ok(Self { folder, _lock: lock });
                }
                EarlierAttempt::Abandoned => set_aside(system, path)?,
                EarlierAttempt::MayHaveActed => {
                    let refusal = invalid!(
                        "{path} holds an earlier attempt that died, and its command may have run",
                        hint = "show the project to the user, who may allow another in a new {out_dir}"
                    );
                    return Err(refusal.into());
                }
                EarlierAttempt::Finished => {
                    let refusal = invalid!("{path} holds an earlier attempt, and none is repeated");
                    return Err(refusal.with_hint(hint_after_finished(kind, out_dir)).into());
                }
            }
        }
    }
}

fn set_aside(system: &System<'_>, folder: &AbsPath) -> Result<()> {
    let aside = folder.join(&format!("../{}-unfinished-{}", folder.name(), system.new_id()));
    system.rename(folder, &aside)?;
    system.remove_all(&aside.join(Lock::FOLDER));
    Ok(())
}

/// What to do instead of repeating a finished attempt.
fn hint_after_finished(kind: HandoffKind, out_dir: &str) -> String {
    match kind {
        HandoffKind::Review | HandoffKind::Recheck => {
            format!("recheck its {REPORT_FILE}, or take a new {out_dir} for another review")
        }
        HandoffKind::Correct => format!("read its {REPORT_FILE}"),
        HandoffKind::Act | HandoffKind::Reselect => {
            format!("show its report to the user, who may allow another in a new {out_dir}")
        }
    }
}
