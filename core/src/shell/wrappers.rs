//! Programs that run another and pass on its output and exit status.

use super::arguments::{after, listed};
use super::syntax::ShellWord;

/// A wrapper's words, its options that take a value, and how many operands come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("env", "-u --unset", 0),
    ("timeout", "-k -s --kill-after --signal", 1),
    ("gtimeout", "-k -s --kill-after --signal", 1),
    ("time", "-f", 0),
    ("nice", "-n", 0),
    ("nohup", "", 0),
    ("stdbuf", "-o -e -i", 0),
    ("sudo", "-u -g", 0),
    ("xvfb-run", "-s -n", 0),
    ("cross-env", "", 0),
    ("npx", "-p --package", 0),
    ("bunx", "-p --package", 0),
    ("npm exec", "-p --package", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "", 0),
    ("yarn exec", "", 0),
    ("yarn dlx", "", 0),
    ("c8", "-r --reporter", 0),
    ("nyc", "-r --reporter", 0),
    (
        "uv run",
        "-p --python --with --extra --group --package --project --env-file",
        0,
    ),
    ("uvx", "-p --python --with --from", 0),
    ("poetry run", "", 0),
    ("pipenv run", "", 0),
    ("pdm run", "", 0),
    ("hatch run", "", 0),
    ("conda run", "-n -p --name --prefix", 0),
    ("micromamba run", "-n -p --name --prefix", 0),
    ("bundle exec", "", 0),
    ("python -m", "", 0),
    ("coverage run", "--source --rcfile", 0),
];

/// Folders whose programs are the ones that the tables know. Any other `./cat` is somebody's script.
const INSTALLED_IN: &[&str] = &["/bin", "/.bin", "/Scripts"];

/// The command inside any wrappers and assignments, with the program under its plain name.
pub fn unwrap(words: &[ShellWord]) -> Vec<ShellWord> {
    let mut words = words.to_vec();
    let mut start = 0;
    loop {
        start += words.iter().skip(start).take_while(|word| word.is_assignment()).count();
        if let Some(program) = words.get_mut(start) {
            program.text = plain_name(&program.text).to_owned();
        }
        match words.get(start..).and_then(wrapped) {
            Some(inner) => start = words.len() - inner.len(),
            None => return words.split_off(start),
        }
    }
}

fn plain_name(program: &str) -> &str {
    let name = match program.rsplit_once('/') {
        Some((folder, name)) if INSTALLED_IN.iter().any(|end| folder.ends_with(end)) && folder != "./bin" => name,
        _ => program,
    };
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" => "python",
        "./mvnw" => "mvn",
        "./gradlew" => "gradle",
        _ => name,
    }
}

fn wrapped(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let program = &words.first()?.text;
    let mut likely = WRAPPERS
        .iter()
        .filter(|(prefix, ..)| prefix.starts_with(program.as_str()));
    let (mut rest, valued, operands) =
        likely.find_map(|(prefix, valued, operands)| Some((after(prefix, words)?, valued, *operands)))?;
    while let Some(option) = rest.first().filter(|word| word.text.starts_with('-')) {
        rest = rest.get(1 + usize::from(listed(valued, &option.text))..)?;
    }
    rest.get(operands..).filter(|inner| !inner.is_empty())
}

/// The script of `bash -c SCRIPT`, and the words before it.
pub fn inline_script(words: &[ShellWord]) -> Option<(&str, &[ShellWord])> {
    let (_, rest) = words
        .split_first()
        .filter(|(program, _)| listed("bash sh zsh dash", &program.text))?;
    let (script, options) = rest.split_last()?;
    let last = &options.last()?.text;
    (last.starts_with('-') && !last.starts_with("--") && last.contains('c')).then_some((script.literal()?, options))
}
