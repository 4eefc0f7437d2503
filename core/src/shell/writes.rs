//! The programs that write files, and which.

use super::arguments::{Arguments, listed};
use super::syntax::ShellWord;
use crate::base::path::file_name;

/// The paths that a patch in the format of `apply_patch` adds, changes, moves to or deletes.
pub fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    const HEADERS: &[&str] = &[
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    patch
        .lines()
        .filter_map(|line| HEADERS.iter().find_map(|header| line.strip_prefix(header)))
        .map(str::trim)
}

/// What the program writes, or `None` if it is no writer. `input` is the text of its here-document.
pub fn of(program: &str, words: &[ShellWord], input: &str) -> Option<Vec<ShellWord>> {
    let operands = |arguments: Arguments<'_>| arguments.operands.into_iter().cloned().collect();
    let paths: Vec<ShellWord> = match program {
        "rm" | "unlink" | "touch" | "truncate" => {
            let arguments = Arguments::of(words, if program == "rm" { "" } else { "-s -d -t -r --size" });
            (!arguments.has("--cached -n --dry-run")).then(|| operands(arguments))?
        }
        "cp" | "mv" | "ln" | "install" => {
            copies(&Arguments::of(words, "-t -m -S --target-directory"), program == "mv")?
        }
        "sed" | "perl" => {
            // BSD sed takes the backup's suffix as a word of its own, which is mostly empty.
            let plain = words.iter().filter(|word| !word.text.is_empty());
            let words: Vec<_> = plain
                .map(|word| {
                    if in_place(word) {
                        ShellWord::from("-i")
                    } else {
                        word.clone()
                    }
                })
                .collect();
            let mut arguments = Arguments::of(&words, "-e -f --expression --file");
            arguments.take_script("-e -f --expression --file");
            arguments.has("-i --in-place").then(|| operands(arguments))?
        }
        "apply_patch" | "applypatch" => patched_paths(words.first().map_or(input, |patch| &patch.text))
            .map(ShellWord::from)
            .collect(),
        _ => return None,
    };
    (!paths.is_empty()).then_some(paths)
}

/// See [`super::Step::edits_unnamed_files`].
pub fn edits_unnamed_files(words: &[ShellWord], input: &str) -> bool {
    const WRITE_CALLS: &[&str] = &[".write_text(", "writeFile", ",'w')", ", 'w')", ",\"w\")", ", \"w\")"];
    const NO_CODE: &[&str] = &[".md", "/tmp/"];
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let has = |list| arguments.iter().any(|word| listed(list, &word.text));
    let mentions = |signs: &[&str]| {
        let mut texts = arguments.iter().map(|word| word.text.as_str()).chain([input]);
        texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
    };
    let edits = match program.text.as_str() {
        "git" => {
            let is_one_of = |commands| arguments.first().is_some_and(|command| listed(commands, &command.text));
            is_one_of("merge pull rebase cherry-pick revert apply am restore") && !has("--check --stat --staged")
                || is_one_of("reset checkout") && has("--hard --")
        }
        "patch" => !has("--dry-run"),
        "sed" | "perl" => arguments.iter().any(in_place) && arguments.last().is_some_and(|file| file.expands),
        "find" | "xargs" => {
            has("sed perl")
                && arguments
                    .iter()
                    .skip_while(|word| !listed("sed perl", &word.text))
                    .any(in_place)
        }
        "python" | "node" => mentions(WRITE_CALLS),
        _ => false,
    };
    edits && !mentions(NO_CODE)
}

fn in_place(word: &ShellWord) -> bool {
    word.text.starts_with("-i") || word.text.starts_with("-pi")
}

/// A lone destination may be a folder too. Callers take a written path to cover whatever lies below it.
fn copies(arguments: &Arguments<'_>, moves: bool) -> Option<Vec<ShellWord>> {
    let folder = arguments.values("-t --target-directory").next();
    let (destination, sources) = match folder {
        Some(folder) => (folder, arguments.operands.as_slice()),
        None => arguments
            .operands
            .split_last()
            .map(|(last, sources)| (*last, sources))?,
    };
    let inside = |source: &&ShellWord| {
        let name = file_name(source.text.trim_end_matches('/'));
        let text = format!("{}/{name}", destination.text.trim_end_matches('/'));
        ShellWord {
            text,
            expands: destination.expands || source.expands,
        }
    };
    let is_folder = folder.is_some() || sources.len() > 1 || destination.text.ends_with(['/', '.']);
    let mut paths = if is_folder {
        sources.iter().map(inside).collect()
    } else {
        vec![destination.clone()]
    };
    paths.extend(sources.iter().filter(|_| moves).map(|source| (*source).clone()));
    Some(paths)
}
