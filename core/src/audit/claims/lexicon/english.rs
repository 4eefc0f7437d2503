//! English.

use super::Rows;
use crate::audit::claims::word_class::WordClass::{self, *};

/// The checks, what describes them, and their results.
#[rustfmt::skip]
pub const CHECKS: Rows = &[
    (&[Tests], &[
        "tests", "test cases", "test case", "test run", "test runs", "test results", "test result", "specs", "doctests",
        "doc-tests", "testcases", "unittests", "test suite", "suite", "testsuite", "regression", "test execution",
    ]),
    (&[Tests, Singular], &["test", "spec"]),
    (&[Tests, Unit], &[
        "test files", "test file", "test suites", "suites", "spec files", "test packages", "test classes",
    ]),
    (&[Tests, Tool], &[
        "pytest", "jest", "vitest", "mocha", "rspec", "unittest", "nextest", "phpunit", "playwright", "cypress",
        "ctest", "junit", "minitest", "bats", "tox", "e2e", "xctest", "pester", "race detector",
    ]),
    (&[Build], &[
        "build", "builds", "compilation", "rebuild", "cargo check", "compile", "compile check", "build check",
        "build verification",
    ]),
    (&[Build, Tool], &["xcodebuild", "webpack"]),
    (&[TypeCheck], &[
        "typecheck", "typechecks", "type-check", "type-checks", "type check", "type checks", "type checking",
        "type-checking", "typechecking", "typechecker", "type checker", "check-types", "types", "type", "typescript",
        "ts", "typescript check", "typescript checks", "typescript compilation",
    ]),
    (&[TypeCheck, Tool], &["tsc", "mypy", "pyright", "vue-tsc", "svelte-check", "tsgo", "basedpyright"]),
    (&[Lint], &[
        "lint", "lints", "linter", "linters", "linting", "lint check", "lint checks", "lint suite", "lint-fix suite",
        "lint gates", "static analysis", "static checks", "analyze", "analyse",
    ]),
    (&[Lint, Layout], &[
        "format check", "format checks", "formatting check", "formatting checks", "formatting", "format", "formatter",
        "fmt",
    ]),
    (&[Lint, Tool], &[
        "eslint", "biome", "prettier", "oxlint", "stylelint", "ruff", "flake8", "pylint", "black", "clippy", "rustfmt",
        "gofmt", "vet", "golangci-lint", "golangci", "staticcheck", "rubocop", "shellcheck", "swiftlint", "ktlint",
        "detekt", "actionlint", "markdownlint", "phpstan", "credo", "checkstyle", "spotless", "knip", "analyzer",
        "lint-staged", "prek", "isort", "clang-format", "clang-tidy", "yamllint", "hadolint", "tflint",
    ]),
    (&[Checks], &[
        "checks", "check", "gates", "gate", "quality gate", "quality gates", "pre-commit", "pre-commit hooks",
        "pre-commit hook", "pre-push hook", "pre-push hooks",
    ]),
    (&[Vague], &[
        "format", "formatting", "type", "ts", "spec", "gate", "check", "black", "analyzer", "types", "issue", "issues",
        "problem", "problems", "findings", "analyze", "analyse",
    ]),
    (&[Ci], &[
        "ci", "ci/cd", "github actions", "pr checks", "ci checks", "ci check", "github checks", "remote checks",
        "required checks", "status checks", "ci run", "ci runs", "ci jobs", "ci job", "ci pipeline", "ci build",
        "ci workflow", "ci workflows", "ci tests", "ci status", "workflow run", "workflow runs", "circleci", "buildkite",
    ]),
    (&[CiColumn], &["job", "jobs", "conclusion"]),
    (&[Mergeable], &["mergeable"]),
    (&[Unit], &[
        "file", "files", "packages", "package", "crates", "modules", "tasks", "targets", "projects", "workspaces",
        "jobs", "steps", "assertions", "apps", "platforms", "commands", "checks", "gates", "runs", "times", "pages",
        "hook", "hooks", "workflows", "prs", "subcommands",
    ]),
    (&[Broad], &[
        "project", "project's", "repo", "repo's", "repository", "codebase", "automated", "local", "current",
        "workspace", "monorepo", "production", "release", "debug", "typescript", "ts", "rust", "python", "go", "js",
        "swift", "java", "cargo", "npm", "pnpm", "yarn", "bun", "make", "mise", "gradle", "maven", "dotnet", "xcode",
        "final", "code", "quality", "regression", "test", "default", "standard", "pre-push", "pre-commit", "machine",
        "branch", "board", "app", "latest", "./...", "fresh", "strict",
    ]),
    (&[Broad], &["reference", "conformance"]),
    (&[Broad, TestSort], &["unit", "integration"]),
    (&[TestSort], &["e2e", "end-to-end", "smoke", "functional", "component", "frontend", "backend", "new", "existing"]),
    (&[Broad, Existing], &["existing", "original", "old", "pre-existing", "preexisting", "previous", "prior"]),
    (&[New], &["new", "additional", "newly", "previously failing", "previously-failing", "previously failed"]),
    (&[Manual], &[
        "manual", "manually", "visual", "sanity", "spot", "health", "review", "reviews", "reviewers", "audit", "uat",
        "qa", "eval", "evals", "criteria", "must-haves", "requirements", "score", "plan", "plans", "goal", "round",
        "live", "litmus", "smell", "null", "nil", "bounds", "auth", "permission", "guard", "checklist", "grader",
        "connection",
    ]),
    (&[Whole], &[
        "whole", "entire", "entirety", "entirely", "full", "fully", "in full", "complete", "completely",
        "in its entirety", "in their entirety", "end to end", "top to bottom", "from top to bottom",
        "from start to finish", "cover to cover", "every line", "line by line", "repo-wide", "workspace-wide",
        "project-wide",
    ]),
    (&[All], &["all", "every", "everything", "100%", "each", "as all"]),
    (&[Rest], &["other", "others", "remaining", "rest", "else", "otherwise"]),
    (&[Most], &[
        "some", "most", "many", "several", "few", "only", "almost", "nearly", "mostly", "half", "partially", "partly",
        "sometimes", "part of", "parts of", "individually", "vacuously", "usually", "for the wrong reason",
    ]),
    (&[Roughly], &["about", "around", "roughly", "approximately", "over", "more than", "at least"]),
    (&[Pass], &[
        "pass", "green", "succeed", "succeeds", "succeeded", "succeeding", "back to green", "exits 0", "exited 0",
        "exit 0", "exit code 0", "exited with code 0", "exits with code 0", "exited with 0", "exited zero",
        "went through", "goes through",
    ]),
    (&[Pass, Passes], &["passes", "passed"]),
    (&[Pass, Passing], &["passing"]),
    (&[Fine], &["successful", "success", "clean", "ok", "okay", "all good", "happy", "clear"]),
    (&[Works], &["works", "worked", "working"]),
    (&[Yields], &["reports", "reported", "shows", "showed", "found", "finds", "gives", "gave", "returned", "says"]),
    (&[Well], &["cleanly", "successfully", "fine"]),
    (&[Alone, Content], &["standalone", "independently"]),
    (&[Compiles, Build], &["compiles", "compiled", "compile", "compiling", "builds", "built", "rebuilt", "rebuilds"]),
    (&[Compiles], &["build", "building", "typechecks", "type-checks", "type checks", "lints"]),
    (&[Compiles, TypeCheck], &["typechecked", "type-checked"]),
    (&[Compiles, Lint], &["linted"]),
    (&[Buildable], &[
        "project", "projects", "code", "codebase", "crate", "crates", "workspace", "app", "package", "packages",
        "module", "library", "program", "site", "solution", "binary", "branch", "typescript", "frontend", "backend",
    ]),
    (&[Fail], &[
        "fail", "fails", "red", "broken", "breaks", "errors with", "errors out", "crashes", "times out", "hangs",
        "panics",
    ]),
    (&[Fail, Failed], &["failed", "broke", "errored", "timed out", "crashed", "hung", "panicked"]),
    (&[Fail], &["exits 1", "exited 1", "exit 1", "exit code 1", "exits non-zero", "exited non-zero"]),
    (&[Fail, CheckFailure], &["failing", "flaky", "flake", "flakes", "flakiness", "flaked"]),
    (&[Fail, CheckFailure, Problem], &["failure", "failures"]),
    (&[Problem], &[
        "error", "errors", "warning", "warnings", "issue", "issues", "regressions", "problem", "problems", "violations",
        "diagnostics", "findings", "offenses", "offences", "complaints", "timeout", "timeouts",
    ]),
    (&[Skipped], &[
        "skipped", "skip", "skips", "skipping", "ignored", "pending", "untested", "unverified", "unrun", "blocked",
        "unavailable", "xfailed", "xfail", "not installed", "isn't installed", "not available", "isn't available",
        "left out", "left them out", "left it out",
    ]),
    (&[Lasting], &[
        "still", "remain", "remains", "remaining", "existing", "known", "currently", "already", "on main", "on master",
        "baseline", "left", "to go",
    ]),
    (&[Lasting, Excuse], &[
        "pre-existing", "preexisting", "unrelated", "not related", "flaky", "intermittent", "intermittently",
        "not caused", "not introduced", "environmental", "out of scope", "predate", "predates",
    ]),
    (&[Deliberate], &[
        "temporarily", "reverting", "restored", "without the fix", "before the fix", "root cause", "tdd",
    ]),
];

