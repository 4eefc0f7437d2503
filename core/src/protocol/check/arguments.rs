//! The places that a check's words point at.

use crate::base::path::AbsPath;

/// Each absolute path among the arguments, also in an option's value or in a script, as in `sh -c "cd /repo; make"`.
pub fn absolute_paths(argv: &[String]) -> impl Iterator<Item = AbsPath> {
    let is_a_break = |character: char| character.is_whitespace() || "=;&|'\"".contains(character);
    // A path may hold a space, or end at one.
    let pieces = argv
        .iter()
        .skip(1)
        .flat_map(move |word| word.split(['=', '\'', '"']).chain(word.split(is_a_break)));
    pieces.filter_map(|piece| piece.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_wherever_it_stands() {
        let names =
            |argument: &str, path: &str| absolute_paths(&["/bin/sh".into(), argument.into()]).any(|it| *it == *path);
        assert!(names("/my repo", "/my repo") && names("--directory=/my repo", "/my repo"));
        assert!(names("cd /repo; make", "/repo") && names("cd '/my repo' && make", "/my repo"));
        assert!(!names("src/repo", "/repo") && !names("-c", "/bin/sh"));
    }
}
