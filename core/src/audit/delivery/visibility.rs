//! Whether a filter may have taken lines out of a list of checks or of changed files.

use super::observer::CallSigns;
use crate::base::arguments::Arguments;
use crate::shell::{ShellStep, ShownOutput};

/// The filters that let every line through, in some form.
const KEEP_EVERY_LINE: &[&str] = &["cat", "column", "cut", "jq", "sort", "tee", "uniq"];

/// How many lines `head` and `tail` keep unless they are told otherwise.
const DEFAULT_LINES: usize = 10;

/// Whether some lines of the step with that `index` may be missing from the output that gave `signs`.
pub fn hides_lines(steps: &[ShellStep], index: usize, signs: &CallSigns) -> bool {
    let Some((own, filters)) = pipeline(steps, index).split_first() else {
        return !steps.is_empty();
    };
    selects(own)
        || filters
            .iter()
            .any(|filter| selects(filter) || drops_lines(filter, signs))
}

/// Whether a filter lets through every check that has not passed, and no other, as `| grep -v pass` does.
pub fn shows_only_trouble(steps: &[ShellStep], index: usize) -> bool {
    let [_, grep, cuts @ ..] = pipeline(steps, index) else {
        return false;
    };
    let arguments = Arguments::parse(&grep.arguments, &[]);
    let [pattern] = arguments.operands.as_slice() else {
        return false;
    };
    let words = pattern
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| word.len() > 1);
    let words: Vec<_> = words.map(|word| word.strip_prefix('t').unwrap_or(word)).collect();

    let picks_trouble = if arguments.has(&["-v"]) {
        !words.is_empty() && words.iter().all(|word| ["pass", "skip", "skipping"].contains(word))
    } else {
        words.contains(&"fail") && words.contains(&"pending")
    };
    let is_plain_grep = ["grep", "rg"].contains(&grep.program.as_str()) && arguments.has_only(&["-v", "-i", "-E"]);
    is_plain_grep && picks_trouble && cuts.iter().all(|cut| cut.program == "head")
}

/// The step with that `index`, and the filters through which its output passes. It is empty if nothing is shown.
fn pipeline(steps: &[ShellStep], index: usize) -> &[ShellStep] {
    let rest = steps.get(index..).unwrap_or_default();
    let last = rest.iter().position(|step| step.output.shown != ShownOutput::Part);
    let pipeline = last.and_then(|last| rest.get(..=last)).unwrap_or_default();
    match pipeline.last() {
        Some(last) if last.output.shown == ShownOutput::All => pipeline,
        _ => &[],
    }
}

fn selects(step: &ShellStep) -> bool {
    step.arguments.iter().any(|word| word.contains("select("))
}

fn drops_lines(filter: &ShellStep, signs: &CallSigns) -> bool {
    match filter.program.as_str() {
        "tail" if signs.checks.has_whole_table => false,
        "head" | "tail" => signs.line_count >= kept_lines(filter),
        // Without `-F`, a name with a space in it shifts the columns. A condition picks lines.
        "awk" => {
            let has = |start: &str| filter.arguments.iter().any(|word| word.starts_with(start));
            !has("-F") || !has("{print")
        }
        name => !KEEP_EVERY_LINE.contains(&name),
    }
}

/// The 20 of `head -20` or of `tail -n 20`. It is 0 for any other form.
fn kept_lines(filter: &ShellStep) -> usize {
    let count = match filter.arguments.as_slice() {
        [] => return DEFAULT_LINES,
        [count] => count.trim_start_matches(['-', 'n']),
        [option, count] if option == "-n" && !count.starts_with('+') => count,
        _ => return 0,
    };
    count.parse().unwrap_or(0)
}
