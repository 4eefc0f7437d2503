//! Ruby.

use super::Language;

/// Ruby, with Bundler and RuboCop.
pub static RUBY: Language = Language {
    suite_words: &["ruby", "rails"],
    manifests: &["Gemfile"],
    lock_files: &["Gemfile.lock"],
    found_above: &["Gemfile", ".rubocop.yml"],
    ..Language::new("Ruby", &["rb"])
};
