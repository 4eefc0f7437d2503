//! The formatters, the linters that mend what they find, and the tools that rewrite code.

use super::step::UnnamedEdits::{self, Code, Formatting};
use super::syntax::{ShellWord, strip_words};
use crate::base::arguments::option_name;

/// A program that rewrites files.
struct Rewriter {
    /// The words that it starts with.
    words: &'static [&'static str],
    /// If there are any, it writes only with one of these words.
    needs: &'static [&'static str],
    /// With one of these words it writes nothing.
    unless: &'static [&'static str],
    edits: UnnamedEdits,
}

/// The first row that fits counts.
const REWRITERS: &[Rewriter] = &[
    on_request(&["gofmt"], &["-w"], Formatting),
    on_request(&["gofumpt"], &["-w"], Formatting),
    on_request(&["goimports"], &["-w"], Formatting),
    on_request(&["shfmt"], &["-w", "--write"], Formatting),
    on_request(&["prettier"], &["-w", "--write"], Formatting),
    on_request(&["biome"], &["--unsafe", "--apply-unsafe"], Code),
    on_request(&["biome", "lint"], &["--write", "--fix", "--apply"], Code),
    on_request(&["biome"], &["--write", "--fix", "--apply"], Formatting),
    on_request(&["clang-format"], &["-i"], Formatting),
    on_request(&["swift-format"], &["-i", "--in-place"], Formatting),
    on_request(&["swift", "format"], &["-i", "--in-place"], Formatting),
    on_request(&["autopep8"], &["-i", "--in-place"], Formatting),
    on_request(&["yapf"], &["-i", "--in-place"], Formatting),
    on_request(&["ktlint"], &["-F", "--format"], Formatting),
    on_request(&["markdownlint"], &["--fix"], Formatting),
    on_request(&["markdownlint-cli2"], &["--fix"], Formatting),
    on_request(&["rubocop"], &["-x", "--fix-layout"], Formatting),
    on_request(
        &["rubocop"],
        &["-a", "-A", "--autocorrect", "--autocorrect-all", "--auto-correct"],
        Code,
    ),
    on_request(&["ast-grep"], &["-U", "--update-all"], Code),
    on_request(&["sg"], &["-U", "--update-all"], Code),
    on_request(&["comby"], &["-i", "-in-place"], Code),
    on_request(&["dart", "fix"], &["--apply"], Code),
    on_request(&["gopls"], &["-w"], Code),
    by_default(&["go", "fmt"], &["-n"], Formatting),
    by_default(&["golangci-lint", "fmt"], &["-d"], Formatting),
    by_default(&["cargo", "fmt"], &[], Formatting),
    by_default(&["rustfmt"], &[], Formatting),
    by_default(&["ruff", "format"], &[], Formatting),
    by_default(&["black"], &[], Formatting),
    by_default(&["isort"], &["-c", "--check-only"], Formatting),
    by_default(&["deno", "fmt"], &[], Formatting),
    by_default(&["dprint", "fmt"], &[], Formatting),
    by_default(&["oxfmt"], &["--list-different"], Formatting),
    by_default(&["dart", "format"], &["none", "--output=none"], Formatting),
    by_default(&["mix", "format"], &["--check-formatted"], Formatting),
    by_default(&["dotnet", "format"], &["--verify-no-changes"], Formatting),
    by_default(&["swiftformat"], &["--lint", "--dryrun"], Formatting),
    by_default(&["zig", "fmt"], &[], Formatting),
    by_default(&["terraform", "fmt"], &["-check"], Formatting),
    by_default(&["stylua"], &[], Formatting),
    by_default(&["pint"], &["--test"], Formatting),
    by_default(&["php-cs-fixer", "fix"], &[], Formatting),
    by_default(&["phpcbf"], &[], Formatting),
    by_default(&["cargo", "fix"], &[], Code),
    by_default(&["go", "fix"], &["-diff"], Code),
    by_default(&["jscodeshift"], &["-d", "--dry"], Code),
    by_default(&["codemod"], &[], Code),
    by_default(&["fastmod"], &[], Code),
    by_default(&["rector"], &["-n"], Code),
    by_default(&["pyupgrade"], &[], Code),
];

