//! Where tools keep their toolchains, caches and settings, and how each is lent.
//!
//! Only the parts that are listed are lent. So a file that holds a token beside them stays hidden without being named.
//!
//! To add a tool, write a row in its ecosystem's file with the words of `rows.rs`. A variable that the row names must
//! also be in `base/usual_variables.rs`. Then try a real project with overlays and without, with a warm home and a cold one.

mod general;
mod go;
mod java;
mod javascript;
mod python;
mod rows;
mod rust;

pub(super) use javascript::{PNPM_HOMES, PNPM_SETTINGS_FOLDERS};
pub(super) use rows::{Fallback, Part, PartKind, Store};

use self::rows::ToolFolder;
use crate::base::path::AbsPath;

static ECOSYSTEMS: &[&[ToolFolder]] = &[
    go::FOLDERS,
    java::FOLDERS,
    javascript::FOLDERS,
    python::FOLDERS,
    rust::FOLDERS,
    general::FOLDERS,
];

/// The absolute path that a variable holds, or the first of a list.
pub fn folder_in(variables: &[(String, String)], name: &str) -> Option<AbsPath> {
    let (_, value) = variables.iter().find(|(known, _)| known == name)?;
    let first = value.split(':').next()?;
    first.starts_with('/').then(|| AbsPath::root().join(first))
}

/// Each part of each tool, at each path where these variables put it. It need not exist.
pub(super) fn parts_for(variables: &[(String, String)]) -> Vec<(AbsPath, &'static Part)> {
    let mut parts = Vec::new();
    for tool in tool_folders() {
        for folder in tool.places.iter().filter_map(|place| place.locate(variables)) {
            parts.extend(tool.parts.iter().map(|part| (folder.join(part.path), part)));
        }
    }
    parts
}

/// The variables, besides `HOME`, that name a folder in which tools write. A name may come more than once.
pub(super) fn folder_variables() -> impl Iterator<Item = &'static str> {
    let written = tool_folders().filter(|tool| tool.parts.iter().any(|part| part.kind.needs_private_folder()));
    let places = written.flat_map(|tool| tool.places);
    places.map(|place| place.variable).filter(|name| *name != "HOME")
}

fn tool_folders() -> impl Iterator<Item = &'static ToolFolder> {
    ECOSYSTEMS.iter().copied().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::usual_variables::is_usual;
    use crate::verify::checkout::files::FakeFiles;

    #[test]
    fn commands_get_each_variable_that_a_row_names() {
        for place in tool_folders().flat_map(|tool| tool.places) {
            assert!(is_usual(place.variable), "{}", place.variable);
        }
    }

    #[test]
    fn a_refusal_leads_to_the_file_that_has_the_login() {
        let files = FakeFiles {
            files: &[
                ("/me/.netrc", "machine m.example login me password made-up"),
                ("/me/.config/uv/uv.toml", "index-url = \"https://m.example\""),
                ("/me/.cargo/credentials.toml", "token = \"made-up\""),
                ("/me/.gradle/gradle.properties", "ours=made-up"),
                ("/me/.m2/settings.xml", "<password>made-up</password>"),
            ],
            links: &[],
        };
        for (output, expected) in [
            ("due to a lack of valid authentication credentials", Some("/me/.netrc")),
            ("no token found for `ours`", Some("/me/.cargo/credentials.toml")),
            (
                "Could not resolve a:b\nReceived status code 401 from server",
                Some("/me/.gradle/gradle.properties"),
            ),
            ("npm error code E401", None),
            ("requests.exceptions.HTTPError: 401 Client Error", None),
            ("EOFError: EOF when reading a line", None),
            ("expected status code: 401 but was 200", None),
        ] {
            let mut parts = parts_for(&[("HOME".into(), "/me".into())]);
            parts.retain(|(path, part)| part.has_missed_login(&files, path, output));
            assert_eq!(parts.first().map(|(path, _)| &**path), expected, "{output}");
        }
    }

    #[test]
    fn a_variable_names_a_folder_only_by_an_absolute_path() {
        for (value, expected) in [("/a/go:/b/go", Some("/a/go")), ("go", None), ("", None)] {
            let found = folder_in(&[("GOPATH".into(), value.into())], "GOPATH");
            assert_eq!(found.as_deref(), expected, "{value}");
        }
    }
}
