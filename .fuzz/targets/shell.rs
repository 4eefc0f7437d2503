//! Any command is taken apart, and words that were quoted come back as they were.
#![no_main]

use agentkit_core::base::terminal::command_line;
use agentkit_core::shell::{Script, StatusLines, patched_paths, plain_words};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let script = Script::parse(command);
    let mut status_lines = StatusLines::default();
    status_lines.read(&script, command, true);
    assert_eq!(script.outcomes(Some(false), &status_lines).len(), script.steps.len());
    patched_paths(command).for_each(drop);
    if let Ok(words) = plain_words(command)
        && !command.contains('\0')
    {
        assert_eq!(
            plain_words(&command_line(words.iter().map(String::as_str))).ok(),
            Some(words)
        );
    }
});
