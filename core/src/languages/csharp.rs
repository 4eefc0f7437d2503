//! C#.

use super::Language;

/// C#, whose tools are those of all .NET.
pub static CSHARP: Language = Language {
    suite_words: &["c#", "csharp", "dotnet", ".net"],
    // A project's own file has no fixed name.
    manifests: &["global.json", "Directory.Build.props"],
    found_above: &[
        "Directory.Build.props",
        "Directory.Build.targets",
        "Directory.Packages.props",
        "global.json",
    ],
    related_endings: &[".fs", ".vb"],
    ..Language::new("C#", &["cs"])
};
