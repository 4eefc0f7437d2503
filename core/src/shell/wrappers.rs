//! Finds the command inside the programs that only pass on its output and exit status.

use super::syntax::{ShellWord, strip_words};
use crate::runners;

/// The folders whose programs are the ones that the tables know. Any other `./cat` is somebody's script.
const INSTALLED_IN: &[&str] = &["/bin", "/.bin", "/Scripts"];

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
    runners::canonical_program(name)
}

/// The command that `words` run, if they start with a wrapper.
fn wrapped_command(words: &[ShellWord]) -> Option<&[ShellWord]> {
    let (wrapper, mut rest) = runners::wrappers().find_map(|it| Some((it, strip_words(words, it.words)?)))?;
    while let Some(option) = rest.first().filter(|word| word.text.starts_with('-')) {
        let length = if option.is_one_of(wrapper.valued) { 2 } else { 1 };
        rest = rest.get(length..)?;
    }
    rest.get(wrapper.operands..).filter(|command| !command.is_empty())
}
