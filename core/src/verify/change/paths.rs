//! What a file is, as far as its path says.

use crate::base::path::file_name;
use crate::shell::listed;

const LOCK_FILES: &str = "Cargo.lock package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock \
    poetry.lock uv.lock pdm.lock Pipfile.lock pylock.toml pixi.lock go.sum go.work.sum gradle.lockfile Gemfile.lock \
    composer.lock flake.lock";

/// Besides those of a [`Language`].
const SOURCE_EXTENSIONS: &str = "sh bash zsh fish ps1 bat cmd rb pl pm php lua r ex exs c h cc cpp cxx hpp m mm cs kt kts \
    scala groovy gradle swift dart sql html htm vue svelte css mk cmake";

const TEST_FOLDERS: &str = "test tests __tests__ spec e2e";
const FIXTURE_FOLDERS: &str = "testdata __snapshots__ __mocks__ __fixtures__";

/// Build files, and the settings of test runners and of CI.
const CHECK_FILES: &str = "Makefile makefile GNUmakefile justfile Justfile Taskfile.yml Taskfile.yaml agentkit.toml \
    pytest.ini pytest.toml .pytest.ini tox.ini tox.toml noxfile.py conftest.py .coveragerc nextest.toml .npmrc \
    .gitlab-ci.yml .travis.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml junit-platform.properties testng.xml";

/// The same, with any extension.
const CHECK_STEMS: &str = "jest.config jest.setup vitest.config vitest.workspace vitest.setup playwright.config \
    cypress.config karma.conf ava.config .mocharc .nycrc .c8rc .golangci";

const CHECK_FOLDERS: &str = ".circleci .buildkite .cargo .mvn";

/// What an agent loads as instructions, hooks or tools.
const STEERING_FILES: &str = "AGENTS.md AGENTS.override.md CLAUDE.md CLAUDE.local.md CODEBUDDY.md CODEBUDDY.local.md \
    GEMINI.md REVIEW.md copilot-instructions.md .cursorrules .mcp.json opencode.json opencode.jsonc";
const STEERING_FOLDERS: &str = ".agents .claude .codebuddy .codex .cursor .gemini .opencode";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Rust,
    /// TypeScript too.
    JavaScript,
    Python,
    Go,
    Java,
}

pub fn is_lock_file(path: &str) -> bool {
    listed(LOCK_FILES, file_name(path))
}

pub(super) fn is_source(path: &str) -> bool {
    let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension);
    language(path).is_some() || extension.is_some_and(|extension| listed(SOURCE_EXTENSIONS, extension))
}

/// A test, or what lies among tests: their helpers and their data.
pub fn is_test_material(path: &str) -> bool {
    in_one_of(TEST_FOLDERS, path)
        || in_one_of(FIXTURE_FOLDERS, path)
        || file_name(path) == "conftest.py"
        || is_named_as_a_test(path)
}

/// The language of a file in which a runner would look for tests.
pub(super) fn language_of_tests(path: &str) -> Option<Language> {
    let language = language(path)?;
    let is_searched = match language {
        Language::Rust | Language::Java => true,
        Language::JavaScript => in_one_of(TEST_FOLDERS, path) || is_named_as_a_test(path),
        Language::Python | Language::Go => is_named_as_a_test(path),
    };
    is_searched.then_some(language)
}

/// Whether all of the file says how the checks run, or steers a reviewer.
pub(super) fn defines_checks(path: &str) -> bool {
    let name = file_name(path);
    [CHECK_FILES, STEERING_FILES].iter().any(|names| listed(names, name))
        || name
            .rsplit_once('.')
            .is_some_and(|(stem, extension)| listed(CHECK_STEMS, stem) || extension == "mk")
        || listed(CHECK_STEMS, name)
        || [CHECK_FOLDERS, STEERING_FOLDERS]
            .iter()
            .any(|folders| in_one_of(folders, path))
        || [".github/workflows/", ".github/actions/"]
            .iter()
            .any(|folder| path.starts_with(folder))
}

fn language(path: &str) -> Option<Language> {
    Some(match file_name(path).rsplit_once('.')?.1 {
        "rs" => Language::Rust,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::JavaScript,
        "py" => Language::Python,
        "go" => Language::Go,
        "java" => Language::Java,
        _ => return None,
    })
}

fn is_named_as_a_test(path: &str) -> bool {
    let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match language(path) {
        Some(Language::Rust) => stem == "tests" || ends(&["_test", "_tests"]),
        Some(Language::JavaScript) => stem == "test" || ends(&[".test", ".spec", "-test", "_test", ".cy"]),
        Some(Language::Python) => stem.starts_with("test") || ends(&["_test", "_tests"]),
        Some(Language::Go) => ends(&["_test"]),
        Some(Language::Java) => ends(&["Test", "Tests", "IT"]),
        None => false,
    }
}

fn in_one_of(folders: &str, path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| listed(folders, folder))
}
