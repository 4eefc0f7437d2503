//! How agents file the sessions that they keep on disk.

use crate::base::path::AbsPath;

/// How many folders are looked into to find the one that a name stands for.
const MAX_LISTINGS: usize = 100;

/// How much of a project's path a folder's name is sure to keep. Agents cut a long one, and add a hash.
const KEPT_CHARACTERS: usize = 60;

/// Where an agent keeps its sessions, each as one file.
pub struct SessionStore {
    /// The store's path from the user's settings folder.
    pub folder: &'static str,
    /// The folders between the store and a session's file.
    pub levels: &'static [FolderLevel],
    /// What the name of a session's file may end in.
    pub endings: &'static [&'static str],
    /// What tells the folder in which a session was held, if some sessions do not say it themselves.
    pub unnamed_folder: Option<FolderSource>,
}

/// What tells the folder of a session, besides the session.
#[derive(Clone, Copy)]
pub enum FolderSource {
    /// For a `.json` file, the text of the file with this path from its own folder.
    File(&'static str),
    /// The name of the first level, which is made of the folder's path.
    ProjectLevel,
}

/// The folder after whose path `name` is made, as `home-dev-my-shop` is after `/home/dev/my_shop`.
///
/// The name does not show which of its dashes were slashes, so `list` is asked for the names in each folder on the way.
pub fn folder_named_by(name: &str, list: &dyn Fn(&AbsPath) -> Vec<String>) -> Option<AbsPath> {
    let mut candidates = vec![(AbsPath::root(), simplified(name))];
    for _ in 0..MAX_LISTINGS {
        let (folder, rest) = candidates.pop()?;
        if rest.is_empty() {
            return Some(folder);
        }
        for entry in list(&folder) {
            let start = simplified(&entry);
            if let Some(later) = rest.strip_prefix(&start).filter(|_| !start.is_empty()) {
                candidates.push((folder.join(&entry), later.to_owned()));
            }
        }
    }
    None
}

/// The words of a name, each with a dash after it.
fn simplified(name: &str) -> String {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .flat_map(|word| [word, "-"])
        .collect()
}

/// One level of folders in a [`SessionStore`].
#[derive(Clone, Copy)]
pub enum FolderLevel {
    /// Folders of any name, such as those of the years.
    Any,
    /// The folder with this name.
    Named(&'static str),
    /// A folder for each project, which is named after the project's path.
    Project,
}

impl FolderLevel {
    /// Whether a folder of that name can hold the sessions of `project`, or of any project if there is none.
    pub fn may_hold(self, name: &str, project: Option<&str>) -> bool {
        match self {
            Self::Any => true,
            Self::Named(expected) => name == expected,
            Self::Project => project.is_none_or(|path| letters_and_digits(name).eq(letters_and_digits(path))),
        }
    }
}

/// What is left of a path however an agent makes a folder's name of it.
fn letters_and_digits(path: &str) -> impl Iterator<Item = char> {
    let kept = path.chars().filter(char::is_ascii_alphanumeric).take(KEPT_CHARACTERS);
    kept.map(|character| character.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_by_a_name_that_was_made_of_its_path() {
        let list = |folder: &AbsPath| {
            let names: &[&str] = match &**folder {
                "/" => &["home", "tmp"],
                "/home" => &["my_shop", "my"],
                "/home/my" => &["notes"],
                _ => &[],
            };
            names.iter().map(|name| (*name).to_owned()).collect()
        };
        let found = |name| folder_named_by(name, &list).map(|folder| folder.to_string());
        assert_eq!(found("home-my-shop").as_deref(), Some("/home/my_shop"));
        assert_eq!(found("home-my-notes").as_deref(), Some("/home/my/notes"));
        assert_eq!(found("home-gone"), None);
    }

    #[test]
    fn a_projects_folder_is_known_however_its_name_was_made() {
        let long_path = format!("/{}/shop", "a".repeat(KEPT_CHARACTERS));
        let long_name = format!("-{}-1f3a", "a".repeat(KEPT_CHARACTERS));
        for (name, project, expected) in [
            ("-home-dev-my-shop", Some("/home/dev/my_shop"), true),
            ("home-Dev-shop", Some("/home/dev/shop"), true),
            (long_name.as_str(), Some(long_path.as_str()), true),
            ("-home-dev-shop", Some("/home/dev/shop2"), false),
            ("-home-dev-shop", None, true),
        ] {
            assert_eq!(
                FolderLevel::Project.may_hold(name, project),
                expected,
                "{name} {project:?}"
            );
        }
    }
}
