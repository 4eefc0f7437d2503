//! `correct`.

use agentkit_core::base::folder::Folder;
use agentkit_core::base::json;
use agentkit_core::orchestrate::handoff::{Correction, HandoffKind, HandoffReport, Records};

use super::claim::{ReservedFolder, TRACE_FILE, UNREDACTED_TRACE_FILE};
use super::job::HandoffJob;
use super::{ANSWER, AUTHORIZE, PREVIOUS};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;

pub async fn correct(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (job, previous) = (HandoffJob::open(system, args)?, args.text(&PREVIOUS)?);
    let answer = system.input(args.text(&ANSWER)?, |bytes| json::utf8(bytes).map(str::to_owned))?;
    let path = system.resolve(previous)?.join("..");
    let trace_file = if system.exists(&path.join(UNREDACTED_TRACE_FILE)) {
        UNREDACTED_TRACE_FILE
    } else {
        TRACE_FILE
    };
    let round: &dyn Folder = &StateFolder { system, path };
    let records = Records {
        report: &system.input_object(previous)?,
        scope: &round.json("scope.json")?,
        trace: &round.read(&trace_file.parse()?)?,
    };
    let correction = Correction::new(&records, &answer, &job.root, system)?;
    let differences = Some(correction.differences.clone());
    if let Err(request) = correction.grant.authorize(args.parsed(&AUTHORIZE)?) {
        return job.conclude(
            HandoffReport {
                differences,
                ..*request
            },
            None,
        );
    }
    let folder = job.place(&format!("correct-{:.12}", correction.grant.digest.hex()))?;
    let folder = ReservedFolder::take(folder, HandoffKind::Correct, "read its report.json").await?;
    folder.put("answer.json", answer.as_bytes())?;
    job.conclude(
        HandoffReport {
            differences,
            ..correction.report()
        },
        Some(&folder),
    )
}
