//! A `SKILL.md` as installed. Its last line is a stamp, by which an older release's text is told from a user's edit.

use super::FileEdit;
use crate::base::digest::Digest;
use crate::base::json::utf8;

/// How the stamp begins. The digest of the text above it follows.
const STAMP: &str = "\n<!-- `agentkit setup` updates this file until you edit it. ";

/// One of agentkit's skills, as this release has it.
pub struct SkillFile {
    pub name: &'static str,
    pub text: String,
}

impl SkillFile {
    /// The edit that installs the skill, given the file that is `present` in its place.
    pub fn install(&self, present: Option<&[u8]>) -> FileEdit {
        let Some(file) = present else {
            return FileEdit::Write(stamped(&self.text));
        };
        match unedited_text(file) {
            None => FileEdit::KeepUsersVersion,
            Some(text) if text == self.text => FileEdit::Unneeded,
            Some(_) => FileEdit::Write(stamped(&self.text)),
        }
    }

    /// The edit that removes a skill of any release, given the file that is `present` in its place.
    pub fn remove(present: Option<&[u8]>) -> FileEdit {
        match present {
            None => FileEdit::Unneeded,
            Some(file) if unedited_text(file).is_some() => FileEdit::Delete,
            Some(_) => FileEdit::KeepUsersVersion,
        }
    }
}

fn stamped(text: &str) -> String {
    format!("{text}{STAMP}{} -->\n", Digest::of_bytes(text.as_bytes()))
}

/// The text above the stamp, if it is the one that was stamped. Git may have changed its line ends since.
fn unedited_text(file: &[u8]) -> Option<String> {
    let file = utf8(file).ok()?.replace("\r\n", "\n");
    let (text, _) = file.rsplit_once(STAMP)?;
    let is_unedited = stamped(text).trim_end() == file.trim_end();
    is_unedited.then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Verify\n";

    fn edits(file: &str) -> (FileEdit, FileEdit) {
        let skill = SkillFile {
            name: "verify",
            text: TEXT.to_owned(),
        };
        (
            skill.install(Some(file.as_bytes())),
            SkillFile::remove(Some(file.as_bytes())),
        )
    }

    #[test]
    fn any_release_may_replace_or_remove_what_another_wrote() {
        assert_eq!(
            edits(&stamped("# Older\n")),
            (FileEdit::Write(stamped(TEXT)), FileEdit::Delete)
        );
        assert_eq!(
            edits(&stamped(TEXT).replace('\n', "\r\n")),
            (FileEdit::Unneeded, FileEdit::Delete)
        );
    }

    #[test]
    fn an_edit_anywhere_is_kept() {
        let ours = stamped(TEXT);
        for file in [
            ours.replace("Verify", "Check"),
            ours + "More\n",
            TEXT.to_owned(),
            String::new(),
        ] {
            assert_eq!(edits(&file), (FileEdit::KeepUsersVersion, FileEdit::KeepUsersVersion));
        }
    }
}
