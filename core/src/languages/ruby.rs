//! Ruby.

use super::Language;

/// Ruby, with Bundler and RuboCop.
pub static RUBY: Language = Language {
    lock_files: &["Gemfile.lock"],
    found_above: &["Gemfile", ".rubocop.yml"],
    ..Language::new("Ruby", &["rb"])
};