/// With one of these, none of the programs above or below writes.
const LOOKING_OPTIONS: &[&str] = &["--check", "--diff", "--dry-run", "--help", "--version"];

/// The linters that mend what they find when they are given `--fix`.
#[rustfmt::skip]
const FIXING_LINTERS: &[&str] = &[
    "eslint", "oxlint", "stylelint", "ruff", "golangci-lint", "cargo", "swiftlint", "standardrb", "clang-tidy", "deno",
];

/// The programs whose operands name tasks of the project.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "make", "just", "task", "mise", "poe", "composer", "rake",
    "gradle", "mvn", "sbt",
];

/// The subcommands of those whose operands name packages or programs.
const NOT_TASKS: &[&str] = &[
    "add", "install", "i", "remove", "require", "view", "info", "why", "use", "-e",
];

/// The tasks of build tools that format.
const FORMATTING_TASKS: &[&str] = &[
    "spotlessApply",
    "spotless:apply",
    "ktlintFormat",
    "ktfmtFormat",
    "scalafmtAll",
];

const fn on_request(words: &'static [&'static str], needs: &'static [&'static str], edits: UnnamedEdits) -> Rewriter {
    Rewriter {
        words,
        needs,
        unless: &[],
        edits,
    }
}

const fn by_default(words: &'static [&'static str], unless: &'static [&'static str], edits: UnnamedEdits) -> Rewriter {
    Rewriter {
        words,
        needs: &[],
        unless,
        edits,
    }
}

/// How a program with its arguments rewrites files, if it is one that is meant to.
pub fn edits(words: &[ShellWord]) -> UnnamedEdits {
    let Some((program, arguments)) = words.split_first() else {
        return UnnamedEdits::None;
    };
    let has = |texts: &[&str]| {
        let mut words = arguments.iter();
        words.any(|word| word.is_one_of(texts) || texts.contains(&option_name(&word.text)))
    };
    let fits = |row: &&Rewriter| {
        strip_words(words, row.words).is_some() && (row.needs.is_empty() || has(row.needs)) && !has(row.unless)
    };

    let edits = if let Some(row) = REWRITERS.iter().find(fits) {
        row.edits
    } else if (program.is_one_of(FIXING_LINTERS) || program.is_one_of(TASK_RUNNERS)) && has(&["--fix"]) {
        Code
    } else if program.is_one_of(TASK_RUNNERS) && !has(NOT_TASKS) {
        edits_of_tasks(arguments)
    } else {
        return UnnamedEdits::None;
    };
    if has(LOOKING_OPTIONS) {
        UnnamedEdits::None
    } else {
        edits
    }
}

/// What tasks do by their names, such as `fmt`, `format:go` or `lint:fix`.
fn edits_of_tasks(words: &[ShellWord]) -> UnnamedEdits {
    let mut edits = UnnamedEdits::None;
    for word in words
        .iter()
        .filter(|word| !word.text.starts_with('-') && !word.text.contains(['/', ' ']))
    {
        let has_part = |parts: &[&str]| word.text.split([':', '-', '_']).any(|part| parts.contains(&part));
        let is_about_layout = has_part(&["fmt", "format", "prettier", "gofmt"]);
        let only_checks = has_part(&["check", "lint", "verify", "test", "ci", "diff"]);

        if word.is_one_of(&["prettier", "biome"]) {
            // `pnpm prettier --write` starts the program of that name.
            let writes = words.iter().any(|word| word.text == "--write");
            return if writes { Formatting } else { UnnamedEdits::None };
        } else if FORMATTING_TASKS.iter().any(|task| word.text.ends_with(task))
            || (is_about_layout && (!only_checks || has_part(&["fix"])))
        {
            edits = Formatting;
        } else if has_part(&["fix", "autofix", "codemod"]) {
            return Code;
        }
    }
    edits
}
