//! The programs that print files or filter a pipe.

use std::ops::RangeInclusive;

use super::lines::{Cut, LineFilter};
use super::search_pattern::SearchPattern;
use super::syntax::{ShellArguments, ShellWord};

/// The programs that search files. With no file and no pipe, they search the working directory.
pub const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg"];

#[rustfmt::skip]
const SEARCH_VALUED: &[&str] = &[
    "-e", "-f", "-m", "-A", "-B", "-C", "-g", "-t", "-T", "-M", "-j", "--regexp", "--file", "--max-count", "--glob",
    "--iglob", "--type", "--type-not", "--context", "--after-context", "--before-context", "--include", "--exclude",
    "--exclude-dir", "--max-depth", "--sort",
];

/// With one of these, a search prints names or counts, and no text.
#[rustfmt::skip]
const SEARCH_WITHOUT_TEXT: &[&str] = &[
    "-l", "-L", "-c", "-q", "--files", "--files-with-matches", "--files-without-match", "--count", "--quiet",
];

/// With one of these, a search prints its matches in another form.
#[rustfmt::skip]
const SEARCH_IN_OTHER_FORM: &[&str] = &[
    "-o", "-b", "--only-matching", "--replace", "--json", "--vimgrep", "--column", "--heading",
];

/// A `sed` script with more ranges than this is not followed.
const MAX_SED_RANGES: usize = 64;

/// A program that prints its files, or its input if it has none.
pub struct Printer {
    pub files: Vec<ShellWord>,
    /// What it does to the text. `None` if it prints only names or counts.
    pub filter: Option<LineFilter>,
    /// Whether several files pass through the filter one by one, and not as one text.
    pub separately: bool,
}

impl Printer {
    /// What `program` prints when it is given `words`. `None` if it is no printer, or may do more than print.
    pub fn recognise(program: &str, words: &[ShellWord]) -> Option<Self> {
        match program {
            "cat" => Some(cat(words)),
            "nl" => Some(nl(words)),
            "head" | "tail" => Some(head_or_tail(program, words)),
            "sed" => sed(words),
            "Select-Object" => select_object(words),
            _ if SEARCHERS.contains(&program) => Some(search(program, words)),
            // Its operands are sets of characters.
            "tr" => Some(Self::new(&[], LineFilter::Alter)),
            "uniq" => uniq(words),
            "less" | "more" | "bat" | "tac" | "rev" | "column" | "strings" | "diff" | "comm" | "paste" => {
                altering(&ShellArguments::parse(words, &[]))
            }
            "sort" | "cut" | "fold" | "od" | "hexdump" => altering(&ShellArguments::parse(
                words,
                &["-k", "-t", "-d", "-f", "-c", "-b", "-w", "-N"],
            )),
            "jq" | "yq" => {
                let mut arguments = ShellArguments::parse(words, &["--arg", "--argjson"]);
                arguments.take_script(&[]);
                altering(&arguments)
            }
            _ => None,
        }
    }

    /// A printer that makes one text of its operands, and filters that.
    fn new(operands: &[&ShellWord], filter: LineFilter) -> Self {
        Self {
            files: files_among(operands),
            filter: Some(filter),
            separately: false,
        }
    }
}

fn cat(words: &[ShellWord]) -> Printer {
    let arguments = ShellArguments::parse(words, &[]);
    let filter = if arguments.options.is_empty() {
        LineFilter::Copy
    } else if arguments.has_only(&["-n"]) {
        LineFilter::Number
    } else {
        LineFilter::Alter
    };
    Printer::new(&arguments.operands, filter)
}

fn nl(words: &[ShellWord]) -> Printer {
    let arguments = ShellArguments::parse(words, &["-b", "-w", "-s", "-v", "-n"]);
    let numbers_every_line = arguments.values(&["-b"]).any(|style| style.text == "a");
    let filter = if numbers_every_line && arguments.has_only(&["-b", "-w"]) {
        LineFilter::Number
    } else {
        LineFilter::Alter
    };
    Printer::new(&arguments.operands, filter)
}

fn head_or_tail(program: &str, words: &[ShellWord]) -> Printer {
    let words = with_counts_spelled_out(words);
    let arguments = ShellArguments::parse(&words, &["-n", "-c", "--lines", "--bytes"]);
    let filter = match end_cut(program, &arguments) {
        Some(cut) => LineFilter::Cut(cut),
        None => LineFilter::Alter,
    };
    Printer {
        separately: true,
        ..Printer::new(&arguments.operands, filter)
    }
}

/// Turns `-20` into `-n20`, unless it is the value of an option.
fn with_counts_spelled_out(words: &[ShellWord]) -> Vec<ShellWord> {
    let mut spelled_out = Vec::new();
    let mut is_value = false;
    for word in words {
        spelled_out.push(match word.text.strip_prefix('-') {
            Some(count) if !is_value && count.parse::<u64>().is_ok() => ShellWord::from(format!("-n{count}").as_str()),
            _ => word.clone(),
        });
        is_value = word.is_one_of(&["-n", "-c"]);
    }
    spelled_out
}

/// The lines that `head` or `tail` keeps, if it counts in lines.
fn end_cut(program: &str, arguments: &ShellArguments<'_>) -> Option<Cut> {
    if !arguments.has_only(&["-n", "--lines", "-q", "-v"]) {
        return None;
    }
    let count = arguments
        .values(&["-n", "--lines"])
        .last()
        .map_or("10", |count| count.text);
    Some(match (program, count.strip_prefix('+')) {
        ("head", _) => Cut::Keep(vec![1..=count.parse().ok()?]),
        (_, Some(from)) => Cut::Keep(vec![from.parse().ok()?..=u64::MAX]),
        (_, None) => Cut::Last(count.parse().ok()?),
    })
}

