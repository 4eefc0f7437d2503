//! A `SKILL.md` as installed. Its last line is a stamp, by which an older release's text is told from a user's edit.

use super::Edit;
use crate::base::digest::Digest;
use crate::base::json::utf8;

const STAMP: &str = "\n<!-- `agentkit setup` updates this file until you edit it. ";

pub struct SkillFile {
    pub name: &'static str,
    pub text: String,
}

impl SkillFile {
    pub fn install(&self, present: Option<&[u8]>) -> Edit {
        match present.map(unedited) {
            Some(None) => Edit::Keep,
            Some(Some(text)) if text == self.text => Edit::None,
            _ => Edit::Write(stamped(&self.text)),
        }
    }

    pub fn remove(present: Option<&[u8]>) -> Edit {
        match present.map(unedited) {
            None => Edit::None,
            Some(None) => Edit::Keep,
            Some(Some(_)) => Edit::Delete,
        }
    }
}

fn stamped(text: &str) -> String {
    format!("{text}{STAMP}{} -->\n", Digest::of_bytes(text.as_bytes()))
}

/// The text above the stamp, if it is the one that was stamped. Git may have changed its line ends since.
fn unedited(file: &[u8]) -> Option<String> {
    let file = utf8(file).ok()?.replace("\r\n", "\n");
    let (text, _) = file.rsplit_once(STAMP)?;
    (stamped(text).trim_end() == file.trim_end()).then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Verify\n";

    fn edits(file: &str) -> (Edit, Edit) {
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
        assert_eq!(edits(&stamped("# Older\n")), (Edit::Write(stamped(TEXT)), Edit::Delete));
        assert_eq!(edits(&stamped(TEXT).replace('\n', "\r\n")), (Edit::None, Edit::Delete));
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
            assert_eq!(edits(&file), (Edit::Keep, Edit::Keep));
        }
    }
}