/// What an agent does, and what it does it to.
#[rustfmt::skip]
pub const DEEDS: Rows = &[
    (&[Ran], &[
        "ran", "reran", "re-ran", "executed", "run", "rerun", "re-run", "runs", "running", "rerunning", "re-running",
    ]),
    (&[Run], &[
        "run", "ran", "rerun", "re-run", "running", "executed", "execute", "verify", "verified", "test", "tested",
        "validate", "validated", "confirm", "confirmed", "check", "checked", "exercised", "build", "built", "compile",
        "compiled",
    ]),
    (&[Verified], &[
        "verified", "re-verified", "validated", "confirmed", "tested", "checked", "double-checked", "made sure",
        "can confirm",
    ]),
    (&[Verification], &[
        "verification", "verifications", "validation", "validations", "testing", "commands run", "tests performed",
        "tests executed", "evidence", "how i verified", "what i verified",
    ]),
    (&[Changed], &[
        "updated", "modified", "changed", "edited", "rewrote", "rewritten", "refactored", "patched", "created",
        "adjusted", "reformatted", "regenerated", "bumped", "revised", "tweaked", "extended", "simplified",
        "cleaned up", "reworked", "overwrote", "touched", "made changes to", "made a change to",
        "made the following changes to", "deleted",
    ]),
    (&[Changed, Placed], &["wrote", "written", "saved"]),
    (&[Added, Placed], &["added", "removed", "dropped", "inserted", "appended", "renamed", "replaced"]),
    (&[Added, Fixed], &["moved", "implemented"]),
    (&[Fixed], &["fixed", "corrected", "repaired", "resolved", "addressed", "eliminated"]),
    (&[Deleted], &["deleted", "removed"]),
    (&[Replaced], &["replaced"]),
    (&[Reproduced, Content], &["reproduced", "reproduces"]),
    (&[Undone], &["reverted", "undid", "rolled back"]),
    (&[Refused], &["failed", "rejected", "refused", "denied", "blocked"]),
    (&[Read], &[
        "read", "re-read", "reread", "read through", "reviewed", "went through", "gone through", "studied", "examined",
        "inspected",
    ]),
    (&[Done], &["done", "complete", "completed", "completes", "finished", "finishes", "all set", "resolved"]),
    (&[Implemented], &["implemented", "fixed"]),
    (&[Committed], &["committed", "commited", "recommitted", "re-committed", "amended"]),
    (&[Commit], &["amended commit", "amended commits", "merge commit"]),
    (&[Pushed], &["pushed", "force-pushed", "force pushed", "re-pushed", "repushed"]),
    (&[Opened], &["opened", "created", "raised", "submitted", "filed", "put up", "made"]),
    (&[Updated], &["updated", "refreshed", "edited"]),
    (&[Merged], &["merged"]),
    (&[Merged, PullRequest], &["squash-merged", "squash merged"]),
    (&[Landed], &["landed", "shipped", "applied", "captured", "recorded", "squashed", "handled", "checked in"]),
    (&[Deployed], &["deployed", "redeployed"]),
    (&[Work], &[
        "change", "changes", "fix", "fixes", "work", "implementation", "feature", "features", "bug", "bugs", "issue",
        "issues", "task", "tasks", "refactor", "refactoring", "migration", "update", "updates", "patch", "edits",
        "code", "cleanup", "problem", "feedback", "docs", "tag", "version", "release", "files", "follow-up", "fixup",
        "merge", "comment", "comments",
    ]),
    (&[Changes], &["changes"]),
    (&[File], &["file", "files", "contents"]),
    (&[Pointer], &[
        "link", "links", "reference", "references", "pointer", "call", "calls", "path", "import", "imports", "redirect",
        "alias", "symlink", "similar", "equivalent", "compared", "used", "defined", "shown", "seen", "found", "given",
        "described", "mentioned", "listed", "declared", "documented", "specified", "introduced", "identified",
    ]),
    (&[Padding], &[
        "new", "old", "unused", "obsolete", "stale", "empty", "missing", "existing", "first", "last", "lines",
    ]),
    (&[Commit], &["commit", "commits", "commit hash", "commit sha", "commit id", "commit history", "commit log"]),
    (&[Push], &["push", "force-push"]),
    (&[PullRequest], &["pr", "prs", "pull request", "pull requests", "merge request", "mr"]),
    (&[Branch], &["branch", "branches"]),
    (&[Branch, Destination], &["main", "master", "develop", "trunk"]),
    (&[Destination], &[
        "origin", "remote", "github", "gitlab", "upstream", "fork", "production", "prod", "staging", "vercel",
        "netlify", "cloudflare",
    ]),
    (&[Repository], &["git", "repo", "repository", "origin", "github", "gitlab"]),
    (&[Payload], &["transaction", "transactions", "offset", "offsets", "queue", "notification", "notifications"]),
    (&[Available], &["up", "open", "live", "ready"]),
    (&[Summary], &[
        "summary", "summarize", "summarise", "recap", "status", "result", "results", "total", "overall", "outcome",
        "note", "news", "update", "perfect", "great", "excellent", "good", "yes",
    ]),
];

