//! Checks that another build passed, in work that this build continues.

use super::{CheckResult, Objection};
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::invalid;
use crate::protocol::profile::Profile;

/// Refuses `results` if one has passed although this build's rules object to its log.
///
/// An upgrade can make the rules stricter, and no new pass may rest on a check that they would fail.
pub fn confirm_inherited_passes(
    results: &[CheckResult],
    profile: &Profile,
    folder: &dyn Folder,
) -> Result<(), Invalid> {
    for result in results {
        if let Some(objection) = objection_to_log(result, profile, folder)? {
            return Err(invalid!(
                "another build passed the check `{}`, and this one would not: {}",
                result.check_id,
                objection.meaning()
            ));
        }
    }
    Ok(())
}

fn objection_to_log(
    result: &CheckResult,
    profile: &Profile,
    folder: &dyn Folder,
) -> Result<Option<Objection>, Invalid> {
    // A loop's results leave out the command, so it comes from the profile.
    let mut result = result.clone();
    if let Some(check) = profile.l0_checks.iter().find(|check| check.check_id == result.check_id) {
        result.argv = check.argv.to_vec();
    }
    Ok(result.objection_in_log(&folder.text(&result.log_ref)?))
}
