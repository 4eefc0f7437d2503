//! How agents file the sessions that they keep on disk.

/// How much of a project's path a folder's name is sure to keep. Agents cut a long one, and add a hash.
const KEPT_CHARACTERS: usize = 60;

/// Where an agent keeps its sessions, each as a `.jsonl` file.
pub struct SessionStore {
    /// The store's path from the user's settings folder.
    pub folder: &'static str,
    /// The folders between the store and a session's file.
    pub levels: &'static [FolderLevel],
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
