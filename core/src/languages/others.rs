//! The languages that have runners of their own, and whose tests are not read.

use super::Language;

/// Dart, with Flutter.
pub static DART: Language = Language {
    suite_words: &["dart", "flutter"],
    manifests: &["pubspec.yaml"],
    by_products: &[".dart_tool"],
    ..Language::new("Dart", &["dart"])
};

/// Elixir, with Mix.
pub static ELIXIR: Language = Language {
    suite_words: &["elixir"],
    manifests: &["mix.exs"],
    by_products: &["_build"],
    ..Language::new("Elixir", &["ex", "exs"])
};

/// PHP, with Composer.
pub static PHP: Language = Language {
    suite_words: &["php", "laravel"],
    manifests: &["composer.json"],
    lock_files: &["composer.lock"],
    by_products: &[".phpunit.cache", ".phpunit.result.cache"],
    ..Language::new("PHP", &["php"])
};

/// Scala, with sbt.
pub static SCALA: Language = Language {
    suite_words: &["scala"],
    manifests: &["build.sbt"],
    ..Language::new("Scala", &["scala"])
};

/// Swift, with its package manager or Xcode.
pub static SWIFT: Language = Language {
    suite_words: &["swift"],
    manifests: &["Package.swift"],
    by_products: &[".build", "DerivedData"],
    ..Language::new("Swift", &["swift"])
};

/// Zig, with its own build system.
pub static ZIG: Language = Language {
    suite_words: &["zig"],
    manifests: &["build.zig"],
    by_products: &[".zig-cache", "zig-out"],
    ..Language::new("Zig", &["zig"])
};
