//! Literal paths in a repository. There are no patterns, so a rule cannot mean more or less than it says.

use crate::base::error::Invalid;
use crate::base::path;
use crate::{checked_string, require};

checked_string!(
    /// A relative path, perhaps with a final `/`.
    PathRule, is_literal, { "minLength": 1 }
);

impl PathRule {
    /// Whether the rule, as a protection, reaches `path`: itself and everything below it, with or without the `/`.
    pub fn covers(&self, path: &str) -> bool {
        path::below(path, self).is_some()
    }

    /// Whether the rule, as an allowance, reaches `path`: exactly itself, or with the `/` everything below it.
    pub fn allows(&self, path: &str) -> bool {
        if self.ends_with('/') {
            path.starts_with(&**self)
        } else {
            path == &**self
        }
    }
}

fn is_literal(text: &str) -> Result<(), Invalid> {
    let mut segments = text.strip_suffix('/').unwrap_or(text).split('/');
    let has_detour = segments.any(|part| matches!(part, "" | "." | ".."));
    let is_pattern = text.contains(['\\', '*', '?']) || text.contains(":(");
    require!(
        !has_detour && !is_pattern,
        "must be a plain relative path such as `tests/`, with no pattern, `.` or `..`, not `{text}`"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(text: &str) -> PathRule {
        text.parse().unwrap()
    }

    #[test]
    fn a_protection_reaches_further_than_an_allowance() {
        for (text, path, covers, allows) in [
            ("tests", "tests", true, true),
            ("tests", "tests/a", true, false),
            ("tests/", "tests", true, false),
            ("tests/", "tests/a", true, true),
            ("test", "tests/a", false, false),
        ] {
            assert_eq!(rule(text).covers(path), covers, "{text} covers {path}");
            assert_eq!(rule(text).allows(path), allows, "{text} allows {path}");
        }
    }

    #[test]
    fn only_patterns_and_detours_are_refused() {
        assert!(rule("app/[id]/a..b").covers("app/[id]/a..b"));
        for text in [
            "", "/", "/a", "a//b", "a//", "./a", "a/../b", "a\\b", "*.rs", "a?", ":(glob)a",
        ] {
            assert!(text.parse::<PathRule>().is_err(), "{text}");
        }
    }
}
