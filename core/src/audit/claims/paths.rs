//! Tells a file's name from the other things with a dot in them.

use std::ops::RangeInclusive;

use crate::base::path::file_name;
use crate::shell::listed;

const EXTENSIONS: &str = "c cc cfg cjs clj cmake conf cpp cs css csv cts cxx dart ex exs go gradle graphql h hpp hs htm \
    html ini ipynb java js json jsonc jsonl jsx kt kts less lock lua md mdx mjs ml mod mts nix php pl prisma properties \
    proto ps1 py pyi rb rs rst sass scala scss sh sql svelte svg swift tex tf toml ts tsv tsx txt vue wit xml yaml yml zig";

const WHOLE_NAMES: &str = "Makefile Dockerfile Gemfile Justfile Rakefile .gitignore .gitattributes .dockerignore .env \
    .env.example .editorconfig .npmrc .eslintrc .prettierrc";

/// Before a dot, these name a library or an object: `Node.js`, `res.json`.
const NOT_STEMS: &str = "node next nuxt vue react three chart d3 express nest res resp response req request this self";

pub fn is_path(text: &str) -> bool {
    let name = file_name(text);
    let has_folder = name.len() < text.len();
    let is_odd = |c: char| c.is_ascii_punctuation() && !"./_-+@~[]".contains(c) || c.is_control();
    // `docs/meeting notes.md` is a path, and `cat docs/notes.md` is not.
    let is_command = text
        .split_once(' ')
        .is_some_and(|(first, rest)| !first.contains('/') || first.contains('.') || rest.contains('/'));
    let is_named = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && listed(EXTENSIONS, extension)
            && (has_folder || !listed(NOT_STEMS, &stem.to_ascii_lowercase()))
    });
    (is_named || listed(WHOLE_NAMES, name))
        && !is_command
        && !text.contains(is_odd)
        && !text.contains("...")
        && !text.contains('…')
}

/// The parts of `a.ts:7`, `a.ts:7-9`, `a.ts:7:12` or `a.ts#L7-L9`.
pub fn citation(text: &str) -> Option<(&str, RangeInclusive<u64>)> {
    let (path, place) = text.split_once([':', '#']).filter(|(path, _)| is_path(path))?;
    let lines = place.split([':', ',', 'C']).next()?;
    let (from, to) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
    let number = |text: &str| text.trim_start_matches('L').parse::<u64>().ok();
    Some((path, number(from)?..=number(to)?.max(number(from)?)))
}
