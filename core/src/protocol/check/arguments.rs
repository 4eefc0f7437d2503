//! The places that a check's words point at.

use crate::base::path::AbsPath;

/// Each absolute path among the arguments, also in an option's value or in a script, as in `sh -c "cd /repo; make"`.
pub fn absolute_paths(argv: &[String]) -> impl Iterator<Item = AbsPath> {
    let arguments = argv.iter().skip(1);
    arguments
        .flat_map(|word| pieces(word))
        .filter_map(|piece| piece.parse().ok())
}

/// A path may hold a space or end at one, so a word is split in both ways.
fn pieces(word: &str) -> impl Iterator<Item = &str> {
    let with_spaces = word.split(['=', '\'', '"']);
    let without_spaces = word.split(|character: char| character.is_whitespace() || "=;&|'\"".contains(character));
    with_spaces.chain(without_spaces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_wherever_it_stands() {
        for (argument, path, is_found) in [
            ("/my repo", "/my repo", true),
            ("--directory=/my repo", "/my repo", true),
            ("cd /repo; make", "/repo", true),
            ("cd '/my repo' && make", "/my repo", true),
            ("src/repo", "/repo", false),
            ("-c", "/bin/sh", false),
        ] {
            let argv = ["/bin/sh".to_owned(), argument.to_owned()];
            assert_eq!(
                absolute_paths(&argv).any(|found| *found == *path),
                is_found,
                "{argument}"
            );
        }
    }
}
