//! What a file is, as far as its path says. What belongs to one language is in [`crate::languages`].

use crate::base::path::file_name;
use crate::languages::{self, Dialect, Language, TestLocation, is_in_folder};

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "e2e"];
const FIXTURE_FOLDERS: &[&str] = &["testdata", "__snapshots__", "__mocks__", "__fixtures__"];

/// Build files and the settings of CI.
#[rustfmt::skip]
const CHECK_FILES: &[&str] = &[
    "Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.yml", "Taskfile.yaml", "agentkit.toml",
    ".gitlab-ci.yml", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml",
];

/// The folders of CI's settings: those that count at any depth, and those that count only at the root.
const CHECK_FOLDERS: &[&str] = &[".circleci", ".buildkite"];
const ROOT_CHECK_FOLDERS: &[&str] = &[".github/workflows/", ".github/actions/"];

/// What an agent loads as instructions, hooks or tools.
#[rustfmt::skip]
const AGENT_FILES: &[&str] = &[
    "AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "CODEBUDDY.md", "CODEBUDDY.local.md",
    "GEMINI.md", "REVIEW.md", "copilot-instructions.md", ".cursorrules", ".mcp.json", "opencode.json", "opencode.jsonc",
];
const AGENT_FOLDERS: &[&str] = &[
    ".agents",
    ".claude",
    ".codebuddy",
    ".codex",
    ".cursor",
    ".gemini",
    ".opencode",
];

/// Whether the file is a test, or lies among tests as their helpers and their data do.
pub fn is_test_material(path: &str) -> bool {
    if is_in_folder(path, TEST_FOLDERS) || is_in_folder(path, FIXTURE_FOLDERS) {
        return true;
    }
    dialect(path)
        .is_some_and(|dialect| dialect.test_files.matches(path) || dialect.test_helpers.contains(&file_name(path)))
}

/// The dialect of a file in which a runner would look for tests.
pub(super) fn dialect_of_tests(path: &str) -> Option<&'static Dialect> {
    let dialect = dialect(path)?;
    let is_searched = match dialect.test_location {
        TestLocation::Anywhere => true,
        TestLocation::NamedFiles => dialect.test_files.matches(path),
        TestLocation::NamedFilesOrTestFolders => dialect.test_files.matches(path) || is_in_folder(path, TEST_FOLDERS),
    };
    is_searched.then_some(dialect)
}

/// Whether all of the file says how the checks run, or steers a reviewer.
pub(super) fn defines_checks(path: &str) -> bool {
    languages::is_check_setting(path) || is_build_or_ci_setting(path) || is_agent_setting(path)
}

fn is_build_or_ci_setting(path: &str) -> bool {
    CHECK_FILES.contains(&file_name(path))
        || languages::extension(path) == Some("mk")
        || is_in_folder(path, CHECK_FOLDERS)
        || ROOT_CHECK_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn is_agent_setting(path: &str) -> bool {
    AGENT_FILES.contains(&file_name(path)) || is_in_folder(path, AGENT_FOLDERS)
}

fn dialect(path: &str) -> Option<&'static Dialect> {
    Language::from_path(path)?.dialect.as_ref()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_their_folder_or_their_name() {
        // A path, whether it is test material, and whether a runner would search it.
        for (path, is_material, is_searched) in [
            ("src/cart.rs", false, true),
            ("src/cart.py", false, false),
            ("src/test_cart.py", true, true),
            ("tests/helpers.py", true, false),
            ("conftest.py", true, false),
            ("tests/helpers.js", true, true),
            ("src/cart.spec.ts", true, true),
            ("cart_test.go", true, true),
            ("src/CartIT.java", true, true),
            ("testdata/cart.json", true, false),
        ] {
            assert_eq!(is_test_material(path), is_material, "{path}");
            assert_eq!(dialect_of_tests(path).is_some(), is_searched, "{path}");
        }
    }

    #[test]
    fn settings_of_checks_and_agents_define_the_checks() {
        for path in &[
            "Makefile",
            "a/rules.mk",
            "tox.ini",
            ".github/workflows/ci.yml",
            "a/.claude/settings.json",
            "AGENTS.md",
        ] {
            assert!(defines_checks(path), "{path}");
        }
        for path in &["README.md", "a/.github/workflows/ci.yml", "package.json"] {
            assert!(!defines_checks(path), "{path}");
        }
    }
}