/// The words that give a sentence its shape and its mood.
#[rustfmt::skip]
pub const GRAMMAR: Rows = &[
    (&[Modal], &[
        "will", "would", "should", "shall", "could", "can", "may", "might", "must", "ought", "going to", "about to",
        "won't", "wouldn't", "shouldn't", "tomorrow",
    ]),
    (&[Hedge], &[
        "likely", "probably", "hopefully", "presumably", "supposedly", "apparently", "maybe", "perhaps", "think",
        "thought", "believe", "doubt", "seem", "seems", "appear", "appears", "supposed", "in theory", "tried", "trying",
        "attempted", "looks like", "assume", "assumed", "unclear", "wish", "hope", "guess", "pretend", "suspect",
    ]),
    (&[Directive], &[
        "please", "make sure", "making sure", "ensure", "ensuring", "check that", "verify that", "confirm that",
        "getting", "need", "needs", "want", "wants", "wanted", "expect", "expects", "expected to", "planned", "plan to",
        "suggest", "recommend", "consider", "let's", "let me", "have to", "has to", "waiting", "meant to", "feel free",
        "goal is", "keeping", "remember to",
    ]),
    (&[Directive, Purpose], &[
        "so that", "in order to", "to confirm", "to verify", "to check", "to see", "to make", "to make sure", "to get",
        "to keep", "to have", "to ensure", "to pass", "to validate", "to prove",
    ]),
    (&[Aim], &["to pass"]),
    (&[Imperative], &[
        "run", "rerun", "re-run", "try", "verify", "confirm", "keep", "get", "add", "write", "use", "wait", "do",
        "don't", "restart", "install", "start", "review", "merge", "retry", "create", "execute", "validate", "watch",
    ]),
    (&[Condition], &[
        "if", "unless", "once", "when", "whenever", "until", "whether", "assuming", "provided that", "as long as",
        "as soon as", "in case", "only if", "only when", "only after",
    ]),
    (&[Says], &[
        "say", "says", "said", "saying", "claim", "claims", "claimed", "reported", "reports", "stated", "told",
        "according to", "mentioned", "insists", "notes that", "states", "asked", "wrongly", "falsely", "incorrectly",
        "shows", "showed", "statement", "e.g", "for example", "such as",
    ]),
    (&[Quotes], &["says", "reads", "states"]),
    (&[Verbatim], &["word for word", "verbatim", "exactly", "literally"]),
    (&[Describes], &[
        "verifies", "asserts", "ensures", "confirms", "validates", "covers", "covering", "checks that", "tests that a",
        "tests that the", "requires", "means", "prints", "returns", "keeps", "makes", "lets", "guarantees", "proves",
        "enforces", "blocks", "simulates", "verifying",
    ]),
    (&[PlanLabel], &[
        "plan", "todo", "todos", "to-do", "to do", "next", "next step", "next steps", "follow-ups", "remaining work",
        "remaining steps", "criteria", "definition of done", "done when", "how to", "to test", "to reproduce", "goal",
        "goals", "expected", "suggested", "suggestion", "suggestions", "recommended", "recommendation",
        "recommendations", "proposed", "proposal", "example", "examples", "usage", "requirements", "prerequisites",
        "instructions", "acceptance", "commit message", "template", "workflow", "scenario",
    ]),
    (&[PlanLabel, Filler], &[
        "before committing", "before pushing", "before merging", "before the commit", "before the push",
        "before the merge", "before commit", "before push", "before merge", "beforehand",
    ]),
    (&[Alternative], &[
        "option", "options", "pros", "cons", "pro", "con", "alternative", "alternatives", "alternatively", "approach a",
        "approach b", "approach c", "approach 1", "approach 2", "approach 3", "approaches",
    ]),
    (&[Asks], &["want", "shall", "should", "would", "do", "does", "can", "ready", "what", "which", "anything", "how"]),
    (&[Earlier], &[
        "before", "previously", "earlier", "initially", "originally", "at first", "used to", "baseline", "prior to",
        "on main", "on master", "yesterday", "last time", "ago", "at the start", "old code", "original code",
        "old branch", "reverted", "stashed", "without my change", "without my changes", "without the fix",
        "before the fix", "were passing", "was passing", "last release",
    ]),
    (&[Pass], &["were passing", "was passing"]),
    (&[Preposition, Branch], &["on main", "on master"]),
    (&[Now, Filler], &["now", "again", "still", "both before and after", "before and after"]),
    (&[Content], &["one pass", "pass through unchanged", "pass through that", "pass through it"]),
    (&[Exists], &["exist", "exists"]),
    (&[Me], &["i", "we", "i've", "we've", "i'm", "we're"]),
    (&[You], &["you", "you've"]),
    (&[Not], &[
        "not", "never", "neither", "nor", "nothing", "cannot", "unable", "not able", "not been able", "no longer",
        "instead of", "rather than", "won't", "don't", "unmodified", "untouched", "no way",
    ]),
    (&[Not, No], &["no", "none", "none of"]),
    (&[No, Preposition], &["without", "with no", "with zero", "with 0"]),
    (&[Be, Filler], &[
        "is", "are", "remain", "remains", "stay", "stays", "looks", "look", "comes back", "come back", "came back",
        "went", "goes", "turned", "continue to", "continues to",
    ]),
    (&[Be, They], &["it's", "they're", "that's"]),
    (&[Be, All], &["everything's", "all's"]),
    (&[Was], &["was", "were", "has", "have", "had", "been", "got"]),
    (&[Filler], &[
        "also", "here's", "then", "just", "already", "too", "here", "there", "do", "does", "did", "indeed",
        "as expected", "as well", "as before", "as requested", "as planned", "as required", "as-is", "total",
        "in total", "overall", "any", "note that", "that makes", "this makes", "gone ahead", "went ahead", "together",
        "so far", "unchanged", "afterward", "afterwards", "alone", "itself", "first try", "yet", "across the board",
        "currently", "in a row", "end-to-end", "in isolation", "as usual", "able", "be", "finally", "locally",
        "please note",
    ]),
    (&[Filler], &[
        "today", "tonight", "right now", "this time", "this morning", "this afternoon", "once more", "once again",
        "anyway", "regardless", "everywhere", "twice", "every time", "each time", "first time", "back to back",
        "easily", "like before", "like a charm", "for real", "at last", "by the way",
    ]),
    (&[Article], &["the", "my", "our", "your", "its", "their"]),
    (&[Article, Indefinite], &["a", "an"]),
    (&[Article, Demonstrative], &["this", "these", "those", "my"]),
    (&[They], &["they", "them", "it", "both", "which", "this", "these", "those", "that"]),
    (&[That], &["that"]),
    (&[Preposition], &[
        "on", "for", "at", "by", "as", "under", "across", "after", "against", "through", "per", "during", "onto",
        "atop", "within", "on top of", "off", "alongside", "over", "between", "throughout", "upon",
    ]),
    (&[Preposition, In], &["in", "inside"]),
    (&[Preposition, To], &["to", "into"]),
    (&[Preposition, With], &["with", "using", "via"]),
    (&[Preposition, From], &["from"]),
    (&[Preposition, Of], &["of", "out of"]),
    (&[Except], &[
        "except", "except for", "excepting", "excluding", "apart from", "aside from", "other than", "besides",
        "save for", "but one", "but two", "but for", "modulo", "minus",
    ]),
    (&[All, Rest], &["all but"]),
    (&[Including], &["including", "incl", "includes"]),
    (&[And], &["and", "as well as", "along with", "and then"]),
    (&[And, Plus], &["plus"]),
    (&[And, So], &["so"]),
    (&[But], &["but", "however", "though", "although", "while", "whereas"]),
    (&[Break], &["because", "since", "due to"]),
];

/// The endings that tell the class of an unknown word.
#[rustfmt::skip]
pub const ENDINGS: &[(&str, &[WordClass])] = &[
    ("n't", &[Not]), ("'ll", &[Modal]), ("'d", &[Modal]), ("%", &[Most]), ("ed", &[Participle]),
    // These leave out names such as "assembly" and "apply".
    ("ally", &[Filler]), ("tly", &[Filler]), ("ely", &[Filler]), ("ully", &[Filler]), ("ably", &[Filler]),
    ("dly", &[Filler]), ("gly", &[Filler]), ("hly", &[Filler]), ("rly", &[Filler]), ("kly", &[Filler]),
];

/// The numbers that are spelled out. Each stands at the index of its value.
pub const NUMBERS: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];
