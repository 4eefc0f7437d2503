//! What the name of a project's script or recipe says of its work.

use super::kinds::CheckKinds;

/// What a name such as `test:unit` or `check-types` says.
#[derive(Debug, PartialEq)]
pub struct ScriptName {
    /// The checks that it names. There are none in `check` or `ci`, which may make any.
    pub kinds: CheckKinds,
    /// The words that name a part of the project or of the suite: the `unit` of `test:unit`.
    pub part: Option<String>,
}

/// The part that a word plays in a name.
#[derive(Clone, Copy, PartialEq)]
enum NameWord {
    Check(CheckKinds),
    /// It names tests, and also which of them.
    Suite,
    /// It says that something is checked, and not how.
    AnyCheck,
    /// It makes a type check beside "check", and nothing alone.
    Types,
    /// It makes a check of formatting beside "check", and nothing alone.
    Format,
    /// It says how the work is done, and narrows nothing.
    Manner,
    /// The script does something else, perhaps for a check: `test:setup`, `clean-build`.
    OtherWork,
    Part,
}

impl ScriptName {
    /// What `name` says, or `None` if it suggests no check.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let words = name.split([':', '-', '_', '.']).filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(|word| (word, NameWord::parse(word))).collect();
        let has = |wanted| words.iter().any(|(_, word)| *word == wanted);
        if has(NameWord::OtherWork) {
            return None;
        }

        let mut kinds = CheckKinds::NONE;
        let mut part = Vec::new();
        for (text, word) in &words {
            match *word {
                // `build:test` builds for the tests, and `test:build` tests the build. Neither does both.
                NameWord::Check(_) | NameWord::Suite if !kinds.is_empty() && !name.contains("and") => part.push(*text),
                NameWord::Check(named) => kinds = kinds.and(named),
                NameWord::Suite => {
                    kinds = kinds.and(CheckKinds::TESTS);
                    part.push(*text);
                }
                NameWord::Types | NameWord::Format if !kinds.is_empty() => part.push(*text),
                NameWord::Types if has(NameWord::AnyCheck) => kinds = CheckKinds::TYPE_CHECK,
                NameWord::Format if has(NameWord::AnyCheck) => kinds = CheckKinds::LINT,
                NameWord::Part => part.push(*text),
                NameWord::Types | NameWord::Format | NameWord::AnyCheck | NameWord::Manner | NameWord::OtherWork => {}
            }
        }

        if kinds == CheckKinds::TESTS && matches!(part.as_slice(), ["types" | "type" | "typecheck" | "tsc"]) {
            kinds = CheckKinds::TYPE_CHECK;
            part.clear();
        }
        if kinds.is_empty() && !has(NameWord::AnyCheck) {
            return None;
        }
        Some(Self {
            kinds,
            part: (!part.is_empty()).then(|| part.join(":")),
        })
    }
}

impl NameWord {
    fn parse(word: &str) -> Self {
        match word {
            "test" | "tests" | "spec" | "specs" | "jest" | "vitest" | "pytest" | "mocha" | "unittest" => {
                Self::Check(CheckKinds::TESTS)
            }
            "build" | "compile" => Self::Check(CheckKinds::BUILD),
            "typecheck" | "typechecks" | "tsc" | "mypy" | "pyright" => Self::Check(CheckKinds::TYPE_CHECK),
            "lint" | "lints" | "eslint" | "clippy" | "vet" | "stylelint" | "rubocop" => Self::Check(CheckKinds::LINT),
            "e2e" | "unit" | "integration" | "smoke" => Self::Suite,
            "check" | "checks" | "verify" | "validate" | "ci" | "qa" | "precommit" | "preflight" | "prepush" => {
                Self::AnyCheck
            }
            "type" | "types" | "ts" => Self::Types,
            "fmt" | "format" | "formatting" | "prettier" | "style" => Self::Format,
            "all" | "full" | "run" | "once" | "cov" | "cover" | "coverage" | "race" | "verbose" | "fix" | "and"
            | "prod" | "production" | "strict" | "headed" | "headless" | "parallel" => Self::Manner,
            "clean" | "setup" | "install" | "seed" | "generate" | "gen" | "deploy" | "publish" | "report" | "list"
            | "up" | "down" | "reset" | "serve" | "start" | "stop" | "open" => Self::OtherWork,
            _ => Self::Part,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_which_check_and_which_part() {
        for (name, expected) in [
            ("test", "Tests:"),
            ("test:ci", "Tests:"),
            ("test:unit", "Tests:unit"),
            ("integration-tests", "Tests:integration:tests"),
            ("e2e", "Tests:e2e"),
            ("test:types", "TypeCheck:"),
            ("check-types", "TypeCheck:"),
            ("fmt:check", "Lint:"),
            ("lint:go", "Lint:go"),
            ("build:test", "Build:test"),
            ("build-and-test", "Tests+Build:"),
            ("check", ":"),
            ("fmt", ""),
            ("test:setup", ""),
            ("dev", ""),
        ] {
            let found = ScriptName::parse(name).map(|it| format!("{:?}:{}", it.kinds, it.part.unwrap_or_default()));
            assert_eq!(found.unwrap_or_default(), expected, "{name}");
        }
    }
}