/// PowerShell's `head` and `tail`.
fn select_object(words: &[ShellWord]) -> Option<Printer> {
    let [option, count] = words else {
        return None;
    };
    let count = count.text.parse().ok()?;
    let cut = match option.text.as_str() {
        "-First" => Cut::Keep(vec![1..=count]),
        "-Last" => Cut::Last(count),
        _ => return None,
    };
    Some(Printer::new(&[], LineFilter::Cut(cut)))
}

fn sed(words: &[ShellWord]) -> Option<Printer> {
    const SCRIPT_OPTIONS: &[&str] = &["-e", "--expression"];

    let mut arguments = ShellArguments::parse(words, SCRIPT_OPTIONS);
    if !arguments.has_only(&["-n", "-e", "-E", "-r", "--quiet", "--expression"]) {
        return None;
    }
    let script = arguments.take_script(SCRIPT_OPTIONS).join(";");

    if arguments.has(&["-n", "--quiet"])
        && let Some(cut) = printed_ranges(&script)
    {
        Some(Printer::new(&arguments.operands, LineFilter::Cut(cut)))
    } else if only_prints(&script) {
        Some(Printer::new(&arguments.operands, LineFilter::Alter))
    } else {
        None
    }
}

/// The lines that a `sed -n` script such as `1,5p;9p;20,$p` prints.
fn printed_ranges(script: &str) -> Option<Cut> {
    let mut ranges: Vec<_> = script.split_terminator(';').map(printed_range).collect::<Option<_>>()?;
    ranges.sort_by_key(|range| *range.start());

    let are_disjoint = ranges.is_sorted_by(|earlier, later| earlier.end() < later.start());
    (are_disjoint && ranges.len() <= MAX_SED_RANGES).then_some(Cut::Keep(ranges))
}

fn printed_range(command: &str) -> Option<RangeInclusive<u64>> {
    let address = command.trim().strip_suffix('p')?.trim();
    let (from, to) = address.split_once(',').unwrap_or((address, address));
    let from: u64 = from.parse().ok()?;
    let to = match to.strip_prefix('+') {
        Some(more) => from.saturating_add(more.parse().ok()?),
        None if to == "$" => u64::MAX,
        None => to.parse().ok()?,
    };
    Some(from..=to.max(from))
}

/// Whether a `sed` script surely has no `w` or `e`, which write and run: it has neither letter outside its patterns.
fn only_prints(script: &str) -> bool {
    // How many slashes must come before the pattern, or the pattern and its replacement, have ended.
    let mut slashes_to_come = 0;
    let mut is_escaped = false;
    let mut previous = ' ';
    for character in script.chars() {
        let is_outside = slashes_to_come == 0;
        if is_outside && !character.is_ascii_digit() && !"/,;$!{}+ spdqgI".contains(character) {
            return false;
        }
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '/' if is_outside => slashes_to_come = if previous == 's' { 2 } else { 1 },
            '/' => slashes_to_come -= 1,
            _ => {}
        }
        previous = character;
    }
    true
}

/// How runners start their word for a failure, in English and in the languages that `dotnet` is translated into.
const FAILURE_WORDS: &[&str] = &["fail", "falha", "fehler", "échec", "失败", "失敗", "실패"];

fn search(program: &str, words: &[ShellWord]) -> Printer {
    let mut arguments = ShellArguments::parse(words, SEARCH_VALUED);
    let patterns = arguments.take_script(&["-e", "-f", "--regexp", "--file"]);

    let asks_for = |word| {
        patterns
            .iter()
            .any(|pattern| pattern.to_ascii_lowercase().contains(word))
    };
    let matches_failures =
        FAILURE_WORDS.iter().copied().any(asks_for) || (asks_for("result") && !asks_for("result: ok"));
    let is_inverted = arguments.has(&["-v", "--invert-match"]);
    let mixes_files = arguments.has(&["-h", "--no-filename"]) && arguments.operands.len() != 1;

    let filter = if arguments.has(SEARCH_WITHOUT_TEXT) {
        None
    } else if arguments.has(SEARCH_IN_OTHER_FORM) || mixes_files {
        Some(LineFilter::Alter)
    } else {
        Some(LineFilter::Search {
            numbered: arguments.has(&["-n", "--line-number"]),
            keeps_failures: matches_failures != is_inverted,
            pattern: SearchPattern::new(program, &patterns, &arguments),
        })
    };
    Printer {
        files: files_among(&arguments.operands),
        filter,
        separately: true,
    }
}

fn uniq(words: &[ShellWord]) -> Option<Printer> {
    let arguments = ShellArguments::parse(words, &[]);
    // A second operand is a file that it writes.
    if arguments.operands.len() > 1 {
        return None;
    }
    Some(Printer::new(&arguments.operands, LineFilter::Alter))
}

/// A program that prints its files in another form, unless `-o` makes it write one.
fn altering(arguments: &ShellArguments<'_>) -> Option<Printer> {
    if arguments.has(&["-o"]) {
        return None;
    }
    Some(Printer::new(&arguments.operands, LineFilter::Alter))
}

/// The operands but `-`, which is the standard input.
fn files_among(operands: &[&ShellWord]) -> Vec<ShellWord> {
    operands
        .iter()
        .copied()
        .filter(|file| file.text != "-")
        .cloned()
        .collect()
}
