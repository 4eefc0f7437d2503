//! Finds the command inside the programs that only pass on its output and exit status.

use super::syntax::{ShellWord, strip_words};
use crate::runners;

/// The folders whose programs are the ones that the tables know. Any other `./cat` is somebody's script.
const INSTALLED_IN: &[&str] = &["/bin", "/.bin", "/Scripts"];

/// The programs that set up an environment for the command that follows one of their separators.
const ENVIRONMENT_MANAGERS: &[(&[&str], &[&str])] = &[
    (&["mise", "exec"], &["--"]),
    (&["mise", "x"], &["--"]),
    (&["nix", "develop"], &["-c", "--command"]),
    (&["nix", "shell"], &["-c", "--command"]),
    (&["devbox", "run"], &["--"]),
    (&["devenv", "shell"], &["--"]),
    (&["flox", "activate"], &["--"]),
    (&["dotenv"], &["--"]),
    (&["dotenvx", "run"], &["--"]),
    (&["doppler", "run"], &["--"]),
    (&["infisical", "run"], &["--"]),
    (&["op", "run"], &["--"]),
];

/// The programs that run the command after their first words, and take no option that matters. `rtk` shortens its output.
const PREFIXES: &[&[&str]] = &[
    &["rtk", "proxy"],
    &["rtk", "test"],
    &["rtk", "err"],
    &["asdf", "exec"],
    &["rbenv", "exec"],
    &["pyenv", "exec"],
    &["direnv", "exec", "."],
    &["command"],
];

/// The commands of `rtk` that print files in a form of their own, and start no program of that name.
const RTK_READERS: &[&str] = &["read", "grep", "diff", "cat", "head", "tail"];

/// A separator is sought among this many words.
const MAX_MANAGER_WORDS: usize = 32;

const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash"];

/// The parts of `bash -c SCRIPT`.
pub struct InlineScript<'a> {
    pub text: &'a str,
    /// The words between the shell's name and the script.
    pub options: &'a [ShellWord],
}

/// The command inside any wrappers and assignments, with the program under its plain name.
pub fn unwrap(words: &[ShellWord]) -> Vec<ShellWord> {
    let mut words = words.to_vec();
    let mut start = 0;
    loop {
        start += words.iter().skip(start).take_while(|word| word.is_assignment()).count();
        if let Some(program) = words.get_mut(start) {
            program.text = plain_name(&program.text).to_owned();
        }
        match words.get(start..).and_then(wrapped_command) {
            Some(inner) => start = words.len() - inner.len(),
            None => return words.split_off(start),
        }
    }
}

/// The script that the words hand to a shell, if its text is known.
pub fn inline_script(words: &[ShellWord]) -> Option<InlineScript<'_>> {
    let [shell, options @ .., script] = words else {
        return None;
    };
    let last_option = &options.last()?.text;
    let takes_script = last_option.starts_with('-') && !last_option.starts_with("--") && last_option.contains('c');
    if !shell.is_one_of(SHELLS) || !takes_script {
        return None;
    }
    Some(InlineScript {
        text: script.literal()?,
        options,
    })
}

fn plain_name(program: &str) -> &str {
    let is_installed = |folder: &str| folder != "./bin" && INSTALLED_IN.iter().any(|end| folder.ends_with(end));
    let name = match program.rsplit_once('/') {
        Some((folder, name)) if is_installed(folder) => name,
        _ => program,
    };
    // `npx` takes `vitest@latest`, and Windows has `npm.cmd`.
    let name = match name.rsplit_once('@') {
        Some((package, version)) if !package.is_empty() && !version.contains('/') => package,
        _ => name,
    };
    let bare = [".exe", ".cmd"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension));
    runners::canonical_program(bare.unwrap_or(name))
}

/// The command that `words` run, if they start with a wrapper.
fn wrapped_command(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let command = after_separator(words).or_else(|| after_prefix(words));
    command.or_else(|| after_options(words))
}

fn after_separator(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let mut managers = ENVIRONMENT_MANAGERS.iter();
    let (rest, separators) = managers.find_map(|(start, separators)| Some((strip_words(words, start)?, separators)))?;
    let mut own_words = rest.iter().take(MAX_MANAGER_WORDS);
    let separator = own_words.position(|word| word.is_one_of(separators))?;
    rest.get(separator + 1..).filter(|command| !command.is_empty())
}

fn after_prefix(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let command = match PREFIXES.iter().find_map(|prefix| strip_words(words, prefix)) {
        Some(command) => command,
        None => strip_words(words, &["rtk"])
            .filter(|command| !command.iter().take(1).any(|word| word.is_one_of(RTK_READERS)))?,
    };
    (!command.first()?.text.starts_with('-')).then_some(command)
}

fn after_options(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let (wrapper, mut rest) = runners::wrappers().find_map(|it| Some((it, strip_words(words, it.words)?)))?;
    while let Some(option) = rest.first().filter(|word| word.text.starts_with('-')) {
        let length = if option.is_one_of(wrapper.valued) { 2 } else { 1 };
        rest = rest.get(length..)?;
    }
    let command = rest.get(wrapper.operands..)?;
    // In `hatch run test`, that word names a script of the project, and not the shell's `test`.
    (command.first()?.text != "test").then_some(command)
}
