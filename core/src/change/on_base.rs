//! What the checks show when they are run on the base, under the commit's test files.

use super::{FileChange, Notice, NoticeCode, is_test_material};
use crate::check::Stage;
use crate::profile::Profile;
use crate::proof::Executed;

/// The notice that the commit's tests show nothing, if each of the first checks ended there as it must on the commit.
pub fn passing_on_base(profile: &Profile, on_base: &[Executed], changes: &[FileChange]) -> Option<Notice> {
    let mut results = profile.checks(Stage::Smoke).zip(on_base);
    let all_passed =
        results.all(|(check, result)| result.exit_code.is_some_and(|code| check.expected_exit_codes.contains(&code)));
    let test = changes.iter().map(FileChange::path).find(|path| is_test_material(path));
    all_passed.then(|| Notice { code: NoticeCode::TestsPassOnBase, path: test.map(str::to_owned), line: None })
}
