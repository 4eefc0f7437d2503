//! What can be known of a `grep` without running a regular expression.

use super::syntax::ShellArguments;

/// The options with which a line that matches may not come out.
const UNFOLLOWED_OPTIONS: &[&str] = &["-m", "-f", "-w", "-x", "-F", "--max-count", "--file"];

/// The characters that make a part of a pattern more than plain text.
const SPECIAL: &[char] = &['.', '*', '+', '?', '[', ']', '{', '}', '(', ')', '\\', '$', '^'];

/// The patterns of one search.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchPattern {
    /// The alternatives, such as `^ok` and `FAIL`.
    alternatives: Vec<String>,
    is_inverted: bool,
    ignores_case: bool,
    /// Whether the alternatives are all that decides.
    is_followed: bool,
}

impl SearchPattern {
    /// In an extended pattern `|` separates alternatives, and in a basic one `\|` does.
    pub(super) fn new(program: &str, patterns: &[&str], arguments: &ShellArguments<'_>) -> Self {
        let is_extended = matches!(program, "rg" | "egrep") || arguments.has(&["-E", "-P", "--extended-regexp"]);
        let separator = if is_extended { "|" } else { "\\|" };
        let mut alternatives = Vec::new();
        for pattern in patterns {
            let (anchor, rest) = pattern
                .strip_prefix("^(")
                .map_or(("", pattern.strip_prefix('(')), |rest| ("^", Some(rest)));
            let group = rest.and_then(|rest| rest.strip_suffix(')')).filter(|_| is_extended);
            match group {
                Some(group) if !group.contains(['(', ')']) => {
                    alternatives.extend(group.split('|').map(|it| format!("{anchor}{it}")))
                }
                // A `|` inside a group separates no whole alternatives.
                _ if is_extended && pattern.contains('(') => alternatives.push((*pattern).to_owned()),
                _ => alternatives.extend(pattern.split(separator).map(str::to_owned)),
            }
        }
        Self {
            alternatives,
            is_inverted: arguments.has(&["-v", "--invert-match"]),
            ignores_case: arguments.has(&["-i", "--ignore-case"]),
            is_followed: !arguments.has(UNFOLLOWED_OPTIONS),
        }
    }

    /// Whether `line` is sure to come out. In it, `…` stands for a path or a message.
    pub fn lets_through(&self, line: &str) -> bool {
        let mut matches = self
            .alternatives
            .iter()
            .map(|alternative| self.matches(alternative, line));
        if !self.is_followed {
            false
        } else if self.is_inverted {
            let may_match_the_rest = line.contains('…') && !self.alternatives.iter().all(|it| is_a_leading_mark(it));
            !may_match_the_rest && matches.all(|matches| matches == Some(false))
        } else {
            matches.any(|matches| matches == Some(true))
        }
    }

    /// `None` if the alternative is more than plain text.
    fn matches(&self, alternative: &str, line: &str) -> Option<bool> {
        let fold = |text: &str| {
            if self.ignores_case {
                text.to_lowercase()
            } else {
                text.to_owned()
            }
        };
        let text = alternative.strip_prefix('^').unwrap_or(alternative);
        if text.contains(SPECIAL) {
            return None;
        }
        let is_anchored = text.len() < alternative.len();
        Some(if is_anchored {
            fold(line).starts_with(&fold(text))
        } else {
            fold(line).contains(&fold(text))
        })
    }
}

/// Whether an alternative is like `^#`, with which no path or message starts.
fn is_a_leading_mark(alternative: &str) -> bool {
    alternative.starts_with("^#") || alternative.starts_with("^>")
}

#[cfg(test)]
mod tests {
    use crate::shell::Script;

    #[test]
    fn a_line_is_known_to_pass_only_plain_patterns() {
        for (filter, passes) in [
            ("grep FAIL | tail -1", true),
            ("grep -E '^(ok|FAIL)'", true),
            ("grep -i 'ok\\|fail'", true),
            ("grep -v '^ok\\|no test files'", true),
            ("grep 'ok|FAIL'", false),
            ("grep fail", false),
            ("grep -E 'x (a|FAIL|b) y'", false),
            ("grep -v 'F.IL'", false),
            ("grep FAIL | grep cart", false),
            ("grep -c FAIL", false),
        ] {
            let script = Script::parse(&format!("a | {filter}"));
            assert_eq!(script.steps[0].output.lets_through("FAIL", 0), passes, "{filter}");
        }
    }
}
