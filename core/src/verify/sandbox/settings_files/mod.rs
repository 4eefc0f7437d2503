//! Copies of the user's settings files that have no login in them.
//!
//! A copy keeps the user's registries. A private one then refuses, where with no file at all a package of the same
//! name would be taken from the public one.

mod lines;
mod maven;
mod secrets;

use self::secrets::may_hold_a_secret;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// How a settings file is freed of its secrets.
#[derive(Clone, Copy)]
pub enum SettingsFormat {
    /// Each setting stays that has no secret. This serves for INI, TOML and YAML.
    Lines,
    /// Only such lines stay as start with one of these. It is for a file in which people choose the names.
    LinesStartingWith(&'static [&'static str]),
    /// One of Maven's files.
    MavenXml,
    /// A program, of which no line can be spared.
    Script,
}

impl SettingsFormat {
    /// The text without its secrets, or `None` if they cannot be told from the rest.
    ///
    /// A login stays if it only names one of the command's `variables`.
    pub fn without_secrets(self, text: &str, variables: &[(String, String)]) -> Option<String> {
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Lines => lines::harmless(text.lines(), variables),
            Self::LinesStartingWith(starts) => {
                let is_wanted = |line: &&str| {
                    let line = line.trim_start().to_ascii_lowercase();
                    starts.iter().any(|start| line.starts_with(start))
                };
                lines::harmless(text.lines().filter(is_wanted), variables)
            }
            Self::MavenXml => maven::harmless(text, variables),
            Self::Script => (!text.lines().any(may_hold_a_secret)).then(|| text.to_owned()),
        }
    }
}

/// Whether a file, or one in a folder, may hold a login.
pub(super) fn may_hold_a_login(files: &dyn MachineFiles, path: &AbsPath) -> bool {
    let in_folder = files.list(path).into_iter().map(|name| path.join(&name));
    let mut texts = in_folder.chain([path.clone()]).filter_map(|file| files.read(&file));
    texts.any(|bytes| {
        let text = String::from_utf8_lossy(&bytes);
        if path.name() == "settings.xml" {
            return maven::has_login(&text);
        }
        text.lines().any(may_hold_a_secret)
    })
}

#[cfg(test)]
mod tests;
